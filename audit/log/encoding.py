"""Entries as canonical JSON (RFC 8785, without floats), and back. Each entry has one spelling."""

import re
from collections.abc import Sequence
from typing import Any

import msgspec

from housebook.audit.log.entries import (
    KINDS,
    AnyEntry,
    Entry,
    LogCarried,
    LogUpgraded,
    RoundDecided,
    RoundSettled,
    RoundStarted,
    RulesStored,
)
from housebook.audit.log.layouts import newest_layout
from housebook.audit.log.patterns import check_patterns
from housebook.audit.log.versions import (
    FORMAT_1_ENTRY_BYTES,
    RELEASED_FORMAT,
    has_newer_semantics,
    knows_format,
)
from housebook.engine.errors import Refusal
from housebook.engine.rules import canonical_json, canonical_lines

MAX_ENTRY_BYTES = FORMAT_1_ENTRY_BYTES
# Release 1.0 can fetch a row of up to 64 MiB. It would take a larger one for damage, not for a newer format.
MAX_CARRIED_BYTES = 63 * 2**20

_decode = msgspec.json.Decoder(AnyEntry).decode
_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")
_CARRIED = re.compile(rb'\{"by":"[^"]*","carried":')
# Most of a log. They hold neither rules nor a layout.
_OF_ROUNDS = frozenset({RoundStarted, RoundDecided, RoundSettled})


def decode(text: bytes) -> AnyEntry:
    """Read an entry that is spelled exactly as `encode` would spell it."""
    entry = _valid(text)
    if canonical_json(entry) != text:
        raise Refusal("not_canonical", "its JSON is not canonical, so two readers could disagree on it")
    return entry


def decode_all(texts: Sequence[bytes]) -> list[AnyEntry] | None:
    """`decode` for many at once, each step over all of them. None if it would refuse any one."""
    try:
        entries: list[AnyEntry] = list(map(_decode, texts)) if max(map(len, texts)) <= MAX_ENTRY_BYTES else []
        check_patterns(entries)
    except (ValueError, RecursionError):
        return None
    unusual = [it for it in entries if type(it) not in _OF_ROUNDS or it.v > RELEASED_FORMAT]
    if any(map(_is_beyond_us, unusual)):
        return None
    lines = b"\n".join([*texts, b""])  # canonical JSON has no line break, so each text must match its own
    has_nul = b"\\" in lines and any(map(_NUL.search, texts))
    return entries if canonical_lines(entries) == lines and not has_nul else None


def encode(entry: Entry) -> bytes:
    """Spell an entry, refusing one that `decode` would not accept."""
    try:
        text = canonical_json(entry)
        _valid(text)
    except (UnicodeEncodeError, TypeError) as error:
        raise Refusal("bad_value", f"That cannot be logged: {error}.") from None
    except Refusal as refusal:
        raise Refusal("bad_value", f"That cannot be logged: {refusal}.") from None
    return text


def _valid(text: bytes) -> AnyEntry:
    if len(text) > MAX_ENTRY_BYTES:
        limit = MAX_CARRIED_BYTES if _CARRIED.match(text) else MAX_ENTRY_BYTES
        if len(text) > limit:
            raise Refusal("unreadable_entry", f"it is over the limit of {limit} bytes")
    try:
        entry: AnyEntry = _decode(text)
        check_patterns((entry,))
        if (type(entry) not in _OF_ROUNDS or entry.v > RELEASED_FORMAT) and _is_beyond_us(entry):
            raise ValueError("it needs a later version of Housebook")
    except (ValueError, RecursionError) as error:
        raise Refusal("unreadable_entry", str(error)[:300]) from None
    if b"\\" in text and _NUL.search(text):
        raise Refusal("unreadable_entry", "it holds a NUL character")
    return entry


def _is_beyond_us(entry: Entry) -> bool:
    """Of an entry that has the shape of one of ours."""
    held = [entry.document] if isinstance(entry, RulesStored) else []
    held += entry.carried.rules.values() if isinstance(entry, LogCarried) else ()
    layout = entry.layout if isinstance(entry, LogUpgraded) else 1
    return not knows_format(entry.v) or layout > newest_layout() or any(map(has_newer_semantics, held))


def loosely(text: bytes) -> dict[str, Any]:
    """Whatever can be made of an entry that `decode` refused, to say where it belongs."""
    try:
        return msgspec.json.decode(text.decode(errors="replace"), type=dict[str, Any])
    except (ValueError, RecursionError):
        return {}


def is_newer(text: bytes) -> bool:
    """Whether an entry that `decode` refused looks like the work of a later version, which may be right."""
    fields = loosely(text)
    if any(type(number) is int and number > RELEASED_FORMAT for number in map(fields.get, ("v", "format"))):
        return True
    if isinstance(kind := fields.get("kind"), str) and kind not in KINDS.values():
        return True
    try:
        return _is_beyond_us(_decode(text))
    except (ValueError, RecursionError):
        return False
