"""Rule changes and adjustments: proposed by one person, and approved by another."""

from itertools import islice
from typing import Annotated

from fastapi import Path, Query, Request
from pydantic import Field

from housebook.audit.controls.history import History
from housebook.audit.controls.proposals import ChangeRecord, ChangeStatus
from housebook.audit.log.entries import MAX_TABLES_NAMED
from housebook.present.office.listings import ChangeReply, change_json
from housebook.present.office.proposal import ChangeWithEffectReply, ChangeWithWarningsReply, warnings_json
from housebook.present.replies import PageReply
from housebook.reports.cautions import cautions
from housebook.server import access
from housebook.server.access import API, READERS, allow
from housebook.server.api.requests import NO_REASON, TIME, MaybeReasoned, Paging, Reasoned, TableName
from housebook.server.api.rules import GivenRules
from housebook.server.context import current_user
from housebook.server.service import Service

router = access.router(API, "Changes")

ChangeId = Annotated[str, Path(description="A change's id, or an adjustment's.", examples=["C1"])]
At = Annotated[str | None, Field(description=f"When it takes effect, if not on approval. {TIME}")]


class Proposal(Reasoned):
    rules: GivenRules
    tables: list[str] = Field(
        min_length=1,
        max_length=MAX_TABLES_NAMED,
        description="A table exists from its first approved rules.",
        examples=[["main"]],
    )
    at: At = None


class Rollback(MaybeReasoned):
    at: At = None


_AT_ONCE = Rollback()


class ChangeFilters(Paging):
    status: ChangeStatus | None = None


async def with_warnings(service: Service, record: ChangeRecord) -> ChangeWithWarningsReply:
    return await service.history(lambda history: warnings_json(record, cautions(history, record)))


@router.get("/changes")
@allow(*READERS)
async def list_changes(
    request: Request, filters: Annotated[ChangeFilters, Query()]
) -> PageReply[ChangeReply]:
    """Rule changes and adjustments, oldest first."""
    service, _ = current_user(request)

    def look(history: History) -> PageReply[ChangeReply]:
        wanted = history.change_ids(*filter(None, [filters.status]), after=filters.after)
        ids = list(islice(wanted, filters.limit + 1))
        items = [change_json(history.change(name)) for name in ids[: filters.limit]]
        return {"items": items, "next": items[-1]["id"] if len(ids) > filters.limit else None}

    return await service.history(look)


@router.get("/changes/{id}")
@allow(*READERS)
async def show_change(request: Request, id: ChangeId) -> ChangeWithEffectReply:
    """A proposal, with what an approver should see: its effect, the seat's account, and any warnings."""
    service, _ = current_user(request)
    return await service.review(id)


@router.post("/changes")
@allow("manager")
async def propose_change(request: Request, proposal: Proposal) -> ChangeWithWarningsReply:
    """Propose rules for some tables. Nothing changes until another manager approves."""
    service, by = current_user(request)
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
    return await with_warnings(service, record)


@router.post("/tables/{table}/rollback")
@allow("manager")
async def propose_rollback(
    request: Request, table: TableName, asked: Rollback = _AT_ONCE
) -> ChangeWithWarningsReply:
    """Propose the rules that a table had before its present ones."""
    service, by = current_user(request)
    at = None if asked.at is None else service.calendar.moment(asked.at)
    roll_back = service.floor.office.roll_back
    record = await service.write(roll_back, by, table, asked.reason, at, request_id=asked.request_id)
    return await with_warnings(service, record)


@router.post("/changes/{id}/approve")
@allow("manager")
async def approve_change(
    request: Request, id: ChangeId, asked: MaybeReasoned = NO_REASON
) -> ChangeWithWarningsReply:
    """Approve someone else's proposal. Warnings do not stop it: read them first at `GET /changes/{id}`."""
    service, by = current_user(request)
    approve = service.floor.office.approve
    record = await service.write(approve, by, id, asked.reason, request_id=asked.request_id)
    return await with_warnings(service, record)


@router.post("/changes/{id}/reject")
@allow("manager")
async def reject_change(request: Request, id: ChangeId, asked: MaybeReasoned = NO_REASON) -> ChangeReply:
    """Turn someone else's proposal down."""
    service, by = current_user(request)
    reject = service.floor.office.reject
    return change_json(await service.write(reject, by, id, asked.reason, request_id=asked.request_id))


@router.post("/changes/{id}/cancel")
@allow("manager", "auditor")
async def cancel_change(request: Request, id: ChangeId, asked: MaybeReasoned = NO_REASON) -> ChangeReply:
    """Withdraw a proposal, or an approved change whose time has not come. Auditors: only their own."""
    service, by = current_user(request)
    cancel = service.floor.office.cancel
    return change_json(await service.write(cancel, by, id, asked.reason, request_id=asked.request_id))
