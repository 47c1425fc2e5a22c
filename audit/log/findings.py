"""What a check found wrong."""

from msgspec import Struct

from housebook.engine.hints import Hinted


class Finding(Struct, frozen=True):
    code: str
    seq: int | None
    round: str | None
    message: str


def in_log(origin: str | None, finding: Finding) -> Finding:
    """For an answer from several logs, where an entry's number or a round's id fits more than one."""
    return Finding(
        finding.code, finding.seq, finding.round, Hinted(f"In the log {origin}: ", finding.message)
    )
