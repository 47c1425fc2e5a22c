"""One pass over a period. Reports, compliance checks and the tests of the shuffle all read through it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from housebook.audit.chain.reader import Chain
from housebook.audit.controls import apply
from housebook.audit.controls.changes import take_effect
from housebook.audit.controls.state import State, ignore, meter_key
from housebook.audit.log import entries as kinds
from housebook.audit.log.entries import AnyEntry, RoundEnded, RoundStarted, Table, Tenure, table_of
from housebook.audit.log.notes import Head
from housebook.audit.log.reader import Log
from housebook.audit.log.times import Calendar, Period
from housebook.engine.errors import Damage, Refusal
from housebook.engine.rules import Rules
from housebook.reports.period import DamageReport, PeriodEntries

T = TypeVar("T")

EndedRound = tuple[Rules, RoundStarted, RoundEnded]

MAX_ROWS = 100_000  # in one list of a report


class ReportBuilder:
    """Gathers one report. It hears of some entries outside the period too, and must pass over those."""

    def __init__(self, scan: "PeriodScan") -> None:
        self.scan = scan

    @property
    def state(self) -> State:
        return self.scan.state

    def log_changed(self, before: State, joined: bool) -> None:
        """The scan has gone on to a later log, whose state is now `self.state`.

        `joined` is whether that log took over just where the one before was left.
        """

    def round_ended(self, rules: Rules, started: RoundStarted, ended: RoundEnded) -> None:
        """Here and in `event`, the state is as it stood before the entry."""

    def event(self, entry: AnyEntry) -> None:
        """Any entry that is not part of a round."""

    def new_rules(self, table: str, before: Table | None, after: Tenure, by: str) -> None:
        """Rules took effect, at `after.since`."""

    def passed_over(self, table: str, after: Tenure) -> None:
        """A scheduled change came due, and names this table, which had closed."""

    def clock_went_back(self, before: str, entry: AnyEntry) -> None:
        """An entry is dated earlier than the one that it follows."""


def require_room(rows: int) -> None:
    if rows >= MAX_ROWS:
        raise Refusal(
            "report_too_long",
            f"The report would list more than {MAX_ROWS:,} rows. Choose a shorter period, or one table.",
        )


def add_row(rows: list[T], row: T) -> None:
    require_room(len(rows))
    rows.append(row)


class Part(NamedTuple):
    """One log of those that a period spans."""

    origin: str | None  # None where a log is read alone, so that nothing need name it
    open: Callable[[], Log]
    entries: range | None = None  # if not all those of the period


def parts_of(chain: Chain, period: Period) -> list[Part]:
    return [Part(None if chain.alone else link.origin, link.counted) for link in chain.covering(period)]


class PeriodScan:
    """Each log is read as far as the next took over from it, so that nothing is counted twice."""

    def __init__(
        self,
        parts: Sequence[Part],
        calendar: Calendar,
        period: Period,
        table: str | None,
        now: str,
        damage_report: DamageReport,
        waits_for_analysis: bool = True,
    ) -> None:
        self.waits_for_analysis = waits_for_analysis
        self.calendar, self.period, self.table, self.now = calendar, period, table, now
        self.damage_report, self._parts = damage_report, parts
        self.read: list[tuple[Log, range]] = []  # the entries of each log so far
        self.left_open: list[tuple[str | None, RoundStarted]] = []  # in the logs before this one
        self._rules: dict[str, Rules] = {}  # of the logs before this one
        self._lost: set[str] = set()
        self._open(parts[0])
        self._last_time = self.state.time

    def _open(self, part: Part) -> None:
        self.origin, self.log = part.origin, part.open()
        self.damage_report.turn_to(part.origin)
        self.entries = PeriodEntries(self.log, self.period, self.damage_report, part.entries)
        self.read.append((self.log, range(self.entries.first, self.entries.end)))
        self.state = self.entries.state
        self.open_rounds = {round.started.round: round.started for round in self.state.open_rounds.values()}

    def covers(self, time: str, *tables: str) -> bool:
        """Whether something that happened then, at any of these tables, belongs in the report."""
        return self.period.holds(time) and (self.table is None or self.table in tables)

    def run(self, builders: Sequence[ReportBuilder]) -> None:
        for _ in self.rounds(builders):
            pass

    def rounds(self, builders: Sequence[ReportBuilder] = ()) -> Iterator[EndedRound]:
        """Those settled or voided in the period, in that order. `builders` are told of every entry.

        Money is counted when a round ends, so that a past day's figures never change.
        """
        for rounds in self.rounds_by_log(builders):
            yield from rounds

    def rounds_by_log(self, builders: Sequence[ReportBuilder] = ()) -> Iterator[Iterator[EndedRound]]:
        yield self._rounds_of_log(builders)
        for part in self._parts[1:]:
            before, log, reached = self.state, self.log, self.entries.end
            self._rules |= before.rules
            self.left_open += [(self.origin, started) for started in self.open_rounds.values()]
            self._open(part)
            follows = self.log.created.follows
            named = follows and Head.in_note(follows.head)
            joined = named == log.head and reached == log.head.size and self.entries.first == 0
            for builder in builders:
                builder.log_changed(before, joined)
            yield self._rounds_of_log(builders)
        self._apply_due_changes(builders)

    def _rounds_of_log(self, builders: Sequence[ReportBuilder]) -> Iterator[EndedRound]:
        start, end = self.period.bounds
        last_time = self._last_time
        for entry in self.entries:
            if entry.time < last_time:
                for builder in builders:
                    builder.clock_went_back(last_time, entry)
            last_time = entry.time
            if isinstance(entry, RoundStarted):
                self.open_rounds[entry.round] = entry
            elif isinstance(entry, (kinds.RoundSettled, kinds.RoundVoided)):
                if (round := self._round_ended(entry, builders)) and start <= entry.time < end:
                    yield round
            elif not isinstance(entry, kinds.RoundDecided):
                self._event(entry, builders)
        self._last_time = last_time

    def _apply_due_changes(self, builders: Sequence[ReportBuilder]) -> None:
        if self.state.successor_key:
            return  # whatever was scheduled is the next log's to report
        # An approved change is in force from its time, even if no writer had yet run to log that.
        for proposal in self.state.due(min(self.now, self.period.bounds[1])):
            if approval := self.state.changes[proposal.change].approval:
                before = dict(self.state.tables)
                take_effect(self.state, proposal, approval)
                self._tell_new_rules(before, approval.by, builders)

    def _round_ended(self, ended: RoundEnded, builders: Sequence[ReportBuilder]) -> EndedRound | None:
        started = self.open_rounds.pop(ended.round, None)
        rules = started and self.state.rules.get(started.rules)
        if started and rules:
            for builder in builders:
                builder.round_ended(rules, started, ended)
            if ended.result.meter and (key := meter_key(rules)):
                self.state.meters[key] = ended.result.meter.after
            return rules, started, ended
        if self.covers(ended.time, table_of(ended.round)):
            if started:
                self._lost_rules(started.rules)
            else:
                message = f"Round {ended.round[:60]} is left out, as its start could not be read."
                self.damage_report.add("round_left_out", message, ended.seq, ended.round)
        return None

    def _event(self, entry: AnyEntry, builders: Sequence[ReportBuilder]) -> None:
        for builder in builders:
            builder.event(entry)
        sets_rules = isinstance(entry, (kinds.ChangeApplied, kinds.TableRulesSet))
        before = dict(self.state.tables) if sets_rules else {}
        apply(self.state, entry, ignore)
        if sets_rules:
            self._tell_new_rules(before, entry.by, builders)

    def _tell_new_rules(self, before: dict[str, Table], by: str, builders: Sequence[ReportBuilder]) -> None:
        for name, table in self.state.tables.items():
            for builder in builders if table is not before.get(name) else ():
                if table.status == "closed" and table.tenure.change:
                    builder.passed_over(name, table.tenure)
                else:
                    builder.new_rules(name, before.get(name), table.tenure, table.tenure.approved_by or by)

    def about(self, round_id: str, origin: str | None) -> list[AnyEntry]:
        """The entries of a round, in this log or in one that was read before it."""
        logs = [log for log, _ in self.read if log.verifier.name == origin] if origin else [self.log]
        with suppress(Damage):  # the scan itself reports any damage within its period
            return [entry for log in logs for entry in log.about(round_id)]
        return []

    def known_rules(self, digest: str) -> Rules | None:
        return self.state.rules.get(digest) or self._rules.get(digest)

    def rules(self, digest: str) -> Rules | None:
        """None if damage has taken them."""
        if (rules := self.known_rules(digest)) is None:
            self._lost_rules(digest)
        return rules

    def _lost_rules(self, digest: str) -> None:
        if digest not in self._lost:
            self._lost.add(digest)
            message = f"The rules {digest[:12]} could not be read, so any round under them is left out."
            self.damage_report.add("unknown_rules", message)
