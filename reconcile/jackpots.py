"""Jackpot prizes and envy that depend on a round's other seats. Each row is first settled alone."""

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


def shares_of(
    terms: Jackpot, seats: Sequence[JackpotSeat], currency: Currency
) -> tuple[list[Share], list[str]]:
    """For each seat of one round, with any notes."""
    wagers, _ = settle_jackpot(terms, None, dict(enumerate(seat.category for seat in seats)), False)
    due = [seat.due_alone + wagers[at].envy for at, seat in enumerate(seats)]
    shares, notes = _meter_shares(terms, seats, due, currency)
    for at, wager in wagers.items():
        if wager.envy:
            hands = " and ".join(
                f"the {other.category.replace('_', ' ')} in row {other.row}"
                for other in seats
                if other is not seats[at] and other.category in terms.envy
            )
            why = f"{shares[at].why} The seat is due envy of {currency.labelled(wager.envy)} for {hands}."
            shares[at] = Share(shares[at].change + wager.envy, why.strip())
    return shares, notes


def depends_on_others(terms: Jackpot, category: Category) -> bool:
    prize = terms.prizes.get(category)
    return bool(terms.envy or (prize and prize.share_millionths))


def _meter_shares(
    terms: Jackpot, seats: Sequence[JackpotSeat], due: list[int], currency: Currency
) -> tuple[list[Share], list[str]]:
    """Winners that give one `meter` mean either the round's meter or what it showed as each was paid.

    The reading nearer to what they were paid is taken.
    """
    shares, notes = [Share()] * len(seats), []
    for meter, winners in _by_meter(terms, seats):
        together = _prizes(terms, meter, {at: seats[at].category for at in winners})
        changes = {at: together[at] - _prizes(terms, meter, {at: seats[at].category})[at] for at in winners}
        off = {at: seats[at].recorded - due[at] for at in winners}
        rows, amount = " and ".join(str(seats[at].row) for at in winners), currency.labelled(meter)
        if sum(abs(off[at] - changes[at]) for at in winners) <= sum(map(abs, off.values())):
            for at in filter(changes.get, winners):
                part = currency.labelled(together[at])
                shares[at] = Share(changes[at], f"Rows {rows} share a meter of {amount}: {part} to this one.")
        elif sum(terms.prizes[seats[at].category].share_millionths > 0 for at in winners) > 1:
            notes.append(
                f"Rows {rows} were each paid from a meter of {amount}. Unless that is each seat's share, "
                "the jackpot may have been paid twice."
            )
    return shares, notes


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
