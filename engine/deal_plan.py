"""Who gets which positions of the deck, and which of them are face up."""

from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

from housebook.engine.cards import Card, Cards
from housebook.engine.round import DEALER, Dealt

Shown = tuple[Card | None, ...]  # None is a card face down


class Portion(NamedTuple):
    """The next cards of the deck, all for one holder. Places in a hand count from 1."""

    to: int
    cards: int
    face_up: tuple[int, ...] = ()  # the places, within this portion, that the whole table sees
    replaces: tuple[int, ...] = ()  # the places, within the holder's hand, that are given up for these


class DealPlan:
    """It holds no card, so a game can build one once and share it between rounds."""

    def __init__(self, *portions: Portion) -> None:
        *positions, self.size = accumulate((portion.cards for portion in portions), initial=0)
        self.positions = tuple(positions)  # where each portion begins, counted from 0
        self._spans = [(at, at + one.cards, one.to) for at, one in zip(positions, portions, strict=True)]
        self._held: dict[int, list[int]] = {}
        self._face_up: list[int] = []
        for at, portion in zip(positions, portions, strict=True):
            held = enumerate(self._held.get(portion.to, ()), 1)
            kept = [position for place, position in held if place not in portion.replaces]
            self._held[portion.to] = [*kept, *range(at, at + portion.cards)]
            self._face_up += [at + place - 1 for place in portion.face_up]
        # A hand that was dealt in one portion is quicker to take as a slice.
        self._whole = {
            to: slice(start, end) for start, end, to in self._spans if self._held[to] == [*range(start, end)]
        }
        self.counts = {holder: len(held) for holder, held in self._held.items()}  # in the order dealt
        # The dealer's first face-up card, which the entry that starts a round names.
        self.upcard_position = next((at for at in self._held.get(DEALER, ()) if at in self._face_up), None)

    def deal(self, deck: Cards) -> tuple[Dealt, ...]:
        """`deck` is a shuffled deck, or the cards of a round dealt by hand, in the order of this plan."""
        return tuple([Dealt(start, to, deck[start:end]) for start, end, to in self._spans])

    def hand(self, holder: int, deck: Cards) -> Cards:
        """What a seat or the dealer holds now: the cards kept, then those drawn."""
        if holder in self._whole:
            return deck[self._whole[holder]]
        return tuple([deck[position] for position in self._held.get(holder, ())])

    def face_up(self, deck: Cards) -> dict[int, Card]:
        """What the whole table sees, by position."""
        return {position: deck[position] for position in self._face_up}

    def shown(self, holder: int, known: Mapping[int, Card]) -> Shown:
        """A hand in which every card is face down but those at the `known` positions."""
        return tuple(map(known.get, self._held.get(holder, ())))

    def upcard(self, deck: Cards) -> Card | None:
        return None if self.upcard_position is None else deck[self.upcard_position]
