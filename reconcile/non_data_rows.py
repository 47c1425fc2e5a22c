"""What surrounds the rounds on a sheet: titles, the header, remarks and totals.

Only a row that cannot be a round is passed over.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from housebook.engine.errors import Refusal
from housebook.engine.notation import Language, read_hand
from housebook.reconcile.cells import MAX_COLUMNS, MAX_TITLE_ROWS, Cell, Sheet, words_of
from housebook.reconcile.columns import REQUIRED, Headings, Layout, decisions_in, looks_like_round
from housebook.reconcile.report import Finding

_TOTALS = frozenset(
    words_of(
        "total totals subtotal sum Summe Gesamt Gesamtsumme Gesamtergebnis Zwischensumme suma totales "
        "разом всього усього підсумок сума"
    )
)


class Header(NamedTuple):
    layout: Layout
    strays: list[Finding]  # rounds above it


class NoHeader(NamedTuple):
    finding: Finding
    columns: int  # that the likeliest row names
    has_rounds: bool  # or seems to, unlike a cover sheet or a summary


def find_header(sheet: Sheet, headings: Headings) -> Header | NoHeader:
    """Reads the sheet's rows up to and with its header."""
    strays: list[int] = []
    columns, row, fault = 0, 1, ""
    for number, cells in islice(sheet.rows, MAX_TITLE_ROWS + 1):
        layout = headings.layout(cells)
        if not headings.fault(layout):
            above = f"This round is above the header in row {number}."
            return Header(layout, [Finding("bad_row", above, sheet.name, stray) for stray in strays])
        if looks_like_round(cells):
            strays.append(number)
        if len(layout.places) > columns:
            columns, row, fault = len(layout.places), number, headings.fault(layout)
    if columns:
        message = f"The header in row {row} {fault}"
    else:
        message = f"There is no header that names the columns {', '.join(REQUIRED)}."
        message += f" It can have {MAX_TITLE_ROWS} rows above it, and {MAX_COLUMNS} columns."
    return NoHeader(
        Finding("bad_header", message, sheet.name, row), columns, bool(strays) or columns >= len(REQUIRED) - 1
    )


def is_ruled_line(cells: Sequence[Cell]) -> bool:
    return all(re.fullmatch(r"[-=_*–—.`]*", str(cell)) for cell in cells)


def remark_in(cells: Sequence[Cell]) -> str | None:
    """Such as `Page 1 of 2`. A lone round id is not one, and nor is a row with another separator."""
    first, *others = (str(cell) for cell in cells if cell)
    prose = " " in first and sum(word.isalpha() and len(word) > 1 for word in words_of(first)) >= 2
    if not (first.startswith("#") or (prose and not others)) or re.fullmatch(r"#\S+", first):
        return None
    return None if any(map(decisions_in, [*re.split(r"[,;\t|]", first), *others])) else first


def says_total(cells: Sequence[Cell]) -> bool:
    return any(not _TOTALS.isdisjoint(words_of(str(cell))) for cell in cells)


def has_a_hand(layout: Layout, cells: Sequence[Cell], language: Language) -> bool:
    """Even a misspelt one, unless it stands alone, as a remark in that column would."""
    for hand in (str(layout.cell(cells, column)) for column in ("player", "dealer")):
        with suppress(Refusal):
            return bool(read_hand(hand, language))
        if len(hand) >= 10 and sum(map(bool, cells)) > 1 and not says_total([hand]):
            return True
    return False
