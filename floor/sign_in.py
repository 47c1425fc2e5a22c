"""The one check of a password and its second factor, for the console, the API and every command.

Spent codes and wrong guesses are kept in the password file, so they hold across processes and restarts.
Each sign-in and lock-out waits there for the log's writer, since a backup signs in and is no writer.
"""

import ipaddress
import math
from collections.abc import Callable
from typing import Literal, NamedTuple

from housebook.audit.controls.access import must_enrol
from housebook.audit.controls.state import State
from housebook.audit.log.entries import HOUSE, Header, LockedOut, SignedIn, Way
from housebook.audit.log.times import stamp_ms
from housebook.engine.errors import Refusal, Wait
from housebook.floor import second_factor
from housebook.floor.credentials import Credentials, Guesses, Hashes, enrolment_needed
from housebook.floor.logging import logger

ACCESS_LAYOUT = 2  # the first whose log holds sign-ins, second factors and tokens' terms

MAX_GUESSES = 5  # in a row: of codes anywhere, and of passwords by commands that open the files
LOCK_SECONDS = 15 * 60
MAX_LOCK_SECONDS = 24 * 3600  # each further lock-out for codes is twice as long, up to this
QUIET_SECONDS = 24 * 3600  # between two lock-outs of one user in the log, unless they sign in meanwhile

Cause = Literal["password", "code"]


class Attempt(NamedTuple):
    name: str
    password: str
    code: str | None = None
    way: Way = "files"
    address: str | None = None
    may_enrol: bool = False  # the caller lets a user who must enrol do nothing else

    def __repr__(self) -> str:
        return f"Attempt({self.way})"


def sign_in(credentials: Credentials, state: State, attempt: Attempt, now_ms: int) -> str:
    """The user's name. Over the network a wrong name and a wrong password read the same and take as long."""
    return _signed_in(credentials, state, attempt, now_ms, needs_code=True)


def check_password_alone(credentials: Credentials, state: State, attempt: Attempt, now_ms: int) -> str:
    """For the recovery of the only admin. It is no sign-in."""
    return _signed_in(credentials, state, attempt, now_ms, needs_code=False)


def _signed_in(
    credentials: Credentials, state: State, attempt: Attempt, now_ms: int, needs_code: bool
) -> str:
    credentials.require_file()
    name = attempt.name.strip().lower()
    is_right = credentials.matches(name, attempt.password)
    user = state.users.get(name)
    if user is None or user.disabled or not (is_right or attempt.way == "files"):
        raise _wrong_password()  # the service counts these itself, by address
    attempt = attempt._replace(name=name)

    def judge(hashes: Hashes) -> Refusal | None:
        signing_in = _SigningIn(hashes, state, attempt, now_ms)
        try:
            if attempt.way == "files":
                signing_in.check_password(is_right)
            if needs_code:
                signing_in.signed_in(signing_in.check_code())
        except Refusal as refusal:  # the count of guesses must still be written
            return refusal
        return None

    has_factor = name in state.access.enrolled or name in credentials.latest().factors
    refusal = _judged(credentials, judge, must_write=has_factor)
    if refusal:
        raise refusal
    if needs_code and must_enrol(state, name) and not attempt.may_enrol:
        raise enrolment_needed(state, name)
    return name


def _judged(
    credentials: Credentials, judge: Callable[[Hashes], Refusal | None], must_write: bool
) -> Refusal | None:
    """A full disk does not shut out someone who has only a password. A code must be marked as spent."""
    try:
        return credentials.edit(judge)
    except (OSError, Refusal) as error:
        if must_write:
            why = error.message if isinstance(error, Refusal) else f"{error.strerror}."
            message = f"A code cannot be taken while the password file cannot be written: {why}"
            raise Refusal("write_failed", message) from None
        logger().warning("password_file_not_written", error=str(error))
        return credentials.edit_in_memory(judge)


def note_lockout(
    credentials: Credentials, state: State, attempt: Attempt, until_ms: int, now_ms: int
) -> None:
    """One that the service made, for wrong passwords. A name that is nobody's leaves no trace."""
    user = state.users.get(attempt.name)
    if user and not user.disabled and state.layout >= ACCESS_LAYOUT:
        _judged(
            credentials,
            lambda hashes: _SigningIn(hashes, state, attempt, now_ms).locked_out("password", until_ms),
            must_write=False,
        )


def _wrong_password() -> Refusal:
    return Refusal("sign_in_failed", "The user name or password is wrong, or the user is disabled.")


class _SigningIn:
    """One attempt, against the password file while it is locked."""

    def __init__(self, hashes: Hashes, state: State, attempt: Attempt, now_ms: int) -> None:
        self._hashes, self._state, self._attempt, self._now_ms = hashes, state, attempt, now_ms
        self._name = attempt.name

    def check_password(self, is_right: bool) -> None:
        self._require_unlocked("password")
        if not is_right:
            self._count("password")
            raise _wrong_password()
        self._clear("password")

    def check_code(self) -> Literal["code", "recovery_code"] | None:
        """If either the log or the file knows of a factor, it is asked for: one may have been restored."""
        factor, code = self._hashes.factors.get(self._name), self._attempt.code
        if factor is None:
            if self._name in self._state.access.enrolled:
                message = f"The password file lacks {self._name}'s second factor. An admin must reset it."
                raise Refusal("factor_missing", message)
            return None
        self._require_unlocked("code")
        if not (code and code.strip()):
            raise Refusal("code_needed", "Give the code from your authenticator app too, or a recovery code.")
        try:
            return second_factor.spend(factor, code, self._now_ms)
        except Refusal as refusal:
            if refusal.code == "code_wrong":  # a script that sends one code twice is not guessing
                self._count("code")
            raise

    def _require_unlocked(self, cause: Cause) -> None:
        guesses = self._hashes.guesses.get(self._name, {}).get(cause)
        if guesses and (seconds := math.ceil((guesses.locked_until_ms - self._now_ms) / 1000)) > 0:
            message = f"Too many wrong {cause}s were given. Try again in {math.ceil(seconds / 60)} min."
            raise Wait("too_many_sign_ins", message, seconds)

    def _guesses(self, cause: Cause) -> Guesses:
        return self._hashes.guesses.setdefault(self._name, {}).setdefault(cause, Guesses())

    def _clear(self, cause: Cause) -> None:
        if guesses := self._hashes.guesses.get(self._name, {}).get(cause):
            guesses.wrong = 0

    def _count(self, cause: Cause) -> None:
        guesses = self._guesses(cause)
        guesses.wrong += 1
        lockouts, rest = divmod(guesses.wrong, MAX_GUESSES)
        if not rest:
            seconds = (
                min(LOCK_SECONDS << (lockouts - 1), MAX_LOCK_SECONDS) if cause == "code" else LOCK_SECONDS
            )
            guesses.locked_until_ms = self._now_ms + 1000 * seconds
            self.locked_out(cause, guesses.locked_until_ms)

    def locked_out(self, cause: Cause, until_ms: int) -> None:
        """Anyone can cause one for passwords, so those that follow within a day are only counted."""
        guesses = self._guesses(cause)
        if cause == "password" and self._now_ms < guesses.quiet_until_ms:
            guesses.unlisted += 1
            return
        self._queue(LockedOut, cause=cause, until=stamp_ms(until_ms), unlisted=guesses.unlisted)
        guesses.quiet_until_ms, guesses.unlisted = self._now_ms + 1000 * QUIET_SECONDS, 0

    def signed_in(self, factor: Literal["code", "recovery_code"] | None) -> None:
        guesses = self._hashes.guesses.get(self._name, {})
        guesses.pop("code", None)
        unlisted = 0
        if wrong := guesses.get("password"):
            unlisted, wrong.unlisted, wrong.quiet_until_ms = wrong.unlisted, 0, 0
        self._queue(SignedIn, factor=factor, unlisted=unlisted)

    def _queue(self, kind: Callable[..., SignedIn | LockedOut], **more: object) -> None:
        hashes, logged, attempt = self._hashes, self._state.access.last_number, self._attempt
        if self._state.layout < ACCESS_LAYOUT or self._state.successor_key:
            return
        number = max([logged, *(it.number for it in hashes.unlogged)]) + 1
        now = stamp_ms(self._now_ms)
        header = Header(seq=0, time=now, by=HOUSE, v=1, request=None)  # the writer gives it its own
        address = _address(attempt.address)
        entry = kind(
            **header, number=number, user=self._name, at=now, way=attempt.way, address=address, **more
        )
        hashes.unlogged = [*(it for it in hashes.unlogged if it.number > logged), entry]


def _address(given: str | None) -> str | None:
    """A proxy passes on whatever text it is sent, and only an address may enter the log."""
    try:
        return str(ipaddress.ip_address((given or "").partition("%")[0]))
    except ValueError:
        return None
