"""Rule changes: who asked, who agreed, when, why, and the rules before and after."""

from msgspec import Struct
from msgspec.structs import replace

from housebook.audit.controls.proposals import ChangeRecord
from housebook.audit.controls.state import State
from housebook.audit.log.entries import AnyEntry, ChangeProposed, Table, TableLimitsSet, Tenure
from housebook.engine.rules import Rules
from housebook.reports.proposals import MovedProposals
from housebook.reports.scan import PeriodScan, ReportBuilder, add_row


class Unapproved(Struct, frozen=True):
    """Rules put in force with no proposal, as only a test log allows."""

    table: str
    tenure: Tenure
    by: str


class LimitsChange(Struct, frozen=True):
    """A table's Antes were narrowed or put back. That takes one manager, and leaves the rules' hash."""

    time: str
    table: str
    by: str
    before: str
    after: str
    reason: str | None


def limits_changes(scan: PeriodScan, entry: AnyEntry) -> list[LimitsChange]:
    """For a builder's `event`: what the entry is about to do to any table's limits."""
    if not isinstance(entry, TableLimitsSet) or not (table := scan.state.tables.get(entry.table)):
        return []
    if not (scan.covers(entry.time, entry.table) and (rules := scan.rules(entry.rules))):
        return []
    before, after = ((it or rules.ante).labelled(rules.currency) for it in (table.ante, entry.ante))
    return [LimitsChange(entry.time, entry.table, entry.by, before, after, entry.reason)]


def limits_ended(
    scan: PeriodScan, name: str, before: Table | None, after: Tenure, by: str
) -> list[LimitsChange]:
    """For a builder's `new_rules`, which end any narrowing."""
    if not (before and before.ante and scan.covers(after.since, name)):
        return []
    old, new = scan.rules(before.tenure.rules), scan.rules(after.rules)
    if not (old and new):
        return []
    was, now = before.ante.labelled(old.currency), new.ante.labelled(new.currency)
    return [LimitsChange(after.since, name, by, was, now, f"Ended by {after.change or 'new rules'}")]


class Changes(Struct, frozen=True):
    changes: list[tuple[ChangeProposed, ChangeRecord]] = []
    unapproved: list[Unapproved] = []
    rules: dict[str, Rules] = {}
    limits: list[LimitsChange] = []

    @property
    def active(self) -> bool:
        return bool(self.changes or self.unapproved or self.limits)


class ChangesBuilder(ReportBuilder):
    def __init__(self, scan: PeriodScan) -> None:
        super().__init__(scan)
        self._proposals = MovedProposals(scan, ChangeProposed)
        self._unapproved: list[Unapproved] = []
        self._limits: list[LimitsChange] = []
        self._passed_over: set[tuple[str | None, str]] = set()

    def log_changed(self, before: State, joined: bool) -> None:
        self._proposals.log_changed()

    def event(self, entry: AnyEntry) -> None:
        self._proposals.event(entry)
        for change in limits_changes(self.scan, entry):
            add_row(self._limits, change)

    def new_rules(self, table: str, before: Table | None, after: Tenure, by: str) -> None:
        for change in limits_ended(self.scan, table, before, after, by):
            add_row(self._limits, change)
        if after.change:
            self._proposals.took_effect(after.change, after.since)
        elif self.scan.covers(after.since, table):
            add_row(self._unapproved, Unapproved(table, after, by))

    def passed_over(self, table: str, after: Tenure) -> None:
        self._passed_over.add((after.change, table))
        self._proposals.took_effect(after.change or "", after.since)

    def _at_its_tables(self, made: ChangeProposed) -> ChangeProposed:
        """Without those that closed before its time, unless that is all of them."""
        taken = {
            name: old for name, old in made.replaces.items() if (made.change, name) not in self._passed_over
        }
        return replace(made, replaces=taken or made.replaces)

    def figures(self) -> Changes:
        changes = [
            (self._at_its_tables(it.proposal), it)
            for it in self._proposals.in_order()
            if isinstance(it.proposal, ChangeProposed)
        ]
        named = [(made.rules, *made.replaces.values()) for made, _ in changes]
        named += [(one.tenure.rules, one.tenure.replaced) for one in self._unapproved]
        digests = sorted({digest for some in named for digest in some if digest})
        rules = {digest: found for digest in digests if (found := self.scan.rules(digest))}
        return Changes(changes, self._unapproved, rules, self._limits)
