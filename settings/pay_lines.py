"""A pay in a rule file: odds, `push`, `lost`, or a paytable of least hands. Also a wager's label."""

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING

from housebook.engine.errors import Refusal
from housebook.engine.notation import LANGUAGES
from housebook.engine.pays import (
    ANY_HAND,
    LeastHand,
    Pay,
    PayLines,
    from_the_top,
    least_strengths,
    spelled_out,
)
from housebook.engine.ranking import Ranking
from housebook.settings import spellings
from housebook.settings.problems import Keys, Problem
from housebook.settings.reader import Settings
from housebook.settings.schema import Schema

if TYPE_CHECKING:
    from housebook.settings.builder import RulesBuilder

MAX_LABEL_CHARACTERS = 60

_ODDS = "[0-9.]+ *((:|/|-|[Tt][Oo]|[Ff][Oo][Rr]) *[0-9.]+)?|[Ee]vens?( [Mm]oney)?"
_LEAST_HANDS = list(least_strengths("five_card"))
_LINES: Schema = {
    "propertyNames": {"$ref": "#/$defs/least_hand"},
    "additionalProperties": {"$ref": "#/$defs/line"},
}
_LABEL: Schema = {
    "pattern": "^[^\\u0000-\\u001f\\u007f]*$",
    "minLength": 1,
    "maxLength": MAX_LABEL_CHARACTERS,
}

DEFINITIONS: dict[str, Schema] = {
    "least_hand": {"anyOf": [{"enum": _LEAST_HANDS}, {"$ref": "#/$defs/hand"}]},
    "line": {
        "title": "odds, push or lost",
        "type": ["number", "string"],
        "pattern": f"^({_ODDS}|[Pp]ush|[Ll]ost)$",
        "examples": ["100 to 1", "3 to 2", "push"],
        "exclusiveMinimum": 0,
    },
}
LINES_SCHEMA: Schema = {"type": "object", "minProperties": 1, **_LINES}
PAYTABLE_SCHEMA: Schema = LINES_SCHEMA | {
    "title": "a paytable: a shipped name, a path, or hands with their pays",
    "type": ["object", "string"],
}
PAY_SCHEMA: Schema = LINES_SCHEMA | {
    "title": "odds, push, lost, a paytable or none",
    "type": ["object", "string", "number", "null"],
    "pattern": ".",
    "examples": ["1 to 1", "push", {"flush": "3 to 2", "straight": 1}],
}
LABEL_SCHEMA: Schema = {
    "description": "What players are told that it is called: one text, or one for each language.",
    "title": "one line of text, one for each language, or none",
    "type": ["string", "object", "null"],
    **_LABEL,
    "properties": {
        code: {
            "description": f"In the language `{code}`.",
            "title": "one line of text",
            "type": "string",
            **_LABEL,
        }
        for code in LANGUAGES
    },
    "additionalProperties": False,
}


class Lines(dict[LeastHand, Pay]):
    """A pay that has been read. A file that extends another replaces it whole."""

    ranking: Ranking | None = None  # that its file says it is for


def names_a_file(text: str) -> bool:
    """Anything else that is given as a pay is meant as odds, `push` or `lost`."""
    return text.lower().endswith((".yaml", ".yml")) or not re.match(
        r"[-+.]?[0-9]|(evens?( money)?|push|lost)$", text, re.IGNORECASE
    )


def read_lines(settings: Settings, keys: Keys, stake_first: bool = False) -> Lines:
    """From the text or the mapping at `keys`. A line at fault is reported and left out."""
    given = settings.get(keys)
    lines = Lines()
    for hand in [ANY_HAND] if isinstance(given, str) else list(given):
        place = keys if isinstance(given, str) else (*keys, hand)
        if (pay := settings.read(place, lambda text: _pay(text, stake_first))) is not None:
            lines[hand] = pay
    return lines


def _pay(text: str, stake_first: bool) -> Pay:
    if text.lower() in ("push", "lost"):
        return "push" if text.lower() == "push" else "lost"
    odds = spellings.odds(text, stake_first)
    won, staked = odds.pays.as_integer_ratio()
    if stake_first and odds.word == "to" and odds.pays != 1:
        raise Refusal("bad_value", f"{text} could be read either way round beside `odds: stake_first`")
    if odds.pays < 1 and not odds.in_words and not stake_first:
        raise Refusal(
            "bad_value",
            f"{text} could be read either way round. Write {won} to {staked}, or {staked} to {won}",
        )
    return won, staked


def read_pay(
    builder: "RulesBuilder", keys: Keys, ranking: Ranking = "five_card", otherwise: Pay | None = None
) -> PayLines | None:
    """In its shortest form, so that two ways of writing one paytable have one hash.

    `otherwise` is what a hand that reaches no line gets. The loader has read the pay: see `pay_keys`.
    """
    lines = builder.settings.get(keys)
    if not isinstance(lines, Lines):
        return None
    if builder.settings.in_doubt(keys) or not set(lines) <= set(least_strengths(ranking)):
        return dict(lines)  # whole, so that each fault is found at its own line
    shortest: PayLines = {}
    below = None
    for hand, pay in reversed(from_the_top(({ANY_HAND: otherwise} if otherwise else {}) | lines, ranking)):
        if pay != below:
            shortest[hand] = below = pay
    return shortest


def read_label(builder: "RulesBuilder", keys: Keys) -> dict[str, str]:
    """By language. One text is the English label, which the other languages fall back on."""
    label = builder.settings.get(keys) or {}
    return {"en": label} if isinstance(label, str) else dict(label)


def pay_text(pay: Pay) -> str:
    return pay if isinstance(pay, str) else f"{pay[0]} to {pay[1]}"


class WrittenPay(dict[LeastHand, str]):
    """Every category spelled out. It keeps its lines, by which two are compared."""

    lines: Mapping[LeastHand, Pay]
    ranking: Ranking
    plain: str | None  # written in place of the table, where every hand gets the same


def written_pay(
    lines: Mapping[LeastHand, Pay], ranking: Ranking, *, five_of_a_kind: bool = False, plain: bool = False
) -> WrittenPay:
    """With `plain`, a pay that is the same for every hand is written as that one pay."""
    spelled = spelled_out(lines, ranking, five_of_a_kind)
    written = WrittenPay({hand: pay_text(pay) for hand, pay in spelled.items()})
    written.lines, written.ranking = lines, ranking
    written.plain = pay_text(lines[ANY_HAND]) if plain and list(lines) == [ANY_HAND] else None
    return written


def lines_out_of_order(settings: Settings, keys: Keys, ranking: Ranking) -> Iterator[Problem]:
    """A warning for each line that pays less than the one below it."""
    lines = from_the_top(settings.get(keys) or {}, ranking)
    for (higher, less), (lower, more) in pairwise(lines):
        if _worth(more) > _worth(less):
            message = f"in {'.'.join(keys)}, the lower hand {lower} pays more than {higher}"
            yield settings.place((*keys, lower)).problem(message)


def _worth(pay: Pay) -> Fraction:
    return Fraction(-1 if pay == "lost" else 0) if isinstance(pay, str) else Fraction(*pay)
