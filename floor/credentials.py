"""The password file: hashes and second factors. It is beside the key, so no log or backup holds them."""

import hmac
import secrets
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import deepcopy
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from housebook.audit.controls.access import must_enrol
from housebook.audit.controls.state import State
from housebook.audit.log.entries import LockedOut, SignedIn
from housebook.audit.log.files import staged
from housebook.audit.log.times import milliseconds, stamp_ms
from housebook.engine.errors import Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.floor.locks import sole_editor
from housebook.floor.logging import logger
from housebook.floor.second_factor import Factor

T = TypeVar("T")

PASSWORD_CHARACTERS = range(8, 1025)
LAST_USE_SECONDS = 10 * 60  # between two writes of one token's last use

_SAVE_PAUSE_SECONDS = 10
_HASHER = PasswordHasher()


class Guesses(msgspec.Struct, omit_defaults=True):
    wrong: int = 0  # in a row
    locked_until_ms: int = 0
    quiet_until_ms: int = 0  # until when a lock-out is only counted
    unlisted: int = 0  # that count


class Hashes(msgspec.Struct, omit_defaults=True):
    housebook_private: Literal["credentials/1"]
    origin: str
    passwords: dict[str, str]  # by user
    tokens: dict[str, str]  # by token id
    factors: dict[str, Factor] = {}  # by user
    guesses: dict[str, dict[str, Guesses]] = {}  # by user, then `password` or `code`
    last_used: dict[str, str] = {}  # by token id
    unlogged: list[SignedIn | LockedOut] = []  # the log's state says which it has by now

    def __post_init__(self) -> None:
        # Numbers only rise, so the log could take no sign-in after a damaged one near the end of the range.
        if any(it.number > 2**50 for it in self.unlogged):
            raise ValueError("no casino has had so many sign-ins")


def new_hashes(passwords: Mapping[str, str]) -> Hashes:
    """For a new log, which gives them its origin."""
    return Hashes("credentials/1", "", dict(passwords), {})


def check_password(password: str) -> None:
    if len(password) not in PASSWORD_CHARACTERS:
        least, most = PASSWORD_CHARACTERS[0], PASSWORD_CHARACTERS[-1]
        raise Refusal("bad_password", f"A password has {least} to {most} characters.")


def hash_password(password: str) -> str:
    check_password(password)
    return _HASHER.hash(_bytes(password))


def new_token() -> tuple[str, str]:
    """A public id, and the token that holds it."""
    token_id = secrets.token_hex(6)
    return token_id, f"hb_{token_id}_{secrets.token_hex(32)}"


def hash_token(token: str) -> str:
    # A token is 256 random bits, so unlike a password it gains nothing from a slow hash.
    return sha256(_bytes(token)).hexdigest()


def _bytes(secret: str) -> bytes:
    return secret.encode(errors="surrogatepass")


@cache
def _decoy() -> str:
    return _HASHER.hash(secrets.token_bytes(16))


class Credentials:
    """Only the log's writer changes passwords, tokens and factors. Any sign-in may change the rest."""

    def __init__(self, path: Path, origin: str) -> None:
        self.path, self.hashes = path, Hashes("credentials/1", origin, {}, {})
        self.hashes = self._read()
        self._turn = threading.Lock()
        self._seen: tuple[int, int, int] | None = None
        self._used_ms: dict[str, int] = {}  # by token, in this process
        self._next_save_ms = 0

    def _read(self) -> Hashes:
        try:
            hashes = msgspec.json.decode(self.path.read_bytes(), type=Hashes)
        except FileNotFoundError:
            return deepcopy(self.hashes)
        except (ValueError, RecursionError):
            raise Refusal("bad_credentials_file", f"{self.path} is damaged. {_IF_LOST}") from None
        if hashes.origin != self.hashes.origin:
            message = f"{self.path} belongs to {hashes.origin}, not to {self.hashes.origin}."
            raise Refusal("bad_credentials_file", message)
        return hashes

    def latest(self) -> Hashes:
        """With what other processes have written. It costs one `stat` if they have not."""
        with self._turn, suppress(OSError, Refusal):
            status = self.path.stat()
            if (seen := (status.st_ino, status.st_mtime_ns, status.st_size)) != self._seen:
                self.hashes, self._seen = self._read(), seen
        return self.hashes

    def edit(self, change: Callable[[Hashes], T], *, always: bool = False) -> T:
        """Change the file as it now is, alone. Memory changes only once the file has."""
        with self._turn, sole_editor(self.path):
            hashes = self._read()
            before, result = msgspec.json.encode(hashes), change(hashes)
            if (after := msgspec.json.encode(hashes)) != before or always:
                with staged(self.path, replace=True, private=True) as draft:
                    draft.write_bytes(after + b"\n")
            self.hashes = hashes
            return result

    def edit_in_memory(self, change: Callable[[Hashes], T]) -> T:
        """While the file cannot be written. It lasts until the file next changes."""
        self.latest()
        with self._turn:
            hashes = deepcopy(self.hashes)
            result, self.hashes = change(hashes), hashes
            return result

    def update(
        self,
        passwords: Mapping[str, str | None] = {},
        tokens: Mapping[str, str | None] = {},
        factors: Mapping[str, Factor | None] = {},
    ) -> None:
        """Set them, or with None remove them. A new password or factor ends its user's lock-out."""

        def change(hashes: Hashes) -> None:
            hashes.passwords = {user: it for user, it in {**hashes.passwords, **passwords}.items() if it}
            hashes.tokens = {token: it for token, it in {**hashes.tokens, **tokens}.items() if it}
            hashes.factors = {user: it for user, it in {**hashes.factors, **factors}.items() if it}
            hashes.last_used = {token: it for token, it in hashes.last_used.items() if token in hashes.tokens}
            for user in (*passwords, *factors):
                for guesses in hashes.guesses.get(user, {}).values():
                    guesses.wrong = guesses.locked_until_ms = 0

        self.edit(change, always=True)

    def start_with(self, hashes: Hashes) -> None:
        """A new log's file."""
        self.hashes = msgspec.structs.replace(hashes, origin=self.hashes.origin)
        with staged(self.path, replace=True, private=True) as draft:
            draft.write_bytes(msgspec.json.encode(self.hashes) + b"\n")

    def matches(self, name: str, password: str) -> bool:
        kept = self.hashes.passwords.get(name) or _decoy()
        try:
            return _HASHER.verify(kept.encode(), _bytes(password[: PASSWORD_CHARACTERS.stop]))
        except (VerificationError, InvalidHashError):
            return False

    def token_user(self, state: State, token: str, now_ms: int) -> str:
        """The user that a token acts as. Disabling a user has already removed their tokens from the state."""
        token = token.strip()
        id = token[3:15]
        user, kept = state.tokens.get(id), self.hashes.tokens.get(id)
        if not (user and kept and hmac.compare_digest(kept.encode(), hash_token(token).encode())):
            self.require_file()
            raise Refusal("sign_in_failed", "The token is wrong or revoked, or its user is disabled.")
        if (terms := state.access.terms.get(id)) and terms.expires and milliseconds(terms.expires) <= now_ms:
            named = f"{id} ({terms.label})" if terms.label else id
            raise Refusal(
                "token_expired",
                f"The token {named} of {user} expired at {terms.expires}. An admin can make a new one.",
            )
        if must_enrol(state, user) and user in self.hashes.passwords:  # a program has no phone
            raise enrolment_needed(state, user)
        self._used_ms[id] = now_ms
        return user

    def last_uses(self) -> dict[str, str]:
        """By token. Those of another process may be LAST_USE_SECONDS behind."""
        return _with_uses(self.latest(), self._used_ms.copy())

    def save_last_uses(self, now_ms: int, *, closing: bool = False) -> None:
        """It writes seldom, and never fails: a token must work on a full disk."""
        if now_ms < self._next_save_ms and not closing:
            return
        used, saved = self._used_ms.copy(), self.hashes.last_used
        if any(
            id in self.hashes.tokens and stamp_ms(ms - 1000 * LAST_USE_SECONDS) >= saved.get(id, "")
            for id, ms in used.items()
        ):
            self._next_save_ms = now_ms + 1000 * _SAVE_PAUSE_SECONDS
            try:
                self.edit(lambda hashes: setattr(hashes, "last_used", _with_uses(hashes, used)))
            except (OSError, Refusal) as error:
                logger().warning("password_file_not_written", error=str(error))

    def require_file(self) -> None:
        if not self.hashes.passwords and not self.path.exists():
            raise Refusal("credentials_missing", f"There is no password file at {self.path}. {_IF_LOST}")


def _with_uses(hashes: Hashes, used_ms: Mapping[str, int]) -> dict[str, str]:
    saved = hashes.last_used
    return saved | {
        id: max(stamp_ms(ms), saved.get(id, "")) for id, ms in used_ms.items() if id in hashes.tokens
    }


def enrolment_needed(state: State, name: str) -> Refusal:
    needs = f"The role {state.users[name].role} requires a second factor, and {name} has none yet. "
    return Refusal("enrolment_needed", Hinted(needs, Hint.ENROL))


SignIn = Callable[[Credentials, State], str]  # finds out who is acting, or refuses

_IF_LOST = "If it is lost, `housebook rollover` starts a new log and sets a new admin password."
