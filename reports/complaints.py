"""Complaints that were open at any time in a period, each as it stood when the period ended."""

from msgspec import Struct

from housebook.audit.controls.complaints import closed_at, moved_by
from housebook.audit.controls.state import State
from housebook.audit.disputes.complaints import number_of
from housebook.audit.log.entries import AnyEntry, Complaint, LogCarried, table_of
from housebook.reports.scan import PeriodScan, ReportBuilder, add_row


class Complaints(Struct, frozen=True):
    complaints: list[Complaint] = []
    as_of: str = ""  # the time by which one is judged overdue

    @property
    def active(self) -> bool:
        return bool(self.complaints)


class ComplaintsBuilder(ReportBuilder):
    def __init__(self, scan: PeriodScan) -> None:
        super().__init__(scan)
        self._seen: dict[tuple[str, str], Complaint] = {}  # a restore gives out lost ids again
        self._take_over()

    def _take_over(self) -> None:
        for complaint in self.state.complaints.values():
            self._note(complaint)

    def _note(self, complaint: Complaint) -> None:
        opened = complaint.opened
        self._seen[opened.complaint, opened.time] = complaint.opened_in(self.scan.origin)

    def log_changed(self, before: State, joined: bool) -> None:
        self._take_over()

    def event(self, entry: AnyEntry) -> None:
        if isinstance(entry, LogCarried):
            for carried in entry.carried.complaints.values():
                self._note(carried)
        elif entry.time < self.scan.period.bounds[1] and (complaint := moved_by(self.state, entry)):
            self._note(complaint)

    def figures(self) -> Complaints:
        (start, end), rows = self.scan.period.bounds, list[Complaint]()
        for it in sorted(self._seen.values(), key=lambda it: number_of(it.opened.complaint)):
            is_in_period = it.opened.time < end and (closed_at(it) or end) >= start
            if is_in_period and self.scan.table in (None, table_of(it.opened.round)):
                add_row(rows, it)
        # What became of them after a rollover is for the next log to say.
        now = self.state.time if self.state.successor_key else self.scan.now
        return Complaints(rows, min(end, now))
