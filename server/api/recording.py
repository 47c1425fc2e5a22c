"""What a table that is dealt by hand tells the back office."""

from typing import Annotated

import msgspec
from fastapi import Request
from pydantic import Field

from housebook.audit.controls.tables import MAX_LATE_DAYS
from housebook.audit.log.entries import MAX_PLAYER_CHARACTERS, Misdeal
from housebook.floor.recorded_rounds import CorrectedCards, PaidSeat, RecordedRound
from housebook.floor.sequels import record_paid
from housebook.present.games.views import ViewReply, view_json
from housebook.present.office.proposal import ChangeWithWarningsReply
from housebook.server import access
from housebook.server.access import API, allow
from housebook.server.api.dealing import Stake
from housebook.server.api.requests import TIME, Amount, Body, Reason, Reasoned, RoundId, TableName, Write
from housebook.server.context import call_of, current_user
from housebook.server.operations import corrections

router = access.router(API, "Dealing by hand")

Cards = Annotated[
    str | list[str] | None,
    Field(
        description="In the order dealt, with `??` for a card that nobody saw.", examples=["Js Jh 4d 4c 9s"]
    ),
]
Label = Annotated[str, Field(min_length=1, max_length=MAX_PLAYER_CHARACTERS)]


class RecordedStake(Stake):
    cards: Cards = None
    decisions: list[str] = Field(
        default_factory=list, max_length=16, description="In order, such as `bet`, `fold` or `raise:3`."
    )
    after_exchange: Cards = None
    paid: Amount | None = Field(default=None, description="The net that the player really got.")
    box: int | None = Field(default=None, ge=1, le=99, description="Its place at the table.")


class Recording(Write):
    seats: list[RecordedStake] = Field(min_length=1, max_length=7)
    dealer: Cards = None
    board: Cards = None
    dealt_at: str | None = Field(default=None, description=f"{TIME} At most {MAX_LATE_DAYS} days ago.")
    number: Label | int | None = Field(
        default=None, description="The table's own. It is never recorded twice."
    )
    croupier: Label | None = Field(
        default=None, description="Your own reference. It is kept for ever, so never use a name."
    )
    irregular: Reason | None = Field(default=None, description="Why a round outside the limits stands.")
    misdeal: Misdeal | None = Field(default=None, description="With this, the round is void.")
    reason: Reason | None = None


class SeatPaid(Body):
    seat: int = Field(ge=1, le=7)
    paid: Amount
    confirmed: bool = Field(
        default=False, description="It was really paid, though it is an `unlikely_payment`."
    )


class Payment(Write):
    seats: list[SeatPaid] = Field(min_length=1, max_length=7)


class RightSeat(Body):
    seat: int = Field(ge=1, le=7)
    cards: Cards = None
    drawn: Cards = None


class RightCards(Reasoned):
    seats: list[RightSeat] = Field(default_factory=list, max_length=7)
    dealer: Cards = None
    board: Cards = None


@router.post("/tables/{table}/recorded-rounds")
@allow("dealer")
async def record_round(request: Request, table: TableName, recording: Recording) -> ViewReply:
    """Record a finished round from its cards. The reply says what each wager is due."""
    service, by = current_user(request)
    given = msgspec.convert(recording.model_dump(exclude={"request_id"}), RecordedRound)
    view = await service.transact(
        lambda: service.floor.recording.record(by, table, given, request_id=recording.request_id)
    )
    return view_json(view)


@router.post("/rounds/{round}/paid")
@allow("dealer")
async def record_payment(request: Request, round: RoundId, payment: Payment) -> ViewReply:
    """Say what seats of a recorded round were really paid: each one's net, once."""
    service, by = current_user(request)
    seats = [PaidSeat(seat.seat, seat.paid, seat.confirmed) for seat in payment.seats]
    view = await service.transact(
        lambda: record_paid(service.floor.journal, by, round, seats, request_id=payment.request_id)
    )
    return view_json(view)


@router.post("/rounds/{round}/corrections")
@allow(*corrections.propose_correction.roles)
async def propose_correction(request: Request, round: RoundId, body: RightCards) -> ChangeWithWarningsReply:
    """Propose the right cards of each hand that was misread. Another manager approves it as a change."""
    cards = msgspec.convert(body.model_dump(exclude={"request_id", "reason"}), CorrectedCards)
    return await corrections.propose_correction(call_of(request), round, cards, body.reason, body.request_id)
