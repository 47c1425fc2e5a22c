"""What surrounds the rounds on a sheet: titles, the header, remarks and totals.

Only a row that cannot be a round is passed over.
"""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from housebook.engine.errors import Refusal
from housebook.engine.notation import Language, read_hand
from housebook.reconcile.cells import MAX_COLUMNS, MAX_TITLE_ROWS, Cell, Sheet, words_of
from housebook.reconcile.columns import Columns, Layout, cards_in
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


def find_header(sheet: Sheet, columns: Columns) -> Header | NoHeader:
    """Reads the sheet's rows up to and with its header."""
    strays: list[int] = []
    named, nearest, fault = 0, 1, ""
    for row in islice(sheet.rows, MAX_TITLE_ROWS + 1):
        layout = columns.layout(row.as_headings)
        if not columns.fault(layout):
            above = f"This round is above the header in row {row.number}."
            return Header(layout, [Finding("bad_row", above, sheet.name, stray) for stray in strays])
        if columns.looks_like_round(row.cells):
            strays.append(row.number)
        if len(layout.places) > named:
            named, nearest, fault = len(layout.places), row.number, columns.fault(layout)
    if named:
        message = f"The header in row {nearest} {fault}"
    else:
        message = f"There is no header that names the columns {', '.join(columns.required)}."
        message += f" It can have {MAX_TITLE_ROWS} rows above it, and {MAX_COLUMNS} columns."
    has_rounds = bool(strays) or named >= len(columns.required) - 1
    return NoHeader(Finding("bad_header", message, sheet.name, nearest), named, has_rounds)


def is_ruled_line(cells: Sequence[Cell]) -> bool:
    return all(re.fullmatch(r"[-=_*–—.`]*", str(cell)) for cell in cells)


def remark_in(columns: Columns, layout: Layout, cells: Sequence[Cell], above: Sequence[Cell]) -> str | None:
    """Such as `Page 1 of 2`, `Records: 9`, or `Checked by` and a name. `above` is the last round.

    It starts with words. What is left of a round starts as the one above it does, or has its figures.
    """
    (at, first), *others = ((at, str(cell)) for at, cell in enumerate(cells) if cell)
    remark = " ".join([first, *(text for _, text in others)])
    if any(map(columns.decisions.are_in, [*re.split(r"[,;\t|]", first), *cells])):
        return None
    if re.match(r"#(\s|$|\S+\s)", first):
        return remark
    if sum(cards_in(str(cell)) for cell in cells) >= sum(columns.hands.values()):
        return None  # a round with another separator, or in the wrong columns
    words = [word for word in words_of(first) if word.isalpha() and len(word) > 1]
    is_id = re.fullmatch(r"[^\s:=]*\d\S*", first) or columns.column_of(" ".join(words)) == "round"
    as_above = at < len(above) and _shape(first) == _shape(str(above[at]))
    figures = sum(_has_digit(layout.cell(cells, column)) for column in ("round", "ante", "net"))
    if not words or is_id or as_above or figures > 1 + _has_digit(first) or (others and says_total(cells)):
        return None
    return remark


def _shape(text: str) -> str:
    return re.sub(r"\d+", "0", text.casefold())


def _has_digit(cell: Cell) -> bool:
    return bool(re.search(r"\d", str(cell)))


def says_total(cells: Sequence[Cell]) -> bool:
    return any(not _TOTALS.isdisjoint(words_of(str(cell))) for cell in cells)


def has_a_hand(columns: Columns, layout: Layout, cells: Sequence[Cell], language: Language) -> bool:
    """Even a misspelt one."""
    for column, size in columns.hands.items():
        hand = str(layout.cell(cells, column))
        try:
            return bool(read_hand(hand, language, least=size))
        except Refusal:
            if cards_in(hand) > 1:
                return True
    return False
