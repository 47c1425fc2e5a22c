"""Rule changes: who asked, who agreed, when, why, and the rules before and after."""

from msgspec import Struct

from housebook.audit.entries import AnyEntry, ChangeProposed, Tenure
from housebook.compliance.reports.proposals import Case, Cases
from housebook.compliance.reports.reading import Follower, Reading, list_in
from housebook.engine.rules import Rules


class Unapproved(Struct, frozen=True):
    """Rules put in force with no proposal, as only a test log allows."""

    table: str
    tenure: Tenure
    by: str


class Changes(Struct, frozen=True):
    cases: list[Case[ChangeProposed]] = []
    unapproved: list[Unapproved] = []
    rules: dict[str, Rules] = {}

    @property
    def active(self) -> bool:
        return bool(self.cases or self.unapproved)


class ChangesFollower(Follower):
    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self._cases = Cases(reading, ChangeProposed)
        self._unapproved: list[Unapproved] = []

    def event(self, entry: AnyEntry) -> None:
        self._cases.event(entry)

    def new_rules(self, table: str, before: Tenure | None, after: Tenure, by: str) -> None:
        if after.change:
            self._cases.took_effect(after.change, after.since)
        elif self.reading.covers(after.since, table):
            list_in(self._unapproved, Unapproved(table, after, by))

    def figures(self) -> Changes:
        cases = sorted(self._cases.moved.values(), key=lambda case: int(case.proposal.change[1:]))
        named = [(case.proposal.rules, *case.proposal.replaces.values()) for case in cases]
        named += [(one.tenure.rules, one.tenure.replaced) for one in self._unapproved]
        digests = sorted({digest for some in named for digest in some if digest})
        rules = {digest: found for digest in digests if (found := self.reading.rules(digest))}
        return Changes(cases, self._unapproved, rules)
