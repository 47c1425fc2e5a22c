"""Who is dealt what in Caribbean poker, and what each seat may decide."""

from collections.abc import Iterator
from functools import lru_cache

from housebook.engine.cards import Cards
from housebook.engine.deal_plan import DealPlan, Portion
from housebook.engine.errors import Refusal
from housebook.engine.game import Game, PlayedHand
from housebook.engine.playable import Fault
from housebook.engine.round import (
    DEALER,
    Action,
    Meter,
    Move,
    Result,
    RoundState,
    SideBet,
)
from housebook.engine.rules import Jackpot
from housebook.engine.side_bets import SideBetOffer, offers
from housebook.games.caribbean.payouts import pay_seats
from housebook.games.caribbean.rules import CaribbeanRules, caribbean_faults
from housebook.games.caribbean.settle_hand import exchange_between, settle_played_hand


class Caribbean(Game[CaribbeanRules]):
    rules_type = CaribbeanRules
    noun = "Caribbean poker"
    actions = ("bet", "fold", "exchange")
    timeout_actions = ("fold", "bet")
    wagers = ("ante", "bet", "exchange", "five_plus_one", "jackpot")
    side_bet_names = ("five_plus_one", "jackpot")
    draw_action = "exchange"
    settles_hands = True

    def faults(self, rules: CaribbeanRules) -> Iterator[Fault]:
        return caribbean_faults(rules)

    def plan(self, rules: CaribbeanRules, seats: int, moves: tuple[Move, ...]) -> DealPlan:
        exchanges: tuple[Move, ...] = ()
        for move in moves:
            if move.places:
                exchanges += (move,)
        return _plan(seats, exchanges)

    def options(self, rules: CaribbeanRules, play: RoundState) -> tuple[Action, ...]:
        if rules.exchange is None:
            return ("bet", "fold")
        # An exchange keeps the turn, so if the last move was one, it was this seat's.
        if not play.moves or play.moves[-1].action != "exchange":
            return ("bet", "fold", "exchange")
        return ("bet",) if len(play.moves[-1].places) in rules.exchange.forces_bet else ("bet", "fold")

    def decide(self, rules: CaribbeanRules, play: RoundState, move: Move) -> RoundState:
        if move.action not in self.options(rules, play):
            raise _not_allowed(rules, move)
        if move.action != "exchange":
            following = move.seat + 1 if move.seat < len(play.stakes) else None
            return RoundState(play.stakes, (*play.moves, move), following, play.dealt)
        if list(move.places) != sorted(set(move.places) & {1, 2, 3, 4, 5}):
            raise Refusal("bad_places", "An exchange names places from 1 to 5, each once and in order.")
        if len(move.places) not in (sizes := self.draw_sizes(rules)):
            offered = " or ".join(map(str, sizes))
            raise Refusal("exchange_size", f"These rules exchange {offered} cards, not {len(move.places)}.")
        return RoundState(play.stakes, (*play.moves, move), move.seat, play.dealt + len(move.places))

    def settle(
        self, rules: CaribbeanRules, play: RoundState, deck: Cards, meter: Meter | None, void: bool
    ) -> Result:
        return pay_seats(rules, play, self.plan(rules, len(play.stakes), play.moves), deck, meter, void)

    def cost(self, rules: CaribbeanRules, play: RoundState, move: Move) -> int:
        ante = play.stakes[move.seat - 1].ante
        if move.places and rules.exchange:
            return ante * rules.exchange.fees[str(len(move.places))]
        return ante * rules.bet_multiple if move.action == "bet" else 0

    def draw_sizes(self, rules: CaribbeanRules) -> list[int]:
        return rules.exchange.sizes if rules.exchange else []

    def exchange_between(
        self, rules: CaribbeanRules, before: Cards, after: Cards, others: Cards, stated: int | None
    ) -> tuple[tuple[int, ...], Cards]:
        return exchange_between(rules, before, others, after, stated, "en")

    def side_bets(self, rules: CaribbeanRules) -> dict[SideBet, SideBetOffer]:
        return offers(rules.side_bets)

    def jackpot(self, rules: CaribbeanRules) -> Jackpot | None:
        return rules.side_bets.jackpot

    def settle_hand(self, rules: CaribbeanRules, hand: PlayedHand) -> Result:
        return settle_played_hand(self, rules, hand)


@lru_cache(maxsize=4096)
def _plan(seats: int, exchanges: tuple[Move, ...]) -> DealPlan:
    """Five cards to each seat in order, then five to the dealer, the last face up, then each exchange's."""
    return DealPlan(
        *(Portion(seat, 5) for seat in range(1, seats + 1)),
        Portion(DEALER, 5, face_up=(5,)),
        *(Portion(move.seat, len(move.places), replaces=move.places) for move in exchanges),
    )


def _not_allowed(rules: CaribbeanRules, move: Move) -> Refusal:
    if move.action == "fold":
        return Refusal("bet_forced", f"Seat {move.seat} must bet after that exchange, and cannot fold.")
    if move.action == "exchange" and rules.exchange:
        return Refusal("exchange_closed", f"Exchange closed: seat {move.seat} has already exchanged.")
    return Refusal("action_not_offered", f"These rules have no {move.action}.")
