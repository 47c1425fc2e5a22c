"""Kept checks and sign-offs, as replies and as lines."""

from bisect import bisect_left
from itertools import islice
from typing import Annotated, Literal, TypedDict

from msgspec import Meta

from housebook.audit.log.times import Calendar, Period
from housebook.audit.verification.verdict import Verdict
from housebook.compliance.register.records import (
    PACK,
    Acknowledged,
    CheckedLog,
    ComplianceCheck,
    Verification,
)
from housebook.compliance.register.standing import Standing
from housebook.compliance.result import Status
from housebook.present.compliance.checks import period_words
from housebook.present.compliance.reply import ComplianceReply, PeriodReply, ProfileReply, SignOffReply

Kind = Literal["verify", "comply"]


class AcknowledgementReply(TypedDict):
    check: Annotated[int | None, Meta(description="Null if it answers damage to the register itself.")]
    by: str
    time: str
    reason: str


class KeptCheckReply(TypedDict):
    id: Annotated[int, Meta(description="Sign-offs and acknowledgements take numbers from the same series.")]
    kind: Kind
    ok: bool
    by: Annotated[str, Meta(description="A user, or `house` for the nightly work.")]
    time: Annotated[str, Meta(description="When it began.")]
    origin: str
    entries: int
    root: Annotated[str | None, Meta(description="Of the signed head. Null if none could be read.")]
    logs: Annotated[list[CheckedLog], Meta(description="Each log that it verified. The last is `origin`.")]
    anchored: Annotated[bool, Meta(description="It was held to a key, checkpoint or policy from elsewhere.")]
    profile: ProfileReply | None
    period: PeriodReply
    counts: dict[Status, int] | None
    pack_sha256: str | None
    stands: Annotated[bool, Meta(description="A failure that is neither cleared nor acknowledged.")]
    acknowledged: AcknowledgementReply | None


class KeptChecksReply(TypedDict):
    items: list[KeptCheckReply]
    next: Annotated[str | None, Meta(description="Send it as `after` for older ones. Null after the oldest.")]
    damage: Annotated[list[str], Meta(description="Records that are missing or altered, and so not listed.")]
    intact: Annotated[bool, Meta(description="False while any of that damage is not acknowledged.")]


class KeptResultReply(KeptCheckReply):
    verdicts: list[Verdict]
    compliance: Annotated[ComplianceReply | None, Meta(description="As it was then.")]
    sign_offs: Annotated[list[SignOffReply], Meta(description="For its profile and period, up to now.")]


def acknowledgement_json(record: Acknowledged) -> AcknowledgementReply:
    return {"check": record.check, "by": record.by, "time": record.time, "reason": record.reason}


def kept_check_json(run: Verification, standing: Standing) -> KeptCheckReply:
    check, head = run if isinstance(run, ComplianceCheck) else None, run.logs[-1]
    answer, (start, end) = standing.acknowledgements.get(run.id), check.period if check else Period()
    profile: ProfileReply | None = None
    if check:
        profile = {
            "name": check.profile.name,
            "title": check.profile.title,
            "shipped": check.profile.file_digest is None,
        }
    return {
        "id": run.id,
        "kind": "comply" if check else "verify",
        "ok": run.ok,
        "by": run.by,
        "time": run.time,
        "origin": head.origin,
        "entries": head.entries,
        "root": head.root,
        "logs": run.logs,
        "anchored": bool(run.anchors),
        "profile": profile,
        "period": {"from": start, "to": end},
        "counts": check.counts if check else None,
        "pack_sha256": run.files.get(PACK),
        "stands": not run.ok and standing.stands(run.id),
        "acknowledged": acknowledgement_json(answer) if answer else None,
    }


def newest_first(
    standing: Standing, before: int | None, limit: int, kind: Kind | None, profile: str | None, latest: bool
) -> list[Verification]:
    """With `latest`, only each profile's latest result, the latest verification, and failures that stand."""
    runs = standing.checks
    if latest:
        shown = [*standing.latest.values(), *standing.failed_checks, *standing.failed_verifications]
        shown += islice((it for it in reversed(runs) if not isinstance(it, ComplianceCheck)), 1)
        runs = [run for _, run in sorted({it.id: it for it in shown}.items())]
    end = len(runs) if before is None else bisect_left(runs, before, key=lambda run: run.id)

    def is_wanted(run: Verification) -> bool:
        if isinstance(run, ComplianceCheck):
            return kind != "verify" and (profile is None or profile.lower() == run.profile.name.lower())
        return kind != "comply" and profile is None

    return list(islice(filter(is_wanted, (runs[n] for n in reversed(range(end)))), limit))


def subject(check: KeptCheckReply, calendar: Calendar) -> str:
    if not (profile := check["profile"]):
        return "Verification" + ", anchored" * check["anchored"]
    own = "" if profile["shipped"] else " (own file)"
    whole = "the whole chain of logs" if check["logs"][1:] else "the whole log"
    return f"{profile['name']}{own}, {period_words(check['period'], calendar, whole)}"


def outcome(check: KeptCheckReply) -> str:
    if check["ok"]:
        return "no check failed" if check["profile"] else "verified"
    if answer := check["acknowledged"]:
        return f"failed, acknowledged by {answer['by']}"
    return "FAILED" if check["stands"] else "failed, and run again since"
