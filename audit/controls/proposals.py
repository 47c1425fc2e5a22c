"""What became of each rule change and adjustment."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from housebook.audit.controls.office_index import OfficeIndex
from housebook.audit.log import entries as kinds
from housebook.audit.log.entries import AnyEntry, Change, ChangeProposed, Proposal, table_of
from housebook.audit.log.reader import Log
from housebook.engine.errors import Damage
from housebook.engine.hints import Hint, Hinted

ChangeStatus = Literal["pending", "stale", "scheduled", "applied", "approved", "rejected", "cancelled"]
WAITING: tuple[ChangeStatus, ...] = ("pending", "stale", "scheduled")


class ProposalStep(Struct, frozen=True):
    """One thing that happened to a proposal."""

    by: str
    time: str
    reason: str | None = None
    seq: int | None = None  # None if it happened in an earlier log


class ChangeRecord(Struct):
    """A rule change ends as `applied`, and an adjustment as `approved`."""

    proposal: Proposal
    status: ChangeStatus = "pending"
    approved: ProposalStep | None = None
    withdrawn: ProposalStep | None = None  # rejected or cancelled
    in_force: str | None = None  # from when, for a rule change that took effect
    across_gap: bool = False  # proposed in an earlier log, and perhaps decided there, in lost entries
    closed_tables: list[str] = []  # of a rule change that waits: those that have closed since it was made
    meters: tuple[kinds.MeterChange, ...] = ()  # what the decision did to any meter

    @property
    def is_waiting(self) -> bool:
        return self.status in WAITING


Adjustment = tuple[kinds.AdjustmentProposed, ChangeRecord]


def adjustments_among(records: Iterable[ChangeRecord]) -> list[Adjustment]:
    return [(it.proposal, it) for it in records if isinstance(it.proposal, kinds.AdjustmentProposed)]


class Proposals:
    """Follows proposals entry by entry, from the start of a log or from those waiting in a state."""

    def __init__(self, waiting: Iterable[Change] = ()) -> None:
        self.records: dict[str, ChangeRecord] = {}
        self._follows_gap = False
        self._take_over(waiting)

    def _take_over(self, waiting: Iterable[Change]) -> None:
        for change in waiting:
            approved = ProposalStep(change.approval.by, change.approval.time) if change.approval else None
            status: ChangeStatus = "scheduled" if approved else "pending"
            # Under its own id, as the state files it, whatever key it came with.
            self.records[change.proposal.change] = ChangeRecord(
                change.proposal, status, approved, across_gap=self._follows_gap
            )

    def follow(self, entry: AnyEntry) -> ChangeRecord | None:
        """The record that this entry proposed or decided, if any."""
        record = None
        if isinstance(entry, kinds.LogCreated):
            self._follows_gap = entry.follows is not None and entry.follows.gap != "none"
        elif isinstance(entry, kinds.LogCarried):
            self._take_over(entry.carried.changes.values())
        elif isinstance(entry, Proposal):
            record = self.records[entry.change] = ChangeRecord(entry)
        elif isinstance(entry, kinds.Decision) and (record := self.records.get(entry.change)):
            step = ProposalStep(entry.by, entry.time, entry.reason, entry.seq)
            if isinstance(entry, kinds.ChangeApproved):
                record.approved, record.meters = step, entry.meters
                record.status = "scheduled" if isinstance(record.proposal, ChangeProposed) else "approved"
            else:
                record.withdrawn, record.meters = step, getattr(entry, "meters", ())
                record.status = "rejected" if isinstance(entry, kinds.ChangeRejected) else "cancelled"
        return record

    def took_effect(self, change: str, time: str) -> ChangeRecord | None:
        """A change is in force from its time, which may be before the entry that applies it."""
        if record := self.records.get(change):
            record.status, record.in_force = "applied", time
        return record


def read_proposal(log: Log, index: OfficeIndex, change: str) -> ChangeRecord:
    """As its own entries tell it. Whether it is stale or has taken effect is for `History` to say."""
    proposals = Proposals()
    for seq in (0, *index.proposals[change]):
        proposals.follow(log.entry(seq))
    if change not in proposals.records:
        raise Damage("snapshot_mismatch", Hinted(f"{change} is not where the snapshot has it. ", Hint.VERIFY))
    return proposals.records[change]


def tables_of(proposal: Proposal) -> list[str]:
    if isinstance(proposal, kinds.MeterProposed):
        return []
    return list(proposal.replaces) if isinstance(proposal, ChangeProposed) else [table_of(proposal.round)]
