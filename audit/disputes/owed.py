"""What a replayed round leaves owing to a seat."""

from collections.abc import Iterable

from msgspec import Struct

from housebook.audit.controls.proposals import Adjustment, adjustments_among
from housebook.audit.disputes.replay import Replay
from housebook.engine.money import Currency
from housebook.engine.round import SeatResult

# These say that the recorded result is wrong. Any other finding puts the engine's inputs in doubt.
WRONG_RESULT = {"card_mismatch", "ranking_mismatch", "payout_mismatch", "shown_mismatch", "meter_mismatch"}


class Account(Struct, frozen=True):
    """One seat's money, in the currency's smallest unit."""

    worked: SeatResult | None  # by the engine
    recorded: SeatResult | None
    adjusted: int  # approved adjustments only
    owed: int | None  # negative if the player was overpaid; None where the replay cannot tell
    paid: int | None  # the net: as recorded, or at a table that is dealt by hand, as it was really paid


def adjustments(replay: Replay, seat: int | None = None) -> list[Adjustment]:
    """Those proposed for the round, or for one seat, whatever became of them."""
    return [(made, it) for made, it in adjustments_among(replay.adjustments) if seat in (None, made.seat)]


def approved(proposed: Iterable[Adjustment], currency: Currency) -> list[Adjustment]:
    """Those that count. A later log does not hold the round, so it may have named another currency."""
    return [
        (made, record) for made, record in proposed if record.status == "approved" and made.money == currency
    ]


def dated(adjusted: Iterable[Adjustment], seat: int) -> list[tuple[str, int]]:
    """When each of a seat's adjustments was approved, and its amount."""
    return [(it.approved.time, made.amount) for made, it in adjusted if it.approved and made.seat == seat]


def inputs_hold(replay: Replay) -> bool:
    """Whether the engine's result stands, even if the recorded one does not."""
    if replay.result is None or replay.ended is None:
        return False
    if replay.started.by_hand:  # whose settlement holds the cards themselves
        return all(found.code in WRONG_RESULT - {"card_mismatch"} for found in replay.findings)
    # An altered settlement gives the engine only its seed, which the commitment checks, and any meter.
    excused = ("not_signed", replay.ended.seq) if replay.result.meter is None else None
    return all(found.code in WRONG_RESULT or (found.code, found.seq) == excused for found in replay.findings)


def account(replay: Replay, seat: int, adjusted: int | None = None) -> Account:
    """Adjustments count against a mispayment. On a seat that was paid rightly they leave no debt.

    `adjusted` is the sum of those approved, for a replay that does not list them.
    """
    worked = replay.result.seats[seat - 1] if replay.result else None
    settled = replay.ended.result.seats if replay.ended else ()
    recorded = settled[seat - 1] if seat <= len(settled) else None
    listed = dated(approved(adjustments(replay, seat), replay.rules.currency), seat)
    if adjusted is None:
        adjusted = sum(amount for _, amount in listed)
    else:
        listed = [("9", adjusted)]  # later than any time
    owed = None
    if standing := replay.standing:
        owed = standing.owed(seat, listed) if inputs_hold(replay) else None
        return Account(worked, recorded, adjusted, owed, standing.paid[seat - 1])
    if worked and recorded and inputs_hold(replay):
        owed = worked.net - recorded.net - adjusted if worked.net != recorded.net else 0
    return Account(worked, recorded, adjusted, owed, recorded.net if recorded else None)
