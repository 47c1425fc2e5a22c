"""How far the nightly work has got, and how the last backup went. It outlasts a restart."""

import threading
from datetime import date
from pathlib import Path

import msgspec
from msgspec import Struct

from housebook.audit.log.files import staged
from housebook.engine.errors import Refusal
from housebook.floor.logging import logger
from housebook.server.nightly.retention import Copy

_NOT_ATTEMPTED = ("stopping", "busy", "file_exists", "no_folder")  # which say nothing of the log or the disk


class Step(Struct, frozen=True):
    first_day: date  # the earliest gaming day that it has still to cover
    time: str  # of its last attempt
    problem: str | None = None


class SavedProgress(Struct):
    steps: dict[str, Step] = {}
    copies: list[Copy] = []  # the backups that the nightly work made, and so may remove
    good_backup: str | None = None  # the time of the last, whoever asked for it
    backup_problem: str | None = None  # of the last attempt
    logs_not_found: list[str] | None = None  # their origins, at the last nightly verification


class NightlyProgress:
    """Losing its file loses nothing else: a night is done again, and older backups are left alone."""

    def __init__(self, path: Path) -> None:
        self._path, self._turn = path, threading.Lock()
        self.saved = SavedProgress()
        self.trouble: str | None = None
        try:
            self.saved = msgspec.json.decode(path.read_bytes(), type=SavedProgress)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (OSError, ValueError, RecursionError) as error:
            logger().warning("nightly_progress_lost", path=str(path), error=str(error))

    def note_backup(self, began: str, refusal: Refusal | None) -> None:
        if refusal is None:
            self.saved.good_backup, self.saved.backup_problem = began, None
        elif refusal.code in _NOT_ATTEMPTED:
            return
        else:
            self.saved.backup_problem = refusal.message
        self.save()

    def save(self) -> None:
        with self._turn:
            try:
                self._path.parent.mkdir(exist_ok=True)
                with staged(self._path, replace=True) as draft:
                    draft.write_bytes(msgspec.json.encode(self.saved))
                self.trouble = None
            except OSError as error:
                self.trouble = f"{self._path} cannot be written: {error.strerror}."
                logger().error("nightly_progress_not_saved", message=self.trouble)
