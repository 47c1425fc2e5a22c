"""The tally of a game with an exchange.

The first decision and the hand drawn are counted exactly. Only one thing is sampled: how much the
discards, being out of the deck and known, change the ending. That is small, and so is its error.
"""

from math import sqrt
from statistics import NormalDist

import numpy as np

from housebook.analysis import batch
from housebook.analysis.batch import CODES, NO_CARD, RANK_OF
from housebook.analysis.edge import Progress
from housebook.analysis.groups import Floats, Ints
from housebook.engine.ranking import CATEGORIES
from housebook.engine.rules import Deck
from housebook.games.caribbean.maths import betting, dealer, draws
from housebook.games.caribbean.maths.draws import WHOLE
from housebook.games.caribbean.maths.exchange_plan import Planner
from housebook.games.caribbean.maths.parameters import OUTCOMES, Ending, Parameters, Tally, hidden_fours

SAMPLES = 1 << 18
QUICK_SAMPLES = 1 << 12
QUICK_STRATUM = 24  # a quick estimate takes two hands out of every so many
_SAMPLES_AT_ONCE = 1 << 16
_Z_99 = NormalDist().inv_cdf(0.995)


def estimate(params: Parameters, strategy: str, seed: int, quick: bool, progress: Progress) -> Tally:
    random = np.random.default_rng(seed)
    samples = QUICK_SAMPLES if quick else SAMPLES
    steps = 2 + -(-samples // _SAMPLES_AT_ONCE)
    planner = Planner(params, strategy)
    table, fours = planner.table, hidden_fours(params.deck)
    progress(1, steps)

    hands, stands_for = (
        _two_from_each_stratum(len(table.hands), random) if quick else (np.arange(len(table.hands)), 1)
    )
    kept, gains = planner.plan(hands)
    upcards_left = dealer.unseen(params.deck, table.hands[hands])
    hand_weights = table.hand_weights[hands] * stands_for
    variance = 0.0
    if quick:
        shares = (gains * upcards_left).sum(1) * hand_weights * (fours / params.deals)
        variance = float(((shares[::2] - shares[1::2]) ** 2).sum())

    rows, upcards = np.nonzero((kept != WHOLE) & (upcards_left > 0))
    weights = hand_weights[rows] * upcards_left[rows, upcards]
    leaving = np.bincount(table.cases(hands)[rows, upcards], weights, len(table.weights)).astype(np.int64)
    endings = betting.standing(params, table, planner.bets, table.weights - leaving)
    if not len(rows):
        return Tally(endings, 0.0 if quick else None)
    cards, kept = table.hands[hands], kept[rows, upcards]
    counts = _with_discards_unseen(planner, draws.part_kinds(cards), rows, upcards, kept, weights)
    progress(2, steps)

    running = weights.cumsum()
    errors = []
    for start in range(0, samples, _SAMPLES_AT_ONCE):
        points = random.integers(running[-1], size=min(samples, _SAMPLES_AT_ONCE))
        picks = np.searchsorted(running, np.sort(points), side="right")
        sizes, kinds, changes = _sample(planner, cards[rows[picks]], upcards[picks], kept[picks], random)
        np.add.at(counts, (sizes, kinds), changes.T * (running[-1] / samples))
        errors.append((changes * betting.nets(params)[:, kinds]).sum(0))
        progress(3 + start // _SAMPLES_AT_ONCE, steps)
    variance += np.concatenate(errors).var(ddof=1) / samples * (int(running[-1]) * fours / params.deals) ** 2

    for size, kind, outcome in np.argwhere(abs(counts) > 1e-6).tolist():
        endings.append(
            Ending(size, CATEGORIES[kind], OUTCOMES[outcome], float(counts[size, kind, outcome]) * fours)
        )
    return Tally(endings, _Z_99 * sqrt(variance), samples)


def _two_from_each_stratum(count: int, random: np.random.Generator) -> tuple[Ints, Ints]:
    """Neighbouring hands are alike, so pairs drawn from runs of them give a close estimate and its error."""
    starts = np.arange(0, count, QUICK_STRATUM).repeat(2)
    hands = starts + random.integers(QUICK_STRATUM, size=len(starts))
    return np.minimum(hands, count - 1), (hands < count) * (QUICK_STRATUM // 2)


def _with_discards_unseen(
    planner: Planner, parts: Ints, rows: Ints, upcards: Ints, kept: Ints, weights: Ints
) -> Floats:
    """Positions by cards exchanged, final category and outcome, if the dealer could get the discards."""
    deck = planner.params.deck
    counts = np.zeros((6, len(CATEGORIES), len(OUTCOMES)))
    chosen = np.flatnonzero(np.bincount(kept)).tolist()
    for size in set(map(draws.exchanged, chosen)):
        mass = np.zeros((draws.PART_KINDS, CODES))
        for part in chosen:
            if draws.exchanged(part) == size:
                these = kept == part
                draws.add_draws(deck, mass, part, parts, rows[these], upcards[these], weights[these])
        by_shape = np.einsum(
            "osu,su->so", planner.chances[planner.forced(size)], draws.final_hands(deck, mass)
        )
        np.add.at(counts[size], batch.categories(batch.shape_strengths()), by_shape)
    return counts


def _sample(
    planner: Planner, hands: Ints, upcards: Ints, kept: Ints, random: np.random.Generator
) -> tuple[Ints, Ints, Floats]:
    """Draw once for each position: the cards exchanged, the final category, and what the discards change."""
    params = planner.params
    keeps = (kept[:, None] >> np.arange(5) & 1).astype(bool)
    final = np.where(keeps, hands, _draw_five(params.deck, np.column_stack([hands, upcards]), random))
    outcomes = dealer.face(params.deck, params.qualifier, final, upcards, np.where(keeps, NO_CARD, hands))
    shapes, sizes = batch.shapes(final), 5 - keeps.sum(1)
    strengths, forced = batch.shape_strengths()[shapes], np.isin(sizes, params.forces_bet)
    bets = betting.bets(params, planner.strategy, strengths, outcomes) | forced
    changes = np.vstack([outcomes / outcomes.sum(0) * bets, ~bets])
    for key, chances in planner.chances.items():
        changes -= chances[:, shapes, RANK_OF[upcards]] * (forced == key)
    return sizes, batch.categories(strengths), changes


def _draw_five(deck: Deck, seen: Ints, random: np.random.Generator) -> Ints:
    """Five more cards for each row, from those that it has not seen."""
    copies, left = batch.copies(deck), dealer.unseen(deck, seen)
    codes = np.repeat(np.arange(CODES), copies)
    drawn = np.empty((len(seen), 5), np.uint8)
    for place in range(5):
        waiting = np.arange(len(seen))
        while len(waiting):
            cards = random.choice(codes, len(waiting))
            free = random.integers(copies[cards]) < left[waiting, cards]
            drawn[waiting[free], place] = cards[free]
            left[waiting[free], cards[free]] -= 1
            waiting = waiting[~free]
    return drawn
