"""The locks that keep a log, a new name and the password file to one writer each."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from housebook.audit.log.access import beside, require_file
from housebook.audit.log.open_logs import open_here
from housebook.engine.errors import Refusal
from housebook.floor.mirror.places import is_copy

# Long enough for a reader to test the lock, or for another short command to finish.
_WAIT_SECONDS = 1.0


def open_locked(path: Path, mode: int, busy: str) -> int:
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
    descriptor = open_locked(path, 0o644, busy)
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
