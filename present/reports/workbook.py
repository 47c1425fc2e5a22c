"""A report as an xlsx workbook: a sheet for its heading, and one for each section, all set up to print."""

import io
import re
from collections.abc import Sequence
from decimal import Decimal
from textwrap import wrap
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.styles import Alignment, Border, Font, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.properties import PageSetupProperties

from housebook.language.sections import Column, Row, Section
from housebook.language.text import printable
from housebook.present.reports.document import NO_ACTIVITY, Document
from housebook.present.reports.tables import cells

# A spreadsheet keeps 15 digits of a number. A longer amount goes in as text, so that no unit is lost.
MAX_NUMBER_UNITS = 10**15 - 1
MAX_CELL_CHARACTERS = 32_767

_WIDEST, _MARGIN, _PAGE_CHARACTERS = 44, 5, 170
_LINE_POINTS, _TALLEST_POINTS = 15, 409
_BOLD, _TITLE = Font("Calibri", 11, bold=True), Font("Calibri", 14, bold=True)
_WARNING = Font("Calibri", 11, bold=True, color="B91C1C")
_LEFT = Alignment(vertical="top", wrap_text=True, horizontal="left", indent=1)
_RIGHT = Alignment(vertical="top", wrap_text=True, horizontal="right", indent=1)
_UNDER, _OVER = Border(bottom=Side("thin")), Border(top=Side("thin"))
_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")  # Excel reads `_x0041_` as `A`
_NOT_XML = {0xFFFE: "\\ufffe", 0xFFFF: "\\uffff"}


def workbook(document: Document) -> bytes:
    book = Workbook(write_only=True)
    book.properties.title, book.properties.creator = document.title, "Housebook"
    _heading_sheet(book, document)
    for section in document.sections:
        _section_sheet(book, document, section)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _safe(text: str) -> str:
    text = _ESCAPE.sub("_x005F_", printable(text, lines=True).translate(_NOT_XML))
    return text if len(text) <= MAX_CELL_CHARACTERS else text[: MAX_CELL_CHARACTERS - 1] + "…"


def _text(sheet: Any, text: str, font: Font | None = None, alignment: Alignment | None = _LEFT) -> Cell:
    cell = WriteOnlyCell(sheet, _safe(text) or None)
    if text:
        cell.data_type = "s"  # or `=1+1` would be a formula, and `#N/A` an error
    if font:
        cell.font = font
    if alignment:
        cell.alignment = alignment
    return cell


class _Sheet:
    """Rows get their heights here, since not every program fits them to wrapped text."""

    def __init__(self, book: Workbook, document: Document, name: str, widths: Sequence[int]) -> None:
        self.sheet: Any = book.create_sheet(name)
        self._widths, self._rows = widths, 0
        sheet = self.sheet
        for place, width in enumerate(widths, 1):
            sheet.column_dimensions[get_column_letter(place)].width = width + _MARGIN
        sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
        sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
        sheet.page_margins.left = sheet.page_margins.right = 0.5
        sheet.oddHeader.left.text = document.title
        sheet.oddHeader.center.text = ", ".join(document.marks)
        # In a header, `&` begins a code, and all three parts share 255 characters.
        sheet.oddHeader.right.text = _safe(printable(document.operator)[:60]).replace("&", "&&")
        sheet.oddFooter.left.text = f"Period: {document.period}"
        sheet.oddFooter.right.text = "Page &P of &N"

    def title(self, text: str) -> None:
        self._append([_text(self.sheet, text, _TITLE, None)], 24)

    def add(self, line: list[Cell]) -> None:
        most = 1
        for cell, width in zip(line, self._widths, strict=False):
            if isinstance(text := cell.value, str) and (len(text) > width or "\n" in text):
                most = max(most, sum(len(wrap(part, width)) or 1 for part in text.split("\n")))
        self._append(line, min(most * _LINE_POINTS, _TALLEST_POINTS))

    def _append(self, line: list[Cell], height: int) -> None:
        self._rows += 1
        self.sheet.row_dimensions[self._rows].height = height
        self.sheet.append(line)


def _heading_sheet(book: Workbook, document: Document) -> None:
    page = _Sheet(book, document, "Report", (24, 100))
    page.title(document.title)
    for warning in document.warnings:
        page.add([_text(page.sheet, "Warning", _WARNING), _text(page.sheet, warning, _WARNING)])
    notes = [(section.title, section.note) for section in document.sections if section.note]
    activity = [("Activity", NO_ACTIVITY)] if document.no_activity else []
    for name, value in [*document.facts, *activity, ("Checked", document.checked), *notes]:
        page.add([_text(page.sheet, name, _BOLD), _text(page.sheet, value)])


def _section_sheet(book: Workbook, document: Document, section: Section) -> None:
    body = cells(section, section.rows, document.calendar)
    totals = cells(section, section.totals, document.calendar, "Total")
    page = _Sheet(book, document, section.title, _widths(section.columns, body + totals))
    sheet = page.sheet
    sheet.freeze_panes, sheet.print_title_rows = "A3", "1:2"
    page.title(" - ".join([section.title, *document.marks]))
    headings = [
        _text(sheet, one.heading, _BOLD, _RIGHT if one.is_figure else _LEFT) for one in section.columns
    ]
    for cell in headings:
        cell.border = _UNDER
    page.add(headings)
    if not body:
        page.title(document.when_empty)
    for row, texts in zip(section.rows, body, strict=True):
        page.add(_line(sheet, section, row, texts))
    for row, texts in zip(section.totals, totals, strict=True):
        line = _line(sheet, section, row, texts)
        for cell in line:
            cell.font, cell.border = _BOLD, _OVER
        page.add(line)


def _widths(columns: Sequence[Column], rows: list[list[str]]) -> list[int]:
    """On a sheet that would print too small, times and long text wrap sooner."""
    widths = []
    for place, column in enumerate(columns):
        longest = max((len(row[place]) for row in rows), default=0)
        longest += longest // 3 if column.is_figure else 0  # thousands separators, and bold totals
        widths.append(min(_WIDEST, max(longest, *map(len, column.heading.split()))))
    if sum(widths) + _MARGIN * len(widths) <= _PAGE_CHARACTERS:
        return widths
    narrow = {"time": 13, "text": 28}
    return [min(width, narrow.get(column.kind, width)) for width, column in zip(widths, columns, strict=True)]


def _line(sheet: Any, section: Section, row: Row, texts: list[str]) -> list[Cell]:
    return [_cell(sheet, column, row, text) for column, text in zip(section.columns, texts, strict=True)]


def _cell(sheet: Any, column: Column, row: Row, text: str) -> Cell:
    value = row.get(column.key)
    if value is None or not column.is_figure:
        return _text(sheet, text)
    if abs(value) > MAX_NUMBER_UNITS:
        return _text(sheet, text, None, _RIGHT)
    cell = WriteOnlyCell(sheet, value)
    cell.alignment, cell.number_format = _RIGHT, "0.00%" if column.kind == "share" else "0"
    if column.kind == "money":
        cell.value, cell.number_format = Decimal(text), f"#,##0.{'0' * row['currency'].decimals}".rstrip(".")
    return cell
