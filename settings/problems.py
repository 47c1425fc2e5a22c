"""What is wrong with a YAML file, and where."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher, get_close_matches
from typing import NamedTuple

from msgspec import Struct

from housebook.engine.errors import Refusal

Keys = tuple[str, ...]  # the way to one value, such as ("ante", "min")


class Problem(Struct, frozen=True, order=True):
    """A fault or a warning. Lines count from 1."""

    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


class Place(NamedTuple):
    file: str
    line: int

    def problem(self, message: str) -> Problem:
        return Problem(self.file, self.line, message)


class InvalidRules(Refusal):
    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__("invalid_rules", "\n".join(map(str, self.problems)))

    def __reduce__(self) -> tuple[type["InvalidRules"], tuple[tuple[Problem, ...]]]:
        return InvalidRules, (self.problems,)


def quoted(text: str) -> str:
    """The user's own words, cut short."""
    return repr(text if len(text) <= 60 else text[:60] + "...")


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    return next(iter(get_close_matches(word[:60].lower(), list(known), 1, cutoff)), None)


def misspelling_of(written: str, known: Iterable[str]) -> str | None:
    """The key or value that was mistyped. One that is merely alike may mean something else."""
    slips = [name for name in known if _is_slip(_words(written[:60]), _words(name))]
    return nearest(written, slips, cutoff=0)


def _words(name: str) -> list[str]:
    return [word for word in re.split(r"[\s_.-]+", name.lower()) if word not in ("", "of", "a")]


def _is_slip(written: list[str], known: list[str]) -> bool:
    """Word by word, since `min_payout` is much like `max_payout` as a whole."""
    if len(written) != len(known):
        return "".join(written) == "".join(known)
    return all(
        sorted(one) == sorted(other) or SequenceMatcher(None, one, other).ratio() >= 0.75
        for one, other in zip(written, known, strict=True)
    )
