"""Rounds that open with the same cards, as a repeated seed would make them."""

from math import exp, lgamma, log

import numpy as np

from housebook.analysis.rng.deals import FACES, LONGEST_OPENING

MAX_REMEMBERED = 1 << 20

_WEIGHTS = len(FACES) ** np.arange(LONGEST_OPENING, dtype=np.uint64)
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)  # odd, so that different openings stay different


class Duplicates:
    """Past MAX_REMEMBERED rounds it follows a share of all openings, and still meets a long cycle."""

    def __init__(self) -> None:
        self._pairs = 0
        self._unpaired = [np.zeros(0, np.uint64)]
        self._held = 0
        self._highest = 2**64 - 1

    def add(self, faces: np.ndarray) -> None:
        openings = (faces * _WEIGHTS[: faces.shape[1]]).sum(axis=1) * _SCRAMBLE
        self._unpaired.append(openings[openings <= self._highest])
        self._held += len(self._unpaired[-1])
        if self._held > MAX_REMEMBERED:
            self._pair_off()
            (openings,) = self._unpaired
            while len(openings) > MAX_REMEMBERED * 3 // 4:
                self._highest //= 2
                openings = openings[openings <= self._highest]
            self._unpaired, self._held = [openings], len(openings)

    def p_value(self, expected: float) -> float:
        """With m equal pairs expected, r separate ones have a chance of m^r / r! at most."""
        self._pair_off()
        return exp(min(0.0, self._pairs * log(expected) - lgamma(self._pairs + 1)))

    def _pair_off(self) -> None:
        openings, counts = np.unique(np.concatenate(self._unpaired), return_counts=True)
        self._pairs += int((counts // 2).sum())
        self._unpaired = [openings[counts % 2 == 1]]
        self._held = len(self._unpaired[0])
