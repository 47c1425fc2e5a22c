"""What wagers were worth, seat by seat: a second opinion on the return monitor and on the best player.

Means and variances are of the player's net, in the currency's smallest unit. All are exact.
"""

from collections.abc import Sequence

import numpy as np

from housebook.analysis import batch, side_bets
from housebook.analysis.groups import Floats
from housebook.engine.cards import Card, Cards
from housebook.engine.errors import Refusal
from housebook.engine.ranking import CATEGORIES
from housebook.engine.round import SideBet
from housebook.games.caribbean.maths import dealer
from housebook.games.caribbean.payouts import LOWEST_QUALIFYING, winning_bet
from housebook.games.caribbean.rules import CaribbeanRules


def bet_moments(
    rules: CaribbeanRules,
    finals: Sequence[Cards],
    upcards: Sequence[Card],
    discards: Sequence[Cards],
    antes: Sequence[int],
) -> tuple[Floats, Floats]:
    """The mean and variance of Ante and Bet together for each seat that bet, given the cards that it saw.

    Fees are left out, since they are certain. Pass many thousands of seats at a time.
    """
    wild_ranks, qualifier = rules.deck.wild_ranks, LOWEST_QUALIFYING[rules.dealer_qualifies]
    hands, codes = batch.encode(finals, wild_ranks), batch.card_codes(wild_ranks)
    shown = np.array([codes[card] for card in upcards], np.uint8)
    counts = dealer.face(rules.deck, qualifier, hands, shown, batch.encode(discards, wild_ranks))

    ante = np.array(antes, np.int64)
    kinds = batch.categories(batch.strengths(hands))
    pairs, pair_of = np.unique(ante * len(CATEGORIES) + kinds, return_inverse=True)
    won = np.array([_bet_wins(rules, *divmod(pair, len(CATEGORIES))) for pair in pairs.tolist()], float)
    nets = np.stack([ante, ante + won[pair_of], 0 * ante, -ante * (1.0 + rules.bet_multiple)])
    chances = counts / counts.sum(0)
    mean = (chances * nets).sum(0)
    return mean, (chances * (nets - mean) ** 2).sum(0)


def _bet_wins(rules: CaribbeanRules, ante: int, kind: int) -> int:
    if CATEGORIES[kind] not in rules.paytable.pays:
        return 0  # a hand that cannot beat a dealer who qualifies
    return winning_bet(rules, ante * rules.bet_multiple, CATEGORIES[kind]).net


def side_bet_moments(
    rules: CaribbeanRules, name: SideBet, stake: int, meter: int | None = None
) -> tuple[float, float]:
    """The mean and variance of a side bet before the deal. `meter` is the one before the round."""
    offered = rules.side_bets
    if name == "five_plus_one" and offered.five_plus_one:
        odds = side_bets.odds_bet(rules.deck, offered.five_plus_one, 6, stake)
    elif name == "jackpot" and offered.jackpot:
        odds = side_bets.jackpot_odds(rules.deck, offered.jackpot, meter)
    else:
        raise Refusal("side_bet_not_offered", f"{rules.name} has no side bet called {name!r}.")
    return float(odds.mean), float(odds.variance)
