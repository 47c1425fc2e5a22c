"""Output of the production shuffle, by the same steps as a table's: shift key, round seed, deal."""

import secrets
from collections.abc import Callable, Iterator
from itertools import count, islice

from housebook.analysis.rng.battery import Battery
from housebook.engine import shuffle
from housebook.engine.cards import Cards
from housebook.engine.rules import Deck

ONE_DECK = Deck(1, 0, ())


def fresh_seed() -> str:
    """As much entropy from the operating system as a live shift's key has."""
    return secrets.token_hex(32)


def deals(deck: Deck, seed: str, rounds: int, cards: int | None = None) -> Iterator[tuple[str, Cards]]:
    """Each round's id and top cards, by default the whole deck. `play --seed` deals the same at `main`."""
    fresh = deck.cards
    for round_id, round_seed in islice(_round_seeds(seed), rounds):
        yield round_id, shuffle.deal(fresh, round_seed, "", cards or len(fresh))


def raw_bytes(deck: Deck, seed: str, length: int) -> Iterator[bytes]:
    """The start of each round's stream, two bytes for each card of the deck, until there are `length`."""
    each = 2 * len(deck.cards)
    for done, (_, round_seed) in zip(range(0, length, each), _round_seeds(seed), strict=False):
        yield shuffle.stream(round_seed, "", min(each, length - done))


def sample(deck: Deck, seed: str, rounds: int, progress: Callable[[int, int], None] | None = None) -> Battery:
    battery = Battery()
    for done, (_, cards) in enumerate(deals(deck, seed, rounds), 1):
        battery.add(deck, cards)
        if progress and done % 1000 == 0:
            progress(done, rounds)
    return battery


def _round_seeds(seed: str) -> Iterator[tuple[str, bytes]]:
    shift_key = shuffle.shift_key_from_text(seed)
    for number in count(1):
        yield f"main-{number}", shuffle.round_seed(shift_key, f"main-{number}")
