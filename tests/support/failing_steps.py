"""Failing, or being killed, at any one step that touches a file."""

import errno
import io
import os
import sqlite3
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from unittest.mock import patch

from housebook.floor.store import Store

_CALLS = [
    *((os, name) for name in ("open", "fsync", "pwrite", "link", "rename", "replace", "unlink", "mkdir")),
    (io, "open"),
    (sqlite3, "connect"),
    (Store, "commit"),
]


class Killed(BaseException):
    pass


@contextmanager
def folder_in_memory():
    """Where there is such a thing. Waiting for the disk would test nothing."""
    with TemporaryDirectory(dir="/dev/shm" if Path("/dev/shm").is_dir() else None) as folder:
        yield Path(folder).resolve()


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@contextmanager
def failing_at(number, folder, *, kill=False, before_restart=lambda: None):
    """Step `number` meets a failing disk. Yields a record whose `step` names it, once it has been reached.

    With `kill`, the folder is then put back to how it was at that step, as if no tidying up had run.
    """
    record = SimpleNamespace(step=None, count=0, files=None)

    def step(name, error):
        record.count += 1
        if record.count - 1 == number:
            record.step = name
            if kill:
                record.files = files_in(folder)
                raise Killed
            raise error

    def failing(owner, name):
        call, in_sqlite = getattr(owner, name), owner in (sqlite3, Store)

        def wrapper(*args, **named):
            if owner is io and not str(args[0]).startswith(str(folder)):
                return call(*args, **named)  # such as a schema that is read only once
            error = (
                sqlite3.OperationalError("disk I/O error") if in_sqlite else OSError(errno.EIO, "I/O error")
            )
            if in_sqlite:
                error.sqlite_errorname = "SQLITE_IOERR"
            if owner is not sqlite3 or ":memory:" not in args[0]:
                step(name, error)
            result = call(*args, **named)
            if owner is Store:  # the disk has it, but the writer is told otherwise
                step("committed", error)
            return result

        return patch.object(owner, name, wrapper)

    try:
        with ExitStack() as patches:
            for call in _CALLS:
                patches.enter_context(failing(*call))
            yield record
    except Killed:
        pass
    if record.files is not None:
        before_restart()
        for path in files_in(folder):
            path.unlink()
        for path, content in record.files.items():
            path.write_bytes(content)
