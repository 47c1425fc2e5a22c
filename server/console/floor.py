"""Floor, the first page: every table at a glance, and what needs a person."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from fastapi import Request, Response

from housebook import games
from housebook.audit.controls.history import History
from housebook.audit.controls.state import State
from housebook.engine.errors import Damage, message_of
from housebook.engine.hints import Hinted
from housebook.engine.round import Move
from housebook.engine.rules import Limits, Rules
from housebook.games.table import game_of
from housebook.present.office.tables import tables_json
from housebook.server import access
from housebook.server.access import READERS, STAFF, allow
from housebook.server.alerts import Alert
from housebook.server.console.floor_alerts import FROM_THE_LOG, approvals, mispayment
from housebook.server.console.pages import page, see
from housebook.server.console.plots import earnings_values
from housebook.server.context import context_of

router = access.router()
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
        **earnings_values(service),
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
