"""Numbers as people type them into a form, with separators of thousands or a decimal comma."""

import re

_RUN = re.compile(r"[0-9]+(?:(?:[.,'’_][0-9]+)|(?:[ \xa0\u202f][0-9]{3}(?![0-9])))*")
_GROUPED = re.compile(r"([1-9][0-9]{0,2}([.,'’_ \xa0\u202f])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?")
_TWO_WAYS = re.compile(r"([1-9][0-9]{0,2})[.,]([0-9]{3})")
_DECIMAL_COMMA = re.compile(r"[0-9]+,[0-9]+")


def plain_numbers(text: str, *, three_decimals: bool) -> str:
    """`1 000,5` becomes `1000.5`. What could be read two ways is left as it is, for its reader to refuse.

    `three_decimals` says that the value can have so many, so that `1,500` might be one and a half.
    """

    def plain(run: re.Match[str]) -> str:
        number = run[0]
        if _TWO_WAYS.fullmatch(number) and (three_decimals or "." in number):
            return number
        if grouped := _GROUPED.fullmatch(number):
            return grouped[1].replace(grouped[2], "") + (f".{grouped[3]}" if grouped[3] else "")
        return number.replace(",", ".") if _DECIMAL_COMMA.fullmatch(number) else number

    return _RUN.sub(plain, text)


def two_readings(text: str) -> tuple[str, str] | None:
    """Of a number such as `1,500` in the text: as thousands, and as a decimal."""
    for run in _RUN.finditer(text):
        if parts := _TWO_WAYS.fullmatch(run[0]):
            return parts[1] + parts[2], f"{parts[1]}.{parts[2]}".rstrip("0").rstrip(".")
    return None
