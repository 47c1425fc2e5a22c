"""What answers a form whose sign-in has ended: it signs the person in again, and keeps what they typed."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from housebook.engine.errors import Refusal
from housebook.server.access import MAX_UPLOADS
from housebook.server.console.forms import Form
from housebook.server.console.pages import page, see
from housebook.server.console.unsent import SIGN_IN_FIELDS, unsent_form
from housebook.server.context import MAX_BODY_BYTES, context_of


class SignedOutForms:
    """No route is reached from here. Anyone can send these, so only a few are read at once."""

    def __init__(self) -> None:
        self._reading = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            response = await self._answer(request)
        finally:
            await request.close()
        await response(scope, receive, send)

    async def _answer(self, request: Request) -> Response:
        context = context_of(request)
        context.refused = "sign_in_needed"
        if not await self._read(request):
            return sign_in_again_page(request)
        if unsent_form(request) is None:
            return see("/login")
        form = await Form.of(request)
        if SIGN_IN_FIELDS[0] in form.values:
            with form:
                return await _signed_in_again(request, *map(form.text, SIGN_IN_FIELDS))
        return sign_in_again_page(request, form)

    async def _read(self, request: Request) -> bool:
        if self._reading >= MAX_UPLOADS:
            return False
        context = context_of(request)
        context.body_bytes, self._reading = MAX_BODY_BYTES, self._reading + 1
        try:
            context.form = await request.form()
        except (Refusal, HTTPException):  # too large or too slow. The browser still holds it
            return False
        finally:
            self._reading -= 1
        return True


def sign_in_again_page(request: Request, form: Form | None = None) -> Response:
    response = page(request, "signed_out.html", form)
    if not (form and form.refusal):
        response.status_code = 401
    return response


async def _signed_in_again(request: Request, user: str, password: str, code: str) -> Response:
    context, cookie = context_of(request), Response()
    context.use_session(await context.service.sessions.sign_in(request, cookie, user, password, code))
    context.refused = None
    response = page(request, "signed_in_again.html")
    response.headers["set-cookie"] = cookie.headers["set-cookie"]
    return response
