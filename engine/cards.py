"""Cards and decks. A card is its printed name: `As`, `Td`, or `JK` for a joker."""

from functools import cache

Card = str
Cards = tuple[Card, ...]

RANKS = "23456789TJQKA"
SUITS = "cdhs"
JOKER = "JK"
UNKNOWN = "??"  # a physical card that nobody saw
PACK: Cards = tuple(rank + suit for rank in RANKS for suit in SUITS)

MAX_DECKS = 8
MAX_JOKERS = 16


@cache
def fresh_deck(decks: int = 1, jokers: int = 0) -> Cards:
    """The order before a shuffle: 2c 2d 2h 2s 3c ... As, once for each deck, then the jokers."""
    return PACK * decks + (JOKER,) * jokers


def is_wild(card: Card, wild_ranks: tuple[str, ...]) -> bool:
    # The joker is tested first, since its name begins like a jack's.
    return card == JOKER or card[0] in wild_ranks
