"""A new log's files. The log takes its name last, and whole, so it never exists without its key.

Until then it is a hidden draft. The draft is written first and removed last, so after a kill it proves
that the private files beside it belong to a log that never existed.
"""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from housebook.audit.controls import apply
from housebook.audit.controls.state import State
from housebook.audit.log.access import beside
from housebook.audit.log.encoding import encode
from housebook.audit.log.entries import (
    HOUSE,
    AnyEntry,
    Header,
    LogCreated,
    LogUpgraded,
    Release,
    ReleaseStarted,
)
from housebook.audit.log.files import (
    hidden_beside,
    publish,
    remove_stale_drafts,
    require_folder,
    require_not_a_logs_file,
    staged,
    sync_folder,
)
from housebook.audit.log.layouts import newest_layout
from housebook.audit.log.merkle import Frontier
from housebook.audit.log.notes import Verifier
from housebook.audit.log.reader import read
from housebook.engine.errors import Refusal
from housebook.floor.credentials import Credentials, Hashes
from housebook.floor.head_copy import HeadCopy
from housebook.floor.keys import Keys, PrivateFiles
from housebook.floor.locks import sole_creator
from housebook.floor.retirement import Retirement
from housebook.floor.store import Store


class Contents(NamedTuple):
    keys: Keys
    entries: Sequence[AnyEntry]
    hashes: Hashes
    layout: int | None = None  # by default, the newest
    release: Release | None = None  # none in a successor, which must be the same whoever makes it again


def header(seq: int, now: str, by: str = HOUSE) -> Header:
    return {"seq": seq, "time": now, "by": by, "v": 1, "request": None}


@contextmanager
def claiming(path: Path) -> Iterator[None]:
    """Hold the name of a log or a backup that is about to be made."""
    require_free_name(path)
    with sole_creator(path):
        remove_stale_drafts(path)
        yield


def require_free_name(path: Path) -> None:
    require_folder(path)
    # SQLite would play a stray -wal or -journal into the new file.
    for name in (path, beside(path, "-wal"), beside(path, "-journal")):
        _require_free(name, path)
    require_not_a_logs_file(path)


def _require_free(name: Path, log: Path) -> None:
    if os.path.lexists(name):
        whose = "" if name == log else " It may belong to an earlier log of this name."
        raise Refusal(
            "file_exists", f"{name} already exists, and is never overwritten.{whose} Use another name."
        )


class NewLog:
    """Use it while `claiming` its path."""

    def __init__(self, path: Path, files: PrivateFiles) -> None:
        self.path, self.files = path, files
        self._draft = hidden_beside(path, ".new")

    def drafted(self) -> LogCreated | None:
        """Entry 0 of a draft that is waiting for its name."""
        return read(self._draft, lambda log: log.created) if self._draft.exists() else None

    def make_way(self, follows: str | None = None) -> None:
        """Take away what an earlier attempt left, and refuse to go on if anything else is in the way."""
        if (left := self.drafted()) and left.follows and left.follows.origin != follows:
            raise Refusal(
                "file_exists",
                f"A rollover of {left.follows.origin} to {self.path} did not finish. "
                "Repeat that rollover, or use another name.",
            )
        self.discard()
        self.check_way()

    def check_way(self) -> None:
        """Changes nothing. What a draft has left is for `make_way` to judge."""
        if self._draft.exists():
            return
        for name in (self.files.key, self.files.head_copy, self.files.credentials):
            _require_free(name, self.path)
        require_not_a_logs_file(self.files.key)

    def draft(self, contents: Contents) -> None:
        """Everything but the log's name. `discard` undoes it, however far it got."""
        if marker := Retirement(self.path, self.files, contents.keys.origin).marker():
            _require_free(marker, self.path)  # one of release 1.0, which would stop any log of this name
        with staged(self._draft, replace=False) as file:
            note = self._write_log(file, contents)
        _make_folder(self.files.key.parent)
        contents.keys.save(self.files.key)
        self._write_beside_key(contents, note)

    def publish(self) -> None:
        publish(self._draft, self.path)

    def discard(self) -> None:
        remove_stale_drafts(self._draft)
        if not (left := self.drafted()):
            return
        if Keys.holds(self.files.key, Verifier.parse(left.verifier_key)):
            for name in (self.files.credentials, self.files.head_copy, self.files.key):
                name.unlink(missing_ok=True)
            sync_folder(self.files.key.parent)
        for name in (self.files.key, self.files.credentials):
            remove_stale_drafts(name)
        self._draft.unlink()

    @contextmanager
    def discarded_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            with suppress(OSError):  # the next attempt tries again
                self.discard()
            raise

    def make_again(self, contents: Contents) -> None:
        """For a log whose key is already in its place, and must stay whatever happens."""
        if (left := self.drafted()) and left.origin == contents.keys.origin:
            self._draft.unlink()
        with staged(self.path, replace=False) as file:
            self._write_beside_key(contents, self._write_log(file, contents))

    def _write_beside_key(self, contents: Contents, note: str) -> None:
        if (contents.hashes.passwords or contents.hashes.tokens) and not self.files.credentials.exists():
            Credentials(self.files.credentials, contents.keys.origin).start_with(contents.hashes)
        with closing(HeadCopy(self.files)) as copy:
            if not copy.read():  # a log that is made again must still be found behind its last head
                copy.write(note)

    def _write_log(self, file: Path, contents: Contents) -> str:
        """Returns the signed head."""
        entries, state = list(contents.entries), State()
        if (number := contents.layout or newest_layout()) > 1:
            entries.append(LogUpgraded(**header(len(entries), entries[-1].time), layout=number))
            if contents.release:
                entries.append(
                    ReleaseStarted(**header(len(entries), entries[-1].time), release=contents.release)
                )
        try:
            with closing(Store(file, contents.keys.signer(), Frontier())) as store:
                for entry in map(state.versioned, entries):
                    text = encode(entry)
                    apply(state, entry)
                    store.append(entry, text)
                note = store.commit(state)
                if note and store.checkpoint():
                    return note
                raise sqlite3.OperationalError("another program has it open")
        except sqlite3.Error as error:
            raise Refusal("write_failed", f"{self.path} could not be written: {error}.") from None


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        sync_folder(folder.parent)
