"""The copy of a log's last head that is kept beside its key, by which a restored log is recognised."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path

from housebook.audit.log.notes import MAX_NOTE_BYTES, open_checkpoint
from housebook.audit.log.reader import Log
from housebook.engine.errors import Refusal
from housebook.floor.keys import PrivateFiles
from housebook.floor.locks import open_locked
from housebook.floor.logging import logger


class HeadCopy:
    """It holds a lock too, so that two copies of a log cannot write under one key."""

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
                    self._descriptors[path] = open_locked(path, 0o600, busy)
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
