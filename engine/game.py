"""The `Game` protocol: how a game is dealt, decided and paid. games/ has one folder for each game."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeVar

from housebook.engine.cards import Cards
from housebook.engine.deal_plan import DealPlan
from housebook.engine.errors import Refusal
from housebook.engine.notation import Language
from housebook.engine.playable import Fault
from housebook.engine.round import (
    Action,
    Hand,
    Meter,
    Move,
    Result,
    RoundState,
    SideBet,
    Stake,
    WagerName,
    ranked,
)
from housebook.engine.rules import Jackpot, Limits, Rules
from housebook.engine.side_bets import SideBetOffer

R = TypeVar("R", bound=Rules)


class PlayedHand(NamedTuple):
    """One seat of a round that was dealt elsewhere. See `games.settle_hand`."""

    stake: Stake
    player: Cards
    dealer: Cards
    after_exchange: Cards | None
    exchanged: int | None
    fold: bool
    meter: int | None
    language: Language
    any_stake: bool
    board: Cards = ()
    decisions: tuple[Move, ...] = ()


class Game(ABC, Generic[R]):
    """Pure functions of the rules and the decisions. Only `settle` and `rank` are given cards.

    So an open round can be logged and checked without giving a card away, and the cards of a round
    that was dealt by hand settle just as shuffled ones do.
    """

    rules_type: type[R]
    noun: str  # for messages, such as "a showdown"
    actions: tuple[Action, ...]
    timeout_actions: tuple[Action, ...]  # for a seat that runs out of time; the first is the default
    wagers: tuple[WagerName, ...]  # those that the game itself names; an operator may name more
    side_bet_names: tuple[SideBet, ...] = ()

    # The newest behaviour, which new rules get. A change that would alter any outcome takes the next
    # number, and the game goes on playing every earlier one, by `rules.semantics`.
    semantics = 1
    min_seats = 1
    draw_action: Action | None = None  # the one that gives up `Move.places` for new cards
    show_action: Action | None = None  # the one that may come with `Move.show`
    raise_action: Action | None = None  # the one that comes with `Move.multiple`
    pays_whole_pot = False  # the seats play each other, and the house keeps nothing
    settles_hands = False  # whether it has `settle_hand`

    @abstractmethod
    def faults(self, rules: R) -> Iterable[Fault]:
        """Why these rules cannot be played, beyond what `playable.table_faults` finds."""

    @abstractmethod
    def plan(self, rules: R, seats: int, moves: tuple[Move, ...]) -> DealPlan:
        """The cards that are out after these moves."""

    def start(self, rules: R, stakes: tuple[Stake, ...]) -> RoundState:
        """The number of seats and each stake are already known to be within the limits."""
        return RoundState(stakes, (), 1, self.plan(rules, len(stakes), ()).size)

    @abstractmethod
    def options(self, rules: R, play: RoundState) -> tuple[Action, ...]:
        """What the seat whose turn it is may do."""

    @abstractmethod
    def decide(self, rules: R, play: RoundState, move: Move) -> RoundState:
        """The round after a move by the seat whose turn it is. An illegal move raises `Refusal`."""

    @abstractmethod
    def settle(self, rules: R, play: RoundState, deck: Cards, meter: Meter | None, void: bool) -> Result:
        """Pay every seat. `meter` is the jackpot's, or None until a first round has moved it."""

    def timeout_move(self, rules: R, play: RoundState, seat: int, action: Action) -> Move:
        """The rules' `action` for a seat that ran out of time, or its first option if that is closed."""
        options = self.options(rules, play)
        return Move(seat, action if action in options else options[0])

    def rank(self, rules: R, cards: Cards, face_up: Cards) -> Hand:
        """A seat's hand as its holder sees it."""
        return ranked(cards, rules.deck.wild_ranks)

    def decisions(self, play: RoundState, seat: int, result: Result | None) -> tuple[str, ...]:
        """A seat's decisions in order, as replies spell them."""
        return tuple(move.word for move in play.moves if move.seat == seat)

    def draw_sizes(self, rules: R) -> list[int]:
        """How many cards `draw_action` may give up."""
        return []

    def opening_stakes(self, rules: R) -> dict[WagerName, int]:
        """What a seat puts down before the deal, in Antes, apart from side bets."""
        return {"ante": 1}

    def cost(self, rules: R, play: RoundState, move: Move) -> int:
        """What a legal move adds to the seat's stakes and fees. It is negative if it takes one back.

        A void shows that for any game. Each view asks, so a game does well to answer more directly.
        """
        before, after = (
            self.settle(rules, state, rules.deck.cards, None, True).seats[move.seat - 1].wagers
            for state in (play, self.decide(rules, play, move))
        )
        return sum(wager.stake for wager in after) - sum(wager.stake for wager in before)

    def street(self, rules: R, play: RoundState) -> int:
        """On which the seat whose turn it is decides, counted from 1."""
        return 1

    def wager_decided(self, rules: R, play: RoundState, action: Action) -> WagerName | None:
        """Which wager this action, by the seat whose turn it is, is about, if the rules name one."""
        return None

    def multiples(self, rules: R, play: RoundState) -> list[int]:
        """How many Antes the seat whose turn it is may raise."""
        return []

    def exchange_between(
        self, rules: R, before: Cards, after: Cards, others: Cards, stated: int | None
    ) -> tuple[tuple[int, ...], Cards]:
        """For a game with a `draw_action`: the places given up and the cards drawn. `others` are out too."""
        raise NotImplementedError

    def side_bets(self, rules: R) -> dict[SideBet, SideBetOffer]:
        return {}

    def jackpot(self, rules: R) -> Jackpot | None:
        """The terms of the side bet called `jackpot`, if it is on offer."""
        return None

    def settle_hand(self, rules: R, hand: PlayedHand) -> Result:
        raise NotImplementedError


def check_stakes(game: Game[R], rules: R, stakes: tuple[Stake, ...]) -> None:
    least = game.min_seats
    if not least <= len(stakes) <= rules.seats:
        raise Refusal("seat_count", f"These rules take {least} to {rules.seats} seats, not {len(stakes)}.")
    for seat, stake in enumerate(stakes, 1):
        if not rules.ante.min <= stake.ante <= rules.ante.max:
            raise _outside("ante_outside_limits", f"Seat {seat}'s Ante", stake.ante, rules.ante, rules)
        for name, staked in stake.side_bets.items():
            offer = game.side_bets(rules).get(name)
            if offer is None:
                raise Refusal("side_bet_not_offered", f"These rules have no side bet called {name[:40]!r}.")
            if not (limits := offer.limits).min <= staked <= limits.max:
                raise _outside("side_bet_outside_limits", f"Seat {seat}'s {name} bet", staked, limits, rules)


def _outside(code: str, what: str, amount: int, limits: Limits, rules: Rules) -> Refusal:
    money = rules.currency
    return Refusal(code, f"{what} of {money.text(amount)} is outside the limits: {limits.labelled(money)}.")
