"""Keeping a check, signing one off, and answering a failure."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from housebook.audit.log import times
from housebook.audit.log.findings import Finding
from housebook.audit.log.notes import Signer
from housebook.audit.log.times import Period
from housebook.audit.verification.verdict import Verdict
from housebook.compliance.register.files import RegisterFiles, RegisterHead, digest_of, signed
from housebook.compliance.register.records import (
    PACK,
    RESULT,
    Acknowledged,
    AnyRecord,
    CheckedLog,
    ComplianceCheck,
    Concern,
    ProfileId,
    SignedOff,
    Verification,
    digests,
    from_json,
    to_json,
)
from housebook.compliance.register.standing import Standing
from housebook.compliance.result import STATUSES, Compliance, SignOff
from housebook.engine.errors import Damage, Refusal

R = TypeVar("R", Verification, ComplianceCheck, SignedOff, Acknowledged)
Run = TypeVar("Run", bound=Verification)
Said = TypeVar("Said", SignedOff, Acknowledged)

_LONG_TEXT = 1000  # characters. A record only sums up, and its result has the whole
_MAX_DAMAGE_ANSWERED = 1000  # messages in one record, which must fit a signed note


class Register:
    """Any number of threads may share it. `standing`, `damage` and `trouble` are only memory."""

    def __init__(self, files: RegisterFiles, signer: Callable[[], Signer]) -> None:
        self.files, self._signer = files, signer
        self.standing = Standing()
        self.damage: list[str] = []
        self.trouble: str | None = None  # why the newest checks are not on disk yet
        self.head, self._head_is_missing = RegisterHead(), False
        self._unwritten: dict[int, tuple[bytes, dict[str, bytes]]] = {}
        self._turn = threading.RLock()
        self._heads_seen: list[bytes] = []
        self.audit(hash_files=False)

    def audit(self, *, hash_files: bool = True) -> None:
        """Read it all again. A record that was known here is not forgotten because its file has gone."""
        with self._turn:
            if self._unwritten:
                return
            try:
                found = self.files.read(
                    RegisterHead() if self._head_is_missing else self.head, hash_files=hash_files
                )
            except OSError as error:
                self.damage = [f"{self.files.folder.name} cannot be read: {error.strerror}."]
                return
            standing = Standing()
            for _, record in sorted(({it.id: it for it in found.records} | self.standing.records).items()):
                standing.add(record)
            self.standing, self.damage = standing, found.damage
            self.head, self._head_is_missing = found.head, found.head_is_missing

    def catch_up(self) -> None:
        """With what another process has kept, as a command does that is given a backup."""
        with self._turn, suppress(OSError):
            if (heads := self.files.head_notes()) != self._heads_seen:
                if (self.files.signed_head() or RegisterHead()) > self.head:
                    self.audit(hash_files=False)
                self._heads_seen = heads

    def confirm(self, records: Sequence[AnyRecord]) -> None:
        """For a list, whose cost must not grow with the register while that is sound."""
        with suppress(OSError):
            if all(map(self.files.holds, records)):
                return
        self.audit()

    @property
    def unacknowledged_damage(self) -> list[str]:
        return [it for it in self.damage if not digests([it]) <= self.standing.acknowledged_damage]

    def check(self, id: int) -> Verification:
        if not isinstance(record := self.standing.records.get(id), Verification):
            more = " The register is damaged, and may have lost it." * bool(self.damage)
            raise Refusal("no_such_check", f"There is no kept check {id}.{more}")
        return record

    def content(self, record: AnyRecord, ending: str) -> bytes:
        if ending not in record.files:
            raise Refusal("no_pack", f"Check {record.id} has no pack. {_why_no_pack(record)}")
        if held := self._unwritten.get(record.id):
            return held[1][ending]
        try:
            return self.files.content(record, ending)
        except Damage as damage:
            self.damage = list(dict.fromkeys([*self.damage, damage.message]))
            raise

    def result(self, record: ComplianceCheck) -> Compliance:
        result: Compliance = from_json(self.content(record, RESULT), Compliance)
        return result

    def verdicts(self, record: Verification) -> list[Verdict]:
        if isinstance(record, ComplianceCheck):
            return [self.result(record).verdict]
        verdicts: list[Verdict] = from_json(self.content(record, RESULT), list[Verdict])
        return verdicts

    def findings(self, failed: Verification) -> list[Finding]:
        """Never none, so that removing a result's file does not lift its failure."""
        try:
            return [finding for verdict in self.verdicts(failed) for finding in verdict.findings]
        except Damage as damage:
            return [Finding(damage.code, None, None, damage.message)]

    def failures_after(self, anchors: Iterable[str], verdicts: Sequence[Verdict]) -> list[Verification]:
        """The failed verifications that one with these verdicts would leave standing."""
        logs = [CheckedLog(it.origin or "", it.entries, it.root, it.ok) for it in verdicts]
        ok = all(it.ok for it in verdicts)
        run = Verification(time="", by="", ok=ok, verified=ok, logs=logs, rounds=0, anchors=digests(anchors))
        run = self._with_files(run, verdicts)
        return [it for it in self.standing.failed_verifications if not (ok and run.verifies_as_much_as(it))]

    def keep_verification(
        self, by: str, began: str, anchors: Iterable[str], verdicts: Sequence[Verdict]
    ) -> Verification:
        ok, rounds = all(it.ok for it in verdicts), sum(it.rounds for it in verdicts)
        logs = self._logs(verdicts)
        record = Verification(
            time=began, by=by, ok=ok, verified=ok, logs=logs, rounds=rounds, anchors=digests(anchors)
        )
        return self._append(self._with_files(record, verdicts), {RESULT: to_json(list(verdicts)).encode()})

    def keep_compliance_check(
        self, by: str, began: str, anchors: Iterable[str], result: Compliance, pack: bytes | None
    ) -> ComplianceCheck:
        concerns = [
            Concern(it.requirement.id, it.answer.status, it.requirement.title, evidence, it.answer.next_step)
            for it in result.checks
            if it.answer.status == "fail" or (it.answer.status == "warn" and it.answer.measured)
            for evidence in [_shortened(it.answer.evidence)]
        ]
        record = ComplianceCheck(
            time=began,
            by=by,
            ok=result.ok,
            verified=result.verdict.ok,
            logs=self._logs(result.verdicts or [result.verdict]),
            rounds=result.verdict.rounds,
            anchors=digests(anchors),
            profile=ProfileId.of(result.profile),
            period=result.period,
            counts={status: result.count(status) for status in STATUSES},
            concerns=concerns,
        )
        record = self._with_files(record, result.verdicts or [result.verdict])
        return self._append(record, {RESULT: to_json(result).encode()} | ({PACK: pack} if pack else {}))

    def _with_files(self, run: Run, verdicts: Sequence[Verdict]) -> Run:
        files = {os.path.realpath(it.log): it.ok for it in verdicts if it.log}
        failures = (*self.standing.failed_verifications, *self.standing.failed_checks)
        gone = {path for failed in failures for path in failed.unsound_files if not os.path.lexists(path)}
        unsound = frozenset(path for path, ok in files.items() if not ok)
        return replace(run, unsound_files=unsound, answers_for=frozenset({*files, *gone}))

    def _logs(self, verdicts: Sequence[Verdict]) -> list[CheckedLog]:
        """A log too damaged to name itself is the one whose key is at hand, or else one that is lacking."""
        own, named = self._signer().verifier.name, {None, *(it.origin for it in verdicts)}
        lacking = next((it for it in (own, *(it.follows for it in verdicts)) if it not in named), None) or own
        logs = [CheckedLog(it.origin or lacking, it.entries, it.root, it.ok) for it in verdicts if it.log]
        followed = {it.follows for it in verdicts}
        return sorted(logs, key=lambda log: (log.origin not in followed, log.origin == own))

    def sign_off(
        self, by: str, check: int, requirement: str, note: str, period: Period | None, request_id: str | None
    ) -> SignedOff:
        """For the profile of a kept check, and by default its period. It stops at the signing."""
        run, now = self.check(check), times.now()
        if not isinstance(run, ComplianceCheck):
            raise Refusal("not_manual", f"Check {check} is a verification, and has nothing to sign off.")
        profile = self.result(run).profile
        manual = {it.id: (it, it.how) for it in profile.requirements if it.how}
        if requirement not in manual:
            message = f"{requirement[:40]!r} is not a manual check of {profile.name}."
            raise Refusal("not_manual", f"{message} Those are: {', '.join(manual) or 'none'}.")
        (item, how), (start, end) = manual[requirement], period or run.period
        with self._turn:
            earlier = self.standing.requests.get(request_id or "")
            now = earlier.time if earlier else now
            if start and start >= now:
                raise Refusal("bad_period", "That period has not begun, so it cannot be signed off.")
            period = Period(start, min(end or now, now))
            what = SignOff(
                profile.name, profile.shipped, item.id, item.title, item.clause, how, period, by, now, note
            )
            return self._once(SignedOff(time=now, by=by, check=check, signed=what, request_id=request_id))

    def acknowledge(self, by: str, check: int | None, reason: str, request_id: str | None) -> Acknowledged:
        """Without a `check`, of the damage that the register has now."""
        with self._turn:
            self.audit()
            earlier = self.standing.requests.get(request_id or "")
            if isinstance(earlier, Acknowledged):
                now, damage = earlier.time, earlier.damage
            elif check is not None:
                if not self.standing.stands(self.check(check).id):
                    raise Refusal("nothing_to_acknowledge", f"Check {check} is no failure that still stands.")
                now, damage = times.now(), []
            else:
                if not self.unacknowledged_damage:
                    raise Refusal("nothing_to_acknowledge", "The register has no damage that is unanswered.")
                now, damage = times.now(), sorted(digests(self.unacknowledged_damage[:_MAX_DAMAGE_ANSWERED]))
            return self._once(
                Acknowledged(
                    time=now, by=by, check=check, damage=damage, reason=reason, request_id=request_id
                )
            )

    def _once(self, record: Said) -> Said:
        """A person's word is acknowledged only once it is on disk, and a retry gets the first answer."""
        earlier = self.standing.requests.get(record.request_id or "")
        if earlier is None:
            return self._append(record, {}, may_wait=False)
        again = replace(record, id=earlier.id, previous=earlier.previous)
        if again != replace(earlier, head_was_missing=False):
            message = f"The request id {record.request_id!r} was used for a different request."
            raise Refusal("request_conflict", message)
        return again

    def _append(self, record: R, contents: dict[str, bytes], *, may_wait: bool = True) -> R:
        """A check that cannot be written waits in memory, so that a full disk hides no failure."""
        with self._turn, self.files.locked():
            self.catch_up()
            record = replace(
                record,
                id=self.head.id + 1,
                previous=self.head.digest,
                head_was_missing=self._head_is_missing,
                files={ending: digest_of(content) for ending, content in contents.items()},
            )
            note = signed(record, self._signer())
            self._unwritten[record.id] = note, contents
            self.flush()
            if self.trouble and not may_wait:
                del self._unwritten[record.id]
                raise Refusal("write_failed", f"{self.trouble} Nothing was changed.")
            self.head, self._head_is_missing = RegisterHead(record.id, digest_of(note)), False
            self.standing.add(record)
            return record

    def flush(self) -> None:
        """Write what waits."""
        with self._turn:
            try:
                for id, (note, contents) in list(self._unwritten.items()):
                    self.files.write(id, note, contents, self._signer())
                    del self._unwritten[id]
                self.trouble = None
            except OSError as error:
                self.trouble = f"{self.files.folder} cannot be written: {error.strerror}."
            except Refusal as refusal:
                self.trouble = refusal.message

    def copy_to(self, parent: Path) -> None:
        with self._turn:
            records = [it for it in self.standing.records.values() if it.id not in self._unwritten]
            self.files.copy_to(parent, records)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONG_TEXT else f"{text[:_LONG_TEXT]}…"


def _why_no_pack(record: AnyRecord) -> str:
    return "It could not be made." if isinstance(record, ComplianceCheck) else "It is a verification."
