"""A table as lines of text. Nothing in it is ever cut short.

Rich's table holds every row and lays out each cell slowly, and a search can list millions of rows.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from textwrap import wrap
from typing import NamedTuple

from rich.cells import cell_len

from housebook.language.sections import Column

_LEAST_TEXT_WIDTH = 16

Rows = Callable[[], Iterable[Sequence[str]]]  # called twice: to measure, and to print


class TableStyle(NamedTuple):
    gap: str
    rule: str  # the character of the line under the headings, if there is one
    rule_gap: str


def table_lines(
    columns: Sequence[Column],
    rows: Rows,
    style: TableStyle,
    width: int | None,
    totals: Sequence[Sequence[str]] = (),
) -> Iterator[str]:
    """With a `width`, a table too wide for it is wrapped, or listed row by row."""
    widths = _widths(columns, chain(rows(), totals), width and width - len(style.gap) * (len(columns) - 1))
    if widths is None:
        yield from _row_by_row(columns, chain(rows(), totals), width or 0)
        return
    rule = [style.rule_gap.join(style.rule * one for one in widths)] if style.rule else []
    yield from (*_wrapped(columns, [column.heading for column in columns], widths, style.gap), *rule)
    for row in rows():
        yield from _wrapped(columns, row, widths, style.gap)
    yield from rule if totals else ()
    for row in totals:
        yield from _wrapped(columns, row, widths, style.gap)


def _widths(columns: Sequence[Column], rows: Iterable[Sequence[str]], room: int | None) -> list[int] | None:
    """Headings give way first, and then long text. None if the table cannot be made to fit."""
    filled = [0] * len(columns)
    for row in rows:
        filled = list(map(max, filled, map(cell_len, row)))
    widths = [max(one, len(column.heading)) for one, column in zip(filled, columns, strict=True)]
    if room is None or sum(widths) <= room:
        return widths
    widths = [
        max(one, *map(len, column.heading.split())) for one, column in zip(filled, columns, strict=True)
    ]
    for most in range(room, _LEAST_TEXT_WIDTH - 1, -1):
        fitted = [min(one, most) if c.kind == "text" else one for one, c in zip(widths, columns, strict=True)]
        if sum(fitted) <= room:
            return fitted
    return None


def _wrapped(columns: Sequence[Column], row: Sequence[str], widths: list[int], gap: str) -> Iterator[str]:
    pieces = [
        [cell] if cell_len(cell) <= one else wrap(cell, one) for cell, one in zip(row, widths, strict=True)
    ]
    for line in range(max(map(len, pieces))):
        parts = []
        for column, piece, one in zip(columns, pieces, widths, strict=True):
            text = piece[line] if line < len(piece) else ""
            padding = " " * (one - cell_len(text))
            parts.append(padding + text if column.is_figure else text + padding)
        yield gap.join(parts).rstrip()


def _row_by_row(columns: Sequence[Column], body: Iterable[Sequence[str]], room: int) -> Iterator[str]:
    label = max(len(column.heading) for column in columns) + 4
    for row in body:
        for column, cell in zip(columns, row, strict=True):
            heading = f"  {column.heading}".ljust(label)
            yield from wrap(cell, max(room, 2 * label), initial_indent=heading, subsequent_indent=" " * label)
        yield ""
