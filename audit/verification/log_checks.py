"""Verifying one log: it is split at its snapshots, and each segment must end where the next one starts."""

import sqlite3
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path

from msgspec import Struct

from housebook.audit.controls import snapshots
from housebook.audit.controls.snapshots import Snapshot, StoredSnapshot
from housebook.audit.log import layout
from housebook.audit.log.entries import AdjustmentProposed
from housebook.audit.log.findings import Finding
from housebook.audit.log.notes import Head, Verifier, open_checkpoint
from housebook.audit.log.reader import Log, read
from housebook.audit.log.versions import newer_format
from housebook.audit.verification.file_checks import check_file
from housebook.audit.verification.log_result import LogResult
from housebook.audit.verification.segment_checks import check_segment, try_segment
from housebook.audit.verification.segments import CrossLogQuery, Segment, SegmentResult
from housebook.audit.verification.verdict import MAX_FINDINGS, Verdict
from housebook.audit.verification.workers import Workers
from housebook.engine.errors import Damage, Refusal
from housebook.engine.shuffle import commitment


class Job(Struct):
    path: Path
    keys: Sequence[Verifier]
    checkpoints: Sequence[str]
    query: CrossLogQuery
    workers: Workers
    max_in_flight: Callable[[], int]
    progress: Callable[[int, int], None]
    opened: Log | None = None  # a view of `path` to check, in place of a fresh one


def check_log(job: Job) -> LogResult:
    try:
        if job.opened:
            return _LogChecker(job.opened, job).run()
        return read(job.path, lambda log: _LogChecker(log, job).run())
    except Damage as damage:
        findings = [Finding(damage.code, None, None, damage.message)]
        return LogResult(job.path, Verdict(log=str(job.path), findings=findings))


class _LogChecker:
    def __init__(self, log: Log, job: Job) -> None:
        self.log, self.job, self.verdict, self.whole = log, job, Verdict(log=str(job.path)), SegmentResult()
        self.verifier = self.own_key()
        self.head = self.signed_head()
        self.kept = [head for note in job.checkpoints if (head := self.kept_head(note))]
        keys_hold = all(key == self.verifier for key in job.keys)
        self.anchors_hold = keys_hold and len(self.kept) == len(job.checkpoints)
        sizes = {head.size for head in (self.head, *self.kept) if head}
        self.query = CrossLogQuery(sizes | job.query.roots, job.query.handovers, job.query.shift_keys)
        last = log.db.execute("SELECT max(seq) FROM entries WHERE typeof(seq) = 'integer'").fetchone()[0]
        self.size = 0 if last is None else max(0, last + 1)

    def find(self, code: str, message: str, seq: int | None = None, round_id: str | None = None) -> None:
        """A finding on the log as a whole. Those of its entries cannot crowd it out."""
        if len(self.verdict.findings) < MAX_FINDINGS:
            self.verdict.findings.append(Finding(code, seq, round_id, message))
        else:
            self.whole.unlisted += 1

    def own_key(self) -> Verifier | None:
        try:
            own = self.log.verifier
        except Damage as damage:
            self.find(damage.code, damage.message, 0)
            return None
        self.verdict.origin, self.verdict.fingerprint = own.name, own.fingerprint
        self.verdict.key_checked = own in self.job.keys
        for given in self.job.keys:
            if given != own:
                self.find("wrong_key", f"The log names the key {own}, not the one given, {given}.", 0)
        return own

    def signed_head(self) -> Head | None:
        try:
            return self.log.head if self.verifier else None
        except Damage as damage:
            self.find(damage.code, damage.message)
            return None

    def kept_head(self, note: str) -> Head | None:
        try:
            return open_checkpoint(note, self.verifier) if self.verifier else None
        except Refusal as refusal:
            self.find("checkpoint_mismatch", f"A checkpoint does not belong to this log: {refusal}.")
            return None

    def run(self) -> LogResult:
        job, db = self.job, self.log.db
        about_keys = len(self.verdict.findings)  # those findings are listed before the entries' own
        # The longest task starts first, so that it is not left running alone at the end.
        file_findings = job.workers.submit(db, check_file)
        in_flight: deque[tuple[Segment, Callable[[], SegmentResult | None]]] = deque()
        for segment in self.segments():
            in_flight.append((segment, job.workers.submit(db, try_segment, segment)))
            while len(in_flight) >= job.max_in_flight():
                self.join(*in_flight.popleft())
        while in_flight:
            self.join(*in_flight.popleft())
        signed = self.check_head()
        self.check_checkpoints()
        if signed and self.whole.newer is not None and self.anchors_hold:
            raise newer_format(self.whole.newer)
        for finding in file_findings():
            self.find(finding.code, finding.message, finding.seq)
        return self.conclude(signed, about_keys)

    def segments(self) -> Iterator[Segment]:
        for start, expected in pairwise(chain([None], self.sound_snapshots(), [None])):
            segment = Segment(self.verifier, start, expected, self.size, self.query)
            segment.query = self.query.within(segment.first, segment.end)
            yield segment

    def sound_snapshots(self) -> Iterator[StoredSnapshot]:
        try:
            yield from filter(self.is_sound, snapshots.stored(self.log.db))
        except sqlite3.DatabaseError as error:
            self.find("file_damaged", f"The snapshots cannot be read: {error}.")

    def is_sound(self, stored: StoredSnapshot) -> bool:
        try:
            snapshot = stored.open(self.verifier) if self.verifier else None
        except Refusal as refusal:
            self.find("bad_snapshot", f"The snapshot after {stored.size} entries is not valid: {refusal}.")
            return False
        if snapshot and snapshot.size > self.size:
            message = f"A signed snapshot shows that the log once had {snapshot.size} entries."
            self.find("tail_cut", message, self.size)
            return False
        return snapshot is not None

    def join(self, segment: Segment, result: Callable[[], SegmentResult | None]) -> None:
        """A worker's result stands only if it began from the state that the segment before it reached."""
        db, reached = self.log.db, self.whole.reached
        part = None if reached else result()
        if part is None and self.whole.joins:
            part = check_segment(db, segment, reached)
        elif reached:
            part = try_segment(db, segment, reached)
        if part is None:
            message = (
                f"Entries {segment.first} to {segment.end - 1} cannot "
                "be checked from the snapshot before them."
            )
            part = SegmentResult(
                findings=[Finding("bad_snapshot", segment.first, None, message)], joins=False
            )
        self.merge(part)
        self.job.progress(segment.end, self.size)

    def merge(self, part: SegmentResult) -> None:
        whole = self.whole
        room = MAX_FINDINGS - len(whole.findings)
        whole.findings += part.findings[:room]
        whole.unlisted += part.unlisted + len(part.findings[room:])
        whole.warnings += part.warnings[: MAX_FINDINGS - len(whole.warnings)]
        whole.entries += part.entries
        whole.rounds += part.rounds
        whole.recorded_rounds += part.recorded_rounds
        whole.sequels += part.sequels
        whole.complaints += part.complaints
        whole.voids += part.voids
        whole.shifts += part.shifts
        whole.carried = whole.carried or part.carried
        whole.adjustments |= part.adjustments
        if whole.joins:  # what rests on a snapshot means nothing unless the entries led to it
            whole.roots |= part.roots
            whole.handovers |= part.handovers
        whole.joins &= part.joins
        whole.newer = part.newer if whole.newer is None else whole.newer
        whole.reached = part.reached

    def check_head(self) -> bool:
        """Whether the entries are exactly those that were signed."""
        head, whole = self.head, self.whole
        early = self.log.db.execute("SELECT 1 FROM entries WHERE seq < 0").fetchone()
        if early:
            self.find("unsigned_entries", "There are entries before entry 0.")
        if head is None:
            return False
        if self.size < head.size:
            message = f"The signed head covers {head.size} entries, but the log ends after {self.size}."
            self.find("tail_cut", message, self.size)
        elif whole.joins and whole.roots.get(head.size) != head.root:
            self.find("root_mismatch", "The entries do not have the root that the head was signed with.")
        if self.size > head.size:
            self.find("unsigned_entries", f"The signed head covers only {head.size} entries.", head.size)
        return whole.roots.get(head.size) == head.root and self.size == head.size and not early

    def check_checkpoints(self) -> None:
        for kept in self.kept:
            if self.whole.roots.get(kept.size) == kept.root:
                self.verdict.checkpoint_entries = max(self.verdict.checkpoint_entries, kept.size)
                continue
            self.anchors_hold = False
            if kept.size > self.size:
                message = f"A checkpoint covers {kept.size} entries, but the log ends after {self.size}."
                self.find("tail_cut", message, self.size)
            else:
                self.find(
                    "checkpoint_mismatch", f"The first {kept.size} entries are not those of the checkpoint."
                )

    def conclude(self, signed: bool, about_keys: int) -> LogResult:
        verdict, whole = self.verdict, self.whole
        state = (whole.reached or Snapshot()).state
        if signed and state.layout != (number := layout.number_of(self.log.db)):
            self.find(
                "schema_changed", f"The file has layout {number}, where its entries name {state.layout}."
            )
        if state.to_settle:
            self.find("round_not_settled", "The log ends before its settlement.", None, state.to_settle)
        room = MAX_FINDINGS - len(verdict.findings)
        verdict.findings[about_keys:about_keys] = whole.findings[:room]
        if unlisted := whole.unlisted + len(whole.findings[room:]):
            verdict.findings.append(Finding("more_findings", None, None, f"{unlisted} more are not listed."))
        if state.created:
            verdict.mode = state.created.mode
            verdict.follows = state.created.follows.origin if state.created.follows else None
        verdict.entries, verdict.rounds = whole.entries, whole.rounds
        verdict.root = self.head.root.hex() if self.head else None
        verdict.voids, verdict.shifts, verdict.warnings = whole.voids, whole.shifts, whole.warnings
        verdict.recorded_rounds = whole.recorded_rounds
        verdict.open_rounds = len(state.open_rounds)
        revealed_later = {commitment(bytes.fromhex(key)) for key in self.query.shift_keys}
        secret = [shift for shift in state.shifts.values() if shift.commitment not in revealed_later]
        verdict.unrevealed_rounds = sum(shift.rounds for shift in secret)
        verdict.anchored = signed and self.anchors_hold and (verdict.key_checked or bool(self.kept))
        verdict.ok = signed and not verdict.findings
        proposals = [change.proposal for change in state.changes.values()]
        return LogResult(
            self.job.path,
            verdict,
            signed=signed,
            created=state.created,
            carried=whole.carried,
            successor_key=state.successor_key,
            shift_commitments=state.shift_commitments,
            roots=whole.roots,
            handovers=whole.handovers,
            adjustments=whole.adjustments,
            sequels=whole.sequels,
            complaints=whole.complaints,
            waiting=[entry for entry in proposals if isinstance(entry, AdjustmentProposed) and entry.origin],
        )
