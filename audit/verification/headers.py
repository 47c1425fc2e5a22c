"""The first two entries of each of many logs, read early to learn what the other logs need checked."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from housebook.audit.log.encoding import decode
from housebook.audit.log.entries import Follows, LogCarried, LogCreated
from housebook.audit.log.notes import Head
from housebook.audit.log.reader import Log, read
from housebook.audit.verification.segments import CrossLogQuery
from housebook.engine.errors import Damage, Refusal


class LogHeader(Struct):
    """Unproved. It only says which roots and states the full check must record."""

    path: Path
    origin: str | None = None
    size: int = 0
    follows: Follows | None = None
    shift_keys: list[str] = []  # of the log that it follows


def read_header(path: Path) -> LogHeader:
    """A file that is no log is refused here, before hours are spent on the others."""
    header = LogHeader(path)

    def look(log: Log) -> None:
        with suppress(Refusal):
            header.origin = log.verifier.name
            header.size = log.head.size
            # Unproved, since a proof needs the stored tree, and a log can be as signed without it.
            for row in log.rows("seq IN (0, 1)"):
                match decode(row.text):
                    case LogCreated(follows=follows, seq=0):
                        header.follows = follows
                    case LogCarried(shift_keys=keys):
                        header.shift_keys = list(keys.values())

    with suppress(Damage):  # which the full check will report
        read(path, look)
    return header


def head_in(note: str | None) -> Head | None:
    """What a checkpoint says, whoever signed it. None if it is no checkpoint."""
    try:
        return Head.in_note(note or "")
    except Refusal:
        return None


def cross_log_queries(headers: Iterable[LogHeader]) -> dict[str | None, CrossLogQuery]:
    """By origin, since several files may be copies of one log."""
    query: dict[str | None, CrossLogQuery] = defaultdict(CrossLogQuery)
    for header in headers:
        query[header.origin].roots.add(header.size)
        if follows := header.follows:
            earlier = query[follows.origin]
            earlier.shift_keys.update(header.shift_keys)
            if named := head_in(follows.head):
                earlier.roots.add(named.size)
                earlier.handovers.add(named.size)
            if lost := head_in(follows.lost_head):
                earlier.roots.add(lost.size)
    return query
