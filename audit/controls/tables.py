"""Controls on stored rules and on tables."""

from msgspec.structs import replace

from housebook.audit.controls.state import OnViolation, State
from housebook.audit.log.entries import (
    RulesSource,
    RulesStored,
    Table,
    TableLimitsSet,
    TablePeriod,
    TableRulesSet,
    TableStatusSet,
    Tenure,
)
from housebook.audit.log.times import later
from housebook.engine.errors import Refusal
from housebook.engine.round import Stake
from housebook.engine.rules import Rules, rules_hash
from housebook.games.rounds import faults

MAX_LATE_DAYS = 7  # between dealing a round by hand and recording it


def sound_rules(digest: str, document: Rules, flag: OnViolation) -> bool:
    """Whether the engine can be given this document."""
    if (actual := rules_hash(document)) != digest:
        flag("rules_hash_mismatch", f"The rules stored as {digest} have the hash {actual}.")
    if found := faults(document):
        flag("unplayable_rules", f"The rules {digest[:12]} cannot be played: {found[0].message}.")
    return not found


def rules_stored(state: State, entry: RulesStored, flag: OnViolation) -> None:
    if entry.rules in state.rules:
        flag("rules_stored_twice", f"The rules {entry.rules[:12]} were already stored.")
    elif sound_rules(entry.rules, entry.document, flag):
        state.rules[entry.rules] = entry.document


def rules_source(state: State, entry: RulesSource, flag: OnViolation) -> None:
    require_rules(state, entry.rules, flag)


def require_rules(state: State, digest: str, flag: OnViolation) -> None:
    if digest not in state.rules:
        flag("unknown_rules", f"The log holds no rules with the hash {digest[:64]}.")


def rules_set(state: State, entry: TableRulesSet, flag: OnViolation) -> None:
    if not state.is_test:
        flag(
            "unapproved_rules", "A live log takes rules only through `housebook change propose` and approval."
        )
    require_rules(state, entry.rules, flag)
    require_not_closed(state, entry.table, flag)
    require_no_schedule(state, entry.table, flag)
    put_in_force(state, entry.table, Tenure(entry.rules, entry.time))


def put_in_force(state: State, name: str, tenure: Tenure) -> None:
    """A table exists from its first rules. New ones bring their own Antes, so any narrowing ends."""
    table = state.tables.get(name)
    state.tables[name] = (
        Table(replace(tenure, replaced=table.tenure.rules), table.status) if table else Table(tenure, "open")
    )
    _keep_period(state, name, tenure.since)


def _keep_period(state: State, name: str, since: str) -> None:
    """A late round is judged by how its table stood when it was dealt. A seeded table takes none."""
    table = state.tables[name]
    if (rules := state.rules.get(table.tenure.rules)) and rules.by_hand:
        periods, oldest = (*state.hand_tables.get(name, ()), TablePeriod(since, table)), earliest_deal(since)
        first = max((at for at, period in enumerate(periods) if period.since <= oldest), default=0)
        state.hand_tables[name] = periods[first:]
    elif name in state.hand_tables:
        state.hand_tables[name] = ()


def earliest_deal(now: str) -> str:
    return later(now, -MAX_LATE_DAYS * 86_400)


def status_set(state: State, entry: TableStatusSet, flag: OnViolation) -> None:
    table = state.tables.get(entry.table)
    if table is None:
        flag("no_such_table", no_such_table(state, entry.table))
        return
    require_not_closed(state, entry.table, flag)
    if table.status == entry.status != "closed":
        flag("table_status", f"The table {entry.table} is already {entry.status}.")
    state.tables[entry.table] = replace(table, status=entry.status)
    _keep_period(state, entry.table, entry.time)


def limits_set(state: State, entry: TableLimitsSet, flag: OnViolation) -> None:
    name, ante = entry.table, entry.ante
    if (table := state.tables.get(name)) is None:
        flag("no_such_table", no_such_table(state, name))
        return
    require_not_closed(state, name, flag)
    rules = state.rules.get(entry.rules)
    if rules is None or entry.rules != table.tenure.rules:
        flag("unapproved_rules", f"The limits name rules that were not in force at {name}.")
        return
    if ante and not rules.ante.min <= ante.min <= ante.max <= rules.ante.max:
        text, money = rules.currency.text, rules.currency
        if all(rules.ante.min <= it <= rules.ante.max for it in (ante.min, ante.max)):
            flag("bad_limits", f"The least Ante, {text(ante.min)}, is above the greatest, {text(ante.max)}.")
        else:
            flag(
                "bad_limits",
                f"The rules of {name} allow Antes of {rules.ante.labelled(money)}, and {text(ante.min)} to "
                f"{text(ante.max)} is not within that. Wider limits need a change of rules.",
            )
        return
    state.tables[name] = replace(table, ante=ante)
    _keep_period(state, name, entry.time)


def outside_table_limits(name: str, table: Table, rules: Rules, stakes: tuple[Stake, ...]) -> Refusal | None:
    """Only for limits that a manager has narrowed. The engine holds a round to its rules' own."""
    for seat, stake in enumerate(stakes, 1):
        if table.ante and not table.ante.min <= stake.ante <= table.ante.max:
            return Refusal(
                "ante_outside_limits",
                f"Seat {seat}'s Ante of {rules.currency.text(stake.ante)} is outside the limits that a "
                f"manager set at {name}: {table.ante.labelled(rules.currency)}.",
            )
    return None


def require_not_closed(state: State, name: str, flag: OnViolation) -> None:
    if (table := state.tables.get(name)) and table.status == "closed":
        flag("table_closed", f"The table {name} is closed for good. Open one with another name.")


def require_no_schedule(state: State, name: str, flag: OnViolation) -> None:
    # Otherwise the scheduled change would replace rules that its approver never saw.
    for waiting in state.scheduled():
        if name in waiting.replaces:
            flag("change_scheduled", f"{waiting.change} is scheduled for {name}. Cancel it first, or wait.")


def no_such_table(state: State, name: str) -> str:
    known = ", ".join(sorted(state.tables)[:20]) or "none"
    return f"There is no table {name[:40]!r}: a table exists from its first approved rules. Tables: {known}."
