"""Checking a spreadsheet of rounds that were dealt elsewhere."""

from functools import partial
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from fastapi import Request, Response
from starlette.datastructures import ImmutableMultiDict

from housebook.engine.errors import Refusal
from housebook.engine.notation import LANGUAGES
from housebook.floor.sheet_recording import RecordOptions
from housebook.games.table import GAMES, game_of
from housebook.present.disputes.reconciliation import hints_by_code
from housebook.reconcile.columns import COLUMNS, RECORDING_COLUMNS
from housebook.reconcile.report import DECIMAL_MARKS, ImportOptions, mapped_columns
from housebook.server import access, jobs
from housebook.server.access import READERS, allow
from housebook.server.console import reconcile_job
from housebook.server.console.editor import rules_at_tables, rules_named
from housebook.server.console.forms import Form
from housebook.server.console.pages import page, see
from housebook.server.context import MAX_UPLOAD_BYTES, call_of, current_user
from housebook.server.operations import about, sheets
from housebook.server.replies import download
from housebook.server.uploads import temporary_copy
from housebook.server.wording import IN_CONSOLE

router = access.router()

MAX_RESULTS_KEPT = 10  # for each user

_HINTS = hints_by_code(IN_CONSOLE, recording=False)
_RECORDING_HINTS = hints_by_code(IN_CONSOLE, recording=True)


class _KeptResult(NamedTuple):
    result: reconcile_job.ReconcileResult
    typed: list[tuple[str, str]]  # the form, to check another file in the same way


def _kept(request: Request) -> dict[str, _KeptResult]:
    """The user's latest results by id, oldest first. An uploaded file itself is never kept."""
    if not hasattr(request.app.state, "reconciled"):
        request.app.state.reconciled = {}
    kept: dict[str, _KeptResult] = request.app.state.reconciled.setdefault(current_user(request)[1], {})
    return kept


def _find(request: Request, id: str) -> _KeptResult:
    if id not in (kept := _kept(request)):
        raise Refusal(
            "not_found",
            f"Your last {MAX_RESULTS_KEPT} results are kept until the service stops, and this is not one. "
            "Upload the file again.",
        )
    return kept[id]


def _import_options(form: Form) -> ImportOptions:
    names = COLUMNS + RECORDING_COLUMNS * bool(form.given("action"))
    typed = [f"{name}={heading}" for name in names if (heading := form.given(f"column_{name}"))]
    return ImportOptions(
        form.choice("lang", {"": "en"} | {language: language for language in LANGUAGES}),
        mapped_columns(typed + [pair for pair in form.text("columns").split(";") if pair.strip()]),
        form.given("sheet"),
        form.choice("decimal_mark", {"": None, **DECIMAL_MARKS}),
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
        upload, import_options = form.file("file"), _import_options(form)
        record_options = _record_options(form)
        async with temporary_copy(upload) as copy:
            now = service.calendar.shown(service.floor.journal.now)
            sent = reconcile_job.Upload(copy, str(upload.filename), by, now)
            if record_options:
                result = await _record(request, sent, import_options, record_options)
            else:
                rules = await rules_named(service, form.text("rules"))
                result = await service.job(reconcile_job.reconcile, rules, sent, import_options, _HINTS)
        id, kept = uuid4().hex, _kept(request)
        kept[id] = _KeptResult(
            result, [item for item in form.values.multi_items() if isinstance(item[1], str)]
        )
        if len(kept) > MAX_RESULTS_KEPT:
            del kept[next(iter(kept))]
        return see(f"/reconcile?id={id}")  # an address of its own, to which the browser can go back
    return await _page(request, form)


def _record_options(form: Form) -> RecordOptions | None:
    if not form.given("action"):
        return None
    if not (table := form.given("table")):
        raise Refusal("invalid_request", "Choose the table at which to record the rounds.")
    return RecordOptions(
        table,
        form.given("sheet_table"),
        form.choice("numbers", {"": False, "daily": True}),
        form.choice("differing", {"": False, "skip": True}),
        form.choice("action", {"record": False, "try": True}),
    )


async def _record(
    request: Request, sent: reconcile_job.Upload, import_options: ImportOptions, record_options: RecordOptions
) -> reconcile_job.ReconcileResult:
    (service, _), call = current_user(request), call_of(request)
    periods = await sheets.rules_for_recording(call, record_options.table)
    clock = await about.log_calendar(call)
    sheet = await service.job(
        reconcile_job.read_to_record, sent, periods, clock, import_options, record_options
    )
    recorded = await sheets.record_sheet(sheet, record_options, partial(sheets.take_rounds, call))
    # Not a job, which could be refused as busy now that the rounds are in the log.
    return await service.in_reader(reconcile_job.result_of, sheet.report, sent, _RECORDING_HINTS, recorded)


async def _page(
    request: Request,
    sent: Form | None = None,
    result: reconcile_job.ReconcileResult | None = None,
    id: str = "",
) -> Response:
    service, _ = current_user(request)
    stored = await service.transact(lambda: dict(service.floor.state.rules))
    by_hand = await service.transact(
        lambda: sorted(name for name, it in service.floor.state.hand_tables.items() if it)
    )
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
        recording_columns=RECORDING_COLUMNS,
        by_hand=[(name, name) for name in by_hand],
        hints=_HINTS,
        refusal_hints=_RECORDING_HINTS,
    )


@router.get("/reconcile/findings")
@allow(*READERS)
async def save_findings(request: Request, id: str = "") -> Response:
    result = _find(request, id).result
    name = f"reconciliation_{Path(result.shown['file']).stem[:60]}_{result.time[:10]}.csv"
    return download(result.csv, name, "text/csv")
