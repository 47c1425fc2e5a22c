"""How much a jackpot meter may hold.

A round is paid from its meter as that stands when the round ends. So room is kept for whatever the
open rounds may add.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from housebook import games
from housebook.audit.controls.state import OnViolation, State, meter_key
from housebook.audit.log.entries import MeterProposed
from housebook.engine.currencies import DECIMALS
from housebook.engine.jackpot import JACKPOT, most_added
from housebook.engine.money import Currency
from housebook.engine.round import Meter, Stake
from housebook.engine.rules import Jackpot, Rules

# With its reserve. A seat's net is then below 2**53, even with the most that its other wagers can win.
MAX_METER_UNITS = 10**15


class OpenBets(NamedTuple):
    """The jackpot bets of one round that has not ended."""

    round: str
    terms: Jackpot
    seats: int


def open_bets(state: State, key: str) -> Iterator[OpenBets]:
    for round in state.open_rounds.values():
        if count := _bets(round.started.seats):
            rules = state.rules[round.started.rules]
            if meter_key(rules) == key and (terms := games.jackpot(rules)):
                yield OpenBets(round.started.round, terms, count)


def currencies_of(state: State, more: Iterable[str] = ()) -> dict[str, Currency]:
    """By key, for each meter that the state has a balance, rules or a waiting change for, and `more`."""
    waiting = [it.proposal for it in state.changes.values() if isinstance(it.proposal, MeterProposed)]
    # A rollover can carry a meter without the rules that fed it.
    found = {key: Currency(key[-3:], DECIMALS.get(key[-3:], 2)) for key in (*state.meters, *more)}
    found |= {key: made.money for made in waiting for key in made.keys}
    return found | {key: rules.currency for rules in state.rules.values() if (key := meter_key(rules))}


def _bets(stakes: Sequence[Stake]) -> int:
    return sum([JACKPOT in stake.side_bets for stake in stakes])


def check_room_for_bets(state: State, rules: Rules, stakes: Sequence[Stake], flag: OnViolation) -> None:
    """Before a round starts, so that no round is ever refused its end.

    It binds the writer alone, since release 1.0 had no such limit.
    """
    if (terms := games.jackpot(rules)) and (key := meter_key(rules)):
        more = most_added(terms, _bets(stakes))
        if not has_room(state, key, state.meters.get(key), more):
            advice = "Start the round without jackpot bets, or move some of the meter to another."
            flag("meter_full", f"{too_much(terms.meter, rules.currency)} {advice}")


def has_room(state: State, key: str, meter: Meter | None, more: int = 0) -> bool:
    promised = sum(most_added(bets.terms, bets.seats) for bets in open_bets(state, key))
    return held(meter) + promised + more <= MAX_METER_UNITS


def held(meter: Meter | None) -> int:
    return meter.amount + meter.reserve if meter else 0


def too_much(name: str, currency: Currency) -> str:
    return (
        f"The meter {name}, with its reserve, could pass the limit of {currency.labelled(MAX_METER_UNITS)}."
    )
