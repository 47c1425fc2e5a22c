"""The chances are those of a count by hand, and the p-values hold at one in ten million."""

from collections import Counter
from itertools import combinations, pairwise, permutations, product

import numpy as np
import pytest
from scipy.special import chdtrc, gammaln, logsumexp

from housebook.analysis.rng import chances, tails
from housebook.analysis.rng.deals import read_deals


def shares(values, length):
    counts = Counter(values)
    return pytest.approx([counts[value] / counts.total() for value in range(length)])


def test_the_chances_agree_with_counting_every_case():
    assert chances.shared_cards(9, 4) == shares((sum(c < 4 for c in h) for h in combinations(range(9), 4)), 5)
    assert chances.falls(6) == shares((sum(a > b for a, b in pairwise(p)) for p in permutations(range(6))), 6)
    assert chances.different([3, 4, 0, 2], 4) == shares((len({*h}) for h in combinations("aaabbbbcc", 4)), 5)
    waits = (next((n for n in range(6) if len({*draws[:n]}) == 3), 6) for draws in product("abc", repeat=6))
    assert chances.waits(3, 6) == shares(waits, 7)
    deals = Counter(permutations("aaabbc", 3))
    assert chances.same_deal([3, 2, 1], 3) == pytest.approx(sum(n * n for n in deals.values()) / 120**2)


def test_a_draw_is_the_cards_place_among_those_left():
    rounds = [bytes(np.random.default_rng(seed).permutation(52)[: 10 + seed].tolist()) for seed in range(43)]
    deals = read_deals(np.array([1] * 52 + [0], np.int16), rounds, [0] * 43, 10, np.random.default_rng(0))
    for faces, draws, cards in zip(rounds, deals.draws.tolist(), deals.cards.tolist(), strict=True):
        left = list(range(52))
        assert [left.pop(draw) for draw in draws[: len(faces)]] == list(faces)
        assert cards == list(faces[:10])


def true_tail(cell_chances, total, claimed, samples=30_000):
    """How often a fair sample gets a p-value below `claimed`, by importance sampling of wider samples."""
    _, expected = tails.merged(np.multiply(cell_chances, total), cell_chances)
    fair, freedom, random = expected / total, len(expected) - 1, np.random.default_rng(0)
    weights = total * fair * freedom / (28 + 7 * freedom**0.5)
    seen = random.multinomial(total, random.dirichlet(weights, samples))
    wider = (gammaln(seen + weights) - gammaln(weights)).sum(axis=1)
    wider += gammaln(weights.sum()) - gammaln(weights.sum() + total)
    beyond = chdtrc(freedom, tails.likelihood_ratio(seen, expected)) < claimed
    return np.exp(logsumexp((seen @ np.log(fair) - wider)[beyond])) / samples


CELLS = {
    "positions": [1 / 52] * 52,
    "poker": chances.different([4] * 13, 5),
    "suits": chances.different([13] * 4, 5),
    "runs": chances.falls(10),
    "overlaps": chances.shared_cards(52, 10),
    "overlaps of eight decks": chances.shared_cards(416, 10),
    "coupons": chances.waits(4, 30),
}


@pytest.mark.parametrize("total", [120, 250, 1100, 20_000])
@pytest.mark.parametrize("name", CELLS)
def test_a_p_value_of_one_in_ten_million_is_about_that_rare(name, total):
    tail = true_tail(CELLS[name], total, 1e-7)
    assert 0.05e-7 < tail < 1.3e-7
