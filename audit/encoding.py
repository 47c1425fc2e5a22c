"""Entries as canonical JSON (RFC 8785, without floats), and back. Each entry has one spelling."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

import msgspec

from housebook.audit.entries import FORMAT, KINDS, AnyEntry, ChangeProposed, Entry, LogCarried
from housebook.engine.errors import Refusal
from housebook.engine.rules import SEMANTICS, canonical_json

MOST_ENTRY_BYTES = 8 * 2**20

_decode = msgspec.json.Decoder(AnyEntry).decode
_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")
_WITH_MORE_TIMES = frozenset({ChangeProposed, LogCarried})


def decode(text: bytes) -> AnyEntry:
    """Read an entry that is spelled exactly as `encode` would spell it."""
    entry = _valid(text)
    if canonical_json(entry) != text:
        raise Refusal("not_canonical", "its JSON is not canonical, so two readers could disagree on it")
    return entry


def decode_all(texts: Sequence[bytes]) -> list[AnyEntry] | None:
    """`decode` for many at once, each step over all of them. None if it would refuse any one."""
    try:
        entries: list[AnyEntry] = (
            list(map(_decode, texts)) if max(map(len, texts)) <= MOST_ENTRY_BYTES else []
        )
        for time in {entry.time for entry in entries}:
            datetime.fromisoformat(time)
        if not _WITH_MORE_TIMES.isdisjoint(map(type, entries)):
            for entry in entries:
                _check_times(entry)
    except (ValueError, RecursionError):
        return None
    has_nul = b"\\" in b"".join(texts) and any(map(_NUL.search, texts))
    return entries if list(map(canonical_json, entries)) == list(texts) and not has_nul else None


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
    if len(text) > MOST_ENTRY_BYTES:
        raise Refusal("unreadable_entry", f"it is over the limit of {MOST_ENTRY_BYTES} bytes")
    try:
        entry: AnyEntry = _decode(text)
        datetime.fromisoformat(entry.time)
        if type(entry) in _WITH_MORE_TIMES:
            _check_times(entry)
    except (ValueError, RecursionError) as error:
        raise Refusal("unreadable_entry", str(error)[:300]) from None
    if b"\\" in text and _NUL.search(text):
        raise Refusal("unreadable_entry", "it holds a NUL character")
    return entry


def _check_times(entry: Entry) -> None:
    """A time's pattern lets 30 February through."""
    for time in _times_within(entry):
        datetime.fromisoformat(time)


def _times_within(entry: Entry) -> Iterator[str]:
    if isinstance(entry, ChangeProposed) and entry.at:
        yield entry.at
    elif isinstance(entry, LogCarried):
        yield from (started.time for started in entry.left_open)
        yield from (table.tenure.since for table in entry.carried.tables.values())
        for change in entry.carried.changes.values():
            yield from (step.time for step in (change.proposal, change.approval) if step)
            yield from _times_within(change.proposal)


def loosely(text: bytes) -> dict[str, Any]:
    """Whatever can be made of an entry that `decode` refused, to say where it belongs."""
    try:
        return msgspec.json.decode(text.decode(errors="replace"), type=dict[str, Any])
    except (ValueError, RecursionError):
        return {}


def is_newer(text: bytes) -> bool:
    """Whether this looks like the work of a later version, which may be right where we cannot tell."""
    fields = loosely(text)
    document = fields.get("document")
    versions = (
        (fields.get("v"), 1),
        (fields.get("format"), FORMAT),
        (document.get("semantics") if isinstance(document, dict) else None, SEMANTICS),
    )
    kind = fields.get("kind")
    unknown_kind = isinstance(kind, str) and kind not in KINDS.values()
    return unknown_kind or any(type(found) is int and found > known for found, known in versions)


def schemas() -> dict[str, Any]:
    """The published JSON Schema: one definition for each kind of entry."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(AnyEntry)}
