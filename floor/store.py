"""The writer's connection: entries go into the file under a new signed head, or not at all."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from sqlite3 import Error as SQLiteError

from sqlite_utils import Database

from housebook.audit.controls import snapshots
from housebook.audit.controls.snapshots import Snapshot, StoredSnapshot
from housebook.audit.controls.state import State
from housebook.audit.log import layout
from housebook.audit.log.access import note_path
from housebook.audit.log.entries import AnyEntry, LogUpgraded, RoundStarted
from housebook.audit.log.merkle import Frontier, leaf_hash
from housebook.audit.log.notes import Head, Signer
from housebook.audit.log.reader import Log
from housebook.engine.rules import Rules
from housebook.floor.inserts import EntryRow, insert
from housebook.floor.recent_requests import RecentRequests


def make_durable(db: Database) -> None:
    db.enable_wal()
    db.execute("PRAGMA synchronous = FULL")
    db.execute("PRAGMA fullfsync = ON")  # on macOS a plain fsync stops short of the disk
    db.execute("SELECT count(*) FROM head")  # makes the -wal, by which readers know of us


def keep_snapshot(db: Database, stored: StoredSnapshot) -> None:
    """Each segment of the log keeps its first snapshot, to split at, and the last, to open from."""
    segment = stored.size - stored.size % snapshots.EVERY
    db.execute(
        "DELETE FROM snapshots WHERE size > (SELECT min(size) FROM snapshots WHERE size >= ?)", [segment]
    )
    db.execute("INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?)", stored)


class _OpenFile:
    def __init__(self, name: str) -> None:
        self._name, self._status = name, os.stat(name)  # noqa: PTH116

    @property
    def is_gone(self) -> bool:
        try:
            return not os.path.samestat(self._status, os.stat(self._name))  # noqa: PTH116 (in every commit)
        except FileNotFoundError:
            return True


class Store:
    def __init__(self, path: Path, signer: Signer, frontier: Frontier) -> None:
        path = path.resolve()
        self.db = layout.connect(f"{path.as_uri()}?mode=rw")
        note_path(self.db, path)
        self._signer, self._frontier = signer, frontier
        self.size = self._signed_size = frontier.size
        self._rows: list[EntryRow] = []
        self._leaves: list[bytes] = []
        self._players: list[tuple[int, str]] = []
        self._requests: RecentRequests | None = None  # read when the first id is looked up
        self._statements: list[tuple[str, tuple[object, ...]]] = []
        try:
            if not self.size:
                layout.create(self.db, 1)
            self._layout = layout.number_of(self.db)
            make_durable(self.db)
            self._file, self._wal = _OpenFile(str(path)), _OpenFile(f"{path}-wal")
        except BaseException:
            self.db.close()
            raise

    @property
    def head(self) -> Head:
        return Head(self._signer.verifier.name, self._frontier.size, self._frontier.root())

    @property
    def is_detached(self) -> bool:
        """Whether the file or its -wal was deleted or replaced. SQLite would write on into them."""
        return self._file.is_gone or self._wal.is_gone

    def note_after(self, text: bytes) -> str:
        """The signed head that a commit would make if this entry were appended first."""
        frontier = Frontier(self._frontier.size, self._frontier.peaks)
        frontier.extend([*self._leaves, leaf_hash(text)])
        return self._signer.sign(str(Head(self._signer.verifier.name, frontier.size, frontier.root())))

    def append(self, entry: AnyEntry, text: bytes) -> None:
        leaf = leaf_hash(text)
        self._leaves.append(leaf)
        self._rows.append((self.size, text, leaf, *layout.columns(entry)))
        if type(entry) is RoundStarted:
            self._players += layout.player_rows(entry)
        elif type(entry) is LogUpgraded:  # the file changes in the transaction of the entry that says so
            self._statements += [(sql, ()) for sql in layout.upgrade_statements(self._layout, entry.layout)]
            self._layout = entry.layout
        if entry.request and self._requests:
            self._requests.add(entry.request.id, self.size)
        self.size += 1

    def keep_sealed(self, shift: int, sealed: bytes) -> None:
        self._statements.append(("INSERT OR REPLACE INTO shift_keys VALUES (?, ?)", (shift, sealed)))

    def drop_sealed(self, shift: int) -> None:
        self._statements.append(("DELETE FROM shift_keys WHERE shift = ?", (shift,)))

    def seq_of_request(self, request_id: str) -> int | None:
        """A recent request is known from the signed entries, and an older one from its look-up column."""
        self._requests = self._requests or RecentRequests(self.log())
        if (seq := self._requests.seq_of(request_id)) is not None:
            return seq
        row = self.db.conn.execute("SELECT seq FROM entries WHERE request = ?", [request_id]).fetchone()
        return row[0] if row else None

    def log(self, rules: Mapping[str, Rules] | None = None) -> Log:
        """The log as it will be once committed, proved against the tree in memory."""
        self._write_rows()
        return Log(self.db, self.head, rules)

    def _write_rows(self) -> None:
        if not self._rows:
            return
        connection = self.db.conn
        # sqlite-utils' own transactions are deferred, so appends begin and commit here.
        if not connection.in_transaction:
            connection.execute("BEGIN IMMEDIATE")
        insert(connection, self._rows, self._players, self._frontier.extend(self._leaves, layout.BLOCK_LEVEL))
        for statement in self._statements:
            connection.execute(*statement)
        self._rows, self._leaves, self._players, self._statements = [], [], [], []

    def commit(self, state: State) -> str | None:
        """Returns the new signed head once it is on disk, or None if there was nothing to write."""
        if self.size == self._signed_size:
            return None
        self._write_rows()
        note = self._signer.sign(str(self.head))
        first = not self._signed_size
        self.db.conn.execute("INSERT INTO head VALUES (?)" if first else "UPDATE head SET note = ?", [note])
        if self.size // snapshots.EVERY > self._signed_size // snapshots.EVERY:
            self._write_snapshot(state)
        self.db.conn.execute("COMMIT")
        if self._wal.is_gone:
            raise OSError("its -wal was deleted while it was open")
        self._signed_size = self.size
        return note

    def _write_snapshot(self, state: State) -> None:
        keep_snapshot(self.db, snapshots.sign(Snapshot(self.size, self._frontier.peaks, state), self._signer))

    def save_snapshot(self, state: State) -> None:
        """So that the next writer starts at once. It is not needed for safety."""
        with suppress(SQLiteError):
            self.db.conn.execute("BEGIN IMMEDIATE")
            self._write_snapshot(state)
            self.db.conn.execute("COMMIT")

    def checkpoint(self) -> bool:
        """Move the -wal's entries into the main file. False if a reader kept some from moving."""
        self.db.conn.execute("PRAGMA busy_timeout = 1000")
        _, frames, moved = self.db.conn.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return bool(0 <= frames == moved)

    def close(self) -> bool:
        """Whatever was not committed is rolled back. Returns whether the main file has all the rest."""
        try:
            self.db.conn.rollback()
            return self.checkpoint()  # which also saves the entries of a -wal that was deleted
        except SQLiteError:
            return False
        finally:
            self.db.close()
