"""What every request passes first. Only the open paths get further without a sign-in or a token."""

import asyncio
import re
import time
import traceback
from collections.abc import Callable
from contextlib import suppress

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from housebook.engine.errors import Refusal
from housebook.floor.logging import logger
from housebook.server.context import MAX_BODY_BYTES, SAFE_METHODS, RequestContext, is_cross_site, wants_page
from housebook.server.operations import wire
from housebook.server.service import Service

OPEN_PATHS = ("/healthz", "/openapi.json", "/login", wire.PROOF, wire.SIGN_IN)
STATIC = "/static"
BODY_SECONDS = 30  # of silence in the middle of a body

_HEADERS = {
    b"content-security-policy": b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    b"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",
    b"cache-control": b"no-store",
}
_TLS_HEADERS = _HEADERS | {b"strict-transport-security": b"max-age=31536000"}
_TOKEN = re.compile(r"(hb_[0-9a-f]{12}_)\w+")


class Guard:
    def __init__(
        self,
        app: ASGIApp,
        service: Service,
        refuse: Callable[[Request, Refusal], Response],
        signed_out: ASGIApp,
    ) -> None:
        """`signed_out` answers the console's own forms when they come with no sign-in."""
        self._app, self._service, self._refuse, self._signed_out = app, service, refuse, signed_out
        self._log = logger().bind()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return None
        began, request = time.perf_counter(), Request(scope)
        context = scope["housebook.context"] = RequestContext(self._service)
        status: int | None = None

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, own = message["status"], message.get("headers", ())
                standing = (_TLS_HEADERS if scope.get("scheme") == "https" else _HEADERS).copy()
                for name, _ in own:
                    standing.pop(name, None)
                message["headers"] = [*own, *standing.items(), (b"x-request-id", context.id.encode())]
            await send(message)

        try:
            app = self._app if _admit(request, context) else self._signed_out
            await app(scope, _limited(request, context, receive), send_with_headers)
        except ClientDisconnect:
            context.refused = "disconnected"
        except Exception as error:
            if not isinstance(error, Refusal):
                # Formatted here, since structlog's own default shows local variables, and so secrets.
                self._log.error("fault", id=context.id, exception=traceback.format_exc())
                error = Refusal(
                    "fault", f"A fault in Housebook. The service's log has it under {context.id}."
                )
            if status is None:
                await self._refuse(request, error)(scope, receive, send_with_headers)
        finally:
            if context.refused:
                self._service.metrics.refusals.labels(context.refused).inc()
            self._log.info(
                "request",
                id=context.id,
                method=scope["method"],
                path=_TOKEN.sub(r"\1", scope["path"][:200]),  # the query can name a player, so it is left out
                status=status,
                code=context.refused,
                user=context.user or None,
                client=scope["client"][0] if scope.get("client") else None,
                ms=round(1000 * (time.perf_counter() - began), 1),
            )


def _admit(request: Request, context: RequestContext) -> bool:
    """False for a form of our own pages whose sign-in has ended. Anything else that may not pass raises."""
    path = request.scope["path"]
    is_open = path in OPEN_PATHS or path.startswith(f"{STATIC}/")
    if is_open:
        with suppress(Refusal):
            context.identify(request)
    else:
        try:
            context.identify(request)
        except Refusal as refusal:
            is_own_form = request.method == "POST" and wants_page(request) and not is_cross_site(request)
            if is_own_form and refusal.code == "sign_in_needed":
                return False
            raise
        context.body_bytes = MAX_BODY_BYTES
    if (is_open or context.csrf) and request.method not in SAFE_METHODS and is_cross_site(request):
        raise Refusal("cross_site", "That was sent from another site's page, so it was not done.")
    return True


def _limited(request: Request, context: RequestContext, receive: Receive) -> Receive:
    """A route may change the limit before it reads. A body with no declared length is counted as it comes."""
    received, whole = 0, False

    def check(size: int) -> None:
        if size > context.body_bytes:
            raise Refusal("body_too_large", f"The limit for this request is {context.body_bytes:,} bytes.")

    async def limited() -> Message:
        nonlocal received, whole
        if whole:
            return await receive()
        check(int(request.headers.get("content-length", 0)))
        try:
            async with asyncio.timeout(BODY_SECONDS):
                message = await receive()
        except TimeoutError:
            raise Refusal("body_too_slow", f"Nothing more arrived for {BODY_SECONDS} seconds.") from None
        received += len(message.get("body", b""))
        whole = not message.get("more_body")
        check(received)
        return message

    return limited
