"""Finding the logs that came before one, in its own folder."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from housebook.audit.log.entries import Follows, LogCreated
from housebook.audit.log.notes import Head, Verifier, open_checkpoint
from housebook.audit.log.reader import Log, read
from housebook.engine.errors import Refusal

T = TypeVar("T")


class EarlierLog(NamedTuple):
    path: Path
    head: Head  # as its successor names it. After a restore, entries beyond this are no part of the chain
    created: LogCreated
    is_cut: bool  # its successor says that entries were, or may have been, lost

    def read(self, job: Callable[[Log], T]) -> T:
        def checked(log: Log) -> T:
            if not _has(log, self.head):
                raise Refusal("log_changing", f"{self.path} was replaced while it was read. Try again.")
            return job(log)

        return read(self.path, checked)


def _has(log: Log, head: Head) -> bool:
    return log.verifier.name == head.origin and log.root_at(head.size) == head.root


class EarlierLogs:
    """A file is known by the head that its successor signed for, so any name and any full copy will do."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._last_seen: dict[str, Path] = {}

    def back_from(self, created: LogCreated) -> Iterator[EarlierLog]:
        """Newest first, as far as each is found."""
        while created.follows and (earlier := self._find(created.follows)):
            yield earlier
            created = earlier.created

    def _find(self, follows: Follows) -> EarlierLog | None:
        head, unread = open_checkpoint(follows.head, Verifier.parse(follows.verifier_key)), None
        for path in self._candidates(follows.origin):
            try:
                created = read(path, lambda log: log.created if _has(log, head) else None)
            except Refusal as refusal:
                if refusal.code in ("cannot_read", "log_changing"):
                    unread = refusal
                continue
            if created:
                self._last_seen[follows.origin] = path
                return EarlierLog(path, head, created, follows.gap != "none")
        if unread:  # it may be the one, and a gap cannot be taken back
            raise unread
        return None

    def _candidates(self, origin: str) -> Iterator[Path]:
        if origin in self._last_seen:
            yield self._last_seen[origin]
        # Never every file: to open and close a running writer's -shm would drop its locks.
        endings = {".db", self._path.suffix} - {""}
        for folder in dict.fromkeys([self._path.parent.resolve(), self._path.resolve().parent]):
            yield from sorted(path for path in folder.iterdir() if path.suffix in endings)
