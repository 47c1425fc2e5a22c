"""Verifications and compliance checks: running them, and the register in which they are kept."""

from pathlib import Path
from typing import Annotated, NamedTuple

from msgspec import Meta

from housebook.audit.log.entries import MAX_REQUEST_CHARACTERS, Role
from housebook.compliance.register.records import PACK, ComplianceCheck
from housebook.engine.errors import Refusal
from housebook.floor import inputs
from housebook.present.compliance import checks as compliance
from housebook.present.compliance import register as kept
from housebook.present.compliance.register import AcknowledgementReply, KeptChecksReply, KeptResultReply
from housebook.present.compliance.reply import ComplianceReply, SignOffReply, compliance_json, sign_off_json
from housebook.server import check_runs
from housebook.server.check_jobs import ComplyRequest, VerifyRequest
from housebook.server.check_runs import VerifyRun
from housebook.server.operations.base import READERS, Call, maintains, reads
from housebook.server.operations.local import LocalHost


class ComplyReply(NamedTuple):
    id: int | None
    reply: ComplianceReply
    page: str | None
    pack: bytes | None
    no_pack: tuple[str, str] | None  # a refusal's code and message. The result is given all the same


def _signed_in_user(call: Call, roles: tuple[Role, ...]) -> str:
    if isinstance(host := call.host, LocalHost):
        from housebook.floor.check_register import sign_in_beside

        by = sign_in_beside(host.path, host.key_file, host.sign_in, roles)
        host.checks.files.require_original()
        return by
    return call.by


@maintains(*READERS)
async def keep_verification(call: Call, request: VerifyRequest, paths: list[Path]) -> VerifyRun:
    return await check_runs.verify(call.host, _signed_in_user(call, READERS), request, paths, call.progress)


@maintains(*READERS)
async def keep_compliance_check(
    call: Call, request: ComplyRequest, paths: list[Path], page: bool, pack: bool
) -> ComplyReply:
    return await _comply(call, _signed_in_user(call, READERS), request, paths, page, pack)


@reads(*READERS)
async def read_compliance(
    call: Call, request: ComplyRequest, paths: list[Path], page: bool, pack: bool
) -> ComplyReply:
    """For one who has the file and has not signed in, so that nothing is written beside it."""
    return await _comply(call, call.by, request, paths, page, pack)


async def _comply(
    call: Call, by: str, request: ComplyRequest, paths: list[Path], page: bool, pack: bool
) -> ComplyReply:
    made = await check_runs.comply(call.host, by, request, paths, call.progress, wants_pack=pack)
    return ComplyReply(
        made.id,
        compliance_json(made.answer),
        await call.host.short_job(compliance.page, made.shown) if page else None,
        made.pack if pack else None,
        (made.no_pack.code, made.no_pack.message) if made.no_pack else None,
    )


@reads(*READERS)
async def list_checks(
    call: Call,
    limit: Annotated[int, Meta(ge=1)],
    after: str | None = None,
    kind: kept.Kind | None = None,
    profile: str | None = None,
    latest: bool = False,
    audit: bool = False,
) -> KeptChecksReply:
    """The records of the page are compared with their files. With `audit`, so is every record and pack."""
    if after is not None and not (after.isascii() and after.isdigit() and len(after) < 10):
        raise Refusal("bad_cursor", f"{after[:40]!r} is not a cursor. Use the one from the page before.")
    register = call.host.checks
    runs = kept.newest_first(
        register.standing, None if after is None else int(after), limit + 1, kind, profile, latest
    )
    await (call.host.write(register.audit) if audit else call.host.write(register.confirm, runs))
    return {
        "items": [kept.kept_check_json(run, register.standing) for run in runs[:limit]],
        "next": str(runs[limit - 1].id) if len(runs) > limit else None,
        "damage": register.damage,
        "intact": not register.unacknowledged_damage,
    }


@reads(*READERS)
async def kept_result(call: Call, id: int) -> KeptResultReply:
    register = call.host.checks
    run = register.check(id)
    about = kept.kept_check_json(run, register.standing)
    if not isinstance(run, ComplianceCheck):
        verdicts = await call.host.write(register.verdicts, run)
        return {**about, "verdicts": verdicts, "compliance": None, "sign_offs": []}
    result = await call.host.write(register.result, run)
    signed = register.standing.signed_for(result.profile, result.period)
    return {
        **about,
        "verdicts": result.verdicts or [result.verdict],
        "compliance": compliance_json(result),
        "sign_offs": [sign_off_json(it, result.period, result.made) for it in signed],
    }


@reads(*READERS)
async def kept_pack(call: Call, id: int) -> bytes:
    register = call.host.checks
    return await call.host.write(register.content, register.check(id), PACK)


@maintains(*READERS)
async def sign_off(
    call: Call,
    id: int,
    requirement: str,
    note: str,
    start: str | None = None,
    end: str | None = None,
    day: str | None = None,
    request_id: str | None = None,
) -> SignOffReply:
    by, host = _signed_in_user(call, READERS), call.host
    period = host.calendar.period(start, end, day) if start or end or day else None
    record = await host.write(
        host.checks.sign_off, by, id, requirement, inputs.reason(note), period, _request_id(request_id)
    )
    return sign_off_json(record.signed, record.signed.period, record.time)


@maintains("manager")
async def acknowledge(
    call: Call, id: int | None, reason: str, request_id: str | None = None
) -> AcknowledgementReply:
    by, host = _signed_in_user(call, ("manager",)), call.host
    record = await host.write(host.checks.acknowledge, by, id, inputs.reason(reason), _request_id(request_id))
    return kept.acknowledgement_json(record)


def _request_id(given: str | None) -> str | None:
    if given is not None and not (0 < len(given) <= MAX_REQUEST_CHARACTERS and given.isprintable()):
        message = f"A request id is 1 to {MAX_REQUEST_CHARACTERS} printable characters, such as a UUID."
        raise Refusal("bad_request_id", message)
    return given
