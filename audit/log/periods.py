"""Which entries a period covers."""

from contextlib import suppress

from housebook.audit.log.reader import Log
from housebook.audit.log.times import Period
from housebook.engine.errors import Damage


def entries_of_period(log: Log, period: Period) -> range:
    """The index of times gives a guess, which is widened until a proved entry on each side lies outside.

    A clock can step back, so the range may hold entries of other times too.
    """
    size = log.head.size
    if period == Period():
        return range(size)
    start, end = period.bounds
    first, last = _guess(log, start, end)
    first, after = max(0, min(first, size)), max(0, min(last + 1, size))
    while first > 0 and (time_of(log, first - 1) or start) >= start:
        first -= 1
    while after < size and (time_of(log, after) or "") < end:
        after += 1
    return range(first, after)


def _guess(log: Log, start: str, end: str) -> tuple[int, int]:
    ask = log.db.execute
    span = ask("SELECT min(seq), max(seq) FROM entries WHERE time >= ? AND time < ?", [start, end])
    first, last = span.fetchone()
    if first is None:
        following = ask("SELECT seq FROM entries WHERE time >= ? ORDER BY time LIMIT 1", [end]).fetchone()
        first = following[0] if following else log.head.size
        last = first - 1
    return first, last


def time_of(log: Log, seq: int) -> str | None:
    """None if the entry cannot be proved."""
    with suppress(Damage):
        return log.entry(seq).time
    return None
