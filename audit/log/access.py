"""Opening a log's file as evidence: no byte of it changes, and nothing is left beside it."""

import fcntl
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar
from weakref import WeakKeyDictionary

from sqlite_utils import Database

from housebook.audit.log import layout
from housebook.audit.log.layouts import newest_layout
from housebook.audit.log.open_logs import is_open_here, no_new_writer
from housebook.engine.errors import Damage, Refusal

T = TypeVar("T")

MAX_OPEN_LOGS = 500  # well within the usual limit of 1,024 open files

_ATTEMPTS = 5
_paths = WeakKeyDictionary[Database, Path]()


class _WriterCame(Exception):
    """Another thread has opened the log for writing, so its file must not be copied."""


def beside(path: Path, ending: str) -> Path:
    """SQLite names its own files after the file that a link leads to, and so do we."""
    return Path(f"{path.resolve()}{ending}")


def path_of(db: Database) -> Path:
    """The log that a reader was given. SQLite itself may have been given a copy."""
    return _paths[db]


def note_path(db: Database, path: Path) -> None:
    """For the writer, whose own connection `path_of` must know too."""
    _paths[db] = path


def writer_is_running(path: Path) -> bool:
    if is_open_here(path):  # even if its lock file has been deleted
        return True
    try:
        with beside(path, ".lock").open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def require_file(path: Path) -> None:
    if not path.is_file():
        raise Refusal("no_log", f"There is no log at {path}.")


def read_file(path: Path, job: Callable[[Database], T]) -> T:
    """Run `job` on one consistent view of the file. It runs again if a writer started meanwhile."""
    return read_files(lambda files: job(files.open(path)))


class OpenFiles:
    """The files that one job has opened. Each stays at one consistent view until the job ends."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._open: dict[Path, Database] = {}
        self._before: dict[Path, object] = {}  # of those that no writer shares with us
        self.latest = Path()  # the one to blame for an error of SQLite's

    def open(self, path: Path) -> Database:
        self.latest = path
        if path not in self._open:
            if len(self._open) >= MAX_OPEN_LOGS:
                message = f"One answer reads at most {MAX_OPEN_LOGS} logs. Choose a shorter period."
                raise Refusal("too_many_logs", message)
            require_file(path)
            before = _signs_of_change(path)
            shared = beside(path, "-wal").exists() and writer_is_running(path)
            if not shared:
                self._before[path] = before
            self._open[path] = self._stack.enter_context(_connected(path, shared))
        return self._open[path]

    def changed(self) -> Path | None:
        return next((path for path, before in self._before.items() if _signs_of_change(path) != before), None)


def read_files(job: Callable[[OpenFiles], T]) -> T:
    """`read_file`, for a job that chooses its files as it goes."""
    for _ in range(_ATTEMPTS):
        files = OpenFiles(stack := ExitStack())
        try:
            with stack:
                result = job(files)
        except _WriterCame:
            continue
        except Exception as error:
            if not files.changed():
                if isinstance(error, sqlite3.DatabaseError):
                    raise _unreadable(files.latest, error) from error
                raise
        else:
            if not files.changed():
                return result
    path = files.changed() or files.latest
    raise Refusal("log_changing", f"{path} kept changing while it was read. Try again, or read a backup.")


def file_version(path: Path) -> object:
    """A value that is another once the log has been written to or replaced. None while it has a writer."""
    require_file(path)
    status = path.stat()
    if writer_is_running(path):
        return None  # it can commit twice within one tick of the file system's clock
    return status.st_dev, status.st_ino, status.st_ctime_ns, *_signs_of_change(path)


def _signs_of_change(path: Path) -> list[tuple[int, int] | None]:
    signs: list[tuple[int, int] | None] = []
    for file in (path, beside(path, "-wal")):
        try:
            status = file.stat()
            signs.append((status.st_size, status.st_mtime_ns))
        except FileNotFoundError:
            signs.append(None)
    return signs


@contextmanager
def _connected(path: Path, shared: bool) -> Iterator[Database]:
    with ExitStack() as stack:
        if shared:
            uri = f"{path.resolve().as_uri()}?mode=ro"
        elif beside(path, "-wal").exists():
            # A crash left this. `immutable` would ignore it, and `mode=ro` would write beside the log.
            copy = Path(stack.enter_context(TemporaryDirectory(prefix="housebook-"))) / "log.db"
            with no_new_writer:
                if is_open_here(path):
                    raise _WriterCame
                shutil.copyfile(path, copy)
            shutil.copyfile(beside(path, "-wal"), f"{copy}-wal")
            uri = f"{copy.as_uri()}?mode=ro"
        else:
            uri = f"{path.resolve().as_uri()}?immutable=1"
        db = stack.enter_context(closing(layout.connect(uri)))
        _paths[db] = path
        db.execute("BEGIN")
        _require_a_log(path, db)
        yield db


def _require_a_log(path: Path, db: Database) -> None:
    try:
        tables = db.table_names()
    except UnicodeDecodeError:  # SQLite's complaint quotes the damaged bytes
        raise Damage("file_damaged", f"{path} is damaged: its schema cannot be read.") from None
    ours = db.execute("PRAGMA application_id").fetchone()[0] == layout.APPLICATION_ID
    if not ours and not {"entries", "head"} <= set(tables):
        raise Refusal("not_a_log", f"{path} is not a Housebook log.")
    if (number := layout.number_of(db)) > newest_layout():
        raise Refusal(
            "newer_format",
            f"{path} has layout {number}, which is newer than this version knows. Upgrade Housebook.",
        )
    if "entries" not in tables:
        raise Damage("schema_changed", f"{path} has lost its table of entries.")
    # A view in place of a table could run without end, or answer differently each time.
    if views := {"head", "tree", "players", "snapshots", "shift_keys"} & set(map(str.lower, db.view_names())):
        raise Damage("schema_changed", f"In {path}, a view stands in for the table {min(views)}.")


def _unreadable(path: Path, error: sqlite3.DatabaseError) -> Refusal:
    name = getattr(error, "sqlite_errorname", "")
    if name == "SQLITE_NOTADB":
        return Refusal("not_a_log", f"{path} is not a Housebook log: it is no SQLite file.")
    if name.startswith(("SQLITE_CANTOPEN", "SQLITE_BUSY", "SQLITE_FULL", "SQLITE_READONLY", "SQLITE_IOERR")):
        return Refusal("cannot_read", f"{path} cannot be read: {error}.")
    return Damage("file_damaged", f"{path} is damaged: {error}.")
