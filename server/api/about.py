"""Whether the service is well, what it offers, and who is asking."""

from fastapi import Request, Response

from housebook.engine.errors import Refusal
from housebook.server import access
from housebook.server.access import API, EVERYONE, allow
from housebook.server.replies import Json
from housebook.server.visit import visit_of

router = access.router(tag="Service")


@router.get("/healthz")
@allow()
async def health(request: Request) -> Response:
    """Answers 200 while the log can be written, and 503 from a failed write until it is open again."""
    if visit_of(request).service.trouble:
        raise Refusal("write_failed", "The log cannot be written. The service's own log says why.")
    return Json({"ok": True})


@router.get(f"{API}/me")
@allow(*EVERYONE)
async def who_am_i(request: Request) -> Response:
    """The user that the token acts as, and the log that is served."""
    visit = visit_of(request)
    state = visit.service.floor.state
    return Json(
        {
            "user": visit.user,
            "role": visit.role,
            "tables": state.users[visit.user].tables,
            "origin": visit.service.floor.journal.keys.origin,
            "mode": "test" if state.is_test else "live",
        }
    )
