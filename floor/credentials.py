"""Password and token hashes. They live beside the key, so no log and no backup of one holds them."""

import hmac
import secrets
from collections.abc import Callable, Mapping
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Literal

import msgspec
from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from housebook.audit.controls.state import State
from housebook.audit.log.files import staged
from housebook.engine.errors import Refusal

PASSWORD_CHARACTERS = range(8, 1025)

_HASHER = PasswordHasher()


class Hashes(msgspec.Struct):
    housebook_private: Literal["credentials/1"]
    origin: str
    passwords: dict[str, str]  # by user
    tokens: dict[str, str]  # by token id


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
    def __init__(self, path: Path, origin: str) -> None:
        self.path = path
        try:
            self.hashes = msgspec.json.decode(path.read_bytes(), type=Hashes)
        except FileNotFoundError:
            self.hashes = Hashes("credentials/1", origin, {}, {})
        except ValueError:
            raise Refusal("bad_credentials_file", f"{path} is damaged. {_IF_LOST}") from None
        if self.hashes.origin != origin:
            raise Refusal("bad_credentials_file", f"{path} belongs to {self.hashes.origin}, not to {origin}.")

    def update(self, passwords: Mapping[str, str | None] = {}, tokens: Mapping[str, str | None] = {}) -> None:
        """Set hashes, or with None remove them. Memory changes only once the file has."""
        hashes = msgspec.structs.replace(
            self.hashes,
            passwords={user: kept for user, kept in {**self.hashes.passwords, **passwords}.items() if kept},
            tokens={token: kept for token, kept in {**self.hashes.tokens, **tokens}.items() if kept},
        )
        with staged(self.path, replace=True, private=True) as draft:
            draft.write_bytes(msgspec.json.encode(hashes) + b"\n")
        self.hashes = hashes

    def sign_in(self, state: State, name: str, password: str) -> str:
        """The user's name. Every failure reads the same and takes as long, so it gives no name away."""
        self._require_file()
        name = name.strip().lower()
        if self.matches(name, password) and name in state.users and not state.users[name].disabled:
            return name
        raise Refusal("sign_in_failed", "The user name or password is wrong, or the user is disabled.")

    def matches(self, name: str, password: str) -> bool:
        kept = self.hashes.passwords.get(name) or _decoy()
        try:
            return _HASHER.verify(kept, _bytes(password[: PASSWORD_CHARACTERS.stop]))
        except (VerificationError, InvalidHashError):
            return False

    def token_user(self, state: State, token: str) -> str:
        """The user that a token acts as. Disabling a user has already removed their tokens from the state."""
        token = token.strip()
        user, kept = state.tokens.get(token[3:15]), self.hashes.tokens.get(token[3:15])
        if user and kept and hmac.compare_digest(kept, hash_token(token)):
            return user
        self._require_file()
        raise Refusal("sign_in_failed", "The token is wrong or revoked, or its user is disabled.")

    def _require_file(self) -> None:
        if not self.hashes.passwords and not self.path.exists():
            raise Refusal("credentials_missing", f"There is no password file at {self.path}. {_IF_LOST}")


SignIn = Callable[[Credentials, State], str]  # finds out who is acting, or refuses

_IF_LOST = "If it is lost, `housebook rollover` starts a new log and sets a new admin password."
