"""Running a verification or a compliance check, and keeping it, for a command, a route or the night."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from housebook.audit.chain.reader import Logs
from housebook.audit.log import times
from housebook.audit.log.findings import Finding
from housebook.audit.log.times import Calendar
from housebook.audit.verification.verdict import Verdict
from housebook.compliance.overruling import overruled
from housebook.compliance.register.records import Verification
from housebook.compliance.register.register import Register
from housebook.compliance.result import Compliance
from housebook.engine.errors import Refusal, message_of
from housebook.present.compliance.register import kept_check_json
from housebook.present.replies import as_plain
from housebook.server import check_jobs
from housebook.server.check_jobs import ComplyRequest, Progress, VerifyRequest
from housebook.server.operations.base import Host

# `verify` refuses these, and of our own log they are damage.
_UNREADABLE = ("no_log", "not_a_log", "cannot_read")


class VerifyRun(NamedTuple):
    id: int
    verdicts: list[Verdict]


class ComplyRun(NamedTuple):
    id: int | None  # None if it was not kept
    answer: Compliance  # to what was asked, with warnings of what other runs found
    shown: Compliance  # for a page or a pack
    pack: bytes | None
    no_pack: Refusal | None  # why, if one was wanted


async def verify(
    host: Host, by: str, request: VerifyRequest, paths: Sequence[Path] = (), progress: Progress = None
) -> VerifyRun:
    began, register, anchors = times.now(), host.checks, check_jobs.anchors_of(request)
    try:
        verdicts = await host.job(check_jobs.verify, _logs(host, paths, request.chain), request, progress)
    except Refusal as refusal:
        await _keep_if_unreadable(host, paths, by, began, refusal)
        raise
    await host.write(register.audit)
    kept = await host.write(register.keep_verification, by, began, anchors, verdicts)
    warnings = _warnings(register, kept.id)
    return VerifyRun(kept.id, [*verdicts[:-1], _warned(verdicts[-1], warnings)])


async def comply(
    host: Host,
    by: str,
    request: ComplyRequest,
    paths: Sequence[Path] = (),
    progress: Progress = None,
    *,
    wants_pack: bool = True,
) -> ComplyRun:
    """It is kept, with its pack, if anybody ran it. One who only reads the file is nobody."""
    began, logs, anchors = times.now(), _logs(host, paths, request.chain), check_jobs.anchors_of(request)
    try:
        result = await host.job(check_jobs.comply, logs, request, progress)
    except Refusal as refusal:
        await _keep_if_unreadable(host, paths, by, began, refusal)
        raise
    register, shown, failures = host.checks if by else _register_if_any(host), result, []
    if register:
        await host.write(register.catch_up)
        result = replace(result, sign_offs=register.standing.signed_for(result.profile, result.period))
        # Its own verification may clear a failure, which must then not be on its pack.
        failures = register.failures_after(anchors, result.verdicts or [result.verdict])
        shown = await host.write(_overruled_by, register, failures, result)
    id, pack, no_pack = None, None, None
    if by or wants_pack:
        try:
            pack = await host.job(
                check_jobs.evidence_pack, logs, shown, earlier_checks(register) if register else None
            )
        except Refusal as refusal:
            no_pack = refusal
    if register:
        if by:
            id = (await host.write(register.keep_compliance_check, by, began, anchors, result, pack)).id
        result = replace(result, verdict=_warned(result.verdict, _warnings(register, id, failures)))
    return ComplyRun(id, result, shown, pack, no_pack)


def _register_if_any(host: Host) -> Register | None:
    """A copy of a log seldom has one beside it, and may be too damaged to say which would be its own."""
    with suppress(Refusal):
        if host.checks.files.folder.is_dir():
            return host.checks
    return None


def as_it_stands(register: Register, result: Compliance) -> Compliance:
    """With later sign-offs. No page or pack may call a log sound while a failed verification stands."""
    result = replace(result, sign_offs=register.standing.signed_for(result.profile, result.period))
    return _overruled_by(register, register.standing.failed_verifications, result)


def earlier_checks(register: Register) -> bytes | None:
    """For a pack: every failure so far, what became of it, and the register's last record."""
    standing = register.standing
    if not (standing.records or register.damage):
        return None
    told = {
        "last_record": {"id": register.head.id, "sha256": register.head.digest},
        "damage": register.damage,
        "checks_kept": len(standing.checks),
        "failures": [kept_check_json(run, standing) for run in reversed(standing.checks) if not run.ok],
    }
    return f"{json.dumps(as_plain(told), indent=2)}\n".encode()


def _logs(host: Host, paths: Sequence[Path], chain: bool) -> Logs:
    return Logs(tuple(paths or [host.path]), chain)


async def _keep_if_unreadable(
    host: Host, paths: Sequence[Path], by: str, began: str, refusal: Refusal
) -> None:
    if by and refusal.code in _UNREADABLE and {it.resolve() for it in paths} <= {host.path.resolve()}:
        finding = Finding(refusal.code, None, None, message_of(refusal))
        failed = Verdict(log=str(host.path), findings=[finding])
        await host.write(host.checks.keep_verification, by, began, (), [failed])


def _overruled_by(register: Register, failures: Sequence[Verification], result: Compliance) -> Compliance:
    for failed in failures[:1]:
        when = Calendar(result.timezone).shown(failed.time)
        result = overruled(
            result, f"The verification that {failed.by} ran at {when}", register.findings(failed)
        )
    return result


def _warnings(
    register: Register, id: int | None, failures: Sequence[Verification] | None = None
) -> list[Finding]:
    """A reply answers what was asked, and warns of what another run found."""
    said = [
        (
            "earlier_failure",
            f"Check {run.id}, which {run.by} ran, did not verify, and this one does not clear it.",
        )
        for run in (register.standing.failed_verifications if failures is None else failures)
        if run.id != id and register.standing.stands(run.id)
    ]
    said += [
        ("checks_altered", f"In the register of checks: {it}") for it in register.unacknowledged_damage[:1]
    ]
    if id and register.trouble:
        said.append(("check_not_saved", f"{register.trouble} This check is lost if that lasts until a stop."))
    return [Finding(code, None, None, message) for code, message in said]


def _warned(verdict: Verdict, warnings: list[Finding]) -> Verdict:
    return replace(verdict, warnings=[*warnings, *verdict.warnings])
