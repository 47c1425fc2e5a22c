"""Whether the service is well, what it offers, and who is asking."""

import asyncio
from functools import lru_cache
from typing import Annotated, TypedDict

from fastapi import FastAPI, Request, Response
from msgspec import Meta

from housebook.audit.log.entries import Mode, Role
from housebook.engine.errors import Refusal
from housebook.server import access
from housebook.server.access import API, STAFF, allow
from housebook.server.api.description import describe
from housebook.server.context import context_of
from housebook.server.replies import Json

router = access.router(tag="Service")


class HealthReply(TypedDict):
    ok: bool


class CallerReply(TypedDict):
    user: str
    role: Role
    tables: list[str]
    origin: Annotated[str, Meta(description="The log's own name.")]
    mode: Mode


@router.get("/healthz")
@allow()
async def health(request: Request) -> HealthReply:
    """Answers 200 while the log can be written, and 503 from a failed write until it is open again."""
    if context_of(request).service.trouble:
        raise Refusal("write_failed", "The log cannot be written. The service's own log says why.")
    return {"ok": True}


@router.get("/openapi.json", include_in_schema=False)
@allow()
async def openapi(request: Request) -> Response:
    return Response(await asyncio.to_thread(_description, request.app), media_type=Json.media_type)


@lru_cache(maxsize=1)
def _description(app: FastAPI) -> bytes:
    return bytes(Json(describe(app.routes)).body)


@router.get(f"{API}/me")
@allow(*STAFF)
async def who_am_i(request: Request) -> CallerReply:
    """The user that the token acts as, and the log that is served."""
    context = context_of(request)
    state = context.service.floor.state
    return {
        "user": context.user,
        "role": state.users[context.user].role,
        "tables": list(state.users[context.user].tables),
        "origin": context.service.floor.journal.keys.origin,
        "mode": "test" if state.is_test else "live",
    }
