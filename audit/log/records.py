"""A round as it was recorded. Each entry is proved, but none is replayed."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from housebook.audit.log.entries import (
    AnyEntry,
    RoundDecided,
    RoundEnded,
    RoundStarted,
)
from housebook.audit.log.reader import Log
from housebook.engine.errors import Damage, Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.engine.rules import Rules

ROUND_ROWS = "subject = ? AND +kind IN ('round.started', 'round.decided', 'round.settled', 'round.voided')"


class RoundRecord(Struct, gc=False):
    rules: Rules
    started: RoundStarted
    decisions: list[RoundDecided]
    ended: RoundEnded | None


def record_of(log: Log, round_id: str) -> RoundRecord | None:
    """That a round is absent, or has no more entries, is not proved here. `History.round` proves both."""
    entries = [
        entry for entry in log.select(ROUND_ROWS, [round_id]) if getattr(entry, "round", "") == round_id
    ]
    if not entries:
        return None
    started, last = entries[0], entries[-1]
    if not isinstance(started, RoundStarted):
        raise Damage("entry_missing", Hinted(f"The start of {round_id} is missing. ", Hint.VERIFY))
    if any(getattr(entry, "prev", None) != before.seq for before, entry in pairwise(entries)):
        raise Damage("entry_missing", Hinted(f"An entry of {round_id} is missing. ", Hint.VERIFY))
    decisions = [entry for entry in entries if isinstance(entry, RoundDecided)]
    ended = last if isinstance(last, RoundEnded) else None
    return RoundRecord(log.rules(started.rules), started, decisions, ended)


def start_and_end(entries: Sequence[AnyEntry]) -> tuple[RoundStarted | None, RoundEnded | None]:
    """Among the entries that are filed under a round."""
    started = next((it for it in entries if isinstance(it, RoundStarted)), None)
    return started, next((it for it in entries if isinstance(it, RoundEnded)), None)


def require_seat(started: RoundStarted, seat: int) -> None:
    if not 1 <= seat <= len(started.seats):
        raise Refusal("no_such_seat", f"{started.round} has seats 1 to {len(started.seats)}, not {seat}.")
