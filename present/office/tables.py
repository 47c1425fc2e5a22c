"""Tables as they stand now, as replies."""

from typing import Annotated, Literal, TypedDict

from msgspec import Meta

from housebook import games
from housebook.audit.controls.history import History
from housebook.audit.controls.state import State, meter_key
from housebook.engine.rules import Rules
from housebook.present.office.table_history import TableEventReply
from housebook.present.replies import AmountText


class ScheduledReply(TypedDict):
    id: str
    at: str | None


class TableReply(TypedDict):
    table: str
    status: Literal["open", "suspended", "closed", "scheduled"]
    rules_name: str | None
    rules_hash: str | None
    since: str | None
    change: str | None
    currency: str | None
    by_hand: Annotated[bool, Meta(description="True if its cards are physical, and its rounds are recorded.")]
    min_ante: AmountText | None
    max_ante: AmountText | None
    narrowed: Annotated[
        bool, Meta(description="True if a manager has set those Antes within the rules' own.")
    ]
    meter: AmountText | None
    rounds: int
    open_round: str | None
    scheduled: ScheduledReply | None


class TableStatusReply(TableReply):
    warnings: Annotated[list[str], Meta(description="Such as what closing the table has left behind.")]


def tables_json(history: History) -> list[TableReply]:
    """Every table as it stands now, by name."""
    return [table_json(history, name) for name in history.table_names]


def table_json(history: History, name: str) -> TableReply:
    history.require_table(name)
    state, table, waiting = history.state, history.table(name), history.scheduled.get(name)
    rules, round = history.rules(table.tenure.rules) if table else None, state.open_rounds.get(name)
    ante = (table.ante or rules.ante) if table and rules else None
    return {
        "table": name,
        "status": table.status if table else "scheduled",
        "rules_name": rules.name if rules else None,
        "rules_hash": table.tenure.rules if table else None,
        "since": table.tenure.since if table else None,
        "change": table.tenure.change if table else None,
        "currency": rules.currency.code if rules else None,
        "by_hand": bool(rules and rules.by_hand),
        "min_ante": rules.currency.text(ante.min) if rules and ante else None,
        "max_ante": rules.currency.text(ante.max) if rules and ante else None,
        "narrowed": bool(table and table.ante),
        "meter": _meter_text(state, rules) if rules else None,
        "rounds": state.rounds.get(name, 0),
        "open_round": round.started.round if round else None,
        "scheduled": {"id": waiting.change, "at": waiting.at} if waiting else None,
    }


def antes_text(table: TableReply | TableEventReply) -> str:
    least, most = table["min_ante"], table["max_ante"]
    return (f"{least} to {most}" if least != most else least or "") + " (narrowed)" * table["narrowed"]


def _meter_text(state: State, rules: Rules) -> str | None:
    """What the jackpot stands at. Until a first bet moves it, that is its reset."""
    if (jackpot := games.jackpot(rules)) is None:
        return None
    meter = state.meters.get(meter_key(rules) or "")
    return rules.currency.text(meter.amount if meter else jackpot.reset)
