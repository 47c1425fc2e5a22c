"""Rule changes and adjustments that moved in a period, each as it stood when the period ended."""

from msgspec.structs import replace

from housebook.audit.controls.proposals import ChangeRecord, Proposals, tables_of
from housebook.audit.log.entries import AdjustmentProposed, AnyEntry, Decision, Proposal
from housebook.reports.scan import PeriodScan


class MovedProposals:
    def __init__(self, scan: PeriodScan, kind: type[Proposal]) -> None:
        self._scan, self._kind = scan, kind
        self._proposals = Proposals(scan.state.changes.values())
        self._moved: dict[str, ChangeRecord] = {}

    def log_changed(self) -> None:
        self._proposals = Proposals(self._scan.state.changes.values())

    def event(self, entry: AnyEntry) -> None:
        period = self._scan.period
        if isinstance(entry, Decision) and not period.holds(entry.time):
            if entry.time >= period.bounds[1]:
                return
            # A snapshot keeps no remark, and a report must read the same wherever it began.
            entry = replace(entry, reason=None)
        self._note(self._proposals.follow(entry), entry.time)

    def took_effect(self, change: str, time: str) -> None:
        if time < self._scan.period.bounds[1]:
            self._note(self._proposals.took_effect(change, time), time)

    def _note(self, record: ChangeRecord | None, time: str) -> None:
        if (
            record
            and isinstance(record.proposal, self._kind)
            and self._scan.covers(time, *tables_of(record.proposal))
        ):
            made, earlier = record.proposal, self._moved.get(record.proposal.change)
            if isinstance(made, AdjustmentProposed) and not made.origin:
                record.proposal = replace(made, origin=self._scan.origin)
            if earlier and earlier.approved:  # a rollover carries an approval, but not its remark
                record.approved = earlier.approved
            self._moved[made.change] = record

    def in_order(self) -> list[ChangeRecord]:
        return sorted(self._moved.values(), key=lambda record: int(record.proposal.change[1:]))
