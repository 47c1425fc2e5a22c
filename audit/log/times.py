"""Times as the log writes them, and as an operator's clock and gaming day see them.

A stamp such as `2026-03-01T22:05:09.120Z` sorts as text in the order of time.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple

from housebook.audit.log.zones import load_zone
from housebook.engine.errors import Refusal
from housebook.engine.hints import Hint, Hinted

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_DATE = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})", re.ASCII)
_MONTH = re.compile(r"(\d{4})-(\d\d)", re.ASCII)
_CLOCK = re.compile(
    r"[T ]\s*(\d{1,2})(:\d\d(?::\d\d(?:[.,]\d+)?)?)\s*([A-Z]{1,5}|[+-]\d\d(?::?\d\d)?)?", re.ASCII
)
_STAMP = re.compile(r"[2-8]\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", re.ASCII)
_YEARS = range(1970, 9000)


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


def stamp_ms(milliseconds: int) -> str:
    minutes, rest = divmod(milliseconds, 60_000)
    return f"{_minute(minutes)}{rest // 1000:02}.{rest % 1000:03}Z"


@lru_cache(maxsize=8)
def _minute(minutes: int) -> str:
    """A stamp up to its seconds. The writer reads the clock for every request."""
    return stamp(_EPOCH + timedelta(minutes=minutes)).removesuffix("00.000Z")


def milliseconds(time_stamp: str) -> int:
    return (datetime.fromisoformat(time_stamp) - _EPOCH) // _MILLISECOND


def later(time_stamp: str, seconds: int) -> str:
    return stamp_ms(milliseconds(time_stamp) + 1000 * seconds)


def now() -> str:
    return stamp(datetime.now(UTC))


def _within_years(time_stamp: str) -> str:
    """A time zone or a day's end can carry a typed time past them, and it could then not be read back."""
    return min(max(time_stamp, f"{_YEARS[0]}-01-01T00:00:00.000Z"), f"{_YEARS[-1]}-12-31T23:59:59.999Z")


class Period(NamedTuple):
    """From `start`, up to but without `end`. None leaves that side open."""

    start: str | None = None
    end: str | None = None

    @property
    def bounds(self) -> tuple[str, str]:
        """Both sides as text, an open one lying beyond every stamp."""
        return self.start or "0", self.end or "9"

    def holds(self, time_stamp: str) -> bool:
        start, end = self.bounds
        return start <= time_stamp < end

    def covers(self, other: "Period") -> bool:
        return self.bounds[0] <= other.bounds[0] and other.bounds[1] <= self.bounds[1]

    def overlaps(self, other: "Period") -> bool:
        return self.bounds[0] < other.bounds[1] and other.bounds[0] < self.bounds[1]


class Calendar:
    """An operator's time zone, and the local time at which each gaming day starts."""

    _last_day = "", "", date.min  # its start and end: times are mostly asked about in order

    def __init__(self, timezone: str, day_starts: str = "00:00") -> None:
        self.zone = load_zone(timezone)
        match = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", day_starts.strip())
        if not match:
            raise Refusal("bad_time", f"{day_starts[:40]!r} is not a time of day. Write it like 06:00.")
        self.day_starts = time(int(match[1]), int(match[2]))

    def local(self, time_stamp: str) -> datetime:
        return datetime.fromisoformat(time_stamp).astimezone(self.zone)

    def shown(self, time_stamp: str) -> str:
        """For people, such as `2026-03-01 23:05:09 CET`."""
        return self.local(time_stamp).strftime("%Y-%m-%d %H:%M:%S %Z")

    def day_start(self, day: date) -> str:
        """A start that the clocks repeat counts the first time. One that they skip moves on with them."""
        return stamp(datetime.combine(day, self.day_starts, self.zone))

    def gaming_day(self, time_stamp: str) -> date:
        start, end, day = self._last_day
        if start <= time_stamp < end:
            return day
        day = self.local(time_stamp).date() + timedelta(days=1)
        end = ""
        while time_stamp < (start := self.day_start(day)):
            day, end = day - timedelta(days=1), start
        self._last_day = start, end, day
        return day

    def day(self, text: str) -> date:
        """A date, year first, or `today` or `yesterday`."""
        word = text.strip().lower()
        if word in ("today", "yesterday"):
            return self.gaming_day(now()) - timedelta(days=word == "yesterday")
        match = _DATE.fullmatch(word)
        try:
            if match and int(match[1]) in _YEARS:
                return date(*map(int, match.groups()))
        except ValueError as error:
            raise Refusal("bad_time", f"{text!r} is not a date: {error}.") from None
        raise Refusal("bad_time", f"{text[:40]!r} is not a date. Write the year first, like 2026-03-01.")

    def moment(self, text: str, *, day_end: bool = False) -> str:
        """A time as a person types it. A bare date or month is its first gaming day's start, or its end."""
        if _STAMP.fullmatch(text):  # as programs send it
            with suppress(ValueError):
                datetime.fromisoformat(text)
                return text
        typed = text.strip().upper()
        if typed == "NOW":
            return now()
        if month := _MONTH.fullmatch(typed):
            first = self.day(f"{month[1]}-{month[2]}-01")
            return self.day_start((first + timedelta(days=31 * day_end)).replace(day=1))
        day = _DATE.match(typed)
        if not day or day.end() == len(typed):
            return self.day_start(self.day(text) + timedelta(days=day_end))
        clock = _CLOCK.fullmatch(typed, day.end())
        if not clock:
            raise Refusal("bad_time", f"{text[:40]!r} is not a time. Write it like 2026-03-01 22:05.")
        zone = "+00" if clock[3] in ("Z", "UTC") else clock[3] or ""
        offset = "" if zone.isalpha() else zone
        try:
            moment = datetime.fromisoformat(f"{self.day(day[0])}T{clock[1]:0>2}{clock[2]}{offset}")
        except ValueError as error:
            raise Refusal("bad_time", f"{text[:40]!r} is not a time: {error}.") from None
        if zone.isalpha():
            return stamp(self._named(moment, zone, text))
        return stamp(moment if offset else self._unambiguous(moment, text))

    def _named(self, naive: datetime, name: str, text: str) -> datetime:
        """A time as `shown` prints it can be typed back. Other zones' names mean too many things."""
        for fold in (0, 1):
            local = naive.replace(tzinfo=self.zone, fold=fold)
            if self.local(stamp(local)).tzname() == local.tzname() == name:
                return local
        message = f"{text[:40]!r}: the clocks in {self.zone.key} were not on {name} then."
        raise Refusal("bad_time", f"{message} Use the 24-hour clock, with no zone or an offset like +01:00.")

    def _unambiguous(self, naive: datetime, text: str) -> datetime:
        first, second = (naive.replace(tzinfo=self.zone, fold=fold) for fold in (0, 1))
        if first.utcoffset() == second.utcoffset():
            return first
        if stamp(first) > stamp(second):
            raise Refusal("bad_time", f"{text} does not exist in {self.zone.key}: the clocks skip it.")
        raise Refusal(
            "ambiguous_time",
            Hinted(
                f"{text} comes twice in {self.zone.key}, as the clocks go back. ",
                Hint.GIVE_OFFSET,
                first=first.isoformat(),
                second=second.isoformat(),
            ),
        )

    def period(self, start: str | None = None, end: str | None = None, day: str | None = None) -> Period:
        """From what a person typed for --from, --to and --day. A bare date as the end includes that day."""
        if day is not None:
            if start or end:
                raise Refusal("bad_period", "Give a day, or a start and an end, but not both.")
            start = end = self.day(day).isoformat()
        period = Period(
            _within_years(self.moment(start)) if start else None,
            _within_years(self.moment(end, day_end=True)) if end else None,
        )
        if period.start and period.end and period.start >= period.end:
            raise Refusal("bad_period", f"The period is reversed or empty: {start} is not before {end}.")
        return period
