"""Rule changes and adjustments: proposed by one person, and approved by another."""

from typing import Annotated

from fastapi import Path, Query, Request, Response
from pydantic import Field

from housebook.audit.entries import MOST_TABLES_NAMED, ChangeProposed
from housebook.audit.history import ChangeStatus
from housebook.floor.inputs import change_id
from housebook.present.office.listings import change_json
from housebook.server import access, jobs
from housebook.server.access import API, READERS, allow
from housebook.server.api import shapes
from housebook.server.api.asking import NO_REASON, TIME, MaybeReasoned, Paging, Reasoned, TableName, page_of
from housebook.server.api.rules import GivenRules
from housebook.server.replies import Json
from housebook.server.visit import acting

router = access.router(API, "Changes")

ChangeId = Annotated[str, Path(description="A change's id, or an adjustment's.", examples=["C1"])]
At = Annotated[str | None, Field(description=f"When it takes effect, if not on approval. {TIME}")]


class Proposal(Reasoned):
    rules: GivenRules
    tables: list[str] = Field(
        min_length=1,
        max_length=MOST_TABLES_NAMED,
        description="A table exists from its first approved rules.",
        examples=[["main"]],
    )
    at: At = None


class Rollback(MaybeReasoned):
    at: At = None


_AT_ONCE = Rollback()


class ChangeFilters(Paging):
    status: ChangeStatus | None = None


@router.get("/changes", response_model=shapes.Page[shapes.Change])
@allow(*READERS)
async def list_changes(request: Request, filters: Annotated[ChangeFilters, Query()]) -> Response:
    """Rule changes and adjustments, oldest first."""
    service, _ = acting(request)
    changes = await service.history(lambda past: [(id, change_json(it)) for id, it in past.changes.items()])
    return Json(page_of(changes, filters, lambda change: filters.status in (None, change["status"])))


@router.get("/changes/{id}", response_model=shapes.ChangeWithEffect)
@allow(*READERS)
async def show_change(request: Request, id: ChangeId) -> Response:
    """A proposal, with what an approver should see: the difference, and the change in the house edge."""
    service, _ = acting(request)
    record = await service.history(lambda history: history.change(change_id(id)))
    effect = []
    if isinstance(proposal := record.proposal, ChangeProposed):
        effect = await service.short_job(jobs.effect_of_proposal, service.path, proposal)
    return Json({**change_json(record), "effect": effect})


@router.post("/changes", response_model=shapes.Change)
@allow("manager")
async def propose_change(request: Request, proposal: Proposal) -> Response:
    """Propose rules for some tables. Nothing changes until another manager approves."""
    service, by = acting(request)
    at = None if proposal.at is None else service.calendar.moment(proposal.at)
    loaded = await proposal.rules.load(service)
    record = await service.write(
        service.floor.office.propose,
        by,
        loaded.rules,
        loaded.sources,
        proposal.tables,
        proposal.reason,
        at,
        request_id=proposal.request_id,
    )
    return Json(change_json(record))


@router.post("/tables/{table}/rollback", response_model=shapes.Change)
@allow("manager")
async def propose_rollback(request: Request, table: TableName, asked: Rollback = _AT_ONCE) -> Response:
    """Propose the rules that a table had before its present ones."""
    service, by = acting(request)
    at = None if asked.at is None else service.calendar.moment(asked.at)
    roll_back = service.floor.office.roll_back
    return Json(
        change_json(await service.write(roll_back, by, table, asked.reason, at, request_id=asked.request_id))
    )


@router.post("/changes/{id}/approve", response_model=shapes.Change)
@allow("manager")
async def approve_change(request: Request, id: ChangeId, asked: MaybeReasoned = NO_REASON) -> Response:
    """Approve someone else's proposal."""
    service, by = acting(request)
    approve = service.floor.office.approve
    return Json(change_json(await service.write(approve, by, id, asked.reason, request_id=asked.request_id)))


@router.post("/changes/{id}/reject", response_model=shapes.Change)
@allow("manager")
async def reject_change(request: Request, id: ChangeId, asked: MaybeReasoned = NO_REASON) -> Response:
    """Turn someone else's proposal down."""
    service, by = acting(request)
    reject = service.floor.office.reject
    return Json(change_json(await service.write(reject, by, id, asked.reason, request_id=asked.request_id)))


@router.post("/changes/{id}/cancel", response_model=shapes.Change)
@allow("manager", "auditor")
async def cancel_change(request: Request, id: ChangeId, asked: MaybeReasoned = NO_REASON) -> Response:
    """Withdraw a proposal, or an approved change whose time has not come. Auditors: only their own."""
    service, by = acting(request)
    cancel = service.floor.office.cancel
    return Json(change_json(await service.write(cancel, by, id, asked.reason, request_id=asked.request_id)))
