"""The logs that this process has open for writing.

Closing any descriptor of a file drops all of the process's POSIX locks on it. Without SQLite's locks,
the next program to close that log would delete its -wal. So only SQLite may open these files.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_open: list[Path] = []
no_new_writer = threading.Lock()  # held from asking `is_open_here` until the file is closed again


@contextmanager
def open_here(path: Path) -> Iterator[None]:
    path = path.resolve()
    with no_new_writer:
        _open.append(path)
    try:
        yield
    finally:
        _open.remove(path)


def is_open_here(path: Path) -> bool:
    for log in _open.copy():
        with suppress(OSError):
            if log.samefile(path):
                return True
    return False
