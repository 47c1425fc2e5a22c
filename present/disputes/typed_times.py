"""When a round was played, as a player remembers it: "Tuesday, from 18:00 to 02:00"."""

import re
from contextlib import suppress
from datetime import date, time, timedelta

from housebook.audit.disputes.time_window import WEEKDAYS, TimeWindow
from housebook.audit.log.times import Calendar, Period
from housebook.engine.errors import Refusal

_DAY = timedelta(days=1)
_WEEKDAY = re.compile(r"(?:last +)?([a-z]{3,9}?)s?(?: +(?:night|evening)s?)?")
_ENDS_IN_CLOCK = re.compile(
    r"(?:(.*?)(?:[\s,]+|(?<=[0-9])T))?([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9]))?"
)


def read_times(
    calendar: Calendar, start: str | None, end: str | None, day: str | None, weekday: str | None
) -> tuple[Period, TimeWindow | None]:
    """A time with no date is on `day`, or on the date of the other end, or else on every day."""
    (first_day, first), (last_day, last) = _split(start), _split(end)
    number = None if weekday is None else _weekday(weekday)
    if weekday is not None and number is None:
        raise Refusal("bad_time", f"{weekday[:40]!r} is not a day of the week, such as tuesday.")
    if not (day is not None or first_day or last_day):
        if first and first == last:
            raise Refusal("bad_period", f"The period is empty: it starts and ends at {first}.")
        window = TimeWindow(weekday=number, start=first, end=last)
        return Period(), None if window == TimeWindow() else window
    if day is not None and not (first_day or last_day):
        named = _gaming_day(calendar, day)
        first_day = named.isoformat()
        start = f"{named + _DAY * (first < calendar.day_starts)} {first}" if first else first_day
        end, day = None if last else first_day, None
    else:
        start = _dated(calendar, start)
        end = _dated(calendar, end, start if first_day else None)
    if first and not first_day and end:
        start = _last_before(calendar, first, end)
    elif last and start and (not last_day or _is_next_morning(calendar, start, end)):
        end = _first_after(calendar, last, start)
    return calendar.period(start, end, day), None if number is None else TimeWindow(weekday=number)


def times_line(calendar: Calendar, period: Period, window: TimeWindow | None) -> str | None:
    """What the typed times were taken to mean."""
    said = [
        f"{word} {calendar.shown(stamp)}"
        for word, stamp in zip(("from", "until"), period, strict=True)
        if stamp
    ]
    if window:
        days = "any gaming day" if window.weekday is None else f"a {WEEKDAYS[window.weekday].title()}"
        first, last = window.start or calendar.day_starts, window.end or calendar.day_starts
        said.append(f"on {days}, from {first:%H:%M} until {last:%H:%M}{' the next day' * (last <= first)}")
    return f"Rounds that started {' '.join(said)}." if said else None


def _split(text: str | None) -> tuple[str | None, time | None]:
    """The day as it was typed, and the time after it. A time that names its zone is left whole."""
    if match := _ENDS_IN_CLOCK.fullmatch((text or "").strip()):
        return match[1], time(int(match[2]), int(match[3]), int(match[4] or 0))
    return text or None, None


def _weekday(text: str) -> int | None:
    said = _WEEKDAY.fullmatch(text.strip().lower())
    return next((number for number, name in enumerate(WEEKDAYS) if said and name.startswith(said[1])), None)


def _gaming_day(calendar: Calendar, text: str) -> date:
    """A weekday is the latest such gaming day before today."""
    if (number := _weekday(text)) is None:
        return calendar.day(text)
    yesterday = calendar.day("yesterday")
    return yesterday - (yesterday.weekday() - number) % 7 * _DAY


def _dated(calendar: Calendar, text: str | None, start: str | None = None) -> str | None:
    """With a day in words made a date. A weekday that ends a period is the first such from its start."""
    day, clock = _split(text)
    if day is None or (_weekday(day) is None and day.strip().lower() not in ("today", "yesterday")):
        return text
    named = _gaming_day(calendar, day)
    if start and _weekday(day) is not None:
        begun = calendar.local(calendar.moment(start)).date()
        named = begun + (named - begun).days % 7 * _DAY
    return f"{named} {clock}" if clock else named.isoformat()


def _is_next_morning(calendar: Calendar, start: str, end: str | None) -> bool:
    """One date on both ends, with an end that comes later in that gaming day though earlier on the clock."""
    (first_day, first), (last_day, last) = _split(start), _split(end)
    with suppress(Refusal):  # a month, or a mistake that reading the period will name
        if first_day and last_day and last and calendar.day(first_day) == calendar.day(last_day):
            return last <= calendar.day_starts <= (first or calendar.day_starts)
    return False


def _first_after(calendar: Calendar, clock: time, start: str) -> str:
    begun = calendar.local(calendar.moment(start))
    return f"{begun.date() + _DAY * (clock <= begun.time())} {clock}"


def _last_before(calendar: Calendar, clock: time, end: str) -> str:
    ended = calendar.local(calendar.moment(end, day_end=True))
    return f"{ended.date() - _DAY * (clock >= ended.time())} {clock}"
