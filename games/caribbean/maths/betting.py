"""The choice between betting and folding, and the exact tally of the hands that exchange nothing."""

import numpy as np

from housebook.analysis import batch
from housebook.analysis.groups import Flags, Floats, Ints
from housebook.engine.ranking import CATEGORIES, category_of
from housebook.games.caribbean.basic_strategy import BASIC_BETS_FROM
from housebook.games.caribbean.maths.parameters import OUTCOMES, Ending, Parameters, hidden_fours
from housebook.games.caribbean.maths.positions import Positions

_TOO_CLOSE_FOR_FLOATS = 1e-9


def nets(params: Parameters) -> Floats:
    """In Antes, with a row for each of OUTCOMES and a column for each category."""
    return np.array(
        [[float(params.net(category, outcome)) for category in CATEGORIES] for outcome in OUTCOMES]
    )


def bet_totals(params: Parameters, strengths: Ints, outcomes: Ints) -> Floats:
    """The net of betting, added up over the dealer's hidden fours."""
    no_game, win, _, lose = outcomes
    totals: Floats = no_game + win * nets(params)[1][batch.categories(strengths)] - lose * (1.0 + params.bet)
    return totals


def bets(params: Parameters, strategy: str, strengths: Ints, outcomes: Ints) -> Flags:
    """Whether the strategy bets. `best` does wherever that loses less than the Ante."""
    if strategy != "best":
        return strengths >= (BASIC_BETS_FROM if strategy == "basic" else 0)
    fours = outcomes.sum(0)
    gain = bet_totals(params, strengths, outcomes) + fours
    better: Flags = gain > 0
    for case in np.flatnonzero(abs(gain) < _TOO_CLOSE_FOR_FLOATS * fours):
        category = category_of(int(strengths[case]))
        counts = zip(OUTCOMES, outcomes[:, case].tolist(), strict=False)
        better[case] = sum(count * (params.net(category, outcome) + 1) for outcome, count in counts) > 0
    return better


def first_bets(params: Parameters, strategy: str, table: Positions) -> Flags:
    return bets(params, strategy, batch.shape_strengths()[table.shapes], table.outcomes)


def standing(params: Parameters, table: Positions, betting: Flags, weights: Ints) -> list[Ending]:
    """How the deals end when `weights` positions of each case keep their cards."""
    kinds = batch.categories(batch.shape_strengths()).astype(np.uint8)[table.shapes]
    fours = hidden_fours(params.deck)
    endings = []
    for index, category in enumerate(CATEGORIES):
        cases = np.flatnonzero((kinds == index) & betting)
        weight, outcomes = weights[cases], table.outcomes[:, cases]
        # In two halves, since the deals of several decks overflow 64 bits.
        halves = zip(
            ((outcomes >> 16) @ weight).tolist(), ((outcomes & 0xFFFF) @ weight).tolist(), strict=True
        )
        deals = [(high << 16) + low for high, low in halves]
        deals.append(int(weights[(kinds == index) & ~betting].sum()) * fours)
        endings += [Ending(0, category, *pair) for pair in zip(OUTCOMES, deals, strict=True) if pair[1]]
    return endings
