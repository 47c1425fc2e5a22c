"""A mirror's files: a copy of each log, and beside each the marker that keeps other writers off it."""

import os
from itertools import count, takewhile
from pathlib import Path

from housebook.audit.log.access import beside
from housebook.audit.log.files import staged
from housebook.engine.errors import Refusal

_MARKER = "The log of this name is a copy that `housebook mirror` keeps. Nothing else may write to it.\n"


def is_copy(path: Path) -> bool:
    return os.path.lexists(beside(path, ".mirror"))


def mark(path: Path) -> None:
    if not is_copy(path):
        with staged(beside(path, ".mirror"), replace=False) as draft:
            draft.write_text(_MARKER)


def require_not_a_copy(path: Path) -> None:
    if is_copy(path):
        raise Refusal(
            "mirror_copy",
            f"{path} is a mirror's copy, as {beside(path, '.mirror')} notes, and only the mirror writes "
            "to it. To restore the casino from it, start a new log with `housebook rollover`.",
        )


def numbered(first: Path, number: int) -> Path:
    """copy.db is followed by copy.2.db, and that by copy.3.db."""
    return first if number == 1 else first.with_name(f"{first.stem}.{number}{first.suffix}")


def copies(first: Path) -> dict[int, Path]:
    """By number. The markers lead past those that were archived."""
    marked = takewhile(lambda number: is_copy(numbered(first, number)), count(2))
    return {number: path for number in (1, *marked) if (path := numbered(first, number)).exists()}
