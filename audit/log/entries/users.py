"""Entries about users, tokens, second factors and sign-ins."""

from typing import Literal

from housebook.audit.log.entries.base import (
    Count,
    Entry,
    Label,
    Reason,
    Role,
    TableNames,
    Time,
    TokenId,
    UserName,
)
from housebook.engine.rules import Record


class UserAdded(Entry, frozen=True, kw_only=True, tag="user.added"):
    """A named user with one role. A dealer deals only at the tables listed."""

    user: UserName
    role: Role
    tables: TableNames = ()


class UserAssigned(Entry, frozen=True, kw_only=True, tag="user.assigned"):
    """A dealer's list of tables is replaced."""

    user: UserName
    tables: TableNames


class UserDisabled(Entry, frozen=True, kw_only=True, tag="user.disabled"):
    """A user, with all of their tokens, may do nothing more."""

    user: UserName
    reason: Reason | None = None


class PasswordSet(Entry, frozen=True, kw_only=True, tag="user.password_set"):
    """A user's password was replaced. Nothing of the password is here."""

    user: UserName


class TokenCreated(Entry, frozen=True, kw_only=True, tag="token.created"):
    """A token that acts as a user. Only its public id is here."""

    token: TokenId
    user: UserName
    label: Label | None = None
    expires: Time | None = None


class TokenRevoked(Entry, frozen=True, kw_only=True, tag="token.revoked"):
    """A token stops working."""

    token: TokenId


Way = Literal["console", "command", "files"]  # a command through the service, or one that opens the files


class FactorEnrolled(Entry, frozen=True, kw_only=True, tag="factor.enrolled"):
    """Its maker has a new second factor, in place of any earlier one. Nothing of the secret is here."""


class FactorReset(Entry, frozen=True, kw_only=True, tag="factor.reset"):
    """A user's second factor is taken away. By the house, it is the only admin's, who did not sign in."""

    user: UserName
    reason: Reason


class FactorRequired(Entry, frozen=True, kw_only=True, tag="factor.required"):
    """Whether a role's users must have a second factor."""

    role: Role
    required: bool


class SignedIn(Entry, frozen=True, kw_only=True, tag="user.signed_in"):
    """A user gave their password `at` this time. With no writer running, it is logged by the next."""

    number: Count  # sign-ins and lock-outs are counted together, across rollovers
    user: UserName
    at: Time
    way: Way
    address: Label | None = None
    factor: Literal["code", "recovery_code"] | None = None
    unlisted: Count = 0  # the user's lock-outs before this that have no entry of their own


class LockedOut(Entry, frozen=True, kw_only=True, tag="user.locked_out"):
    """A user's name is refused for a time, after too many wrong passwords or codes."""

    number: Count
    user: UserName
    at: Time
    way: Way
    cause: Literal["password", "code"]
    until: Time
    address: Label | None = None
    unlisted: Count = 0


class TokenTerms(Record, frozen=True):
    label: Label | None = None
    expires: Time | None = None


class Access(Record, frozen=True):
    required: tuple[Role, ...] = ()  # to have a second factor
    enrolled: tuple[UserName, ...] = ()
    terms: dict[TokenId, TokenTerms] = {}
    last_number: Count = 0  # of a sign-in or lock-out


class User(Record, frozen=True):
    role: Role
    tables: TableNames = ()
    disabled: bool = False


UserEntry = (
    UserAdded
    | UserAssigned
    | UserDisabled
    | PasswordSet
    | TokenCreated
    | TokenRevoked
    | FactorEnrolled
    | FactorReset
    | FactorRequired
    | SignedIn
    | LockedOut
)
