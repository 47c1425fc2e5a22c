"""Settle one Caribbean seat from hands that were dealt elsewhere.

The hands are laid out as the top of a deck and played through the engine, so no payout is worked
out here.
"""

from collections import Counter

from msgspec.structs import replace

from housebook.engine.cards import Cards
from housebook.engine.errors import Refusal
from housebook.engine.game import Game, PlayedHand, check_stakes
from housebook.engine.money import MAX_UNITS
from housebook.engine.notation import Language, check_count, check_deck, copies, write_cards
from housebook.engine.round import Meter, Move, Result
from housebook.engine.rules import Limits
from housebook.engine.side_bets_by_hand import refuse_share_of_meter, with_meter_as_shown, without_limits
from housebook.games.caribbean.rules import CaribbeanRules


def settle_played_hand(game: Game[CaribbeanRules], rules: CaribbeanRules, hand: PlayedHand) -> Result:
    player, dealer, language = hand.player, hand.dealer, hand.language
    check_count(player, 5, "The player's hand")
    check_count(dealer, 5, "The dealer's hand")
    check_deck(rules.deck, [player, dealer], language)
    check_stakes(game, _without_limits(rules) if hand.any_stake else rules, (hand.stake,))
    play = game.start(rules, (hand.stake,))
    drawn: Cards = ()
    if hand.after_exchange is not None:
        places, drawn = exchange_between(rules, player, dealer, hand.after_exchange, hand.exchanged, language)
        play = game.decide(rules, play, Move(1, "exchange", places))
    elif hand.exchanged is not None:
        raise Refusal("exchange_incomplete", "An exchange needs the hand that the player held after it.")
    play = game.decide(rules, play, Move(1, _last_action(hand)))
    deck = player + dealer + drawn
    if hand.meter is not None:
        side_bets = with_meter_as_shown(rules.name, rules.currency, rules.side_bets, hand.meter)
        return game.settle(replace(rules, side_bets=side_bets), play, deck, Meter(hand.meter, 0), False)
    result = game.settle(rules, play, deck, None, False)
    refuse_share_of_meter(rules.side_bets, result)
    return result


def _last_action(hand: PlayedHand) -> str:
    """Where the decisions are spelled out, they must agree with the rest of what is given."""
    words = [move.word for move in hand.decisions]
    last = "fold" if hand.fold or words[-1:] == ["fold"] else "bet"
    exchange = ["exchange"] if hand.after_exchange is not None else []
    if words not in ([], exchange, [last], [*exchange, last]):
        raise Refusal(
            "action_not_offered",
            f"The decisions cannot be {', '.join(words)}: a seat may exchange, if its hand after that is "
            "given, and then it bets or folds.",
        )
    return last


def _without_limits(rules: CaribbeanRules) -> CaribbeanRules:
    return replace(rules, ante=Limits(1, MAX_UNITS), side_bets=without_limits(rules.side_bets))


def exchange_between(
    rules: CaribbeanRules, player: Cards, dealer: Cards, after: Cards, stated: int | None, language: Language
) -> tuple[tuple[int, ...], Cards]:
    """The places given up and the cards drawn."""
    if rules.exchange is None:
        raise Refusal("action_not_offered", f"{rules.name} has no exchange.")
    check_count(after, 5, "The hand after the exchange")
    new = Counter(after) - Counter(player)
    check_deck(rules.deck, [player, dealer, tuple(new.elements())], language)
    # A card in both hands was kept or, if the deck has another like it, given up and drawn again.
    both = Counter(after) & Counter(player)
    out = Counter(player + dealer) + new
    spare = Counter({card: copies(rules.deck, card) - out[card] for card in both})
    again = list((both & spare).elements())
    possible = range(new.total(), new.total() + len(again) + 1)
    shared = (
        f"The hands before and after it share {write_cards(list(both.elements()), language) or 'no card'}."
    )

    if stated is not None and stated not in possible:
        raise Refusal("exchange_size", f"The exchange cannot have been of {stated} cards. {shared}")
    candidates = possible if stated is None else [stated]
    offered = [size for size in candidates if size in rules.exchange.sizes]
    if not offered:
        raise Refusal(
            "exchange_size",
            f"{rules.name} has an exchange of {_either(rules.exchange.sizes)} cards, "
            f"not {_either(list(candidates))}. {shared}",
        )
    if len(offered) > 1:
        raise Refusal(
            "exchange_ambiguous",
            f"The exchange could have been of {_either(offered)} cards, since the deck holds "
            f"{write_cards(again, language)} more than once.",
        )
    drawn = (*new.elements(), *again[: offered[0] - new.total()])
    kept = Counter(after) - Counter(drawn)
    places = [place for place, card in enumerate(player, 1) if player[:place].count(card) > kept[card]]
    return tuple(places), drawn


def _either(sizes: list[int]) -> str:
    return " or ".join(map(str, sizes))
