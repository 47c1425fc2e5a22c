"""Tests of physical cards, as one table recorded them.

A table may leave out a folded hand, so the known cards are no plain sample of the deck. The seats' hands
count only if every round gives them, and so do the dealer's and the board. If those are sometimes missing,
the dealer's face-down cards count in rounds that seat 1 played to the end. That choice was made without
them, so they are equally likely to be any of the cards that seat 1 had not seen.

No test looks at the order within a hand, since people write hands sorted. Each count is a sum of chances
that spreads no more than a Poisson count, so Poisson tails err on the side of a fair deck.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import groupby
from math import comb
from typing import NamedTuple

import numpy as np
from scipy.special import pdtr, pdtrc

from housebook.analysis.rng.battery import Verdict, judged_together
from housebook.analysis.rng.deals import FACES, JOKER_FACE
from housebook.analysis.rng.tallies import RANK_OF, SUIT_OF
from housebook.engine.cards import PACK, RANKS, UNKNOWN, Cards
from housebook.engine.rules import Deck

TESTS = {
    "cards": "How often each card, rank and suit came",
    "cards_by_day": "The same, on each gaming day",
    "poker": "How often a hand repeats a rank",
    "suits": "How often a hand lacks a suit",
    "overlaps": "Cards that were out in the round before",
}

_MAX_NAMED = 5  # counts that a failed test names
# Above these shares, hands were sorted. By chance 1 in 25 is in order of rank, and 2 in 7 grouped by suit.
_BY_RANK_SHARE, _BY_SUIT_SHARE = 0.1, 0.5
_SUIT_NAMES = ("clubs", "diamonds", "hearts", "spades")
_GROUPS = (
    {f"the card {card}": [face] for card, face in FACES.items()}
    | {f"the rank {rank}": np.flatnonzero(at == RANK_OF).tolist() for at, rank in enumerate(RANKS)}
    | {name: np.flatnonzero(at == SUIT_OF).tolist() for at, name in enumerate(_SUIT_NAMES)}
)
_RANK, _SUIT = (dict(zip(FACES, of.tolist(), strict=True)) for of in (RANK_OF, SUIT_OF))


class RecordedDeal(NamedTuple):
    """The cards that were out before any decision. Any may be UNKNOWN."""

    deck: Deck
    day: date
    seats: Sequence[Cards]
    face_down: Cards  # the dealer's
    face_up: Cards  # the dealer's
    board: Cards
    first_seat: Cards | None  # every card that seat 1 held, unless it folded


class Count(NamedTuple):
    what: str
    seen: int
    expected: float

    @property
    def p_value(self) -> float:
        """Two-sided."""
        at_least = float(pdtrc(self.seen - 1, self.expected)) if self.seen else 1.0
        return min(1.0, 2 * min(at_least, float(pdtr(self.seen, self.expected))))


class _Sample:
    """The hands of one kind, with what a fair deck would have given."""

    def __init__(self) -> None:
        self.rounds = self.cards = self.incomplete = 0
        self.faces: dict[date, list[int]] = defaultdict(lambda: [0] * len(FACES))
        self.expected_faces: dict[date, list[float]] = defaultdict(lambda: [0.0] * len(FACES))
        self._shares: dict[tuple[date, int, int], float] = defaultdict(float)  # of every card of a deck
        self.seen: Counter[str] = Counter()
        self.expected: dict[str, float] = defaultdict(float)

    def add(self, deal: RecordedDeal, hands: Sequence[Cards], out: Cards, before: set[str]) -> None:
        """The hands come from the deck less `out`. `before` has the known cards of the round before."""
        if any(UNKNOWN in hand for hand in hands):
            self.incomplete += 1
            return
        deck, cards = deal.deck, [card for hand in hands for card in hand]
        share = len(cards) / (len(deck.cards) - len(out))
        self.rounds += bool(cards)
        self.cards += len(cards)
        self._shares[deal.day, deck.decks, deck.jokers] += share
        faces, expected = self.faces[deal.day], self.expected_faces[deal.day]
        for card in cards:
            faces[FACES[card]] += 1
        for card in out:
            expected[FACES[card]] -= share
        left = sum(deck.decks if card in PACK else deck.jokers for card in before)
        self.seen["overlaps"] += sum(card in before for card in cards)
        self.expected["overlaps"] += share * (left - sum(card in before for card in out))
        for test, group_of in ("poker", _RANK), ("suits", _SUIT):
            sizes = _group_sizes(deck.decks, deck.jokers, test == "poker").copy()
            for card in out:
                sizes[group_of[card]] -= 1
            groups = tuple(sorted(filter(None, sizes)))
            for hand in hands:
                most = min(len(hand), len(groups))
                self.seen[test] += most - len({group_of[card] for card in hand})
                self.expected[test] += most - _mean_groups(groups, len(hand))

    def days(self) -> Iterator[tuple[date, np.ndarray]]:
        """The counts by face, above what was expected of each."""
        for day, faces in self.faces.items():
            yield day, np.array([faces, self.expected_faces[day]])
        for (day, decks, jokers), share in self._shares.items():
            yield day, np.outer([0, share], [decks] * JOKER_FACE + [jokers])


class RecordedBattery:
    """Takes one table's settled rounds, in the order recorded."""

    def __init__(self) -> None:
        self.rounds = self._by_rank = self._by_suit = 0
        self._seats, self._house, self._face_down = _Sample(), _Sample(), _Sample()
        self._before: set[str] = set()

    def add(self, deal: RecordedDeal) -> None:
        dealer, before = deal.face_down + deal.face_up, self._before
        self.rounds += 1
        self._seats.add(deal, deal.seats, (), before)
        self._house.add(deal, [hand for hand in (dealer, deal.board) if hand], (), before)
        if deal.first_seat and deal.face_down:
            out = deal.first_seat + deal.face_up + deal.board
            if UNKNOWN not in out + deal.face_down:
                self._face_down.add(deal, [deal.face_down], out, before)
                if deal.face_up:
                    self._by_rank += _is_sorted(dealer)
                    self._by_suit += _has_suits_together(dealer)
        self._before = {card for hand in (*deal.seats, dealer, deal.board) for card in hand} - {UNKNOWN}

    def verdict(self, significance: float = 0.01) -> tuple[Verdict, list[str]]:
        """With notes, on which cards were tested and on the counts that failed."""
        samples, notes = self._fair_samples()
        days: dict[date, np.ndarray] = defaultdict(lambda: np.zeros((2, len(FACES))))
        for sample in samples:
            for day, counts in sample.days():
                days[day] += counts

        def total(test: str, what: str) -> list[Count]:
            return [
                Count(what, sum(it.seen[test] for it in samples), sum(it.expected[test] for it in samples))
            ]

        counted = {
            "cards": list(_by_group(sum(days.values(), np.zeros((2, len(FACES)))), "")),
            "cards_by_day": [it for day in sorted(days) for it in _by_group(days[day], f" on {day}")],
            "poker": total("poker", "ranks repeated in a hand"),
            "suits": total("suits", "suits lacking from a hand"),
            "overlaps": total("overlaps", "cards from the round before"),
        }
        found: dict[str, float | None] = {}
        for test, all_counts in counted.items():
            ranked = sorted((it.p_value, it) for it in all_counts if it.expected > 1e-9)
            found[test] = min(1.0, ranked[0][0] * len(ranked)) if ranked else None
            notes += [
                f"Count of {it.what}: {it.seen:,}, where a fair deck gives about {it.expected:,.0f}."
                for p_value, it in ranked[:_MAX_NAMED]
                if p_value * len(ranked) * len(TESTS) < significance
            ]
        rounds, cards = max((it.rounds for it in samples), default=0), sum(it.cards for it in samples)
        return judged_together(found, significance, rounds, cards), notes

    def _fair_samples(self) -> tuple[list[_Sample], list[str]]:
        samples, notes, down = list[_Sample](), list[str](), self._face_down
        for sample, name in (self._seats, "The seats' hands"), (self._house, "The house's cards"):
            if sample.incomplete:
                notes.append(
                    f"{name} are missing from {sample.incomplete:,} of {self.rounds:,} rounds. "
                    "Whether they are known may depend on the play, so they are left out."
                )
            elif sample.cards:
                samples.append(sample)
                notes.append(f"{name} are known in every round, and are tested.")
        is_sorted = (
            self._by_rank > _BY_RANK_SHARE * down.rounds or self._by_suit > _BY_SUIT_SHARE * down.rounds
        )
        if self._house.incomplete and is_sorted:
            notes.append(
                "The dealer's hands are written sorted, so the face-down cards cannot be picked out."
            )
        elif self._house.incomplete and down.rounds:
            samples.append(down)
            notes.append("The dealer's face-down cards are tested, in rounds that seat 1 played to the end.")
        return samples, notes


def _by_group(counts: np.ndarray, when: str) -> Iterator[Count]:
    for name, faces in _GROUPS.items():
        seen, expected = counts[:, faces].sum(axis=1).tolist()
        yield Count(name + when, round(seen), expected)


@lru_cache(32)
def _group_sizes(decks: int, jokers: int, by_rank: bool) -> list[int]:
    return [4 * decks] * 13 + [jokers] if by_rank else [13 * decks] * 4 + [jokers]


@lru_cache(4096)
def _mean_groups(sizes: tuple[int, ...], cards: int) -> float:
    """How many of these ranks or suits a hand holds, on average."""
    left = sum(sizes)
    return sum(1 - comb(left - size, cards) / comb(left, cards) for size in sizes)


def _is_sorted(hand: Cards) -> bool:
    """By rank, up or down, or with pairs and the like first."""
    ranks = [_RANK[card] for card in hand]
    grouped = sorted(ranks, key=lambda rank: (ranks.count(rank), rank), reverse=True)
    return ranks in (sorted(ranks), sorted(ranks, reverse=True), grouped)


def _has_suits_together(hand: Cards) -> bool:
    suits = [_SUIT[card] for card in hand]
    return len(list(groupby(suits))) == len(set(suits))
