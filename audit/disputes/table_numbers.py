"""A table's own number for a round that it dealt by hand, in the ways that it is written and quoted."""

import re
from datetime import date

_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,.'’\s])[0-9]{3}(\1[0-9]{3})*")
_DAILY = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})/(.+)")


def without_zeros(number: str) -> str:
    """A spreadsheet drops the zeros of 007, so that is the same number as 7."""
    return (number.lstrip("0") or "0") if number.isdecimal() else number


def plain(number: str) -> str:
    """A spreadsheet may also show 4711 as 4,711."""
    return re.sub(r"\D", "", number) if _GROUPED.fullmatch(number) else without_zeros(number)


def daily(day: date, number: str) -> str:
    """For a table that starts again each gaming day."""
    return f"{day}/{number}"


def fits(quoted: str, recorded: str) -> bool:
    """A number that is quoted without a day fits that number of any day."""
    (quoted_day, wanted), (day, number) = _parts(quoted), _parts(recorded)
    return wanted == number and quoted_day in (None, day)


def _parts(written: str) -> tuple[str | None, str]:
    dated = _DAILY.fullmatch(written.strip())
    day, number = dated.groups() if dated else (None, written)
    return day, plain(number.strip().removeprefix("#").strip()).casefold()
