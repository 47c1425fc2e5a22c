"""The note, beside a key, of which log succeeds that key's log.

A backup lacks the entry that closed its log, and some logs cannot be closed at all. This file is what
keeps both from being played on, or rolled over a second time.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from housebook.audit.log.files import staged, sync_folder
from housebook.engine.errors import Refusal
from housebook.floor.keys import PrivateFiles

# With the service stopped, or while tables played. A pending one retires nothing until its log exists.
How = Literal["stopped", "live", "pending"]


class NextLog(NamedTuple):
    origin: str
    log: Path
    key_file: Path
    how: How

    @property
    def is_unfinished(self) -> bool:
        """It was being made when its writer stopped, and so retires nothing."""
        return self.how == "pending" and not self.log.exists()


class _Successor(msgspec.Struct, frozen=True):
    origin: str
    log: str | None = None  # where it was created
    # Its log and its key. Each is a bare name if it is beside the old one, so that a folder can be moved.
    places: tuple[str, str] | None = None
    how: How = "stopped"


class _Retired(msgspec.Struct):
    housebook_private: Literal["retired/1"]
    # By origin, since a successor is often given the names that its predecessor had.
    successors: dict[str, _Successor]


def _can_be_read(marker: Path) -> bool:
    return os.access(marker, os.R_OK) and marker.is_file() and marker.stat().st_size < 2**20


def _text(path: Path) -> str:
    return bytes(path.absolute()).decode(errors="replace")


def _seen_from(old: Path, new: Path) -> str:
    return Path(_text(new)).name if old.parent.resolve() == new.parent.resolve() else _text(new)


def _found_from(old: Path, place: str) -> Path:
    paths = old.parent / place, old.resolve().parent / place
    return next(filter(Path.exists, paths), paths[0])


class Retirement:
    def __init__(self, log: Path, files: PrivateFiles, origin: str) -> None:
        self.log, self._key, self.origin = log, files.key, origin
        self._places = files.retired_markers
        beside_the_log = log.resolve().with_suffix(".retired")
        self._own = [*self._places, beside_the_log]
        # A backup has another name than its log, and may have been rolled over under either.
        folders = sorted({marker.parent for marker in self._own})
        others = (marker for folder in folders for marker in sorted(folder.glob("*.retired")))
        self._readable = [*self._own, *filter(_can_be_read, others)]
        if not files.key.exists():  # it may turn up again, anywhere
            self._places = [beside_the_log, *self._places]

    def marker(self) -> Path | None:
        """The file that retires this log, if any does."""
        for marker in self._readable:
            if successor := self._read(marker).get(self.origin):
                following = self._next_log(successor)
                if not (following and following.is_unfinished):
                    return marker
        return None

    def next_log(self) -> NextLog | None:
        noted = (self._read(marker).get(self.origin) for marker in self._readable)
        return next(filter(None, map(self._next_log, filter(None, noted))), None)

    def _next_log(self, successor: _Successor) -> NextLog | None:
        if successor.places is None:
            return None
        log, key = map(_found_from, (self.log, self._key), successor.places)
        return NextLog(successor.origin, log, key, successor.how)

    def require_none(self) -> None:
        if marker := self.marker():
            successor = self._read(marker)[self.origin]
            where = f", created as {successor.log}" if successor.log else ""
            raise Refusal(
                "log_closed",
                f"{self.log} was already rolled over, as {marker} notes, and takes no more entries. "
                f"Use its successor, {successor.origin}{where}. "
                "If that rollover did not finish, repeat it with the same --to.",
            )

    def record(self, origin: str, log: Path, key_file: Path, how: How = "stopped") -> None:
        places = _seen_from(self.log, log), _seen_from(self._key, key_file)
        successor = _Successor(origin, _text(log), places, how)
        for marker in self._places:
            # The first is the one that counts. The rest are there for other ways to the same key.
            with suppress(*(() if marker == self._places[0] else (OSError, Refusal))):
                self._write(marker, self._read(marker) | {self.origin: successor})

    def withdraw(self, origin: str) -> None:
        """For a successor that never came to exist."""
        for marker in self._readable:
            successors = self._read(marker)
            if (successor := successors.pop(self.origin, None)) and successor.origin == origin:
                self._write(marker, successors)

    def _read(self, marker: Path) -> dict[str, _Successor]:
        if not marker.exists():
            return {}
        content = marker.read_bytes()
        try:
            return msgspec.json.decode(content, type=_Retired).successors
        except (ValueError, RecursionError):  # release 1.0 wrote the successor's origin alone
            named = content.decode(errors="replace").strip()[:200]
            return {} if named == self.origin or marker not in self._own else {self.origin: _Successor(named)}

    def _write(self, marker: Path, successors: dict[str, _Successor]) -> None:
        if successors:
            with staged(marker, replace=True) as draft:
                draft.write_bytes(msgspec.json.encode(_Retired("retired/1", successors)) + b"\n")
        else:
            marker.unlink()
            sync_folder(marker.parent)
