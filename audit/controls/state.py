"""What a log's entries add up to. It holds no seed and no hidden card, so it can be stored and shown."""

from collections.abc import Callable
from copy import copy
from typing import Self, TypeVar

from msgspec import Struct, field
from msgspec.structs import asdict, replace

from housebook import games
from housebook.audit.controls.office_index import OfficeIndex, seat_key
from housebook.audit.log.entries import (
    Access,
    AdjustmentProposed,
    AnyEntry,
    AnyRules,
    Balance,
    Carried,
    Change,
    ChangeProposed,
    Complaint,
    LogCreated,
    PrizeProposed,
    Release,
    RoundDecided,
    RoundProposal,
    RoundSettled,
    RoundStarted,
    RoundVoided,
    Table,
    TablePeriod,
    User,
    table_of,
)
from housebook.audit.log.versions import VERSION_OF, version_of_rules
from housebook.engine.errors import Damage, Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.engine.round import Meter, RoundState
from housebook.engine.rules import Rules

S = TypeVar("S", bound=Struct)

# How a broken control is reported, by code and message. The writer's raises, so that the entry is
# never made. The verifier's takes note and returns, so that the rest of the log is still checked.
OnViolation = Callable[[str, str], None]


def refuse(code: str, message: str) -> None:
    raise Refusal(code, message)


def ignore(code: str, message: str) -> None:
    """For a reader that follows what was logged, and leaves the judging to `verify`."""


class OpenRound(Struct, gc=False):
    started: RoundStarted
    play: RoundState
    last_seq: int
    last_time: str


class Shift(Struct):
    """A shift whose key is not yet revealed."""

    commitment: str
    expires: str
    rounds: int = 0


class State(Struct):
    created: LogCreated | None = None
    earlier_logs: tuple[str, ...] = ()
    successor_key: str | None = None
    time: str = ""  # of the last entry
    format: int = 1  # the highest `v` so far
    layout: int = 1
    release: Release | None = None  # the last that wrote

    users: dict[str, User] = {}
    tokens: dict[str, str] = {}
    access: Access = field(default_factory=Access)

    rules: dict[str, AnyRules] = {}
    tables: dict[str, Table] = {}
    changes: dict[str, Change] = {}
    changes_made: int = 0
    adjustments_made: int = 0
    complaints: dict[str, Complaint] = {}  # those that are not closed
    complaints_made: int = 0

    shift: int = 0
    shifts: dict[int, Shift] = {}
    shift_commitments: set[str] = set()
    rounds: dict[str, int] = {}  # each table's last number
    rounds_before: dict[str, int] = {}  # and its last in the logs before, if the numbers went on
    open_rounds: dict[str, OpenRound] = {}
    to_settle: str | None = None  # the round that the next entry must go on with
    meters: dict[str, Meter] = {}

    # Each table that was ever dealt by hand, with its rules and status as far back as a round may be late.
    hand_tables: dict[str, tuple[TablePeriod, ...]] = {}
    balances: dict[str, Balance] = {}  # by `seat_key`
    latest_by: int = 0  # the most seconds by which a round of this log was recorded late
    next_prize: PrizeProposed | None = None  # the entry that must come next

    index: OfficeIndex | None = None  # None after a snapshot of release 1.0, until `index_of` has made it

    def copy(self) -> Self:
        """One that entries can be applied to, while this stays as it is. Frozen records are shared."""
        state = _with_own_containers(self)
        state.shifts = {number: copy(shift) for number, shift in self.shifts.items()}
        state.open_rounds = {table: copy(round) for table, round in self.open_rounds.items()}
        state.index = self.index and _with_own_containers(self.index)
        return state

    @property
    def origin(self) -> str | None:
        return self.created.origin if self.created else None

    @property
    def is_test(self) -> bool:
        return self.created is not None and self.created.mode == "test"

    def stored_rules(self, digest: str) -> Rules:
        """For a reader. A log that fails its controls may name rules that it never stored."""
        if digest not in self.rules:
            message = f"The log holds no rules with the hash {digest[:64]}. "
            raise Damage("unknown_rules", Hinted(message, Hint.VERIFY_TO_SEE_ALL))
        return self.rules[digest]

    def version_for(self, entry: AnyEntry) -> int:
        """The `v` that an entry must have as the next one."""
        own = VERSION_OF[type(entry)](entry)
        if self.format <= own:  # so far, no rules can be newer than that
            return own
        if type(entry) is RoundStarted:
            digest = entry.rules
        elif type(entry) is RoundDecided or type(entry) is RoundSettled or type(entry) is RoundVoided:
            round = self.open_rounds.get(table_of(entry.round))
            if round is None or round.started.by_hand:
                # After a start that is at fault, this must be a finding and not pass for a later format.
                return max(own, round.started.v if round else min(entry.v, self.format))
            digest = round.started.rules
        else:
            return own
        rules = self.rules.get(digest)
        return of_rules if rules is not None and (of_rules := version_of_rules(rules)) > own else own

    def versioned(self, entry: AnyEntry) -> AnyEntry:
        version = self.version_for(entry)
        return entry if entry.v == version else replace(entry, v=version)

    def check_round(self, round_id: str, origin: str | None, flag: OnViolation) -> None:
        """It must be a round of this log, or else name a log that this one follows."""
        table, _, number = round_id.rpartition("-")
        if origin is not None:
            if origin not in self.earlier_logs:
                known = ", ".join(self.earlier_logs) or "none"
                flag("unknown_origin", f"This log does not follow {origin}. Its earlier logs: {known}.")
        elif not self.rounds_before.get(table, 0) < int(number) <= self.rounds.get(table, 0):
            flag("no_such_round", f"This log has no round {round_id}.")

    @property
    def next_adjustment(self) -> str:
        """The id of the next proposal that is no rule change."""
        return f"A{self.adjustments_made + 1}"

    @property
    def next_complaint(self) -> str:
        return f"K{self.complaints_made + 1}"

    def check_adjustment_id(self, change: str, flag: OnViolation) -> None:
        if change != self.next_adjustment:
            flag("change_number", f"The next adjustment is {self.next_adjustment}, not {change}.")

    def left_open(self) -> tuple[RoundStarted, ...]:
        """The starts of the open rounds, as a rollover lists them."""
        return tuple(round.started for _, round in sorted(self.open_rounds.items()))

    def scheduled(self) -> list[ChangeProposed]:
        """The approved rule changes that have not yet been applied."""
        proposals = [change.proposal for change in self.changes.values() if change.approval]
        return [proposal for proposal in proposals if isinstance(proposal, ChangeProposed)]

    def due(self, time: str) -> list[ChangeProposed]:
        return [proposal for proposal in self.scheduled() if (proposal.at or "") <= time]

    def mispayments(self) -> list[Balance]:
        """The seats of recorded rounds that are owed something, or were overpaid. Oldest first."""
        return sorted(
            (it for it in self.balances.values() if it.owed), key=lambda it: (it.time, it.round, it.seat)
        )

    def carried(self) -> Carried:
        """What the next log starts from."""
        needed: set[str | None] = set()
        for table in self.tables.values():
            needed |= {table.tenure.rules, table.tenure.replaced}
        for change in self.changes.values():
            if isinstance(change.proposal, ChangeProposed):
                needed |= {change.proposal.rules, *change.proposal.replaces.values()}
        needed |= {round.started.rules for round in self.open_rounds.values()}
        needed |= {it.table.tenure.rules for periods in self.hand_tables.values() for it in periods}
        return Carried(
            earlier_logs=(*self.earlier_logs, *([self.origin] if self.origin else [])),
            users=dict(self.users),
            tokens=dict(self.tokens),
            access=None if self.access == Access() else self.access,
            tables=dict(self.tables),
            meters=dict(self.meters),
            changes={name: self._with_origin(change) for name, change in self.changes.items()},
            changes_made=self.changes_made,
            adjustments_made=self.adjustments_made,
            rules={digest: rules for digest, rules in self.rules.items() if digest in needed},
            hand_tables=dict(self.hand_tables),
            balances={seat_key(it.round, it.seat, it.origin): it for it in self._balances_with_origin()},
            complaints={name: it.opened_in(self.origin) for name, it in self.complaints.items()},
            complaints_made=self.complaints_made,
        )

    def _balances_with_origin(self) -> list[Balance]:
        """With those of adjustments alone, since a later payment or correction may show what they settled."""
        return [replace(it, origin=it.origin or self.origin) for it in self.balances.values()]

    def _with_origin(self, change: Change) -> Change:
        """Rounds may be numbered anew in the next log, so an adjustment must say whose round it means."""
        made = change.proposal
        if not isinstance(made, AdjustmentProposed | RoundProposal) or made.origin:
            return change
        return replace(change, proposal=replace(made, origin=self.origin))


def _with_own_containers(held: S) -> S:
    own = {name: value.copy() for name, value in asdict(held).items() if isinstance(value, dict | set | list)}
    return replace(held, **own)


def meter_key(rules: Rules) -> str | None:
    """Which meter these rules feed, such as `main/USD`. Two currencies never share one."""
    jackpot = games.jackpot(rules)
    return f"{jackpot.meter}/{rules.currency.code}" if jackpot else None
