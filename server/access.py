"""Who may use which route. That is settled before the route's body is read."""

import hmac
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar, get_type_hints

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute

from housebook.audit.controls.authority import check_role
from housebook.audit.controls.state import refuse
from housebook.audit.log.entries import Role, table_of
from housebook.engine.errors import Refusal
from housebook.server.context import SAFE_METHODS, RequestContext, context_of
from housebook.server.errors import Wait
from housebook.server.guard import OPEN_PATHS
from housebook.server.operations.base import EVERYONE, READERS, STAFF
from housebook.server.replies import Json

__all__ = ["API", "EVERYONE", "READERS", "STAFF", "GuardedRoute", "allow", "router"]

F = TypeVar("F", bound=Callable[..., Any])

API = "/api/v1"
MAX_UPLOADS = 4  # at once, on one route


@dataclass(frozen=True)
class Access:
    roles: tuple[Role, ...]  # none, on an open path
    body_bytes: int | None
    before_enrolment: bool  # open to one who must still enrol a second factor


def allow(*roles: Role, body_bytes: int | None = None, before_enrolment: bool = False) -> Callable[[F], F]:
    """Goes under the router's decorator. A dealer is held to the `{table}` or `{round}` in the path."""

    def mark(endpoint: F) -> F:
        vars(endpoint)["access"] = Access(roles, body_bytes, before_enrolment)
        return endpoint

    return mark


def router(prefix: str = "", tag: str | None = None) -> APIRouter:
    """Only routes with a tag are in the OpenAPI description."""
    return APIRouter(
        prefix=prefix,
        tags=[tag] if tag else None,
        include_in_schema=bool(tag),
        route_class=GuardedRoute,
        generate_unique_id_function=lambda route: route.name,
    )


class _Request(Request):
    """Python's own parser lets NaN and lone surrogates through, and neither can be logged."""

    parsed: Any = None

    async def json(self) -> Any:
        return self.parsed


def _sending_json(endpoint: Callable[..., Awaitable[object]]) -> Callable[..., Awaitable[Response]]:
    @wraps(endpoint)
    async def send(**values: object) -> Response:
        return Json(await endpoint(**values))

    return send


class GuardedRoute(APIRoute):
    """An endpoint returns a `Response`, or a reply, whose type OpenAPI then takes from its annotation."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        returned = get_type_hints(endpoint).get("return", Response)
        options["response_model"] = None
        self.reply = None if returned is Response else returned
        super().__init__(path, _sending_json(endpoint) if self.reply else endpoint, **options)

    @property
    def access(self) -> Access:
        access: Access | None = vars(self.endpoint).get("access")
        if access is None or bool(access.roles) == (self.path in OPEN_PATHS):
            raise TypeError(f"{self.path} needs @allow: with roles, unless it is an open path.")
        return access

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle, access = super().get_route_handler(), self.access
        is_api = self.path.startswith(API)
        takes_json = is_api and self.body_field is not None and not access.body_bytes
        uploads = 0

        async def with_body(request: _Request, context: RequestContext) -> Response:
            try:
                # An upload is parsed to a temporary file as it comes, and never held whole.
                body = await (request.form() if access.body_bytes else request.body())
                if access.roles:
                    context.form = None if is_api else await request.form()
                    context.identify(request)  # again, since a body can be held back until after a revocation
                    await _check_csrf(request, context)
                if takes_json and isinstance(body, bytes) and body:
                    request.parsed = _parsed(request, body)
                return await handle(request)
            finally:
                await request.close()

        async def guarded(request: Request) -> Response:
            nonlocal uploads
            request, context = _Request(request.scope, request.receive), context_of(request)
            if access.roles:
                if not access.before_enrolment:
                    context.require_enrolled()
                check_role(
                    context.service.floor.state, context.user, access.roles, refuse, _table_named(request)
                )
            if is_api and request.scope["query_string"]:
                _check_query(request, takes_any=bool(self.dependant.query_params))
            if request.method in SAFE_METHODS:
                return await handle(request)
            if not access.body_bytes:
                return await with_body(request, context)
            if uploads >= MAX_UPLOADS:
                raise Wait("busy", f"{MAX_UPLOADS} uploads are already under way. Try again shortly.", 10)
            context.body_bytes, uploads = access.body_bytes, uploads + 1
            try:
                return await with_body(request, context)
            finally:
                uploads -= 1

        return guarded


def _check_query(request: Request, takes_any: bool) -> None:
    """What is ignored would mislead: a second `table`, say, or a `request_id` outside the body."""
    if not takes_any:
        raise Refusal("invalid_request", "This address takes no query string.")
    if len(request.query_params.multi_items()) > len(request.query_params):
        raise Refusal("invalid_request", "Give each name in the query string once.")


def _table_named(request: Request) -> str | None:
    named: dict[str, str] = request.path_params
    return table_of(named["round"]) if "round" in named else named.get("table")


async def _check_csrf(request: Request, context: RequestContext) -> None:
    if not context.csrf:
        return
    sent = request.headers.get("x-csrf-token") or (await request.form()).get("csrf")
    if not (isinstance(sent, str) and sent.isascii() and hmac.compare_digest(sent, context.csrf)):
        raise Refusal("bad_csrf_token", "That form is out of date, so nothing was done.")


def _parsed(request: Request, body: bytes) -> Any:
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise Refusal("not_json", "Send the body as JSON, with `Content-Type: application/json`.")
    try:
        return msgspec.json.decode(body)
    except (ValueError, RecursionError) as error:
        raise Refusal("bad_json", f"The body cannot be read: {error}.") from None
