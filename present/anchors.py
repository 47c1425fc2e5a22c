"""A log's verifier key and signed head, as they are handed over."""

from typing import Any

from housebook.audit import snapshots
from housebook.audit.log import Log
from housebook.audit.notes import Verifier


def key_json(verifier: Verifier) -> dict[str, str]:
    return {"key": str(verifier), "origin": verifier.name, "fingerprint": verifier.fingerprint}


def checkpoint_json(log: Log) -> dict[str, Any]:
    snapshots.current(log)  # an altered tail must not pass unremarked into the day's anchor
    return {"checkpoint": log.note, "origin": log.head.origin, "entries": log.head.size}
