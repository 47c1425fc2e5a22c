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


def anchors_of(asked: VerifyRequest | ComplyRequest) -> list[str]:
    """What a run is held to, written so that the same anchor is always the same text."""
    keys = asked.keys if isinstance(asked, VerifyRequest) else [] if asked.key is None else [asked.key]
    anchors = [*(str(key_from(key)) for key in keys), *map(checkpoint_from, asked.checkpoints)]
    if witnessing := Witnessing.of(asked.policy, asked.max_lag):
        anchors.append(str(witnessing))
    return anchors


def paths_of(logs: Logs) -> Sequence[Path]:
    return files_to_verify(logs.paths) if logs.whole else logs.paths


def verify(logs: Logs, asked: VerifyRequest, progress: Progress) -> list[Verdict]:
    from housebook.audit.verification.verify import verify_logs

    keys, checkpoints = list(map(key_from, asked.keys)), list(map(checkpoint_from, asked.checkpoints))
    return verify_logs(
        paths_of(logs), keys, checkpoints, progress, None, Witnessing.of(asked.policy, asked.max_lag)
    )


def comply(logs: Logs, asked: ComplyRequest, progress: Progress) -> "Compliance":
    from housebook.compliance.comply import ComplyOptions, comply
    from housebook.compliance.profile import own_profile, shipped_profile

    options = ComplyOptions(
        shipped_profile(asked.profile) if asked.own_profile is None else own_profile(asked.own_profile),
        asked.start,
        asked.end,
        asked.day,
        None if asked.key is None else key_from(asked.key),
        list(map(checkpoint_from, asked.checkpoints)),
        witnessing=Witnessing.of(asked.policy, asked.max_lag),
    )
    return comply(logs, options, progress)


def evidence_pack(logs: Logs, result: "Compliance", earlier_checks: bytes | None) -> bytes:
    from housebook.compliance.evidence import gather_evidence
    from housebook.present.compliance.pack import evidence_pack

    return evidence_pack(gather_evidence(logs, result), earlier_checks)
