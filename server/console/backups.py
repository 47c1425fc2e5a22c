"""An admin's page for backups and rollovers."""

import asyncio
import re

from fastapi import Request, Response

from housebook.engine.errors import Refusal
from housebook.floor.backup import backups_in
from housebook.floor.live_rollover import HOLD_SECONDS, MAX_HOLD_SECONDS
from housebook.server import access
from housebook.server.access import allow
from housebook.server.backup_download import backup_download
from housebook.server.console.forms import Form
from housebook.server.console.pages import page, see
from housebook.server.context import current_user

router = access.router()

BACKUPS_SHOWN = 20


@router.get("/backups")
@allow("admin")
async def backups_page(request: Request) -> Response:
    return await _page(request)


async def _page(request: Request, sent: Form | None = None) -> Response:
    service, _ = current_user(request)
    kept = await asyncio.to_thread(backups_in, service.backups)
    return page(
        request,
        "backups.html",
        sent,
        log=service.path,
        folder=service.backups,
        backups=kept[:BACKUPS_SHOWN],
        more=max(len(kept) - BACKUPS_SHOWN, 0),
        earlier_logs=len(service.floor.state.earlier_logs),
        hold=HOLD_SECONDS,
        most=MAX_HOLD_SECONDS,
    )


@router.post("/backups")
@allow("admin")
async def back_up_now(request: Request) -> Response:
    (service, _), form = current_user(request), await Form.of(request)
    with form:
        await service.backup()
        return see("/backups", "backed_up")
    return await _page(request, form)


@router.get("/backups/download")
@allow("admin")
async def save_backup(request: Request) -> Response:
    service, _ = current_user(request)
    return await backup_download(service)


@router.post("/backups/rollover")
@allow("admin")
async def roll_over_now(request: Request) -> Response:
    (service, by), form = current_user(request), await Form.of(request)
    with form:
        if not form.given("understood"):
            raise Refusal("not_confirmed", "Tick the box to roll over. Nothing was changed.")
        if not re.fullmatch("[0-9]{1,9}", wait := form.given("wait") or str(HOLD_SECONDS)):
            raise Refusal("bad_value", f"Give the wait in whole seconds, from 0 to {MAX_HOLD_SECONDS}.")
        await service.roll_over(by, wait=int(wait), request_id=form.request_id)
        return see("/backups", "rolled_over")
    return await _page(request, form)
