"""Hands ranked per second, beside treys and phevaluator, each given cards in its own fastest form.

Housebook builds no table at import: it remembers each pattern of ranks when it first meets one.
"Warm" is a pass over hands whose patterns it has met. "Cold" forgets them all before the pass, and
the peers' tables stay built.
"""

import random
from collections.abc import Iterator

import treys  # type: ignore[import-untyped]
from figures import Figure, fastest, show
from phevaluator.card import Card  # type: ignore[import-untyped]
from phevaluator.evaluator import evaluate_cards  # type: ignore[import-untyped]

from housebook.engine.cards import PACK
from housebook.engine.ranking import forget, strength

HANDS = 100_000


def _measure(size: int, must: float, aim: float | None) -> Iterator[Figure]:
    chance = random.Random(size)
    hands = [tuple(chance.sample(PACK, size)) for _ in range(HANDS)]
    treys_card = {name: treys.Card.new(name) for name in PACK}
    for_treys = [([treys_card[c] for c in hand[:2]], [treys_card[c] for c in hand[2:]]) for hand in hands]
    for_ph = [[Card.to_id(name) for name in hand] for hand in hands]
    evaluate = treys.Evaluator().evaluate

    def warm() -> list[int]:
        return [strength(hand) for hand in hands]

    def cold() -> list[int]:
        forget()
        return warm()

    cold_time, warm_time, treys_time, ph_time = fastest(
        cold,
        warm,
        lambda: [evaluate(hand, board) for hand, board in for_treys],
        lambda: [evaluate_cards(*hand) for hand in for_ph],
        repeats=15 if size == 5 else 5,  # a pass over five cards is short, and so is easily disturbed
    )
    for cache, ours, peer, theirs, bounds in (
        ("warm", warm_time, "treys", treys_time, (must, aim)),
        ("warm", warm_time, "phevaluator", ph_time, (None, 1 if size == 7 else None)),
        ("cold", cold_time, "treys", treys_time, (None, None)),
        ("cold", cold_time, "phevaluator", ph_time, (None, None)),
    ):
        work = f"Rank {HANDS:,} hands of {size} cards, cache {cache}"
        detail = f"{HANDS / ours:,.0f} and {HANDS / theirs:,.0f} hands a second"
        yield Figure(work, f"The rate of {peer}", theirs / ours, "higher", *bounds, detail)


def measure() -> Iterator[Figure]:
    yield from _measure(5, must=1, aim=2)
    yield from _measure(7, must=5, aim=None)


if __name__ == "__main__":
    show(measure())
