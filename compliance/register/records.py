"""What the register holds, and how it is written as JSON."""

import json
from collections.abc import Iterable
from hashlib import sha256
from typing import Any, Self

import msgspec
from msgspec import Struct

from housebook.audit.log.times import Period
from housebook.compliance.profile import Profile
from housebook.compliance.result import SignOff, Status
from housebook.engine.hints import Hint, Hinted

RESULT, PACK = "json", "zip"  # how the names of a record's files end


class ProfileId(Struct, frozen=True):
    name: str
    title: str
    file_digest: str | None  # None if shipped. An operator's own file never stands in for another

    @classmethod
    def of(cls, profile: Profile) -> Self:
        digest = None if profile.shipped else sha256(profile.text.encode()).hexdigest()
        return cls(profile.name, profile.title[:200], digest)

    @property
    def label(self) -> str:
        return self.name if self.file_digest is None else f"own:{self.name}"


class CheckedLog(Struct, frozen=True):
    """A log, and the signed head at which it was verified."""

    origin: str
    entries: int
    root: str | None
    ok: bool


class Concern(Struct, frozen=True):
    """A check of a profile that failed or warned."""

    id: str
    status: Status
    title: str
    evidence: str
    next_step: str


class Record(Struct, frozen=True, kw_only=True, tag_field="kind"):
    id: int = 0
    previous: str = ""  # the SHA-256 of the record before
    head_was_missing: bool = False  # so records may have been removed just before this one
    files: dict[str, str] = {}  # their SHA-256, by the ending of their names
    time: str
    by: str


class Verification(Record, frozen=True, kw_only=True, tag="verify"):
    ok: bool
    verified: bool
    logs: list[CheckedLog]  # the newest last
    rounds: int
    anchors: frozenset[str]  # digests of the keys, checkpoints and policy that it was held to
    unsound_files: frozenset[str] = frozenset()  # the whole paths of those that did not verify
    answers_for: frozenset[str] = frozenset()  # the files that it read, and unsound ones that had gone

    def is_held_to_as_much_as(self, other: "Verification") -> bool:
        """Sound logs count too, since a fault at a rollover shows only beside the log on its other side.

        A sound copy says nothing of a damaged file that is still in its place.
        """
        as_many = {log.origin for log in self.logs} >= {log.origin for log in other.logs}
        return as_many and self.anchors >= other.anchors and self.answers_for >= other.unsound_files

    def verifies_as_much_as(self, failed: "Verification") -> bool:
        """A backup that ends before the log that failed says nothing of the rest."""
        unsound = [log for log in failed.logs if not log.ok]
        return self.is_held_to_as_much_as(failed) and self.reads_as_far_as(unsound)

    def reads_as_far_as(self, others: Iterable[CheckedLog]) -> bool:
        return all(
            any(log.origin == other.origin and log.entries >= other.entries for log in self.logs)
            for other in others
        )


class ComplianceCheck(Verification, frozen=True, kw_only=True, tag="comply"):
    """It verifies the log on the way. `ok` is of the profile, and `verified` of the log."""

    profile: ProfileId
    period: Period
    counts: dict[Status, int]
    concerns: list[Concern]

    def checks_as_much_as(self, failed: "ComplianceCheck") -> bool:
        same = self.profile.name == failed.profile.name
        same = same and self.profile.file_digest == failed.profile.file_digest
        return same and self.is_held_to_as_much_as(failed) and self.period.covers(failed.period)


class SignedOff(Record, frozen=True, kw_only=True, tag="sign_off"):
    check: int
    signed: SignOff
    request_id: str | None = None


class Acknowledged(Record, frozen=True, kw_only=True, tag="acknowledgement"):
    """A manager's answer to a failed check, or with no `check`, to damage in the register."""

    check: int | None
    damage: list[str] = []  # digests of the messages
    reason: str
    request_id: str | None = None


AnyRecord = Verification | ComplianceCheck | SignedOff | Acknowledged


def digests(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(sha256(text.encode(errors="replace")).hexdigest()[:32] for text in texts)


def to_json(value: object) -> str:
    """One line of ASCII. A message keeps its hints, so that each front end can still word them."""
    return json.dumps(msgspec.to_builtins(value, enc_hook=_with_hints, str_keys=True, order="deterministic"))


def from_json(text: str | bytes, kind: Any) -> Any:
    return msgspec.convert(json.loads(text, object_hook=_as_hinted), kind, str_keys=True)


def _with_hints(message: Hinted) -> dict[str, object]:
    parts = [[part.name] if isinstance(part, Hint) else part for part in message.parts]
    return {"$text": str(message), "parts": parts, "values": message.values}


def _as_hinted(found: dict[str, Any]) -> object:
    if "$text" not in found:
        return found
    try:
        parts = [part if isinstance(part, str) else Hint[part[0]] for part in found["parts"]]
        return Hinted(*parts, **found["values"])
    except KeyError:  # a hint of another release
        return found["$text"]
