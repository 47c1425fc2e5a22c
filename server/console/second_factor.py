"""One's own second factor."""

import segno
from fastapi import Request, Response
from markupsafe import Markup

from housebook.floor.second_factor import confirmed
from housebook.present.office.second_factor import in_groups
from housebook.server import access
from housebook.server.access import EVERYONE, allow
from housebook.server.console.account import confirmed_call
from housebook.server.console.forms import Form
from housebook.server.console.pages import page
from housebook.server.context import call_of, context_of, current_user
from housebook.server.operations.second_factor import begin_enrolment, enrol

router = access.router()


async def _page(request: Request, form: Form) -> Response:
    """The key travels in the form, so a slip does not mean scanning another."""
    service, by = current_user(request)
    factor = service.floor.staff.credentials.latest().factors.get(by)
    values: dict[str, object] = {"recovery_left": len(factor.recovery) if factor else None, "secret": None}
    with form:
        invited = await begin_enrolment(call_of(request), form.given("otp_secret") if form.refusal else None)
        drawn = segno.make_qr(invited["uri"]).svg_inline(
            light="#fff", omitsize=True, title="QR code of the key"
        )
        values |= {"secret": in_groups(invited["secret"]), "qr": Markup(drawn)}
    return page(request, "second_factor.html", form, **values)


@router.get("/second-factor")
@allow(*EVERYONE, before_enrolment=True)
async def second_factor_page(request: Request) -> Response:
    return await _page(request, await Form.of(request))


@router.post("/second-factor")
@allow(*EVERYONE, before_enrolment=True)
async def enrol_own_factor(request: Request) -> Response:
    """There is no redirect, since the recovery codes are kept nowhere."""
    (service, by), form = current_user(request), await Form.of(request)
    with form:
        secret, code = form.text("otp_secret"), form.text("new_otp")
        confirmed(secret, code, service.floor.journal.clock())  # before a slip costs a recovery code
        made, cookie = await enrol(await confirmed_call(request, form), secret, code), Response()
        context_of(request).use_session(service.sessions.renew(request, cookie, by))
        response = page(request, "recovery_codes.html", codes=made["recovery_codes"])
        response.headers["set-cookie"] = cookie.headers["set-cookie"]
        return response
    return await _page(request, form)
