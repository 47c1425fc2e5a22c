"""The sections of the changes, events and voids reports."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec.structs import asdict

from housebook.audit.controls.proposals import ChangeRecord
from housebook.audit.log.entries import AdjustmentProposed
from housebook.audit.log.times import Period
from housebook.engine.rules import Rules
from housebook.language.sections import Column, Row, Section
from housebook.present.reports.tables import CURRENCY, added_up, totals_of
from housebook.reports.changes import Changes
from housebook.reports.events import Events
from housebook.reports.voids import Voids
from housebook.rules.differences import differences

_REASON, _COUNT = Column("reason", "Reason", "text"), Column("count", "Count", "count")
_BEFORE, _AFTER = Column("before", "Before", "text"), Column("after", "After", "text")
_SEQ = Column("seq", "Entry", "number")
_STEPS = (
    Column("status", "Status"),
    Column("proposed", "Proposed", "time"),
    Column("proposed_by", "Proposed by"),
    _REASON,
    Column("approved", "Approved", "time"),
    Column("approved_by", "Approved by"),
    Column("withdrawn", "Rejected or cancelled", "time"),
    Column("withdrawn_by", "By"),
    Column("remark", "Remark", "text"),
)
_AS_IT_STOOD = "Each that was proposed, decided or put in force in the period, as it stood at its end."


def _steps(record: ChangeRecord) -> Row:
    proposal = record.proposal
    row: Row = {"id": proposal.change, "status": record.status, "reason": proposal.reason}
    row |= {"proposed": proposal.time, "proposed_by": proposal.by}
    for name, step in (("approved", record.approved), ("withdrawn", record.withdrawn)):
        if step:
            row |= {name: step.time, f"{name}_by": step.by, "remark": step.reason}
    return row


def _counted(key: str, title: str, column: Column, rows: list[Row]) -> Section:
    counts = Counter(row[column.key] for row in rows)
    lines = [{column.key: value, "count": count} for value, count in sorted(counts.items())]
    return Section(key, title, (column, _COUNT), lines, [{"count": len(rows)}] if rows else [])


def changes(found: Changes, table: str | None) -> Iterator[Section]:
    rows: list[Row] = []
    values: list[Row] = []
    for proposal, record in found.changes:
        rows.append(
            _steps(record) | {"tables": list(proposal.replaces), "in_force": record.in_force or proposal.at}
        )
        if record.withdrawn:
            rows[-1]["in_force"] = None
        by_rules = defaultdict(list)
        for name, before in proposal.replaces.items():
            if table in (None, name):
                by_rules[before].append(name)
        for before, names in by_rules.items():
            values += _values(rows[-1] | {"tables": names}, found.rules, before, proposal.rules)
    for one in found.unapproved:
        tenure = one.tenure
        rows.append(
            {"status": "unapproved", "tables": [one.table], "proposed_by": one.by, "in_force": tenure.since}
        )
        values += _values(rows[-1], found.rules, tenure.replaced, tenure.rules)
    which = Column("id", "Change"), Column("tables", "Tables", "text")
    in_force = Column("in_force", "Takes effect", "time")
    yield Section("changes", "Rule changes", (*which, *_STEPS, in_force), rows, note=_AS_IT_STOOD)
    columns: tuple[Column, ...] = (*which, _STEPS[0], Column("setting", "Setting", "text"), _BEFORE, _AFTER)
    note = "Settings are named as in a rule file. An empty value is one that those rules do not have."
    yield Section("values", "Values before and after", columns, values, note=note)
    if found.limits:
        columns = (Column("time", "Time", "time"), Column("table", "Table"), Column("by", "By"))
        note = "One manager may narrow the Antes within the rules, whose hash stays. New rules end that."
        limits = [asdict(it) for it in found.limits]
        yield Section("limits", "Table limits", (*columns, _BEFORE, _AFTER, _REASON), limits, note=note)
    yield _counted("summary", "Totals", _STEPS[0], rows)


def _values(change: Row, rules: dict[str, Rules], before: str | None, after: str) -> Iterator[Row]:
    old, new = rules.get(before or ""), rules.get(after)
    yield change | {"setting": "hash", "before": before, "after": after}
    if old and new:
        for one in differences(old, new):
            yield change | {"setting": one.key, "before": one.before, "after": one.after}
    elif new:
        yield change | {"setting": "name", "after": new.name}


def events(found: Events, table: str | None) -> Iterator[Section]:
    kind = Column("kind", "Event")
    columns = (
        Column("time", "Time", "time"),
        _SEQ,
        kind,
        Column("by", "By"),
        Column("subject", "Subject", "text"),
        _BEFORE,
        _AFTER,
        _REASON,
    )
    rows = [asdict(event) for event in found.events]
    note = (
        "In the order of the log. The changes report has each value of the rules before and after, "
        "and the jackpot report has the fixed prizes too."
    )
    if table:
        note += " Events of users, shifts and the log itself touch every table, so they are listed too."
    yield Section("events", "Events", columns, rows, note=note)
    yield _counted("summary", "Totals", kind, rows)


def voids(found: Voids, period: Period, is_chain: bool) -> Iterator[Section]:
    returned, paid = Column("returned", "Stakes returned", "money"), Column("paid", "Side bets paid", "money")
    columns: tuple[Column, ...] = (
        Column("round", "Round"),
        Column("started", "Started", "time"),
        Column("time", "Voided", "time"),
        _SEQ,
        Column("by", "By"),
        _REASON,
        Column("players", "Players", "text"),
        CURRENCY,
        returned,
        paid,
    )
    rows = [asdict(void) for void in found.voids]
    note = "A void returns every stake and fee, and pays a side bet that the cards had already won."
    yield Section("voids", "Void rounds", columns, rows, totals_of(rows, columns), note)

    adjusted = Column("adjusted", "Approved in the period", "money")
    columns = (
        Column("id", "Id"),
        Column("round", "Round", "text"),
        Column("seat", "Seat", "number"),
        *_STEPS,
        CURRENCY,
        Column("amount", "Amount", "money"),
        adjusted,
    )
    proposal = [_adjustment(*adjustment, period, is_chain) for adjustment in found.adjustments]
    note = (
        "Each that was proposed or decided in the period, as it stood at its end. "
        "A positive amount goes to the player. Only an approved one is counted. "
        "Changes to meters, prizes and corrections are numbered with these, so a missing id may be "
        "in the jackpot and events reports."
    )
    yield Section("adjustments", "Adjustments", columns, proposal, totals_of(proposal, [adjusted]), note)

    counts = Column("voids", "Void rounds", "count"), Column("adjustments", "Adjustments approved", "count")
    columns = (CURRENCY, counts[0], returned, paid, counts[1], adjusted._replace(heading="Adjusted"))
    nothing = {column.key: 0 for column in columns[1:]}
    parts = [nothing | row | {"voids": 1} for row in rows]
    parts += [nothing | row | {"adjustments": int(row["adjusted"] != 0)} for row in proposal]
    yield Section("summary", "Totals", columns, added_up(parts, (), list(nothing)))


def _adjustment(proposal: AdjustmentProposed, record: ChangeRecord, period: Period, is_chain: bool) -> Row:
    counts = record.approved is not None and period.holds(record.approved.time)
    return _steps(record) | {
        "round": f"{proposal.round} of {proposal.origin}"
        if proposal.origin and not is_chain
        else proposal.round,
        "origin": proposal.origin if is_chain else None,
        "seat": proposal.seat,
        "currency": proposal.money,
        "amount": proposal.amount,
        "adjusted": proposal.amount if counts else 0,
    }
