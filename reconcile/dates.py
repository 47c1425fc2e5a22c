"""The `date` and `time` columns. They tell an auditor where to look, and one day's rounds from another's."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from typing import Literal, get_args

from babel.dates import get_month_names

from housebook.engine.errors import Refusal
from housebook.engine.notation import LANGUAGES
from housebook.reconcile.cells import words_of

DateOrder = Literal["day-first", "month-first"]

_ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)
_DATE = re.compile(r"(?<![\d:.])(\d{4}|\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)(?![\d:])", re.ASCII)
_SERIAL = re.compile(r"[3-6]\d{4}([.,]\d+)?", re.ASCII)  # a date that has lost its format: days since day 0
_DAY_ZERO = datetime.fromisoformat("1899-12-30")
_CLOCK = re.compile(r"(?<![\d:])(\d\d?):(\d\d)(?::[\d.]+)?(?: ?([ap])\.?m\b\.?)?", re.ASCII | re.IGNORECASE)
_CLOCK_IN_FULL = re.compile(
    r"(?<![\d:])(\d\d?):(\d\d)(:\d\d(?:[.,]\d+)?)?(?:\s?([ap])\.?\s?m\b\.?)?\s?(?:Uhr|h\b)?"
    r"((?-i:[A-Z]{1,5})?(?:[-+]\d\d?(?::?\d\d)?)?)",
    re.IGNORECASE,
)
_CLOCK_AND_ZONE = re.compile(r"\d\d?:\d\d(:[\d.]+)?( ?[-+]\d\d:?\d\d(?!\d))?")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:[T _-]?(\d\d)(\d\d)(\d\d)?Z?|([T ].*))?", re.ASCII)
# A time of day and no more: 22:05:09.5+01:00, 22.05, 22h05, 2205, 10 pm, or a fraction of a day. Not 14.03.
_TIME_OF_DAY = re.compile(
    r"(?!\d\d?\.\d\d\.$)(?:\D*\d\d?([:.h]\d\d){1,2}([.,]\d+)?\D*([-+]\d\d?(:?\d\d)?\D*)?"
    r"|(\d\d?([.,]\d+)?|([01]?\d|2[0-3])[0-5]\d([0-5]\d)?)\D*)",
    re.ASCII,
)
_NAMES_A_DAY = re.compile(r"\d\W*[^\W\d]{3}|[^\W\d]{3}\W*\d")  # 14 avril, or Day 2
_STANDARD = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?Z?)?", re.ASCII)
_YEAR_FIRST = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)


@lru_cache(maxsize=64)
def _standard(text: str) -> datetime | None:
    """Most systems, and every workbook, give a time in the one form that is quick to read."""
    try:
        return datetime.fromisoformat(text) if _STANDARD.fullmatch(text) else None
    except ValueError:
        return None


def readings(text: str) -> dict[DateOrder | None, str]:
    """The time with its date year first, for each order that makes sense of it.

    The key is None where order is no question. Other spellings, such as `1 March 2026`, stay as written.
    """
    if _standard(text):
        return {None: text}
    clock = _CLOCK.search(text[:100])
    if (
        len(text) > 100
        or not re.search(r"\d", text)
        or (clock and (int(clock[1]) > 24 or int(clock[2]) > 59))
    ):
        raise not_a_time(text)
    if _SERIAL.fullmatch(text):
        seconds = round(float(text.replace(",", ".")) * 86400)
        return {None: str(_DAY_ZERO + timedelta(seconds=seconds)).removesuffix(" 00:00:00")}
    if compact := _COMPACT.fullmatch(text):
        hours = ":".join(filter(None, compact.group(4, 5, 6)))
        with suppress(Refusal):
            return readings(f"{'-'.join(compact.group(1, 2, 3))}{hours and ' '}{hours}{compact[7] or ''}")
    match = _DATE.search(text)
    if not match or (len(match[0]) <= 8 and match[2] == "." and int(match[3]) > 12):  # or 22.15.09 o'clock
        return {None: text}
    first, second, last = (int(match[group]) for group in (1, 3, 4))
    year = last if len(match[4]) == 4 else 2000 + last
    orders: dict[DateOrder | None, tuple[int, int, int]]
    if len(match[1]) == 4:
        orders = {None: (first, second, last)}
    elif match[2] == "." or first == second:  # dates with points are written day first
        orders = {None: (year, second, first)}
    else:
        orders = {"day-first": (year, second, first), "month-first": (year, first, second)}
    found = {}
    for order, parts in orders.items():
        with suppress(ValueError):
            found[order] = f"{text[: match.start()]}{date(*parts)}{text[match.end() :]}"
    if not found:
        raise not_a_time(text)
    return found


@cache
def _months() -> dict[str, int]:
    """By name, short or long, in each language."""
    widths: tuple[Literal["wide", "abbreviated"], ...] = "wide", "abbreviated"
    contexts: tuple[Literal["format", "stand-alone"], ...] = "format", "stand-alone"
    names = {
        words_of(name)[0]: month
        for language in LANGUAGES
        for width in widths
        for context in contexts
        for month, name in get_month_names(width, context, language).items()
    }
    return {name[:3]: month for name, month in names.items()} | names | {"mrz": 3}  # as Excel has März


def _spelled_day(text: str) -> date | None:
    """The date in `14 March 2026`, `Mar 14, 26` or `14-Mar`. Without a year, it is in 2000, a leap year."""
    parts = re.findall(r"\d+|[^\W\d]+", " ".join(words_of(_CLOCK_AND_ZONE.sub("", text))))
    months = [_months()[part] for part in parts if part in _months()]  # Spanish `mar` is Tuesday too
    figures = [part for part in parts if part.isdecimal()][:2]
    if not (months and figures):
        return None
    day, year = map(int, (figures[::-1] if len(figures[0]) == 4 else figures) + ["0"] * (2 - len(figures)))
    with suppress(ValueError, OverflowError):
        return date(year if year > 99 else 2000 + year, months[-1], day)
    return None


def joined(day: str, time: str) -> str:
    """Two cells as one. A workbook gives a bare date as its midnight."""
    if _SERIAL.fullmatch(day):
        day = readings(day)[None][:10]
    return f"{day.removesuffix(' 00:00:00')} {time}"


@lru_cache(maxsize=1024)
def has_date(text: str) -> bool:
    return not minutes(text, None).keys().isdisjoint(_ORDERS)


def unread_day(text: str) -> str | None:
    """What stands for the date in a time that has none that can be read, such as `260314 22:05`."""
    return None if has_date(text) else _CLOCK.sub("", text).strip() or text


def is_time_of_day(text: str) -> bool:
    return bool(_TIME_OF_DAY.fullmatch(text))


def minutes(text: str, order: DateOrder | None) -> dict[str, int]:
    """The time as a count of minutes, under each way to read it. Only counts under one key can be compared.

    It is empty for a time of day with no date, and for what is no time. A day that is only named, as in
    `14 avril`, is its own key.
    """
    ways = (order,) if order else _ORDERS
    if known_time := _standard(text):
        return dict.fromkeys(ways, known_time.toordinal() * 1440 + known_time.hour * 60 + known_time.minute)
    try:
        found = readings(text)
    except Refusal:
        return {}
    counts: dict[str, int] = {}
    for way in ways:
        if read := found.get(None) or found.get(way):
            clock, day = _CLOCK.search(read), _YEAR_FIRST.search(read)
            hour = 0 if not clock else int(clock[1]) % 12 if clock[3] else int(clock[1])
            minute = 60 * (hour + 12 * (clock[3] in ("p", "P"))) + int(clock[2]) if clock else 0
            with suppress(ValueError):
                if known := date.fromisoformat(day[0]) if day else _spelled_day(read):
                    counts[way] = known.toordinal() * 1440 + minute
                elif _NAMES_A_DAY.search(name := _CLOCK.sub("", read).strip()) and not is_time_of_day(read):
                    counts[name.casefold()] = minute
    return counts


class Dates:
    """Learns a file's order from a date such as 13/02/2026, unless another date contradicts it."""

    def __init__(self, stated: DateOrder | None) -> None:
        self._stated = stated
        self._shown: set[DateOrder] = set()
        self.last_day: str | None = None  # in the sheet's `date` column

    @property
    def order(self) -> DateOrder | None:
        return self._stated or (next(iter(self._shown)) if len(self._shown) == 1 else None)

    def is_open(self, text: str) -> bool:
        """Whether this date waits on the file's order. Refuses what is no date."""
        if self._stated:
            choose(text, self._stated)
        elif len(found := readings(text)) > 1:
            return True
        else:
            self._shown.update(order for order in found if order)
        return False


def choose(text: str, order: DateOrder | None) -> str:
    found = readings(text)
    if None in found or order in found:
        return found.get(None) or found[order]
    if order:
        raise Refusal("bad_time", f"{text!r} is not a date when read {order.replace('-', ' ')}.")
    if len(found) > 1:
        raise Refusal("ambiguous_date", f"{text!r} could mean {' or '.join(found.values())}.")
    return found.popitem()[1]


def in_full(text: str, order: DateOrder | None) -> str:
    """As `2026-03-01 22:05:09`, with any zone after it. Refuses a time that leaves something out."""
    if len(text) > 10 and _standard(text):
        return text
    read = choose(text, order)
    day, clock = _whole_day(read), _CLOCK_IN_FULL.search(read)
    if not day or day.year == 2000 or not clock or int(clock[1]) > (12 if clock[4] else 24):
        lacks = "time of day" if day and day.year != 2000 else "whole date"
        raise Refusal("bad_time", f"{text[:40]!r} has no {lacks} to record. Write it like 2026-03-01 22:05.")
    hour = int(clock[1]) % 12 + 12 * (clock[4] in "pP") if clock[4] else int(clock[1])
    zone = (clock[5] or "").upper().replace("GMT", "UTC")
    zone = zone[3:] if zone.startswith(("UTC+", "UTC-")) else zone
    zone = re.sub(r"^([-+])(\d)(?!\d)", r"\g<1>0\2", zone)
    return f"{day + timedelta(hour // 24)} {hour % 24:02}:{clock[2]}{clock[3] or ':00'}{zone}"


def _whole_day(text: str) -> date | None:
    """None for a date that runs on into other figures, such as `2026-03-011`, or that does not exist."""
    try:
        iso = re.search(rf"(?<!\d){_YEAR_FIRST.pattern}(?!:?\d)", text, re.ASCII)
        day = date.fromisoformat(iso[0]) if iso else _spelled_day(text)
    except ValueError:
        return None
    return None if day == date.max else day  # 24:00 on that day could not be written


def not_a_time(text: str) -> Refusal:
    return Refusal("bad_time", f"{text[:40]!r} is not a time. Write it like 2026-03-01 22:05.")
