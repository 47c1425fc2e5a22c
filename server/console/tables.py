"""A table's page: its rules and history, and a manager's actions on it."""

from typing import Any

from fastapi import Request, Response

from housebook.audit.controls.history import History
from housebook.audit.log.entries import TableStatus
from housebook.compliance.monitor.earnings import MONITOR
from housebook.present.office.table_history import HISTORY_UNPROVED, TableHistory
from housebook.present.office.tables import table_json
from housebook.reports.table_warnings import closing_warnings, limits_warnings
from housebook.server import access
from housebook.server.access import READERS, allow
from housebook.server.console.forms import Form
from housebook.server.console.pages import page, see
from housebook.server.console.plots import earnings_values
from housebook.server.context import call_of, current_user
from housebook.server.operations.changes import propose_rollback
from housebook.server.operations.tables import set_table_limits, set_table_status

router = access.router()

PAGE_EVENTS = 20


@router.get("/tables/{table}")
@allow(*READERS)
async def table_page(request: Request, table: str, skip: int = 0) -> Response:
    return await _table_page(request, table, skip=max(skip, 0))


async def _table_page(request: Request, name: str, sent: Form | None = None, skip: int = 0) -> Response:
    service, _ = current_user(request)

    def look(history: History) -> dict[str, Any]:
        events, now = TableHistory(history, name), history.table(name)
        replaced = now.tenure.replaced if now else None
        end, carried = max(len(events) - skip, 0), history.log.carried
        return {
            "events": events[max(end - PAGE_EVENTS, 0) : end][::-1],
            "newer": max(min(skip, len(events)) - PAGE_EVENTS, 0) if skip else None,
            "older": skip + PAGE_EVENTS if end > PAGE_EVENTS else None,
            "unproved": HISTORY_UNPROVED if history.index.unproved_before else None,
            "table": table_json(history, name),
            "rounds_here": len(history.round_numbers(name)),
            "carried": history.log.created.time if carried and name in carried.carried.tables else None,
            "closing_warnings": closing_warnings(history.state, name),
            "limits_warnings": limits_warnings(history, name),
            "rules": history.rules(now.tenure.rules) if now else None,
            "replaced": (replaced, history.rules(replaced).name) if replaced else None,
        }

    users = await service.transact(lambda: dict(service.floor.state.users))
    dealers = sorted(who for who, user in users.items() if name in user.tables and not user.disabled)
    return page(
        request,
        "table.html",
        sent,
        dealers=dealers,
        level=float(MONITOR.share("level")),
        **earnings_values(service),
        **await service.history(look),
    )


@router.post("/tables/{table}/status")
@allow(*set_table_status.roles)
async def suspend_or_resume(request: Request, table: str) -> Response:
    return await _set_status(request, table, {"open": "open", "suspended": "suspended"})


@router.post("/tables/{table}/close")
@allow(*set_table_status.roles)
async def close_for_good(request: Request, table: str) -> Response:
    return await _set_status(request, table, {"closed": "closed"})


async def _set_status(request: Request, table: str, statuses: dict[str, TableStatus]) -> Response:
    form = await Form.of(request)
    with form:
        status, reason = form.choice("status", statuses), form.text("reason")
        await set_table_status(call_of(request), table, status, reason, form.request_id)
        return see(f"/tables/{table}", "saved")
    return await _table_page(request, table, form)


@router.post("/tables/{table}/limits")
@allow(*set_table_limits.roles)
async def set_limits(request: Request, table: str) -> Response:
    form = await Form.of(request)
    with form:
        reset = bool(form.given("reset"))
        least, most = (None if reset else form.given(it) for it in ("min", "max"))
        await set_table_limits(
            call_of(request), table, least, most, reset, form.given("reason"), form.request_id
        )
        return see(f"/tables/{table}", "saved")
    return await _table_page(request, table, form)


@router.post("/tables/{table}/rollback")
@allow(*propose_rollback.roles)
async def roll_back(request: Request, table: str) -> Response:
    form = await Form.of(request)
    with form:
        reason, at = form.given("reason"), form.moment("at") or None
        proposed = await propose_rollback(call_of(request), table, reason, at, form.request_id)
        return see(f"/changes/{proposed['id']}", "proposed")
    return await _table_page(request, table, form)
