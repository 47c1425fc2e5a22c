"""A table's history: each change of its rules, limits or status, read only when it is asked for."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Literal, overload

from msgspec import Struct
from msgspec.structs import replace

from housebook.audit.controls.changes import tenure_from
from housebook.audit.controls.office_index import OfficeIndex
from housebook.audit.controls.proposals import read_proposal
from housebook.audit.log import entries as kinds
from housebook.audit.log.entries import ChangeProposed, TableStatus, Tenure
from housebook.audit.log.reader import Log
from housebook.engine.errors import Damage
from housebook.engine.hints import Hint, Hinted
from housebook.engine.rules import Limits


class TableEvent(Struct, frozen=True):
    """A table's rules, limits or status changed. All are given as they stood afterwards."""

    table: str
    time: str
    seq: int | None  # None for an approved change that no entry has applied yet
    event: Literal["rules", "carried", "suspended", "resumed", "closed", "limits"]
    tenure: Tenure
    status: TableStatus
    by: str
    reason: str | None
    ante: Limits | None = None  # if they were narrowed


class TableEvents(Sequence[TableEvent]):
    """Oldest first. `coming` is an approved change that no entry has applied yet, if there is one."""

    def __init__(self, log: Log, index: OfficeIndex, table: str, coming: Sequence[TableEvent] = ()) -> None:
        self._log, self._index, self._table, self._coming = log, index, table, list(coming)
        self._rules, self._statuses = index.rules.get(table, ()), index.statuses.get(table, ())
        # A change that names several tables is applied to them all, but means nothing at a closed one.
        if self._rules and self._status_at(self._rules[-1]) == "closed":
            end = self._statuses[-1] if self._statuses else self._rules[0]
            self._rules = self._rules[: bisect_right(self._rules, end)]
        self._limits = index.limits.get(table, ())
        self.seqs = sorted((*self._rules, *self._statuses, *self._limits)) if self._rules else []

    def __len__(self) -> int:
        return len(self.seqs) + len(self._coming)

    @overload
    def __getitem__(self, place: int) -> TableEvent: ...
    @overload
    def __getitem__(self, place: slice) -> list[TableEvent]: ...
    def __getitem__(self, place: int | slice) -> TableEvent | list[TableEvent]:
        if isinstance(place, slice):
            return [self[one] for one in range(len(self))[place]]
        place = range(len(self))[place]
        if place >= len(self.seqs):
            return self._coming[place - len(self.seqs)]
        entry = self._log.entry(self.seqs[place])
        tenure = self.tenure_after(entry.seq) or self._tenure(0)
        table, seq, status = self._table, entry.seq, self._status_at(entry.seq)
        ante = self._ante_at(seq)
        if isinstance(entry, kinds.TableLimitsSet):
            return TableEvent(table, entry.time, seq, "limits", tenure, status, entry.by, entry.reason, ante)
        if isinstance(entry, kinds.TableStatusSet):
            event = "resumed" if entry.status == "open" else entry.status
            return TableEvent(table, entry.time, seq, event, tenure, status, entry.by, entry.reason, ante)
        if isinstance(entry, kinds.LogCarried):
            return TableEvent(
                table, entry.time, seq, "carried", tenure, status, entry.by, tenure.reason, ante
            )
        by = tenure.approved_by or entry.by
        return TableEvent(table, tenure.since, seq, "rules", tenure, status, by, tenure.reason)

    def tenure_after(self, seq: int) -> Tenure | None:
        """Going by the order of the entries."""
        count = bisect_right(self._rules, seq)
        return self._tenure(count - 1) if count else None

    def tenure_at(self, time: str) -> Tenure | None:
        """Going by the clock, which may have stepped back: the last to be logged that had begun by then."""
        for event in reversed(self._coming):
            if event.tenure.since <= time:
                return event.tenure
        for place in reversed(range(len(self._rules))):
            seq = self._rules[place]
            if (self._index.since.get(seq) or self._set_by(seq).since) <= time:
                return self._tenure(place)
        return None

    def _tenure(self, place: int) -> Tenure:
        tenure = self._set_by(self._rules[place])
        return replace(tenure, replaced=self._set_by(self._rules[place - 1]).rules) if place else tenure

    def _set_by(self, seq: int) -> Tenure:
        entry = self._log.entry(seq)
        if isinstance(entry, kinds.TableRulesSet):
            return Tenure(entry.rules, entry.time)
        if isinstance(entry, kinds.LogCarried) and self._table in entry.carried.tables:
            return entry.carried.tables[self._table].tenure
        if isinstance(entry, kinds.ChangeApplied) and entry.change in self._index.proposals:
            record = read_proposal(self._log, self._index, entry.change)
            if isinstance(record.proposal, ChangeProposed) and record.approved:
                return tenure_from(record.proposal, record.approved)
        raise Damage(
            "snapshot_mismatch", Hinted(f"Entry {seq} sets no rules at {self._table}. ", Hint.VERIFY)
        )

    def _ante_at(self, seq: int) -> Limits | None:
        latest = [
            seqs[count - 1] for seqs in (self._rules, self._limits) if (count := bisect_right(seqs, seq))
        ]
        entry = self._log.entry(max(latest)) if latest else None
        if isinstance(entry, kinds.LogCarried) and self._table in entry.carried.tables:
            return entry.carried.tables[self._table].ante
        return entry.ante if isinstance(entry, kinds.TableLimitsSet) else None

    def _status_at(self, seq: int) -> TableStatus:
        count = bisect_right(self._statuses, seq)
        if count and isinstance(entry := self._log.entry(self._statuses[count - 1]), kinds.TableStatusSet):
            return entry.status
        carried = self._log.carried.carried.tables.get(self._table) if self._log.carried else None
        return carried.status if carried else "open"
