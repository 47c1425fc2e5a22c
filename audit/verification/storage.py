"""A log's rows as they are stored, and the derived tables beside them, set against the entries."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from sqlite_utils import Database

from housebook.audit.log import layout
from housebook.audit.log.encoding import decode
from housebook.audit.log.entries import AnyEntry, RoundStarted
from housebook.audit.log.merkle import Node
from housebook.engine.errors import Refusal

_BATCH = 256  # rows; few enough that they stay in the processor's cache from one check to the next
_DERIVED = {"leaf", "kind", "subject", "time", "request"}
_TEXT = "coalesce(CAST(entry AS BLOB), x'')"


class Rows(NamedTuple):
    """Consecutive rows, column by column."""

    seqs: tuple[int, ...]
    texts: tuple[bytes, ...]
    are_text: tuple[int, ...]
    leaves: tuple[object, ...]
    look_ups: list[tuple[object, ...]]


class Storage:
    def __init__(self, db: Database, size: int) -> None:
        self.connection, self.size = db.conn, size
        # A file that has lost its derived parts gets one finding for that, and its entries are still checked.
        self.has_derived = (
            db["entries"].columns_dict.keys() >= _DERIVED
            and db["players"].columns_dict.keys() == {"seq", "player"}
            and db["tree"].columns_dict.keys() == {"level", "position", "hash"}
        )

    def batches(self, first: int, end: int) -> Iterator[Rows]:
        derived = "leaf, kind, subject, time, request" if self.has_derived else "0, 0"
        query = (
            f"SELECT seq, {_TEXT}, typeof(entry) = 'text', {derived} FROM entries "
            "WHERE seq BETWEEN ? AND ? AND typeof(seq) = 'integer' ORDER BY seq"
        )
        cursor = self.connection.execute(query, [first, end - 1])
        while first < end:
            try:
                rows = self._strictly(cursor, _BATCH)
            except sqlite3.OperationalError:
                cursor = self.connection.execute(query, [first, end - 1])
                rows = cursor.fetchmany(_BATCH)
            if not rows:
                return
            seqs, texts, are_text, leaves, *look_ups = zip(*rows, strict=True)
            yield Rows(seqs, texts, are_text, leaves, list(zip(*look_ups, strict=True)))
            if seqs[-1] < first:
                raise sqlite3.DatabaseError("its rows are out of order")
            first = seqs[-1] + 1

    def _strictly(self, cursor: sqlite3.Cursor, most: int) -> list[Any]:
        """Valid UTF-8 is read much faster this way than with the connection's lenience for damaged text."""
        lenient, self.connection.text_factory = self.connection.text_factory, str
        try:
            return cursor.fetchmany(most)
        finally:
            self.connection.text_factory = lenient

    def _fetch(self, query: str, *values: object) -> list[Any]:
        return self.connection.execute(query, values).fetchall()

    def look_up(self, subject: str, kind: str) -> AnyEntry | None:
        """An entry from any segment. Its own segment checks it, and the columns that find it."""
        query = (
            f"SELECT {_TEXT} FROM entries WHERE subject = ? AND +kind = ? AND +seq <= ? ORDER BY seq LIMIT 1"
        )
        rows = self._fetch(query, subject, kind, self.size - 1) if self.has_derived else []
        return decode(rows[0][0]) if rows else None

    def about(self, subject: str, before: int) -> list[AnyEntry]:
        """Those that can be read, in order."""
        query = f"SELECT {_TEXT} FROM entries WHERE subject = ? AND +seq < ? ORDER BY seq"
        entries = []
        for (text,) in self._fetch(query, subject, before) if self.has_derived else []:
            with suppress(Refusal):
                entries.append(decode(text))
        return entries

    def wrong_player(self, entries: Sequence[AnyEntry | None], first: int, last: int) -> int | None:
        """The first seq, if any, at which the index of players differs from these entries."""
        due = [row for entry in entries if type(entry) is RoundStarted for row in layout.player_rows(entry)]
        query = "SELECT seq, player FROM players WHERE seq > ? AND seq <= ?"
        with suppress(sqlite3.OperationalError):
            if self._strictly(self.connection.execute(query, [first - 1, last]), len(due) + 1) == due:
                return None
        wrong = set(due).symmetric_difference(self._fetch(query, first - 1, last))
        return min((int(seq) for seq, _ in wrong), default=None)

    def wrong_node(self, nodes: Sequence[Node]) -> Node | None:
        query = "SELECT hash FROM tree WHERE level = ? AND position = ?"
        return next((node for node in nodes if self._fetch(query, *node[:2]) != [node[2:]]), None)
