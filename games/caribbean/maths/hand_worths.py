"""For each pay of the Bet: how often its hand is dealt and paid, and what one more would cost."""

from collections import Counter
from fractions import Fraction
from functools import lru_cache

from housebook.analysis.study import HandWorth, HandWorths
from housebook.engine.pays import ACE_KING, least_strength
from housebook.engine.ranking import BEST_OF, Category, category_of
from housebook.engine.rules import Deck
from housebook.games.caribbean.maths.study import CaribbeanStudy


def hand_worths(study: CaribbeanStudy) -> HandWorths:
    paid = {line.category: line.probability for line in study.lines() if line.outcome == "win"}
    costs = {line.hand: -line.change for line in study.line_worths()}
    worths = [
        HandWorth(
            least_strength(hand, "five_card"), comes, paid.get(hand, Fraction()), costs.get(hand, Fraction())
        )
        for hand, comes in _first_dealt(study.rules.deck).items()
    ]
    return {("paytable", "pays"): ("five_card", worths)}


@lru_cache(maxsize=8)
def _first_dealt(deck: Deck) -> dict[Category, Fraction]:
    """Before any exchange. Of the high cards, the paytable means only Ace-King."""
    from housebook.analysis.census import count_hands  # needs numpy

    counts, found = count_hands(deck, BEST_OF, "five_card"), Counter[Category]()
    for strength, hands in counts.items():
        found[category_of(strength)] += hands * (strength >= least_strength(ACE_KING, "five_card"))
    return {hand: Fraction(hands, sum(counts.values())) for hand, hands in found.items()}
