"""A log's verifier key and signed head, as they are handed over."""

from typing import TypedDict

from housebook.audit.log.notes import Head, Verifier


class KeyReply(TypedDict):
    key: str
    origin: str
    fingerprint: str


class CheckpointReply(TypedDict):
    checkpoint: str
    origin: str
    entries: int


def key_json(verifier: Verifier) -> KeyReply:
    return {"key": str(verifier), "origin": verifier.name, "fingerprint": verifier.fingerprint}


def checkpoint_json(note: str, head: Head) -> CheckpointReply:
    return {"checkpoint": note, "origin": head.origin, "entries": head.size}
