"""A first glance at each of many logs, to learn what the others will need to know of it."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from housebook.audit.encoding import decode
from housebook.audit.entries import Follows, LogCarried, LogCreated
from housebook.audit.log import Log, read
from housebook.audit.notes import Head, split_note
from housebook.audit.verification.pieces import Asked
from housebook.engine.errors import Damage, Refusal


class Glance(Struct):
    """Nothing here is believed: it only says which questions the examination must answer."""

    path: Path
    origin: str | None = None
    size: int = 0
    follows: Follows | None = None
    shift_keys: list[str] = []  # of the log that it follows


def glance_at(path: Path) -> Glance:
    """A file that is no log is refused here, before hours are spent on the others."""
    glance = Glance(path)

    def look(log: Log) -> None:
        with suppress(Refusal):
            glance.origin = log.verifier.name
            glance.size = log.head.size
            # Unproved, since a proof needs the stored tree, and a log can be as signed without it.
            for row in log.rows("seq IN (0, 1)"):
                match decode(row.text):
                    case LogCreated(follows=follows, seq=0):
                        glance.follows = follows
                    case LogCarried(shift_keys=keys):
                        glance.shift_keys = list(keys.values())

    with suppress(Damage):  # which the examination will report
        read(path, look)
    return glance


def head_in(note: str | None) -> Head | None:
    """What a checkpoint says, whoever signed it."""
    try:
        return Head.parse(split_note(note or "")[0])
    except Refusal:
        return None


def questions(glances: Iterable[Glance]) -> dict[str | None, Asked]:
    """By origin, since several files may be copies of one log."""
    asked: dict[str | None, Asked] = defaultdict(Asked)
    for glance in glances:
        asked[glance.origin].roots.add(glance.size)
        if follows := glance.follows:
            earlier = asked[follows.origin]
            earlier.shift_keys.update(glance.shift_keys)
            if named := head_in(follows.head):
                earlier.roots.add(named.size)
                earlier.handovers.add(named.size)
            if lost := head_in(follows.lost_head):
                earlier.roots.add(lost.size)
    return asked
