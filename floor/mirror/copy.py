"""The copy of one log. Entries are checked inside a transaction, which ends only at a signed head."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
from sqlite_utils import Database

from housebook.audit.controls import snapshots
from housebook.audit.controls.snapshots import Snapshot, StoredSnapshot
from housebook.audit.log import layout
from housebook.audit.log.access import note_path
from housebook.audit.log.entries import AnyEntry, LogUpgraded, RoundStarted
from housebook.audit.log.files import staged
from housebook.audit.log.layouts import newest_layout
from housebook.audit.log.notes import Head, Verifier
from housebook.audit.log.reader import Log, read
from housebook.audit.verification.increments import check_against_earlier, check_increment
from housebook.audit.verification.segments import SegmentResult
from housebook.floor.inserts import EntryRow, insert
from housebook.floor.locks import sole_writer
from housebook.floor.mirror.places import mark
from housebook.floor.new_log import claiming
from housebook.floor.store import keep_snapshot, make_durable

# Only to fill the look-up columns. The verifier then reads each entry strictly, and checks the columns too.
_decode = msgspec.json.Decoder(AnyEntry).decode
_CACHE_KIB = 8192


class Copy:
    """After a finding or a failure its memory is ahead of its file, so it can only be closed."""

    def __init__(self, path: Path, db: Database, key: Verifier, note: str | None, reached: Snapshot) -> None:
        self.path, self.key, self._db = path, key, db
        self.note, self.kept = note, reached.size  # the signed head in the file, and its size
        self.state, self.frontier = reached.state, reached.frontier
        db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        note_path(db, path)

    @property
    def size(self) -> int:
        """With the entries that are not yet kept."""
        return self.frontier.size

    @property
    def log(self) -> Log:
        return Log(self._db, Head(self.key.name, self.size, self.frontier.root()))

    def add(
        self,
        texts: Sequence[bytes],
        leaves: Sequence[bytes],
        snapshot: StoredSnapshot | None,
        earlier: Sequence[Path],
    ) -> SegmentResult:
        """Entries that are known to be signed."""
        if not self._db.conn.in_transaction:
            self._db.execute("BEGIN IMMEDIATE")
        start = Snapshot(self.size, self.frontier.peaks, self.state)
        self._insert(texts, leaves)
        part = check_increment(log := self.log, self.key, start, snapshot)
        if not part.findings:
            verdict = check_against_earlier(self.path, log, self.state, part, earlier)
            part.findings, part.warnings = verdict.findings, part.warnings + verdict.warnings
        if snapshot:
            keep_snapshot(self._db, snapshot)
        return part

    def _insert(self, texts: Sequence[bytes], leaves: Sequence[bytes]) -> None:
        connection, rows, players = self._db.conn, list[EntryRow](), list[tuple[int, str]]()
        for seq, (text, leaf) in enumerate(zip(texts, leaves, strict=True), self.size):
            try:
                entry = _decode(text)
            except (ValueError, RecursionError):
                rows.append((seq, text, leaf, None, None, None, None))
                continue
            rows.append((seq, text, leaf, *layout.columns(entry)))
            if type(entry) is RoundStarted:
                players += layout.player_rows(entry)
            elif type(entry) is LogUpgraded and layout.number_of(self._db) < entry.layout <= newest_layout():
                for statement in layout.upgrade_statements(layout.number_of(self._db), entry.layout):
                    connection.execute(statement)
        insert(connection, rows, players, self.frontier.extend(leaves, layout.BLOCK_LEVEL))

    def commit(self, note: str, sealed: Mapping[int, bytes]) -> list[int]:
        """`note` signs exactly the entries so far. Returns the unrevealed shifts that have no sealed key."""
        db = self._db
        db.execute("UPDATE head SET note = ?" if self.kept else "INSERT INTO head VALUES (?)", [note])
        held = {shift for (shift,) in db.execute("SELECT shift FROM shift_keys")}
        for shift in held - self.state.shifts.keys():
            db.execute("DELETE FROM shift_keys WHERE shift = ?", [shift])
        # Nothing signs a sealed key, and it never changes. So none that is held is replaced.
        for shift in (self.state.shifts.keys() & sealed.keys()) - held:
            db.execute("INSERT INTO shift_keys VALUES (?, ?)", [shift, sealed[shift]])
        db.execute("COMMIT")
        self.note, self.kept = note, self.size
        return sorted(self.state.shifts.keys() - held - sealed.keys())


@contextmanager
def drafted(path: Path, key: Verifier) -> Iterator[Copy]:
    """A new copy. It takes its name when the body ends, having committed it."""
    with claiming(path), staged(path, replace=False) as draft:
        with closing(layout.connect(f"{draft.resolve().as_uri()}?mode=rw")) as db:
            layout.create(db, 1)
            db.execute("PRAGMA journal_mode = MEMORY")  # a draft is thrown away whole, or synced whole
            db.execute("PRAGMA synchronous = OFF")
            yield Copy(path, db, key, None, Snapshot())
        mark(path)


@contextmanager
def opened(path: Path) -> Iterator[Copy]:
    """What was not committed is rolled back."""
    with sole_writer(path):
        found = read(path, lambda log: (log.verifier, log.note, snapshots.to_write_from(log, path)))
        with closing(layout.connect(f"{path.resolve().as_uri()}?mode=rw")) as db:
            make_durable(db)
            db.execute(f"PRAGMA journal_size_limit = {2**26}")  # a long catch-up leaves no large -wal behind
            yield Copy(path, db, *found)
