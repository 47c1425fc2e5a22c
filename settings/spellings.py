"""Hands, odds, shares and currencies as people write them. What could be read two ways is refused."""

import re
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple, TypeVar

from housebook.engine.currencies import DECIMALS
from housebook.engine.errors import Refusal
from housebook.engine.money import Currency
from housebook.engine.pays import HIGHS, PAIRS, LeastHand
from housebook.engine.playable import MAX_ODDS
from housebook.engine.ranking import CATEGORIES, Category
from housebook.engine.rules import MILLION
from housebook.settings.problems import quoted

T = TypeVar("T", bound=str)

_NUMBER = r"([0-9]{1,12}(?:\.[0-9]{1,12})?)"
_ODDS = re.compile(rf"{_NUMBER}(?:\s*(:|/|-|to|for)\s*{_NUMBER})?")
_SHARE = re.compile(rf"{_NUMBER}\s*%")
_THOUSANDS = re.compile(r"(?<![0-9.])[1-9][0-9]{0,2}[.,'’_\s][0-9]{3}(?![0-9])")
_DIGITS = {"1": "one", "2": "two", "3": "three", "4": "four", "5": "five"}


def bare(text: str) -> str:
    """A word without what does not tell it from another: `Ace & King` and `ace_king` are both `aceking`."""
    words = re.split(r"[\s_&-]+", text.casefold())
    return "".join(word or "-" for word in words if len(words) == 1 or word not in ("of", "a", "and"))


def is_none(value: object) -> bool:
    return isinstance(value, str) and value.strip().lower() in ("none", "null", "~")


def one_of(text: str, names: Iterable[T]) -> T | None:
    """The name that this text spells, if any."""
    return next((name for name in names if bare(name) == bare(text.strip())), None)


_HANDS: dict[str, Category] = {
    **{bare(code): code for code in CATEGORIES},
    "aceking": "high_card",
    "acekinghigh": "high_card",
    "onepair": "pair",
    "twopairs": "two_pair",
    "trips": "three_of_a_kind",
    "quads": "four_of_a_kind",
    "royalstraightflush": "royal_flush",
}


def category(text: str) -> Category | None:
    word = bare(text)
    return _HANDS.get(_DIGITS.get(word[:1], word[:1]) + word[1:])


_LEAST_HANDS: dict[str, LeastHand] = {
    **{bare(hand): hand for hand in (*PAIRS, *HIGHS)},
    **{f"pair{rank}s": hand for hand, rank in PAIRS.items() if rank <= 10},
    **{f"{rank}high": hand for hand, rank in HIGHS.items() if rank <= 10},
    **{f"{hand.removeprefix('pair_of_')}orbetter": hand for hand in PAIRS},
    # The lowest pair and the lowest high card are the least hands that their categories are.
    **dict.fromkeys(("pairtwos", "pair2s", "pairdeuces", "twosorbetter"), "pair"),
    **dict.fromkeys(("fivehigh", "5high"), "high_card"),
}


def least_hand(text: str) -> LeastHand | None:
    """A line of a paytable, by the one name that is stored for it."""
    return _LEAST_HANDS.get(bare(text)) or category(text)


class Odds(NamedTuple):
    pays: Fraction  # what one unit wins
    word: str | None  # what stands between the two numbers

    @property
    def in_words(self) -> bool:
        """`1 to 2` says which number is the win, and `1:2` does not."""
        return self.word in (None, "to", "for")


def odds(text: str, stake_first: bool) -> Odds:
    written = text.lower()
    if written in ("even", "evens", "even money"):
        written = "1"
    if _THOUSANDS.search(written):
        raise _bad(f"{quoted(text)} seems to have a thousands separator. Write odds such as 1000 to 1")
    match = _ODDS.fullmatch(written)
    if not match:
        raise _bad(f"{quoted(text)} cannot be read as odds. Write them such as 100 to 1, or 3 to 2")
    won, word, staked = Fraction(match[1]), match[2], Fraction(match[3] or 1)
    if word == "for":
        won -= staked
    elif word and stake_first:
        won, staked = staked, won
    if won <= 0 or staked == 0:
        raise _bad(f"odds of {quoted(text)} must stake something and win something")
    pays = won / staked
    if max(pays.as_integer_ratio()) > MAX_ODDS:
        raise _bad(f"odds of {quoted(text)} have a term above the limit of {MAX_ODDS}")
    return Odds(pays, word)


def millionths(text: str) -> int:
    """`12.5%` is 125000. The sign is needed, since a bare 1 could be all of it or a hundredth."""
    match = _SHARE.fullmatch(text)
    if not match:
        raise _bad(f"{quoted(text)} is not a percentage. Write it with its sign, such as 70% or 12.5%")
    share = Fraction(match[1]) * MILLION / 100
    if share.denominator != 1:
        raise _bad(f"{text} has more than the four decimals that a percentage can have")
    return int(share)


def currency(text: str) -> Currency:
    code = text.upper()
    if code not in DECIMALS:
        raise _bad(f"{quoted(text)} is not a known currency. Use its ISO 4217 code, such as USD or EUR")
    return Currency(code, DECIMALS[code])


def _bad(message: str) -> Refusal:
    return Refusal("bad_value", message)
