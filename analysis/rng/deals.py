"""Dealt cards as numbers whose distribution is known, however many of them each round dealt.

An exchange deals more cards to a poor hand, so the cards of a log are not a plain sample of the deck.
Two things are untouched by that. Every round deals its *opening*: the cards that are out before
any decision, or the first ten of them. And each card, whenever it is
dealt, is equally likely to be any of those that are left: its place among them is its *draw*.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from housebook.engine.cards import JOKER, PACK

LONGEST_OPENING = 10
FACES = {card: face for face, card in enumerate((*PACK, JOKER))}
JOKER_FACE = FACES[JOKER]


class Deals(NamedTuple):
    """A batch of rounds from one kind of deck, a row for each."""

    tables: np.ndarray
    lengths: np.ndarray  # how many cards were dealt
    draws: np.ndarray  # of every card dealt
    faces: np.ndarray  # of the opening
    cards: np.ndarray  # of the opening, as places in the sorted deck, so that no two are equal


def read_deals(
    copies: np.ndarray,
    rounds: Sequence[bytes],
    tables: Sequence[int],
    opening: int,
    ties: np.random.Generator,
) -> Deals:
    """Leaves out each round that holds a card more often than the deck does.

    A log does not say which of several equal cards was dealt, so `ties` picks one.
    """
    lengths = np.fromiter(map(len, rounds), int, len(rounds))
    width = int(lengths.max())
    padded = b"".join([faces.ljust(width, b"\0") for faces in rounds])
    faces = np.frombuffer(padded, np.uint8).reshape(-1, width).T.copy()
    left, draws = copies[faces], (np.cumsum(copies, dtype=np.int16) - copies)[faces]
    for place in range(width - 1):
        left[place + 1 :] -= faces[place + 1 :] == faces[place]
        draws[place + 1 :] -= faces[place + 1 :] > faces[place]
    possible = ((left > 0) | (np.arange(width)[:, None] >= lengths)).all(axis=0)
    if copies.max() > 1:
        draws += ties.integers(np.maximum(left, 1), dtype=np.int16)
    cards = draws[:opening].copy()
    for place in reversed(range(opening - 1)):
        cards[place + 1 :] += cards[place + 1 :] >= cards[place]
    columns = np.asarray(tables), lengths, draws.T, faces[:opening].T, cards.T
    return Deals(*(column[possible] for column in columns))
