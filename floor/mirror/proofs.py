"""What a mirror keeps when it stops: the findings, and what the casino signed that shows them."""

import os
from pathlib import Path

import msgspec
from msgspec import Struct

from housebook.audit.log.access import beside
from housebook.audit.log.files import staged
from housebook.audit.log.findings import Finding
from housebook.engine.errors import Damage


class StopEvidence(Struct, kw_only=True):
    findings: list[Finding]
    # False if the reply only failed to match its signed head, which anyone on the way could have caused.
    proved: bool = True
    time: str = ""
    log: str  # the copy
    key: str
    copy_head: str | None  # None if nothing had been kept
    pending_head: str | None = None  # an earlier one of the service's, that the mirror had yet to reach
    cosigned_head: str | None = None  # one that the witnesses were sent, and that the entries do not fit
    service_key: str
    service_head: str
    start: int  # the size of the tree before `entries`
    peaks: list[bytes]  # that tree's complete subtrees, in the mirror's history
    start_root: bytes | None  # its root in the service's history
    start_proof: list[bytes]
    entries: list[str]
    proof: list[bytes]


class Stopped(Exception):
    def __init__(self, evidence: StopEvidence) -> None:
        super().__init__(evidence.findings[0].message)
        self.evidence = evidence


def file_of(first: Path, proved: bool = True) -> Path:
    return beside(first, ".finding" if proved else ".unproved")


def keep(first: Path, evidence: StopEvidence) -> Path:
    with staged(path := file_of(first, evidence.proved), replace=not evidence.proved) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(evidence)) + b"\n")
    return path


def load(first: Path) -> StopEvidence | None:
    """The finding that stopped this mirror before, if one did."""
    if not os.path.lexists(path := file_of(first)):
        return None
    try:
        return msgspec.json.decode(path.read_bytes(), type=StopEvidence)
    except (ValueError, RecursionError) as error:
        message = f"This mirror stopped at a finding, but {path} cannot be read: {error}."
        raise Damage("mirror_stopped", message) from None
