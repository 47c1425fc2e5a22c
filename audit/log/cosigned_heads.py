"""The heads that witnesses cosigned, in a small file beside the log.

A table would do for a new log only, since `verify` holds each layout to its schema. The file needs no
protection of its own: whoever reads it checks each signature, and to lose it only takes evidence away.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, NamedTuple, Self

import msgspec
from msgspec import Meta, Struct

from housebook.audit.log.access import beside, path_of
from housebook.audit.log.files import staged
from housebook.audit.log.notes import Head, Signature, Verifier, join_note, open_checkpoint, split_note
from housebook.audit.log.reader import Log
from housebook.engine.errors import Damage, Refusal

ENDING = ".cosigned"

MAX_COSIGNED_HEADS = 40  # of one log
MAX_COSIGNED_BYTES = 4 * 2**20


class _File(Struct):
    cosigned_heads: Annotated[list[str], Meta(max_length=100 * MAX_COSIGNED_HEADS)]


class CosignedHead(NamedTuple):
    """A checkpoint and its signatures, none of them checked."""

    head: Head
    text: str
    signatures: tuple[Signature, ...]

    @classmethod
    def parse(cls, note: str) -> Self:
        text, signatures = split_note(note)
        return cls(Head.parse(text), text, tuple(signatures))

    @property
    def note(self) -> str:
        return join_note(self.text, self.signatures)

    @property
    def cosigners(self) -> set[tuple[str, bytes]]:
        return {signature.signer for signature in self.signatures if signature.name != self.head.origin}

    def is_signed_by(self, key: Verifier) -> bool:
        try:
            open_checkpoint(self.note, key)
        except Refusal:
            return False
        return True


def file_of(log: Path) -> Path:
    return beside(log, ENDING)


def load(log: Path) -> list[CosignedHead]:
    """The largest first. Load them before opening a log that is in use, so that none is ahead of it."""
    if not os.path.lexists(path := file_of(log)):  # also if the log's name is too long to add to
        return []
    try:
        with path.open("rb") as file:
            content = file.read(MAX_COSIGNED_BYTES + 1)
        if len(content) > MAX_COSIGNED_BYTES:
            raise ValueError(f"it is over {MAX_COSIGNED_BYTES // 2**20} MiB")
        notes = msgspec.json.decode(content, type=_File).cosigned_heads
        return sorted(map(CosignedHead.parse, notes), key=lambda kept: -kept.head.size)
    except (OSError, ValueError, RecursionError, msgspec.DecodeError, Refusal) as error:
        message = f"{path} cannot be read, so its cosignatures are not used: {str(error)[:200]}."
        raise Damage("cosignatures_damaged", message) from error


def load_if_sound(log: Path) -> list[CosignedHead]:
    """For work that must go on without them. `verify --policy` reports a damaged file."""
    try:
        return load(log)
    except Damage:
        return []


def of_log(log: Log, heads: Iterable[CosignedHead]) -> list[CosignedHead]:
    """Those that this log signed, and still extends."""
    return [
        kept
        for kept in heads
        if kept.is_signed_by(log.verifier) and log.root_at(kept.head.size) == kept.head.root
    ]


def latest(log: Log) -> CosignedHead:
    heads = of_log(log, load(path_of(log.db)))
    if not heads:
        raise Refusal("not_witnessed", "No witness has cosigned a head of this log yet.")
    return heads[0]


def covering(log: Log, seq: int) -> CosignedHead | None:
    """Of the heads that cover an entry, the one with the most cosignatures, and then the latest."""
    heads = [kept for kept in of_log(log, load_if_sound(path_of(log.db))) if kept.head.size > seq]
    return max(heads, key=lambda kept: len(kept.cosigners), default=None)


def keep(log: Path, notes: Iterable[str]) -> None:
    """Add to the file. A damaged one is set aside, so that cosigning goes on."""
    try:
        before = load(log)
    except Damage as damage:
        if isinstance(damage.__cause__, OSError):  # which may pass, and says nothing against the file
            raise
        before = []
        file_of(log).replace(beside(log, f"{ENDING}.damaged"))
    if (after := worth_keeping([*before, *map(CosignedHead.parse, notes)])) != before:
        save(log, after)


def save(log: Path, heads: Iterable[CosignedHead]) -> None:
    """In place of any that were there."""
    if notes := [kept.note for kept in heads]:
        with staged(file_of(log), replace=True) as draft:
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(_File(notes))) + b"\n")
    elif os.path.lexists(file_of(log)):
        file_of(log).unlink()


def worth_keeping(heads: Iterable[CosignedHead]) -> list[CosignedHead]:
    """The largest first. A head goes once all of its witnesses have cosigned each of two larger heads.

    So whatever policy a reader has, the largest head that met it is still here. The second is for a reader
    whose view of the log is a moment old.
    """
    merged: dict[str, CosignedHead] = {}
    for new in heads:
        known = merged.get(new.text, new).signatures
        latest = {signature.signer: signature for signature in (*known, *new.signatures)}
        merged[new.text] = new._replace(signatures=tuple(latest.values()))
    by_log: dict[str, list[CosignedHead]] = defaultdict(list)
    for new in sorted(merged.values(), key=lambda kept: -kept.head.size):
        kept, cosigners = by_log[new.head.origin], new.cosigners
        if cosigners and sum(it.head.size > new.head.size and it.cosigners >= cosigners for it in kept) < 2:
            kept.append(new)
        if len(kept) > MAX_COSIGNED_HEADS:
            kept.remove(min(reversed(kept[1:]), key=lambda it: len(it.cosigners)))
    return sorted((it for kept in by_log.values() for it in kept), key=lambda it: -it.head.size)
