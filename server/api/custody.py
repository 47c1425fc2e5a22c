"""Backups and rollovers while tables play. The service names every file."""

from fastapi import Request, Response
from pydantic import Field

from housebook.floor.live_rollover import HOLD_SECONDS, MAX_HOLD_SECONDS
from housebook.present.office.backup import BackupReply, backup_json
from housebook.present.office.rollover import RolloverReply, rollover_json
from housebook.server import access
from housebook.server.access import API, allow
from housebook.server.api.description import file_reply
from housebook.server.api.requests import NO_ID, Write
from housebook.server.backup_download import backup_download
from housebook.server.context import current_user

router = access.router(API, "Backups")


class RolloverRequest(Write):
    wait: float = Field(
        default=HOLD_SECONDS,
        ge=0,
        le=MAX_HOLD_SECONDS,
        description="The most seconds for which new rounds are held while the open ones finish.",
    )


@router.post("/backups")
@allow("admin")
async def make_backup(request: Request, body: Write = NO_ID) -> BackupReply:
    """Keep a verified copy of the log in the service's backup folder. Each request makes another."""
    service, _ = current_user(request)
    return backup_json(await service.backup())


@router.get("/backup", response_class=Response, responses=file_reply("The copy.", "application/vnd.sqlite3"))
@allow("admin")
async def download_backup(request: Request) -> Response:
    """A verified copy of the log, made now. It holds no private key and no password."""
    service, _ = current_user(request)
    return await backup_download(service)


@router.post("/rollovers")
@allow("admin")
async def make_rollover(request: Request, body: RolloverRequest = RolloverRequest()) -> RolloverReply:  # noqa: B008
    """Close the log and go on in a new one, with a new key. Round numbers, tokens and cursors go on.

    If a round is still open after `wait` seconds, nothing changes, and `round_open` names its table.
    """
    service, by = current_user(request)
    return rollover_json(*await service.roll_over(by, wait=body.wait, request_id=body.request_id))
