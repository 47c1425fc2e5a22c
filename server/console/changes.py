"""Rule changes and adjustments: what waits, and a second manager's decision."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple, get_args

from fastapi import Request, Response

from housebook.audit.controls.history import History
from housebook.audit.controls.proposals import WAITING, ChangeStatus
from housebook.audit.log.entries import read_round_id
from housebook.engine.errors import Refusal
from housebook.floor.inputs import change_id
from housebook.present.office.changes import ChangeReply, change_json, change_outcome
from housebook.server import access
from housebook.server.access import READERS, allow
from housebook.server.console.confirmation import confirm_warnings, or_confirm_page, proposal_values
from housebook.server.console.forms import Form
from housebook.server.console.pages import page, see
from housebook.server.context import call_of, current_user
from housebook.server.operations import changes, corrections

router = access.router()

PAGE_CHANGES = 25

_DECIDED = [status for status in get_args(ChangeStatus) if status not in WAITING]


class ChangesPage(NamedTuple):
    changes: list[ChangeReply]
    newer: int | None  # how many to skip for the page before, and for the one after
    older: int | None


def page_of_changes(history: History, statuses: Sequence[ChangeStatus], skip: int = 0) -> ChangesPage:
    """One page, the newest first."""
    skip = min(max(skip, 0), len(history.index.proposals))
    ids = list(islice(history.change_ids(*statuses, newest_first=True), skip, skip + PAGE_CHANGES + 1))
    return ChangesPage(
        [change_json(history.change(name)) for name in ids[:PAGE_CHANGES]],
        max(skip - PAGE_CHANGES, 0) if skip else None,
        skip + PAGE_CHANGES if len(ids) > PAGE_CHANGES else None,
    )


@router.get("/changes")
@allow(*READERS)
async def changes_page(request: Request, skip: int = 0, skip_waiting: int = 0) -> Response:
    return await _changes_page(request, skip, skip_waiting)


async def _changes_page(request: Request, skip: int, skip_waiting: int, sent: Form | None = None) -> Response:
    service, _ = current_user(request)
    began, waiting, decided = await service.history(
        lambda history: (
            history.log.created.time,
            page_of_changes(history, WAITING, skip_waiting),
            page_of_changes(history, _DECIDED, skip),
        )
    )
    earlier_logs = service.floor.state.earlier_logs[::-1]
    return page(
        request,
        "changes.html",
        sent,
        waiting=waiting,
        decided=decided,
        earlier_logs=earlier_logs,
        began=began,
    )


@router.get("/changes/{id}")
@allow(*READERS)
async def change_page(request: Request, id: str) -> Response:
    return await _change_page(request, id)


async def _change_page(request: Request, id: str, sent: Form | None = None) -> Response:
    service, _ = current_user(request)
    change = await changes.review_change(call_of(request), id, all_others=False)
    digest = change["rules_hash"]
    rules = await service.history(lambda history: history.rules(digest)) if digest else None
    return page(
        request,
        "change.html",
        sent,
        **proposal_values(change),
        outcome=change_outcome(change, service.calendar),
        rules=rules,
    )


@router.post("/changes/{id}/decision")
@allow(*changes.approve_change.roles)
async def approve_or_reject(request: Request, id: str) -> Response:
    approve = partial(changes.approve_change, confirm=confirm_warnings(await Form.of(request)))
    return await _decide(request, id, {"approve": approve, "reject": changes.reject_change})


@router.post("/changes/{id}/cancel")
@allow(*changes.cancel_change.roles)
async def withdraw(request: Request, id: str) -> Response:
    return await _decide(request, id, {"cancel": changes.cancel_change})


async def _decide(
    request: Request, id: str, decisions: dict[str, Callable[..., Awaitable[object]]]
) -> Response:
    form = await Form.of(request)
    with form:
        decide = form.choice("decision", decisions)
        await decide(call_of(request), id, form.given("reason"), form.request_id)
        return see(f"/changes/{change_id(id)}", "decided")
    return await _change_page(request, id, form)


@router.post("/adjustments")
@allow(*corrections.propose_adjustment.roles)
async def adjust_in_earlier_log(request: Request) -> Response:
    form = await Form.of(request)
    with form:
        return await propose_adjustment(request, read_round_id(form.text("round")), form)
    return await _changes_page(request, 0, 0, form)


def signed_amount(form: Form) -> str:
    """Who pays whom is chosen in words, since a sign is easily read the wrong way round."""
    amount = form.text("amount").strip()
    if amount.startswith(("+", "-")):
        raise Refusal("bad_amount", "Write the amount without a sign, and choose which way it goes.")
    sign: str = form.choice("direction", {"to": "", "from": "-"})
    return sign + amount


async def propose_adjustment(request: Request, round: str, form: Form) -> Response:
    async def propose() -> Response:
        amount = signed_amount(form)
        proposed = await corrections.propose_adjustment(
            call_of(request),
            round,
            form.seat(),
            amount,
            form.text("reason"),
            form.given("player_note"),
            form.given("origin"),
            form.given("currency"),
            confirm=confirm_warnings(form),
            request_id=form.request_id,
        )
        return see(f"/changes/{proposed['id']}", "proposed")

    return await or_confirm_page(request, form, propose())
