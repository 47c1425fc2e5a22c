"""A report's columns and totals, and its cells as programs and people get them."""

from collections.abc import Iterable, Sequence
from typing import Any

from housebook.audit.log.times import Calendar
from housebook.engine.money import Currency
from housebook.language.sections import Column, Row, Section

HASH_SHOWN = 12  # digits, for people; JSON has them all


CURRENCY = Column("currency", "Currency", "currency")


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
