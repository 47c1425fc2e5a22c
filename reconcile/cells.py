"""What a sheet is made of, whichever kind of file it came from."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from housebook.engine.errors import Refusal

MAX_ROWS = 1_048_576  # in one file; as many as an Excel sheet holds
MAX_COLUMNS = 256  # any further ones are not read
MAX_TITLE_ROWS = 100  # above the header, not counting empty ones


class Number(NamedTuple):
    """A workbook's number. It has no decimal mark to doubt, and its format may name a currency."""

    value: Decimal
    currency: str = ""

    def __str__(self) -> str:
        return f"{self.value:f}"


Cell = str | Number

UNCALCULATED = "=?"  # stands for a formula that was saved without its value


class Row(NamedTuple):
    number: int  # counted from 1
    cells: Sequence[Cell]  # a merged cell is repeated in every place that it covers
    unmerged: Sequence[Cell] | None = None  # without those repeats, if it has any

    @property
    def own(self) -> Sequence[Cell]:
        """What was typed in this row."""
        return self.cells if self.unmerged is None else self.unmerged

    @property
    def as_headings(self) -> Sequence[Cell]:
        """A heading that is merged across several columns names only the first."""
        if self.unmerged is None:
            return self.cells
        beside = zip(self.cells, self.unmerged, ["", *self.cells], strict=False)
        return [cell if own or cell != left else "" for cell, own, left in beside]


class Place(NamedTuple):
    sheet: str | None
    row: int

    def __str__(self) -> str:
        return f"row {self.row}" + (f" of {self.sheet!r}" if self.sheet is not None else "")


class Sheet(NamedTuple):
    name: str | None  # None for CSV
    rows: Iterator[Row]  # without the empty ones


def too_many_rows() -> Refusal:
    return Refusal("file_too_large", f"It has more than {MAX_ROWS:,} rows. Split it.")


_UNSEEN = dict.fromkeys([0xFEFF, 0x200B, 0x200E, 0x200F, 0x2060, 0x1A])  # 0x1A ends a DOS file


def tidy(text: str) -> str:
    """Without padding, unseen marks, or the `="007"` and `'` with which exports keep a cell as text."""
    if text.isalnum():
        return text
    text = (text if text.isprintable() else text.translate(_UNSEEN)).strip()
    if text.startswith(("'", '="')):
        return text[2:].removesuffix('"') if text[0] == "=" else text[1:].removesuffix("'")
    return text


@lru_cache(maxsize=1024)
def words_of(text: str) -> tuple[str, ...]:
    """Without case, accents or punctuation, for comparing names."""
    letters = unicodedata.normalize("NFKD", text[:200].casefold())
    return tuple(re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c))))


def key_of(text: str) -> str:
    return "".join(words_of(text))


def letters(column: int) -> str:
    """Column 0 is A, and column 26 is AA."""
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
