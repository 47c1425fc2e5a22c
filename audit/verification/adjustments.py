"""An adjustment or a complaint against the round that it names, which may lie in an earlier log."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from housebook.audit.log.entries import AdjustmentProposed, ComplaintOpened, RoundStarted
from housebook.audit.log.reader import Log
from housebook.audit.log.records import start_and_end
from housebook.engine.rules import Rules

Fault = tuple[str, str]  # a code and a message
AboutSeat = AdjustmentProposed | ComplaintOpened
E = TypeVar("E", bound=AboutSeat)


def seat_faults(entry: AboutSeat, started: RoundStarted, rules: Rules) -> Iterator[Fault]:
    if entry.seat > len(started.seats):
        what = "adjustment" if isinstance(entry, AdjustmentProposed) else "complaint"
        yield "no_such_seat", f"The {what} names seat {entry.seat}, which did not play."
    if isinstance(entry, AdjustmentProposed) and entry.money != rules.currency:
        yield "wrong_currency", f"The adjustment is not in the round's {rules.currency.code}."


def faults_in_earlier(log: Log, entries: Sequence[E]) -> list[tuple[E, str, str]]:
    found = []
    for entry in entries:
        started, _ = start_and_end(log.about(entry.round))
        if started:
            found += [(entry, *fault) for fault in seat_faults(entry, started, log.rules(started.rules))]
        else:
            found.append((entry, "no_such_round", f"The log {entry.origin} has no such round."))
    return found
