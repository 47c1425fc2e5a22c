"""What would make a careful person say no: to an adjustment, to a rule change, or to closing a table."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from msgspec.structs import asdict

from housebook import games
from housebook.audit.chain.reader import Chain, Logs, read_chain
from housebook.audit.controls.history import History
from housebook.audit.controls.office_index import seat_key
from housebook.audit.controls.proposals import ChangeRecord, adjustments_among
from housebook.audit.controls.state import State, meter_key
from housebook.audit.disputes import owed
from housebook.audit.disputes.across_logs import adjustments_in, follow_sequels, gaps_after, may_hold, merged
from housebook.audit.disputes.replay import Replay, replay_alone
from housebook.audit.log.access import path_of
from housebook.audit.log.entries import AdjustmentProposed, ChangeProposed, MeterProposed, RoundVoided
from housebook.engine.errors import Refusal
from housebook.engine.money import Currency
from housebook.engine.rules import Rules
from housebook.reports.meters import MeterEffect, meter_change_warnings, meter_effects
from housebook.reports.recorded import for_approver

Replaces = Mapping[str, str | None]  # each table, with the hash of the rules that it has now, if any

OTHERS_SHOWN = 20  # of a seat's adjustments, the latest
_NAMED = 5  # in one sentence


class SeatAccount(NamedTuple):
    """The seat that an adjustment is for, leaving that adjustment out. Amounts are in the smallest unit."""

    player: str
    currency: Currency
    net: int | None  # as recorded
    adjusted: int  # by its other approved adjustments
    owed: int | None  # by the replay, after those; None if it cannot tell


class Cautions(NamedTuple):
    warnings: list[str]
    account: SeatAccount | None = None
    others: tuple[ChangeRecord, ...] = ()  # the seat's other adjustments, so that none is paid twice
    count_of_others: int = 0
    meters: tuple[MeterEffect, ...] = ()
    elsewhere: tuple[str, ...] = ()  # the ids of those others that only an earlier log holds
    round_facts: tuple[tuple[str, str], ...] = ()


def cautions(history: History, record: ChangeRecord, *, all_others: bool = False) -> Cautions:
    """It refuses nothing, so it can follow a write. What it could not check is itself a warning."""
    made, found = record.proposal, Cautions([])
    try:
        if isinstance(made, AdjustmentProposed):
            found = _of_adjustment(history, record, made, all_others)
        elif isinstance(made, ChangeProposed):
            found = Cautions(list(_of_rule_change(history, record, made)))
        elif isinstance(made, MeterProposed):
            warnings = meter_change_warnings(history, made) if record.is_waiting else ()
            found = Cautions(list(warnings), meters=meter_effects(history, record, made))
        else:
            facts, doubts = for_approver(history, made)
            found = Cautions(doubts if record.is_waiting else [], round_facts=tuple(facts))
        if record.is_waiting and (user := history.state.users.get(made.by)) and user.disabled:
            found.warnings.insert(0, f"{made.by}, who proposed this, has since been disabled")
    except Refusal as refusal:
        found.warnings.append(f"this could not be checked against the log: {refusal.message.rstrip('. ')}")
    if record.status == "pending" and record.across_gap:
        found.warnings.append("this came across a gap in the log, where it may have been decided already")
    return found


# Adjustments


def _of_adjustment(history: History, record: ChangeRecord, made: AdjustmentProposed, every: bool) -> Cautions:
    ids = history.adjustment_ids(made.round, made.seat, made.origin)
    latest = (name for name in reversed(ids) if name != made.change)
    others = list(map(history.change, islice(latest, None if every else OTHERS_SHOWN)))[::-1]
    past = _past(history, made)
    adjusted = history.index.adjusted.get(seat_key(made.round, made.seat, made.origin), 0)
    if made.change in history.index.proposals and history.status(made.change) == "approved":
        adjusted -= made.amount
    before, doubts = [], list(past.doubts)
    for earlier in past.adjustments:
        name = earlier.proposal.change
        here = history.change(name) if name in ids else record if name == made.change else None
        if here is None or here.proposal.time != earlier.proposal.time:
            before.append(earlier)
        elif earlier.status == "approved":  # carried over as pending, and so decided in a lost tail
            doubts.append(
                f"{name} was already approved in entries that a restore lost, so may have been paid"
            )
            if name != made.change and here.status != "approved":
                adjusted += getattr(earlier.proposal, "amount", 0)
    account = None
    if past.replay:
        paid = adjustments_among(before)
        adjusted += sum(it.amount for it, _ in owed.approved(paid, past.replay.rules.currency))
        account = _account(past.replay, made, adjusted, doubts)
    count = len(before) + len(ids) - (made.change in history.index.proposals)
    shown = tuple([*before, *others][None if every else -OTHERS_SHOWN :])
    elsewhere = tuple(it.proposal.change for it in before)
    if record.withdrawn:
        return Cautions([], account, shown, count, elsewhere=elsewhere)
    standing = (name for name in reversed(ids) if name != made.change and name not in history.index.withdrawn)
    read = {other.proposal.change: other for other in others}
    live = [read.get(name) or history.change(name) for name in islice(standing, OTHERS_SHOWN)]
    live += [it for it in before[::-1] if not it.withdrawn]
    warnings = [*_repeats(made, live), *(_beyond_what_is_owed(made, account) if account else ()), *doubts]
    return Cautions(warnings, account, shown, count, elsewhere=elsewhere)


class _Past(NamedTuple):
    """An adjustment's round, and what earlier logs than the adjustment's own hold for its seat."""

    replay: Replay | None
    adjustments: list[ChangeRecord]
    doubts: list[str]


def _past(history: History, made: AdjustmentProposed) -> _Past:
    origin = made.origin
    if origin is None:
        return _Past(replay_alone(history, made.round), [], [])

    def look(chain: Chain) -> _Past:
        link, own = chain.link(origin), chain.link(history.log.created.origin)
        between = chain.links[chain.links.index(link) : chain.links.index(own)]
        found = merged(it for log in between for it in adjustments_in(log, origin, made.round, [made.seat]))
        gaps = [gap for gap in gaps_after(chain, link) if gap.origin in own.header.earlier]
        doubts = [f"another adjustment to it could be missing. {gap.message.rstrip('.')}" for gap in gaps]
        if not may_hold(link, made.round):
            return _Past(None, found, [f"the log {origin}, as it was found, has no {made.round}", *doubts])
        replayed = replay_alone(link.history, made.round)
        follow_sequels(replayed, origin, [*between[1:], own])
        return _Past(replayed, found, doubts)

    try:
        return read_chain(Logs.of(path_of(history.log.db), whole=True), look, history.now)
    except Refusal as refusal:
        if refusal.code != "log_missing":
            raise
    doubt = (
        f"{made.round} is in the earlier log {origin}, which was not found, so this log cannot tell what the "
        "seat is owed, or what that log has already given it. Replay it there first"
    )
    return _Past(None, [], [doubt])


def _account(
    replayed: Replay, made: AdjustmentProposed, adjusted: int, doubts: list[str]
) -> SeatAccount | None:
    if made.seat > len(replayed.started.seats):
        doubts.append(f"{made.round} had no seat {made.seat}")
        return None
    seat = owed.account(replayed, made.seat, adjusted)
    if replayed.ended is None and not replayed.findings:
        doubts.append(f"{made.round} was left open, so replay cannot tell what the seat is owed")
    elif seat.owed is None:
        doubts.append(f"{made.round} does not verify, so replay cannot tell what the seat is owed")
    if isinstance(replayed.ended, RoundVoided):
        doubts.append(f"{made.round} was voided, and its stakes were already returned")
    player, net = replayed.started.seats[made.seat - 1].player, seat.paid
    return SeatAccount(player, replayed.rules.currency, net, adjusted, seat.owed)


def _repeats(made: AdjustmentProposed, others: list[ChangeRecord]) -> Iterator[str]:
    def listed(records: list[ChangeRecord]) -> str:
        return _some(f"{it.proposal.change} ({it.status})" for it in records)

    same = [it for it in others if getattr(it.proposal, "amount", None) == made.amount]
    if same:
        yield f"this repeats {listed(same)}, for the same seat and the same amount"
    if rest := [it for it in others if it not in same]:
        yield f"this seat already has {listed(rest)}, perhaps for the same mistake"


def _beyond_what_is_owed(made: AdjustmentProposed, account: SeatAccount) -> Iterator[str]:
    due, money = account.owed, account.currency.labelled
    if due is None or min(due, 0) <= made.amount <= max(due, 0):
        return
    does = f"pays {money(made.amount)}" if made.amount > 0 else f"takes back {money(-made.amount)}"
    stands = f"was overpaid by {money(-due)}" if due < 0 else f"is owed {money(due) if due else 'nothing'}"
    yield f"this {does}, which is more than is owed: by replay, the seat {stands}"


# Rule changes


def _of_rule_change(history: History, record: ChangeRecord, made: ChangeProposed) -> Iterator[str]:
    state, shown = history.state, history.log.calendar.shown
    if record.closed_tables:
        yield f"{_some(record.closed_tables)} closed after this was proposed, and will not take these rules"
    if record.status == "pending":
        if made.at and made.at <= history.now:
            yield f"its time, {shown(made.at)}, has passed, so it takes effect as soon as it is approved"
        if ahead := {it.change for name in made.replaces if (it := history.scheduled.get(name))}:
            yield f"{_some(sorted(ahead))} is scheduled for the same table, and would have to be cancelled"
        rivals = (it.change for it in _waiting_for(state, made.replaces) if it.change != made.change)
        if rival := _some(name for name in rivals if history.status(name) == "pending"):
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
    taking = {name: after for name in replaces if name in now or name not in state.tables}
    dropped = [state.stored_rules(old) for old in replaces.values() if old]
    yield from _stranded(state, dropped, (now | coming | taking).values(), "after this change")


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


# Closing a table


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


def _some(names: Iterable[str]) -> str:
    first = list(islice(names, _NAMED + 1))
    return ", ".join(first[:_NAMED]) + " and others" * (len(first) > _NAMED)


def limits_warnings(history: History, name: str) -> list[str]:
    """What will undo a table's narrowed Antes."""
    table, coming = history.table(name), history.scheduled.get(name)
    if not (table and table.ante and coming):
        return []
    when = history.log.calendar.shown(coming.at or history.now)
    return [f"{coming.change} takes effect at {when}, and its rules' own Antes then replace these"]
