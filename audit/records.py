"""Rounds as they were recorded, read in bulk. Each entry is proved, but none is replayed."""

from collections.abc import Iterator

from msgspec import Struct

from housebook.audit.entries import RoundDecided, RoundEnded, RoundSettled, RoundStarted, RoundVoided
from housebook.audit.log import Log
from housebook.audit.replay import ROUND_ROWS
from housebook.audit.times import Period
from housebook.engine.errors import Damage
from housebook.engine.rules import Rules


class RoundRecord(Struct, gc=False):
    rules: Rules
    started: RoundStarted
    decisions: list[RoundDecided]
    ended: RoundEnded | None


def record_of(log: Log, round_id: str) -> RoundRecord | None:
    entries = [
        entry for entry in log.select(ROUND_ROWS, [round_id]) if getattr(entry, "round", "") == round_id
    ]
    if not entries:
        return None
    started, last = entries[0], entries[-1]
    if not isinstance(started, RoundStarted):
        raise Damage("entry_missing", f"The start of {round_id} is missing. Run `housebook verify`.")
    decisions = [entry for entry in entries if isinstance(entry, RoundDecided)]
    ended = last if isinstance(last, (RoundSettled, RoundVoided)) else None
    return RoundRecord(log.rules(started.rules), started, decisions, ended)


def rounds_ended(log: Log, period: Period) -> Iterator[tuple[Rules, RoundStarted, RoundEnded]]:
    """The rounds that were settled or voided in a period, in that order, at a cost in proportion to it.

    Money is counted when a round ends, so that a past day's figures never change.
    """
    where, values = "kind IN ('round.started', 'round.settled', 'round.voided')", []
    if period != Period():
        span = (
            "SELECT min(seq), max(seq) FROM entries INDEXED BY entries_by_time WHERE time >= ? AND time < ?"
        )
        where, values = f"seq BETWEEN ? AND ? AND {where}", log.db.execute(span, period.bounds).fetchone()
    start, end = period.bounds
    waiting: dict[str, RoundStarted] = {}
    for entry in log.select(where, values):
        if isinstance(entry, RoundStarted):
            waiting[entry.round] = entry
        elif isinstance(entry, (RoundSettled, RoundVoided)):
            started = waiting.pop(entry.round, None)
            if start <= entry.time < end:
                started = started or _started_earlier(log, entry.round)
                yield log.rules(started.rules), started, entry


def _started_earlier(log: Log, round_id: str) -> RoundStarted:
    record = record_of(log, round_id)
    if record is None:
        raise Damage("entry_missing", f"The start of {round_id} is missing. Run `housebook verify`.")
    return record.started
