"""Rule changes and adjustments: what waits, and a second manager's decision."""

from fastapi import Request, Response

from housebook.audit.log.entries import read_round_id
from housebook.engine.errors import Refusal
from housebook.floor.inputs import change_id
from housebook.present.office.listings import change_json, change_outcome
from housebook.server import access
from housebook.server.access import READERS, allow
from housebook.server.console.forms import Form
from housebook.server.console.pages import page, see
from housebook.server.context import current_user
from housebook.server.service import Service
from housebook.settings import spellings

router = access.router()

PAGE_CHANGES = 50


@router.get("/changes")
@allow(*READERS)
async def changes_page(request: Request, skip: int = 0) -> Response:
    return await _changes_page(request, max(skip, 0))


async def _changes_page(request: Request, skip: int, sent: Form | None = None) -> Response:
    service, _ = current_user(request)
    records = await service.history(lambda history: list(history.changes.values())[::-1])
    decided = [record for record in records if not record.is_waiting]
    return page(
        request,
        "changes.html",
        sent,
        waiting=[change_json(record) for record in records if record.is_waiting],
        decided=list(map(change_json, decided[skip : skip + PAGE_CHANGES])),
        newer=max(skip - PAGE_CHANGES, 0) if skip else None,
        older=skip + PAGE_CHANGES if len(decided) > skip + PAGE_CHANGES else None,
        earlier_logs=service.floor.state.earlier_logs[::-1],
    )


@router.get("/changes/{id}")
@allow(*READERS)
async def change_page(request: Request, id: str) -> Response:
    return await _change_page(request, id)


async def _change_page(request: Request, id: str, sent: Form | None = None) -> Response:
    service, _ = current_user(request)
    change = await service.review(id)
    digest = change["rules_hash"]
    rules = await service.read(lambda log: log.rules(digest)) if digest else None
    return page(
        request,
        "change.html",
        sent,
        change=change,
        outcome=change_outcome(change, service.calendar),
        rules=rules,
    )


@router.post("/changes/{id}/decision")
@allow("manager")
async def approve_or_reject(request: Request, id: str) -> Response:
    office = current_user(request)[0].floor.office
    return await _decide(request, id, {"approve": office.approve, "reject": office.reject})


@router.post("/changes/{id}/cancel")
@allow("manager", "auditor")
async def withdraw(request: Request, id: str) -> Response:
    return await _decide(request, id, {"cancel": current_user(request)[0].floor.office.cancel})


async def _decide(request: Request, id: str, decisions: dict[str, object]) -> Response:
    (service, by), form = current_user(request), await Form.of(request)
    with form:
        decide = form.choice("decision", decisions)
        await service.write(decide, by, id, form.given("reason"), request_id=form.request_id)
        return see(f"/changes/{change_id(id)}", "decided")
    return await _change_page(request, id, form)


@router.post("/adjustments")
@allow("manager", "auditor")
async def adjust_in_earlier_log(request: Request) -> Response:
    (service, by), form = current_user(request), await Form.of(request)
    with form:
        return await propose_adjustment(service, by, read_round_id(form.text("round")), form)
    return await _changes_page(request, 0, form)


async def propose_adjustment(service: Service, by: str, round: str, form: Form) -> Response:
    """Who pays whom is chosen in words, since a sign is easily read the wrong way round."""
    amount, currency = form.text("amount").strip(), form.given("currency")
    if amount.startswith(("+", "-")):
        raise Refusal("bad_amount", "Write the amount without a sign, and choose which way it goes.")
    sign = form.choice("direction", {"to": "", "from": "-"})
    record = await service.write(
        service.floor.office.adjust,
        by,
        round,
        form.choice("seat", {str(seat): seat for seat in range(1, 8)}),
        sign + amount,
        form.text("reason"),
        form.given("origin"),
        spellings.currency(currency) if currency else None,
        player_note=form.given("player_note"),
        request_id=form.request_id,
    )
    return see(f"/changes/{record.proposal.change}", "proposed")
