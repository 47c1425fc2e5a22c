"""One sheet as a library gives it, and what its file says of some cells beyond their values."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from python_calamine import CalamineSheet

MAX_FORMAT_CHARACTERS = 1000  # of a number format; reading one takes time by the square of its length

ByPlace = dict[int, dict[int, str]]  # by row and column, which count from 0


class Merge(NamedTuple):
    top: int
    left: int
    bottom: int  # the last row that it covers
    right: int


class Grid(NamedTuple):
    height: int
    span: int  # the cells that a library holds for it, with the empty ones
    rows: Iterable[Sequence[object]]  # from the sheet's first row
    left: int  # the column at which each row starts
    merges: list[Merge]
    currencies: ByPlace  # as shown beside a number
    texts: ByPlace  # in place of the library's value: an error, an uncalculated formula, a very long number


Workbook = list[tuple[str, Callable[[], Grid]]]  # a sheet is read only if it is wanted


def grid_of(sheet: CalamineSheet, merges: list[Merge], currencies: ByPlace, texts: ByPlace) -> Grid:
    if not (sheet.start and sheet.end):
        return Grid(0, 0, (), 0, [], {}, texts)
    height, width = sheet.end[0] + 1, sheet.end[1] + 1
    return Grid(height, height * width, sheet.iter_rows(), sheet.start[1], merges, currencies, texts)


@lru_cache(maxsize=256)
def currency_in(number_format: str) -> str:
    """The text that a format shows beside a positive number: `[$€-407]`, `"EUR"`, `\\€` or a bare `$`."""
    if len(number_format) > MAX_FORMAT_CHARACTERS:
        raise ValueError(f"a number format is over {MAX_FORMAT_CHARACTERS:,} characters long")
    shown = re.findall(
        r'\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|"([^"]*)"|[_*].|\\(.)|([$£¥€₴])', number_format.split(";")[0]
    )
    return "".join(map("".join, shown)).strip(" \u00a0()+-")
