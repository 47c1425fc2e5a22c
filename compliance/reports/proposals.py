"""Rule changes and adjustments that moved in a period, each as it stood when the period ended."""

from typing import Generic, Literal, TypeVar

from msgspec import Struct

from housebook.audit import entries as kinds
from housebook.audit.entries import AdjustmentProposed, AnyEntry, ChangeProposed, Proposal, table_of
from housebook.audit.history import Step
from housebook.compliance.reports.reading import Reading

P = TypeVar("P", ChangeProposed, AdjustmentProposed)

Status = Literal["pending", "scheduled", "applied", "approved", "rejected", "cancelled"]
DECISIONS = (kinds.ChangeApproved, kinds.ChangeRejected, kinds.ChangeCancelled)


class Case(Struct, Generic[P]):
    proposal: P
    status: Status = "pending"
    approved: Step | None = None
    withdrawn: Step | None = None  # rejected or cancelled
    in_force: str | None = None  # from when, for a rule change that took effect


def tables_of(proposal: Proposal) -> list[str]:
    return list(proposal.replaces) if isinstance(proposal, ChangeProposed) else [table_of(proposal.round)]


class Cases(Generic[P]):
    """Follows the proposals of one kind."""

    def __init__(self, reading: Reading, kind: type[P]) -> None:
        self._reading = reading
        self._kind: type[P] = kind
        self._known: dict[str, Case[P]] = {}
        self.moved: dict[str, Case[P]] = {}
        self._take_over(reading.state.changes)

    def _take_over(self, waiting: dict[str, kinds.Change]) -> None:
        for name, change in waiting.items():
            if isinstance(change.proposal, self._kind):
                approved = Step(change.approval.by, change.approval.time) if change.approval else None
                self._known[name] = Case(change.proposal, "scheduled" if approved else "pending", approved)

    def event(self, entry: AnyEntry) -> None:
        if isinstance(entry, kinds.LogCarried):
            self._take_over(entry.carried.changes)
        elif isinstance(entry, self._kind):
            self._known[entry.change] = Case(entry)
            self._move(entry.change, entry.time)
        elif isinstance(entry, DECISIONS) and (case := self._move(entry.change, entry.time)):
            # A snapshot keeps no remark, and a report must read the same wherever it began.
            step = Step(
                entry.by, entry.time, entry.reason if self._reading.period.holds(entry.time) else None
            )
            if isinstance(entry, kinds.ChangeApproved):
                case.approved = step
                case.status = "scheduled" if self._kind is ChangeProposed else "approved"
            else:
                case.withdrawn = step
                case.status = "rejected" if isinstance(entry, kinds.ChangeRejected) else "cancelled"

    def took_effect(self, change: str, time: str) -> None:
        if case := self._move(change, time):
            case.status, case.in_force = "applied", time

    def _move(self, change: str, time: str) -> Case[P] | None:
        """The case, unless the step comes after the period."""
        case = self._known.get(change)
        if case and self._reading.covers(time, *tables_of(case.proposal)):
            self.moved[change] = case
        return case if time < self._reading.period.bounds[1] else None
