"""Counts in English. What a player reads is translated by `words.py` instead."""


def counted(number: int, thing: str, things: str | None = None) -> str:
    return f"{number:,} {thing if number == 1 else things or thing + 's'}"
