"""Checking a spreadsheet of rounds that were dealt elsewhere."""

import asyncio
import shutil
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple
from uuid import uuid4

from fastapi import Request, Response
from starlette.datastructures import ImmutableMultiDict

from housebook.engine.errors import Refusal
from housebook.engine.notation import LANGUAGES
from housebook.games.table import GAMES, game_of
from housebook.reconcile.columns import COLUMNS
from housebook.reconcile.report import ImportOptions, mapped_columns
from housebook.server import access, jobs
from housebook.server.access import READERS, allow
from housebook.server.console import reconcile_job
from housebook.server.console.editor import rules_at_tables, rules_named
from housebook.server.console.forms import Form
from housebook.server.console.pages import page, see
from housebook.server.context import MAX_UPLOAD_BYTES, current_user
from housebook.server.replies import download

router = access.router()

MAX_RESULTS_KEPT = 10  # for each user

_HINTS = {
    "ambiguous_amount": "Choose the decimal mark under “How the file is written”.",
    "ambiguous_date": "Choose the order of dates under “How the file is written”.",
    "bad_card": "If the cards are in another language, choose it under “How the file is written”.",
    "bad_header": "Give your own headings under “How the file is written”.",
    "exchange_ambiguous": "Say how many in a column called exchanged.",
    "meter_needed": "Give it in a column called meter.",
}


class _Kept(NamedTuple):
    result: reconcile_job.Reconciled
    typed: list[tuple[str, str]]  # the form, to check another file in the same way


def _kept(request: Request) -> dict[str, _Kept]:
    """The user's latest results by id, oldest first. An uploaded file itself is never kept."""
    if not hasattr(request.app.state, "reconciled"):
        request.app.state.reconciled = {}
    kept: dict[str, _Kept] = request.app.state.reconciled.setdefault(current_user(request)[1], {})
    return kept


def _find(request: Request, id: str) -> _Kept:
    if id not in (kept := _kept(request)):
        raise Refusal(
            "not_found",
            f"Your last {MAX_RESULTS_KEPT} results are kept until the service stops, and this is not one. "
            "Upload the file again.",
        )
    return kept[id]


def _reading(form: Form) -> ImportOptions:
    typed = [f"{name}={heading}" for name in COLUMNS if (heading := form.given(f"column_{name}"))]
    return ImportOptions(
        form.choice("lang", {"": "en"} | {language: language for language in LANGUAGES}),
        mapped_columns(typed + [pair for pair in form.text("columns").split(";") if pair.strip()]),
        form.given("sheet"),
        form.choice("decimal_mark", {"": None, "point": ".", "comma": ","}),
        form.choice("dates", {"": None, "day-first": "day-first", "month-first": "month-first"}),
        form.choice("signs", {"": False, "reversed": True}),
    )


@router.get("/reconcile")
@allow(*READERS)
async def reconcile_page(request: Request, id: str = "") -> Response:
    if not id:
        return await _page(request)
    result, typed = _find(request, id)
    return await _page(request, Form("/reconcile", ImmutableMultiDict(typed)), result, id)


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
            now = service.calendar.shown(service.floor.journal.now)
            sent = reconcile_job.Upload(Path(copy.name), str(upload.filename), by, now)
            result = await service.job(reconcile_job.reconcile, rules, sent, reading, _HINTS)
        id, kept = uuid4().hex, _kept(request)
        kept[id] = _Kept(result, [item for item in form.values.multi_items() if isinstance(item[1], str)])
        if len(kept) > MAX_RESULTS_KEPT:
            del kept[next(iter(kept))]
        return see(f"/reconcile?id={id}")  # an address of its own, to which the browser can go back
    return await _page(request, form)


async def _page(
    request: Request, sent: Form | None = None, result: reconcile_job.Reconciled | None = None, id: str = ""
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
        others={other: kept.result for other, kept in reversed(_kept(request).items()) if other != id},
        choices=choices,
        columns=COLUMNS,
        hints=_HINTS,
    )


@router.get("/reconcile/findings")
@allow(*READERS)
async def save_findings(request: Request, id: str = "") -> Response:
    result = _find(request, id).result
    name = f"reconciliation_{Path(result.shown['file']).stem[:60]}_{result.time[:10]}.csv"
    return download(result.csv, name, "text/csv")
