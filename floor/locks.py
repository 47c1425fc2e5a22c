"""What keeps a log to one writer and one history."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from housebook.audit.log.access import beside, require_file
from housebook.audit.log.notes import MAX_NOTE_BYTES, open_checkpoint
from housebook.audit.log.reader import Log
from housebook.engine.errors import Refusal
from housebook.floor.logging import logger

# Long enough for a reader's glance at the lock, or for another short command to finish.
_WAIT_SECONDS = 1.0


def _locked(path: Path, mode: int, busy: str) -> int:
    """flock, rather than a lock file's mere presence, since the kernel lets go when a process dies."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, mode)
        with suppress(BlockingIOError, FileNotFoundError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The last holder may have removed the file between our opening and locking it.
            if os.path.samestat(os.fstat(descriptor), path.stat()):
                return descriptor
        os.close(descriptor)
        if time.monotonic() > deadline:
            raise Refusal("log_in_use", busy)
        time.sleep(0.02)


@contextmanager
def sole_writer(log: Path) -> Iterator[None]:
    """Before SQLite 3.51.3, two connections that write and checkpoint can corrupt a file."""
    require_file(log)
    path = beside(log, ".lock")
    busy = (
        f"Another writer has {log} open. If that is `housebook serve`, use its console or its API, "
        "or stop it first. Commands that only read still work."
    )
    descriptor = _locked(path, 0o644, busy)
    try:
        yield
    finally:
        path.unlink(missing_ok=True)
        os.close(descriptor)


def require_not_retired(log: Path, marker: Path) -> None:
    if marker.exists():
        successor = marker.read_text(encoding="utf-8", errors="replace").strip()[:200]
        raise Refusal(
            "log_closed",
            f"{log} was rolled over, as {marker} notes, and takes no more entries. "
            f"Use its successor, {successor}.",
        )


class HeadCopy:
    """The last head that a key signed, kept beside the key. It is how a restored log is recognised."""

    def __init__(self, path: Path) -> None:
        self.path = path
        busy = f"Another writer is using the key beside {path}, perhaps on a copy of this log. Stop it first."
        self._descriptor = _locked(path, 0o600, busy)
        self._length = 0

    def close(self) -> None:
        with suppress(OSError):
            os.fsync(self._descriptor)
        os.close(self._descriptor)

    def write(self, note: str) -> None:
        """Best effort: a log that is ahead of the copy is normal."""
        text = note.encode()
        try:
            os.pwrite(self._descriptor, text, 0)
            if len(text) != self._length:
                os.ftruncate(self._descriptor, len(text))
                self._length = len(text)
        except OSError as error:
            logger().warning("head_copy_not_written", path=str(self.path), error=str(error))

    def read(self) -> str:
        return os.pread(self._descriptor, MAX_NOTE_BYTES, 0).decode(errors="replace")


def lost_head(log: Log, note: str, path: Path) -> str | None:
    """The copied head, if the log does not extend it."""
    if not note:
        return None
    try:
        known = open_checkpoint(note, log.verifier)
    except Refusal as refusal:
        raise Refusal(
            "bad_head_copy",
            f"{path} should hold this log's last head, but {refusal}. "
            "If you are sure that the log was never restored from a backup, remove that file.",
        ) from None
    return None if log.root_at(known.size) == known.root else note
