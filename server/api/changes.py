"""Rule changes and adjustments: proposed by one person, and approved by another."""

from itertools import islice
from typing import Annotated

from fastapi import Path, Query, Request
from pydantic import Field

from housebook.audit.controls.history import History
from housebook.audit.controls.proposals import ChangeStatus
from housebook.audit.log.entries import MAX_TABLES_NAMED
from housebook.present.office.changes import ChangeReply, change_json
from housebook.present.office.proposal import ChangeWithEffectReply, ChangeWithWarningsReply
from housebook.present.replies import PageReply
from housebook.server import access
from housebook.server.access import API, allow
from housebook.server.api.requests import NO_REASON, TIME, MaybeReasoned, Paging, Reasoned, TableName
from housebook.server.api.rules import GivenRules
from housebook.server.context import call_of, context_of, current_user
from housebook.server.operations import changes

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


@router.get("/changes")
@allow(*changes.list_changes.roles)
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
@allow(*changes.review_change.roles)
async def show_change(request: Request, id: ChangeId) -> ChangeWithEffectReply:
    """A proposal, with what an approver should see: its effect, the seat's account, and any warnings."""
    return await changes.review_change(call_of(request), id)


@router.post("/changes")
@allow(*changes.propose_change.roles)
async def propose_change(request: Request, proposal: Proposal) -> ChangeWithWarningsReply:
    """Propose rules for some tables. Nothing changes until another manager approves."""
    loaded = await proposal.rules.load(context_of(request).service)
    return await changes.propose_loaded(
        call_of(request), loaded, proposal.tables, proposal.reason, proposal.at, proposal.request_id
    )


@router.post("/tables/{table}/rollback")
@allow(*changes.propose_rollback.roles)
async def propose_rollback(
    request: Request, table: TableName, body: Rollback = _AT_ONCE
) -> ChangeWithWarningsReply:
    """Propose the rules that a table had before its present ones."""
    return await changes.propose_rollback(call_of(request), table, body.reason, body.at, body.request_id)


@router.post("/changes/{id}/approve")
@allow(*changes.approve_change.roles)
async def approve_change(
    request: Request, id: ChangeId, body: MaybeReasoned = NO_REASON
) -> ChangeWithWarningsReply:
    """Approve someone else's proposal. Warnings do not stop it: read them first at `GET /changes/{id}`."""
    return await changes.approve_change(call_of(request), id, body.reason, body.request_id)


@router.post("/changes/{id}/reject")
@allow(*changes.reject_change.roles)
async def reject_change(request: Request, id: ChangeId, body: MaybeReasoned = NO_REASON) -> ChangeReply:
    """Turn someone else's proposal down."""
    return await changes.reject_change(call_of(request), id, body.reason, body.request_id)


@router.post("/changes/{id}/cancel")
@allow(*changes.cancel_change.roles)
async def cancel_change(request: Request, id: ChangeId, body: MaybeReasoned = NO_REASON) -> ChangeReply:
    """Withdraw a proposal, or an approved change whose time has not come. Auditors: only their own."""
    return await changes.cancel_change(call_of(request), id, body.reason, body.request_id)
