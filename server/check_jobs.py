"""Verifications and compliance checks as they are asked for, and their work in a worker's process."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from housebook.audit.chain.earlier_logs import files_to_verify
from housebook.audit.chain.reader import Logs
from housebook.audit.log.anchors import checkpoint_from, key_from
from housebook.audit.verification.verdict import Verdict
from housebook.audit.verification.witnessing import Witnessing

if TYPE_CHECKING:
    from housebook.compliance.result import Compliance

Progress = Callable[[int, int], None] | None


class VerifyRequest(NamedTuple):
    """Keys, checkpoints and a witness policy are the text of those that were kept elsewhere."""

    keys: Sequence[str] = ()
    checkpoints: Sequence[str] = ()
    policy: str | None = None
    max_lag: int | None = None
    chain: bool = False  # the other logs of the casino too


class ComplyRequest(NamedTuple):
    """As it was typed. The profile is a shipped one or the text of `own_profile`, and never a path."""

    profile: str
    start: str | None = None
    end: str | None = None
    day: str | None = None
    key: str | None = None
    checkpoints: Sequence[str] = ()
    policy: str | None = None
    max_lag: int | None = None
    chain: bool = False
    own_profile: str | None = None


def anchors_of(request: VerifyRequest | ComplyRequest) -> list[str]:
    """What a run is held to, written so that the same anchor is always the same text."""
    keys = (
        request.keys if isinstance(request, VerifyRequest) else [] if request.key is None else [request.key]
    )
    anchors = [*(str(key_from(key)) for key in keys), *map(checkpoint_from, request.checkpoints)]
    if witnessing := Witnessing.of(request.policy, request.max_lag):
        anchors.append(str(witnessing))
    return anchors


def paths_of(logs: Logs) -> Sequence[Path]:
    return files_to_verify(logs.paths) if logs.whole else logs.paths


def verify(logs: Logs, request: VerifyRequest, progress: Progress) -> list[Verdict]:
    from housebook.audit.verification.verify import verify_logs

    keys, checkpoints = list(map(key_from, request.keys)), list(map(checkpoint_from, request.checkpoints))
    return verify_logs(
        paths_of(logs), keys, checkpoints, progress, None, Witnessing.of(request.policy, request.max_lag)
    )


def comply(logs: Logs, request: ComplyRequest, progress: Progress) -> "Compliance":
    from housebook.compliance.comply import ComplyOptions, comply
    from housebook.compliance.profile import own_profile, shipped_profile

    options = ComplyOptions(
        shipped_profile(request.profile) if request.own_profile is None else own_profile(request.own_profile),
        request.start,
        request.end,
        request.day,
        None if request.key is None else key_from(request.key),
        list(map(checkpoint_from, request.checkpoints)),
        witnessing=Witnessing.of(request.policy, request.max_lag),
    )
    return comply(logs, options, progress)


def evidence_pack(logs: Logs, result: "Compliance", earlier_checks: bytes | None) -> bytes:
    from housebook.compliance.evidence import gather_evidence
    from housebook.present.compliance.pack import evidence_pack

    return evidence_pack(gather_evidence(logs, result), earlier_checks)
