"""What `verify` answers."""

from msgspec import Struct

from housebook.audit.entries import Mode
from housebook.audit.findings import Finding


class Verdict(Struct, kw_only=True):
    ok: bool = False
    log: str
    origin: str | None = None
    mode: Mode | None = None
    entries: int = 0
    rounds: int = 0
    open_rounds: int = 0
    voids: int = 0
    shifts: int = 0
    unrevealed_rounds: int = 0  # whose shift key is still secret, so their seeds are only committed to
    anchored: bool = False  # a key or a checkpoint from elsewhere was given, and all of them matched
    fingerprint: str | None = None  # of the key that the log names
    key_checked: bool = False
    checkpoint_entries: int = 0  # how many entries the best checkpoint covers
    findings: list[Finding] = []
    warnings: list[Finding] = []
