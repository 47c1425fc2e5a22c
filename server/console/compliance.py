"""A compliance check: running one, reading it, and the pack for an inspector."""

import asyncio
from dataclasses import replace
from functools import cache

from fastapi import Request, Response
from starlette.datastructures import ImmutableMultiDict

from housebook.audit.log import times
from housebook.compliance.profile import shipped_profile, shipped_profiles
from housebook.compliance.result import STATUSES, Compliance
from housebook.engine.errors import Refusal
from housebook.engine.rules import Rules
from housebook.present.compliance import checks as compliance
from housebook.server import access, jobs
from housebook.server.access import READERS, allow
from housebook.server.check_runs import CheckRun
from housebook.server.console import work
from housebook.server.console.evidence import anchors_of
from housebook.server.console.forms import Form
from housebook.server.console.pages import page, see
from housebook.server.console.reports import usual_periods
from housebook.server.context import current_user
from housebook.server.replies import download
from housebook.server.service import Service

router = access.router()


@cache
def _profiles() -> list[tuple[str, str]]:
    return [(name, shipped_profile(name).title) for name in shipped_profiles()]


@router.get("/compliance")
@allow(*READERS)
async def compliance_page(request: Request, run: str | None = None) -> Response:
    return await _page(request, await Form.of(request), run)


async def _page(request: Request, form: Form, run: str | None = None) -> Response:
    """The form starts from the check on show, so that another can be run for the same period."""
    service, _ = current_user(request)
    shown, typed = _run(service, run) if run else service.compliance, {**form.values}
    typed.pop("run", None)
    if shown and not form.refusal:
        asked = {"profile": shown.result.profile.name, **_days(service, shown.result)}
        form.values = ImmutableMultiDict(asked | typed)
    first, *figures, last = compliance.RETURN_HEADINGS
    return page(
        request,
        "checks.html",
        form,
        last=shown,
        typed=bool(typed),
        failures=[it for it in service.checks.failures if shown and it.time != shown.time],
        profiles=await asyncio.to_thread(_profiles),
        headings=[first, *((heading, "figure") for heading in figures), last],
        periods=usual_periods(service),
        statuses=STATUSES,
        present=compliance,
    )


@router.post("/compliance")
@allow(*READERS)
async def run_check(request: Request) -> Response:
    (service, by), form = current_user(request), await Form.of(request)
    with form:
        period = form.given("from"), form.given("to"), None
        await service.job(work.require_returns, await service.transact(lambda: _rules_in_play(service)))
        key, checkpoints, policy, lag = await anchors_of(service, form)
        asked = jobs.ComplyRequest(form.text("profile"), *period, key, checkpoints, policy, lag)
        await service.comply(by, asked)
        return see("/compliance")
    return await _page(request, form)


def _rules_in_play(service: Service) -> list[Rules]:
    """Of the tables that are not closed. Older rules were mostly analysed while they were in play."""
    state = service.floor.state
    digests = {table.tenure.rules for table in state.tables.values() if table.status != "closed"}
    return [state.rules[digest] for digest in sorted(digests)]


def _run(service: Service, time: str) -> CheckRun[Compliance]:
    """`time` names the check that the page showed, so that nobody is handed the files of another."""
    for run in (service.checks.latest, *service.checks.failures):
        if run and run.time == time:
            return replace(run, result=service.as_it_stands(run.result))
    raise Refusal("not_found", "That check is no longer the latest. Open Compliance, and run it again.")


def _days(service: Service, result: Compliance) -> dict[str, str]:
    """The first and last gaming day of its period, as the form has them."""
    (start, end), day_of = result.period, service.calendar.gaming_day
    return {
        "from": str(day_of(start)) if start else "",
        "to": str(day_of(times.stamp_ms(times.milliseconds(end) - 1))) if end else "",
    }


def _file_name(service: Service, result: Compliance, kind: str) -> str:
    period = "_".join(f"{side}-{day}" for side, day in _days(service, result).items() if day)
    return f"{kind}-{result.profile.name}_{period or f'whole-log-{service.calendar.gaming_day(result.made)}'}"


@router.get("/compliance/plot")
@allow(*READERS)
async def return_plot(request: Request, run: str = "", game: int = 0, narrow: bool = False) -> Response:
    service, _ = current_user(request)
    games = compliance.plotted_returns(_run(service, run).result)
    if not 0 <= game < len(games):
        raise Refusal("not_found", "That check has no such plot.")
    plot = await service.short_job(work.return_plot, games[game][0], narrow)
    return download(plot, "return.svg", "image/svg+xml", inline=True)


@router.get("/compliance/page")
@allow(*READERS)
async def printable_check(request: Request, run: str = "") -> Response:
    service, _ = current_user(request)
    result = _run(service, run).result
    text = await service.short_job(compliance.page, result)
    return download(text, f"{_file_name(service, result, 'compliance')}.html", "text/html", inline=True)


@router.get("/compliance/pack")
@allow(*READERS)
async def save_pack(request: Request, run: str = "") -> Response:
    service, _ = current_user(request)
    result = _run(service, run).result
    pack = await service.job(jobs.evidence_pack, service.path, result)
    return download(pack, f"{_file_name(service, result, 'evidence')}.zip", "application/zip")
