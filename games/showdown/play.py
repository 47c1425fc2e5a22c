"""How a showdown is dealt, decided and paid."""

from collections.abc import Iterator
from functools import cache

from housebook.engine.cards import Cards
from housebook.engine.deal_plan import DealPlan, Portion
from housebook.engine.errors import Refusal
from housebook.engine.game import Game
from housebook.engine.money import split
from housebook.engine.playable import MAX_MULTIPLE, Fault, amount_faults, deck_faults, range_faults
from housebook.engine.round import (
    Action,
    Meter,
    Move,
    Outcome,
    Result,
    RoundState,
    Stake,
    Wager,
    ranked,
    seat_result,
)
from housebook.engine.rules import Rules


class ShowdownRules(Rules, frozen=True, tag="showdown"):
    cards: int  # to each seat
    call_multiple: int  # the call, in Antes


class Showdown(Game[ShowdownRules]):
    rules_type = ShowdownRules
    noun = "a showdown"
    actions = ("call", "fold")
    timeout_actions = ("fold", "call")
    wagers = ("ante", "call", "pot")
    min_seats = 2
    show_action = "call"
    pays_whole_pot = True

    def faults(self, rules: ShowdownRules) -> Iterator[Fault]:
        yield from range_faults(("call_multiple",), rules.call_multiple, 1, MAX_MULTIPLE)
        yield from amount_faults(
            ("ante", "max"), rules.ante.max * (1 + rules.call_multiple) * rules.seats, rules.currency
        )
        yield from range_faults(("cards",), rules.cards, 5, 7)
        if rules.cards > 0:
            yield from deck_faults(rules, rules.cards, 0, "")

    def plan(self, rules: ShowdownRules, seats: int, moves: tuple[Move, ...]) -> DealPlan:
        return _plan(seats, rules.cards)

    def start(self, rules: ShowdownRules, stakes: tuple[Stake, ...]) -> RoundState:
        if len({stake.ante for stake in stakes}) > 1:
            raise Refusal("unequal_antes", "Every seat puts the same ante in the pot.")
        return super().start(rules, stakes)

    def options(self, rules: ShowdownRules, play: RoundState) -> tuple[Action, ...]:
        return self.actions

    def decide(self, rules: ShowdownRules, play: RoundState, move: Move) -> RoundState:
        if move.action not in self.actions:
            raise Refusal(
                "action_not_offered", f"A showdown seat can call or fold, and cannot {move.action}."
            )
        moves = (*play.moves, move)
        left = len(play.stakes) - sum(made.action == "fold" for made in moves)
        finished = left == 1 or move.seat == len(play.stakes)
        return RoundState(play.stakes, moves, None if finished else move.seat + 1, play.dealt)

    def cost(self, rules: ShowdownRules, play: RoundState, move: Move) -> int:
        return play.stakes[0].ante * rules.call_multiple if move.action == "call" else 0

    def decisions(self, play: RoundState, seat: int, result: Result | None) -> tuple[str, ...]:
        """A beaten hand that was not shown ends in `muck`."""
        settled = result.seats[seat - 1] if result else None
        mucked = settled is not None and settled.outcome == "lose" and not settled.shown
        return super().decisions(play, seat, result) + ("muck",) * mucked

    def settle(
        self, rules: ShowdownRules, play: RoundState, deck: Cards, meter: Meter | None, void: bool
    ) -> Result:
        """The best hand among those left takes the pot, and equal hands split it."""
        deal = _plan(len(play.stakes), rules.cards).deal(deck)
        hands = {dealt.to: ranked(dealt.cards, rules.deck.wild_ranks) for dealt in deal}
        calls = {move.seat: move for move in play.moves if move.action == "call"}
        folded = {move.seat for move in play.moves if move.action == "fold"}
        left = [seat for seat in hands if seat not in folded]
        best = max(hands[seat].strength for seat in left)
        winners = [seat for seat in left if hands[seat].strength == best]
        ante = play.stakes[0].ante
        call = ante * rules.call_multiple
        pot = ante * len(hands) + call * len(calls)
        shares = {} if void else dict(zip(winners, split(pot, len(winners)), strict=True))

        seats = []
        for seat, hand in hands.items():
            wagers = [Wager("ante", ante, 0 if void else -ante)]
            if seat in calls:
                wagers.append(Wager("call", call, 0 if void else -call))
            outcome: Outcome
            if void:
                outcome, shown = "void", False
            elif seat in shares:
                wagers.append(Wager("pot", 0, shares[seat]))
                outcome, shown = "win", len(left) > 1  # a last player left wins without showing
            elif seat in folded:
                outcome, shown = "fold", False
            else:
                outcome, shown = "lose", calls[seat].show  # beaten, and mucked unless the seat asked to show
            seats.append(seat_result(hand, outcome, wagers, shown))
        return Result(deal, tuple(seats))


@cache
def _plan(seats: int, cards: int) -> DealPlan:
    """Each seat gets its cards one after another, in seat order."""
    return DealPlan(*(Portion(seat, cards) for seat in range(1, seats + 1)))
