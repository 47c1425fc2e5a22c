"""An excerpt: a run of a log's entries as they are stored, with the signed head and proofs that cover them.

It travels as one line of JSON, and then each entry's own bytes on a line.
"""

from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Annotated, NamedTuple, Self

import msgspec
from msgspec import Meta, Struct

from housebook.audit.chain.earlier_logs import EarlierLog, EarlierLogs
from housebook.audit.controls.snapshots import StoredSnapshot
from housebook.audit.log import cosigned_heads
from housebook.audit.log.entries import Follows, Origin
from housebook.audit.log.notes import Head
from housebook.audit.log.reader import Log, read
from housebook.engine.errors import Damage, Refusal
from housebook.engine.hints import Hint, Hinted

MAX_EXCERPT_ENTRIES = 5000
EXCERPT_BYTES = 2 * 2**20  # of entries, unless the first is larger

Hash = Annotated[bytes, Meta(min_length=32, max_length=32)]
Proof = Annotated[list[Hash], Meta(max_length=128)]
Size = Annotated[int, Meta(ge=0, le=2**53)]


class Cover(Struct, kw_only=True):
    """The first line. Until it is checked, all of it is the sender's word."""

    logs: Annotated[list[Origin], Meta(min_length=1)]  # the casino's, oldest first
    origin: Origin
    head: str
    start: Size
    lengths: Annotated[list[Size], Meta(max_length=MAX_EXCERPT_ENTRIES)] = []  # of the entries, in bytes
    proof: Proof = []  # that the head extends the tree that ends with these entries
    start_root: Hash | None = None  # of the tree before them, which shows a fork
    start_proof: Proof = []
    snapshot: StoredSnapshot | None = None  # the one after the last entry, if there is one
    sealed: dict[Size, Annotated[bytes, Meta(max_length=256)]] = {}  # unrevealed keys, by shift
    cosigned: Annotated[list[str], Meta(max_length=100 * cosigned_heads.MAX_COSIGNED_HEADS)] = []

    @property
    def has_successor(self) -> bool:
        return self.origin != self.logs[-1]


class Excerpt(NamedTuple):
    cover: Cover
    lines: bytes = b""

    @classmethod
    def parse(cls, sent: bytes) -> Self:
        """Raises `ValueError`."""
        first, _, lines = sent.partition(b"\n")
        try:
            cover = msgspec.json.decode(first, type=Cover)
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        if len(lines) != sum(cover.lengths) + len(cover.lengths):
            raise ValueError("its entries are not as long as it says")
        if cover.origin not in cover.logs:
            raise ValueError("its log is not among the casino's")
        return cls(cover, lines)

    def encoded(self) -> bytes:
        return b"%b\n%b" % (msgspec.json.encode(self.cover), self.lines)

    def texts(self) -> list[bytes]:
        edges = accumulate((length + 1 for length in self.cover.lengths), initial=0)
        return [self.lines[first : end - 1] for first, end in pairwise(edges)]


def excerpt_of(path: Path, origin: str | None, start: int, end: int | None = None) -> Excerpt:
    """From the log `origin` of the chain that ends at `path`. If it has none, from the start of the last."""
    # Before the log is opened, since a mirror takes a cosigned head beyond the log's own for a cut tail.
    cosigned = _cosigned(path)

    def in_last(log: Log) -> Excerpt | list[str]:
        logs = [*log.earlier_logs, log.verifier.name]
        if origin in logs[:-1]:
            return logs
        span = (start, end) if origin in (None, logs[-1]) else (0, 2)
        return _cut(log, logs, log.note, cosigned, *span)

    if isinstance(logs := read(path, in_last), Excerpt):
        return logs
    try:
        return _in_earlier(path, logs, origin or "", start, end)
    except Refusal:
        _find.cache_clear()  # the file may have moved
        raise


def _in_earlier(path: Path, logs: list[str], origin: str, start: int, end: int | None) -> Excerpt:
    """Up to the head that its successor took over, which can be told even if the file is lost."""
    follows, earlier = _find(path, logs[-1], origin)
    if start >= Head.in_note(follows.head).size and not earlier:
        _find.cache_clear()
        return Excerpt(Cover(logs=logs, origin=origin, head=follows.head, start=start))
    if not earlier:
        raise _missing(origin)
    return earlier.read(lambda log: _cut(log, logs, follows.head, _cosigned(earlier.path), start, end))


@lru_cache(maxsize=16)
def _find(path: Path, last: str, origin: str) -> tuple[Follows, EarlierLog | None]:
    """`last` only keeps apart the logs that have been at one path."""
    created = read(path, lambda log: log.created)
    before = EarlierLogs(path).back_from(created)
    while follows := created.follows:
        earlier = next(before, None)
        if follows.origin == origin:
            return follows, earlier
        if earlier is None:
            raise _missing(follows.origin)
        created = earlier.created
    raise _missing(origin)


def _missing(origin: str) -> Refusal:
    return Refusal("log_missing", f"The service cannot find its earlier log {origin}. It must be put back.")


def _cosigned(path: Path) -> list[str]:
    return [kept.note for kept in cosigned_heads.load_if_sound(path)]


def _cut(log: Log, logs: list[str], note: str, cosigned: list[str], start: int, end: int | None) -> Excerpt:
    size, db = Head.in_note(note).size, log.db
    cover = Cover(logs=logs, origin=log.verifier.name, head=note, start=start, cosigned=cosigned)
    if start > size:
        return Excerpt(cover)
    cover.sealed = dict(db.execute("SELECT shift, sealed FROM shift_keys WHERE typeof(sealed) = 'blob'"))
    cover.start_root, cover.start_proof = log.root_at(start), log.consistency_proof(start, size)
    end = min(end or size, size, start + MAX_EXCERPT_ENTRIES)
    if end <= start:
        return Excerpt(cover)
    split = db.execute("SELECT min(size) FROM snapshots WHERE size > ?", [start]).fetchone()[0]
    cover.lengths = _lengths(log, start, min(end, split or end))
    end = start + len(cover.lengths)
    if end == split:
        query = "SELECT size, CAST(state AS BLOB), CAST(note AS TEXT) FROM snapshots WHERE size = ?"
        cover.snapshot = StoredSnapshot(*db.execute(query, [end]).fetchone())
    cover.proof = log.consistency_proof(end, size)
    return Excerpt(cover, _gathered(log, "group_concat(entry, char(10))", start, end) + b"\n")


def _lengths(log: Log, start: int, end: int) -> list[int]:
    listed = _gathered(log, "json_group_array(length(CAST(entry AS BLOB)))", start, end)
    lengths = msgspec.json.decode(listed, type=list[int])
    if len(lengths) != end - start:
        raise Damage("entry_missing", Hinted(f"An entry from {start} to {end - 1} is missing. ", Hint.VERIFY))
    fit = bisect_right(list(accumulate(lengths)), EXCERPT_BYTES)
    return lengths[: max(fit, 1, 2 - start)]  # entry 0 of a successor means nothing without entry 1


def _gathered(log: Log, aggregate: str, start: int, end: int) -> bytes:
    """In one step of SQLite's. Row by row, a service's reader would take the GIL from its tables for each."""
    rows = "SELECT entry FROM entries WHERE seq >= ? AND seq < ? ORDER BY seq"
    return (
        log.db.execute(f"SELECT CAST({aggregate} AS BLOB) FROM ({rows})", [start, end]).fetchone()[0] or b""
    )
