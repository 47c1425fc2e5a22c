"""Putting entries and their derived rows into a log's tables, for the writer and for a mirror."""

import sqlite3
from collections.abc import Sequence
from functools import cache
from itertools import chain

from housebook.audit.log.merkle import Node

EntryRow = tuple[object, ...]  # seq, text, leaf hash, and the look-up columns

# Rows in a statement. A trigger may abort one, so SQLite first copies each page that it will change.
# One statement for each row takes over twice as long.
_SIZES = (64, 8, 2, 1)


def insert(
    connection: sqlite3.Connection,
    entries: Sequence[EntryRow],
    players: Sequence[tuple[int, str]],
    nodes: Sequence[Node],
) -> None:
    done = 0
    for size in _SIZES:
        while len(entries) - done >= size:
            connection.execute(_statement(size), list(chain.from_iterable(entries[done : done + size])))
            done += size
    if players:
        connection.executemany("INSERT OR REPLACE INTO players VALUES (?, ?)", players)
    if nodes:
        connection.executemany("INSERT OR REPLACE INTO tree VALUES (?, ?, ?)", nodes)


@cache
def _statement(rows: int) -> str:
    return "INSERT INTO entries VALUES " + ", ".join(["(?, CAST(? AS TEXT), ?, ?, ?, ?, ?)"] * rows)
