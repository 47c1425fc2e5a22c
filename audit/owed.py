"""What a replayed round leaves owing to a seat."""

from msgspec import Struct

from housebook.audit.entries import AdjustmentProposed
from housebook.audit.history import ChangeRecord
from housebook.audit.replay import Replay
from housebook.engine.round import SeatResult

# These say that the recorded result is wrong. Any other finding puts the engine's inputs in doubt.
WRONG_RESULT = {"card_mismatch", "ranking_mismatch", "payout_mismatch", "shown_mismatch", "meter_mismatch"}

Adjustment = tuple[AdjustmentProposed, ChangeRecord]


class Account(Struct, frozen=True):
    """One seat's money, in the currency's smallest unit."""

    worked: SeatResult | None  # by the engine
    recorded: SeatResult | None
    adjusted: int  # approved adjustments only
    owed: int | None  # negative if the player was overpaid; None where the replay cannot tell


def adjustments(replay: Replay, seat: int | None = None) -> list[Adjustment]:
    """Those proposed for the round, or for one seat, whatever became of them."""
    return [
        (record.proposal, record)
        for record in replay.adjustments
        if isinstance(record.proposal, AdjustmentProposed) and seat in (None, record.proposal.seat)
    ]


def inputs_hold(replay: Replay) -> bool:
    """Whether the engine's result stands, even if the recorded one does not."""
    if replay.result is None or replay.ended is None:
        return False
    # An altered settlement gives the engine only its seed, which the commitment checks, and any meter.
    excused = ("not_signed", replay.ended.seq) if replay.result.meter is None else None
    return all(found.code in WRONG_RESULT or (found.code, found.seq) == excused for found in replay.findings)


def account(replay: Replay, seat: int) -> Account:
    """Adjustments count against a mispayment. On a seat that was paid rightly they leave no debt."""
    worked = replay.result.seats[seat - 1] if replay.result else None
    settled = replay.ended.result.seats if replay.ended else ()
    recorded = settled[seat - 1] if seat <= len(settled) else None
    adjusted = sum(made.amount for made, record in adjustments(replay, seat) if record.status == "approved")
    owed = None
    if worked and recorded and inputs_hold(replay):
        owed = worked.net - recorded.net - adjusted if worked.net != recorded.net else 0
    return Account(worked, recorded, adjusted, owed)
