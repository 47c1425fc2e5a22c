"""What a log hands to its successor, and the first entries that are made of it."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from housebook.audit.controls import snapshots
from housebook.audit.controls.state import State
from housebook.audit.log.encoding import MAX_CARRIED_BYTES
from housebook.audit.log.entries import Follows, LogCarried, LogClosed, LogCreated
from housebook.audit.log.reader import Log
from housebook.engine.errors import Damage, Refusal
from housebook.engine.rules import canonical_json
from housebook.floor.credentials import Hashes
from housebook.floor.head_copy import lost_head
from housebook.floor.keys import Keys
from housebook.floor.new_log import Contents, header
from housebook.floor.shifts import unsealed


class Predecessor(NamedTuple):
    created: LogCreated
    state: State
    follows: Follows
    shift_keys: dict[int, bytes]  # those not yet revealed that could be unsealed
    closed: LogClosed | None

    @property
    def is_whole(self) -> bool:
        return self.follows.gap == "none" and len(self.shift_keys) == len(self.state.shifts)


class Authority(NamedTuple):
    """Who rolls over, and the hashes that go along."""

    by: str
    hashes: Hashes
    recovered_admin: str | None = None


class Successor(NamedTuple):
    keys: Keys
    created: LogCreated
    follows: Follows
    carried: LogCarried
    authority: Authority
    layout: int  # that of the log before, so that whoever could read that can read this

    @property
    def contents(self) -> Contents:
        return Contents(self.keys, [self.created, self.carried], self.authority.hashes, self.layout)


def as_found(log: Log, keys: Keys | None, head_copies: dict[Path, str]) -> Predecessor:
    state = snapshots.current(log).state
    lost = lost_head(log, head_copies)
    follows = Follows(
        origin=log.created.origin,
        verifier_key=str(log.verifier),
        head=log.note,
        gap="known" if lost else "none" if head_copies or state.successor_key else "unknown",
        lost_head=head_copies[lost] if lost else None,
    )
    shift_keys = {}
    if keys:
        for number, shift in state.shifts.items():
            with suppress(Damage):
                shift_keys[number] = unsealed(log.db, keys, number, shift.commitment)
    last = log.entry(log.head.size - 1)
    return Predecessor(log.created, state, follows, shift_keys, last if isinstance(last, LogClosed) else None)


def successor_of(old: Predecessor, keys: Keys, authority: Authority, now: str) -> Successor:
    if old.closed and not authority.recovered_admin:
        # Made again, the successor is the same to the byte, so its key signs no second history.
        now, authority = old.closed.time, authority._replace(by=old.closed.by)
    created = replace(
        old.created,
        **header(0, now),
        origin=keys.origin,
        verifier_key=str(keys.signer().verifier),
        follows=old.follows,
    )
    carried = old.state.carried()
    tokens = {token: user for token, user in carried.tokens.items() if token in authority.hashes.tokens}
    entry = LogCarried(
        **header(1, now, authority.by),
        carried=replace(carried, tokens=tokens),
        left_open=old.state.left_open(),
        shift_keys={str(number): key.hex() for number, key in old.shift_keys.items()},
        recovered_admin=authority.recovered_admin,
        last_rounds=dict(old.state.rounds) if keys.made_live else None,
    )
    if (size := len(canonical_json(entry))) > MAX_CARRIED_BYTES:
        raise Refusal(
            "bad_value",
            f"The users, tables and waiting proposals to carry over come to {size:,} bytes, which is over "
            f"the limit of {MAX_CARRIED_BYTES // 2**20} MiB. Each table carries the reason for its rules, so "
            "approve changes with shorter reasons, or decide the waiting proposals. Nothing was changed.",
        )
    return Successor(keys, created, old.follows, entry, authority, old.state.layout)
