"""A report as an xlsx workbook: a sheet for its heading, and one for each section, all set up to print."""

import io
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.styles import Alignment, Border, Font, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.properties import PageSetupProperties

from housebook.present.reports.document import NO_ACTIVITY, Document
from housebook.present.reports.tables import Column, Row, Section, cells
from housebook.present.text import printable

# A spreadsheet keeps 15 digits of a number. A longer amount goes in as text, so that no unit is lost.
MOST_NUMBER_UNITS = 10**15 - 1
MOST_CELL_CHARACTERS = 32_767

_WIDEST = 44
_BOLD, _TITLE, _WARNING = Font(bold=True), Font(bold=True, size=14), Font(bold=True, color="B91C1C")
_LEFT = Alignment(vertical="top", wrap_text=True, horizontal="left", indent=1)
_RIGHT = Alignment(vertical="top", wrap_text=True, horizontal="right")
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
    return text if len(text) <= MOST_CELL_CHARACTERS else text[: MOST_CELL_CHARACTERS - 1] + "…"


def _text(sheet: Any, text: str, font: Font | None = None, alignment: Alignment | None = _LEFT) -> Cell:
    cell = WriteOnlyCell(sheet, _safe(text) or None)
    if text:
        cell.data_type = "s"  # or `=1+1` would be a formula, and `#N/A` an error
    if font:
        cell.font = font
    if alignment:
        cell.alignment = alignment
    return cell


def _sheet(book: Workbook, document: Document, name: str, widths: Sequence[float]) -> Any:
    sheet = book.create_sheet(name)
    for place, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(place)].width = width
    sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.page_margins.left = sheet.page_margins.right = 0.5
    sheet.oddHeader.left.text = document.title
    sheet.oddHeader.center.text = ", ".join(document.marks)
    # In a header, `&` begins a code, and all three parts share 255 characters.
    sheet.oddHeader.right.text = _safe(printable(document.operator)[:60]).replace("&", "&&")
    sheet.oddFooter.left.text = document.period
    sheet.oddFooter.right.text = "Page &P of &N"
    return sheet


def _heading_sheet(book: Workbook, document: Document) -> None:
    sheet = _sheet(book, document, "Report", (24, 105))
    sheet.append([_text(sheet, document.title, _TITLE, None)])
    for warning in document.warnings:
        sheet.append([_text(sheet, "Warning", _WARNING), _text(sheet, warning, _WARNING)])
    notes = [(section.title, section.note) for section in document.sections if section.note]
    activity = [("Activity", NO_ACTIVITY)] if document.no_activity else []
    for name, value in [*document.facts, *activity, ("Checked", document.checked), *notes]:
        sheet.append([_text(sheet, name, _BOLD), _text(sheet, value)])


def _section_sheet(book: Workbook, document: Document, section: Section) -> None:
    body = cells(section, section.rows, document.calendar)
    totals = cells(section, section.totals, document.calendar, "Total")
    widths = [
        4
        + min(_WIDEST, max(*map(len, column.heading.split()), *(len(row[place]) for row in body + totals), 4))
        for place, column in enumerate(section.columns)
    ]
    sheet = _sheet(book, document, section.title, widths)
    sheet.freeze_panes, sheet.print_title_rows = "A3", "1:2"
    sheet.append([_text(sheet, " - ".join([section.title, *document.marks]), _TITLE, None)])
    headings = [
        _text(sheet, one.heading, _BOLD, _RIGHT if one.is_figure else _LEFT) for one in section.columns
    ]
    for cell in headings:
        cell.border = _UNDER
    sheet.append(headings)
    if not body:
        sheet.append([_text(sheet, document.when_empty, None, None)])
    for row, texts in zip(section.rows, body, strict=True):
        sheet.append(_line(sheet, section, row, texts))
    for row, texts in zip(section.totals, totals, strict=True):
        line = _line(sheet, section, row, texts)
        for cell in line:
            cell.font, cell.border = _BOLD, _OVER
        sheet.append(line)


def _line(sheet: Any, section: Section, row: Row, texts: list[str]) -> list[Cell]:
    return [_cell(sheet, column, row, text) for column, text in zip(section.columns, texts, strict=True)]


def _cell(sheet: Any, column: Column, row: Row, text: str) -> Cell:
    value = row.get(column.key)
    if value is None or not column.is_figure:
        return _text(sheet, text)
    if abs(value) > MOST_NUMBER_UNITS:
        return _text(sheet, text, None, _RIGHT)
    cell = WriteOnlyCell(sheet, value)
    cell.alignment, cell.number_format = _RIGHT, "0.00%" if column.kind == "share" else "0"
    if column.kind == "money":
        cell.value, cell.number_format = Decimal(text), f"#,##0.{'0' * row['currency'].decimals}".rstrip(".")
    return cell
