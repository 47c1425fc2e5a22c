"""Where a casino has gone on to, from a log that was rolled over while tables played."""

from contextlib import closing, nullcontext, suppress
from pathlib import Path
from sqlite3 import Error as SQLiteError
from typing import NamedTuple

from housebook.audit.controls import snapshots
from housebook.audit.controls.state import State
from housebook.audit.log import layout
from housebook.audit.log.access import beside, writer_is_running
from housebook.audit.log.reader import read
from housebook.engine.errors import Refusal
from housebook.floor.credentials import Credentials
from housebook.floor.keys import Keys, PrivateFiles
from housebook.floor.locks import sole_writer
from housebook.floor.retirement import NextLog, Retirement


class Newest(NamedTuple):
    log: Path
    key_file: Path | None
    pending: NextLog | None  # a successor that was being made when its writer was killed


def newest(path: Path, key_file: Path | None = None) -> Newest:
    """By the notes beside the keys, so the logs on the way may have been archived.

    A log that was rolled over with the service stopped leads nowhere, unless a live rollover led to it.
    """
    origin, passed = _origin_of(path, PrivateFiles.of(path, key_file)), set[str]()
    while origin and origin not in passed:
        following = Retirement(path, PrivateFiles.of(path, key_file), origin).next_log()
        if following is None or (following.how == "stopped" and not passed):
            break
        if following.is_unfinished:
            return Newest(path, key_file, following)
        passed.add(origin)
        path, key_file, origin = following.log, following.key_file, following.origin
    if passed and not (path.exists() and _origin_in(path) == origin):
        raise Refusal(
            "no_log",
            f"That log was rolled over, and the casino went on in {path}, with the origin {origin}. "
            "That one is no longer there. Name it with `--db` and `--key-file`, or restore it from a backup.",
        )
    return Newest(path, key_file, None)


def later_users(path: Path, key_file: Path | None, origin: str) -> tuple[Credentials, State] | None:
    """Those of a rolled-over log's latest successor that can be opened.

    Its own password file stopped at the rollover, so it lacks the factors and the spent codes since then.
    """
    later: dict[str, NextLog] = {}
    with suppress(OSError):
        while (it := Retirement(path, PrivateFiles.of(path, key_file), origin).next_log()) and (
            it.origin not in later
        ):
            later[it.origin], path, key_file, origin = it, it.log, it.key_file, it.origin
    for it in reversed(later.values()):
        with suppress(OSError, Refusal):
            credentials = Credentials(PrivateFiles.of(it.log, it.key_file).credentials, it.origin)
            credentials.require_file()
            state = read(it.log, lambda log: snapshots.current(log).state)
            if state.origin == it.origin:
                return credentials, state
    return None


def is_in_use(path: Path, key_file: Path | None) -> bool:
    """Whether a writer has the newest log open."""
    with suppress(Refusal):
        return writer_is_running(newest(path, key_file).log)
    return False


def successor_named(path: Path, files: PrivateFiles, origin: str) -> str | None:
    """For a message: the successor's file and origin, if the notes beside the key have them."""
    with suppress(OSError):
        if (following := Retirement(path, files, origin).next_log()) and not following.is_unfinished:
            return f"{following.log} ({following.origin}), whose key is {following.key_file}"
    return None


def _origin_of(path: Path, files: PrivateFiles) -> str | None:
    """None if there is nothing to follow. Opening the log then says what is wrong, if anything is."""
    with suppress(Refusal, OSError):
        if not path.exists():
            return Keys.read(files.key).origin
        return _origin_in(path)
    return None


def _origin_in(path: Path) -> str:
    # Without a writer's lock, a log that crashed would be copied to be read.
    with nullcontext() if writer_is_running(path) else sole_writer(path):
        return read(path, lambda log: log.verifier.name)


def merge_wal(closed: Path) -> None:
    """A reader that outlasts the writer leaves a -wal. Each later reader would then copy the whole log."""
    if beside(closed, "-wal").exists():
        with (
            suppress(Refusal, OSError, SQLiteError),
            sole_writer(closed),
            closing(layout.connect(f"{closed.resolve().as_uri()}?mode=rw")) as db,
        ):
            db.execute("SELECT count(*) FROM head")  # the last connection to close merges it
