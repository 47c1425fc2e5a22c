"""Verifying the log, its key and checkpoint, and checking a dispute file."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress

from fastapi import Request, Response

from housebook.audit.disputes.dispute_file import checker_script
from housebook.audit.log.policy import Policy, policy_from
from housebook.audit.verification.verdict import Verdict
from housebook.compliance.register.records import Verification
from housebook.engine.errors import Damage, Refusal
from housebook.present.disputes.checker_page import plain_checker_page
from housebook.present.disputes.found import short_origin
from housebook.present.verdict import detail_lines
from housebook.server import access, check_runs
from housebook.server.access import READERS, allow
from housebook.server.check_jobs import VerifyRequest
from housebook.server.console import page_jobs
from housebook.server.console.forms import Form
from housebook.server.console.pages import page, see
from housebook.server.context import call_of, current_user
from housebook.server.operations.anchors import signed_head, verifier_key
from housebook.server.replies import download
from housebook.server.service import Service

router = access.router()


async def _uploaded(form: Form, name: str) -> list[page_jobs.UploadedFile]:
    return [page_jobs.UploadedFile(str(file.filename), await file.read()) for file in form.files(name)]


async def _policy_of(form: Form) -> Policy | None:
    return next((policy_from(file.content, file.name) for file in await _uploaded(form, "policy")), None)


async def anchors_of(service: Service, form: Form) -> tuple[str | None, list[str], str | None, int | None]:
    """The key, the checkpoints, a witness policy and its lag."""
    keys, checkpoints = await _uploaded(form, "key"), await _uploaded(form, "checkpoints")
    key, notes = (
        await service.short_job(page_jobs.read_anchors, keys, checkpoints)
        if keys or checkpoints
        else (None, [])
    )
    policy, lag = await _policy_of(form), form.given("max_lag")
    if lag and not re.fullmatch("[0-9]{1,9}", lag):
        raise Refusal("bad_value", "The lag is a whole number of seconds, such as 3600.")
    return key, notes, policy.text if policy else None, int(lag) if lag else None


@router.get("/evidence")
@allow("admin", *READERS)
async def evidence_page(request: Request) -> Response:
    return await _page(request)


async def _page(request: Request, sent: Form | None = None) -> Response:
    service, _ = current_user(request)
    standing, key = service.checks.standing, service.floor.journal.keys.signer().verifier
    latest = standing.checks[-1:]
    failures = [run for run in standing.failed_verifications if run not in latest]
    shown = {
        "failures": failures,
        "verification": next(iter(latest), None),
        "verdicts": await asyncio.to_thread(_verdicts, service, [*failures, *latest]),
        "detail_lines": detail_lines,
    }
    return page(
        request,
        "evidence.html",
        sent,
        key=key,
        witnesses=service.cosigner and service.cosigner.status(),
        **shown,
    )


def _verdicts(service: Service, runs: Sequence[Verification]) -> dict[int, list[Verdict]]:
    """A result whose file is damaged has none, and Floor says so."""
    found: dict[int, list[Verdict]] = {}
    for run in runs:
        with suppress(Damage):
            found[run.id] = service.checks.verdicts(run)
    return found


@router.post("/evidence/verify")
@allow(*READERS)
async def run_verification(request: Request) -> Response:
    (service, by), form = current_user(request), await Form.of(request)
    with form:
        key, checkpoints, policy, lag = await anchors_of(service, form)
        # A policy is for the current log, since earlier ones may be older than its witnesses.
        asked = VerifyRequest([key] if key else [], checkpoints, policy, lag, chain=policy is None)
        await check_runs.verify(service, by, asked)
        return see("/evidence")
    return await _page(request, form)


@router.post("/evidence/dispute-file")
@allow(*READERS)
async def check_dispute_file(request: Request) -> Response:
    (service, _), form = current_user(request), await Form.of(request)
    with form:
        file = page_jobs.UploadedFile(str(form.file("file").filename), await form.file("file").read())
        checked = await service.short_job(
            page_jobs.check_dispute_file, file, await _uploaded(form, "key"), await _policy_of(form)
        )
        return page(request, "checked.html", **checked)
    return await _page(request, form)


@router.get("/evidence/key")
@allow("admin", *READERS)
async def save_key(request: Request, origin: str | None = None) -> Response:
    if origin is not None:
        key = (await verifier_key(call_of(request), origin))["key"]
        return download(f"{key}\n", f"verifier-{short_origin(key)}.pub", "text/plain")
    service, _ = current_user(request)
    return download(f"{service.floor.journal.keys.signer().verifier}\n", "verifier.pub", "text/plain")


@router.get("/evidence/checkpoint")
@allow("admin", *READERS)
async def save_checkpoint(request: Request, witnessed: bool = False) -> Response:
    head = await signed_head(call_of(request), witnessed)
    return download(head["checkpoint"], f"entries-{head['entries']}.checkpoint", "text/plain")


@router.get("/evidence/digest")
@allow(*READERS)
async def save_digest(request: Request) -> Response:
    service, _ = current_user(request)
    return download(
        await service.short_job(page_jobs.digest_file, service.path), "digest.json", "application/json"
    )


@router.get("/evidence/checker")
@allow(*READERS)
async def save_checker(request: Request) -> Response:
    if "html" in request.query_params:
        return download(plain_checker_page(), "check.html", "text/html")
    return download(checker_script(), "check_dispute.py", "text/plain")
