"""For each pay of a banked game, hand by hand: how often it is paid, and what one more would cost."""

from collections.abc import Iterator
from fractions import Fraction

from housebook.analysis.side_bets import least_hand_counts
from housebook.analysis.study import HandWorth, HandWorths
from housebook.engine.pays import least_strengths
from housebook.games.banked.maths.prices import Price, Prices, least_hands, raised_by_one
from housebook.games.banked.maths.results import Ending
from housebook.games.banked.maths.study import BankedStudy
from housebook.games.banked.rules import PayKey


def hand_worths(study: BankedStudy) -> HandWorths:
    rules, prices, least = study.rules, Prices(study.rules, study.ante), least_hands(study.rules.ranking)
    counts = least_hand_counts(rules.deck, rules.cards.seat + rules.cards.board, rules.ranking)
    strengths, hands = least_strengths(rules.ranking), sum(counts.values())
    dealt = [HandWorth(strengths[hand], Fraction(count, hands)) for hand, count in counts.items()]
    tables = {position: prices.of(position.stakes) for position in rules.opening.showdowns()}
    showdowns = [
        (end, end.hand, tables[end.position][least.index(end.hand)][end.outcome])
        for end in study.endings
        if end.hand is not None
    ]
    return {
        ("wagers", name, key): (rules.ranking, [*dealt, *_paid(study, name, key, showdowns)])
        for name, terms in rules.wagers.items()
        for key in terms.paytables
    }


def _paid(
    study: BankedStudy, name: str, key: PayKey, showdowns: list[tuple[Ending, int, Price]]
) -> Iterator[HandWorth]:
    """Every line is raised at once, since a showdown is paid by only one of them."""
    rules = study.rules
    growth = raised_by_one(rules, study.ante, name, key, rules.wagers[name].paytables[key])
    for end, hand, price in showdowns:
        if (antes := end.position.stakes.get(name)) and any(more := growth(antes, hand, end.outcome)):
            chance = Fraction(end.deals, study.params.deals)
            cost = price.gain(more, rules.max_payout)
            yield HandWorth(hand, Fraction(), chance, chance * cost / study.ante)
