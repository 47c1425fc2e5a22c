"""Verifying one log: it is split at its snapshots, and each piece must end where the next one starts."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from housebook.audit import snapshots
from housebook.audit.findings import Finding
from housebook.audit.log import Log, newer_format, read
from housebook.audit.notes import Head, Verifier, open_checkpoint
from housebook.audit.snapshots import Snapshot
from housebook.audit.verification.file_checks import check_file
from housebook.audit.verification.pieces import MOST_FINDINGS, Checked, Piece, check_piece
from housebook.audit.verification.verdict import Verdict
from housebook.engine.errors import Damage, Refusal

Progress = Callable[[int, int], None]


def verify(
    path: Path, key: Verifier | None = None, checkpoints: Sequence[str] = (), progress: Progress | None = None
) -> Verdict:
    """Damage is a finding. Only a file that is no log, or a sound log of a newer format, is refused."""
    try:
        return read(path, lambda log: _Verification(log, str(path), key, checkpoints).run(progress))
    except Damage as damage:
        return Verdict(log=str(path), findings=[Finding(damage.code, None, None, damage.message)])


class _Verification:
    def __init__(self, log: Log, name: str, key: Verifier | None, checkpoints: Sequence[str]) -> None:
        self.log, self.verdict = log, Verdict(log=name)
        self.unlisted = 0
        self.verifier = self.own_key(key)
        self.head = self.signed_head()
        self.kept = [head for note in checkpoints if (head := self.kept_head(note))]
        self.anchors_hold = len(self.kept) == len(checkpoints) and self.verdict.key_checked == bool(key)
        last = log.db.execute("SELECT max(seq) FROM entries WHERE typeof(seq) = 'integer'").fetchone()[0]
        self.rows_end = 0 if last is None else last + 1

    def find(self, code: str, message: str, seq: int | None = None) -> None:
        self.add([Finding(code, seq, None, message)])

    def add(self, findings: list[Finding]) -> None:
        room = MOST_FINDINGS - len(self.verdict.findings)
        self.verdict.findings += findings[:room]
        self.unlisted += len(findings[room:])

    def own_key(self, given: Verifier | None) -> Verifier | None:
        try:
            own = self.log.verifier
        except Damage as damage:
            self.find(damage.code, damage.message, 0)
            return None
        self.verdict.origin, self.verdict.fingerprint = own.name, own.fingerprint
        self.verdict.key_checked = given == own
        if given and given != own:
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

    def run(self, progress: Progress | None) -> Verdict:
        whole = Checked()
        for piece in self.pieces():
            self.merge(whole, check_piece(self.log.db, piece))
            if progress:
                progress(piece.end, self.rows_end)
        signed = self.check_head(whole)
        if signed and whole.newer is not None and self.anchors_hold:
            raise newer_format(whole.newer)
        self.check_checkpoints(whole)
        self.add(check_file(self.log.db))
        return self.conclude(whole, signed)

    def pieces(self) -> Iterator[Piece]:
        sizes = [head.size for head in (self.head, *self.kept) if head]
        start = Snapshot()
        for stored in snapshots.stored(self.log.db):
            # A piece changes the state that it starts from, so each gets its own copy.
            if expected := self.open_snapshot(stored):
                yield Piece(start, stored.size, expected, [n for n in sizes if start.size < n < stored.size])
                start = self.open_snapshot(stored) or start
        yield Piece(start, self.rows_end, None, [n for n in sizes if start.size < n < self.rows_end])

    def open_snapshot(self, stored: snapshots.StoredSnapshot) -> Snapshot | None:
        try:
            snapshot = stored.open(self.verifier) if self.verifier else None
        except Refusal as refusal:
            self.find("bad_snapshot", f"The snapshot after {stored.size} entries is not valid: {refusal}.")
            return None
        if snapshot and snapshot.size > self.rows_end:
            message = f"A signed snapshot shows that the log once had {snapshot.size} entries."
            self.find("tail_cut", message, self.rows_end)
            return None
        return snapshot

    def merge(self, whole: Checked, part: Checked) -> None:
        self.add(part.findings)
        self.unlisted += part.unlisted
        whole.entries += part.entries
        whole.rounds += part.rounds
        whole.voids += part.voids
        whole.shifts += part.shifts
        whole.warnings += part.warnings[: MOST_FINDINGS - len(whole.warnings)]
        if whole.joins:  # a root that rests on a snapshot means nothing unless the entries led to it
            wanted = {head.size for head in (self.head, *self.kept) if head}
            whole.roots.update({size: root for size, root in part.roots.items() if size in wanted})
        whole.joins &= part.joins
        whole.newer = part.newer if whole.newer is None else whole.newer
        whole.last = part.last

    def check_head(self, whole: Checked) -> bool:
        """Whether the entries are exactly those that were signed."""
        head, before = self.head, len(self.verdict.findings)
        if self.log.db.execute("SELECT count(*) FROM entries WHERE seq < 0").fetchone()[0]:
            self.find("unsigned_entries", "There are entries before entry 0.")
        if head is None:
            return False
        if self.rows_end < head.size:
            message = f"The signed head covers {head.size} entries, but the log ends after {self.rows_end}."
            self.find("tail_cut", message, self.rows_end)
        elif whole.joins and whole.roots.get(head.size) != head.root:
            self.find("root_mismatch", "The entries do not have the root that the head was signed with.")
        if self.rows_end > head.size:
            self.find("unsigned_entries", f"The signed head covers only {head.size} entries.", head.size)
        return whole.roots.get(head.size) == head.root and len(self.verdict.findings) == before

    def check_checkpoints(self, whole: Checked) -> None:
        for kept in self.kept:
            if whole.roots.get(kept.size) == kept.root:
                self.verdict.checkpoint_entries = max(self.verdict.checkpoint_entries, kept.size)
                continue
            self.anchors_hold = False
            if kept.size > self.rows_end:
                message = f"A checkpoint covers {kept.size} entries, but the log ends after {self.rows_end}."
                self.find("tail_cut", message, self.rows_end)
            else:
                self.find(
                    "checkpoint_mismatch", f"The first {kept.size} entries are not those of the checkpoint."
                )

    def conclude(self, whole: Checked, signed: bool) -> Verdict:
        verdict, state = self.verdict, (whole.last or Snapshot()).state
        if state.to_settle:
            self.add(
                [Finding("round_not_settled", None, state.to_settle, "The log ends before its settlement.")]
            )
        if self.unlisted:
            verdict.findings.append(
                Finding("more_findings", None, None, f"{self.unlisted} more are not listed.")
            )
        verdict.mode = state.created.mode if state.created else None
        verdict.entries, verdict.rounds = whole.entries, whole.rounds
        verdict.voids, verdict.shifts, verdict.warnings = whole.voids, whole.shifts, whole.warnings
        verdict.open_rounds = len(state.open_rounds)
        verdict.unrevealed_rounds = sum(shift.rounds for shift in state.shifts.values())
        verdict.anchored = signed and self.anchors_hold and (verdict.key_checked or bool(self.kept))
        verdict.ok = signed and not verdict.findings
        return verdict
