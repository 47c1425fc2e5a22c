"""How far honest play strays from its expected total, without assuming a bell curve.

A jackpot, or a few hands at high stakes, can outweigh thousands of rounds, and a band of so many standard
deviations is then wrong by orders of magnitude. So every way that a round could have ended is kept, as a
*jump* from that round's mean with its chance. The total is taken as a compound Poisson sum of those jumps:
it has the true variance and skew, and far tails that are if anything too wide.
"""

import numpy as np

from housebook.analysis.groups import Floats

_BINS_AN_OCTAVE = 8
_BINS = 56 * _BINS_AN_OCTAVE  # for each sign
_CELLS = 1 << 13
_MARGIN = 20  # cells at each end of the grid
_SMOOTHING = 2.5  # cells, so that the transform does not ring
_SMALL = 4  # a jump of fewer cells joins the bell-shaped part
_RESOLVED = 1e-10  # the grid cannot tell smaller chances from rounding


class Jumps:
    """Any number of jumps in a fixed space: those of about one size keep their joint mean and variance."""

    def __init__(self) -> None:
        self.means, self.squares = np.zeros(2 * _BINS), np.zeros(2 * _BINS)

    def add(self, jumps: Floats, chances: Floats) -> None:
        possible = chances > 0
        jumps, chances = jumps[possible], chances[possible]
        size = (_BINS_AN_OCTAVE * np.log2(np.maximum(abs(jumps), 1))).astype(np.int64)
        bins = np.minimum(size, _BINS - 1) + _BINS * (jumps < 0)
        self.means += np.bincount(bins, chances * jumps, 2 * _BINS)
        self.squares += np.bincount(bins, chances * jumps**2, 2 * _BINS)


class Luck:
    """The distribution of actual minus expected, in the currency's smallest unit."""

    def __init__(self, jumps: Jumps) -> None:
        used = jumps.squares > 0
        # The smallest unit is the least that a total can be off by, even if every seat folded.
        sizes = np.append(jumps.squares[used] / jumps.means[used], [0.5, -0.5])
        rates = np.append(jumps.means[used], [0.01, -0.01]) / sizes
        self.standard_deviation = float(np.sqrt(rates @ sizes**2))

        # Chernoff's bound tells how wide the grid must be, and covers what lies beyond it.
        widest = max(self.standard_deviation, float(abs(sizes).max()))
        self._tilts = np.geomspace(0.1 / widest, 1e4 / self.standard_deviation, 120)
        self._cumulants = {side: _cumulant(side * self._tilts, sizes, rates) for side in (-1, 1)}
        low, high = (
            ((self._cumulants[side] - np.log(_RESOLVED / 10)) / self._tilts).min() for side in (-1, 1)
        )
        step = (low + high) / (_CELLS - 2 * _MARGIN)
        first = -low / step - _MARGIN
        chances = _on_grid(sizes / step, rates, first)
        self._edges = (first - 0.5 + np.arange(_CELLS + 1)) * step
        self._below = np.append(0, chances.cumsum())
        self._above = np.append(chances[::-1].cumsum()[::-1], 0)

    def band(self, chance: float) -> tuple[float, float]:
        """Honest play ends outside it with this chance, half on each side."""
        low = np.interp(chance / 2, self._below, self._edges)
        high = np.interp(chance / 2, self._above[::-1], self._edges[::-1])
        return float(low), float(high)

    def p_value(self, difference: float) -> float:
        """Twice the chance that honest play strays as far on that side."""
        below, above = (np.interp(difference, self._edges, tail) for tail in (self._below, self._above))
        chance = float(min(below, above))
        if chance < _RESOLVED:
            exponents = self._cumulants[1 if difference > 0 else -1] - self._tilts * abs(difference)
            chance = min(_RESOLVED, float(np.exp(exponents.min())))
        return min(1.0, 2 * chance)


def _cumulant(tilts: Floats, sizes: Floats, rates: Floats) -> Floats:
    tilted = np.minimum(np.outer(tilts, sizes), 500)
    cumulants: Floats = (np.expm1(tilted) - tilted) @ rates
    return cumulants


def _on_grid(sizes: Floats, rates: Floats, first: float) -> Floats:
    """The chance of each cell, the first being at `first`, by inverting the characteristic function."""
    small = abs(sizes) < _SMALL
    variance = rates[small] @ sizes[small] ** 2 + _SMOOTHING**2
    cells = np.rint(sizes[~small])
    rates = rates[~small] * (sizes[~small] / cells) ** 2  # each keeps its variance
    turns = 2 * np.pi * np.fft.rfftfreq(_CELLS)
    exponent = np.fft.rfft(np.bincount((cells % _CELLS).astype(np.int64), rates, _CELLS)) - rates.sum()
    exponent += 1j * turns * (rates @ cells + first) - variance * turns**2 / 2
    chances: Floats = np.maximum(np.fft.irfft(np.exp(exponent)), 0)
    return chances
