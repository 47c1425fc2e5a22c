"""Where a log's other logs may be: in its folder, and wherever that folder's `earlier-logs.txt` says."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from housebook.audit.log.files import staged
from housebook.engine.errors import Refusal

LIST_NAME = "earlier-logs.txt"
MAX_LIST_BYTES = 2**20

# To open and close one of these would drop a running writer's locks.
_NEVER_OPENED = ("-shm", "-wal", "-journal", ".lock")


def candidates(path: Path) -> Iterator[Path]:
    """Files that may be logs of the same casino as the one at `path`, the nearest first."""
    endings = {".db", path.suffix} - {""}
    folders, seen = list(dict.fromkeys([path.parent.resolve(), path.resolve().parent])), set[Path]()
    for folder in folders:  # which grows, as each folder's list names more
        files = [file for file in _contents(folder) if file.suffix in endings]
        for place in _listed(folder):
            is_folder = _is(Path.is_dir, place)
            files += [place] * (not is_folder)
            if (other := place if is_folder else place.parent) not in folders:
                folders.append(other)
        for file in files:
            if file not in seen and not file.name.endswith(_NEVER_OPENED) and _is(Path.is_file, file):
                seen.add(file)
                yield file


def note_earlier_log(new: Path, old: Path) -> None:
    """At a rollover, so that the log at `new` will lead to the one at `old`."""
    if old.resolve() in map(Path.resolve, candidates(new)):
        return
    folder = new.resolve().parent
    lines = [*_text(folder / LIST_NAME).splitlines(), str(old.resolve()), ""]
    with staged(folder / LIST_NAME, replace=True) as draft:
        draft.write_bytes("\n".join(lines).encode(errors="replace"))


def _is(test: Callable[[Path], bool], path: Path) -> bool:
    with suppress(OSError):  # not ours to look at, or no name at all
        return test(path)
    return False


def _contents(folder: Path) -> list[Path]:
    with suppress(OSError):  # such as an archive that is not mounted, whose logs are then said to be missing
        return sorted(folder.iterdir())
    return []


def _listed(folder: Path) -> Iterator[Path]:
    for line in _text(folder / LIST_NAME).splitlines():
        name = line.strip().strip("\"'\ufeff")
        if name and not name.startswith("#"):
            yield Path(os.path.realpath(folder / name))


def _text(file: Path) -> str:
    if not _is(Path.is_file, file):
        return ""
    try:
        with file.open("rb") as opened:
            raw = opened.read(MAX_LIST_BYTES + 1)
    except OSError as error:
        raise Refusal("cannot_read", f"{file} cannot be read: {error.strerror}.") from None
    if len(raw) > MAX_LIST_BYTES:
        raise Refusal("file_too_large", f"{file} is over the limit of {MAX_LIST_BYTES // 2**20} MiB.")
    # A code page is not guessed at: misread, or taken for empty, the list would be spoiled at a rollover.
    with suppress(UnicodeError):
        if "\0" not in (text := raw.decode(json.detect_encoding(raw))):
            return text
    raise Refusal("cannot_read", f"{file} is not plain text in UTF-8. Mend it, and save it as UTF-8.")
