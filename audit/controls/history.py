"""What was in force at each table, who agreed to it, and what became of each proposal."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct

from housebook.audit.controls import apply
from housebook.audit.controls.changes import stale_tables, take_effect
from housebook.audit.controls.proposals import ChangeRecord, Proposals
from housebook.audit.controls.state import State
from housebook.audit.controls.tables import no_such_table
from housebook.audit.log import entries as kinds
from housebook.audit.log import times
from housebook.audit.log.entries import (
    AdjustmentProposed,
    AnyEntry,
    ChangeProposed,
    TableStatus,
    Tenure,
)
from housebook.audit.log.reader import Log, read
from housebook.engine.errors import Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.engine.rules import Rules

_KINDS: tuple[type[AnyEntry], ...] = (
    kinds.LogCreated,
    kinds.LogCarried,
    kinds.LogClosed,
    kinds.TableRulesSet,
    kinds.TableStatusSet,
    kinds.ChangeProposed,
    kinds.AdjustmentProposed,
    kinds.ChangeApproved,
    kinds.ChangeRejected,
    kinds.ChangeCancelled,
    kinds.ChangeApplied,
)


class TableEvent(Struct, frozen=True):
    """A table's rules or status changed. Both are given as they stood afterwards."""

    table: str
    time: str
    seq: int | None  # None for an approved change that no entry has applied yet
    event: Literal["rules", "carried", "suspended", "resumed", "closed"]
    tenure: Tenure
    status: TableStatus
    by: str
    reason: str | None


class InForce(Struct, frozen=True):
    rules: Rules
    hash: str
    since: str
    change: str | None
    proposed_by: str | None
    approved_by: str | None
    reason: str | None


class History:
    """Read from the proposals and table entries alone, so its cost does not grow with the rounds."""

    def __init__(self, log: Log, now: str | None = None) -> None:
        self.log, self.now = log, now or times.now()
        self._proposals = Proposals()
        self.changes = self._proposals.records
        self.events: list[TableEvent] = []
        self._state = State()
        self._closed: str | None = None
        for entry in log.events(*_KINDS):
            apply(self._state, entry, lambda *_: None)  # judging the controls is for `verify`
            self._proposals.follow(entry)
            self.events += self._table_events(entry)
            if isinstance(entry, kinds.LogClosed):  # what became of a schedule is for its successor to say
                self._closed, self.now = entry.time, min(self.now, entry.time)
        self._look_ahead()

    @property
    def _follows_gap(self) -> bool:
        follows = self.log.created.follows
        return follows is not None and follows.gap != "none"

    def _table_events(self, entry: AnyEntry) -> Iterator[TableEvent]:
        tables = self._state.tables
        if isinstance(entry, kinds.TableStatusSet) and (table := tables.get(entry.table)):
            event = "resumed" if entry.status == "open" else entry.status
            yield TableEvent(
                entry.table, entry.time, entry.seq, event, table.tenure, table.status, entry.by, entry.reason
            )
        elif isinstance(entry, kinds.LogCarried):
            for name, table in tables.items():
                tenure = table.tenure
                yield TableEvent(
                    name, entry.time, entry.seq, "carried", tenure, table.status, entry.by, tenure.reason
                )
        elif isinstance(entry, kinds.TableRulesSet):
            yield self._new_rules(entry.table, entry.seq, entry.by)
        elif isinstance(entry, kinds.ChangeApplied) and (record := self.changes.get(entry.change)):
            for name in record.proposal.replaces if isinstance(record.proposal, ChangeProposed) else ():
                if name in tables and record.approved:
                    self._proposals.took_effect(entry.change, tables[name].tenure.since)
                    yield self._new_rules(name, entry.seq, record.approved.by)

    def _new_rules(self, name: str, seq: int | None, by: str) -> TableEvent:
        table = self._state.tables[name]
        return TableEvent(
            name, table.tenure.since, seq, "rules", table.tenure, table.status, by, table.tenure.reason
        )

    def _look_ahead(self) -> None:
        """A change is in force from its time, even if no writer has run since to log that."""
        due = self._state.due(self.now)
        for proposal in due:
            self._put_in_force(proposal)
            self._proposals.took_effect(proposal.change, self.events[-1].time)
        self.tables = dict(self._state.tables)
        for record in self.changes.values():
            if record.status == "pending" and isinstance(record.proposal, ChangeProposed):
                record.status = "stale" if stale_tables(self._state, record.proposal) else "pending"
        for proposal in self._state.scheduled():
            self._put_in_force(proposal)

    def _put_in_force(self, proposal: ChangeProposed) -> None:
        if approval := self._state.changes[proposal.change].approval:
            take_effect(self._state, proposal, approval)
            self.events += [self._new_rules(name, None, approval.by) for name in proposal.replaces]

    def rules(self, digest: str) -> Rules:
        return self.log.rules(digest)

    def of_table(self, table: str) -> list[TableEvent]:
        """Oldest first, ending with any change that is scheduled."""
        events = [event for event in self.events if event.table == table]
        if not events:
            raise Refusal("no_such_table", no_such_table(self._state, table))
        return events

    def tenure_at(self, table: str, time: str | None = None) -> Tenure:
        tenures = [event.tenure for event in self.of_table(table)]
        if time is None and table in self.tables:
            return self.tables[table].tenure
        for tenure in reversed(tenures):
            if tenure.since <= (time or self.now):
                return tenure
        follows = self.log.created.follows
        raise Refusal(
            "no_rules_then",
            f"This log has rules for {table} only from {self.log.calendar.shown(tenures[0].since)}."
            + (f" Try the log before it, {follows.origin}." if follows else ""),
        )

    def tenure_of(self, started: kinds.RoundStarted) -> Tenure | None:
        """What was in force at a round's table when it started, going by the order of the entries."""
        table = kinds.table_of(started.round)
        before = [e for e in self.events if e.table == table and e.seq is not None and e.seq < started.seq]
        return before[-1].tenure if before else None

    def change(self, change_id: str) -> ChangeRecord:
        if change_id not in self.changes:
            raise Refusal("no_such_change", Hinted(f"This log has no {change_id[:20]}. ", Hint.LIST_CHANGES))
        return self.changes[change_id]

    def adjustments(self, round_id: str, origin: str | None = None) -> list[ChangeRecord]:
        """Every adjustment proposed for a round of this log, or with `origin`, of an earlier one."""
        return [
            record
            for record in self.changes.values()
            if isinstance(record.proposal, AdjustmentProposed)
            and (record.proposal.round, record.proposal.origin) == (round_id, origin)
        ]

    def in_force(self, table: str, time: str | None = None) -> InForce:
        if time:
            self._require_known(time)
        held = self.tenure_at(table, time)
        rules = self.log.rules(held.rules)
        return InForce(
            rules, held.rules, held.since, held.change, held.proposed_by, held.approved_by, held.reason
        )

    def _require_known(self, time: str) -> None:
        created, shown = self.log.created, self.log.calendar.shown
        if self._closed and time > self._closed:
            message = f"This log was rolled over at {shown(self._closed)}. Ask the log that follows it."
            raise Refusal("no_rules_then", message)
        if self._follows_gap and time < created.time:
            raise Refusal(
                "no_rules_then",
                f"This log began at {shown(created.time)}, after a gap in which the rules may have changed. "
                "Ask the log before it.",
            )


def rules_in_force(db: Path, table: str, at: str | None = None) -> InForce:
    """`at` is as a person typed it, in the operator's time zone unless it names one."""
    return read(db, lambda log: History(log).in_force(table, log.calendar.moment(at) if at else None))
