"""Complaints: opened on a seat of a round, and upheld or rejected."""

from typing import Annotated

from fastapi import Path, Query, Request
from pydantic import Field

from housebook.audit.disputes.complaints import Which
from housebook.audit.log.entries import ComplaintCategory, ComplaintOutcome
from housebook.engine.errors import Refusal
from housebook.floor.complaints import DUE_DAYS, REFERENCE_NOTICE
from housebook.present.office.complaints import ComplaintReply, ComplaintsReply, ComplaintWithWarningsReply
from housebook.server import access
from housebook.server.access import API, allow
from housebook.server.api.requests import TIME, Amount, Filters, InChain, Paging, RoundId, Write
from housebook.server.api.rounds import Correction
from housebook.server.context import call_of
from housebook.server.operations import complaints
from housebook.server.operations.scope import Scope

router = access.router(API, "Complaints")

ComplaintId = Annotated[str, Path(description="A complaint's id.", examples=["K1"])]


class NewComplaint(Write):
    seat: int = Field(ge=1, le=7)
    category: ComplaintCategory
    due: str | None = Field(
        default=None,
        description=f"{TIME} A date alone includes that gaming day. The default is {DUE_DAYS} days on.",
    )
    reference: str | None = Field(default=None, description=REFERENCE_NOTICE)
    origin: str | None = Field(default=None, description="The earlier log that holds the round.")


class ComplaintDecision(Correction):
    outcome: ComplaintOutcome
    amount: Amount | None = Field(
        default=None, description="To uphold: what the player is due, or null if no money moves."
    )
    currency: str | None = Field(default=None, description="Only if the round's log cannot be read.")


class ComplaintFilters(InChain, Paging):
    only: Which = Field(default="all", description="`open` is every one that is not closed.")


class ComplaintQuery(Filters):
    origin: str | None = Field(default=None, max_length=200, description="Answer for this log of the chain.")


@router.post("/rounds/{round}/complaints")
@allow(*complaints.open_complaint.roles)
async def open_complaint(request: Request, round: RoundId, body: NewComplaint) -> ComplaintWithWarningsReply:
    """Record that a player disputes a seat. What they wrote stays out of the log, which cannot forget."""
    return await complaints.open_complaint(call_of(request), round, **body.model_dump())


@router.post("/complaints/{id}/decide")
@allow(*complaints.decide_complaint.roles)
async def decide_complaint(
    request: Request, id: ComplaintId, body: ComplaintDecision
) -> ComplaintWithWarningsReply:
    """Uphold or reject it. An amount is proposed as an adjustment, which another manager must approve."""
    if body.outcome == "upheld" and "amount" not in body.model_fields_set:
        raise Refusal("invalid_request", "To uphold a complaint, give `amount`: null if no money moves.")
    return await complaints.decide_complaint(call_of(request), id, **body.model_dump())


@router.get("/complaints")
@allow(*complaints.list_complaints.roles)
async def list_complaints(request: Request, query: Annotated[ComplaintFilters, Query()]) -> ComplaintsReply:
    """The newest first. The current log has every one that is open, whenever it was opened."""
    return await complaints.list_complaints(
        call_of(request), query.scope, query.only, query.limit, query.after
    )


@router.get("/complaints/{id}")
@allow(*complaints.show_complaint.roles)
async def show_complaint(
    request: Request, id: ComplaintId, query: Annotated[ComplaintQuery, Query()]
) -> ComplaintReply:
    """A complaint, with each decision and what became of its adjustment, from the last log that holds it."""
    return await complaints.show_complaint(call_of(request), Scope(True, query.origin), id)
