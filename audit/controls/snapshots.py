"""Snapshots: a signed, disposable cache of the state, so that nobody need start from entry 0."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import islice, repeat
from pathlib import Path
from typing import NamedTuple

import msgspec
from sqlite_utils import Database

from housebook.audit.controls import apply
from housebook.audit.controls.state import OnViolation, State, refuse
from housebook.audit.log import layout, merkle
from housebook.audit.log.encoding import decode, decode_all, is_newer
from housebook.audit.log.notes import Head, Signer, Verifier
from housebook.audit.log.reader import Log, Row
from housebook.audit.log.versions import RELEASED_FORMAT, knows_format, newer_format
from housebook.engine.errors import Damage, Refusal
from housebook.engine.hints import Hint, Hinted

EVERY = 10_000  # entries
MAX_STATE_BYTES = 256 * 2**20  # unpacked

_BATCH = 128  # entries

# A checkpoint's first line has no space, so neither kind of note can pass for the other.
_TITLE = "housebook snapshot"
# The number is the highest `v` among the entries before it, so that an older version passes over a state
# that it could misread, and meets those entries instead.
_FORMATS = {f"{_TITLE} {number}": number for number in range(1, RELEASED_FORMAT + 2)}


class Snapshot(msgspec.Struct):
    size: int = 0
    peaks: list[bytes] = []
    state: State = msgspec.field(default_factory=State)

    @property
    def frontier(self) -> merkle.Frontier:
        return merkle.Frontier(self.size, self.peaks)


class StoredSnapshot(NamedTuple):
    size: int
    packed: bytes
    note: str

    def open(self, verifier: Verifier) -> Snapshot | None:
        """None if it is of another version. Nothing is unpacked before its signature has been checked."""
        title, _, rest = verifier.open(self.note).partition("\n")
        if not title.startswith(_TITLE) or rest != _statement(self.size, self.packed):
            raise Refusal("bad_snapshot", "it is not the snapshot that was signed")
        if title not in _FORMATS or not knows_format(_FORMATS[title]):
            return None
        try:
            text = zlib.decompressobj().decompress(self.packed, MAX_STATE_BYTES + 1)
            if len(text) > MAX_STATE_BYTES:
                raise ValueError(f"it unpacks to over the limit of {MAX_STATE_BYTES} bytes")
            snapshot = msgspec.json.decode(text, type=Snapshot)
        except (ValueError, RecursionError, zlib.error) as error:
            if _FORMATS[title] > RELEASED_FORMAT:  # a later version may have added to the open format
                return None
            raise Refusal("bad_snapshot", f"it cannot be read: {error}") from None
        if not 0 < snapshot.size == self.size or len(snapshot.peaks) != self.size.bit_count():
            raise Refusal("bad_snapshot", "it is not of the size that it is filed under")
        return snapshot


def _statement(size: int, packed: bytes) -> str:
    return f"{size}\n{sha256(packed).hexdigest()}\n"


def sign(snapshot: Snapshot, signer: Signer) -> StoredSnapshot:
    packed = zlib.compress(msgspec.json.encode(snapshot))
    note = signer.sign(f"{_TITLE} {snapshot.state.format}\n{_statement(snapshot.size, packed)}")
    return StoredSnapshot(snapshot.size, packed, note)


def stored(db: Database, order: str = "ASC", up_to: int = 2**63 - 1) -> Iterator[StoredSnapshot]:
    if db["snapshots"].exists():
        query = (
            "SELECT size, coalesce(CAST(state AS BLOB), x''), coalesce(CAST(note AS TEXT), '') "
            f"FROM snapshots WHERE typeof(size) = 'integer' AND size <= ? ORDER BY size {order}"
        )
        yield from map(StoredSnapshot._make, db.execute(query, [up_to]))


def current(log: Log) -> Snapshot:
    """The state at the signed head: the last sound snapshot, and the entries after it.

    All of it is checked against the head, so a writer that starts here never signs over tampering.
    """
    if log.db.execute("SELECT max(seq) FROM entries").fetchone()[0] != log.head.size - 1:
        raise _root_mismatch()
    return advance(log, latest(log), refuse)


def to_write_from(log: Log, path: Path) -> Snapshot:
    """`current`, of a file that must also have the schema that its entries name."""
    snapshot = current(log)
    if differences := layout.schema_differences(log.db, snapshot.state.layout):
        raise Damage("schema_changed", Hinted(f"In {path}, {differences[0]}. ", Hint.VERIFY))
    return snapshot


def advance(log: Log, start: Snapshot, flag: OnViolation) -> Snapshot:
    """Apply the entries up to the head to `start`'s state, and prove that the two lead to the signed root."""
    state, frontier, problem = start.state, start.frontier, None
    rows = log.rows("seq >= ? AND seq < ?", [start.size, log.head.size])
    while batch := list(islice(rows, _BATCH)):
        texts = [row.text for row in batch]
        if batch[-1].seq != frontier.size + len(batch) - 1:
            break
        frontier.extend(list(map(merkle.leaf_hash, texts)))
        for row, entry in zip(batch, decode_all(texts) or repeat(None), strict=False):
            try:
                if not problem:
                    apply(state, entry or decode(row.text), flag)
            except Refusal as refusal:
                problem = _unsound(row, refusal)
    if (frontier.size, frontier.root()) != (log.head.size, log.head.root):
        raise _root_mismatch()
    if problem:
        raise problem
    return Snapshot(frontier.size, frontier.peaks, state)


def _root_mismatch() -> Damage:
    return Damage("root_mismatch", Hinted("The entries do not match the signed head. ", Hint.VERIFY))


def _unsound(row: Row, refusal: Refusal) -> Refusal:
    if refusal.code == "newer_format" or (refusal.code == "unreadable_entry" and is_newer(row.text)):
        return newer_format(row.seq)
    return Damage(refusal.code, Hinted(f"Entry {row.seq} is not sound: {refusal} ", Hint.VERIFY))


def latest(log: Log) -> Snapshot:
    for candidate in stored(log.db, "DESC", log.head.size):
        with suppress(Refusal):  # it is only a cache, and `verify` reports a bad one
            if snapshot := candidate.open(log.verifier):
                return snapshot
    return Snapshot()


def checked_head(log: Log) -> tuple[str, Head]:
    """The signed head, for an anchor. An altered tail must not pass unremarked into one."""
    current(log)
    return log.note, log.head
