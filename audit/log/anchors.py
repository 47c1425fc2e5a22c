"""Verifier keys and checkpoints that were kept elsewhere, as people save and paste them."""

from pathlib import Path

from charset_normalizer import from_bytes

from housebook.audit.log.notes import MAX_NOTE_BYTES, Head, Verifier
from housebook.engine.errors import Refusal, message_of
from housebook.engine.hints import Hint, Hinted


def key_from(text: str, source: str = "The key") -> Verifier:
    try:
        return Verifier.parse(_tidied(text))
    except Refusal as refusal:
        raise Refusal(refusal.code, Hinted(f"{source}: ", message_of(refusal), ".")) from None


def checkpoint_from(text: str, source: str = "A checkpoint") -> str:
    """The note, known to be a checkpoint. Whose it is remains to be checked."""
    try:
        note = _tidied(text) + "\n"
        Head.in_note(note)
    except Refusal as refusal:
        raise Refusal(
            refusal.code, Hinted(f"{source}: ", message_of(refusal), ". ", Hint.CHECKPOINT_FORM)
        ) from None
    return note


def read_key(path: Path) -> Verifier:
    return key_from(_text(path), str(path))


def read_checkpoint(path: Path) -> str:
    return checkpoint_from(_text(path), str(path))


def _text(path: Path) -> str:
    with path.open("rb") as file:
        raw = file.read(MAX_NOTE_BYTES + 1)
    if len(raw) > MAX_NOTE_BYTES:
        limit = f"{MAX_NOTE_BYTES // 1024} KiB"
        raise Refusal("file_too_large", f"{path} is over the limit of {limit} for a key or a checkpoint.")
    # The one character outside ASCII is the dash before a signature, which a Windows editor may recode.
    return str(from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best() or "")


def _tidied(text: str) -> str:
    if "housebook_private" in text:
        raise Refusal("bad_key", Hinted("it holds private keys. Give the public one, ", Hint.PUBLIC_KEY))
    return "\n".join(line.strip() for line in text.strip().splitlines())
