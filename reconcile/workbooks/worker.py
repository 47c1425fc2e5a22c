"""The process that reads one workbook: a `Request` on standard input, a `Reply` on standard output."""

import io
import resource
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from itertools import chain, repeat
from pkgutil import resolve_name
from zipfile import ZipFile

import msgspec

from housebook.engine.errors import Refusal
from housebook.reconcile.cells import MAX_COLUMNS, tidy
from housebook.reconcile.workbooks.grid import Grid, Workbook
from housebook.reconcile.workbooks.messages import Reply, Request, damaged, too_many_cells

_Cell = str | tuple[str, str]  # decoded as a `Cell`
_Row = tuple[int, list[_Cell], list[_Cell] | None]  # decoded as a `Row`

_EXACT = 2**53  # a binary fraction holds every whole number up to this


def main() -> None:
    request = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Request)
    for kind, most in (
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_DATA, request.max_memory),
        (resource.RLIMIT_CPU, request.max_seconds),
    ):
        with suppress(ValueError):  # the system's own cap is lower, or macOS has none of this kind
            resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))
    opener = resolve_name(f"{__package__}.{request.kind}:open_{request.kind}")
    try:
        if request.kind != "xls" and (part := ZipFile(io.BytesIO(request.content)).testzip()):
            raise ValueError(f"{part} fails its checksum")
        reply = _RowEncoder(request).reply(opener(request))
    except BaseException as error:  # a panic in calamine is no `Exception`
        if isinstance(error, MemoryError) or "Cell limit exceeded" in str(error):  # calamine's own
            error = too_many_cells(request.max_cells)
        refusal = error if isinstance(error, Refusal) else damaged(error)
        reply = Reply(refusal=(refusal.code, refusal.message))
    sys.stdout.buffer.write(msgspec.msgpack.encode(reply))


class _RowEncoder:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._cells = self._characters = 0

    def reply(self, book: Workbook) -> Reply:
        chosen, encode = self._request.sheet, msgspec.msgpack.Encoder().encode
        wanted = [sheet for sheet in book if chosen is None or sheet[0].casefold() == chosen.casefold()]
        if not wanted:
            names = ", ".join(repr(name[:40]) for name, _ in book[:20])
            if chosen is None:
                raise ValueError("it has no sheet")
            raise Refusal("no_such_sheet", f"It has no sheet {chosen!r}. Its sheets are {names}.")
        return Reply([(name, [msgspec.Raw(encode(r)) for r in self._rows(grid())]) for name, grid in wanted])

    def _rows(self, grid: Grid) -> Iterator[_Row]:
        height = max(grid.height, max(grid.texts, default=-1) + 1)
        self._count(max(height, grid.span))
        merges = defaultdict(list)
        for merge in grid.merges:
            merges[merge.top].append(merge)
        covering: dict[int, tuple[int, _Cell]] = {}  # by column: a merged cell's last row, and its value
        margin: list[_Cell] = [""] * min(grid.left, MAX_COLUMNS)
        for at, values in zip(range(height), chain(grid.rows, repeat(())), strict=False):
            if values.count("") == len(values) and at not in grid.texts:
                continue
            own = margin + [_cell(value) for value in values[: MAX_COLUMNS - len(margin)]]
            for column, currency in grid.currencies.get(at, {}).items():
                if column < len(own) and isinstance(cell := own[column], tuple):
                    own[column] = cell[0], currency
            for column, text in grid.texts.get(at, {}).items():
                _put(own, column, tidy(text))
            cells = own
            if covering or at in merges:
                for _, left, bottom, right in merges.get(at, ()):
                    if left < len(own) and own[left]:
                        self._count(len(columns := range(left, min(right + 1, MAX_COLUMNS))))
                        covering.update(dict.fromkeys(columns, (bottom, own[left])))
                covering = {column: cover for column, cover in covering.items() if cover[0] >= at}
                self._count(len(covering))
                cells = own.copy()
                for column, (_, cell) in covering.items():
                    _put(cells, column, cell)
                own += [""] * (len(cells) - len(own))
            self._characters += sum(map(len, cells))
            if self._characters > (most := self._request.max_characters):
                raise Refusal(
                    "file_too_large", f"Its cells hold over {most >> 20} MiB of text. Save the rounds as CSV."
                )
            if any(own):
                yield at + 1, cells, None if cells == own else own

    def _count(self, cells: int) -> None:
        self._cells += cells
        if self._cells > self._request.max_cells:
            raise too_many_cells(self._request.max_cells)


def _put(cells: list[_Cell], column: int, cell: _Cell) -> None:
    if column < MAX_COLUMNS:
        cells += [""] * (column + 1 - len(cells))
        cells[column] = cell


def _cell(value: object) -> _Cell:
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, float):
        # A spreadsheet shows 15 digits; any after them in a fraction come from storing decimals in binary.
        return str(int(value)) if value.is_integer() and abs(value) <= _EXACT else f"{value:.15g}", ""
    if type(value) is int:
        return str(value), ""
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    return f"{value} 00:00:00" if isinstance(value, date) else str(value)


if __name__ == "__main__":
    main()
