"""Whether one person could have been both the proposer and the approver of a change.

An entry names a user, and not who typed. But the log shows who was handed each token, and who set each
password anew or reset a second factor.
It cannot show which of them was used, or who kept a password that they were first given.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, get_args

from housebook.audit.log import entries as kinds
from housebook.audit.log.entries import AnyEntry
from housebook.audit.log.reader import Log

EARLIER_ADMIN = "an admin of the log before"  # a rollover carries a token, but not who made it

_KINDS = (
    kinds.LogCarried,
    kinds.UserAdded,
    kinds.PasswordSet,
    kinds.FactorReset,
    kinds.TokenCreated,
    kinds.TokenRevoked,
    kinds.ChangeApproved,
    *get_args(kinds.Proposal),
)


class SharedApproval(NamedTuple):
    approval: kinds.ChangeApproved
    proposer: str
    holders: list[str]  # each could sign in as both


class _Holders:
    """Who can act as each user."""

    def __init__(self) -> None:
        self._passwords: dict[str, set[str]] = {}
        self._tokens: defaultdict[str, dict[str, set[str]]] = defaultdict(dict)

    def of(self, user: str) -> set[str]:
        return {user}.union(self._passwords.get(user, ()), *self._tokens[user].values())

    def follow(self, entry: AnyEntry) -> None:
        if isinstance(entry, kinds.TokenCreated):
            self._tokens[entry.user][entry.token] = self.of(entry.by)
        elif isinstance(entry, kinds.TokenRevoked):
            for tokens in self._tokens.values():
                tokens.pop(entry.token, None)
        elif isinstance(entry, kinds.PasswordSet):
            self._passwords[entry.user] = set() if entry.by == entry.user else self.of(entry.by)
        elif isinstance(entry, kinds.FactorReset) and entry.by != kinds.HOUSE:
            # Enrolling again does not end it: whoever knew the password could be the one who did that.
            self._passwords[entry.user] = self._passwords.get(entry.user, set()) | self.of(entry.by)
        elif isinstance(entry, kinds.UserAdded) and entry.role == "admin" and entry.by != kinds.HOUSE:
            self._passwords[entry.user] = self.of(entry.by)  # or a second admin would hide the first
        elif isinstance(entry, kinds.LogCarried):
            for token, user in entry.carried.tokens.items():
                self._tokens[user].setdefault(token, {EARLIER_ADMIN})


def shared_approvals(logs: Iterable[Log]) -> Iterator[SharedApproval]:
    holders = _Holders()
    proposals: dict[str, tuple[str, set[str]]] = {}
    for entry in (entry for log in logs for entry in log.events(*_KINDS)):
        holders.follow(entry)
        if isinstance(entry, kinds.LogCarried):
            for name, change in entry.carried.changes.items():
                proposals.setdefault(name, (change.proposal.by, holders.of(change.proposal.by)))
        elif isinstance(entry, kinds.Proposal):
            proposals[entry.change] = entry.by, holders.of(entry.by)
        elif isinstance(entry, kinds.ChangeApproved) and entry.change in proposals:
            proposer, first = proposals.pop(entry.change)
            second = holders.of(entry.by)
            both = first & second
            if EARLIER_ADMIN in first | second and first != {proposer} and second != {entry.by}:
                both = both or {EARLIER_ADMIN}  # who may well be this log's admin too
            if both and proposer != entry.by:
                yield SharedApproval(entry, proposer, sorted(both))
