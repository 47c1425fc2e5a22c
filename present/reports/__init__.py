"""A report as a file: text, JSON, CSV, xlsx or a printable page. All five say the same."""

import json

from housebook.engine.errors import Refusal
from housebook.language.text import printable
from housebook.present.reports import plain
from housebook.present.reports.document import Document, as_json, document_of
from housebook.present.reports.tables import cells
from housebook.present.spreadsheet import csv_bytes
from housebook.reports import Report

__all__ = ["MEDIA_TYPES", "as_json", "render"]

# Each format is named as its files end.
MEDIA_TYPES = {
    "txt": "text/plain; charset=utf-8",
    "json": "application/json",
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "html": "text/html; charset=utf-8",
}


def render(report: Report, format: str, *, width: int | None = None) -> bytes:
    """`width` is a terminal's, and matters only to `txt`."""
    if format not in MEDIA_TYPES:
        raise Refusal("bad_format", f"There is no format {format[:20]!r}. Formats: {', '.join(MEDIA_TYPES)}.")
    if format == "json":
        return f"{json.dumps(as_json(report))}\n".encode()
    document = document_of(report)
    if format == "txt":
        return "".join(f"{line}\n" for line in plain.lines(document, width)).encode()
    if format == "csv":
        return csv_bytes([printable(cell, lines=True) for cell in row] for row in plain.csv_rows(document))
    if format == "html":
        return _page(document).encode()
    from housebook.present.reports.workbook import workbook  # openpyxl is slow to import

    return workbook(document)


def _page(document: Document) -> str:
    from housebook.present import pages

    return pages.render(
        "report.html",
        report=document,
        cells=cells,
        printable=printable,
        with_code=pages.with_code,
        css_text=_css_text,
    )


def _css_text(text: str) -> str:
    """For a CSS string. Every character is an escape, so that none can end the string or the style."""
    return "".join(f"\\{ord(char):06x}" for char in printable(text))
