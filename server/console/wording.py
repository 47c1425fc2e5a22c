"""The product's sentences, as a page shows them."""

import re
from decimal import Decimal

from markupsafe import Markup, escape

from housebook.engine.errors import Refusal, message_of
from housebook.engine.hints import worded
from housebook.engine.money import Currency
from housebook.language.text import printable
from housebook.server.wording import IN_CONSOLE

_SUITS = {"c": "♣", "d": "♦", "h": "♥", "s": "♠"}
_CARD = r"\b(?!As (?!and\b)[a-z])([2-9TJQKA])([cdhs])\b"  # "As" is also a word


def with_suits(text: str, *labels: str) -> str:
    """`Th` becomes `10♥`. A name could look like a card, so give any `labels` that the sentence may quote."""
    kept = [rf"(?<!\w){re.escape(label)}(?!\w)" for label in sorted(labels, key=len, reverse=True)]
    pattern = re.compile("|".join([*kept, _CARD]))
    return pattern.sub(lambda it: it[1].replace("T", "10") + _SUITS[it[2]] if it[1] else it[0], text)


# A profile is a file that anyone may write, so its prose names commands. These have a page instead.
_PAGES = {
    "housebook verify": "the verification under Evidence",
    "housebook digest": "the digest under Evidence",
    "housebook report": "the reports",
    "housebook report events": "the events report",
    "housebook report voids": "the voids report",
    "housebook rules show": "the rules on each table's page",
    "housebook table suspend": "Suspend on a table's page",
}
_SENT_BEFORE = "This form was sent before, with other values. Look at what that did first."


def as_logged(line: str) -> str:
    """For a line that may quote reasons and players, which must stay as they were logged."""
    return worded(line, IN_CONSOLE)


def plain(said: str | Refusal) -> Markup:
    """With the console's own hints. What stands between backticks is a page's name, or else set as code."""
    if isinstance(said, Refusal):
        said = _SENT_BEFORE if said.code == "request_conflict" else message_of(said)
    text = str(escape(printable(worded(said, IN_CONSOLE), lines=True)))
    return Markup(
        re.sub(
            "`([^`]+)`", lambda code: str(escape(_PAGES.get(code[1], ""))) or f"<code>{code[1]}</code>", text
        )
    )


def amount(units: float, currency: Currency) -> str:
    """With its thousands marked, and a minus sign that cannot be missed."""
    return grouped(currency.text(round(units))).replace("-", "\N{MINUS SIGN}")


def grouped(number: int | str) -> str:
    """A count, or an amount as a reply has it, with its thousands marked."""
    return f"{Decimal(number):,f}"
