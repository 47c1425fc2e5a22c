"""Files that appear whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from housebook.engine.errors import Refusal

# How a log, and the private files that go with it, begin. No output may take the place of one.
_PRECIOUS = (b"SQLite format 3\0", b'{"housebook_private"')


@contextmanager
def staged(path: Path, *, replace: bool, private: bool = False) -> Iterator[Path]:
    """Yield an empty file to fill. It takes the name `path` only once it is complete and on disk."""
    if not replace and os.path.lexists(path):
        raise _exists(path)
    require_folder(path)
    draft = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.part")
    draft.touch(0o600 if private else 0o666, exist_ok=False)
    try:
        yield draft
        _sync(draft)
        if replace:
            draft.replace(path)
        else:
            os.link(draft, path)  # unlike a rename, this fails if the name was taken meanwhile
    except FileExistsError:
        raise _exists(path) from None
    finally:
        draft.unlink(missing_ok=True)
    _sync(path.parent)


def write_whole(path: Path, content: bytes, *, replace: bool = True) -> None:
    """Write a command's output. An earlier output is replaced, and a log or a key never is."""
    with staged_output(path, replace=replace) as draft:
        draft.write_bytes(content)


@contextmanager
def staged_output(path: Path, *, replace: bool = True) -> Iterator[Path]:
    """`write_whole`, for an output that is too large to hold in memory."""
    if path.exists() and not path.is_file():
        yield path  # a device or a pipe, which must not be renamed over
        return
    if path.is_symlink():  # such as /dev/stdout, when it is sent to a file
        path = path.resolve()
    if path.is_file():
        with path.open("rb") as existing:
            if existing.read(32).startswith(_PRECIOUS):
                raise Refusal(
                    "file_exists", f"{path} is a log or one of its private files. Choose another name."
                )
    with staged(path, replace=replace) as draft:
        yield draft


def require_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise Refusal("no_folder", f"There is no folder {path.parent} to write {path.name} in.")


def _exists(path: Path) -> Refusal:
    return Refusal("file_exists", f"{path} already exists, and is never overwritten. Choose another name.")


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
