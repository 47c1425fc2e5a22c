"""What an answer from a chain of logs leaves out, and between which times."""

from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

from housebook.audit.chain.headers import ChainHeader
from housebook.audit.log.times import Calendar, Period

GapKind = Literal["log_missing", "log_damaged", "entries_missing", "entries_lost", "not_carried_over"]


class Gap(Struct, frozen=True):
    kind: GapKind
    origin: Annotated[str | None, Meta(description="The log that is missing, or whose end is.")]
    start: Annotated[str | None, Meta(description="Null if it is not known how far back the gap reaches.")]
    end: str | None
    message: str

    def touches(self, period: Period) -> bool:
        start, end = period.bounds
        return (self.start or "0") < end and start < (self.end or "9")


def gaps_between(
    headers: Sequence[ChainHeader], time_at: Callable[[ChainHeader, int], str | None]
) -> list[Gap]:
    """Oldest first. `time_at` gives the time of a log's entry."""
    newest, gaps = headers[-1], list[Gap]()
    calendar = newest.created.calendar
    for before, header in zip([None, *headers], headers, strict=False):
        since, until = before and before.last_time, header.created.time
        missing = header.earlier[len(before.earlier) + 1 if before else 0 :]
        if before and missing and not before.successor:
            message = f"The log {before.origin} has no closing entry, so it may have gone on after "
            message += f"{_shown(calendar, since)}."
            gaps.append(Gap("entries_missing", before.origin, since, until, message))
        gaps += [_missing(calendar, origin, since, until) for origin in missing]
        gaps += _at_joint(calendar, None if missing else before, header, since, time_at)
    if newest.successor:
        gaps.append(_missing(calendar, newest.successor, newest.last_time, None))
    return gaps


def gaps_around(header: ChainHeader, restored_to: str | None) -> list[Gap]:
    """For a log that was asked for alone, so that its neighbours are elsewhere rather than missing."""
    calendar, created, gaps = header.created.calendar, header.created, list[Gap]()
    if follows := created.follows:
        message = (
            f"This log begins at {calendar.shown(created.time)}. "
            f"Anything earlier is in the log before it, {follows.origin}."
        )
        gaps.append(Gap("log_missing", follows.origin, None, created.time, message))
        gaps += _at_joint(calendar, None, header, None, lambda *_: None)
    if successor := header.successor or restored_to:
        ends = "was closed" if header.successor else "ends"
        message = (
            f"This log {ends} at {_shown(calendar, header.last_time)}. "
            f"Anything later is in the log after it, {successor}."
        )
        gaps.append(Gap("log_missing", successor, header.last_time, None, message))
    return gaps


def _missing(calendar: Calendar, origin: str, start: str | None, end: str | None) -> Gap:
    message = f"The log {origin} is missing. What it holds {_between(calendar, start, end)} is left out."
    return Gap("log_missing", origin, start, end, message)


def _at_joint(
    calendar: Calendar,
    before: ChainHeader | None,
    header: ChainHeader,
    since: str | None,
    time_at: Callable[[ChainHeader, int], str | None],
) -> Iterator[Gap]:
    follows, named, until = header.created.follows, header.taken_over, header.created.time
    if not (follows and named):
        return
    origin, held = follows.origin, before.head.size if before else named.size
    when = _between(calendar, since, until)
    if held < named.size:
        message = (
            f"This copy of the log {origin} ends early, after {held:,} of its {named.size:,} entries. "
            f"What the rest hold, {when}, is left out."
        )
        yield Gap("entries_missing", origin, since, until, message)
    elif before and held > named.size:
        cut, end = time_at(before, named.size - 1), max(until, before.span[1])
        message = (
            f"Entries {named.size} to {held - 1} of the log {origin}, {_between(calendar, cut, since)}, were "
            "lost at a restore, and have been found. Searches and replays show their rounds. Reports and "
            "checks of the chain leave them out, since the casino went on without them: report on that log "
            "alone to see them."
        )
        yield Gap("not_carried_over", origin, cut, end, message)
    if follows.gap == "none":
        return
    if header.lost and header.lost.size > (first := max(held, named.size)):
        what = f"Entries {first} to {header.lost.size - 1} of it were lost, and perhaps more"
    else:
        what = "Nobody knows whether it had more entries"
    message = f"There is a gap {when}, where the log {origin} was restored. {what}."
    yield Gap("entries_lost", origin, since, until, message)


def _shown(calendar: Calendar, time: str | None) -> str:
    return calendar.shown(time) if time else "its last entry"


def _between(calendar: Calendar, start: str | None, end: str | None) -> str:
    if start and end:
        return f"from {calendar.shown(start)} to {calendar.shown(end)}"
    return f"after {calendar.shown(start)}" if start else f"before {_shown(calendar, end)}"
