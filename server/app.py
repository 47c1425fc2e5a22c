"""The application: the routes behind the guard, the clock that runs beside them, and errors as replies."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import quote

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Mount

from housebook.engine.errors import Damage, Refusal, message_of
from housebook.engine.hints import worded
from housebook.present.replies import ErrorDetail, ErrorReply
from housebook.server import api, commands, console
from housebook.server.access import GuardedRoute
from housebook.server.context import context_of, is_command, wants_page
from housebook.server.errors import DAMAGE_HEADER, Wait, status_of
from housebook.server.guard import STATIC, Guard
from housebook.server.replies import Json
from housebook.server.service import Service
from housebook.server.wording import IN_API
from housebook.settings.problems import InvalidRules

MAX_FAULTS_NAMED = 5


def create_app(service: Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        clock = asyncio.create_task(service.run_in_background())
        try:
            yield
        finally:
            clock.cancel()
            with suppress(asyncio.CancelledError):
                await clock

    app = FastAPI(
        lifespan=lifespan,
        openapi_url=None,  # FastAPI's own pages load scripts from other sites
        redirect_slashes=False,
        # Otherwise OTEL_* settings would have it export requests, and the values that failed validation.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        exception_handlers={HTTPException: _http_error, RequestValidationError: _invalid},
    )
    for route in (*api.routes(), *commands.router.routes, *console.routes()):
        if not (isinstance(route, GuardedRoute) or (isinstance(route, Mount) and route.path == STATIC)):
            raise TypeError(f"{route} would have no check of roles. Make it with `access.router`.")
        app.router.routes.append(route)
    commands.all_operations()  # now, since importing them later would hold up the tables
    app.add_middleware(Guard, service, refused, console.SignedOutForms())
    return app


def refused(request: Request, refusal: Refusal) -> Response:
    """JSON for programs, and a page for a browser."""
    status, context = status_of(refusal), context_of(request)
    context.refused = refusal.code
    path = request.scope["path"]
    if not wants_page(request):
        message = refusal.message if is_command(request) else worded(message_of(refusal), IN_API)
        error = ErrorDetail(code=refusal.code, message=message)
        if isinstance(refusal, InvalidRules):
            error["problems"] = list(refusal.problems)
        response: Response = Json(ErrorReply(error=error), status)
    elif refusal.code == "enrolment_needed" and context.csrf and request.method == "GET":
        return RedirectResponse("/second-factor", 303)
    elif refusal.code == "sign_in_needed" and context.form:  # it ended while the form was arriving
        response = console.sign_in_again_page(request)
    elif refusal.code == "sign_in_needed":
        query = request.scope["query_string"].decode("latin-1")
        wanted = quote(path) + (f"?{query}" if query else "") if request.method == "GET" else "/"
        return RedirectResponse("/login" if wanted == "/" else f"/login?next={quote(wanted, safe='')}", 303)
    else:
        response = console.error_page(request, status, refusal)
    if status == 401:
        response.headers["www-authenticate"] = "Bearer"
    if isinstance(refusal, Damage):
        response.headers[DAMAGE_HEADER] = "true"
    if isinstance(refusal, Wait):
        response.headers["retry-after"] = str(refusal.seconds)
    return response


async def _http_error(request: Request, error: HTTPException) -> Response:
    if error.status_code == 404:
        return refused(request, Refusal("not_found", "There is nothing at this address."))
    if error.status_code != 405:
        return refused(request, Refusal("bad_request", f"The request cannot be read: {error.detail}"))
    path = request.scope["path"]
    here = [r for r in request.app.routes if isinstance(r, GuardedRoute) and r.path_regex.match(path)]
    methods = ", ".join(sorted({method for route in here for method in route.methods or ()})) or "GET, HEAD"
    response = refused(request, Refusal("method_not_allowed", f"This address takes {methods}."))
    response.headers["allow"] = methods
    return response


def _fault_text(fault: Mapping[str, Any]) -> str:
    kind, given = fault["type"], fault.get("input")
    if kind == "extra_forbidden":
        return "This name is not known here. /openapi.json lists those that are"
    if kind == "string_type" and type(given) in (int, float):
        return "Write it as a string in quotes, not as a number"
    if kind.endswith("_type") and given is None:
        return "It cannot be null. If it is optional, leave it out"
    return str(fault["msg"])


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    """Names each place and its fault, and never the value, which may be a password."""
    faults = [
        f"{'.'.join(map(str, fault['loc'][1:] or fault['loc']))[:100]}: {_fault_text(fault)}."
        for fault in error.errors()[:MAX_FAULTS_NAMED]
    ]
    return refused(request, Refusal("invalid_request", " ".join(faults)))
