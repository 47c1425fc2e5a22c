"""Controls on second factors, and on the records of sign-ins and of releases."""

from msgspec.structs import replace

from housebook.audit.controls.staff import active_user
from housebook.audit.controls.state import OnViolation, State
from housebook.audit.log.entries import (
    HOUSE,
    FactorEnrolled,
    FactorRequired,
    FactorReset,
    LockedOut,
    ReleaseStarted,
    SignedIn,
)


def must_enrol(state: State, name: str) -> bool:
    """Whether the user's role requires a second factor that they do not have yet."""
    access = state.access
    return bool(access.required) and state.users[name].role in access.required and name not in access.enrolled


def enrolled(state: State, entry: FactorEnrolled, flag: OnViolation) -> None:
    state.access = replace(state.access, enrolled=tuple(sorted({*state.access.enrolled, entry.by})))


def reset(state: State, entry: FactorReset, flag: OnViolation) -> None:
    user = active_user(state, entry.user, flag)
    if entry.by == entry.user:
        flag("own_factor", "Nobody resets their own second factor. To change phones, enrol again.")
    if user and entry.by == HOUSE and user.role != "admin":
        flag("wrong_role", f"Only an admin's second factor can be recovered, and {entry.user} is not one.")
    left = tuple(name for name in state.access.enrolled if name != entry.user)
    state.access = replace(state.access, enrolled=left)


def required(state: State, entry: FactorRequired, flag: OnViolation) -> None:
    roles = set(state.access.required)
    if (entry.role in roles) == entry.required:
        already = "already requires" if entry.required else "does not require"
        flag("no_change", f"The role {entry.role} {already} a second factor.")
    roles = roles | {entry.role} if entry.required else roles - {entry.role}
    state.access = replace(state.access, required=tuple(sorted(roles)))


def attempted(state: State, entry: SignedIn | LockedOut, flag: OnViolation) -> None:
    """It may be logged late, so its user may have been disabled since."""
    if entry.user not in state.users:
        flag("no_such_user", f"There is no user called {entry.user}.")
    if entry.number <= state.access.last_number:
        flag("misplaced_entry", f"The sign-in or lock-out numbered {entry.number} is out of order.")
    state.access = replace(state.access, last_number=entry.number)


def release_started(state: State, entry: ReleaseStarted, flag: OnViolation) -> None:
    state.release = entry.release
