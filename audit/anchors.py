"""Verifier keys and checkpoints that were kept elsewhere, read from files as people save them."""

import json
from pathlib import Path

from housebook.audit.notes import MOST_NOTE_BYTES, Head, Verifier, split_note
from housebook.engine.errors import Refusal


def _text(path: Path) -> str:
    with path.open("rb") as file:
        raw = file.read(4 * MOST_NOTE_BYTES)
    if b"housebook_private" in raw:
        raise Refusal("bad_key", "it holds private keys. Give the public one, which `housebook key` prints")
    lines = raw.decode(json.detect_encoding(raw), errors="replace").strip().splitlines()
    return "\n".join(line.strip() for line in lines)


def read_key(path: Path) -> Verifier:
    try:
        return Verifier.parse(_text(path))
    except Refusal as refusal:
        raise Refusal(refusal.code, f"{path}: {refusal}.") from None


def read_checkpoint(path: Path) -> str:
    """The note, known to be a checkpoint. Whose it is remains to be checked."""
    try:
        note = _text(path) + "\n"
        Head.parse(split_note(note)[0])
    except Refusal as refusal:
        raise Refusal(
            refusal.code, f"{path}: {refusal}. Use a file that `housebook checkpoint` wrote."
        ) from None
    return note
