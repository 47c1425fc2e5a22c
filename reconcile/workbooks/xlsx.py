"""xlsx. calamine reads the values, but gives an error as an empty cell, and no formats or formulas."""

import io
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum

from housebook.reconcile.cells import UNCALCULATED
from housebook.reconcile.workbooks import far_cells
from housebook.reconcile.workbooks.grid import ByPlace, Grid, Merge, Workbook, currency_in, grid_of
from housebook.reconcile.workbooks.messages import Request

_BUILT_IN_FORMATS = dict.fromkeys(("5", "6", "7", "8", "42", "44"), "$")
# A second pass over a sheet is slow, so it is made only if a search finds something that it could mark.
_ERROR, _LONG_NUMBER = rb"t=.e.[\s/>]", rb"v>[0-9]{16}"
_FORMULA_END = rb"f(?:(?<=[/:]f)>|(?<=[<:]f)(?:\s[^<>]*)?/>)"
_NO_VALUE, _NO_VALUE_OR_ZERO = rb"(?!<v>[^<])", rb"(?!<v>(?!0<|0\.0<)[^<])"


def open_xlsx(request: Request) -> Workbook:
    content = request.content
    parts = ZipFile(io.BytesIO(content))
    names = {name.replace("\\", "/").lower(): name for name in parts.namelist()}

    def read(path: str) -> bytes:
        if path.lower() not in names:
            raise ValueError(f"it has no part {path}")
        return parts.read(names[path.lower()])

    def linked(source: str) -> Iterator[tuple[str, str, str]]:
        """The id, kind and path of each part that this one refers to."""
        folder, name = posixpath.split(source)
        for link in fromstring(read(posixpath.join(folder, "_rels", f"{name}.rels"))):
            path = posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")
            yield link.attrib["Id"], link.attrib["Type"].rpartition("/")[2], path

    main = next((path for _, kind, path in linked("") if kind == "officeDocument"), "xl/workbook.xml")
    if not main.endswith(".xml"):
        raise ValueError("it is an xlsb workbook")
    index, links = fromstring(read(main)), list(linked(main))
    paths = {id: path for id, _, path in links}
    sheets = {
        sheet.attrib["name"]: paths[next(id for key, id in sheet.items() if key.endswith("}id"))]
        for sheet in index.iterfind("{*}sheets/{*}sheet")
    }
    # With a part for each, no part is read twice.
    if len({path.lower() for path in sheets.values()} & set(names)) < len(index.findall("{*}sheets/*")):
        raise ValueError("a sheet is missing")
    styles = [path for _, kind, path in links if kind == "styles" and path.lower() in names]
    currencies = _currencies(fromstring(read(styles[0])), request.currency) if styles else {}
    recalculates = any(it.get("fullCalcOnLoad") in ("1", "true") for it in index.iterfind("{*}calcPr"))
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))

    def grid(name: str) -> Grid:
        xml = read(sheets[name])
        formula = _FORMULA_END + (_NO_VALUE_OR_ZERO if recalculates else _NO_VALUE)
        look = currencies or any(re.search(pattern, xml) for pattern in (_ERROR, _LONG_NUMBER, formula))
        marks = _marks(xml, currencies, recalculates) if look else ({}, {})
        part = names[sheets[name].lower()]
        if pieces := [far_cells.read_piece(parts, part, name, it) for it in far_cells.pieces_of(xml)]:
            return far_cells.joined(pieces, _merges(pieces[0]), *marks)
        sheet = book.get_sheet_by_name(name)
        return grid_of(sheet, _merges(sheet), *marks)

    wanted = [sheet.name for sheet in book.sheets_metadata if sheet.typ != SheetTypeEnum.ChartSheet]
    return [(name, partial(grid, name)) for name in wanted]


def _merges(sheet: CalamineSheet) -> list[Merge]:
    return [Merge(*start, *end) for start, end in sheet.merged_cell_ranges or ()]


def _currencies(styles: Element, code: str) -> dict[str, str]:
    """By the number of each style that shows another than `code`."""
    formats = _BUILT_IN_FORMATS | {
        it.get("numFmtId", ""): it.get("formatCode", "") for it in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    shown = (currency_in(formats.get(it.get("numFmtId", ""), "")) for it in styles.iterfind("{*}cellXfs/*"))
    if not (marks := {str(style): mark for style, mark in enumerate(shown) if mark}):
        return {}
    from housebook.reconcile.currencies import means

    return {style: mark for style, mark in marks.items() if not means(mark, code)}


def _marks(xml: bytes, styles: dict[str, str], recalculates: bool) -> tuple[ByPlace, ByPlace]:
    """A `Grid`'s currencies and texts. `recalculates` says that the saved values may be placeholders."""
    currencies: ByPlace = defaultdict(dict)
    texts: ByPlace = defaultdict(dict)
    zeros, calculated = [], set()
    for row, space, cells in _rows(xml):
        column, formula, saved = -1, f"{space}f", f"{space}v"
        for cell in cells:
            column = _column(place.rstrip("0123456789")) if (place := cell.get("r")) else column + 1
            kind = cell.get("t", "n")
            if currency := styles.get(cell.get("s", "0")):
                currencies[row][column] = currency
            value = cell.findtext(saved) or ""
            if kind == "e" or (len(value) > 15 and kind == "n" and value.isdecimal()):
                texts[row][column] = value or "#N/A"
            elif cell.find(formula) is not None:
                if kind == "n" and not value:
                    texts[row][column] = UNCALCULATED
                elif recalculates and value in ("", "0", "0.0"):
                    zeros.append((row, column))
                else:
                    calculated.add(column)
    # A program that cannot calculate saves 0 for every formula. One that saved other values meant its zeros.
    for row, column in zeros:
        if column not in calculated:
            texts[row][column] = UNCALCULATED
    return currencies, texts


def _rows(xml: bytes) -> Iterator[tuple[int, str, Element]]:
    """Each row's place, namespace and cells."""
    row = -1
    for _, element in iterparse(io.BytesIO(xml)):
        if element.tag.endswith("}row"):
            row = int(element.get("r", row + 2)) - 1
            yield row, element.tag.removesuffix("row"), element
            element.clear()


@cache
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters.upper()[:-4:-1])) - 1
