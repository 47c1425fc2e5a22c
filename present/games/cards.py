"""What templates/cards.html needs to draw a card, and to name it for a screen reader."""

from typing import NamedTuple

from housebook.engine.cards import JOKER, PACK, UNKNOWN, Card
from housebook.language.words import N_, Words

_NAMES = {
    "c": N_("{rank} of clubs"),
    "d": N_("{rank} of diamonds"),
    "h": N_("{rank} of hearts"),
    "s": N_("{rank} of spades"),
}
_CORNERS = {"de": {"J": "B", "Q": "D"}}  # as German packs print them


class Face(NamedTuple):
    kind: str  # a suit's letter, `joker` or `back`
    corner: str
    name: str


def face(card: Card | None, words: Words | None = None) -> Face:
    words = words or Words()
    if card is None:
        return Face("back", "", words.gettext("face-down card"))
    if card == UNKNOWN:
        return Face("back", "", words.gettext("unknown card"))
    if card == JOKER:
        return Face("joker", "JK", words.gettext("joker"))
    if card not in PACK:  # only a forged record names such a card
        return Face("joker", "?", card[:20])
    rank, suit = card[0], card[1]
    corner = _CORNERS.get(words.language, {}).get(rank, rank.replace("T", "10"))
    return Face(suit, corner, words.gettext(_NAMES[suit], rank=words.rank(rank)))
