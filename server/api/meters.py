"""Jackpot meters: what each holds, and proposals to change that."""

from typing import Annotated

from fastapi import Path, Query, Request
from pydantic import Field

from housebook.audit.log.entries import MeterAction
from housebook.floor.meter_requests import MeterRequest
from housebook.present.office.meters import MeterReply
from housebook.present.office.proposal import ChangeWithWarningsReply
from housebook.present.replies import PageReply
from housebook.server import access
from housebook.server.access import API, allow
from housebook.server.api.requests import Amount, Paging, Reasoned, page_of
from housebook.server.context import call_of
from housebook.server.operations import meters

router = access.router(API, "Meters")

MeterName = Annotated[str, Path(description="A meter's name, as rule files give it.", examples=["main"])]


class MeterChange(Reasoned):
    currency: str | None = Field(
        default=None, description="Needed if no rules name the meter yet, or it is in two currencies."
    )


class Opening(MeterChange):
    amount: Amount
    reserve: Amount | None = None


class MeterCorrection(MeterChange):
    """Each amount is added. Below zero, it is taken away."""

    amount: Amount | None = None
    reserve: Amount | None = None


class MeterMove(MeterChange):
    """With neither amount, everything moves: the meter and its reserve, as they stand at the approval."""

    to: str = Field(examples=["grand"])
    amount: Amount | None = None
    reserve: Amount | None = None


@router.get("/meters")
@allow(*meters.list_meters.roles)
async def list_meters(request: Request, paging: Annotated[Paging, Query()]) -> PageReply[MeterReply]:
    """Jackpot meters by name, each with its reserve and the tables that play for it."""
    found = await meters.list_meters(call_of(request))
    return page_of([(f"{it['meter']}.{it['currency']}", it) for it in found], paging)


@router.post("/meters/{meter}/open")
@allow(*meters.propose_meter_change.roles)
async def open_meter(request: Request, meter: MeterName, body: Opening) -> ChangeWithWarningsReply:
    """Propose a balance for a meter that has none. Nothing changes until another manager approves."""
    return await _propose(request, "open", meter, body)


@router.post("/meters/{meter}/correct")
@allow(*meters.propose_meter_change.roles)
async def correct_meter(request: Request, meter: MeterName, body: MeterCorrection) -> ChangeWithWarningsReply:
    """Propose to add to a meter or its reserve, or to take from them."""
    return await _propose(request, "correct", meter, body)


@router.post("/meters/{meter}/move")
@allow(*meters.propose_meter_change.roles)
async def move_meter(request: Request, meter: MeterName, body: MeterMove) -> ChangeWithWarningsReply:
    """Propose to move a meter, or part of it, to another in the same currency."""
    return await _propose(request, "move", meter, body)


async def _propose(
    request: Request, action: MeterAction, meter: str, body: MeterChange
) -> ChangeWithWarningsReply:
    wanted = MeterRequest(action, meter, **body.model_dump(exclude={"reason", "request_id"}))
    return await meters.propose_meter_change(call_of(request), wanted, body.reason, body.request_id)
