"""The house's controls: what each entry must satisfy, and what it then does to the state.

The writer, a restart and the verifier all go through `apply`. Every control is tested before
anything is changed, so an entry that the writer is refused leaves the state as it was.
"""

from collections.abc import Callable
from typing import Any

from housebook.audit.controls import (
    access,
    changes,
    complaints,
    lifecycle,
    meter_changes,
    payments,
    recorded,
    rounds,
    shifts,
    staff,
    tables,
)
from housebook.audit.controls.authority import check_authority
from housebook.audit.controls.office_index import OFFICE_KINDS, OfficeIndex
from housebook.audit.controls.state import OnViolation, State, refuse
from housebook.audit.log import entries as kinds
from housebook.audit.log.entries import AnyEntry

_HANDLERS: dict[type, Callable[[State, Any, OnViolation], None]] = {
    kinds.RoundStarted: rounds.started,
    kinds.RoundDecided: rounds.decided,
    kinds.RoundSettled: rounds.ended,
    kinds.RoundVoided: rounds.ended,
    kinds.RoundPaid: payments.paid,
    kinds.PrizeProposed: payments.prize_proposed,
    kinds.CorrectionProposed: payments.correction_proposed,
    kinds.ShiftStarted: shifts.started,
    kinds.ShiftRevealed: shifts.revealed,
    kinds.RulesStored: tables.rules_stored,
    kinds.RulesSource: tables.rules_source,
    kinds.TableRulesSet: tables.rules_set,
    kinds.TableStatusSet: tables.status_set,
    kinds.TableLimitsSet: tables.limits_set,
    kinds.ChangeProposed: changes.proposed,
    kinds.AdjustmentProposed: changes.adjustment_proposed,
    kinds.MeterProposed: meter_changes.proposed,
    kinds.ChangeApproved: changes.approved,
    kinds.ChangeRejected: changes.rejected,
    kinds.ChangeCancelled: changes.cancelled,
    kinds.ChangeApplied: changes.applied,
    kinds.ComplaintOpened: complaints.opened,
    kinds.ComplaintDecided: complaints.decided,
    kinds.UserAdded: staff.added,
    kinds.UserAssigned: staff.assigned,
    kinds.UserDisabled: staff.disabled,
    kinds.PasswordSet: staff.password_set,
    kinds.TokenCreated: staff.token_created,
    kinds.TokenRevoked: staff.token_revoked,
    kinds.FactorEnrolled: access.enrolled,
    kinds.FactorReset: access.reset,
    kinds.FactorRequired: access.required,
    kinds.SignedIn: access.attempted,
    kinds.LockedOut: access.attempted,
    kinds.ReleaseStarted: access.release_started,
    kinds.LogCreated: lifecycle.created,
    kinds.LogCarried: lifecycle.carried,
    kinds.LogClosed: lifecycle.closed,
    kinds.LogUpgraded: lifecycle.upgraded,
}


def apply(state: State, entry: AnyEntry, flag: OnViolation = refuse) -> None:
    """Add one entry to the state. It reads nothing else: no file, no clock and no secret."""
    if entry.seq < 2 or state.successor_key:
        lifecycle.check_place(state, entry, flag)
    kind, version = type(entry), entry.v
    if version != (due := state.version_for(entry)):
        lifecycle.wrong_version(entry, due, flag)
    if state.to_settle:
        is_seeded_end = type(entry) is kinds.RoundSettled and entry.seed and entry.round == state.to_settle
        if not is_seeded_end and recorded.goes_on(state, entry, flag):
            return
        state.to_settle = None
    check_authority(state, entry, flag)
    if kind in OFFICE_KINDS:
        before = state.changes.get(getattr(entry, "change", ""))
        _HANDLERS[kind](state, entry, flag)
        if entry.seq == 0:
            state.index = OfficeIndex()
        if state.index:
            state.index.add(entry, before)
    elif type(entry) is kinds.RoundStarted and entry.by_hand:
        recorded.started(state, entry, entry.by_hand, flag)
    else:
        _HANDLERS[kind](state, entry, flag)
    state.time = entry.time
    if version > state.format:
        state.format = version
