"""The tests, and their joint verdict."""

from collections import defaultdict
from collections.abc import Sequence
from math import comb, sqrt
from typing import Literal

import numpy as np
from msgspec import Struct

from housebook.analysis.rng import chances, tails
from housebook.analysis.rng.deals import FACES, LONGEST_OPENING, read_deals
from housebook.analysis.rng.duplicates import Duplicates
from housebook.analysis.rng.tallies import LONGEST_WAIT, RANK_OF, SUIT_OF, Tallies
from housebook.engine.cards import Card
from housebook.engine.rules import Deck

LEAST_ROUNDS = 1000  # a smaller sample can fail, and cannot pass
_BATCH = 4096
_Kind = tuple[int, int, int]  # decks, jokers, and the length of the opening

Status = Literal["pass", "fail", "too_small"]

TESTS = {
    "chi_square": "How often each card is in the opening",
    "positions": "Which of the cards left is dealt, at every position",
    "poker": "How many ranks the first hand holds",
    "suits": "How many suits the first hand holds",
    "runs": "Rising runs in the opening",
    "interplay_correlation": "Each card of the opening against each other one",
    "serial_correlation": "The opening's cards against those of the five rounds before",
    "overlaps": "Cards that the opening shares with the round before",
    "colour_runs": "Runs of red and black in the top card",
    "coupon_collector": "Rounds until the top card has shown every suit",
    "duplicates": "Rounds that have the same opening",
}


class TestResult(Struct, frozen=True):
    name: str
    status: Status
    p_value: float | None  # None if the sample is too small


class Verdict(Struct, frozen=True):
    status: Status
    p_value: float | None  # of the tests together; None if the sample is too small
    significance: float
    rounds: int
    cards: int
    impossible_rounds: int  # with cards that their deck cannot deal; any one fails the sample
    tests: tuple[TestResult, ...]


class Battery:
    """Takes rounds one at a time, each table's in the order dealt, in memory that does not grow with them."""

    def __init__(self) -> None:
        self._rounds = self._cards = 0
        self._tables: dict[str, int] = {}
        self._waiting: dict[_Kind, tuple[list[bytes], list[int]]] = {}
        self._tallies: dict[_Kind, Tallies] = {}
        self._duplicates: dict[int, Duplicates] = defaultdict(Duplicates)  # by the length of the opening
        self._ties = np.random.default_rng(0)  # fixed, so that the same rounds give the same verdict

    @property
    def rounds(self) -> int:
        return self._rounds

    def add(self, deck: Deck, cards: Sequence[Card], table: str = "", opening: int | None = None) -> None:
        """`cards` are all that the round dealt, from the top. Leave out no round, not even a void one.

        `opening` is how many were out before any decision. Give it where decisions can deal more.
        """
        opening = min(LONGEST_OPENING, len(cards) if opening is None else opening)
        self._rounds += 1
        self._cards += len(cards)
        try:
            faces = bytes([FACES[card] for card in cards])
        except KeyError:
            return
        if not 0 < opening <= len(faces) <= 52 * deck.decks + deck.jokers:
            return
        kind = deck.decks, deck.jokers, opening
        if kind not in self._waiting:
            self._waiting[kind], self._tallies[kind] = ([], []), Tallies(*kind)
        rounds, tables = self._waiting[kind]
        rounds.append(faces)
        tables.append(self._tables.setdefault(table, len(self._tables)))
        if len(rounds) == _BATCH:
            self._count(kind)

    def verdict(self, significance: float = 0.01) -> Verdict:
        """A fair shuffle fails with a chance of `significance` at most, which the tests share equally."""
        for kind in self._waiting:
            self._count(kind)
        tallies = list(self._tallies.values())
        impossible = self._rounds - sum(tally.rounds for tally in tallies)
        found = _p_values(tallies, self._duplicates)
        return judged_together(found, significance, self._rounds, self._cards, impossible)

    def _count(self, kind: _Kind) -> None:
        rounds, tables = self._waiting[kind]
        if rounds:
            tallies = self._tallies[kind]
            deals = read_deals(tallies.copies, rounds, tables, tallies.opening, self._ties)
            tallies.add(deals)
            self._duplicates[tallies.opening].add(deals.faces)
            rounds.clear()
            tables.clear()


def judged_together(
    found: dict[str, float | None], significance: float, rounds: int, cards: int, impossible: int = 0
) -> Verdict:
    """`found` has each test's p-value."""
    tests = []
    for name, p_value in found.items():
        if p_value is not None and p_value * len(found) < significance:
            tests.append(TestResult(name, "fail", p_value))
        elif p_value is None or rounds - impossible < LEAST_ROUNDS:
            tests.append(TestResult(name, "too_small", None))
        else:
            tests.append(TestResult(name, "pass", p_value))
    statuses = {test.status for test in tests}
    status: Status = (
        "fail" if impossible or "fail" in statuses else "too_small" if "too_small" in statuses else "pass"
    )
    least = 0.0 if impossible else min([1.0, *(p for p in found.values() if p is not None)])
    together = None if status == "too_small" else min(1.0, least * len(found))
    return Verdict(status, together, significance, rounds, cards, impossible, tuple(tests))


def _p_values(decks: list[Tallies], duplicates: dict[int, Duplicates]) -> dict[str, float | None]:
    rounds = sum(deck.rounds for deck in decks)
    if rounds < 2:
        return dict.fromkeys(TESTS)

    by_opening = {
        deck.opening: [d for d in decks if d.opening == deck.opening] for deck in decks if deck.rounds
    }

    def total(counts: str, among: list[Tallies] = decks) -> np.ndarray:
        return np.asarray(sum(getattr(deck, counts) for deck in among))

    def repeats(opening: int) -> float:
        # Two kinds of deck agree no more often than the geometric mean of each agreeing with itself.
        alike = sum(
            d.rounds * sqrt(chances.same_deal(d.copies.tolist(), opening)) for d in by_opening[opening]
        )
        return duplicates[opening].p_value(alike**2 / 2)

    def hands(deck: Tallies, group_of: np.ndarray) -> list[float]:
        return chances.different(np.bincount(group_of, deck.copies).astype(int).tolist(), deck.hand)

    pairs, pair_rounds = [], []
    for opening, among in by_opening.items():
        pairs += total("products", among)[np.triu_indices(opening, 1)].tolist()
        pair_rounds += [int(total("rounds", among))] * comb(opening, 2)
    kept, changed = total("colours").tolist()
    return {
        # A card once dealt cannot come again in its round, which narrows the spread by a known factor.
        "chi_square": tails.fit(
            (deck.faces * (deck.size - 1) / (deck.size - deck.opening), deck.copies / deck.size)
            for deck in decks
            if deck.rounds >= 200
        ),
        "positions": tails.fit(
            (counts, np.full(len(counts), 1 / len(counts))) for deck in decks for counts in deck.draws
        ),
        "poker": tails.fit((deck.ranks, hands(deck, RANK_OF)) for deck in decks),
        "suits": tails.fit((deck.suits, hands(deck, SUIT_OF)) for deck in decks),
        "runs": tails.fit((total("falls", among), chances.falls(n)) for n, among in by_opening.items()),
        "interplay_correlation": tails.uncorrelated(pairs, pair_rounds, least=500),
        "serial_correlation": tails.uncorrelated(
            total("lag_products").tolist(), total("lag_terms").tolist(), least=5000
        ),
        "overlaps": tails.fit((deck.shared, chances.shared_cards(deck.size, deck.opening)) for deck in decks),
        "colour_runs": tails.fair_coin(changed, kept + changed),
        "coupon_collector": tails.fit([(total("waits"), chances.waits(4, LONGEST_WAIT))]),
        "duplicates": min(1.0, len(by_opening) * min(map(repeats, by_opening))),
    }
