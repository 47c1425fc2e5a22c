"""Users, their second factors and their tokens.

The log and the password file cannot change in one transaction. A secret works only while both know
of it, so a crash between the two leaves nobody with access that the log does not show.
"""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Literal

from msgspec.structs import replace

from housebook.audit.controls.authority import check_role
from housebook.audit.controls.staff import active_admins
from housebook.audit.controls.state import refuse
from housebook.audit.log.entries import (
    HOUSE,
    AnyEntry,
    FactorEnrolled,
    FactorRequired,
    FactorReset,
    Header,
    LockedOut,
    PasswordSet,
    Role,
    SignedIn,
    TokenCreated,
    TokenRevoked,
    UserAdded,
    UserAssigned,
    UserDisabled,
)
from housebook.engine.errors import Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.floor import inputs, second_factor
from housebook.floor.credentials import Credentials, hash_password, hash_token, new_token
from housebook.floor.journal import IdempotencyInput, Journal
from housebook.floor.sign_in import ACCESS_LAYOUT, Attempt, check_password_alone, note_lockout, sign_in
from housebook.language.plurals import counted

MAX_LABEL_CHARACTERS = 100


class Staff:
    def __init__(self, journal: Journal, credentials: Credentials) -> None:
        self._journal, self.credentials = journal, credentials

    def sign_in(self, name: str, password: str, code: str | None = None) -> str:
        return self.admit(Attempt(name, password, code))

    def admit(self, attempt: Attempt) -> str:
        """Sign in, and log that or the lock-out that a failure brings."""
        journal, credentials = self._journal, self.credentials
        try:
            user = sign_in(credentials, journal.state, attempt, journal.clock())
            if journal.when_closed or credentials.hashes.origin != journal.keys.origin:
                # A rollover is copying the password file, and the code must be spent in the copy too.
                journal.transact(lambda: None)
                if self.credentials is not credentials:
                    return sign_in(self.credentials, journal.state, attempt, journal.clock())
            return user
        finally:
            self.log_attempts()

    def note_lockout(self, attempt: Attempt, seconds: float) -> None:
        now_ms = self._journal.clock()
        note_lockout(self.credentials, self._journal.state, attempt, now_ms + round(1000 * seconds), now_ms)
        self.log_attempts()

    def log_attempts(self) -> None:
        """The sign-ins and lock-outs that wait in the password file. If the log fails, they go on waiting."""
        journal = self._journal

        def waiting() -> list[SignedIn | LockedOut]:
            state = journal.state
            if state.layout < ACCESS_LAYOUT or state.successor_key:
                return []
            found = self.credentials.latest().unlogged
            return [it for it in found if it.number > state.access.last_number and it.user in state.users]

        def work() -> None:
            for entry in waiting():
                journal.add(replace(entry, **journal.header()))

        if waiting():
            with suppress(Refusal):
                journal.transact(work)

    def token_user(self, token: str) -> str:
        return self.credentials.token_user(self._journal.state, token, self._journal.clock())

    def save_last_uses(self, *, closing: bool = False) -> None:
        self.credentials.save_last_uses(self._journal.now_ms, closing=closing)

    def has_factor(self, name: str) -> bool:
        return name in self._journal.state.access.enrolled or name in self.credentials.hashes.factors

    def session_stamp(self, name: str) -> tuple[str | None, str | None]:
        """It changes with the user's password or second factor, which is how a session knows to end."""
        factor = self.credentials.hashes.factors.get(name)
        return self.password_stamp(name), factor.secret if factor else None

    def password_stamp(self, name: str) -> str | None:
        """It changes whenever the user's password does."""
        return self.credentials.hashes.passwords.get(name)

    def add(
        self,
        by: str,
        name: str,
        role: Role,
        password: str | None,
        tables: Iterable[str] = (),
        *,
        request_id: str | None = None,
    ) -> str:
        """A user with no password can act only through a token, which suits a game server."""
        user, names = inputs.user_name(name), inputs.table_names(tables)
        hashed = None if password is None else hash_password(password)
        earlier = self._act(
            (request_id, by, "user add", user, role, names),
            lambda header: UserAdded(**header, user=user, role=role, tables=names),
            lambda: self.credentials.update(passwords={user: hashed}),
        )
        if earlier:
            self._require_same_password(user, password)
        return user

    def assign(self, by: str, name: str, tables: Iterable[str], *, request_id: str | None = None) -> str:
        user, names = inputs.user_name(name), inputs.table_names(tables)
        asked = (request_id, by, "user assign", user, names)
        self._act(asked, lambda header: UserAssigned(**header, user=user, tables=names))
        return user

    def disable(self, by: str, name: str, reason: str | None = None, *, request_id: str | None = None) -> str:
        """The hashes go too, so that restoring an older backup does not let the user back in."""
        user, why = inputs.user_name(name), inputs.optional_reason(reason)

        def forget() -> None:
            tokens = [token for token, owner in self._journal.state.tokens.items() if owner == user]
            self.credentials.update({user: None}, dict.fromkeys(tokens), {user: None})

        asked = (request_id, by, "user disable", user, why)
        self._act(asked, lambda header: UserDisabled(**header, user=user, reason=why), forget)
        return user

    def set_password(self, by: str, name: str, password: str, *, request_id: str | None = None) -> str:
        user, hashed = inputs.user_name(name), hash_password(password)
        # The entry goes first here, since the log cannot tell an old password from a new one. Saving the file
        # as it is beforehand keeps the entry out if the file cannot be written.
        asked = (request_id, by, "user password", user)
        if not self._act(asked, lambda header: PasswordSet(**header, user=user), self.credentials.update):
            self._journal.transact(lambda: self.credentials.update(passwords={user: hashed}))
        else:
            self._require_same_password(user, password)
        return user

    def _require_same_password(self, user: str, password: str | None) -> None:
        """A request's digest is public, so it leaves the password out, and a retry is checked here."""
        same = not self.password_stamp(user) if password is None else self.credentials.matches(user, password)
        if not same:
            message = "That request id is in the log, but this is not the user's password. Use a new id."
            raise Refusal("request_conflict", message)

    def create_token(
        self,
        by: str,
        name: str,
        label: str | None = None,
        expires: str | None = None,
        *,
        request_id: str | None = None,
    ) -> tuple[str, str]:
        """The token's public id, and the token. It is not kept, so it can be shown only this once."""
        user, label = inputs.user_name(name), (label or "").strip() or None
        if label and not (len(label) <= MAX_LABEL_CHARACTERS and label.isprintable()):
            raise Refusal("bad_label", f"A label is one line of up to {MAX_LABEL_CHARACTERS} characters.")
        terms = [label, expires] if label or expires else []  # without, the request is that of release 1.0
        if terms:
            self._journal.require_layout(ACCESS_LAYOUT, "A token's label or expiry")
        token_id, token = new_token()
        earlier = self._act(
            (request_id, by, "token create", user, *terms),
            lambda header: TokenCreated(**header, token=token_id, user=user, label=label, expires=expires),
            lambda: self.credentials.update(tokens={token_id: hash_token(token)}),
        )
        if isinstance(earlier, TokenCreated):
            message = f"That request made the token {earlier.token}, which cannot be shown again."
            raise Refusal("token_already_shown", f"{message} If it is lost, revoke it.")
        return token_id, token

    def revoke_token(self, by: str, token: str, *, request_id: str | None = None) -> str:
        """`token` is the public id or the whole token."""
        token_id = token.strip().removeprefix("hb_").partition("_")[0]
        if not re.fullmatch("[0-9a-f]{12}", token_id):
            raise Refusal("no_such_token", Hinted("That is neither a token nor its id. ", Hint.LIST_TOKENS))
        self._act(
            (request_id, by, "token revoke", token_id),
            lambda header: TokenRevoked(**header, token=token_id),
            lambda: self.credentials.update(tokens={token_id: None}),
        )
        return token_id

    def enrol(self, by: str, secret: str, code: str) -> list[str]:
        """Give `by` a second factor, in place of any other. Returns its recovery codes."""
        self._journal.require_layout(ACCESS_LAYOUT, "A second factor")
        if not self.password_stamp(by):
            raise Refusal("password_needed", f"A second factor goes with a password, and {by} has none.")
        factor, codes = second_factor.confirmed(secret, code, self._journal.clock())
        if factor.secret == self.session_stamp(by)[1]:  # its spent codes would be good again
            raise Refusal("no_change", "That key is enrolled already. For new recovery codes, use a new key.")
        self._act(
            (None, by),
            lambda header: FactorEnrolled(**header),
            lambda: self.credentials.update(factors={by: factor}),
        )
        return codes

    def reset_factor(self, by: str, name: str, reason: str, *, request_id: str | None = None) -> str:
        """The entry goes first, as for a password, so that no factor is taken away unseen."""
        user, why = inputs.user_name(name), inputs.reason(reason)

        def check() -> None:
            if not self.has_factor(user):
                raise Refusal("not_enrolled", f"{user} has no second factor.")
            self.credentials.update()

        asked = (request_id, by, "factor reset", user, why)
        if not self._act(asked, lambda header: FactorReset(**header, user=user, reason=why), check):
            self._journal.transact(lambda: self.credentials.update(factors={user: None}))
        return user

    def recover_only_admin(self, name: str, password: str, reason: str) -> str:
        """For whoever has the log's key and that admin's password, when nobody is left to reset them."""
        journal = self._journal
        try:
            user = check_password_alone(
                self.credentials, journal.state, Attempt(name, password), journal.clock()
            )
        finally:
            self.log_attempts()
        check_role(journal.state, user, ("admin",), refuse)
        if others := [it for it in active_admins(journal.state) if it != user and self.password_stamp(it)]:
            raise Refusal("other_admin", f"Another admin must reset it: {', '.join(others)}.")
        return self.reset_factor(HOUSE, user, reason)

    def require_factor(
        self,
        by: str,
        role: Role,
        required: bool,
        tokens: Literal["keep", "revoke"] | None = None,
        *,
        request_id: str | None = None,
    ) -> None:
        """A token asks for no code, so the admin must say what becomes of those that the role has."""
        journal = self._journal

        def work() -> None:
            request, earlier = journal.request(request_id, by, "factor require", role, required, tokens)
            if earlier:
                return
            state, entry = (
                journal.state,
                FactorRequired(**journal.header(by, request), role=role, required=required),
            )
            journal.rehearse(entry)
            held = {
                id: user for id, user in state.tokens.items() if required and state.users[user].role == role
            }
            if held and tokens is None:
                named = ", ".join(f"{id} of {user}" for id, user in list(held.items())[:10])
                message = (
                    f"A token asks for no code, and this role has {counted(len(held), 'token')}: {named}. "
                    "Revoke or keep them. One kept for a user with a password stops until they enrol. "
                )
                raise Refusal("tokens_exist", Hinted(message, Hint.CHOOSE_FOR_TOKENS))
            ended = list(held) if tokens == "revoke" else []
            if ended:
                self.credentials.update(tokens=dict.fromkeys(ended))
            journal.add_together(entry, *(TokenRevoked(**journal.header(by), token=id) for id in ended))

        journal.require_layout(ACCESS_LAYOUT, "A second factor")
        journal.transact(work)

    def _act(
        self,
        asked: IdempotencyInput,
        make: Callable[[Header], AnyEntry],
        change_file: Callable[[], None] = lambda: None,
    ) -> AnyEntry | None:
        """Returns the earlier entry if this is a retry."""

        def work() -> AnyEntry | None:
            request, earlier = self._journal.request(*asked)
            if not earlier:
                (entry,) = self._journal.rehearse(make(self._journal.header(asked[1], request)))
                change_file()
                self._journal.add(entry)
            return earlier

        return self._journal.transact(work)
