"""Work that need not be done twice. Whatever is missing or damaged here is worked out again."""

import os
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from platformdirs import user_cache_path

MAX_CACHE_BYTES = 512 * 2**20
_SUFFIX = ".analysis"


def folder() -> Path:
    return Path(os.environ.get("HOUSEBOOK_CACHE") or user_cache_path("housebook", appauthor=False))


@cache
def _code() -> bytes:
    """Part of every name, so that no other version's arithmetic is ever read back."""
    folders = [Path(str(files(f"housebook.{name}"))) for name in ("analysis", "engine", "games")]
    sources = [source for folder in folders for source in folder.rglob("*.py")]
    return sha256(b"".join(source.read_bytes() for source in sorted(sources))).digest()


def _path(key: str) -> Path:
    return folder() / (sha256(_code() + key.encode()).hexdigest()[:32] + _SUFFIX)


def _checksum(path: Path, content: bytes) -> bytes:
    digest = sha256(path.name.encode())  # so that a whole file under another's name is damage too
    digest.update(content)
    return digest.digest()


def read(key: str) -> bytes | None:
    path = _path(key)
    with suppress(OSError), path.open("rb") as file:
        checksum, content = file.read(32), file.read()
        if checksum == _checksum(path, content):
            return content
    return None


def write(key: str, content: bytes) -> None:
    path = _path(key)
    draft = path.with_suffix(f".{secrets.token_hex(4)}{_SUFFIX}")
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            draft.write_bytes(_checksum(path, content) + content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        _drop_oldest(path.parent)


def kept(key: str, work: Callable[[], bytes]) -> bytes:
    content = read(key)
    if content is None:
        write(key, content := work())
    return content


def _drop_oldest(place: Path) -> None:
    statuses = {path: path.stat() for path in place.glob("*" + _SUFFIX)}
    size = 0
    for path in sorted(statuses, key=lambda path: -statuses[path].st_mtime):
        size += statuses[path].st_size
        if size > MAX_CACHE_BYTES:
            path.unlink(missing_ok=True)
