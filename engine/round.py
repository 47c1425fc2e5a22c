"""What a round of any game is made of. `Stake` and everything in `Result` are stored in logs."""

from typing import Literal

from housebook.engine.cards import Cards
from housebook.engine.money import Ratio, winnings
from housebook.engine.pays import Pay
from housebook.engine.ranking import Category, category_of, strength
from housebook.engine.rules import Record

Outcome = Literal["win", "lose", "push", "fold", "no_game", "void"]

# Each game has its own names for these.
Action = str
SideBet = str
WagerName = str

DEALER = 0  # who holds a card; seats count from 1
BOARD = -1  # the cards that every hand shares


class Stake(Record, frozen=True):
    """What one seat puts down before the deal."""

    player: str
    ante: int
    side_bets: dict[SideBet, int] = {}
    reference: str | None = None  # the game server's own, which the feed hands to the wallet


class Move(Record, frozen=True):
    seat: int
    action: Action
    places: tuple[int, ...] = ()  # the cards to exchange, counted from 1 in the order dealt
    show: bool = False  # with a call: show the hand even if it is beaten, instead of mucking it
    multiple: int = 0  # with a raise: how many Antes

    @property
    def word(self) -> str:
        """As commands and replies spell it, such as `fold` or `raise:3`."""
        return f"{self.action}:{self.multiple}" if self.multiple else self.action


class RoundState(Record, frozen=True):
    """A round in progress. It knows how many cards are out, and nothing of what they are."""

    stakes: tuple[Stake, ...]
    moves: tuple[Move, ...]
    turn: int | None  # the seat to decide, or None when the round is ready to settle
    dealt: int


class Dealt(Record, frozen=True):
    """Consecutive cards from `position` in the shuffled deck, counted from 0, and who got them."""

    position: int
    to: int
    cards: Cards


class Hand(Record, frozen=True):
    cards: Cards  # the holder's own, in the order dealt; the category and strength count the board too
    category: Category | None  # None, with no strength, if it was dealt by hand and a card is unknown
    strength: int


class Wager(Record, frozen=True):
    name: WagerName
    stake: int
    net: int  # the player's gain: minus the stake if it was lost, 0 if it was returned
    odds: Ratio | None = None  # only where it won at odds
    withheld: int = 0  # by the cap
    dropped: Ratio | None = None  # the fraction of a unit lost to rounding down
    category: Category | None = None  # the hand that a side bet was judged on
    envy: int = 0  # of a jackpot bet's net: what the house paid it for other seats' hands


class SeatResult(Record, frozen=True):
    hand: Hand  # after any exchange
    outcome: Outcome
    net: int
    wagers: tuple[Wager, ...]
    shown: bool  # whether the table saw this hand


class Meter(Record, frozen=True):
    amount: int
    millionths: int  # of a unit: the part of the contributions that has not yet made a whole one
    reserve: int = 0  # the hidden meter, which is emptied into this one when it is won
    reserve_millionths: int = 0


class MeterMove(Record, frozen=True):
    """before + contributions + house + released = prizes + after."""

    name: str
    before: Meter
    contributions: int  # the whole units that reached the meter in this round
    house: int
    prizes: int
    after: Meter
    new: bool = False  # no round had moved this meter before, so the house seeded it
    reserved: int = 0  # the whole units that reached the reserve in this round
    released: int = 0  # from the reserve to the meter


class Result(Record, frozen=True):
    deal: tuple[Dealt, ...]
    seats: tuple[SeatResult, ...]
    dealer: Hand | None = None
    meter: MeterMove | None = None

    @property
    def board(self) -> Cards:
        """All of it, even if the round was voided before it was face up."""
        return next((dealt.cards for dealt in self.deal if dealt.to == BOARD), ())


def ranked(cards: Cards, wild_ranks: tuple[str, ...]) -> Hand:
    value = strength(cards, wild_ranks)
    return Hand(cards, category_of(value), value)


def paid(name: str, stake: int, pay: Pay, category: Category | None = None) -> Wager:
    """A stake settled at one pay. A win is rounded down."""
    if isinstance(pay, str):
        return Wager(name, stake, -stake if pay == "lost" else 0, category=category)
    won, dropped = winnings(stake, pay)
    return Wager(name, stake, won, pay, dropped=dropped, category=category)


def seat_result(hand: Hand, outcome: Outcome, wagers: list[Wager], shown: bool) -> SeatResult:
    net = 0
    for wager in wagers:
        net += wager.net
    return SeatResult(hand, outcome, net, tuple(wagers), shown)
