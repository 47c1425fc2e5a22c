"""Entries of play: a round from its start to its end, and the shifts whose keys deal it."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from housebook.audit.log.entries.base import (
    Amount,
    BulkHex,
    BulkRoundId,
    BulkTime,
    Count,
    Entry,
    Hex,
    Label,
    Origin,
    Reason,
    RoundId,
    SeatNumber,
    Time,
)
from housebook.engine.money import Currency
from housebook.engine.round import Action, Move, Result, Stake
from housebook.engine.rules import Record

Box = Annotated[int, Meta(ge=1, le=99)]
Misdeal = Literal["exposed_card", "wrong_count", "wrong_order", "foul_deck", "shuffler_fault", "other"]
Breach = Literal["ante_outside_limits", "side_bet_outside_limits", "table_suspended"]


class Irregularity(Record, frozen=True):
    kinds: tuple[Breach, ...]  # those that the log itself shows; there may be none
    reason: Reason


class ByHand(Record, frozen=True):
    """What the table says of a round that it dealt with physical cards."""

    dealt_at: BulkTime
    number: Label | None = None  # the table's own
    croupier: Label | None = None
    boxes: tuple[Box | None, ...] = ()  # by seat
    irregular: Irregularity | None = None


class RoundStarted(Entry, frozen=True, kw_only=True, tag="round.started"):
    """The stakes are down and the cards are dealt. No card is named but the upcard."""

    round: BulkRoundId
    shift: Count = 0
    rules: str
    commitment: BulkHex | None = None
    seats: tuple[Stake, ...]
    positions: tuple[int, ...]
    upcard: str | None = None
    client_seed: str = ""
    change: str | None = None  # the approved change that put these rules in force
    by_hand: ByHand | None = None  # in place of the shift and the commitment

    @property
    def dealt_at(self) -> str:
        return self.by_hand.dealt_at if self.by_hand else self.time


class RoundDecided(Entry, frozen=True, kw_only=True, tag="round.decided"):
    """A seat's decision, or with `automatic`, the rules' action for a seat that ran out of time."""

    round: str
    prev: Count
    seat: Count
    action: Action
    places: tuple[Count, ...] = ()
    position: Count | None = None  # where in the deck an exchange's new cards begin
    show: bool = False
    automatic: bool = False
    multiple: Count = 0  # of the Ante, for a raise

    @property
    def move(self) -> Move:
        return Move(self.seat, self.action, self.places, self.show, self.multiple)


class RoundSettled(Entry, frozen=True, kw_only=True, tag="round.settled"):
    """The round's seed, every card dealt, and what each wager paid."""

    round: str
    prev: Count
    seed: BulkHex | None = None  # none at a table that is dealt by hand
    result: Result
    paid: tuple[Amount | None, ...] = ()  # there, each seat's net as it was really paid, if that was said


class RoundVoided(Entry, frozen=True, kw_only=True, tag="round.voided"):
    """The end of a round that could not finish: its seed, every card dealt, and what was returned."""

    round: str
    prev: Count
    seed: Hex | None = None
    result: Result
    reason: Reason
    player_note: Reason | None = None  # for the players' statements, which never show the reason
    misdeal: Misdeal | None = None  # in place of the seed
    paid: tuple[Amount | None, ...] = ()


RoundEnded = RoundSettled | RoundVoided


class SeatAmount(Record, frozen=True):
    """It names the player, so that the state and the feed need not find the round."""

    seat: SeatNumber
    player: str
    amount: Amount
    reference: str | None = None
    paid: Amount | None = None  # in `round.paid`: the seat's net as it was really paid


class RoundPaid(Entry, frozen=True, kw_only=True, tag="round.paid"):
    """What seats of a recorded round were really paid. Each amount is that, less what the books had."""

    round: RoundId
    origin: Origin | None = None  # the earlier log that holds the round
    money: Currency
    seats: Annotated[tuple[SeatAmount, ...], Meta(min_length=1)]


class ShiftStarted(Entry, frozen=True, kw_only=True, tag="shift.started"):
    """A new key for dealing, committed to by its SHA-256. It ends the shift before."""

    shift: Count
    commitment: Hex


class ShiftRevealed(Entry, frozen=True, kw_only=True, tag="shift.revealed"):
    """The key of a shift that has ended and has no open round."""

    shift: Count
    key: Hex


class Balance(Record, frozen=True):
    """A seat of a recorded round whose payment and adjustments do not add up to what it is due."""

    round: RoundId
    origin: Origin | None
    seat: SeatNumber
    player: str  # empty while it has adjustments alone
    money: Currency
    time: Time  # of the entry that first made them differ
    short: Amount  # what is due, less what was paid
    adjusted: Amount

    @property
    def owed(self) -> int:
        """Negative if the player was overpaid. An adjustment to a seat that was paid rightly is no debt."""
        return self.short - self.adjusted if self.short else 0


PlayEntry = (
    RoundStarted | RoundDecided | RoundSettled | RoundVoided | RoundPaid | ShiftStarted | ShiftRevealed
)


def table_of(round_id: str) -> str:
    return round_id.rpartition("-")[0]


def read_round_id(typed: str) -> str:
    """A round's id as people type or say it, such as `MAIN-7` or `High limit #7`."""
    return re.sub(r"[\s#-]*[\s#][\s#-]*", "-", typed.strip()[:100].lower())
