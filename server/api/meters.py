"""Jackpot meters: what each holds, and proposals to change that."""

from typing import Annotated

from fastapi import Path, Query, Request
from pydantic import Field

from housebook.audit.log.entries import MeterAction
from housebook.floor.meter_requests import MeterRequest
from housebook.present.office.meters import MeterReply, meters_json
from housebook.present.office.proposal import ChangeWithWarningsReply
from housebook.present.replies import PageReply
from housebook.server import access
from housebook.server.access import API, READERS, allow
from housebook.server.api.changes import with_warnings
from housebook.server.api.requests import Amount, Paging, Reasoned, page_of
from housebook.server.context import current_user

router = access.router(API, "Meters")

MeterName = Annotated[str, Path(description="A meter's name, as rule files give it.", examples=["main"])]


class MeterChange(Reasoned):
    currency: str | None = Field(
        default=None, description="Needed if no rules name the meter yet, or it is in two currencies."
    )


class Opening(MeterChange):
    amount: Amount
    reserve: Amount | None = None


class Correction(MeterChange):
    """Each amount is added. Below zero, it is taken away."""

    amount: Amount | None = None
    reserve: Amount | None = None


class MeterMove(MeterChange):
    """With neither amount, everything moves: the meter and its reserve, as they stand at the approval."""

    to: str = Field(examples=["grand"])
    amount: Amount | None = None
    reserve: Amount | None = None


@router.get("/meters")
@allow(*READERS)
async def list_meters(request: Request, paging: Annotated[Paging, Query()]) -> PageReply[MeterReply]:
    """Jackpot meters by name, each with its reserve and the tables that play for it."""
    service, _ = current_user(request)
    meters = await service.history(meters_json)
    return page_of([(f"{it['meter']}.{it['currency']}", it) for it in meters], paging)


@router.post("/meters/{meter}/open")
@allow("manager", "auditor")
async def open_meter(request: Request, meter: MeterName, asked: Opening) -> ChangeWithWarningsReply:
    """Propose a balance for a meter that has none. Nothing changes until another manager approves."""
    return await _propose(request, "open", meter, asked)


@router.post("/meters/{meter}/correct")
@allow("manager", "auditor")
async def correct_meter(request: Request, meter: MeterName, asked: Correction) -> ChangeWithWarningsReply:
    """Propose to add to a meter or its reserve, or to take from them."""
    return await _propose(request, "correct", meter, asked)


@router.post("/meters/{meter}/move")
@allow("manager", "auditor")
async def move_meter(request: Request, meter: MeterName, asked: MeterMove) -> ChangeWithWarningsReply:
    """Propose to move a meter, or part of it, to another in the same currency."""
    return await _propose(request, "move", meter, asked)


async def _propose(
    request: Request, action: MeterAction, meter: str, asked: MeterChange
) -> ChangeWithWarningsReply:
    service, by = current_user(request)
    wanted = MeterRequest(action, meter, **asked.model_dump(exclude={"reason", "request_id"}))
    record = await service.write(
        service.floor.office.change_meter, by, wanted, asked.reason, request_id=asked.request_id
    )
    return await with_warnings(service, record)
