"""What `verify` answers."""

from msgspec import Struct

from housebook.audit.log.entries import Mode
from housebook.audit.log.findings import Finding

MAX_FINDINGS = 1000  # for one log; any more are counted, not listed


class Verdict(Struct, kw_only=True):
    ok: bool = False
    log: str | None  # None in the verdict on keys and checkpoints that belong to none of the logs
    origin: str | None = None
    mode: Mode | None = None
    follows: str | None = None  # the origin of the log before it
    entries: int = 0
    root: str | None = None  # of the signed head that the verdict rests on, in hex
    rounds: int = 0
    recorded_rounds: int = 0  # of those, dealt by hand: their payouts are proved, and their shuffles are not
    open_rounds: int = 0
    voids: int = 0
    shifts: int = 0
    unrevealed_rounds: int = 0  # whose shift key is still secret, so their seeds are only committed to
    anchored: bool = False  # to a key or a checkpoint from elsewhere, and all that were given matched
    anchored_through: str | None = None  # the neighbouring log whose anchor holds for this one too
    fingerprint: str | None = None  # of the key that the log names
    key_checked: bool = False
    checkpoint_entries: int = 0  # how many entries the best checkpoint covers
    witnessed_entries: int | None = None  # how far a policy's quorum reaches. None without a policy
    witnessed_at: str | None = None  # when the quorum last cosigned that head
    findings: list[Finding] = []
    warnings: list[Finding] = []
