"""Verifying the log, its key and checkpoint, and checking a dispute file."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TypeVar

from fastapi import Request, Response
from starlette.datastructures import UploadFile

from housebook.audit import anchors, dispute
from housebook.audit.notes import Verifier
from housebook.engine.errors import Refusal
from housebook.present.dispute import checked_lines
from housebook.present.verdict import verdict_lines
from housebook.server import access, jobs
from housebook.server.access import READERS, allow
from housebook.server.console import work
from housebook.server.console.forms import Form
from housebook.server.console.pages import page, see
from housebook.server.replies import download
from housebook.server.visit import acting

T = TypeVar("T")

router = access.router()


async def _read(upload: UploadFile, reader: Callable[[Path], T]) -> T:
    """As a command would read the same file. A refusal names it as the user knows it."""
    with NamedTemporaryFile(prefix="housebook-") as copy:
        copy.write(await upload.read())
        copy.flush()
        try:
            return reader(Path(copy.name))
        except Refusal as refusal:
            raise Refusal(refusal.code, refusal.message.replace(copy.name, str(upload.filename))) from None


async def _key(form: Form) -> Verifier | None:
    return await _read(form.file("key"), anchors.read_key) if form.files("key") else None


async def anchors_of(form: Form) -> tuple[str | None, list[str]]:
    key = await _key(form)
    checkpoints = [await _read(file, anchors.read_checkpoint) for file in form.files("checkpoints")]
    return None if key is None else str(key), checkpoints


@router.get("/evidence")
@allow("admin", *READERS)
async def evidence_page(request: Request) -> Response:
    return _page(request)


def _page(request: Request, sent: Form | None = None) -> Response:
    service, _ = acting(request)
    last, key = service.verification, service.floor.journal.keys.signer().verifier
    lines = [line.strip() for line in verdict_lines(last.result)[1:]] if last else []
    return page(request, "evidence.html", sent, verification=last, lines=lines, key=key)


@router.post("/evidence/verify")
@allow(*READERS)
async def run_verification(request: Request) -> Response:
    (service, by), form = acting(request), await Form.of(request)
    with form:
        await service.verify(by, *await anchors_of(form))
        return see("/evidence")
    return _page(request, form)


@router.post("/evidence/dispute-file")
@allow(*READERS)
async def check_dispute_file(request: Request) -> Response:
    form = await Form.of(request)
    with form:
        key = await _key(form)
        checked = await _read(form.file("file"), lambda path: dispute.check_file(path, key))
        return page(request, "checked.html", checked=checked, lines=list(checked_lines(checked)))
    return _page(request, form)


@router.get("/evidence/key")
@allow("admin", *READERS)
async def save_key(request: Request) -> Response:
    service, _ = acting(request)
    return download(f"{service.floor.journal.keys.signer().verifier}\n", "verifier.pub", "text/plain")


@router.get("/evidence/checkpoint")
@allow("admin", *READERS)
async def save_checkpoint(request: Request) -> Response:
    service, _ = acting(request)
    head = await service.short_job(jobs.checkpoint, service.path)
    return download(head["checkpoint"], f"entries-{head['entries']}.checkpoint", "text/plain")


@router.get("/evidence/digest")
@allow(*READERS)
async def save_digest(request: Request) -> Response:
    service, _ = acting(request)
    return download(
        await service.short_job(work.digest_file, service.path), "digest.json", "application/json"
    )


@router.get("/evidence/checker")
@allow(*READERS)
async def save_checker() -> Response:
    script = files("housebook.audit.standalone").joinpath("check_dispute.py").read_bytes()
    return download(script, "check_dispute.py", "text/plain")
