"""Signing in and out, and one's own password."""

from dataclasses import replace

from fastapi import Request, Response

from housebook.engine.errors import Refusal
from housebook.floor.credentials import check_password
from housebook.server import access
from housebook.server.access import EVERYONE, STAFF, allow
from housebook.server.console.forms import Form
from housebook.server.console.pages import page, see
from housebook.server.context import call_of, context_of, current_user
from housebook.server.operations.base import Call
from housebook.server.operations.users import set_password
from housebook.server.sessions import local_path

router = access.router()


@router.get("/login")
@allow()
async def login_page(request: Request, next: str = "/") -> Response:
    return page(request, "login.html", next=local_path(next))


@router.post("/login")
@allow()
async def login(request: Request, next: str = "/") -> Response:
    sessions, form = context_of(request).service.sessions, await Form.of(request)
    with form:
        response = see(local_path(next))
        await sessions.sign_in(request, response, form.text("user"), form.text("password"), form.given("otp"))
        return response
    return page(request, "login.html", form, next=local_path(next))


@router.post("/logout")
@allow(*EVERYONE, before_enrolment=True)
async def logout(request: Request) -> Response:
    response = see("/login", "signed_out")
    context_of(request).service.sessions.sign_out(request, response)
    return response


@router.get("/password")
@allow(*STAFF)
async def password_page(request: Request) -> Response:
    return page(request, "password.html")


@router.post("/password")
@allow(*STAFF)
async def change_own_password(request: Request) -> Response:
    (service, by), form = current_user(request), await Form.of(request)
    with form:
        password, response = form.new_password(), see("/password", "password")
        check_password(password)  # now, since the next step spends a code
        await set_password(await confirmed_call(request, form), by, password, form.request_id)
        service.sessions.renew(request, response, by)
        return response
    return page(request, "password.html", form)


async def confirmed_call(request: Request, form: Form) -> Call:
    """A cookie may have been stolen, so changing how one signs in takes the password and the code again."""
    service, by = current_user(request)
    try:
        await service.sessions.confirm(request, by, form.text("current"), form.given("otp"))
    except Refusal as refusal:
        wrong = Refusal("bad_password", "That is not your current password.")
        raise (wrong if refusal.code == "sign_in_failed" else refusal) from None
    return replace(call_of(request), proof="password")
