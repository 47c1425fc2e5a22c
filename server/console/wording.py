"""The product's sentences, as a page shows them."""

import re

from markupsafe import Markup, escape

from housebook.present.text import printable
from housebook.server.wording import IN_CONSOLE, IN_REPLAY, reworded

_SUITS = {"c": "♣", "d": "♦", "h": "♥", "s": "♠"}
_CARD = re.compile(r"\b(?!As (?!and\b)[a-z])([2-9TJQKA])([cdhs])\b")  # "As" is also a word


def with_suits(text: str) -> str:
    """`Th` becomes `10♥`. It is only for the product's own sentences, since a name could look like a card."""
    return _CARD.sub(lambda card: card[1].replace("T", "10") + _SUITS[card[2]], text)


def as_logged(line: str) -> str:
    return reworded(line, IN_REPLAY)


def plain(message: str) -> Markup:
    message = reworded(message, IN_CONSOLE)
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(printable(message, lines=True)))))
