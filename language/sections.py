"""The one model of a document's part: a title over lines, facts or a table. Every format is drawn from it."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from housebook.language.figures import Cell

# A row's `money` values are units of the Currency under its key "currency".
Row = dict[str, Any]
Kind = Literal["text", "word", "count", "number", "money", "share", "time", "hash", "currency"]
_MAX_COLUMNS_BESIDE_REASONS = 8


Tone = Literal["plain", "heading", "pass", "warn", "fail"]


class Line(NamedTuple):
    text: str
    tone: Tone = "plain"


class Fact(NamedTuple):
    name: str
    value: Cell
    basis: str = ""

    def __str__(self) -> str:
        return f"{self.value} {self.basis}".strip()


class Column(NamedTuple):
    """`text` may be long, and wraps. A `count` is added up in the totals, and a `number` is not."""

    key: str
    heading: str
    kind: Kind = "word"

    @property
    def is_figure(self) -> bool:
        return self.kind in ("count", "number", "money", "share")


class Section(NamedTuple):
    key: str
    title: str
    columns: Sequence[Column] = ()
    rows: Sequence[Row] = ()
    totals: Sequence[Row] = ()
    note: str = ""
    facts: Sequence[Fact] = ()
    lines: Sequence[Line] = ()

    @property
    def headings(self) -> list[str]:
        return [column.heading for column in self.columns]

    def values(self, rows: Iterable[Row]) -> list[list[Any]]:
        return [[row.get(column.key) for column in self.columns] for row in rows]

    def without_empty_columns(self) -> "Section":
        """For the eye. A spreadsheet keeps them all, so that its columns never move."""
        first, *rest = self.columns
        used = [column for column in rest if any(row.get(column.key) is not None for row in self.rows)]
        return self._replace(columns=[first, *used])

    def with_reasons_apart(self) -> tuple["Section", list[Column]]:
        """A printed table of many columns has no room for sentences, so they go under their row."""
        apart = [column for column in self.columns if column.key in ("reason", "remark")]
        if len(self.columns) <= _MAX_COLUMNS_BESIDE_REASONS:
            return self, []
        return self._replace(columns=[column for column in self.columns if column not in apart]), apart


def figure_section(
    key: str,
    title: str,
    facts: Sequence[Fact],
    headings: Sequence[str] = (),
    rows: Iterable[Sequence[Cell]] = (),
    total: Sequence[Cell] = (),
    note: str = "",
) -> Section:
    """The first column of its table names the rows, and the others are figures."""
    columns = [
        Column(heading, heading, "number" if place else "word") for place, heading in enumerate(headings)
    ]
    body, totals = (
        [dict(zip(headings, row, strict=True)) for row in some] for some in (rows, [total] if total else [])
    )
    return Section(key, title, columns, body, totals, note, facts)
