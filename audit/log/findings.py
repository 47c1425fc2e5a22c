"""What a check found wrong."""

from msgspec import Struct


class Finding(Struct, frozen=True):
    code: str
    seq: int | None
    round: str | None
    message: str
