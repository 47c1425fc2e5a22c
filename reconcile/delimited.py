"""CSV, as spreadsheets and other systems save it."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice

from charset_normalizer import CharsetMatch, from_bytes

from housebook.engine.errors import Refusal
from housebook.reconcile.cells import (
    MAX_COLUMNS,
    MAX_ROWS,
    MAX_TITLE_ROWS,
    Cell,
    Row,
    Sheet,
    tidy,
    too_many_rows,
)
from housebook.reconcile.columns import VOCABULARY, looks_like_round

# Unicode, and the Windows code pages of the four languages.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251"]
_TELLING = {word for word in VOCABULARY if not word.isascii()} | {
    "€",
    "£",
    "¥",
    "грн",
    "könig",
    "fünf",
    "comodín",
}
_MAX_LINES_IN_A_ROW = 100


def read_delimited(content: bytes, recognised: Callable[[Sequence[Cell]], int]) -> Sheet:
    """The separator is the one that shows the best header. `recognised` counts a row's known columns."""
    lines = list(islice(io.StringIO(_text(content), newline=""), 2 * MAX_ROWS + 1))
    if len(lines) > 2 * MAX_ROWS:  # some programs end every row twice
        raise too_many_rows()
    stated = re.match(r'"?sep=([^"\r\n])', "".join(lines[:1]), re.IGNORECASE)

    def best_header(separator: str) -> int:
        rows = islice(_rows(lines[: 100 * MAX_TITLE_ROWS], separator), MAX_TITLE_ROWS + 1)
        return max((recognised(cells) for _, cells in rows), default=0)

    return Sheet(None, _rows(lines, max((stated[1] if stated else "") + ",;\t|", key=best_header)))


def _text(content: bytes) -> str:
    # The library ranks its readings as prose, which cards are not: it would take UTF-8's `−5` for `âˆ’5`.
    def makes_sense(reading: CharsetMatch) -> tuple[bool, bool, bool, int]:
        text = str(reading).lower()
        has_lines, is_utf_8 = "\n" in text or "\r" in text, "utf_8" in reading.could_be_from_charset
        return has_lines, "\0" not in text, is_utf_8, sum(word in text for word in _TELLING)

    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    text = str(max(readings, key=makes_sense, default="\0"))
    if "\0" in text:
        raise Refusal(
            "not_a_spreadsheet",
            "It holds NUL or other bytes that make it neither text nor xlsx. Save it as CSV or xlsx.",
        )
    return text


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    at = 0
    for number in count(1):
        if at == len(lines):
            return
        cells, taken = _record(lines, at, separator, number)
        at += taken
        if any(tidied := [tidy(cell) for cell in cells[:MAX_COLUMNS]]):
            yield number, tidied


def _record(lines: list[str], at: int, separator: str, number: int) -> tuple[list[str], int]:
    """A row's cells, and how many lines it takes. A stray quote never swallows the rows below it."""
    if '"' not in lines[at]:
        return lines[at].split(separator, MAX_COLUMNS), 1

    def continued() -> Iterator[str]:
        yield lines[at]
        for line in lines[at + 1 : at + _MAX_LINES_IN_A_ROW]:
            quoted = line.partition('"')[0].split(separator, MAX_COLUMNS)
            if looks_like_round([tidy(cell) for cell in quoted]):
                return
            yield line

    try:
        reader = csv.reader(continued(), delimiter=separator, skipinitialspace=True, strict=True)
        return next(reader), reader.line_num
    except csv.Error:
        try:
            return next(csv.reader([lines[at]], delimiter=separator, skipinitialspace=True)), 1
        except csv.Error as error:
            raise Refusal("not_a_spreadsheet", f"Row {number} is not CSV: {error}.") from None
