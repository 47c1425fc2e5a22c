"""Files that appear whole or not at all, and never in the place of a log's own."""

import errno
import glob
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from housebook.audit.log.open_logs import is_open_here
from housebook.engine.errors import Refusal

SQLITE_ENDINGS = ("-wal", "-shm", "-journal")

_BESIDE_A_LOG = (*SQLITE_ENDINGS, ".lock", ".service", ".cosigned", ".mirror", ".finding")
_BESIDE_A_KEY = (".head", ".secrets", ".retired")
# How a log, a write-ahead log in either byte order, and a private file begin.
_OUR_BEGINNINGS = (b"SQLite format 3\0", b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83", b'{"housebook_private"')


@contextmanager
def staged(path: Path, *, replace: bool, private: bool = False) -> Iterator[Path]:
    """Yield an empty file to fill. It takes the name `path` only once it is complete and on disk."""
    if not replace and os.path.lexists(path):
        raise _exists(path)
    require_folder(path)
    draft = hidden_beside(path, f".{secrets.token_hex(4)}.part")
    try:
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        yield draft
        _sync(draft)
        if replace:
            draft.replace(path)
            sync_folder(path.parent)
        else:
            publish(draft, path)
    finally:
        for ending in ("", *SQLITE_ENDINGS):
            with suppress(OSError):  # tidying up must not hide how the work went
                Path(f"{draft}{ending}").unlink()


def publish(draft: Path, path: Path) -> None:
    """Give a finished file a name that is free. Unlike a hard link, a rename works on every file system."""
    if os.path.lexists(path):
        raise _exists(path)
    draft.rename(path)
    try:
        sync_folder(path.parent)
    except OSError:
        path.rename(draft)
        raise


def hidden_beside(path: Path, ending: str) -> Path:
    """A name for a draft of `path`, which is short enough however long that one is."""
    return path.with_name(f".{path.name[:40]}.{sha256(os.fsencode(path.name)).hexdigest()[:8]}{ending}")


def remove_stale_drafts(path: Path) -> None:
    """Those that a killed process left. The caller holds the lock on `path`."""
    for draft in path.parent.glob(f"{glob.escape(hidden_beside(path, '').name)}.*.part*"):
        draft.unlink()


def write_whole(path: Path, content: bytes, *, replace: bool = True) -> None:
    """Write a command's output. An earlier output is replaced, and no file of a log ever is."""
    with staged_output(path, replace=replace) as draft:
        draft.write_bytes(content)


@contextmanager
def staged_output(path: Path, *, replace: bool = True) -> Iterator[Path]:
    """`write_whole`, for an output that is too large to hold in memory."""
    if path.exists() and not path.is_file():
        yield path  # a device or a pipe, which must not be renamed over
        return
    require_not_a_logs_file(path)
    if path.is_symlink():  # such as /dev/stdout, when it is sent to a file
        path = path.resolve()
        require_not_a_logs_file(path)
    with staged(path, replace=replace) as draft:
        yield draft


def require_not_a_logs_file(path: Path) -> None:
    """Also a name that a log has no file of just now, since its next writer would take that for its own."""
    if _is_ours(path) or _goes_with_a_log(path) or _goes_with_a_key(path):
        raise Refusal(
            "file_exists", f"{path} is a log, or the name of one of its files. Choose another name."
        )


def _is_ours(path: Path) -> bool:
    return is_open_here(path) or _beginning(path).startswith(_OUR_BEGINNINGS)


def _goes_with_a_log(path: Path) -> bool:
    name = path.name.lower()  # some file systems ignore case
    logs = [path.parent / path.name[: -len(ending)] for ending in _BESIDE_A_LOG if name.endswith(ending)]
    # A log whose first bytes are damaged is still known by its -wal.
    return any(map(_is_ours, logs)) or _is_ours(Path(f"{path}-wal"))


def _goes_with_a_key(path: Path) -> bool:
    if path.suffix.lower() not in _BESIDE_A_KEY:
        return False
    namesakes = [path.with_suffix(""), *path.parent.glob(f"{glob.escape(path.stem)}.*")]
    # A head copy begins with its log's origin. It is all that shows a gap once the key is lost.
    return any(map(_is_ours, namesakes)) or _beginning(path).startswith(b"housebook/")


def _beginning(path: Path) -> bytes:
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        return b""
    with path.open("rb") as file:
        return file.read(32)


def require_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise Refusal("no_folder", f"There is no folder {path.parent} to write {path.name} in.")


def _exists(path: Path) -> Refusal:
    return Refusal("file_exists", f"{path} already exists, and is never overwritten. Choose another name.")


def sync_folder(folder: Path) -> None:
    """Make the names in a folder durable, unless its file system or permissions allow no such thing."""
    try:
        _sync(folder)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.EACCES):
            raise


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
