"""Finding the other logs of a chain from one of them.

A file is known by the head that its successor signed for, so any name and any full copy will do.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from housebook.audit.chain.headers import ChainHeader, header_at
from housebook.audit.chain.order import in_order
from housebook.audit.chain.places import candidates
from housebook.audit.log.access import writer_is_running
from housebook.audit.log.entries import Follows, LogCreated
from housebook.audit.log.notes import Head, Verifier, open_checkpoint
from housebook.audit.log.reader import Log, read, replaced_while_read
from housebook.engine.errors import Damage, Refusal

T = TypeVar("T")


class _Nearby:
    """The logs in the places that `path` leads to, by origin."""

    def __init__(self, path: Path, known: Path | None = None) -> None:
        self.copies: dict[str, list[ChainHeader]] = defaultdict(list)
        self.unread: Refusal | None = None  # why a file that may be a log could not be read
        self.damaged: list[Path] = []  # logs too damaged to say whose they are
        own = known and known.resolve()
        for file in candidates(path):
            try:
                if file != own:
                    header = header_at(file)
                    self.copies[header.origin].append(header)
            except Damage:
                self.damaged.append(file)
            except Refusal as refusal:
                if refusal.code in ("cannot_read", "log_changing"):
                    self.unread = refusal

    def longest_first(self, origin: str) -> list[ChainHeader]:
        return sorted(self.copies[origin], key=lambda header: -header.head.size)

    def successors(self, header: ChainHeader) -> list[ChainHeader]:
        """A closed log names its own. One that was restored does not, and one in play has none."""
        if header.successor:
            return [it for it in self.longest_first(header.successor) if it.taken_over == header.head][:1]
        if writer_is_running(header.path):
            return []
        longest = (self.longest_first(origin)[0] for origin, copies in self.copies.items() if copies)
        return [it for it in longest if it.earlier == header.line]

    def with_head(self, head: Head) -> ChainHeader | None:
        for header in self.longest_first(head.origin):
            with suppress(Refusal):
                if header.has(head):
                    return header
        return None


def other_logs(given: list[ChainHeader]) -> list[ChainHeader]:
    """The best copy that can be found of each log before and after `given`, which are in order."""
    newest, found = given[-1], list[ChainHeader]()
    if len(newest.line) == len(given) and writer_is_running(newest.path):
        return []
    nearby = _Nearby(newest.path, newest.path)
    while later := nearby.successors(newest):
        found += later  # and if that is more than one, they are refused when they are put in order
        newest = later[0]
    known = {header.origin: header for header in (*given, *found)}
    for place in reversed(range(len(newest.earlier))):
        origin, after = newest.line[place], known.get(newest.line[place + 1])
        if origin in known:
            continue
        named = after.taken_over if after else None
        # Failing a full copy, a backup still has most of it. Past a missing log, only the origin is known.
        partial = (
            header
            for header in nearby.longest_first(origin)
            if header.line == newest.line[: len(header.line)]
            and not (named and header.head.size >= named.size)
        )
        if best := (named and nearby.with_head(named)) or next(partial, None):
            known[origin] = best
            found.append(best)
    return found


def successor_nearby(header: ChainHeader) -> str | None:
    """The origin of the log that went on from one that was restored, and so does not name it."""
    if not (header.successor or writer_is_running(header.path)):
        with suppress(Refusal):
            return next((it.origin for it in _Nearby(header.path, header.path).successors(header)), None)
    return None


def files_to_verify(given: Sequence[Path]) -> list[Path]:
    """The chain's other logs, and then those given.

    A reader passes over a file that does not fit the chain. If a log is missing, that file may be it.
    """
    sound = list[ChainHeader]()
    for path in given:
        with suppress(Refusal):
            sound.append(header_at(path))
    try:
        sound = in_order(sound)
    except Refusal:
        sound = []
    if not sound:  # their own verdicts say why they lead nowhere
        return list(given)
    others, damaged = other_logs(sound), list[Path]()
    newest = max([*sound, *others], key=lambda header: len(header.line))
    if missing := set(newest.line) - {header.origin for header in (*sound, *others)}:
        nearby = _Nearby(newest.path, newest.path)
        others += [header for origin in missing for header in nearby.longest_first(origin)[:1]]
        damaged = nearby.damaged if missing - {header.origin for header in others} else []
    found = [*damaged, *(header.path for header in sorted(others, key=lambda header: len(header.earlier)))]
    typed = {path.resolve() for path in given}
    return [*(path for path in found if path.resolve() not in typed), *given]


class EarlierLog(NamedTuple):
    path: Path
    head: Head  # as its successor names it. After a restore, entries beyond this are no part of the chain
    created: LogCreated
    is_cut: bool  # its successor says that entries were, or may have been, lost

    def read(self, job: Callable[[Log], T]) -> T:
        def checked(log: Log) -> T:
            if log.verifier.name != self.head.origin or log.root_at(self.head.size) != self.head.root:
                raise replaced_while_read(self.path)
            return job(log)

        return read(self.path, checked)


class EarlierLogs:
    """For a reader that needs every entry in turn, and so stops at a log that is missing or short."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def back_from(self, created: LogCreated) -> Iterator[EarlierLog]:
        """Newest first, as far as each is found."""
        nearby = _Nearby(self._path) if created.follows else None
        while nearby and created.follows and (earlier := _find(nearby, created.follows)):
            yield earlier
            created = earlier.created


def _find(nearby: _Nearby, follows: Follows) -> EarlierLog | None:
    head = open_checkpoint(follows.head, Verifier.parse(follows.verifier_key))
    if header := nearby.with_head(head):
        return EarlierLog(header.path, head, header.created, follows.gap != "none")
    if nearby.unread:  # it may be the one, and a gap cannot be taken back
        raise nearby.unread
    return None
