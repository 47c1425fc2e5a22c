"""The list of kept checks, and a manager's answer to a failure."""

from fastapi import Request, Response

from housebook.engine.errors import Damage
from housebook.present.compliance import register as kept
from housebook.present.verdict import detail_lines
from housebook.server import access
from housebook.server.access import READERS, allow
from housebook.server.console.forms import Form
from housebook.server.console.pages import page, see
from housebook.server.context import call_of, current_user
from housebook.server.operations import checks
from housebook.server.replies import download

router = access.router()

PAGE_CHECKS = 50


@router.get("/checks")
@allow(*READERS)
async def checks_page(request: Request, after: str | None = None) -> Response:
    return await _list_page(request, after)


async def _list_page(request: Request, after: str | None = None, sent: Form | None = None) -> Response:
    listed = await checks.list_checks(call_of(request), PAGE_CHECKS, after)
    return page(request, "checks_list.html", sent, listed=listed, after=after, kept=kept)


@router.get("/checks/{check}")
@allow(*READERS)
async def check_page(request: Request, check: int) -> Response:
    return await _page(request, check)


async def _page(request: Request, id: int, sent: Form | None = None) -> Response:
    """It opens even if the result's file is damaged, so that the failure can still be answered."""
    register = current_user(request)[0].checks
    about, verdicts, damage = kept.kept_check_json(register.check(id), register.standing), [], None
    try:
        verdicts = (await checks.kept_result(call_of(request), id))["verdicts"]
    except Damage as found:
        damage = found
    shown = {"check": about, "verdicts": verdicts, "damage": damage, "detail_lines": detail_lines}
    return page(request, "check_kept.html", sent, kept=kept, **shown)


@router.get("/checks/{check}/pack")
@allow(*READERS)
async def save_kept_pack(request: Request, check: int) -> Response:
    return download(await checks.kept_pack(call_of(request), check), f"check-{check}.zip", "application/zip")


@router.post("/checks/{check}/acknowledge")
@allow(*checks.acknowledge.roles)
async def answer_failure(request: Request, check: int) -> Response:
    form = await Form.of(request)
    with form:
        await checks.acknowledge(call_of(request), check, form.text("reason"), form.request_id)
        return see(f"/checks/{check}")
    return await _page(request, check, form)


@router.post("/register/acknowledge")
@allow(*checks.acknowledge.roles)
async def answer_damage(request: Request) -> Response:
    form = await Form.of(request)
    with form:
        await checks.acknowledge(call_of(request), None, form.text("reason"), form.request_id)
        return see("/checks")
    return await _list_page(request, None, form)
