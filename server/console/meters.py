"""Jackpot meters: what each holds, and proposals to open, correct or move one."""

from typing import get_args

from fastapi import Request, Response

from housebook.audit.log.entries import MeterAction
from housebook.engine.errors import Refusal
from housebook.floor.meter_requests import MeterRequest
from housebook.server import access
from housebook.server.access import allow
from housebook.server.console.forms import Form
from housebook.server.console.pages import page, see
from housebook.server.context import call_of
from housebook.server.operations import meters

router = access.router()


@router.get("/meters")
@allow(*meters.list_meters.roles)
async def meters_page(request: Request) -> Response:
    return await _meters_page(request)


async def _meters_page(request: Request, sent: Form | None = None) -> Response:
    return page(request, "meters.html", sent, meters=await meters.list_meters(call_of(request)))


@router.post("/meters/{action}")
@allow(*meters.propose_meter_change.roles)
async def propose_meter_change(request: Request, action: str) -> Response:
    form = await Form.of(request)
    with form:
        asked = _asked(action, form)
        proposed = await meters.propose_meter_change(
            call_of(request), asked, form.text("reason"), form.request_id
        )
        return see(f"/changes/{proposed['id']}", "proposed")
    return await _meters_page(request, form)


def _asked(named: str, form: Form) -> MeterRequest:
    """Which way a correction goes is chosen in words, since a sign is easily read the wrong way round."""
    action: MeterAction | None = next((it for it in get_args(MeterAction) if it == named), None)
    if action is None:
        raise Refusal("invalid_request", "A meter can be opened, corrected or moved.")
    sign = form.choice("direction", {"add": "", "take": "-"}) if action == "correct" else ""
    typed = [form.given(name) for name in ("amount", "reserve")]
    if any(text and text.startswith(("+", "-")) for text in typed):
        raise Refusal("bad_amount", "Write each amount without a sign.")
    amount, reserve = (text and sign + text for text in typed)
    # A meter that is chosen from the list comes with its currency.
    meter, _, currency = form.text("meter").partition("/")
    to = form.text("to") if action == "move" else None
    return MeterRequest(action, meter, amount, reserve, to, currency or form.given("currency"))
