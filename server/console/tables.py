"""The floor at a glance, and each table."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from fastapi import Request, Response

from housebook import games
from housebook.audit.controls.history import History
from housebook.audit.controls.state import State
from housebook.audit.log.entries import TableStatus
from housebook.compliance.monitor.earnings import LEVEL
from housebook.engine.errors import Damage, message_of
from housebook.engine.hints import Hinted
from housebook.engine.round import Move
from housebook.engine.rules import Limits, Rules
from housebook.games.table import game_of
from housebook.present.office.listings import table_json, tables_json
from housebook.present.office.table_history import HISTORY_UNPROVED, TableHistory
from housebook.reports.cautions import closing_warnings, limits_warnings
from housebook.server import access
from housebook.server.access import READERS, STAFF, allow
from housebook.server.alerts import Alert
from housebook.server.console import plots
from housebook.server.console.floor_alerts import FROM_THE_LOG, approvals, mispayment
from housebook.server.console.forms import Form
from housebook.server.console.pages import page, see
from housebook.server.context import call_of, context_of, current_user
from housebook.server.operations.changes import propose_rollback
from housebook.server.operations.tables import set_table_limits, set_table_status
from housebook.server.service import Service

router = access.router()

PAGE_EVENTS = 20
PAGE_MISPAYMENTS = 100


@router.get("/")
@allow(*STAFF)
async def home(request: Request) -> Response:
    context = context_of(request)
    service, state = context.service, context.service.floor.state
    if context.role == "admin":
        return see("/users")
    if context.role == "dealer":
        return page(
            request, "dealer.html", tables=await service.transact(lambda: _dealt_by(state, context.user))
        )

    def look(history: History) -> tuple[dict[str, Any], list[Alert]]:
        alerts = [alert for source in FROM_THE_LOG for alert in source(history)]
        return {"tables": tables_json(history)}, [*approvals(history, context.user, context.role), *alerts]

    try:
        floor, from_the_log = await service.history(look)
    except Damage as damage:  # this is where a failed check is shown, so the page must still open
        problem = Hinted("The tables cannot be shown, because the log is damaged. ", message_of(damage))
        floor, from_the_log = {}, [Alert("fail", problem, "Verify the log to see all of it.", "/evidence")]
    alerts = [*(alert for source in service.alerts for alert in source()), *from_the_log]
    return page(
        request,
        "floor.html",
        **floor,
        **_earnings(service),
        damaged=not floor,
        today=service.calendar.gaming_day(service.now),
        alerts=sorted(alerts, key=lambda alert: ("fail", "info", "warn").index(alert.level)),
        standing=service.checks.standing,
    )


@router.get("/mispayments")
@allow(*READERS)
async def mispayments_page(request: Request, skip: int = 0) -> Response:
    mispaid = await context_of(request).service.history(lambda history: history.state.mispayments())
    skip = min(max(skip, 0), len(mispaid))
    end = skip + PAGE_MISPAYMENTS
    return page(
        request,
        "mispayments.html",
        alerts=list(map(mispayment, mispaid[skip:end])),
        count=len(mispaid),
        skip=skip,
        earlier=max(skip - PAGE_MISPAYMENTS, 0),
        later=end if end < len(mispaid) else None,
    )


def _earnings(service: Service) -> dict[str, Any]:
    """What `earnings.html` needs."""
    drawing = {"amount": plots.amount, "win_plot": plots.win_plot, "gauge": plots.gauge}
    return {"overview": service.totals.overview, "catching_up": service.totals.catching_up, **drawing}


class _DealersTable(NamedTuple):
    name: str
    status: str
    rules: Rules | None = None
    round: str | None = None  # that is open
    turn: int | None = None
    decisions: Sequence[Move] = ()  # that the seat whose turn it is may make
    ante: Limits | None = None  # if narrowed


def _dealt_by(state: State, user: str) -> list[_DealersTable]:
    def described(name: str) -> _DealersTable:
        if (table := state.tables.get(name)) is None:
            return _DealersTable(name, "not open yet")
        if (round := state.open_rounds.get(name)) is None:
            return _DealersTable(name, table.status, state.rules[table.tenure.rules], ante=table.ante)
        rules, play = state.rules[round.started.rules], round.play
        game = game_of(rules)
        decisions = [
            Move(play.turn or 0, action, multiple=multiple)
            for action in games.options(rules, play)
            for multiple in (game.multiples(rules, play) if action == game.raise_action else [0])
        ]
        return _DealersTable(name, table.status, rules, round.started.round, play.turn, decisions, table.ante)

    return list(map(described, state.users[user].tables))


@router.get("/tables/{table}")
@allow(*READERS)
async def table_page(request: Request, table: str, skip: int = 0) -> Response:
    return await _table_page(request, table, skip=max(skip, 0))


async def _table_page(request: Request, name: str, sent: Form | None = None, skip: int = 0) -> Response:
    service, _ = current_user(request)

    def look(history: History) -> dict[str, Any]:
        events, now = TableHistory(history, name), history.table(name)
        replaced = now.tenure.replaced if now else None
        end = max(len(events) - skip, 0)
        return {
            "events": events[max(end - PAGE_EVENTS, 0) : end][::-1],
            "newer": max(min(skip, len(events)) - PAGE_EVENTS, 0) if skip else None,
            "older": skip + PAGE_EVENTS if end > PAGE_EVENTS else None,
            "unproved": HISTORY_UNPROVED if history.index.unproved_before else None,
            "table": table_json(history, name),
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
        level=LEVEL,
        **_earnings(service),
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
