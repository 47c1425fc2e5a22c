"""The service's own work, and how to mend it: writing the log, backups and the nightly steps."""

from typing import NamedTuple

from fastapi import Request, Response

from housebook.server import access
from housebook.server.access import READERS, allow
from housebook.server.alerts import UPKEEP
from housebook.server.console.pages import page
from housebook.server.context import context_of
from housebook.server.nightly.schedule import RETRY_SECONDS, Nightly

router = access.router()


class _Step(NamedTuple):
    name: str
    tone: str
    status: str
    tried: str | None


@router.get(UPKEEP)
@allow("admin", *READERS)
async def upkeep_page(request: Request) -> Response:
    """It reads only memory, so that it opens when the disk has failed."""
    service = context_of(request).service
    nightly, saved = service.nightly, service.progress.saved
    tried = {name: step.time for name, step in saved.steps.copy().items()}
    return page(
        request,
        "upkeep.html",
        alerts=[alert for source in service.alerts for alert in source() if alert.link == UPKEEP],
        log=service.path.absolute(),
        register=service.checks.files.folder,
        backups=service.backups.absolute(),
        saved=saved,
        nightly=nightly,
        steps=[_Step(it, *_status(nightly, it), tried.get(it)) for it in nightly.steps] if nightly else [],
        retry_minutes=RETRY_SECONDS // 60,
    )


def _status(nightly: Nightly, step: str) -> tuple[str, str]:
    if nightly.problem(step):
        return "fail", "Failed"
    if nightly.overdue_since(step):
        return "warn", "Overdue"
    if step.startswith("check of") and nightly.is_before_founding(nightly.last_day):
        return "info", "No day to check yet"
    return ("info", "Due") if nightly.first_day(step) else ("pass", "Done")
