"""ods. calamine reads the values, but gives no merged cells, currencies, errors or formulas."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import IO
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from python_calamine import CalamineWorkbook

from housebook.reconcile.cells import MAX_COLUMNS, MAX_ROWS, UNCALCULATED
from housebook.reconcile.workbooks.grid import ByPlace, Grid, Merge, Workbook, grid_of
from housebook.reconcile.workbooks.messages import Request, has_password

_TABLE, _OFFICE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "text")
)
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_FIGURES = re.compile(r"[\d\s.,'’()+\-−]")

_Marks = tuple[list[Merge], ByPlace, ByPlace]


def open_ods(request: Request) -> Workbook:
    content = request.content
    parts = ZipFile(io.BytesIO(content))
    if b"encryption-data" in parts.read("META-INF/manifest.xml"):
        raise has_password()
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    marks = dict(_sheets(parts.open("content.xml")))

    def grid(name: str) -> Grid:
        return grid_of(book.get_sheet_by_name(name), *marks[name])

    return [(name, partial(grid, name)) for name in book.sheet_names]


def _sheets(xml: IO[bytes]) -> Iterator[tuple[str, _Marks]]:
    top, marks = 0, _no_marks()
    for _, element in iterparse(xml):
        if element.tag == f"{_TABLE}table-row":
            bottom = top + int(element.get(f"{_TABLE}number-rows-repeated", 1))
            _mark(element, range(top, min(bottom, MAX_ROWS)), marks)
            top = bottom
            element.clear()
        elif element.tag == f"{_TABLE}table":
            yield element.get(f"{_TABLE}name", ""), marks
            top, marks = 0, _no_marks()


def _no_marks() -> _Marks:
    return [], defaultdict(dict), defaultdict(dict)


def _mark(cells: Element, rows: range, marks: _Marks) -> None:
    merges, currencies, texts = marks
    right = 0
    for cell in cells:
        left, right = right, right + int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        down, across = (int(cell.get(f"{_TABLE}number-{way}-spanned", 1)) for way in ("rows", "columns"))
        if down > 1 or across > 1:
            merges += (Merge(row, left, row + down - 1, left + across - 1) for row in rows)
        kind, line = cell.get(f"{_OFFICE}value-type"), cell.find(f"{_TEXT}p")
        shown = "" if line is None else "".join(line.itertext())
        if cell.get(f"{_CALC}value-type") == "error":
            into, mark = texts, shown
        elif kind in ("float", "currency"):
            into, mark = currencies, _FIGURES.sub("", shown) or cell.get(f"{_OFFICE}currency", "")
        elif kind is None and line is None and cell.get(f"{_TABLE}formula"):
            into, mark = texts, UNCALCULATED
        else:
            into, mark = texts, "" if kind else shown  # calamine drops text that has no type
        if mark:
            for row, column in product(rows, range(left, min(right, MAX_COLUMNS))):
                into[row][column] = mark
