"""The service's end of a command: it signs in and runs operations. `operations/wire.py` has the format."""

import asyncio
import importlib
import pkgutil
from collections.abc import Iterator
from functools import cache
from itertools import chain

import msgspec
from fastapi import Request, Response
from starlette.responses import PlainTextResponse, StreamingResponse

from housebook.engine.errors import Refusal
from housebook.server import access, operations
from housebook.server.access import allow
from housebook.server.context import call_of, context_of
from housebook.server.operations import wire
from housebook.server.operations.base import EVERYONE, Operation
from housebook.server.replies import Json

router = access.router()


class _SignIn(msgspec.Struct, forbid_unknown_fields=True):
    user: str
    password: str
    code: str | None = None


@cache
def all_operations() -> dict[str, wire.AnyOperation]:
    found: dict[str, wire.AnyOperation] = {}
    for module in pkgutil.iter_modules(operations.__path__, f"{operations.__name__}."):
        for value in vars(importlib.import_module(module.name)).values():
            if isinstance(value, Operation) and found.setdefault(value.name, value) is not value:
                raise TypeError(f"Two operations are called {value.name}.")
    return found


@router.get(wire.PROOF)
@allow()
async def prove_to_command(request: Request, challenge: str) -> Response:
    service = context_of(request).service
    return PlainTextResponse(service.announcement.address.proof(challenge, service.path))


@router.post(wire.SIGN_IN)
@allow()
async def sign_command_in(request: Request) -> Response:
    try:
        given = msgspec.json.decode(await request.body(), type=_SignIn)
    except (ValueError, RecursionError):
        raise Refusal("invalid_request", f"The sign-in cannot be read. {wire.SAME_RELEASE}") from None
    cookie = Response()
    session = await context_of(request).service.sessions.sign_in(
        request, cookie, given.user, given.password, given.code, "command"
    )
    return Json({"csrf": session.csrf}, headers={"set-cookie": cookie.headers["set-cookie"]})


@router.post(wire.SIGN_OUT)
@allow(*EVERYONE, before_enrolment=True)
async def sign_command_out(request: Request) -> Response:
    response = Json({})
    context_of(request).service.sessions.sign_out(request, response)
    return response


@router.post(wire.RUN + "/{operation}")
@allow(*EVERYONE, before_enrolment=True)  # each operation has its own roles
async def run_operation(request: Request, operation: str) -> Response:
    found = all_operations().get(operation)
    if found is None:
        raise Refusal("not_found", f"The service does not have this command. {wire.SAME_RELEASE}")
    if not found.before_enrolment:
        context_of(request).require_enrolled()
    call = call_of(request)
    found.check_role(call)  # before the request is parsed
    with call.cleanup:  # unless the reply takes the spools over
        reply = await found(call, **wire.decode_request(found, await request.body(), call.is_local))
        chunks = wire.encode_reply(reply)
        first = await asyncio.to_thread(next, chunks, b"")
        spools = call.cleanup.pop_all()

    def body() -> Iterator[bytes]:
        with spools:
            yield from chain([first], chunks)

    return StreamingResponse(body(), media_type="application/octet-stream")
