"""What a change of rules, of limits or a closing would do to other changes and to jackpot meters."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import asdict

from housebook import games
from housebook.audit.controls.history import History
from housebook.audit.controls.proposals import ChangeRecord
from housebook.audit.controls.state import State, meter_key
from housebook.audit.log.entries import ChangeProposed, MeterProposed
from housebook.engine.rules import Rules
from housebook.language.plurals import first_few

Replaces = Mapping[str, str | None]  # each table, with the hash of the rules that it has now, if any


def rule_change_warnings(history: History, record: ChangeRecord, made: ChangeProposed) -> Iterator[str]:
    state, shown = history.state, history.log.calendar.shown
    if record.closed_tables:
        closed = first_few(record.closed_tables)
        yield f"{closed} closed after this was proposed, and will not take these rules"
    if record.status == "pending":
        if made.at and made.at <= history.now:
            yield f"its time, {shown(made.at)}, has passed, so it takes effect as soon as it is approved"
        scheduled = {it.change for name in made.replaces if (it := history.scheduled.get(name))}
        if ahead := first_few(sorted(scheduled)):
            yield f"{ahead} is scheduled for the same table, and would have to be cancelled"
        rivals = (it.change for it in _waiting_for(state, made.replaces) if it.change != made.change)
        if rival := first_few(name for name in rivals if history.status(name) == "pending"):
            yield f"{rival} is also proposed for the same table, and only one can take effect"
    for name in made.replaces if record.is_waiting else ():
        if (table := history.table(name)) and table.ante and table.status != "closed":
            antes = table.ante.labelled(history.rules(table.tenure.rules).currency)
            yield f"{name} has its Antes narrowed to {antes}, which ends when this takes effect"
    # These speak of the floor as it is now, so not of a change that has been and gone.
    in_force = (table.tenure.change for name in made.replaces if (table := state.tables.get(name)))
    if record.is_waiting or made.change in in_force:
        yield from meter_warnings(state, history.rules(made.rules), made.replaces)


def _waiting_for(state: State, tables: Iterable[str]) -> Iterator[ChangeProposed]:
    named = set(tables)
    for change in state.changes.values():
        if isinstance(made := change.proposal, ChangeProposed) and not named.isdisjoint(made.replaces):
            yield made


def meter_warnings(state: State, after: Rules, replaces: Replaces) -> Iterator[str]:
    """Tables share a jackpot meter by its name."""
    now, coming = _rules_at_tables(state)
    others = [(name, rules) for name, rules in (*now.items(), *coming.items()) if name not in replaces]
    yield from _shared_on_other_terms(after, others)
    yield from _opening_balance_waits(state, meter_key(after))
    taking = {name: after for name in replaces if name in now or name not in state.tables}
    dropped = [state.stored_rules(old) for old in replaces.values() if old]
    yield from _stranded(state, dropped, (now | coming | taking).values(), "after this change")


def _opening_balance_waits(state: State, key: str | None) -> Iterator[str]:
    for change in () if key in state.meters else state.changes.values():
        if isinstance(made := change.proposal, MeterProposed) and made.action == "open" and key in made.keys:
            yield (
                f"{made.change}, the opening balance of the meter {made.meter}, still waits. Approve it "
                "first: one jackpot bet would start the meter at its reset, and the balance would be refused"
            )


def _rules_at_tables(state: State) -> tuple[dict[str, Rules], dict[str, Rules]]:
    """Those in force, and those that are scheduled, at the tables that are not closed."""
    closed = {name for name, table in state.tables.items() if table.status == "closed"}
    now = {
        name: state.stored_rules(it.tenure.rules) for name, it in state.tables.items() if name not in closed
    }
    coming = {
        name: state.stored_rules(change.rules) for change in state.scheduled() for name in change.replaces
    }
    return now, {name: rules for name, rules in coming.items() if name not in closed}


def _stranded(state: State, dropped: Iterable[Rules], kept: Iterable[Rules], when: str) -> Iterator[str]:
    in_play = set(map(meter_key, kept))
    for key, rules in {meter_key(rules): rules for rules in dropped}.items():
        meter, jackpot = state.meters.get(key or ""), games.jackpot(rules)
        if meter and jackpot and key not in in_play and (meter.amount or meter.reserve):
            money = rules.currency.labelled
            held = money(meter.amount) + (f" with {money(meter.reserve)} in reserve" if meter.reserve else "")
            yield f"the meter {jackpot.meter} holds {held}, and {when} no table plays for it"


def _shared_on_other_terms(after: Rules, others: list[tuple[str, Rules]]) -> Iterator[str]:
    for name, rules in others:
        if (
            (ours := games.jackpot(after))
            and (theirs := games.jackpot(rules))
            and meter_key(rules) == meter_key(after)
        ):
            terms = [
                term.removesuffix("_millionths")
                for term, value in asdict(ours).items()
                if value != getattr(theirs, term)
            ]
            if rules.deck != after.deck:
                terms.append("deck")
            if terms:
                yield (
                    f"the meter {ours.meter} is shared with {name}, where these differ: {', '.join(terms)}. "
                    "For a jackpot of its own, give the meter another name"
                )


def closing_warnings(state: State, table: str) -> list[str]:
    if table not in state.tables:
        return []
    now, coming = _rules_at_tables(state)
    own = [
        state.stored_rules(state.tables[table].tenure.rules),
        *([coming[table]] if table in coming else []),
    ]
    kept = (rules for name, rules in (now | coming).items() if name != table)
    warnings = list(_stranded(state, own, kept, f"with {table} closed"))
    for made in _waiting_for(state, [table]):
        if not state.changes[made.change].approval:
            warnings.append(f"{made.change} names {table}, so it can never be approved once that is closed")
        elif closes_every_table(state, made, table):
            warnings.append(f"{made.change} is scheduled for {table}, and closing the table cancels it")
        else:
            warnings.append(
                f"{made.change} is scheduled for {table}, and takes effect only at its other tables"
            )
    return warnings


def closes_every_table(state: State, made: ChangeProposed, closing: str) -> bool:
    """Whether a change is left with no table, once `closing` is closed too."""
    closed = (
        name == closing or (name in state.tables and state.tables[name].status == "closed")
        for name in made.replaces
    )
    return closing in made.replaces and all(closed)


def limits_warnings(history: History, name: str) -> list[str]:
    """What will undo a table's narrowed Antes."""
    table, coming = history.table(name), history.scheduled.get(name)
    if not (table and table.ante and coming):
        return []
    when = history.log.calendar.shown(coming.at or history.now)
    return [f"{coming.change} takes effect at {when}, and its rules' own Antes then replace these"]
