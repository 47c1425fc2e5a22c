"""A report as lines for a terminal, and as rows for a CSV file."""

from collections.abc import Iterator, Sequence
from textwrap import wrap

from rich.cells import cell_len

from housebook.present.reports.document import NO_ACTIVITY, Document
from housebook.present.reports.tables import Column, Section, cells
from housebook.present.text import printable

_PROSE_WIDTH = 100
_LEAST_TEXT_WIDTH = 16
_GAP = "  "


def csv_rows(document: Document) -> Iterator[Sequence[str]]:
    """The heading, and then each section under its title, with an empty row between them."""
    yield ("Title", document.title)
    yield from document.facts
    yield from (("Warning", warning) for warning in document.warnings)
    yield ("Checked", document.checked)
    if document.no_activity:
        yield (NO_ACTIVITY,)
    for section in document.sections:
        yield from ((), (section.title,), [column.heading for column in section.columns])
        yield from cells(section, section.rows, document.calendar) or [[document.when_empty]]
        yield from cells(section, section.totals, document.calendar, "Total")
        if section.note:
            yield ("Note", section.note)


def lines(document: Document, width: int | None = None) -> Iterator[str]:
    """With a `width`, a table too wide for it is wrapped, or listed row by row. Nothing is cut short."""
    prose = min(width or _PROSE_WIDTH, _PROSE_WIDTH)
    yield document.title
    yield from (f"  {name:13}{printable(value)}" for name, value in document.facts)
    for text in [*document.warnings, *[NO_ACTIVITY] * document.no_activity]:
        yield from ("", *wrap(printable(text), prose, break_on_hyphens=False))
    for section in document.sections:
        if section.rows:
            yield from ("", section.title, *_table(document, section.without_empty_columns(), width))
            yield from wrap(printable(section.note), prose, break_on_hyphens=False)
        elif not document.no_activity:
            yield from ("", f"{section.title}: {document.when_empty}")
    yield from ("", *wrap(document.checked, prose, break_on_hyphens=False))


def _table(document: Document, section: Section, width: int | None) -> Iterator[str]:
    body = cells(section, section.rows, document.calendar)
    body += cells(section, section.totals, document.calendar, "Total")
    columns, body = list(section.columns), [list(map(printable, row)) for row in body]
    widths = _widths(columns, body, width)
    if widths is None:
        yield from _row_by_row(columns, body, width or _PROSE_WIDTH)
        return
    rule = _GAP.join("-" * one for one in widths)
    yield from (*_wrapped(columns, [column.heading for column in columns], widths), rule)
    for number, row in enumerate(body):
        if number == len(section.rows):
            yield rule
        yield from _wrapped(columns, row, widths)


def _widths(columns: list[Column], body: list[list[str]], room: int | None) -> list[int] | None:
    """Headings give way first, and then long text. None if the table cannot be made to fit."""
    filled = [max(cell_len(row[place]) for row in body) for place in range(len(columns))]
    widths = [max(one, len(column.heading)) for one, column in zip(filled, columns, strict=True)]
    if room is None or sum(widths) <= (room := room - len(_GAP) * (len(columns) - 1)):
        return widths
    widths = [
        max(one, *map(len, column.heading.split())) for one, column in zip(filled, columns, strict=True)
    ]
    for most in range(room, _LEAST_TEXT_WIDTH - 1, -1):
        fitted = [min(one, most) if c.kind == "text" else one for one, c in zip(widths, columns, strict=True)]
        if sum(fitted) <= room:
            return fitted
    return None


def _wrapped(columns: list[Column], row: list[str], widths: list[int]) -> Iterator[str]:
    pieces = [
        [cell] if cell_len(cell) <= one else wrap(cell, one) for cell, one in zip(row, widths, strict=True)
    ]
    for line in range(max(map(len, pieces))):
        parts = []
        for column, piece, one in zip(columns, pieces, widths, strict=True):
            text = piece[line] if line < len(piece) else ""
            padding = " " * (one - cell_len(text))
            parts.append(padding + text if column.is_figure else text + padding)
        yield _GAP.join(parts).rstrip()


def _row_by_row(columns: list[Column], body: list[list[str]], room: int) -> Iterator[str]:
    label = max(len(column.heading) for column in columns) + 2 * len(_GAP)
    for row in body:
        for column, cell in zip(columns, row, strict=True):
            heading = f"{_GAP}{column.heading}".ljust(label)
            yield from wrap(cell, max(room, 2 * label), initial_indent=heading, subsequent_indent=" " * label)
        yield ""
