"""Who may use which route. That is settled before the route's body is read."""

import hmac
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar, get_args

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute

from housebook.audit.controls.authority import check_role
from housebook.audit.entries import Role, table_of
from housebook.audit.state import refuse
from housebook.engine.errors import Refusal
from housebook.server.guard import OPEN_PATHS
from housebook.server.visit import SAFE_METHODS, Visit, visit_of

F = TypeVar("F", bound=Callable[..., Any])

API = "/api/v1"
EVERYONE: tuple[Role, ...] = get_args(Role)
READERS: tuple[Role, ...] = ("manager", "auditor")


@dataclass(frozen=True)
class Access:
    roles: tuple[Role, ...]  # none, on an open path
    body_bytes: int | None


def allow(*roles: Role, body_bytes: int | None = None) -> Callable[[F], F]:
    """Goes under the router's decorator. A dealer is held to the `{table}` or `{round}` in the path."""

    def mark(endpoint: F) -> F:
        vars(endpoint)["access"] = Access(roles, body_bytes)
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


class GuardedRoute(APIRoute):
    @property
    def access(self) -> Access:
        access: Access | None = vars(self.endpoint).get("access")
        if access is None or bool(access.roles) == (self.path in OPEN_PATHS):
            raise TypeError(f"{self.path} needs @allow: with roles, unless it is an open path.")
        return access

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle, access = super().get_route_handler(), self.access
        takes_json = self.body_field is not None and self.path.startswith(API)
        takes_json &= access.body_bytes is None

        async def guarded(request: Request) -> Response:
            request, visit = _Request(request.scope, request.receive), visit_of(request)
            if access.roles:
                check_role(visit.service.floor.state, visit.user, access.roles, refuse, _table_named(request))
            if request.method in SAFE_METHODS:
                return await handle(request)
            visit.body_bytes = access.body_bytes or visit.body_bytes
            body = await request.body()
            try:
                if access.roles:
                    visit.identify(request)  # again, since a body can be held back until after a revocation
                    await _check_csrf(request, visit)
                if takes_json and body:
                    request.parsed = _parsed(request, body)
                return await handle(request)
            finally:
                await request.close()

        return guarded


def _table_named(request: Request) -> str | None:
    named: dict[str, str] = request.path_params
    return table_of(named["round"]) if "round" in named else named.get("table")


async def _check_csrf(request: Request, visit: Visit) -> None:
    if not visit.csrf:
        return
    sent = request.headers.get("x-csrf-token") or (await request.form()).get("csrf")
    if not (isinstance(sent, str) and sent.isascii() and hmac.compare_digest(sent, visit.csrf)):
        raise Refusal("bad_csrf_token", "That form is out of date. Load the page again, and repeat it.")


def _parsed(request: Request, body: bytes) -> Any:
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise Refusal("not_json", "Send the body as JSON, with `Content-Type: application/json`.")
    try:
        return msgspec.json.decode(body)
    except (ValueError, RecursionError) as error:
        raise Refusal("bad_json", f"The body cannot be read: {error}.") from None
