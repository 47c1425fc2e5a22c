"""A report as lines for a terminal, and as rows for a CSV file."""

from collections.abc import Iterator, Sequence
from textwrap import wrap

from housebook.language.sections import Section
from housebook.language.text import printable
from housebook.present.reports.document import NO_ACTIVITY, Document
from housebook.present.reports.tables import cells
from housebook.present.text_table import TableStyle, table_lines

_PROSE_WIDTH = 100
_STYLE = TableStyle("  ", "-", "  ")


def csv_rows(document: Document) -> Iterator[Sequence[str]]:
    """The heading, and then each section under its title, with an empty row between them."""
    yield ("Title", document.title)
    yield from (("Warning", gap) for gap in document.gaps)
    yield from document.facts
    yield from (("Warning", warning) for warning in document.warnings[len(document.gaps) :])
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
    for gap in document.gaps:
        yield from wrap(printable(gap), prose, break_on_hyphens=False, break_long_words=False)
    yield from (f"  {name:13}{printable(value)}" for name, value in document.facts)
    for text in [*document.warnings[len(document.gaps) :], *[NO_ACTIVITY] * document.no_activity]:
        yield from ("", *wrap(printable(text), prose, break_on_hyphens=False))
    for section in document.sections:
        if section.rows:
            yield from ("", section.title, *_table(document, section.without_empty_columns(), width))
            yield from wrap(printable(section.note), prose, break_on_hyphens=False)
        elif not document.no_activity:
            yield from ("", f"{section.title}: {document.when_empty}")
    yield from ("", *wrap(document.checked, prose, break_on_hyphens=False))


def _table(document: Document, section: Section, width: int | None) -> Iterator[str]:
    body, totals = (
        [list(map(printable, row)) for row in cells(section, rows, document.calendar, label)]
        for rows, label in ((section.rows, ""), (section.totals, "Total"))
    )
    return table_lines(section.columns, lambda: body, _STYLE, width, totals)
