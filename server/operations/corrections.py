"""Voiding a round, adjusting what a seat was paid, and correcting a misread card."""

from housebook.floor.acts import Confirm
from housebook.floor.recorded_rounds import CorrectedCards
from housebook.present.games.views import ViewReply, view_json
from housebook.present.office.proposal import ChangeWithWarningsReply
from housebook.server.operations.base import Call, writes
from housebook.server.operations.changes import with_warnings
from housebook.settings import spellings


@writes("manager")
async def void_round(
    call: Call, round: str, reason: str, player_note: str | None, request_id: str | None = None
) -> ViewReply:
    void = call.host.floor.tables.void
    return view_json(
        await call.host.write(void, call.by, round, reason, player_note=player_note, request_id=request_id)
    )


@writes("manager", "auditor")
async def propose_adjustment(
    call: Call,
    round: str,
    seat: int,
    amount: str,
    reason: str,
    player_note: str | None = None,
    origin: str | None = None,
    currency: str | None = None,
    request_id: str | None = None,
    *,
    confirm: Confirm | None = None,
) -> ChangeWithWarningsReply:
    record = await call.host.write(
        call.host.floor.office.adjust,
        call.by,
        round,
        seat,
        amount,
        reason,
        origin,
        None if currency is None else spellings.currency(currency),
        player_note=player_note,
        confirm=confirm,
        request_id=request_id,
    )
    return await with_warnings(call, record)


@writes("manager", "auditor")
async def propose_correction(
    call: Call, round: str, cards: CorrectedCards, reason: str, request_id: str | None = None
) -> ChangeWithWarningsReply:
    correct = call.host.floor.office.correct
    return await with_warnings(
        call, await call.host.write(correct, call.by, round, cards, reason, request_id=request_id)
    )
