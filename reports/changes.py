"""Rule changes: who asked, who agreed, when, why, and the rules before and after."""

from msgspec import Struct

from housebook.audit.controls.proposals import ChangeRecord
from housebook.audit.controls.state import State
from housebook.audit.log.entries import AnyEntry, ChangeProposed, Tenure
from housebook.engine.rules import Rules
from housebook.reports.proposals import MovedProposals
from housebook.reports.scan import PeriodScan, ReportBuilder, add_row


class Unapproved(Struct, frozen=True):
    """Rules put in force with no proposal, as only a test log allows."""

    table: str
    tenure: Tenure
    by: str


class Changes(Struct, frozen=True):
    changes: list[tuple[ChangeProposed, ChangeRecord]] = []
    unapproved: list[Unapproved] = []
    rules: dict[str, Rules] = {}

    @property
    def active(self) -> bool:
        return bool(self.changes or self.unapproved)


class ChangesBuilder(ReportBuilder):
    def __init__(self, scan: PeriodScan) -> None:
        super().__init__(scan)
        self._proposals = MovedProposals(scan, ChangeProposed)
        self._unapproved: list[Unapproved] = []

    def log_changed(self, before: State, joined: bool) -> None:
        self._proposals.log_changed()

    def event(self, entry: AnyEntry) -> None:
        self._proposals.event(entry)

    def new_rules(self, table: str, before: Tenure | None, after: Tenure, by: str) -> None:
        if after.change:
            self._proposals.took_effect(after.change, after.since)
        elif self.scan.covers(after.since, table):
            add_row(self._unapproved, Unapproved(table, after, by))

    def figures(self) -> Changes:
        changes = [
            (it.proposal, it) for it in self._proposals.in_order() if isinstance(it.proposal, ChangeProposed)
        ]
        named = [(made.rules, *made.replaces.values()) for made, _ in changes]
        named += [(one.tenure.rules, one.tenure.replaced) for one in self._unapproved]
        digests = sorted({digest for some in named for digest in some if digest})
        rules = {digest: found for digest in digests if (found := self.scan.rules(digest))}
        return Changes(changes, self._unapproved, rules)
