"""CSV, as spreadsheets and other systems save it."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from charset_normalizer import CharsetMatch, from_bytes

from housebook.engine.errors import Refusal
from housebook.reconcile.cells import MAX_COLUMNS, MAX_ROWS, MAX_TITLE_ROWS, Row, Sheet, tidy, too_many_rows
from housebook.reconcile.columns import VOCABULARY, Columns

# Unicode, and the Windows code pages of the four languages.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251"]
_MAX_LINES_IN_A_ROW = 100
# What other systems save under a spreadsheet's name.
_NOT_CSV = {
    r"\s*<(\?xml|!doctype|!--|html|head|meta|style|body|div|table)|MIME-Version:": "a web page (HTML) or XML",
    r"\s*(\[\s*)?\{\s*\"": "JSON",
    "%PDF-": "a PDF document",
}


def read_delimited(content: bytes, columns: Columns) -> Sheet:
    """The separator is the one that shows the best header."""
    text = _text(content)
    for start, kind in _NOT_CSV.items():
        if re.match(start, text[:1000], re.IGNORECASE):
            raise Refusal(
                "not_a_spreadsheet",
                f"It is {kind}, whatever its name. Open it in a spreadsheet, and save it as xlsx or CSV.",
            )
    lines = list(islice(io.StringIO(text, newline=""), 2 * MAX_ROWS + 1))
    if len(lines) > 2 * MAX_ROWS:  # some programs end every row twice
        raise too_many_rows()
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # the file's size is the only limit
    stated = re.match(r'"?sep=([^"\r\n])', text, re.IGNORECASE)

    def columns_found(separator: str) -> int:
        most = 0
        with suppress(Refusal):
            for row in islice(_rows(lines[: 100 * MAX_TITLE_ROWS], separator, columns), MAX_TITLE_ROWS + 1):
                most = max(most, len(columns.layout(row.cells).places))
        return most

    separator = max((stated[1] if stated else "") + ",;\t|", key=columns_found)
    if "\0" in text[:1000] and not columns_found(separator):
        raise _not_text()
    return Sheet(None, _rows(lines, separator, columns))


def _text(content: bytes) -> str:
    # The library ranks its readings as prose, which cards are not: it would take UTF-8's `−5` for `âˆ’5`.
    def rank(reading: CharsetMatch) -> tuple[bool, bool, int]:
        text = str(reading).lower()
        known = sum(word in text for word in VOCABULARY if not word.isascii())
        return bool(re.search(r"[^\0][\r\n][^\0]", text)), "utf_8" in reading.could_be_from_charset, known

    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    if not readings:
        raise _not_text()
    return str(max(readings, key=rank))


def _not_text() -> Refusal:
    return Refusal("not_a_spreadsheet", "It is neither text nor a workbook. Save it as CSV or xlsx.")


def _rows(lines: list[str], separator: str, columns: Columns) -> Iterator[Row]:
    """A quoted cell may hold several lines. A quote still open at the next round takes only its own line."""
    start = end = 0  # the lines of the row being read

    def lines_until_a_stray_quote() -> Iterator[str]:
        nonlocal end
        while end < len(lines) and end - start < _MAX_LINES_IN_A_ROW:
            quoted = lines[end].partition('"')[0] if end > start else ""
            if quoted and columns.looks_like_round(quoted.split(separator, MAX_COLUMNS)):
                break
            end += 1
            yield lines[end - 1]
        end = min(end, start + 1)

    number = 0
    while (start := end) < len(lines):
        try:
            for cells in csv.reader(lines_until_a_stray_quote(), delimiter=separator, skipinitialspace=True):
                start, number = end, number + 1
                if any(tidied := [tidy(cell) for cell in cells[:MAX_COLUMNS]]):
                    yield Row(number, tidied)
        except csv.Error as error:
            raise Refusal("not_a_spreadsheet", f"Row {number + 1} is not CSV: {error}.") from None
