"""For each pay of a banked game, hand by hand: how often it is paid, and what one more would cost."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache

from msgspec.structs import replace

from housebook.analysis.side_bets import least_hand_counts
from housebook.analysis.study import HandWorth, HandWorths, one_more
from housebook.engine.pays import least_strengths
from housebook.games.banked.maths.prices import Price, Prices, least_hands, wager_price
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
    cap, before = study.rules.max_payout, replace(study.rules, max_payout=None)
    lines = {hand: one_more(pay) for hand, pay in before.wagers[name].paytables[key].items()}
    after = replace(before, wagers=before.wagers | {name: replace(before.wagers[name], **{key: lines})})

    @cache
    def gain(antes: int, hand: int, outcome: int) -> Price:
        old, new = (wager_price(it, name, antes, study.ante, hand, outcome) for it in (before, after))
        return Price(new.won - old.won, new.lost - old.lost)

    for end, hand, price in showdowns:
        if (antes := end.position.stakes.get(name)) and any(more := gain(antes, hand, end.outcome)):
            chance = Fraction(end.deals, study.params.deals)
            cost = Price(price.won + more.won, price.lost + more.lost).net(cap) - price.net(cap)
            yield HandWorth(hand, Fraction(), chance, chance * cost / study.ante)
