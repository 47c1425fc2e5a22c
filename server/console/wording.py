"""Messages from the layers below name commands and flags. Here they name what the console has instead."""

import re

from markupsafe import Markup, escape

from housebook.present.text import printable

_INSTEAD = {
    r" (See|Try) `housebook [^`]*`\.": "",
    r"Run `housebook verify`": "Verify the log, under Evidence,",
    r"Evidence,\.": "Evidence.",
    r"`housebook verify`": "Verifying the log",
    r"(?<=\. )`housebook report (\w+)`": r"The \1 report",
    r"`housebook report (\w+)`": r"the \1 report",
    r"`housebook report`": "the reports",
    r"use `housebook table suspend`": "suspend a table from its page",
    r"`housebook rules show`": "the rules on each table's page",
    r"Run `housebook digest`": "Download a digest, under Evidence,",
    r"`housebook rules list` shows": "The Rules page shows",
    r"run `housebook analyze` with --ante": "open the PAR sheet with an Ante of",
    r"Use what `housebook checkpoint` printed": "Use a checkpoint as it was downloaded",
    r"(as|which) `housebook key` prints( it)?": "as the Evidence page gives it",
    r"Give --key and --checkpoint, kept": "To prove more, verify it with a key and a checkpoint kept",
    r"Give --key, with": "Give the key too, from",
    r"Without --checkpoint": "Without a checkpoint",
    r": see --json": "",
    r"with --currency": "under Currency",
    r"go back\. Write \S+ or \S+\.$": "go back. Choose a time before or after that hour.",
    r"^Th(e|at) request id .*": "This form was sent before, with other values. Look at what that did first.",
}
_SUITS = {"c": "♣", "d": "♦", "h": "♥", "s": "♠"}
_CARD = re.compile(r"\b(?!As (?!and\b)[a-z])([2-9TJQKA])([cdhs])\b")  # "As" is also a word


def with_suits(text: str) -> str:
    """`Th` becomes `10♥`. It is only for the product's own sentences, since a name could look like a card."""
    return _CARD.sub(lambda card: card[1].replace("T", "10") + _SUITS[card[2]], text)


def plain(message: str) -> Markup:
    for pattern, instead in _INSTEAD.items():
        message = re.sub(pattern, instead, message)
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(printable(message, lines=True)))))
