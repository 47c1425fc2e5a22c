"""Settle one seat of a banked game from cards that were dealt elsewhere.

The cards are laid out as the top of a deck and played through the engine, so no payout is worked out here.
"""

from msgspec.structs import replace

from housebook.engine.errors import Refusal
from housebook.engine.game import Game, PlayedHand, check_stakes
from housebook.engine.money import MAX_UNITS
from housebook.engine.notation import check_count, check_deck
from housebook.engine.round import Meter, Move, Result, RoundState
from housebook.engine.rules import Limits
from housebook.engine.side_bets_by_hand import refuse_share_of_meter, with_meter_as_shown, without_limits
from housebook.games.banked.rules import BankedRules


def settle_played_hand(game: Game[BankedRules], rules: BankedRules, hand: PlayedHand) -> Result:
    if hand.after_exchange is not None or hand.exchanged is not None:
        raise Refusal("action_not_offered", f"{rules.name} has no exchange.")
    check_count(hand.player, rules.cards.seat, "The player's hand")
    check_count(hand.dealer, rules.cards.dealer, "The dealer's hand")
    check_count(hand.board, rules.cards.board, "The board")
    check_deck(rules.deck, [hand.player, hand.dealer, hand.board], hand.language)
    check_stakes(game, _without_limits(rules) if hand.any_stake else rules, (hand.stake,))
    play, deck = _decided(game, rules, hand), hand.player + hand.dealer + hand.board
    if hand.meter is not None:
        side_bets = with_meter_as_shown(rules.name, rules.currency, rules.side_bets, hand.meter)
        return game.settle(replace(rules, side_bets=side_bets), play, deck, Meter(hand.meter, 0), False)
    result = game.settle(rules, play, deck, None, False)
    refuse_share_of_meter(rules.side_bets, result)
    return result


def _without_limits(rules: BankedRules) -> BankedRules:
    return replace(rules, ante=Limits(1, MAX_UNITS), side_bets=without_limits(rules.side_bets))


def _decided(game: Game[BankedRules], rules: BankedRules, hand: PlayedHand) -> RoundState:
    """No decision is ever assumed, but a `raise` needs no multiple where just one is offered."""
    play, position, moves = game.start(rules, (hand.stake,)), rules.opening, list(hand.decisions)
    if hand.fold and moves[-1:] != [Move(1, "fold")]:
        moves.append(Move(1, "fold"))
    for number, move in enumerate(moves, 1):
        if play.turn is None:
            message = f"Decision {number}, {move.word}, comes after the seat has nothing more to decide."
            raise Refusal("too_many_decisions", message)
        multiples = game.multiples(rules, play)
        if move == Move(1, "raise") and len(multiples) == 1:
            move = replace(move, multiple=multiples[0])
        play = game.decide(rules, play, move)
        position = position.choices[move.action, move.multiple]
    if play.turn is not None:
        message = f"A decision is missing: on street {position.index + 1} the seat may {position.offered}."
        raise Refusal("decision_missing", message)
    return play
