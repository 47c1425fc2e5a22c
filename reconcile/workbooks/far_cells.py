"""A stray cell far from the rounds of an xlsx sheet. calamine would hold every empty cell in between."""

import io
import re
from collections.abc import Iterator, Sequence
from zipfile import ZipFile

from python_calamine import CalamineSheet, CalamineWorkbook

from housebook.reconcile.workbooks.grid import ByPlace, Grid, Merge

_GAP = 10_000  # empty rows, at which a sheet is cut

_RIGHT_OF_Z = re.compile(rb' r="[A-Z]{2}')  # a narrower sheet fits in memory, however tall
# Column IV is the last that is read.
_UNREAD_CELL = re.compile(
    rb'<(\w+:|)c\s[^<>]*?\br="(?:I[W-Z]|[J-Z][A-Z]|[A-Z]{3})\d+"[^<>]*?(?:/>|>.*?</\1c>)', re.DOTALL
)
_ROW = re.compile(rb'<(?:\w+:)?row\s[^<>]*?\br="(\d+)"[^<>]*(?<!/)>')
_END_OF_ROWS = re.compile(rb"</(?:\w+:)?sheetData>")


def pieces_of(xml: bytes) -> list[bytes]:
    """The sheet as several, each with one run of its rows. Empty if it can be read as it is."""
    if not _RIGHT_OF_Z.search(xml):
        return []
    xml, dropped = _UNREAD_CELL.subn(b"", xml)
    cuts, last = list[int](), 0
    for row in _ROW.finditer(xml):
        if not cuts or int(row[1]) - last > _GAP:
            cuts.append(row.start())
        last = int(row[1])
    if len(cuts) < 2 or not (end := _END_OF_ROWS.search(xml, cuts[-1])):
        return [xml] if dropped else []
    bounds = zip(cuts, [*cuts[1:], end.start()], strict=True)
    return [xml[: cuts[0]] + xml[start:stop] + xml[end.start() :] for start, stop in bounds]


def read_piece(parts: ZipFile, path: str, name: str, xml: bytes) -> CalamineSheet:
    """The sheet `name` of a workbook in which `xml` is the part `path`."""
    file = io.BytesIO()
    with ZipFile(file, "w") as copy:
        for part in parts.namelist():
            copy.writestr(part, xml if part == path else parts.read(part))
    file.seek(0)
    return CalamineWorkbook.from_filelike(file).get_sheet_by_name(name)


def joined(pieces: list[CalamineSheet], merges: list[Merge], currencies: ByPlace, texts: ByPlace) -> Grid:
    filled = [(piece, piece.start) for piece in pieces if piece.start]

    def rows() -> Iterator[Sequence[object]]:
        reached = 0
        for piece, (top, left) in filled:
            yield from ([] for _ in range(reached, top))
            yield from ((*("",) * left, *row) for row in piece.to_python())
            reached = top + piece.height

    height = max((top + piece.height for piece, (top, _) in filled), default=0)
    span = height + sum(piece.height * piece.width for piece, _ in filled)
    return Grid(height, span, rows(), 0, merges, currencies, texts)
