"""Checking a spreadsheet of rounds that were dealt elsewhere."""

import asyncio
import shutil
from pathlib import Path
from tempfile import NamedTemporaryFile
from uuid import uuid4

from fastapi import Request, Response

from housebook.engine.errors import Refusal
from housebook.engine.notation import LANGUAGES
from housebook.games.table import GAMES, game_of
from housebook.reconcile.columns import COLUMNS, REQUIRED
from housebook.reconcile.report import ImportOptions
from housebook.server import access, jobs
from housebook.server.access import READERS, allow
from housebook.server.console import work
from housebook.server.console.editor import rules_at_tables, rules_named
from housebook.server.console.forms import Form
from housebook.server.console.pages import page
from housebook.server.context import MAX_UPLOAD_BYTES, current_user
from housebook.server.replies import download

router = access.router()

_HINTS = {
    "ambiguous_amount": "Choose the decimal mark under “How the file is written”.",
    "ambiguous_date": "Choose the order of dates under “How the file is written”.",
    "bad_card": "If the cards are in another language, choose it under “How the file is written”.",
    "bad_header": "Give your own headings under “How the file is written”.",
    "exchange_ambiguous": "Say how many in a column called exchanged.",
    "meter_needed": "Give it in a column called meter.",
}


def _kept(request: Request) -> dict[str, tuple[str, bytes]]:
    """The id and the CSV of each user's last findings. The uploaded file itself is never kept."""
    if not hasattr(request.app.state, "findings"):
        request.app.state.findings = {}
    kept: dict[str, tuple[str, bytes]] = request.app.state.findings
    return kept


def _reading(form: Form) -> ImportOptions:
    return ImportOptions(
        form.choice("lang", {"": "en"} | {language: language for language in LANGUAGES}),
        {name: heading for name in COLUMNS if (heading := form.given(f"column_{name}"))},
        form.given("sheet"),
        form.choice("decimal_mark", {"": None, "point": ".", "comma": ","}),
        form.choice("dates", {"": None, "day-first": "day-first", "month-first": "month-first"}),
    )


@router.get("/reconcile")
@allow(*READERS)
async def reconcile_page(request: Request) -> Response:
    return await _page(request)


@router.post("/reconcile")
@allow(*READERS, body_bytes=MAX_UPLOAD_BYTES)
async def reconcile_upload(request: Request) -> Response:
    (service, by), form = current_user(request), await Form.of(request)
    with form:
        upload, reading = form.file("file"), _reading(form)
        rules = await rules_named(service, form.text("rules"))
        with NamedTemporaryFile(prefix="housebook-") as copy:
            await asyncio.to_thread(lambda: shutil.copyfileobj(upload.file, copy))
            copy.flush()
            name = str(upload.filename)
            result = await service.job(work.reconcile, rules, Path(copy.name), name, reading, _HINTS)
        id = uuid4().hex
        _kept(request)[by] = id, result.csv
        return await _page(request, form, result=result, id=id)
    return await _page(request, form)


async def _page(
    request: Request, sent: Form | None = None, result: work.Reconciled | None = None, id: str = ""
) -> Response:
    service, _ = current_user(request)
    stored = await service.transact(lambda: dict(service.floor.state.rules))
    now = await rules_at_tables(service)
    usable = {digest: rules for digest, rules in stored.items() if game_of(rules).settles_hands}
    tables = {
        digest: f"{', '.join(name for name, held in now.items() if held[0] == digest)}: {rules.name}"
        for digest, rules in now.values()
        if digest in usable
    }
    shipped = await service.short_job(jobs.shipped_rules)
    choices = {
        "In force at a table": tables,
        "Others in this log": {h: f"{it.name} ({h[:12]})" for h, it in usable.items() if h not in tables},
        "Shipped": {it["name"]: it["name"] for it in shipped if GAMES[it["game"]].play.settles_hands},
    }
    return page(
        request,
        "reconcile.html",
        sent,
        result=result,
        id=id,
        choices=choices,
        columns=COLUMNS,
        required=REQUIRED,
        hints=_HINTS,
    )


@router.get("/reconcile/findings")
@allow(*READERS)
async def save_findings(request: Request, id: str = "") -> Response:
    kept, content = _kept(request).get(current_user(request)[1], (None, b""))
    if kept != id:
        raise Refusal("not_found", "Only your latest findings are kept. Upload the file again.")
    return download(content, "findings.csv", "text/csv")
