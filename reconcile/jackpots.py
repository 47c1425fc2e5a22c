"""Jackpot prizes that depend on a round's other seats. Each row is first settled as if it sat alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from housebook.engine.jackpot import prize_of, settle_jackpot
from housebook.engine.money import Currency
from housebook.engine.ranking import Category
from housebook.engine.round import Meter
from housebook.engine.rules import Jackpot


class JackpotSeat(NamedTuple):
    row: int
    category: Category
    meter: int | None
    due_alone: int
    recorded: int


class Share(NamedTuple):
    """How a seat's due differs from what it would be alone, and a sentence that says why."""

    change: int = 0
    why: str = ""


def meter_shares(
    terms: Jackpot, seats: Sequence[JackpotSeat], currency: Currency
) -> tuple[list[Share], list[str]]:
    """Each seat's share, and any notes.

    Winners that give one `meter` mean either the round's meter or what it showed as each was paid.
    The reading nearer to what they were paid is taken.
    """
    shares, notes = [Share()] * len(seats), []
    for meter, winners in _by_meter(terms, seats):
        together = _prizes(terms, meter, {at: seats[at].category for at in winners})
        changes = {at: together[at] - _prizes(terms, meter, {at: seats[at].category})[at] for at in winners}
        off = {at: seats[at].recorded - seats[at].due_alone for at in winners}
        rows, amount = " and ".join(str(seats[at].row) for at in winners), currency.labelled(meter)
        if sum(abs(off[at] - changes[at]) for at in winners) <= sum(map(abs, off.values())):
            for at in winners:
                part = currency.labelled(together[at])
                shares[at] = Share(changes[at], f"Rows {rows} share a meter of {amount}: {part} to this one.")
        else:
            notes.append(
                f"Rows {rows} were each paid from a meter of {amount}. Unless that is each seat's share, "
                "the jackpot may have been paid twice."
            )
    return shares, notes


def takes_a_share(terms: Jackpot, category: Category) -> bool:
    prize = terms.prizes.get(category)
    return bool(prize and prize.share_millionths)


def _by_meter(terms: Jackpot, seats: Sequence[JackpotSeat]) -> Iterator[tuple[int, list[int]]]:
    winners = defaultdict(list)
    for at, seat in enumerate(seats):
        if seat.meter is not None and seat.category in terms.prizes:
            winners[seat.meter].append(at)
    return ((meter, some) for meter, some in winners.items() if len(some) > 1)


def _prizes(terms: Jackpot, meter: int, hands: dict[int, Category]) -> dict[int, int]:
    """The meter that a sheet gives already holds the round's contributions."""
    wagers, _ = settle_jackpot(replace(terms, contribution_millionths=0), Meter(meter, 0), hands, False)
    return {seat: prize_of(wager, False) for seat, wager in wagers.items()}
