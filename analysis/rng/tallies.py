"""Running counts for one kind of deck and length of opening. They do not grow with the rounds."""

import numpy as np

from housebook.analysis.rng.deals import FACES, JOKER_FACE, Deals
from housebook.engine.cards import SUITS

HAND = 5
LAGS = 5
LONGEST_WAIT = 30

# By face. A joker has a rank and a suit of its own.
RANK_OF = np.arange(len(FACES)) // 4
SUIT_OF = np.append(np.arange(JOKER_FACE) % 4, 4)
_IS_RED = np.isin(SUIT_OF, [SUITS.index("d"), SUITS.index("h")])


class Tallies:
    def __init__(self, decks: int, jokers: int, opening: int) -> None:
        self.opening, self.hand = opening, min(HAND, opening)
        self.copies = np.array([decks] * JOKER_FACE + [jokers], np.int16)
        self.size = int(self.copies.sum())
        self.rounds = 0
        self.faces = np.zeros(len(FACES), int)
        self.draws: list[np.ndarray] = []  # by position
        self.ranks, self.suits = np.zeros(self.hand + 1, int), np.zeros(self.hand + 1, int)
        self.falls = np.zeros(self.opening, int)
        self.products = np.zeros((self.opening, self.opening))
        self.shared = np.zeros(self.opening + 1, int)
        self.lag_products, self.lag_terms = np.zeros(LAGS), np.zeros(LAGS, int)
        self.colours = np.zeros(2, int)  # kept, changed
        self.waits = np.zeros(LONGEST_WAIT + 1, int)
        self._collecting: dict[int, tuple[int, int]] = {}  # by table: the suits seen, and the wait so far
        self._recent: list[np.ndarray] = []  # each table's last rounds, to follow on from

    def add(self, deals: Deals) -> None:
        self.rounds += len(deals.tables)
        left = self.size - np.arange(self.opening)
        scores = (deals.draws[:, : self.opening] - (left - 1) / 2) / np.sqrt((left**2 - 1) / 12)
        self._within_rounds(deals, scores)
        self._between_rounds([deals.tables, deals.cards, deals.faces[:, 0], scores])
        self._collect_suits(deals)

    def _within_rounds(self, deals: Deals, scores: np.ndarray) -> None:
        _count(self.faces, deals.faces)
        for place in range(deals.lengths.max(initial=0)):
            if place == len(self.draws):
                self.draws.append(np.zeros(self.size - place, int))
            _count(self.draws[place], deals.draws[deals.lengths > place, place])
        for counts, group_of in (self.ranks, RANK_OF), (self.suits, SUIT_OF):
            met = np.bitwise_or.reduce(1 << group_of[deals.faces[:, : self.hand]], axis=1)
            _count(counts, np.bitwise_count(met))
        _count(self.falls, (np.diff(deals.cards, axis=1) < 0).sum(axis=1))
        self.products += np.einsum("ri,rj->ij", scores, scores)

    def _between_rounds(self, columns: list[np.ndarray]) -> None:
        """Rounds are compared within a table. Across tables, the order of ending depends on the cards."""
        old = len(self._recent[0]) if self._recent else 0
        if old:
            columns = [np.concatenate(pair) for pair in zip(self._recent, columns, strict=True)]
        order = np.argsort(columns[0], kind="stable")
        tables, cards, tops, scores = columns = [column[order] for column in columns]
        for lag in range(LAGS, 0, -1):
            later = lag + np.flatnonzero((tables[lag:] == tables[:-lag]) & (order[lag:] >= old))
            self.lag_products[lag - 1] += np.einsum("ri,ri->", scores[later], scores[later - lag])
            self.lag_terms[lag - 1] += self.opening * len(later)
        _count(self.shared, (cards[later, :, None] == cards[later - 1, None, :]).sum(axis=(1, 2)))
        now, before = tops[later], tops[later - 1]
        _count(self.colours, (_IS_RED[now] != _IS_RED[before])[np.maximum(now, before) < JOKER_FACE])
        last = np.ones(len(tables), bool)
        last[:-LAGS] = tables[LAGS:] != tables[:-LAGS]
        self._recent = [column[last] for column in columns]

    def _collect_suits(self, deals: Deals) -> None:
        waits = []
        for table, face in zip(deals.tables.tolist(), deals.faces[:, 0].tolist(), strict=True):
            if face != JOKER_FACE:
                seen, wait = self._collecting.get(table, (0, 0))
                seen, wait = seen | 1 << face % 4, wait + 1
                # A wait is counted as soon as it is too long, so that a suit that never comes shows.
                if seen == 0b1111 or wait == LONGEST_WAIT:
                    waits.append(wait)
                    seen = wait = 0
                self._collecting[table] = seen, wait
        _count(self.waits, np.array(waits, int))


def _count(counts: np.ndarray, values: np.ndarray) -> None:
    counts += np.bincount(values.ravel(), minlength=len(counts))
