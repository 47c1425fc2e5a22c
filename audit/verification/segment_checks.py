"""Checking one segment of a log, entry by entry."""

import sqlite3
from collections.abc import Sequence
from itertools import pairwise

from sqlite_utils import Database

from housebook.audit.controls import apply
from housebook.audit.controls.results import recompute_result
from housebook.audit.controls.signed_state import holds_what_was_reached
from housebook.audit.controls.snapshots import Snapshot
from housebook.audit.controls.state import OpenRound, meter_key
from housebook.audit.log import entries as kinds
from housebook.audit.log import layout
from housebook.audit.log.encoding import decode, decode_all, is_newer, loosely
from housebook.audit.log.entries import AnyEntry, RoundDecided, RoundSettled, RoundStarted, table_of
from housebook.audit.log.findings import Finding
from housebook.audit.log.merkle import leaf_hash
from housebook.audit.verification.adjustments import seat_faults
from housebook.audit.verification.recorded import check_number, check_sequel, to_earlier_log
from housebook.audit.verification.segments import Handover, Segment, SegmentResult
from housebook.audit.verification.storage import Rows, Storage
from housebook.audit.verification.verdict import MAX_FINDINGS
from housebook.engine.errors import Refusal
from housebook.engine.round import Meter
from housebook.engine.rules import Rules
from housebook.engine.shuffle import commitment
from housebook.games.rounds import faults


def check_segment(db: Database, segment: Segment, start: Snapshot | None = None) -> SegmentResult:
    """From `start`, or else from the segment's own snapshot."""
    return _SegmentChecker(db, segment, start or segment.open(segment.start)).run()


def try_segment(db: Database, segment: Segment, start: Snapshot | None = None) -> SegmentResult | None:
    """For a start that no entries have yet led to. None if it is a state that the engine cannot work on."""
    start = start or segment.open(segment.start)
    try:
        return None if any(map(faults, start.state.rules.values())) else check_segment(db, segment, start)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, Refusal):
        return None


# A round's end and its seq, the rules, the round that it closed, the meter before it, and the shift's key.
_Replay = tuple[int, kinds.RoundEnded, Rules, OpenRound, Meter | None, bytes | None]


class _SegmentChecker:
    def __init__(self, db: Database, segment: Segment, start: Snapshot) -> None:
        self.db = db
        self.storage, self.segment, self.checked = Storage(db, segment.log_size), segment, SegmentResult()
        self.state, self.frontier = start.state, start.frontier
        self.next_seq = segment.first
        self.seq: int | None = None
        self.entry: AnyEntry | None = None
        self.shift_keys: dict[int, bytes | None] = {}
        self.tree_sound = self.storage.has_derived
        self.to_replay: list[_Replay] = []

    @property
    def round(self) -> str | None:
        return getattr(self.entry, "round", None)

    def flag(self, code: str, message: str) -> None:
        self.note_newer(code == "newer_format")
        self.flag_at(self.seq, code, message, self.round)

    def flag_at(self, seq: int | None, code: str, message: str, round_id: str | None = None) -> None:
        self.replay_queued()  # so that findings stay in the order of the entries
        if len(self.checked.findings) < MAX_FINDINGS:
            self.checked.findings.append(Finding(code, seq, round_id, message))
        else:
            self.checked.unlisted += 1

    def run(self) -> SegmentResult:
        segment = self.segment
        try:
            for first, end in pairwise(sorted({segment.first, *segment.query.roots, segment.end})):
                for rows in self.storage.batches(first, end):
                    self.check_rows(rows)
                if end in segment.query.roots and self.frontier.size == end:
                    self.checked.roots[end] = self.frontier.root()
                if end in segment.query.handovers:
                    self.checked.handovers[end] = Handover.of(self.state)
        except sqlite3.DatabaseError as error:
            self.flag_at(self.next_seq, "file_damaged", f"The file cannot be read from here on: {error}.")
            self.tree_sound = False
        else:
            self.check_gap(segment.end)
        self.check_join()
        return self.checked

    def check_rows(self, rows: Rows) -> None:
        first, leaves = self.next_seq, tuple(map(leaf_hash, rows.texts))
        entries: Sequence[AnyEntry | None] | None = self.check_together(rows, leaves)
        if entries is None:
            entries = list(map(self.check_row, *rows, leaves))
        self.checked.entries += len(entries)
        nodes = self.frontier.extend(leaves, layout.BLOCK_LEVEL)
        if (
            self.storage.has_derived
            and (seq := self.storage.wrong_player(entries, first, rows.seqs[-1])) is not None
        ):
            self.flag_at(seq, "index_mismatch", "The index of players does not match the entries.")
        if self.tree_sound and (node := self.storage.wrong_node(nodes)):
            level, index, _ = node
            span = f"entries {index << level} to {(index + 1 << level) - 1}"
            self.flag_at(index << level, "tree_mismatch", f"The stored hash over {span} does not match them.")
            self.tree_sound = False

    def check_together(self, rows: Rows, leaves: tuple[bytes, ...]) -> list[AnyEntry] | None:
        """What `check_row` does, a column at a time. None, with nothing done, if a row is stored wrongly."""
        end = self.next_seq + len(leaves)
        if rows.seqs != tuple(range(self.next_seq, end)) or rows.leaves != leaves or not all(rows.are_text):
            return None
        entries = decode_all(rows.texts)
        if entries is None or rows.look_ups != list(map(layout.columns, entries)):
            return None
        self.check_entries(entries, self.next_seq)
        self.next_seq = end
        return entries

    def check_row(
        self, seq: int, text: bytes, is_text: int, stored_leaf: object, look_ups: object, leaf: bytes
    ) -> AnyEntry | None:
        self.check_gap(seq)
        self.seq, self.next_seq = seq, seq + 1
        try:
            entry = decode(text)
            round_id = getattr(entry, "round", None)
        except Refusal as refusal:
            entry, named = None, loosely(text).get("round")
            round_id = named[:60] if isinstance(named, str) else None
            self.flag_at(seq, refusal.code, f"The entry cannot be read: {refusal}.", round_id)
            self.note_newer(is_newer(text))
        if not is_text:
            self.flag_at(seq, "not_text", "The entry is not stored as text.", round_id)
        if self.storage.has_derived and leaf != stored_leaf:
            self.flag_at(
                seq, "entry_altered", "The entry does not have the hash that it was written with.", round_id
            )
            self.tree_sound = False
        elif self.storage.has_derived and entry and layout.columns(entry) != look_ups:
            message = "The look-up columns do not match the entry, so searches may miss it."
            self.flag_at(seq, "index_mismatch", message, round_id)
        if entry:
            self.check_entries([entry], seq)
        return entry

    def note_newer(self, newer: bool) -> None:
        if newer and self.checked.newer is None:
            self.checked.newer = self.seq

    def check_entries(self, entries: list[AnyEntry], first: int) -> None:
        state, flag = self.state, self.flag
        for seq, entry in enumerate(entries, first):
            self.seq, self.entry = seq, entry
            if entry.seq != seq:
                flag("out_of_place", f"The entry in this place calls itself entry {entry.seq}.")
            if entry.time < state.time and len(self.checked.warnings) < MAX_FINDINGS:
                message = f"The clock stepped back from {state.time} to {entry.time}."
                self.checked.warnings.append(Finding("clock_stepped_back", seq, self.round, message))
            if type(entry) is RoundSettled:
                self.queue_replay(seq, entry)
            elif type(entry) is RoundStarted:
                self.checked.rounds += 1
                if entry.by_hand:
                    self.check_recorded(entry, entry.by_hand.number)
            elif type(entry) is not RoundDecided:
                self.check_event(seq, entry)
            apply(state, entry, flag)
        self.replay_queued()

    def check_recorded(self, started: RoundStarted, number: str | None) -> None:
        self.checked.recorded_rounds += 1
        try:
            if number is not None:
                check_number(self.storage, started, number, self.flag)
        except sqlite3.DatabaseError as error:
            self.flag("file_damaged", f"The table's number cannot be looked up: {error}.")

    def check_event(self, seq: int, entry: AnyEntry) -> None:
        if sequel := to_earlier_log(self.state, entry):
            self.checked.sequels.append(sequel)
        match entry:
            case kinds.RoundVoided():
                self.queue_replay(seq, entry)
                self.checked.voids += 1
            case kinds.ShiftStarted():
                self.checked.shifts += 1
            case kinds.AdjustmentProposed(origin=None) | kinds.ComplaintOpened(origin=None):
                started = self.look_up(entry.round, "round.started")
                if isinstance(started, RoundStarted) and (rules := self.state.rules.get(started.rules)):
                    for code, message in seat_faults(entry, started, rules):
                        self.flag(code, message)
            case kinds.ComplaintOpened():
                self.checked.complaints.append(entry)
            case kinds.RoundPaid(origin=None) | kinds.CorrectionProposed(origin=None):
                check_sequel(self.storage, self.state.rules, entry, self.flag)
            case kinds.ChangeApproved() if change := self.state.changes.get(entry.change):
                if isinstance(change.proposal, kinds.AdjustmentProposed) and change.proposal.origin:
                    self.checked.adjustments[entry.seq] = change.proposal
            case kinds.LogCarried(seq=1):
                self.checked.carried = entry

    def queue_replay(self, seq: int, ended: kinds.RoundEnded) -> None:
        """The engine runs much faster on many rounds in a row than by turns with the controls."""
        state = self.state
        round = state.open_rounds.get(table_of(ended.round))
        if round and (started := round.started).round == ended.round:  # or else `apply` says what is wrong
            rules = state.rules[started.rules]
            meter = state.meters.get(meter_key(rules) or "") if state.meters else None
            if started.shift not in self.shift_keys:
                self.shift_keys[started.shift] = self.find_shift_key(started.shift)
            self.to_replay.append((seq, ended, rules, round, meter, self.shift_keys[started.shift]))

    def replay_queued(self) -> None:
        queued, self.to_replay = self.to_replay, []

        def flag(code: str, message: str) -> None:
            self.flag_at(seq, code, message, ended.round)

        for seq, ended, rules, round, meter, key in queued:  # noqa: B007 (`flag` reads it)
            recompute_result(rules, round, ended, meter, key, flag)

    def find_shift_key(self, number: int) -> bytes | None:
        """A key is revealed only after its rounds, so it is fetched from further on, or from a later log."""
        shift = self.state.shifts.get(number)
        found = self.look_up(layout.shift_subject(number), "shift.revealed")
        revealed = [found.key] if isinstance(found, kinds.ShiftRevealed) else []
        keys = map(bytes.fromhex, [*revealed, *self.segment.query.shift_keys])
        return next((key for key in keys if shift and commitment(key) == shift.commitment), None)

    def look_up(self, subject: str, kind: str) -> AnyEntry | None:
        try:
            return self.storage.look_up(subject, kind)
        except sqlite3.DatabaseError as error:
            self.flag("file_damaged", f"The entries about {subject} cannot be looked up: {error}.")
            return None
        except Refusal:
            return None

    def check_gap(self, seq: int) -> None:
        if seq > self.next_seq:
            span = (
                f"Entry {seq - 1} is"
                if seq == self.next_seq + 1
                else f"Entries {self.next_seq} to {seq - 1} are"
            )
            rounds = [round.started.round for round in self.state.open_rounds.values()]
            self.flag_at(
                self.next_seq, "entry_missing", f"{span} missing.", rounds[0] if len(rounds) == 1 else None
            )
            self.tree_sound = False

    def check_join(self) -> None:
        """Damaged entries give way to the next snapshot, so that one fault does not become a thousand.

        Otherwise a snapshot that disagrees gives way to the entries, so that it can hide nothing after it.
        """
        segment, reached = self.segment, Snapshot(self.frontier.size, self.frontier.peaks, self.state)
        if segment.expected is None:
            self.checked.reached = reached
            return
        expected = segment.open(segment.expected)
        same_hashes = (reached.size, reached.peaks) == (expected.size, expected.peaks)
        if not (same_hashes or self.tree_sound):
            self.checked.joins = False
            span = f"Entries {segment.first} to {segment.end - 1}"
            self.flag_at(None, "root_mismatch", f"{span} do not have the hashes that were signed after them.")
        elif not holds_what_was_reached(self.db, expected, reached):
            self.checked.reached = reached
            what = "state" if same_hashes else "hashes"
            message = f"The snapshot here does not hold the {what} that the entries before it add up to."
            self.flag_at(segment.end - 1, "snapshot_mismatch", message)
