"""Who may make which entry."""

from typing import get_args

from housebook.audit.controls.state import OnViolation, State
from housebook.audit.log import entries as kinds
from housebook.audit.log.entries import HOUSE, KINDS, TESTER, AnyEntry, Role, table_of

_ADMIN: tuple[Role, ...] = ("admin",)
_MANAGER: tuple[Role, ...] = ("manager",)
RECORDERS: tuple[Role, ...] = ("dealer", "manager")  # of rounds that were dealt by hand

# A kind that is missing here is made by the house alone.
ROLES: dict[type, tuple[Role, ...]] = {
    kinds.RoundStarted: ("dealer",),
    kinds.RoundDecided: ("dealer",),
    kinds.RoundVoided: _MANAGER,
    kinds.RoundPaid: RECORDERS,
    kinds.PrizeProposed: RECORDERS,
    kinds.CorrectionProposed: ("manager", "auditor"),
    kinds.RulesStored: _MANAGER,
    kinds.RulesSource: _MANAGER,
    kinds.TableRulesSet: _MANAGER,
    kinds.TableStatusSet: _MANAGER,
    kinds.TableLimitsSet: _MANAGER,
    kinds.ChangeProposed: _MANAGER,
    kinds.AdjustmentProposed: ("manager", "auditor"),
    kinds.MeterProposed: ("manager", "auditor"),
    kinds.ChangeApproved: _MANAGER,
    kinds.ChangeRejected: _MANAGER,
    kinds.ChangeCancelled: ("manager", "auditor"),
    kinds.ComplaintOpened: ("manager", "auditor"),
    kinds.ComplaintDecided: ("manager", "auditor"),
    kinds.UserAdded: _ADMIN,
    kinds.UserAssigned: _ADMIN,
    kinds.UserDisabled: _ADMIN,
    kinds.PasswordSet: _ADMIN,
    kinds.TokenCreated: _ADMIN,
    kinds.TokenRevoked: _ADMIN,
    kinds.FactorEnrolled: get_args(Role),
    kinds.FactorReset: _ADMIN,
    kinds.FactorRequired: _ADMIN,
    kinds.LogClosed: _ADMIN,
    kinds.LogUpgraded: _ADMIN,
}


def check_authority(state: State, entry: AnyEntry, flag: OnViolation) -> None:
    roles, by = ROLES.get(type(entry)), entry.by
    if roles is None or (type(entry) is kinds.RoundDecided and entry.automatic):
        # Who may roll over is known only from what is carried, so that entry's own control decides.
        if by != HOUSE and type(entry) is not kinds.LogCarried:
            flag("wrong_role", f"Only the house makes this {KINDS[type(entry)]} entry, not {by[:70]}.")
    elif by == TESTER and state.is_test:
        return
    elif type(entry) is kinds.RoundStarted:
        check_role(state, by, RECORDERS if entry.by_hand else roles, flag, table_of(entry.round))
    elif type(entry) is kinds.RoundDecided or type(entry) is kinds.RoundPaid:
        check_role(state, by, roles, flag, table_of(entry.round))
    elif not (
        _is_first_admin(state, entry) or _is_own_password(state, entry) or _is_open_to_the_house(entry)
    ):
        check_role(state, by, roles, flag)


def check_role(
    state: State, by: str, roles: tuple[Role, ...], flag: OnViolation, table: str | None = None
) -> None:
    """`by` must be an active user in one of `roles`, and if a dealer, one who deals at `table`."""
    user = state.users.get(by)
    if by == TESTER and state.is_test:
        return
    if user is None:
        flag("unknown_user", f"{by[:70]!r} is not a user of this log.")
    elif user.disabled:
        flag("disabled_user", f"The user {by} is disabled.")
    elif user.role not in roles:
        flag("wrong_role", f"That needs the role {' or '.join(roles)}, and {by} has the role {user.role}.")
    elif table is not None and user.role == "dealer" and table not in user.tables:
        flag("wrong_table", f"{by} does not deal at the table {table[:40]}.")


def _is_first_admin(state: State, entry: AnyEntry) -> bool:
    first = isinstance(entry, kinds.UserAdded) and entry.seq == 1 and entry.role == "admin"
    return first and entry.by == HOUSE and not state.users


def _is_own_password(state: State, entry: AnyEntry) -> bool:
    return isinstance(entry, kinds.PasswordSet) and entry.user == entry.by


def _is_open_to_the_house(entry: AnyEntry) -> bool:
    # A new log states its layout straight after entry 0, and after its first admin or what it carries.
    is_first_layout = isinstance(entry, kinds.LogUpgraded) and entry.seq <= 2
    return entry.by == HOUSE and (is_first_layout or isinstance(entry, kinds.FactorReset))
