"""From counts to p-values that hold far into the tail. None means that the counts are too few."""

from collections.abc import Iterable, Sequence
from math import erfc, sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, chdtrc, xlogy

LEAST_EXPECTED = 20  # in each cell; rarer cells are merged with their neighbours
_FEW_CELLS = 8


def fit(tallies: Iterable[tuple[ArrayLike, ArrayLike]]) -> float | None:
    """One chi-square test over independent tallies, each given as its counts and their chances.

    The statistic is the likelihood ratio G, scaled to its mean in a sample of this size. Pearson's
    statistic has a heavier tail, and would give one in a million several times too often.
    """
    statistic, freedom = 0.0, 0
    for counts, chances in tallies:
        seen, expected = merged(counts, chances)
        if len(seen) > 1:
            statistic += float(likelihood_ratio(seen, expected))
            freedom += len(seen) - 1
    return float(chdtrc(freedom, max(statistic, 0.0))) if freedom else None


def likelihood_ratio(seen: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The scaled G of the counts along the last axis."""
    cells, total = len(expected), expected.sum()
    if cells <= _FEW_CELLS:
        # With few cells the statistic moves in large steps, so each count gets half a step's benefit.
        seen = seen - np.clip(seen - expected, -0.5, 0.5)
    ratio = 2 * (xlogy(seen, seen / expected) - seen + expected).sum(axis=-1)
    excess = ((1 / expected).sum() - 1 / total + (1 / expected**2 - 1 / (expected * total)).sum()) / 6
    return np.asarray(ratio / (1 + excess / (cells - 1)))


def merged(counts: ArrayLike, chances: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Counts and expected counts, in cells that depend on the sample's size and not on what it holds."""
    seen = np.asarray(counts, float)
    expected = np.asarray(chances, float) * seen.sum()
    starts, filled = [0], 0.0
    for cell, amount in enumerate(expected.tolist(), 1):
        filled += amount
        if filled >= LEAST_EXPECTED:
            starts.append(cell)
            filled = 0.0
    starts = starts[:-1] or [0]  # what is left over joins the last full cell
    return np.add.reduceat(seen, starts), np.add.reduceat(expected, starts)


def fair_coin(heads: int, tosses: int) -> float | None:
    """Exact, and two-sided."""
    return min(1.0, 2 * float(bdtr(min(heads, tosses - heads), tosses, 0.5))) if tosses else None


def uncorrelated(sums: Sequence[float], terms: Sequence[int], least: int) -> float | None:
    """The largest of several sums of products, allowing for how many were looked at."""
    scores = [abs(total) / sqrt(count) for total, count in zip(sums, terms, strict=True) if count >= least]
    return min(1.0, len(scores) * erfc(max(scores) / sqrt(2))) if scores else None
