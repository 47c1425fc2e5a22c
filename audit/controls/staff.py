"""Controls on users and tokens."""

from msgspec.structs import replace

from housebook.audit.controls.state import OnViolation, State
from housebook.audit.log.entries import (
    HOUSE,
    TESTER,
    PasswordSet,
    TokenCreated,
    TokenRevoked,
    TokenTerms,
    User,
    UserAdded,
    UserAssigned,
    UserDisabled,
)
from housebook.engine.hints import Hint, Hinted


def added(state: State, entry: UserAdded, flag: OnViolation) -> None:
    if entry.user in state.users or entry.user in (HOUSE, TESTER):
        flag("user_exists", f"The name {entry.user} is taken. A name is never used twice.")
        return
    if entry.tables and entry.role != "dealer":
        flag("not_a_dealer", "Only a dealer is given tables.")
    state.users[entry.user] = User(entry.role, entry.tables)


def assigned(state: State, entry: UserAssigned, flag: OnViolation) -> None:
    if user := active_user(state, entry.user, flag):
        if user.role != "dealer":
            flag("not_a_dealer", "Only a dealer is given tables.")
        state.users[entry.user] = replace(user, tables=entry.tables)


def disabled(state: State, entry: UserDisabled, flag: OnViolation) -> None:
    if user := active_user(state, entry.user, flag):
        if active_admins(state) == [entry.user]:
            flag("last_admin", f"{entry.user} is the only admin. Add another first.")
        state.users[entry.user] = replace(user, disabled=True)
        state.tokens = {token: owner for token, owner in state.tokens.items() if owner != entry.user}
        _drop_ended_terms(state)


def password_set(state: State, entry: PasswordSet, flag: OnViolation) -> None:
    active_user(state, entry.user, flag)


def token_created(state: State, entry: TokenCreated, flag: OnViolation) -> None:
    active_user(state, entry.user, flag)
    if entry.token in state.tokens:
        flag("token_exists", f"The token {entry.token} already exists.")
    if entry.expires and entry.expires <= entry.time:
        flag("bad_time", "A token's expiry must lie in the future.")
    state.tokens[entry.token] = entry.user
    if entry.label or entry.expires:
        terms = state.access.terms | {entry.token: TokenTerms(entry.label, entry.expires)}
        state.access = replace(state.access, terms=terms)


def token_revoked(state: State, entry: TokenRevoked, flag: OnViolation) -> None:
    if state.tokens.pop(entry.token, None) is None:
        flag("no_such_token", Hinted(f"No working token has the id {entry.token}. ", Hint.LIST_TOKENS))
    _drop_ended_terms(state)


def _drop_ended_terms(state: State) -> None:
    terms = {token: it for token, it in state.access.terms.items() if token in state.tokens}
    state.access = replace(state.access, terms=terms)


def active_admins(state: State) -> list[str]:
    return [name for name, user in state.users.items() if user.role == "admin" and not user.disabled]


def active_user(state: State, name: str, flag: OnViolation) -> User | None:
    user = state.users.get(name)
    if user is None:
        flag("no_such_user", f"There is no user called {name}.")
    elif user.disabled:
        flag("user_is_disabled", f"The user {name} is disabled.")
    return user
