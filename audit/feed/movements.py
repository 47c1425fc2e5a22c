"""The money that each entry moves. A seat's movements add up to its net and its approved adjustments."""

from hashlib import sha256
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct

from housebook.audit.controls.payments import paid_at_once
from housebook.audit.log.entries import (
    AdjustmentProposed,
    AnyEntry,
    ChangeApproved,
    PrizeProposed,
    Proposal,
    RoundDecided,
    RoundEnded,
    RoundPaid,
    RoundStarted,
    RoundVoided,
    SeatAmount,
)
from housebook.engine.errors import Damage, Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.engine.money import Currency
from housebook.engine.round import RoundState, Stake
from housebook.engine.rules import Rules
from housebook.games.table import game_of

Kind = Literal["stake", "payout", "refund", "adjustment"]
GapReason = Literal["restored", "log_missing"]


class Movement(Struct, frozen=True, gc=False):
    id: str
    kind: Kind
    origin: str  # of the log that holds the round
    round: str
    seat: int
    stake: Stake | None  # None for an adjustment to a round that is lost, or whose log is not found
    amount: int  # negative when the player pays
    currency: Currency
    time: str
    recorded: bool  # at a table that is dealt by hand


class Gap(Struct, frozen=True):
    """The wallet may lack movements, or hold some that the log has lost."""

    id: str
    reason: GapReason
    origin: str  # of the log in which the feed goes on
    since: str | None  # what came before this time is not in doubt
    time: str
    left_open: tuple[tuple[str, str], ...] = ()  # the origin and id of each round that will never end


class Entries(Protocol):
    """A log's entries below `size`: proved in its file, or just committed by this process."""

    origin: str
    size: int

    def entry(self, seq: int) -> AnyEntry: ...

    def leaf(self, seq: int) -> bytes: ...

    def rules(self, digest: str) -> Rules: ...

    def proposal(self, change: str, /) -> Proposal: ...

    def start_of(self, made: AdjustmentProposed, /) -> RoundStarted | None:
        """Of the round that it corrects, if that is found."""


def new_id(origin: str, source: bytes) -> str:
    return sha256(origin.encode() + b"\n" + source).hexdigest()[:32]


class _Round(NamedTuple):
    started: RoundStarted
    rules: Rules
    play: RoundState
    staked: tuple[int, ...]  # by each seat, so far


class Movements:
    """Until a round ends, its movements come from the rules and the decisions alone, and from no card."""

    def __init__(self, entries: Entries) -> None:
        self._entries = entries
        self._rounds: dict[int, _Round] = {}  # as they stood after the entry with that number

    def of(self, seq: int) -> list[Movement]:
        entry = self._entries.entry(seq)
        if isinstance(entry, ChangeApproved):
            made = self._entries.proposal(entry.change) if entry.change.startswith("A") else None
            if isinstance(made, PrizeProposed):
                return self._paid(entry, made, entry.paid)
            return self._adjusted(entry, made) if isinstance(made, AdjustmentProposed) else []
        if isinstance(entry, RoundPaid):
            return self._paid(entry, entry, entry.seats)
        moved: list[tuple[Kind, int, int]]
        if isinstance(entry, RoundStarted):
            round = self._after(seq)
            moved = [("stake", seat, -staked) for seat, staked in enumerate(round.staked, 1)]
        elif isinstance(entry, RoundDecided):
            before, round = self._after(entry.prev), self._after(seq)
            amount = before.staked[entry.seat - 1] - round.staked[entry.seat - 1]
            moved = [("refund" if amount > 0 else "stake", entry.seat, amount)]
        elif isinstance(entry, RoundEnded):
            round, moved = self._after(entry.prev), []
            if entry.round != round.started.round or len(entry.result.seats) != len(round.staked):
                raise _out_of_place(seq)
            nets = paid_at_once(entry) if round.started.by_hand else [it.net for it in entry.result.seats]
            for seat, (staked, net) in enumerate(zip(round.staked, nets, strict=True), 1):
                due = staked + net
                refund = min(due, staked) if isinstance(entry, RoundVoided) else 0
                moved += [("refund", seat, refund), ("payout", seat, due - refund)]
        else:
            return []
        origin, started, currency = self._entries.origin, round.started, round.rules.currency
        return [
            Movement(
                self._id(seq, place),
                kind,
                origin,
                started.round,
                seat,
                started.seats[seat - 1],
                amount,
                currency,
                entry.time,
                started.by_hand is not None,
            )
            for place, (kind, seat, amount) in enumerate(moved)
            if amount
        ]

    def _id(self, seq: int, place: int) -> str:
        """From the entry's hash, since a log that was put back gives its numbers to other entries."""
        return new_id(self._entries.origin, self._entries.leaf(seq) + bytes([place]))

    def _paid(
        self, entry: AnyEntry, about: RoundPaid | PrizeProposed, seats: tuple[SeatAmount, ...]
    ) -> list[Movement]:
        """A prize once it is approved, or the difference when a table says later what it really paid."""
        origin = about.origin or self._entries.origin
        return [
            Movement(
                self._id(entry.seq, place),
                "payout",
                origin,
                about.round,
                it.seat,
                Stake(it.player, 0, reference=it.reference),
                it.amount,
                about.money,
                entry.time,
                recorded=True,
            )
            for place, it in enumerate(seats)
            if it.amount
        ]

    def _adjusted(self, approval: ChangeApproved, made: AdjustmentProposed) -> list[Movement]:
        started = self._entries.start_of(made)
        stake = started.seats[made.seat - 1] if started and made.seat <= len(started.seats) else None
        return [
            Movement(
                self._id(approval.seq, 0),
                "adjustment",
                made.origin or self._entries.origin,
                made.round,
                made.seat,
                stake,
                made.amount,
                made.money,
                approval.time,
                bool(started and started.by_hand),
            )
        ]

    def _after(self, seq: int) -> _Round:
        """Each entry of a round names the one before, so no look-up column is trusted."""
        if round := self._rounds.get(seq):
            return round
        entry = self._entries.entry(seq)
        if isinstance(entry, RoundStarted):
            rules = self._entries.rules(entry.rules)
            game = game_of(rules)
            antes = sum(game.opening_stakes(rules).values())
            staked = [antes * seat.ante + sum(seat.side_bets.values()) for seat in entry.seats]
            round = _Round(entry, rules, game.start(rules, entry.seats), tuple(staked))
        elif isinstance(entry, RoundDecided) and entry.prev < seq:
            round = _decided(self._after(entry.prev), entry)
        else:
            raise _out_of_place(seq)
        self._rounds[seq] = round
        return round


def _decided(before: _Round, entry: RoundDecided) -> _Round:
    started, rules, play, _ = before
    if (entry.round, entry.seat) != (started.round, play.turn):
        raise _out_of_place(entry.seq)
    game, move, staked = game_of(rules), entry.move, list(before.staked)
    try:
        after = game.decide(rules, play, move)
    except Refusal:
        raise _out_of_place(entry.seq) from None
    staked[entry.seat - 1] += game.cost(rules, play, move)
    return _Round(started, rules, after, tuple(staked))


def _out_of_place(seq: int) -> Damage:
    return Damage("broken_link", Hinted(f"Entry {seq} does not follow from its round. ", Hint.VERIFY))
