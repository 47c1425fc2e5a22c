"""xlsx workbooks, read a row at a time."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any
from xml.etree.ElementTree import iterparse

from openpyxl import load_workbook
from openpyxl.cell.read_only import EmptyCell
from openpyxl.reader.excel import ExcelReader

from housebook.engine.errors import Refusal
from housebook.reconcile.cells import (
    MAX_COLUMNS,
    MAX_ROWS,
    UNCALCULATED,
    Cell,
    Number,
    Row,
    Sheet,
    tidy,
    too_many_rows,
)

MAX_UNPACKED_BYTES = 512 * 2**20
MAX_EXPANSION = 100  # real workbooks unpack to about ten times their size
MAX_PARTS = 10_000  # of the zip file; each sheet is one
MAX_FORMAT_CHARACTERS = 1000  # of a number format; openpyxl takes time by the square of its length
_ALWAYS_UNPACKED_BYTES = 8 * 2**20
_STYLES = "xl/styles.xml"

warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions that it does not read


def read_workbook(content: bytes) -> list[Sheet]:
    with _readable():
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
        if len(parts) > MAX_PARTS:
            raise Refusal(
                "file_too_large", f"It has more than {MAX_PARTS:,} sheets and other parts. Split it."
            )
        unpacked = sum(part.file_size for part in parts)
        most = min(MAX_UNPACKED_BYTES, max(_ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * len(content)))
        if unpacked > most:
            raise Refusal(
                "file_too_large",
                f"It unpacks to {unpacked >> 20:,} MiB, and the limit for a workbook of its size is "
                f"{most >> 20} MiB. Save the rounds as CSV.",
            )
        return _Workbook(content, most).sheets()


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except Refusal:
        raise
    except Exception as error:  # openpyxl lets through whatever the zip and XML readers raise
        raise Refusal(
            "not_a_spreadsheet",
            f"It is damaged, or is not an xlsx workbook ({str(error)[:100]}). Save it again as xlsx or CSV.",
        ) from None


class _Workbook:
    def __init__(self, content: bytes, most_text: int) -> None:
        self._content = content
        self._most_text = self._text_left = most_text  # any number of cells can share one long text
        self._rows_left = 4 * MAX_ROWS  # empty ones too: a few sheets may be formatted to their last row

    def sheets(self) -> list[Sheet]:
        self._require_a_part_each()
        self._require_short_formats()
        book = self._open(data_only=True)
        # openpyxl drops a sheet whose part is missing without a word.
        with zipfile.ZipFile(io.BytesIO(self._content)) as parts:
            listed = parts.read("xl/workbook.xml") if "xl/workbook.xml" in parts.namelist() else b""
        if len(re.findall(rb"<(?:\w+:)?sheet\s", listed)) > len(book.sheetnames):
            raise ValueError("a sheet is missing")
        return [Sheet(sheet.title, self._rows(sheet)) for sheet in book.worksheets]

    def _require_a_part_each(self) -> None:
        """Or a part would be read again for each sheet that names it."""
        reader: Any = ExcelReader(io.BytesIO(self._content), read_only=True, keep_links=False)
        reader.read_manifest()
        reader.read_workbook()
        named = [part.target for _, part in reader.parser.find_sheets()]
        if len(set(named).intersection(reader.valid_files)) < len(named):
            raise ValueError("a sheet is missing")

    def _require_short_formats(self) -> None:
        with zipfile.ZipFile(io.BytesIO(self._content)) as parts:
            for _, style in iterparse(parts.open(_STYLES)) if _STYLES in parts.namelist() else ():
                if len(style.get("formatCode", "")) > MAX_FORMAT_CHARACTERS:
                    raise ValueError(f"a number format is over {MAX_FORMAT_CHARACTERS:,} characters long")
                style.clear()

    def _open(self, *, data_only: bool) -> Any:
        return load_workbook(io.BytesIO(self._content), read_only=True, data_only=data_only, keep_links=False)

    @cached_property
    def _as_typed(self) -> Any:
        return self._open(data_only=False)

    def _rows(self, sheet: Any) -> Iterator[Row]:
        typed: Iterator[tuple[int, Any]] | None = None
        with _readable():
            for number, row in _numbered(sheet):
                self._rows_left -= 1
                if self._rows_left < 0:
                    raise too_many_rows()
                if not row:
                    continue
                cells = [_cell(cell) for cell in row]
                self._text_left -= sum(map(len, cells))
                if self._text_left < 0:
                    message = (
                        f"Its cells hold over {self._most_text >> 20} MiB of text. Save the rounds as CSV."
                    )
                    raise Refusal("file_too_large", message)
                # A formula with no saved value reads as a blank. Only a second reading tells them apart.
                if blanks := [at for at, cell in enumerate(row) if _is_valueless(cell)]:
                    typed = typed or _numbered(self._as_typed[sheet.title])
                    formulas = next(other for reached, other in typed if reached == number)
                    for at in blanks:
                        cells[at] = UNCALCULATED if formulas[at].data_type == "f" else ""
                if any(cells):
                    yield number, cells


def _numbered(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs state too small a size, which would hide rows
    return enumerate((row[:MAX_COLUMNS] for row in sheet.iter_rows()), 1)


def _is_valueless(cell: Any) -> bool:
    return cell.value is None and cell.data_type == "n" and not isinstance(cell, EmptyCell)


def _cell(cell: Any) -> Cell:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return tidy(value)
    if type(value) in (int, float):
        # A spreadsheet shows 15 digits; any after them come from storing decimals in binary.
        digits = f"{value:.15g}" if isinstance(value, float) else value
        return Number(Decimal(digits), _currency_in(cell.number_format))
    return value.isoformat(" ", "seconds") if isinstance(value, datetime) else str(value)


@lru_cache(maxsize=256)
def _currency_in(number_format: str) -> str:
    """The text that a format shows beside a positive number: `[$€-407]`, `"EUR"`, `\\€` or a bare `$`."""
    shown = re.findall(
        r'\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|"([^"]*)"|[_*].|\\(.)|([$£¥€₴])', number_format.split(";")[0]
    )
    return "".join(map("".join, shown)).strip(" \u00a0()+-")
