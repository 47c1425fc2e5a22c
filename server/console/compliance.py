"""A compliance check: running one, reading it, and the pack for an inspector."""

import asyncio
from functools import cache

from fastapi import Request, Response

from housebook.compliance.profile import shipped_profile, shipped_profiles
from housebook.compliance.result import STATUSES, Compliance
from housebook.engine.errors import Refusal
from housebook.present.compliance import checks as compliance
from housebook.server import access, jobs
from housebook.server.access import READERS, allow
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
async def compliance_page(request: Request) -> Response:
    return await _page(request, await Form.of(request))


async def _page(request: Request, form: Form) -> Response:
    service, _ = current_user(request)
    first, *figures, last = compliance.RETURN_HEADINGS
    return page(
        request,
        "checks.html",
        form,
        last=service.compliance,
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
        await service.comply(
            by, jobs.ComplyRequest(form.text("profile"), *period, *await anchors_of(service, form))
        )
        return see("/compliance")
    return await _page(request, form)


def _result(service: Service, run: str) -> Compliance:
    """`run` names the check that the page showed, so that nobody is handed the files of another."""
    if service.compliance is None or service.compliance.time != run:
        raise Refusal("not_found", "That check is no longer the latest. Open Compliance, and run it again.")
    return service.compliance.result


@router.get("/compliance/plot")
@allow(*READERS)
async def return_plot(request: Request, run: str = "", game: int = 0) -> Response:
    service, _ = current_user(request)
    games = compliance.plotted_returns(_result(service, run))
    if not 0 <= game < len(games):
        raise Refusal("not_found", "That check has no such plot.")
    plot = await service.short_job(work.return_plot, games[game])
    return download(plot, "return.svg", "image/svg+xml", inline=True)


@router.get("/compliance/page")
@allow(*READERS)
async def printable_check(request: Request, run: str = "") -> Response:
    service, _ = current_user(request)
    text = await service.short_job(compliance.page, _result(service, run))
    return download(text, "compliance.html", "text/html", inline=True)


@router.get("/compliance/pack")
@allow(*READERS)
async def save_pack(request: Request, run: str = "") -> Response:
    service, _ = current_user(request)
    result = _result(service, run)
    pack = await service.job(jobs.evidence_pack, service.path, result)
    return download(pack, f"evidence-{result.profile.name}.zip", "application/zip")
