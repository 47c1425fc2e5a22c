"""xls, through xlrd, which unlike calamine gives its number formats and errors."""

import io
from collections import defaultdict
from functools import partial

import xlrd
from xlrd.biffh import XLRDError
from xlrd.book import Book
from xlrd.sheet import Cell

from housebook.reconcile.workbooks.grid import ByPlace, Grid, Merge, Workbook, currency_in
from housebook.reconcile.workbooks.messages import Request, has_password

_ENCRYPTED_XLSX = "EncryptedPackage".encode("utf-16-le")  # the name of its one stream


def open_xls(request: Request) -> Workbook:
    content = request.content
    try:
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except XLRDError as error:
        if "encrypted" in str(error) or _ENCRYPTED_XLSX in content:
            raise has_password() from None
        raise
    return [(name, partial(_grid, book, at)) for at, name in enumerate(book.sheet_names())]


def _grid(book: Book, index: int) -> Grid:
    sheet = book.sheet_by_index(index)
    formats = [book.format_map[style.format_key].format_str or "" for style in book.xf_list]
    currencies: ByPlace = defaultdict(dict)
    rows = []
    for row, cells in enumerate(sheet.get_rows()):
        rows.append([_value(cell, book.datemode) for cell in cells])
        for column, cell in enumerate(cells):
            if cell.ctype == xlrd.XL_CELL_NUMBER and (shown := currency_in(formats[cell.xf_index or 0])):
                currencies[row][column] = shown
    merges = [Merge(top, left, below - 1, beyond - 1) for top, below, left, beyond in sheet.merged_cells]
    return Grid(sheet.nrows, sheet.nrows * sheet.ncols, rows, 0, merges, currencies, {})


def _value(cell: Cell, datemode: int) -> object:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(int(cell.value), "#N/A")
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return bool(cell.value)
    if cell.ctype != xlrd.XL_CELL_DATE:
        return cell.value
    try:
        moment = xlrd.xldate_as_datetime(float(cell.value), 1 if datemode else 0)
    except (OverflowError, ValueError):
        return "#####"  # as a spreadsheet shows it
    return moment.time() if 0 <= float(cell.value) < 1 else moment
