"""Which nightly backups go. It runs in a worker, since the writer must never open a log as a file."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from housebook.audit.chain.earlier_logs import EarlierLogs
from housebook.audit.log import cosigned_heads
from housebook.audit.log.access import beside
from housebook.audit.log.reader import read


class Copy(Struct, frozen=True):
    path: str
    origin: str
    entries: int
    size: int
    sha256: str

    @property
    def is_there(self) -> bool:
        path = Path(self.path)
        return path.is_file() and not path.is_symlink() and path.stat().st_size == self.size

    @property
    def is_as_made(self) -> bool:
        return self.is_there and _digest(Path(self.path)) == self.sha256


def copy_at(path: Path, origin: str, entries: int) -> Copy:
    return Copy(str(path.absolute()), origin, entries, path.stat().st_size, _digest(path))


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def logs_without_a_last_copy(log: Path, copies: Sequence[Copy]) -> list[Path]:
    """A log that was rolled over has grown since its last backup. Older archives are the operator's."""
    origins = {copy.origin for copy in copies}
    return [
        earlier.path
        for number, earlier in enumerate(EarlierLogs(log).back_from(read(log, lambda it: it.created)))
        if (not number or earlier.head.origin in origins)
        and not any(it.origin == earlier.head.origin and it.entries >= earlier.head.size for it in copies)
    ]


def remove_old(log: Path, folder: Path, copies: Sequence[Copy], keep: int) -> list[Copy]:
    """Returns those that remain, oldest first as they were given.

    The newest `keep` stay, and so does the fullest good copy of each log. A file that is not exactly as it
    was made, or that is in use as a log, is no longer ours, and stays too.
    """
    here = [it for it in copies if Path(it.path).parent == folder.absolute() and it.is_there]
    old = here[:-keep]
    fullest = {origin: _fullest(here, origin) for origin in {it.origin for it in old}}
    gone, in_use = [], set(_logs_of(log)) if old else set()
    for copy in old:
        path = Path(copy.path)
        if copy is not fullest[copy.origin]:
            gone.append(copy)
            if path.resolve() not in in_use and not beside(path, "-wal").exists() and copy.is_as_made:
                path.unlink()
                cosigned_heads.file_of(path).unlink(missing_ok=True)
    return [it for it in copies if it not in gone]


def _fullest(copies: Sequence[Copy], origin: str) -> Copy | None:
    own = sorted((it for it in copies if it.origin == origin), key=lambda it: it.entries)
    return next((it for it in reversed(own) if it.is_as_made), None)


def _logs_of(log: Path) -> Iterator[Path]:
    yield log.resolve()
    for earlier in EarlierLogs(log).back_from(read(log, lambda it: it.created)):
        yield earlier.path.resolve()
