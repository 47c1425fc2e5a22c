"""Whether the service is well, what it offers, and who is asking."""

import asyncio
from functools import lru_cache

from fastapi import FastAPI, Request, Response

from housebook.engine.errors import Refusal
from housebook.server import access
from housebook.server.access import API, EVERYONE, allow
from housebook.server.api import shapes
from housebook.server.api.description import describe
from housebook.server.replies import Json
from housebook.server.visit import visit_of

router = access.router(tag="Service")


@router.get("/healthz", response_model=shapes.Health)
@allow()
async def health(request: Request) -> Response:
    """Answers 200 while the log can be written, and 503 from a failed write until it is open again."""
    if visit_of(request).service.trouble:
        raise Refusal("write_failed", "The log cannot be written. The service's own log says why.")
    return Json({"ok": True})


@router.get("/openapi.json", include_in_schema=False)
@allow()
async def openapi(request: Request) -> Response:
    return Response(await asyncio.to_thread(_description, request.app), media_type=Json.media_type)


@lru_cache(maxsize=1)
def _description(app: FastAPI) -> bytes:
    return bytes(Json(describe(app.routes)).body)


@router.get(f"{API}/me", response_model=shapes.Caller)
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
