"""Users and tokens.

The log and the password file cannot change in one transaction. A secret works only while both know
of it, so a crash between the two leaves nobody with access that the log does not show.
"""

import re
from collections.abc import Callable, Iterable

from housebook.audit.log.entries import (
    AnyEntry,
    Header,
    PasswordSet,
    Role,
    TokenCreated,
    TokenRevoked,
    UserAdded,
    UserAssigned,
    UserDisabled,
)
from housebook.engine.errors import Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.floor import inputs
from housebook.floor.credentials import Credentials, hash_password, hash_token, new_token
from housebook.floor.journal import IdempotencyInput, Journal


class Staff:
    def __init__(self, journal: Journal, credentials: Credentials) -> None:
        self._journal, self.credentials = journal, credentials

    def sign_in(self, name: str, password: str) -> str:
        return self.credentials.sign_in(self._journal.state, name, password)

    def token_user(self, token: str) -> str:
        return self.credentials.token_user(self._journal.state, token)

    def password_stamp(self, name: str) -> str | None:
        """It changes whenever the user's password does, which is how a session knows to end."""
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
            self.credentials.update({user: None}, dict.fromkeys(tokens))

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

    def create_token(self, by: str, name: str, *, request_id: str | None = None) -> tuple[str, str]:
        """The token's public id, and the token. It is not kept, so it can be shown only this once."""
        user = inputs.user_name(name)
        token_id, token = new_token()
        earlier = self._act(
            (request_id, by, "token create", user),
            lambda header: TokenCreated(**header, token=token_id, user=user),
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
