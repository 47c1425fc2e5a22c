"""What was in force at each table, who agreed to it, and what became of each proposal."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from housebook.audit.controls.changes import closed_tables, stale_tables, take_effect, tenure_from
from housebook.audit.controls.office_index import OfficeIndex, seat_key
from housebook.audit.controls.proposals import WAITING, ChangeRecord, ChangeStatus, read_proposal
from housebook.audit.controls.rounds import not_open
from housebook.audit.controls.signed_state import index_of, signed_state
from housebook.audit.controls.state import State
from housebook.audit.controls.table_events import TableEvent, TableEvents
from housebook.audit.controls.tables import no_such_table
from housebook.audit.log import times
from housebook.audit.log.entries import AnyRules, ChangeProposed, RoundStarted, Table, Tenure, table_of
from housebook.audit.log.reader import Log, read
from housebook.audit.log.records import RoundRecord, record_of
from housebook.engine.errors import Damage, Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.engine.rules import Rules, rules_hash

__all__ = ["History", "InForce", "TableEvent", "rules_in_force"]

SEATS = range(1, 8)


class InForce(Struct, frozen=True):
    rules: AnyRules
    hash: str
    since: str
    change: str | None
    proposed_by: str | None
    approved_by: str | None
    reason: str | None
    proved: bool = True  # False if other rules could be hidden: see `OfficeIndex.unproved_before`


class History:
    """It reads only the entries that an answer needs. The signed state says which those are.

    So an answer is true or raises `Damage`, and its cost follows neither the rounds nor the proposals.
    """

    def __init__(self, log: Log, now: str | None = None, state: State | None = None) -> None:
        """`state` is for the writer, which holds it already."""
        self.log, self._clock = log, now or times.now()
        if state:
            self.state = state

    @cached_property
    def state(self) -> State:
        return signed_state(self.log)

    @property
    def index(self) -> OfficeIndex:
        return index_of(self.log, self.state)

    @cached_property
    def now(self) -> str:
        """A log that was rolled over stops there: what became of a schedule is for its successor to say."""
        return min(self._clock, self.state.time) if self.state.successor_key else self._clock

    def rules(self, digest: str) -> Rules:
        held = self.state.rules.get(digest)
        return held if held and rules_hash(held) == digest else self.log.rules(digest)

    # Tables

    @cached_property
    def _approved(self) -> list[ChangeProposed]:
        return self.state.scheduled()

    @cached_property
    def _floor(self) -> State:
        """The tables now. A change is in force from its time, even if no writer has run since to log that."""
        floor = State(tables=dict(self.state.tables))
        for proposal in self._approved:
            change = self.state.changes[proposal.change]
            if change.approval and (proposal.at or "") <= self.now:
                floor.changes[proposal.change] = change
                take_effect(floor, proposal, change.approval)
        return floor

    @cached_property
    def scheduled(self) -> dict[str, ChangeProposed]:
        """The approved change whose time has not come, for each table that has one and is not closed."""
        coming = (proposal for proposal in self._approved if (proposal.at or "") > self.now)
        return {name: proposal for proposal in coming for name in self._not_closed(proposal)}

    def _not_closed(self, proposal: ChangeProposed) -> list[str]:
        closed = set(closed_tables(self.state, proposal))
        return [name for name in proposal.replaces if name not in closed]

    @property
    def table_names(self) -> list[str]:
        """With those that a scheduled change will open."""
        return sorted(self._floor.tables.keys() | self.scheduled.keys())

    def table(self, name: str) -> Table | None:
        """As it stands now. A closed one keeps the rules that it closed with."""
        table = self._floor.tables.get(name)
        if table and table.status == "closed" and table.tenure.change:
            with suppress(Damage):  # the state's word is proved too, and a list must still show the table
                return Table(self.of_table(name)[-1].tenure, "closed")
        return table

    @cached_property
    def tables(self) -> dict[str, Table]:
        return {name: table for name in self._floor.tables if (table := self.table(name))}

    def require_table(self, name: str) -> None:
        if name not in self._floor.tables and name not in self.scheduled:
            raise Refusal("no_such_table", no_such_table(self._floor, name))

    def of_table(self, name: str) -> TableEvents:
        """Oldest first, ending with any change that is scheduled."""
        self.require_table(name)
        return TableEvents(self.log, self.index, name, self._coming.get(name, ()))

    @cached_property
    def _coming(self) -> dict[str, list[TableEvent]]:
        floor, coming = State(tables=dict(self.state.tables)), dict[str, list[TableEvent]]()
        for proposal in self._approved:
            change = floor.changes[proposal.change] = self.state.changes[proposal.change]
            if approval := change.approval:
                take_effect(floor, proposal, approval)
                for name in self._not_closed(proposal):
                    tenure, status = floor.tables[name].tenure, floor.tables[name].status
                    event = TableEvent(
                        name, tenure.since, None, "rules", tenure, status, approval.by, tenure.reason
                    )
                    coming.setdefault(name, []).append(event)
        return coming

    @cached_property
    def events(self) -> list[TableEvent]:
        """Those of every table, in the log's order. Unlike the rest, this reads them all."""
        events = [event for name in self.table_names for event in self.of_table(name)]
        return sorted(events, key=lambda event: self.log.head.size if event.seq is None else event.seq)

    def cancelled_schedules(self, table: str, last: int | None = None) -> list[ChangeRecord]:
        """Changes for this table that were approved, and cancelled before their time. Oldest first."""
        cancelled = self.index.cancelled_schedules.get(table, ())
        return list(map(self.change, cancelled[-last:] if last else cancelled))

    def tenure_at(self, name: str, time: str | None = None) -> Tenure:
        if time is None and (table := self.table(name)):
            return table.tenure
        events = self.of_table(name)
        if tenure := events.tenure_at(time or self.now):
            return tenure
        follows = self.log.created.follows
        raise Refusal(
            "no_rules_then",
            f"This log has rules for {name} only from {self.log.calendar.shown(events[0].tenure.since)}."
            + (f" Try the log before it, {follows.origin}." if follows else ""),
        )

    def tenure_of(self, started: RoundStarted) -> Tenure | None:
        """What was in force at a round's table when it started, going by the order of the entries."""
        return TableEvents(self.log, self.index, table_of(started.round)).tenure_after(started.seq)

    def in_force(self, table: str, time: str | None = None) -> InForce:
        if time:
            self._require_known(time)
        held = self.tenure_at(table, time)
        # In a live log each set of rules has a numbered proposal, so none can be hidden.
        proved = not (time and self.state.is_test and self.index.unproved_before)
        who = (held.change, held.proposed_by, held.approved_by, held.reason)
        return InForce(self.rules(held.rules), held.rules, held.since, *who, proved)

    def _require_known(self, time: str) -> None:
        created, shown = self.log.created, self.log.calendar.shown
        if self.state.successor_key and time > self.state.time:
            message = f"This log was rolled over at {shown(self.state.time)}. Ask the log that follows it."
            raise Refusal("no_rules_then", message)
        if created.follows and created.follows.gap != "none" and time < created.time:
            raise Refusal(
                "no_rules_then",
                f"This log began at {shown(created.time)}, after a gap in which the rules may have changed. "
                "Ask the log before it.",
            )

    # Proposals

    def status(self, change_id: str) -> ChangeStatus:
        """From the state alone, so that a list can be filtered without reading what it leaves out."""
        change = self.state.changes.get(change_id)
        if change is None:
            return self.index.withdrawn.get(change_id) or ("applied" if change_id[0] == "C" else "approved")
        proposal = change.proposal
        if not isinstance(proposal, ChangeProposed):
            return "pending"
        if change.approval:
            return "applied" if (proposal.at or "") <= self.now else "scheduled"
        overtaken = stale_tables(self._floor, proposal) or closed_tables(self.state, proposal)
        return "stale" if overtaken else "pending"

    def change(self, change_id: str) -> ChangeRecord:
        if change_id not in self.index.proposals:
            raise Refusal("no_such_change", self._not_here(change_id))
        record = read_proposal(self.log, self.index, change_id)
        record.status = self.status(change_id)
        if isinstance(proposal := record.proposal, ChangeProposed):
            if record.status == "applied" and record.approved:
                record.in_force = tenure_from(proposal, record.approved).since
            elif record.is_waiting:
                record.closed_tables = closed_tables(self.state, proposal)
        return record

    def _not_here(self, change_id: str) -> str:
        made = {"C": self.state.changes_made, "A": self.state.adjustments_made}.get(change_id[:1], 0)
        number = change_id[1:20]
        if self.state.earlier_logs and number.isdecimal() and 0 < int(number) <= made:
            return Hinted(f"{change_id[:20]} was decided in an earlier log. ", Hint.REPORT_EVENTS)
        return Hinted(f"This log has no {change_id[:20]}. ", Hint.LIST_CHANGES)

    def change_ids(
        self, *statuses: ChangeStatus, after: str | None = None, newest_first: bool = False
    ) -> Iterator[str]:
        """In the order proposed: all, or those with these statuses. `after` is an id to go on from."""
        proposals = self.index.proposals
        # Both are in the order proposed, and the first is usually far shorter.
        source = self.state.changes if statuses and set(statuses) <= set(WAITING) else proposals
        ids: Iterable[str] = reversed(source) if newest_first else source
        if after is not None:
            if after not in proposals:
                message = f"{after[:40]!r} is not a cursor. Use the one from the page before."
                raise Refusal("bad_cursor", message)
            order = list(reversed(proposals) if newest_first else proposals)
            ids = filter(source.__contains__, order[order.index(after) + 1 :])
        return (name for name in ids if not statuses or self.status(name) in statuses)

    def adjustment_ids(self, round_id: str, seat: int, origin: str | None = None) -> tuple[str, ...]:
        return self.index.adjustments.get(seat_key(round_id, seat, origin), ())

    def adjustments(self, round_id: str, origin: str | None = None) -> list[ChangeRecord]:
        """Every adjustment proposed for a round of this log, or with `origin`, of an earlier one."""
        ids = [name for seat in SEATS for name in self.adjustment_ids(round_id, seat, origin)]
        return list(map(self.change, sorted(ids, key=lambda name: int(name[1:]))))

    # Rounds

    def round_numbers(self, table: str) -> range:
        """Those of this log's own rounds."""
        return range(self.state.rounds_before.get(table, 0) + 1, self.state.rounds.get(table, 0) + 1)

    def require_round(self, round_id: str) -> None:
        if not_open(self.state, round_id).code == "no_such_round":
            after = (
                ("It was rolled over. ", Hint.READ_CHAIN) if self.state.successor_key else (Hint.FIND_ROUND,)
            )
            message = Hinted(f"This log has no round {round_id[:60]!r}. ", *after)
            raise Refusal("no_such_round", message)
        table, _, number = round_id.rpartition("-")
        if int(number) <= self.state.rounds_before.get(table, 0):
            message = Hinted(f"{round_id} was played in an earlier log. ", Hint.READ_CHAIN)
            raise Refusal("no_such_round", message)

    def require_open(self, round_id: str, last_seq: int | None = None) -> None:
        """For a round whose end was not found. `last_seq` is the last of its entries that was."""
        round = self.state.open_rounds.get(table_of(round_id))
        if round is None or round.started.round != round_id:
            raise Damage("entry_missing", Hinted(f"The end of {round_id} is missing. ", Hint.VERIFY))
        if last_seq not in (None, round.last_seq):
            raise Damage("entry_missing", Hinted(f"Entry {round.last_seq} is missing. ", Hint.VERIFY))

    def round(self, round_id: str) -> RoundRecord:
        """All of a round's entries, as they were recorded."""
        record = record_of(self.log, round_id)
        if record is None:
            self.require_round(round_id)
            raise Damage("entry_missing", Hinted(f"The entries of {round_id} are missing. ", Hint.VERIFY))
        if record.ended is None:
            self.require_open(round_id, record.decisions[-1].seq if record.decisions else record.started.seq)
        return record


def rules_in_force(db: Path, table: str, at: str | None = None) -> InForce:
    """`at` is as a person typed it, in the operator's time zone unless it names one."""
    return read(db, lambda log: History(log).in_force(table, log.calendar.moment(at) if at else None))
