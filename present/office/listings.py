"""Changes, tables, users and tokens, as JSON and in words."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from housebook.audit import snapshots
from housebook.audit.entries import AdjustmentProposed, ChangeProposed
from housebook.audit.history import ChangeRecord, History, Step, TableEvent
from housebook.audit.log import Log
from housebook.audit.state import State
from housebook.audit.times import Calendar
from housebook.engine.money import Currency
from housebook.engine.rules import Rules
from housebook.present.office.meters import meter_text, meter_warnings
from housebook.rules.loader import as_yaml, validate_text


def change_json(record: ChangeRecord) -> dict[str, Any]:
    """A rule change or an adjustment. Each has the other's keys too, as null."""
    proposal = record.proposal
    rules = proposal if isinstance(proposal, ChangeProposed) else None
    money = proposal if isinstance(proposal, AdjustmentProposed) else None
    return {
        "id": proposal.change,
        "status": record.status,
        "kind": "adjustment" if rules is None else "rollback" if rules.rollback else "rules",
        "summary": change_summary(record),
        "reason": proposal.reason,
        "proposed_by": proposal.by,
        "proposed": proposal.time,
        "approved_by": record.approved.by if record.approved else None,
        "approved": record.approved.time if record.approved else None,
        "withdrawn": _step_json(record.withdrawn),
        "tables": list(rules.replaces) if rules else None,
        "rules_hash": rules.rules if rules else None,
        "at": rules.at if rules else None,
        "round": money.round if money else None,
        "origin": money.origin if money else None,
        "seat": money.seat if money else None,
        "amount": Currency(money.currency, money.decimals).text(money.amount) if money else None,
        "currency": money.currency if money else None,
    }


def _step_json(step: Step | None) -> dict[str, Any] | None:
    return {"by": step.by, "time": step.time, "reason": step.reason} if step else None


def change_summary(record: ChangeRecord) -> str:
    proposal = record.proposal
    if isinstance(proposal, ChangeProposed):
        what = "Back to the rules" if proposal.rollback else "Rules"
        return f"{what} {proposal.rules[:12]} at {', '.join(proposal.replaces)}"
    amount = Currency(proposal.currency, proposal.decimals).labelled(abs(proposal.amount))
    where = f"seat {proposal.seat} of {proposal.round}" + (
        f" in {proposal.origin}" if proposal.origin else ""
    )
    return f"{amount} {'to' if proposal.amount > 0 else 'back from'} {where}"


def change_lines(record: ChangeRecord, calendar: Calendar) -> Iterator[str]:
    yield f"{record.proposal.change}: {change_summary(record)}"
    withdrawn = "Rejected" if record.status == "rejected" else "Cancelled"
    for verb, step in (
        ("Proposed", record.proposal),
        ("Approved", record.approved),
        (withdrawn, record.withdrawn),
    ):
        if step:
            yield f"{verb} by {step.by} at {calendar.shown(step.time)}" + (
                f": {step.reason}" if step.reason else ""
            )


def other_adjustment_lines(history: History, proposal: AdjustmentProposed) -> Iterator[str]:
    """So that one mistake is not put right twice."""
    for other in history.adjustments(proposal.round, proposal.origin):
        made = other.proposal
        if isinstance(made, AdjustmentProposed) and made.seat == proposal.seat and made != proposal:
            yield f"This seat also has {made.change} ({other.status}): {change_summary(other)}."


def change_outcome(record: ChangeRecord, calendar: Calendar) -> str:
    """Where a proposal now stands, and what happens next."""
    proposal = record.proposal
    at = calendar.shown(proposal.at) if isinstance(proposal, ChangeProposed) and proposal.at else None
    doubt = "may have been decided" if isinstance(proposal, ChangeProposed) else "may have been paid"
    return {
        "pending": f"{proposal.change} waits for a manager other than {proposal.by}."
        + (f" Once approved, it takes effect at {at}, or at once if that has passed." if at else "")
        + (f" It came across a gap in the log, so it {doubt} already." if record.across_gap else ""),
        "stale": f"{proposal.change} is stale: the rules have changed since. Cancel it and propose again.",
        "scheduled": f"{proposal.change} is approved, and takes effect at {at}.",
        "applied": f"{proposal.change} is approved, and has taken effect.",
        "approved": f"{proposal.change} is approved: {change_summary(record)}.",
    }.get(record.status, f"{proposal.change} is {record.status}.")


class Replacement(NamedTuple):
    """What a proposal does to the tables that now share one set of rules, or that are new."""

    tables: list[str]
    before: Rules | None
    after: Rules
    warnings: tuple[str, ...] = ()  # what the proposer was warned of, and what touches other tables


def replacements(log: Log, proposal: ChangeProposed) -> list[Replacement]:
    by_rules: dict[str | None, list[str]] = {}
    for table, digest in proposal.replaces.items():
        by_rules.setdefault(digest, []).append(table)
    after = log.rules(proposal.rules)
    first, *rest = (
        Replacement(names, log.rules(old) if old else None, after) for old, names in by_rules.items()
    )
    warnings = [warning.message for warning in validate_text(as_yaml(after), after.name).warnings]
    warnings += meter_warnings(snapshots.current(log).state, proposal)
    return [first._replace(warnings=tuple(warnings)), *rest]


def tables_json(history: History, state: State) -> list[dict[str, Any]]:
    """Every table as it stands now, by name. `state` is the log's, as `snapshots.current` gives it."""
    scheduled = {
        table: record.proposal
        for record in history.changes.values()
        if record.status == "scheduled" and isinstance(record.proposal, ChangeProposed)
        for table in record.proposal.replaces
    }
    found = []
    for name in sorted(history.tables.keys() | scheduled.keys()):
        table, waiting, round = history.tables.get(name), scheduled.get(name), state.open_rounds.get(name)
        rules = history.log.rules(table.tenure.rules) if table else None
        found.append(
            {
                "table": name,
                "status": table.status if table else "scheduled",
                "rules_name": rules.name if rules else None,
                "rules_hash": table.tenure.rules if table else None,
                "since": table.tenure.since if table else None,
                "change": table.tenure.change if table else None,
                "currency": rules.currency.code if rules else None,
                "meter": meter_text(state, rules) if rules else None,
                "rounds": state.rounds.get(name, 0),
                "open_round": round.started.round if round else None,
                "scheduled": {"id": waiting.change, "at": waiting.at} if waiting else None,
            }
        )
    return found


def table_history_json(history: History, table: str) -> list[dict[str, Any]]:
    return [_event_json(history, event) for event in history.of_table(table)]


def _event_json(history: History, event: TableEvent) -> dict[str, Any]:
    tenure, sets_rules = event.tenure, event.event in ("rules", "carried")
    return {
        "table": event.table,
        "time": event.time,
        "event": "scheduled" if event.seq is None and event.time > history.now else event.event,
        "status": event.status,
        "rules_name": history.log.rules(tenure.rules).name,
        "rules_hash": tenure.rules,
        "change": tenure.change if sets_rules else None,
        "proposed_by": tenure.proposed_by if sets_rules else None,
        "approved_by": tenure.approved_by if sets_rules else None,
        "by": event.by,
        "reason": event.reason,
        "seq": event.seq,
    }


def user_json(state: State, name: str) -> dict[str, Any]:
    user = state.users[name]
    status = "disabled" if user.disabled else "active"
    return {"user": name, "role": user.role, "status": status, "tables": list(user.tables)}


def users_json(state: State) -> list[dict[str, Any]]:
    return [user_json(state, name) for name in sorted(state.users)]


def tokens_json(state: State) -> Iterator[dict[str, Any]]:
    """The tokens that work. A token itself is never kept, so only its id can be shown."""
    for token_id, user in sorted(state.tokens.items(), key=lambda pair: pair[::-1]):
        yield {"id": token_id, "user": user, "role": state.users[user].role}


def localised(results: Sequence[dict[str, Any]], calendar: Calendar, *keys: str) -> list[dict[str, Any]]:
    """The same results for a person, with the times under `keys` on the operator's clock."""
    return [result | {key: calendar.shown(result[key]) for key in keys if result[key]} for result in results]
