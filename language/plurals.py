"""Counts in English. What a player reads is translated by `words.py` instead."""

from collections.abc import Iterable
from itertools import islice


def counted(number: int, thing: str, things: str | None = None) -> str:
    return f"{number:,} {thing if number == 1 else things or thing + 's'}"


def first_few(names: Iterable[str], most: int = 5) -> str:
    """For one sentence."""
    first = list(islice(names, most + 1))
    return ", ".join(first[:most]) + " and others" * (len(first) > most)
