"""Work that another process, or another machine, does on the very file that the command has open."""

import pickle
import socket
import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from sqlite_utils import Database

from housebook.audit.log import layout
from housebook.engine.errors import Refusal

T = TypeVar("T")


class LogFile(NamedTuple):
    """What a connection reads. After a crash, that is a temporary copy of the log and its -wal."""

    path: str
    has_wal: bool
    identity: tuple[object, ...]

    @classmethod
    def of(cls, db: Database) -> Self:
        path = db.execute("PRAGMA database_list").fetchone()[2]
        has_wal = db.journal_mode == "wal"  # a file that is opened as immutable never has one
        return cls(path, has_wal, _identity(path, has_wal))

    def run(self, check: Callable[..., T], *values: object) -> T:
        self._require_same()
        uri = f"{Path(self.path).as_uri()}?{'mode=ro' if self.has_wal else 'immutable=1'}"
        try:
            db = layout.connect(uri)
        except sqlite3.Error as error:
            raise self._out_of_reach(str(error)) from None
        with closing(db):
            db.execute("BEGIN")
            result = check(db, *values)
        self._require_same()
        return result

    def _require_same(self) -> None:
        # A sound copy on a worker must never answer for a damaged file here.
        try:
            if _identity(self.path, self.has_wal) != self.identity:
                raise self._out_of_reach("it sees another file there, or a copy, or the file has changed")
        except OSError as error:
            raise self._out_of_reach(str(error.strerror)) from None

    def _out_of_reach(self, why: str) -> Refusal:
        advice = (
            "This log has a -wal, from a running writer or a crash, which only one machine can read. "
            "Verify a copy made by `housebook backup`, or use --jobs."
            if self.has_wal
            else "Every worker needs the log at that same path, on a shared file system."
        )
        message = f"A worker on {socket.gethostname()} cannot read {self.path}: {why}. {advice}"
        return Refusal("worker_cannot_read", message)


def _identity(path: str, has_wal: bool) -> tuple[object, ...]:
    status = Path(path).stat()
    if has_wal:  # it may grow meanwhile, and its readers share memory with its writer
        return socket.gethostname(), status.st_dev, status.st_ino
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns  # no copy keeps the last of these


@cache
def code_digest() -> str:
    """Of all the code that a verdict rests on. A version number would not show a patched copy."""
    digests = []
    for package in ("housebook.audit", "housebook.engine", "housebook.games"):
        folder = Path(str(files(package)))
        for file in sorted(file for ending in ("py", "sql", "json") for file in folder.rglob(f"*.{ending}")):
            digests.append(sha256(file.read_bytes()).digest())
    return sha256(b"".join(digests)).hexdigest()


def pack(file: LogFile, check: Callable[..., object], values: tuple[object, ...]) -> bytes:
    return pickle.dumps((file, check, values))


def perform(task: bytes) -> bytes:
    """On a worker. A failure is an answer too, and is raised where the command runs."""
    try:
        file, check, values = pickle.loads(task)
        return pickle.dumps(file.run(check, *values))
    except Exception as error:
        return pickle.dumps(error)


def unpack(answer: bytes) -> Any:
    result = pickle.loads(answer)
    if isinstance(result, Exception):
        raise result
    return result
