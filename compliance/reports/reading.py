"""One pass over a period, which any number of reports can follow."""

from collections.abc import Sequence
from typing import TypeVar

from housebook.audit import entries as kinds
from housebook.audit.controls import apply
from housebook.audit.controls.changes import take_effect
from housebook.audit.entries import AnyEntry, RoundEnded, RoundStarted, Tenure, table_of
from housebook.audit.log import Log
from housebook.audit.state import meter_key
from housebook.audit.times import Calendar, Period
from housebook.compliance.reports.stretch import Flaws, Stretch
from housebook.engine.errors import Refusal
from housebook.engine.rules import Rules

T = TypeVar("T")

MOST_ROWS = 100_000  # in one list of a report


class Follower:
    """Gathers one report. It hears of some entries outside the period too, and must pass over those."""

    def __init__(self, reading: "Reading") -> None:
        self.reading, self.state = reading, reading.state

    def round_ended(self, rules: Rules, started: RoundStarted, ended: RoundEnded) -> None:
        """Here and in `event`, the state is as it stood before the entry."""

    def event(self, entry: AnyEntry) -> None:
        """Any entry that is not part of a round."""

    def new_rules(self, table: str, before: Tenure | None, after: Tenure, by: str) -> None:
        """Rules took effect, at `after.since`."""

    def clock_went_back(self, before: str, entry: AnyEntry) -> None:
        """An entry is dated earlier than the one that it follows."""


def list_in(rows: list[T], row: T) -> None:
    if len(rows) >= MOST_ROWS:
        raise Refusal(
            "report_too_long",
            f"The report would list more than {MOST_ROWS:,} rows. Choose a shorter period, or one table.",
        )
    rows.append(row)


class Reading:
    def __init__(
        self, log: Log, calendar: Calendar, period: Period, table: str | None, now: str, flaws: Flaws
    ) -> None:
        self.calendar, self.period, self.table, self.now, self.flaws = calendar, period, table, now, flaws
        self.stretch = Stretch(log, period, flaws)
        self.state = self.stretch.state
        self._lost: set[str] = set()
        self.open_rounds = {round.started.round: round.started for round in self.state.open_rounds.values()}

    def covers(self, time: str, *tables: str) -> bool:
        """Whether something that happened then, at any of these tables, belongs in the report."""
        return self.period.holds(time) and (self.table is None or self.table in tables)

    def run(self, followers: Sequence[Follower]) -> None:
        last_time = self.state.time
        for entry in self.stretch:
            if entry.time < last_time:
                for follower in followers:
                    follower.clock_went_back(last_time, entry)
            last_time = entry.time
            if isinstance(entry, RoundStarted):
                self.open_rounds[entry.round] = entry
            elif isinstance(entry, (kinds.RoundSettled, kinds.RoundVoided)):
                self._round_ended(entry, followers)
            elif not isinstance(entry, kinds.RoundDecided):
                self._event(entry, followers)
        if self.state.successor_key:
            return  # whatever was scheduled is the next log's to report
        # An approved change is in force from its time, even if no writer had yet run to log that.
        for proposal in self.state.due(min(self.now, self.period.bounds[1])):
            if approval := self.state.changes[proposal.change].approval:
                before = self._tenures()
                take_effect(self.state, proposal, approval)
                self._tell_new_rules(before, approval.by, followers)

    def _round_ended(self, ended: RoundEnded, followers: Sequence[Follower]) -> None:
        started = self.open_rounds.pop(ended.round, None)
        rules = started and self.state.rules.get(started.rules)
        if started and rules:
            for follower in followers:
                follower.round_ended(rules, started, ended)
            if ended.result.meter and (key := meter_key(rules)):
                self.state.meters[key] = ended.result.meter.after
        elif self.covers(ended.time, table_of(ended.round)):
            if started:
                self._lost_rules(started.rules)
            else:
                message = f"Round {ended.round[:60]} is left out, as its start could not be read."
                self.flaws.add("round_left_out", message, ended.seq, ended.round)

    def _event(self, entry: AnyEntry, followers: Sequence[Follower]) -> None:
        for follower in followers:
            follower.event(entry)
        sets_rules = isinstance(entry, (kinds.ChangeApplied, kinds.TableRulesSet))
        before = self._tenures() if sets_rules else {}
        apply(self.state, entry, lambda *_: None)  # judging the controls is for `verify`
        if sets_rules:
            self._tell_new_rules(before, entry.by, followers)

    def _tenures(self) -> dict[str, Tenure]:
        return {name: table.tenure for name, table in self.state.tables.items()}

    def _tell_new_rules(self, before: dict[str, Tenure], by: str, followers: Sequence[Follower]) -> None:
        for name, tenure in self._tenures().items():
            if tenure is not before.get(name):
                for follower in followers:
                    follower.new_rules(name, before.get(name), tenure, tenure.approved_by or by)

    def rules(self, digest: str) -> Rules | None:
        """None if damage has taken them."""
        if digest not in self.state.rules:
            self._lost_rules(digest)
        return self.state.rules.get(digest)

    def _lost_rules(self, digest: str) -> None:
        if digest not in self._lost:
            self._lost.add(digest)
            message = f"The rules {digest[:12]} could not be read, so any round under them is left out."
            self.flaws.add("unknown_rules", message)
