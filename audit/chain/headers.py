"""What places a log in its chain: its first entries, its last, and its signed head."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from housebook.audit.log.access import file_version
from housebook.audit.log.entries import LogClosed, LogCreated
from housebook.audit.log.notes import Head, Verifier, open_checkpoint, origin_of_key
from housebook.audit.log.reader import Log, read
from housebook.engine.errors import Damage, Refusal


class ChainHeader(NamedTuple):
    """All of it is proved but `span`, which the index of times may have widened."""

    path: Path
    created: LogCreated
    head: Head
    earlier: tuple[str, ...]  # the origins of the logs before it, oldest first
    taken_over: Head | None  # of the log before it, as that was carried over
    lost: Head | None  # a later head of that log, whose entries were not carried over
    last_time: str | None  # None if the last entry is damaged
    successor_key: str | None
    span: tuple[str, str]  # the earliest and the latest time of its entries, since a clock can step back
    took_over_open_rounds: bool

    @property
    def origin(self) -> str:
        return self.created.origin

    @property
    def successor(self) -> str | None:
        return self.successor_key and origin_of_key(self.successor_key)

    @property
    def line(self) -> tuple[str, ...]:
        """Every log that it names, and itself, in order."""
        return (*self.earlier, self.origin, *filter(None, [self.successor]))

    def has(self, head: Head) -> bool:
        """Whether the log has this head, or once had it."""
        if head.origin != self.origin or head.size >= self.head.size:
            return head == self.head
        return read(self.path, lambda log: log.root_at(head.size) == head.root)


def header_at(path: Path) -> ChainHeader:
    """A file is read again only once it has changed, so old logs cost a request next to nothing."""
    version = file_version(path)
    return (_header_at if version else _header_at.__wrapped__)(path, version)


@lru_cache(maxsize=4096)
def _header_at(path: Path, version: object) -> ChainHeader:
    return read(path, lambda log: header_of(path, log))


def header_of(path: Path, log: Log) -> ChainHeader:
    created, last, taken_over, lost = log.created, None, None, None
    with suppress(Damage):
        last = log.entry(log.head.size - 1)
    earlier = log.earlier_logs
    if follows := created.follows:
        try:
            key = Verifier.parse(follows.verifier_key)
            taken_over = open_checkpoint(follows.head, key)
            lost = open_checkpoint(follows.lost_head, key) if follows.lost_head else None
        except Refusal as refusal:
            raise Damage("bad_first_entry", f"Entry 0 is not sound: {refusal}.") from None
        if earlier[-1:] != (follows.origin,):
            raise Damage("unknown_origin", "Entry 1 does not carry over from the log that entry 0 names.")
    ask = "SELECT {}(time) FROM entries WHERE time IS NOT NULL"
    indexed = [log.db.execute(ask.format(end)).fetchone()[0] for end in ("min", "max")]
    times = [created.time, last.time if last else "9", *(it for it in indexed if isinstance(it, str))]
    successor_key = last.successor_key if isinstance(last, LogClosed) else None
    span = min(times), max(times)
    last_time, left_open = last.time if last else None, bool(log.carried and log.carried.left_open)
    return ChainHeader(
        path, created, log.head, earlier, taken_over, lost, last_time, successor_key, span, left_open
    )
