"""A compliance check: running one, reading it, and the pack for an inspector."""

import asyncio
from functools import cache

from fastapi import Request, Response
from starlette.datastructures import ImmutableMultiDict

from housebook.audit.chain.reader import Logs
from housebook.audit.log import times
from housebook.compliance.profile import shipped_profile, shipped_profiles
from housebook.compliance.register.records import PACK, ComplianceCheck
from housebook.compliance.result import STATUSES, Compliance
from housebook.engine.errors import Damage, Refusal
from housebook.engine.rules import Rules
from housebook.present.compliance import checks as compliance
from housebook.present.compliance.reply import compliance_json
from housebook.server import access, check_jobs, check_runs
from housebook.server.access import READERS, allow
from housebook.server.check_jobs import ComplyRequest
from housebook.server.console import page_jobs
from housebook.server.console.evidence import anchors_of
from housebook.server.console.forms import Form
from housebook.server.console.pages import page, see
from housebook.server.console.reports import usual_periods
from housebook.server.context import call_of, current_user
from housebook.server.operations import checks
from housebook.server.replies import download
from housebook.server.service import Service

router = access.router()


@cache
def _profiles() -> list[tuple[str, str]]:
    return [(name, shipped_profile(name).title) for name in shipped_profiles()]


@router.get("/compliance")
@allow(*READERS)
async def compliance_page(request: Request, run: int | None = None) -> Response:
    return await _page(request, await Form.of(request), run)


async def _page(request: Request, form: Form, run: int | None = None) -> Response:
    """The form starts from the check on show, so that another can be run for the same period."""
    service, _ = current_user(request)
    standing, shown, damage = service.checks.standing, None, None
    last = next(reversed(standing.latest.values()), None) if run is None else _kept(service, run)
    try:
        shown = await _as_it_stands(service, last.id) if last else None
    except Damage as found:  # another check can still be run
        damage = found
    typed = {
        name: value for name, value in form.values.items() if name != "run" and form.is_at("/compliance")
    }
    if shown and not form.refusal:
        asked = {"profile": shown.profile.name, **_days(service, shown)}
        form.values = ImmutableMultiDict(asked | typed)
    first, *figures, final = compliance.RETURN_HEADINGS
    return page(
        request,
        "checks.html",
        form,
        last=last,
        shown=shown,
        damage=damage,
        standing=standing,
        calendar=service.calendar,
        typed=bool(typed),
        failures=[it for it in standing.failed_checks if it != last],
        profiles=await asyncio.to_thread(_profiles),
        headings=[first, *((heading, "figure") for heading in figures), final],
        periods=usual_periods(service),
        statuses=STATUSES,
        present=compliance,
        compliance_json=compliance_json,
    )


@router.post("/compliance")
@allow(*READERS)
async def run_check(request: Request) -> Response:
    (service, by), form = current_user(request), await Form.of(request)
    with form:
        period = form.given("from"), form.given("to"), None
        await service.job(page_jobs.require_returns, await service.transact(lambda: _rules_in_play(service)))
        key, checkpoints, policy, lag = await anchors_of(service, form)
        asked = ComplyRequest(form.text("profile"), *period, key, checkpoints, policy, lag, chain=True)
        return see(f"/compliance?run={(await check_runs.comply(service, by, asked)).id}")
    return await _page(request, form)


@router.post("/checks/{check}/sign-offs/{requirement}")
@allow(*checks.sign_off.roles)
async def sign_off_manual_check(request: Request, check: int, requirement: str) -> Response:
    form = await Form.of(request)
    with form:
        period = form.given("from"), form.given("to"), None
        await checks.sign_off(
            call_of(request), check, requirement, form.text("note"), *period, form.request_id
        )
        return see(f"/compliance?run={check}#{requirement}")
    return await _page(request, form, check)


def _rules_in_play(service: Service) -> list[Rules]:
    """Of the tables that are not closed. Older rules were mostly analysed while they were in play."""
    state = service.floor.state
    digests = {table.tenure.rules for table in state.tables.values() if table.status != "closed"}
    return [state.rules[digest] for digest in sorted(digests)]


def _kept(service: Service, id: int) -> ComplianceCheck:
    if not isinstance(run := service.checks.check(id), ComplianceCheck):
        raise Refusal("no_such_check", f"Check {id} is a verification, and no compliance check.")
    return run


async def _as_it_stands(service: Service, id: int) -> Compliance:
    register, run = service.checks, _kept(service, id)
    return await asyncio.to_thread(lambda: check_runs.as_it_stands(register, register.result(run)))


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
async def return_plot(request: Request, run: int = 0, game: int = 0, narrow: bool = False) -> Response:
    service, _ = current_user(request)
    games = compliance.plotted_returns(await _as_it_stands(service, run))
    if not 0 <= game < len(games):
        raise Refusal("not_found", "That check has no such plot.")
    plot = await service.short_job(page_jobs.return_plot, games[game][0], narrow)
    return download(plot, "return.svg", "image/svg+xml", inline=True)


@router.get("/compliance/page")
@allow(*READERS)
async def printable_check(request: Request, run: int = 0) -> Response:
    service, _ = current_user(request)
    result = await _as_it_stands(service, run)
    text = await service.short_job(compliance.page, result)
    return download(text, f"{_file_name(service, result, 'compliance')}.html", "text/html", inline=True)


@router.get("/compliance/pack")
@allow(*READERS)
async def save_pack(request: Request, run: int = 0) -> Response:
    service, _ = current_user(request)
    register, kept, result = service.checks, _kept(service, run), await _as_it_stands(service, run)
    if PACK in kept.files and result == await asyncio.to_thread(register.result, kept):
        pack = await asyncio.to_thread(register.content, kept, PACK)
    else:  # a sign-off or a failed verification has come since
        logs, earlier = Logs.of(service.path, whole=True), check_runs.earlier_checks(register)
        pack = await service.job(check_jobs.evidence_pack, logs, result, earlier)
    return download(pack, f"{_file_name(service, result, 'evidence')}.zip", "application/zip")
