"""A round of a banked game: who is dealt what, whose turn it is, and the showdown."""

from collections.abc import Iterator
from functools import cache

from housebook.engine.cards import Cards
from housebook.engine.deal_plan import DealPlan, Portion
from housebook.engine.errors import Refusal
from housebook.engine.game import Game, PlayedHand
from housebook.engine.playable import Fault
from housebook.engine.ranking import category_of, strength_in
from housebook.engine.round import (
    BOARD,
    DEALER,
    Action,
    Hand,
    Meter,
    Move,
    Outcome,
    Result,
    RoundState,
    SideBet,
    Stake,
    Wager,
    WagerName,
    paid,
    seat_result,
)
from housebook.engine.rules import Jackpot
from housebook.engine.side_bets import DealtCards, SideBetOffer, offers, settle_side_bets
from housebook.games.banked.faults import banked_faults
from housebook.games.banked.payouts import dealer_qualifies, pay_showdown
from housebook.games.banked.rules import BankedRules, CardsDealt
from housebook.games.banked.settle_hand import settle_played_hand
from housebook.games.banked.streets import Position


class Banked(Game[BankedRules]):
    rules_type = BankedRules
    noun = "a banked game"
    actions = ("raise", "check", "fold", "ride", "withdraw")
    timeout_actions = ("otherwise",)  # each street says what that is
    wagers = ()  # the operator names them
    raise_action = "raise"
    settles_hands = True

    def faults(self, rules: BankedRules) -> Iterator[Fault]:
        return banked_faults(rules)

    def plan(self, rules: BankedRules, seats: int, moves: tuple[Move, ...]) -> DealPlan:
        return _plan(rules.cards, seats, _board_up(rules, _positions(rules, seats, moves)))

    def start(self, rules: BankedRules, stakes: tuple[Stake, ...]) -> RoundState:
        """Every card is dealt at once, the board face down."""
        return RoundState(stakes, (), 1 if rules.streets else None, _plan(rules.cards, len(stakes), 0).size)

    def options(self, rules: BankedRules, play: RoundState) -> tuple[Action, ...]:
        return tuple(dict.fromkeys(action for action, _ in position_to_act(rules, play).choices))

    def opening_stakes(self, rules: BankedRules) -> dict[WagerName, int]:
        return rules.opening.stakes

    def street(self, rules: BankedRules, play: RoundState) -> int:
        return position_to_act(rules, play).index + 1

    def wager_decided(self, rules: BankedRules, play: RoundState, action: Action) -> WagerName | None:
        if action in ("check", "fold"):
            return None
        return rules.streets[position_to_act(rules, play).index].wager

    def multiples(self, rules: BankedRules, play: RoundState) -> list[int]:
        return [multiple for _, multiple in position_to_act(rules, play).choices if multiple]

    def decide(self, rules: BankedRules, play: RoundState, move: Move) -> RoundState:
        positions = _positions(rules, len(play.stakes), play.moves)
        position = positions[move.seat - 1]
        if (following := position.choices.get((move.action, move.multiple))) is None:
            raise _not_offered(position, move)
        positions[move.seat - 1] = following
        return RoundState(play.stakes, (*play.moves, move), _turn(positions), play.dealt)

    def cost(self, rules: BankedRules, play: RoundState, move: Move) -> int:
        antes = move.multiple
        if move.action == "withdraw":
            position = position_to_act(rules, play)
            antes = -position.stakes[rules.streets[position.index].wager]
        return antes * play.stakes[move.seat - 1].ante

    def timeout_move(self, rules: BankedRules, play: RoundState, seat: int, action: Action) -> Move:
        return Move(seat, rules.streets[position_to_act(rules, play).index].otherwise)

    def rank(self, rules: BankedRules, cards: Cards, face_up: Cards) -> Hand:
        strength = strength_in(rules.ranking, cards + face_up)
        return Hand(cards, category_of(strength), strength)

    def settle(
        self, rules: BankedRules, play: RoundState, deck: Cards, meter: Meter | None, void: bool
    ) -> Result:
        """A void returns every stake, and ranks each hand on the cards that were face up."""
        seats = len(play.stakes)
        positions = _positions(rules, seats, play.moves)
        board_up = _board_up(rules, positions)
        deal = _plan(rules.cards, seats, board_up).deal(deck)
        board = deal[-1].cards[:board_up] if rules.cards.board else ()
        dealer = self.rank(rules, deal[seats].cards, board) if rules.cards.dealer else None

        side_wagers: dict[int, list[Wager]] = {}
        meter_move = None
        if any(stake.side_bets for stake in play.stakes):
            folded = [seat for seat, position in enumerate(positions, 1) if position.folded]
            side_wagers, meter_move = settle_side_bets(
                rules.side_bets, rules.deck, play.stakes, DealtCards.of(deal, board_up), folded, meter, void
            )

        results = []
        for seat, position in enumerate(positions, 1):
            hand = self.rank(rules, deal[seat - 1].cards, board)
            outcome, wagers = _settle_seat(rules, position, play.stakes[seat - 1].ante, hand, dealer, void)
            wagers += side_wagers.get(seat, ())
            results.append(seat_result(hand, outcome, wagers, shown=not (void or position.folded)))
        return Result(deal, tuple(results), dealer, meter_move)

    def side_bets(self, rules: BankedRules) -> dict[SideBet, SideBetOffer]:
        return offers(rules.side_bets)

    def jackpot(self, rules: BankedRules) -> Jackpot | None:
        return rules.side_bets.jackpot

    def settle_hand(self, rules: BankedRules, hand: PlayedHand) -> Result:
        return settle_played_hand(self, rules, hand)


def position_to_act(rules: BankedRules, play: RoundState) -> Position:
    """Of the seat whose turn it is."""
    return _positions(rules, len(play.stakes), play.moves)[(play.turn or 1) - 1]


def _positions(rules: BankedRules, seats: int, moves: tuple[Move, ...]) -> list[Position]:
    positions = [rules.opening] * seats
    for move in moves:
        positions[move.seat - 1] = positions[move.seat - 1].choices[move.action, move.multiple]
    return positions


def _turn(positions: list[Position]) -> int | None:
    """The first seat on the earliest street that is still open."""
    turn, earliest = None, len(positions[0].streets) if positions else 0  # a forged start may have no seat
    for seat, position in enumerate(positions, 1):
        if position.index < earliest:
            turn, earliest = seat, position.index
    return turn


def _board_up(rules: BankedRules, positions: list[Position]) -> int:
    """How many board cards are face up: all of them, once no seat has more to decide."""
    turn = _turn(positions)
    return rules.streets[positions[turn - 1].index].board if turn else rules.cards.board


@cache
def _plan(cards: CardsDealt, seats: int, board_up: int) -> DealPlan:
    """Each seat gets its cards together, then the dealer, then the board. No card is burned."""
    portions = (
        *(Portion(seat, cards.seat) for seat in range(1, seats + 1)),
        Portion(DEALER, cards.dealer),
        Portion(BOARD, cards.board, face_up=tuple(range(1, board_up + 1))),
    )
    return DealPlan(*(portion for portion in portions if portion.cards))


def _settle_seat(
    rules: BankedRules, position: Position, ante: int, hand: Hand, dealer: Hand | None, void: bool
) -> tuple[Outcome, list[Wager]]:
    if void:
        return "void", [paid(name, antes * ante, "push") for name, antes in position.stakes.items()]
    if position.folded:
        return "fold", [paid(name, antes * ante, "lost") for name, antes in position.stakes.items()]
    wagers = pay_showdown(rules, position.stakes, ante, hand.strength, dealer.strength if dealer else None)
    if dealer and not dealer_qualifies(rules, dealer.strength):
        return "no_game", wagers
    # With no dealer to beat, a seat has won if its wagers have.
    lead = hand.strength - dealer.strength if dealer else sum([wager.net for wager in wagers])
    return "win" if lead > 0 else "lose" if lead < 0 else "push", wagers


def _not_offered(position: Position, move: Move) -> Refusal:
    is_offered = any(action == move.action for action, _ in position.choices)
    what = f"{move.action} with no multiple" if is_offered and not move.multiple else move.word[:40]
    return Refusal(
        "multiple_not_offered" if is_offered else "action_not_offered",
        f"Seat {move.seat} cannot {what} on street {position.index + 1}. It may {position.offered}.",
    )
