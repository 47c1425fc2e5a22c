"""What a fair shuffle gives, counted exactly. `groups` are the numbers of cards that look alike."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import comb, factorial, perm


def shared_cards(size: int, dealt: int) -> list[float]:
    """That two deals have 0, 1, 2 ... cards in common."""
    return [comb(dealt, k) * comb(size - dealt, dealt - k) / comb(size, dealt) for k in range(dealt + 1)]


def falls(dealt: int) -> list[float]:
    """That 0, 1, 2 ... cards are lower than the one before: the Eulerian numbers."""
    return [
        sum((-1) ** j * comb(dealt + 1, j) * (k + 1 - j) ** dealt for j in range(k + 1)) / factorial(dealt)
        for k in range(dealt)
    ]


def different(groups: Sequence[int], dealt: int) -> list[float]:
    """That a hand has cards of 0, 1, 2 ... different groups."""
    ways = [[0] * (dealt + 1) for _ in range(dealt + 1)]  # by cards taken, then by groups met
    ways[0][0] = 1
    for group in groups:
        for held in reversed(range(dealt)):
            for taken in range(1, dealt - held + 1):
                for met in range(dealt):
                    ways[held + taken][met + 1] += ways[held][met] * comb(group, taken)
    return [count / comb(sum(groups), dealt) for count in ways[dealt]]


def waits(kinds: int, longest: int) -> list[float]:
    """That it takes 0, 1, 2 ... draws to see every kind. The last is for `longest` or more."""
    done = [
        sum((-1) ** j * comb(kinds, j) * Fraction(kinds - j, kinds) ** draws for j in range(kinds + 1))
        for draws in range(longest)
    ]
    return [float(now - before) for before, now in zip([0, *done], [*done, 1], strict=True)]


def same_deal(groups: Iterable[int], dealt: int) -> float:
    """That two shuffles begin with the same cards in the same order."""
    ways, size = [1] + [0] * dealt, 0
    for group in groups:
        size += group
        ways = [
            sum(ways[k - j] * comb(k, j) * perm(group, j) ** 2 for j in range(k + 1))
            for k in range(dealt + 1)
        ]
    return ways[dealt] / perm(size, dealt) ** 2
