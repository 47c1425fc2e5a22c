"""The shape that every format is written from: sections of rows under typed columns."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from housebook.audit.times import Calendar
from housebook.engine.money import Currency

# A row's `money` values are units of the Currency under its key "currency".
Row = dict[str, Any]
Kind = Literal["text", "word", "count", "number", "money", "share", "time", "hash", "currency"]

HASH_SHOWN = 12  # digits, for people; JSON has them all
_MOST_COLUMNS_BESIDE_REASONS = 8


class Column(NamedTuple):
    """`text` may be long, and wraps. A `count` is added up in the totals, and a `number` is not."""

    key: str
    heading: str
    kind: Kind = "word"

    @property
    def is_figure(self) -> bool:
        return self.kind in ("count", "number", "money", "share")


CURRENCY = Column("currency", "Currency", "currency")


class Section(NamedTuple):
    key: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    totals: Sequence[Row] = ()
    note: str = ""

    def without_empty_columns(self) -> "Section":
        """For the eye. A spreadsheet keeps them all, so that its columns never move."""
        first, *rest = self.columns
        used = [column for column in rest if any(row.get(column.key) is not None for row in self.rows)]
        return self._replace(columns=[first, *used])

    def with_reasons_apart(self) -> tuple["Section", list[Column]]:
        """A printed table of many columns has no room for sentences, so they go under their row."""
        apart = [column for column in self.columns if column.key in ("reason", "remark")]
        if len(self.columns) <= _MOST_COLUMNS_BESIDE_REASONS:
            return self, []
        return self._replace(columns=[column for column in self.columns if column not in apart]), apart


def added_up(rows: Iterable[Row], by: Sequence[str], keys: Sequence[str]) -> list[Row]:
    """Sums of `keys` for each value of `by`. The currency always divides them, so two are never added."""
    groups: dict[tuple[Any, ...], Row] = {}
    for row in rows:
        currency: Currency = row["currency"]
        group = (*(row[key] for key in by), currency.code, currency.decimals)
        if group not in groups:
            groups[group] = {key: row[key] for key in (*by, "currency")} | dict.fromkeys(keys, 0)
        for key in keys:
            groups[group][key] += row[key]
    return [groups[group] for group in sorted(groups)]


def summable(columns: Iterable[Column]) -> list[str]:
    return [column.key for column in columns if column.kind in ("count", "money")]


def totals_of(rows: Iterable[Row], columns: Iterable[Column]) -> list[Row]:
    return added_up(rows, (), summable(columns))


def for_programs(column: Column, row: Row) -> object:
    value = row.get(column.key)
    if value is not None and column.kind == "money":
        return row["currency"].text(value)
    return value.code if isinstance(value, Currency) else value


def for_people(column: Column, row: Row, calendar: Calendar) -> str:
    value = row.get(column.key)
    if value is None:
        return ""
    if column.kind == "time":
        return calendar.shown(value)
    if column.kind == "share":
        return f"{value:.2%}"
    if column.kind == "hash":
        return str(value[:HASH_SHOWN])
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return str(for_programs(column, row))


def cells(section: Section, rows: Iterable[Row], calendar: Calendar, label: str = "") -> list[list[str]]:
    """`label` goes before each row's first cell, to mark a total."""
    lines = [[for_people(column, row, calendar) for column in section.columns] for row in rows]
    for line in lines if label else ():
        line[0] = f"{label} {line[0]}".strip()
    return lines
