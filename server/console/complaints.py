"""Complaints: those that are open, and deciding one. Each is opened on its round's page."""

from typing import Any, Literal
from urllib.parse import urlencode

from fastapi import Request, Response

from housebook.engine.errors import Refusal, message_of
from housebook.engine.hints import worded
from housebook.floor.complaints import complaint_id
from housebook.present.office.complaints import CATEGORY_LABELS, ComplaintReply, complaint_lines, standing
from housebook.server import access
from housebook.server.access import READERS, allow
from housebook.server.console.confirmation import confirm_warnings, or_confirm_page
from housebook.server.console.forms import Form
from housebook.server.console.pages import page, see
from housebook.server.context import call_of, current_user
from housebook.server.operations import complaints, disputes
from housebook.server.operations.scope import Scope
from housebook.server.wording import IN_CONSOLE

router = access.router()

PAGE_COMPLAINTS = 25

_WHOLE_CHAIN = Scope(chain=True)


@router.get("/complaints")
@allow(*READERS)
async def complaints_page(request: Request) -> Response:
    form = await Form.of(request)
    only = form.choice("only", {"": "open", "open": "open", "overdue": "overdue", "all": "all"})
    scope = _WHOLE_CHAIN if only == "all" else Scope()
    found = await complaints.list_complaints(
        call_of(request), scope, only, PAGE_COMPLAINTS, form.given("after")
    )
    older = found["next"] and f"/complaints?{urlencode({'only': only, 'after': found['next']})}"
    return page(
        request,
        "complaints.html",
        found=found,
        only=only,
        older=older,
        standing=standing,
        labels=CATEGORY_LABELS,
    )


@router.get("/complaints/{id}")
@allow(*READERS)
async def complaint_page(request: Request, id: str) -> Response:
    return await _complaint_page(request, id)


async def _complaint_page(request: Request, id: str, sent: Form | None = None) -> Response:
    service, _ = current_user(request)
    found = await complaints.show_complaint(call_of(request), _WHOLE_CHAIN, id)
    _, *steps = complaint_lines(found, service.calendar.shown)
    seat = await _seat_of(request, found)
    return page(request, "complaint.html", sent, complaint=found, steps=steps, standing=standing, **seat)


async def _seat_of(request: Request, found: ComplaintReply) -> dict[str, Any]:
    """The seat as its replay has it, or why there is none. The complaint can be decided either way."""
    try:
        round = await disputes.replay_round(call_of(request), Scope(origin=found["origin"]), found["round"])
    except Refusal as refusal:
        return {"seat": None, "unread": worded(message_of(refusal), IN_CONSOLE)}
    if found["seat"] > len(round["seats"]):
        return {"seat": None, "unread": f"It has no seat {found['seat']}."}
    return {"seat": round["seats"][found["seat"] - 1], "round": round}


@router.post("/complaints/{id}/decision/{decision}")
@allow(*complaints.decide_complaint.roles)
async def uphold_or_reject(
    request: Request, id: str, decision: Literal["adjust", "uphold", "reject"]
) -> Response:
    form = await Form.of(request)

    async def decide() -> Response:
        await complaints.decide_complaint(
            call_of(request),
            id,
            "rejected" if decision == "reject" else "upheld",
            form.text("reason"),
            form.text("amount").strip() if decision == "adjust" else None,
            form.given("player_note"),
            form.given("currency"),
            form.request_id,
            confirm=confirm_warnings(form),
        )
        return see(f"/complaints/{complaint_id(id)}", "decided")

    with form:
        return await or_confirm_page(request, form, decide())
    return await _complaint_page(request, id, form)
