"""What keeps a log to one writer and one history."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from housebook.audit.log.access import beside, require_file
from housebook.audit.log.notes import MAX_NOTE_BYTES, open_checkpoint
from housebook.audit.log.open_logs import open_here
from housebook.audit.log.reader import Log
from housebook.engine.errors import Refusal
from housebook.floor.keys import PrivateFiles
from housebook.floor.logging import logger
from housebook.floor.mirror.places import is_copy

# Long enough for a reader's glance at the lock, or for another short command to finish.
_WAIT_SECONDS = 1.0


def _locked(path: Path, mode: int, busy: str) -> int:
    """flock, rather than a lock file's mere presence, since the kernel lets go when a process dies."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        with ExitStack() as unless_locked:
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT, mode)
            unless_locked.callback(os.close, descriptor)
            with suppress(BlockingIOError, FileNotFoundError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                # The last holder may have removed the file between our opening and locking it.
                if os.path.samestat(os.fstat(descriptor), path.stat()):
                    unless_locked.pop_all()
                    return descriptor
        if time.monotonic() > deadline:
            raise Refusal("log_in_use", busy)
        time.sleep(0.02)


@contextmanager
def _lock_file(log: Path, busy: str) -> Iterator[None]:
    path = beside(log, ".lock")
    descriptor = _locked(path, 0o644, busy)
    try:
        yield
    finally:
        with suppress(OSError):  # a lock file that nobody holds stops nobody
            if os.path.samestat(os.fstat(descriptor), path.stat()) and not path.stat().st_size:
                path.unlink()
        os.close(descriptor)


@contextmanager
def sole_writer(log: Path) -> Iterator[None]:
    """Before SQLite 3.51.3, two connections that write and checkpoint can corrupt a file."""
    require_file(log)
    busy = (
        f"Another writer has {log} open, so nothing was changed. If that is `housebook serve`, deal through "
        "its API, and run office commands under its account or with --url. Commands that read still work."
    )
    if is_copy(log):
        busy = f"A running `housebook mirror` has {log} open, so nothing was changed. Stop it first."
    with _lock_file(log, busy), open_here(log):
        yield


@contextmanager
def sole_creator(log: Path) -> Iterator[None]:
    """For a log or a backup that does not exist yet."""
    with _lock_file(log, f"Another command is creating {log}."):
        yield


@contextmanager
def sole_editor(passwords: Path) -> Iterator[None]:
    """Commands that are not the log's writer sign in too, and so change the password file."""
    with _lock_file(passwords, f"Another command is changing {passwords}. Try again."):
        yield


class HeadCopy:
    """The last head that a key signed, kept beside the key. It is how a restored log is recognised."""

    def __init__(self, files: PrivateFiles) -> None:
        self._paths = files.head_copies
        self._descriptors: dict[Path, int] = {}
        self._length = 0
        with ExitStack() as opened:
            for path in self._paths:
                # A link may lead to a key in a folder that is read-only, such as a container's secrets.
                if path == files.head_copy or os.access(path if path.exists() else path.parent, os.W_OK):
                    busy = (
                        f"Another writer is using the key beside {path}, perhaps on a copy of this log. "
                        "Stop it first."
                    )
                    self._descriptors[path] = _locked(path, 0o600, busy)
                    opened.callback(os.close, self._descriptors[path])
            self._opened = opened.pop_all()

    def close(self) -> None:
        with self._opened, suppress(OSError):
            for descriptor in self._descriptors.values():
                os.fsync(descriptor)

    def write(self, note: str) -> None:
        """Best effort: a log that is ahead of the copy is normal."""
        text = note.encode()
        for path, descriptor in self._descriptors.items():
            try:
                os.pwrite(descriptor, text, 0)
                if len(text) != self._length:
                    os.ftruncate(descriptor, len(text))
            except OSError as error:
                logger().warning("head_copy_not_written", path=str(path), error=str(error))
        self._length = len(text)

    def read(self) -> dict[Path, str]:
        """Each copy that holds anything."""
        notes = {}
        for path in filter(Path.exists, self._paths):
            with path.open("rb") as file:
                notes[path] = file.read(MAX_NOTE_BYTES).decode(errors="replace")
        return {path: note for path, note in notes.items() if note}


def lost_head(log: Log, copies: dict[Path, str]) -> Path | None:
    """Of the copied heads that the log does not extend, where the latest is."""
    lost = {}
    for path, note in copies.items():
        try:
            known = open_checkpoint(note, log.verifier)
        except Refusal as refusal:
            raise Refusal(
                "bad_head_copy",
                f"{path} should hold this log's last head, but {refusal}. "
                "If you are sure that the log was never restored from a backup, remove that file.",
            ) from None
        if log.root_at(known.size) != known.root:
            lost[known.size] = path
    return lost[max(lost)] if lost else None


def require_whole(log: Log, path: Path, files: PrivateFiles, copies: dict[Path, str]) -> None:
    """Refuse a log that may lack entries which its key has signed."""
    log.entry(log.head.size - 1)  # damage at its end must not be taken for a restore
    if lost := lost_head(log, copies):
        raise Refusal(
            "log_behind",
            f"{path} is behind the last head that its key signed, kept in {lost}. "
            "It was restored or cut short, and writing to it would sign a second history. "
            "Find the whole log, or start a new one from this with `housebook rollover`.",
        )
    if not copies and files.key.stat().st_nlink > 1:
        raise Refusal(
            "log_behind",
            f"{files.key} is a hard link, and the last head that it signed is not beside it, so {path} "
            "may be behind that head. Name the key's first file with --key-file.",
        )
    if not copies:
        logger().warning("head_copy_missing", path=str(files.head_copy), message=_NO_COPY)


_NO_COPY = "A restored log cannot be recognised without it. If this one was restored, roll it over."
