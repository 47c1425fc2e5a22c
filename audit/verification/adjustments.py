"""An adjustment against the round that it corrects, which may lie in an earlier log."""

from collections.abc import Iterator, Sequence

from housebook.audit.log.entries import AdjustmentProposed, RoundStarted
from housebook.audit.log.reader import Log
from housebook.engine.rules import Rules

Fault = tuple[str, str]  # a code and a message


def adjustment_faults(entry: AdjustmentProposed, started: RoundStarted, rules: Rules) -> Iterator[Fault]:
    if entry.seat > len(started.seats):
        yield "no_such_seat", f"The adjustment names seat {entry.seat}, which did not play."
    if (entry.currency, entry.decimals) != (rules.currency.code, rules.currency.decimals):
        yield "wrong_currency", f"The adjustment is not in the round's {rules.currency.code}."


def faults_in_earlier(
    log: Log, entries: Sequence[AdjustmentProposed]
) -> list[tuple[AdjustmentProposed, str, str]]:
    found = []
    for entry in entries:
        started = next((about for about in log.about(entry.round) if isinstance(about, RoundStarted)), None)
        if started:
            found += [
                (entry, *fault) for fault in adjustment_faults(entry, started, log.rules(started.rules))
            ]
        else:
            found.append((entry, "no_such_round", f"The log {entry.origin} has no such round."))
    return found
