"""Where the office's entries stand in the log: proposals, decisions, and each table's rules and status.

SQLite's look-up columns can find an entry, but cannot show that there is no other. This index is part of the
state, so it is signed with each snapshot and checked by `verify`, and what it does not list does not exist.
"""

from typing import Literal, get_args

from msgspec import Struct

from housebook.audit.log import entries as kinds
from housebook.audit.log.entries import AdjustmentProposed, AnyEntry, Change, ChangeProposed, Proposal

OFFICE_KINDS: frozenset[type[AnyEntry]] = frozenset(
    {
        *get_args(Proposal),
        kinds.ChangeApproved,
        kinds.ChangeRejected,
        kinds.ChangeCancelled,
        kinds.ChangeApplied,
        kinds.ComplaintOpened,
        kinds.ComplaintDecided,
        kinds.RoundPaid,
        kinds.RulesStored,
        kinds.RulesSource,
        kinds.TableRulesSet,
        kinds.TableStatusSet,
        kinds.TableLimitsSet,
        kinds.LogCreated,
        kinds.LogCarried,
        kinds.LogClosed,
    }
)

_SHORTEST_RUN = 64  # entries; a shorter one costs less to read than to remember


def seat_key(round_id: str, seat: int, origin: str | None = None) -> str:
    return f"{round_id} {seat} {origin}" if origin else f"{round_id} {seat}"


def round_key(round_id: str, origin: str | None = None) -> str:
    return f"{round_id} {origin}" if origin else round_id


class OfficeIndex(Struct):
    """Each value is replaced and never changed, so a copy of the dicts is a copy of the whole."""

    proposals: dict[str, tuple[int, ...]] = {}  # the seq of each entry about it, in the order proposed
    withdrawn: dict[str, Literal["rejected", "cancelled"]] = {}
    adjustments: dict[str, tuple[str, ...]] = {}  # their ids, by `seat_key`
    adjusted: dict[str, int] = {}  # the sum of those approved, by `seat_key`
    sequels: dict[str, tuple[int, ...]] = {}  # what changed a recorded round's account, by `round_key`
    complaints: dict[str, tuple[int, ...]] = {}  # the seqs that opened or carried each, and decided it
    complained: dict[str, tuple[str, ...]] = {}  # their ids, by `round_key`
    meter_changes: tuple[str, ...] = ()  # their ids
    rules: dict[str, tuple[int, ...]] = {}  # the seqs that put rules in force, by table
    since: dict[int, str] = {}  # from when, for each of those but the one that carried over
    statuses: dict[str, tuple[int, ...]] = {}
    limits: dict[str, tuple[int, ...]] = {}
    cancelled_schedules: dict[str, tuple[str, ...]] = {}
    runs: tuple[tuple[int, int], ...] = ()  # the first and the end of each run with only these entries
    # Release 1.0 kept no index. Up to here it was made from the look-up columns, which could hide what
    # leaves no trace in the state: a suspension with its resumption, or rules in a test log since replaced.
    unproved_before: int = 0

    def add(self, entry: AnyEntry, change: Change | None) -> None:
        """An entry of the OFFICE_KINDS, with the waiting proposal that it decides or applies, if any."""
        self._extend_run(entry.seq)
        about = change.proposal if change else entry
        if isinstance(about, kinds.RoundProposal) or (
            isinstance(about, kinds.RoundPaid) and any(seat.amount for seat in about.seats)
        ):
            key = round_key(about.round, about.origin)
            self.sequels[key] = (*self.sequels.get(key, ()), entry.seq)
        if isinstance(entry, Proposal):
            self._proposed(entry, entry.seq)
        elif isinstance(entry, kinds.LogCarried):
            for carried in entry.carried.changes.values():
                self._proposed(carried.proposal, entry.seq)
            self.rules |= dict.fromkeys(entry.carried.tables, (entry.seq,))
            for complaint in entry.carried.complaints.values():
                self._complained(complaint.opened, entry.seq)
        elif isinstance(entry, kinds.ComplaintOpened):
            self._complained(entry, entry.seq)
        elif isinstance(entry, kinds.ComplaintDecided) and entry.complaint in self.complaints:
            self.complaints[entry.complaint] += (entry.seq,)
        elif isinstance(entry, kinds.TableRulesSet):
            self._in_force(entry.table, entry.seq, entry.time)
        elif isinstance(entry, kinds.TableStatusSet):
            self.statuses[entry.table] = (*self.statuses.get(entry.table, ()), entry.seq)
        elif isinstance(entry, kinds.TableLimitsSet):
            self.limits[entry.table] = (*self.limits.get(entry.table, ()), entry.seq)
        elif change:
            self._decided(entry, change)

    def _proposed(self, proposal: Proposal, seq: int) -> None:
        self.proposals[proposal.change] = (seq,)
        if isinstance(proposal, AdjustmentProposed):
            key = seat_key(proposal.round, proposal.seat, proposal.origin)
            self.adjustments[key] = (*self.adjustments.get(key, ()), proposal.change)
        elif isinstance(proposal, kinds.MeterProposed):
            self.meter_changes = (*self.meter_changes, proposal.change)

    def _complained(self, opened: kinds.ComplaintOpened, seq: int) -> None:
        key = round_key(opened.round, opened.origin)
        self.complaints[opened.complaint] = (seq,)
        self.complained[key] = (*self.complained.get(key, ()), opened.complaint)

    def _decided(self, entry: AnyEntry, change: Change) -> None:
        proposal, name = change.proposal, change.proposal.change
        self.proposals[name] = (*self.proposals.get(name, ()), entry.seq)
        if isinstance(entry, kinds.ChangeRejected | kinds.ChangeCancelled):
            self.withdrawn[name] = "rejected" if isinstance(entry, kinds.ChangeRejected) else "cancelled"
        if isinstance(proposal, AdjustmentProposed) and isinstance(entry, kinds.ChangeApproved):
            key = seat_key(proposal.round, proposal.seat, proposal.origin)
            self.adjusted[key] = self.adjusted.get(key, 0) + proposal.amount
        elif isinstance(proposal, ChangeProposed) and change.approval:
            for table in proposal.replaces:
                if isinstance(entry, kinds.ChangeApplied):
                    self._in_force(table, entry.seq, max(proposal.at or "", change.approval.time))
                elif isinstance(entry, kinds.ChangeCancelled):
                    self.cancelled_schedules[table] = (*self.cancelled_schedules.get(table, ()), name)

    def _in_force(self, table: str, seq: int, since: str) -> None:
        self.rules[table] = (*self.rules.get(table, ()), seq)
        self.since[seq] = since

    def _extend_run(self, seq: int) -> None:
        first, end = self.runs[-1] if self.runs else (seq, seq)
        if end == seq:
            self.runs = (*self.runs[:-1], (first, seq + 1))
        else:
            self.runs = (*(self.runs if end - first >= _SHORTEST_RUN else self.runs[:-1]), (seq, seq + 1))
