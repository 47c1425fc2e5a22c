"""What a backup did."""

from pathlib import Path
from typing import Annotated, TypedDict

from msgspec import Meta

from housebook.audit.verification.verdict import Verdict


class BackupReply(TypedDict):
    name: Annotated[str, Meta(description="The copy's name in the service's backup folder.")]
    origin: str | None
    entries: int
    root: Annotated[str | None, Meta(description="Of the copy's signed head, in hex.")]


def backup_json(verdict: Verdict) -> BackupReply:
    name = Path(verdict.log or "").name
    return {"name": name, "origin": verdict.origin, "entries": verdict.entries, "root": verdict.root}
