"""CSV for spreadsheets, in which other people's text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")
# OWASP's list for CSV injection, with the full-width forms that some locales also read as a formula.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")

ENCODING = "utf-8-sig"  # without the byte order mark, Excel reads UTF-8 as a legacy code page


def cell(value: object) -> str:
    """An apostrophe goes before whatever a spreadsheet would run. A negative amount stays a number."""
    text = "" if value is None else str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def write_csv(file: TextIO, rows: Iterable[Sequence[object]]) -> None:
    """Stream rows to a file opened with `encoding=ENCODING, newline=""`."""
    csv.writer(file).writerows(map(cell, row) for row in rows)


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO(newline="")
    write_csv(text, rows)
    return text.getvalue().encode(ENCODING)
