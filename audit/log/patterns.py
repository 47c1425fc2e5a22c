"""What decoding an entry leaves unchecked: that each time exists, and the fields that are matched in bulk."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from functools import cache
from typing import Any, get_type_hints

from msgspec import Struct

from housebook.audit.log.entries import AnyEntry, RoundDecided, RoundSettled, RoundStarted, Time
from housebook.audit.log.entries.base import HEX, ROUND_ID, TIME, BulkHex, BulkRoundId, BulkTime

_PATTERNS: list[tuple[Any, str]] = [(Time, TIME), (BulkTime, TIME), (BulkHex, HEX), (BulkRoundId, ROUND_ID)]
_NOUNS = {TIME: "a time in UTC", HEX: "64 hexadecimal digits", ROUND_ID: "a round's id"}
_LINES = {pattern: re.compile(f"(?:{pattern}\n)*+").fullmatch for pattern in _NOUNS}


def check_patterns(entries: Sequence[AnyEntry]) -> None:
    """Raises ValueError, as decoding does."""
    times: list[str] = []
    hashes: list[str] = []
    round_ids: list[str] = []
    found = {TIME: times, HEX: hashes, ROUND_ID: round_ids}
    for entry in entries:
        times.append(entry.time)
        if entry.request:
            hashes.append(entry.request.digest)
        # Most of a log, so their fields are spelled out for speed.
        if type(entry) is RoundStarted:
            round_ids.append(entry.round)
            if entry.commitment is not None:
                hashes.append(entry.commitment)
            if entry.by_hand:
                times.append(entry.by_hand.dealt_at)
        elif type(entry) is RoundSettled:
            if entry.seed is not None:
                hashes.append(entry.seed)
        elif type(entry) is not RoundDecided:
            for pattern, text in _within(entry):
                found[pattern].append(text)
    for pattern, texts in found.items():
        if texts and not _all_match(pattern, texts):
            wrong = next(text for text in texts if not _all_match(pattern, [text]))
            raise ValueError(f"{wrong[:80]!r} is not {_NOUNS[pattern]}")
    for time in times:  # the pattern lets 30 February through
        datetime.fromisoformat(time)


def _all_match(pattern: str, texts: Collection[str]) -> bool:
    lines = "\n".join(texts) + "\n"
    return lines.count("\n") == len(texts) and _LINES[pattern](lines) is not None


def _within(value: object) -> Iterator[tuple[str, str]]:
    """Each text that has one of the patterns, at any depth, after its pattern."""
    if isinstance(value, Struct):
        patterns = _patterns_of(type(value))
        for name in value.__struct_fields__:
            if (part := getattr(value, name)) is not None:
                yield from [(patterns[name], part)] if name in patterns else _within(part)
    elif isinstance(value, dict | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _within(part)


@cache
def _patterns_of(record: type) -> dict[str, str]:
    hints = get_type_hints(record, include_extras=True)
    return {
        name: pattern
        for name, hint in hints.items()
        for kind, pattern in _PATTERNS
        if hint in (kind, kind | None)
    }
