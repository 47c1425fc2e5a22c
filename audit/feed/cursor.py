"""A wallet's place in the feed. Wallets store these, so every later version must go on reading them."""

import re
import struct
from base64 import urlsafe_b64decode, urlsafe_b64encode
from hashlib import sha256
from typing import NamedTuple, Self

from housebook.engine.errors import Refusal

ALL = 255  # of an entry's movements
DIGEST_BYTES = 8

_FIELDS = struct.Struct(">8s8sQB8sq")
_CHECK_BYTES = 4  # so that a damaged cursor is refused, and not taken for another place
_TEXT = re.compile("m([A-Za-z0-9_-]{60})")


def digest(origin: str) -> bytes:
    return sha256(origin.encode()).digest()[:DIGEST_BYTES]


class Cursor(NamedTuple):
    casino: bytes  # the digest of its first log's origin
    log: bytes  # and of this log's
    seq: int  # the last entry that was read
    taken: int  # how many of its movements were handed out
    leaf: bytes  # the start of its hash, which shows whether the log still has that entry
    time_ms: int

    def __str__(self) -> str:
        fields = _FIELDS.pack(*self)
        return "m" + urlsafe_b64encode(fields + _check(fields)).decode()

    @classmethod
    def parse(cls, text: str) -> Self:
        if match := _TEXT.fullmatch(text):
            raw = urlsafe_b64decode(match[1])
            if raw[_FIELDS.size :] == _check(raw[: _FIELDS.size]):
                return cls(*_FIELDS.unpack_from(raw))
        raise Refusal("bad_cursor", f"{text[:70]!r} is not a cursor. Send the last answer's `cursor`, whole.")


def _check(fields: bytes) -> bytes:
    return sha256(fields).digest()[:_CHECK_BYTES]
