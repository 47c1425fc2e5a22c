"""How long `housebook analyze` takes and how much memory it needs, and the rate of batch ranking.

Each analysis is the whole command in a new process, start-up included. The unit of time is what treys
takes to rank all 2,598,960 hands. A first analysis starts with an empty cache.
"""

import tempfile
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np
import treys  # type: ignore[import-untyped]
from figures import Figure, fastest, run, show
from phevaluator import evaluate_cards  # type: ignore[import-untyped]

from housebook.analysis import batch
from housebook.engine.cards import PACK

HANDS = 500_000
UNIT = "treys ranking every hand"


def rank_every_hand() -> None:
    evaluate, cards = treys.Evaluator().evaluate, [treys.Card.new(name) for name in PACK]
    for a, b, c, d, e in combinations(cards, 5):
        evaluate([a, b], [c, d, e])


def _analyses(folder: Path) -> Iterator[Figure]:
    (unit,) = fastest(rank_every_hand, repeats=1)
    for work, cache, args, must in (
        ("First exact analysis", "stud", ("analyze", "caribbean-stud"), 10),
        ("Another paytable after it", "stud", ("analyze", "caribbean-stud-5plus1"), 1),
        ("Quick look at `oasis` after it", "stud", ("rules", "validate", "oasis"), None),
        ("First analysis of `caribbean-exchange`", "exchange", ("analyze", "caribbean-exchange"), 40),
        ("First analysis of `oasis`", "oasis", ("analyze", "oasis"), None),
    ):
        seconds, peak, _ = run(*args, cache=folder / cache)
        yield Figure(work, UNIT, seconds / unit, "lower", must, None, f"{seconds:.2f} s and {unit:.2f} s")
        if must:
            yield Figure(f"{work}: memory", "1 GB", peak / 1000, "lower", 1, None, f"{peak:.0f} MB")


def _batch_ranking() -> Figure:
    """Both number the cards 4 x rank + suit, so both get the same hands in their own fastest form."""
    hands = np.random.default_rng(5).permuted(np.tile(np.arange(52, dtype=np.uint8), (HANDS, 1)), axis=1)
    hands = np.ascontiguousarray(hands[:, :5])
    rows = hands.tolist()
    ours, theirs = fastest(lambda: batch.strengths(hands), lambda: [evaluate_cards(*row) for row in rows])
    detail = f"{HANDS / ours:,.0f} and {HANDS / theirs:,.0f} hands a second"
    return Figure(
        f"Rank {HANDS:,} hands in a batch", "phevaluator's rate", theirs / ours, "higher", 10, 25, detail
    )


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _analyses(Path(folder))
    yield _batch_ranking()


if __name__ == "__main__":
    show(measure())
