"""Checking one piece of a log, entry by entry."""

import sqlite3
from itertools import pairwise
from typing import Any

from sqlite_utils import Database

from housebook.audit import entries as kinds
from housebook.audit import layout
from housebook.audit.controls import apply
from housebook.audit.encoding import decode, is_newer, loosely
from housebook.audit.entries import AnyEntry, table_of
from housebook.audit.findings import Finding
from housebook.audit.merkle import Node, leaf_hash
from housebook.audit.rework import rework
from housebook.audit.snapshots import Snapshot
from housebook.audit.state import meter_key
from housebook.audit.verification.adjustments import adjustment_faults
from housebook.audit.verification.pieces import Checked, Handover, Piece
from housebook.audit.verification.verdict import MOST_FINDINGS
from housebook.engine.errors import Refusal
from housebook.engine.playable import faults
from housebook.engine.rules import SEMANTICS, canonical_json
from housebook.engine.shuffle import commitment

_BATCH = 512
_DERIVED = {"leaf", "kind", "subject", "time", "request"}


def check_piece(db: Database, piece: Piece, start: Snapshot | None = None) -> Checked:
    """From `start`, or else from the piece's own snapshot."""
    return _Checker(db, piece, start or piece.open(piece.start)).run()


def try_piece(db: Database, piece: Piece, start: Snapshot | None = None) -> Checked | None:
    """For a start that no entries have yet led to. None if it is a state that the engine cannot work on."""
    start = start or piece.open(piece.start)
    try:
        return None if any(map(faults, start.state.rules.values())) else check_piece(db, piece, start)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, Refusal):
        return None


class _Checker:
    def __init__(self, db: Database, piece: Piece, start: Snapshot) -> None:
        self.db, self.piece, self.checked = db, piece, Checked()
        self.state, self.frontier = start.state, start.frontier
        self.next_seq = piece.first
        self.seq: int | None = None
        self.round: str | None = None
        self.shift_keys: dict[int, bytes | None] = {}
        # A file that has lost its derived parts gets one finding for that, and its entries are still checked.
        self.has_derived = (
            db["entries"].columns_dict.keys() >= _DERIVED
            and db["players"].columns_dict.keys() == {"seq", "player"}
            and db["tree"].columns_dict.keys() == {"level", "position", "hash"}
        )
        self.tree_sound = self.has_derived

    def flag(self, code: str, message: str) -> None:
        self.flag_at(self.seq, code, message, self.round)

    def flag_at(self, seq: int | None, code: str, message: str, round_id: str | None = None) -> None:
        if len(self.checked.findings) < MOST_FINDINGS:
            self.checked.findings.append(Finding(code, seq, round_id, message))
        else:
            self.checked.unlisted += 1

    def run(self) -> Checked:
        piece = self.piece
        derived = "leaf, kind, subject, time, request" if self.has_derived else "0, 0, 0, 0, 0"
        query = (
            f"SELECT seq, coalesce(CAST(entry AS BLOB), x''), typeof(entry) = 'text', {derived} "
            "FROM entries WHERE seq BETWEEN ? AND ? ORDER BY seq"
        )
        try:
            for first, end in pairwise(sorted({piece.first, *piece.asked.roots, piece.end})):
                cursor = self.db.execute(query, [first, end - 1])
                while rows := cursor.fetchmany(_BATCH):
                    self.check_rows(rows)
                if end in piece.asked.roots and self.frontier.size == end:
                    self.checked.roots[end] = self.frontier.root()
                if end in piece.asked.handovers:
                    self.checked.handovers[end] = Handover.of(self.state)
        except sqlite3.DatabaseError as error:
            self.flag_at(self.next_seq, "file_damaged", f"The file cannot be read from here on: {error}.")
            self.tree_sound = False
        else:
            self.check_gap(piece.end)
        self.check_join()
        return self.checked

    def check_rows(self, rows: list[Any]) -> None:
        leaves, players, first = [], set(), self.next_seq
        for seq, text, is_text, stored_leaf, *columns in rows:
            if seq != self.next_seq:
                self.check_gap(seq)
            self.seq, self.next_seq = seq, seq + 1
            leaf = leaf_hash(text)
            leaves.append(leaf)
            entry = self.read(text)
            if not is_text:
                self.flag("not_text", "The entry is not stored as text.")
            if self.has_derived and leaf != stored_leaf:
                self.flag("entry_altered", "The entry does not have the hash that it was written with.")
                self.tree_sound = False
            elif self.has_derived and entry and layout.columns(entry) != tuple(columns):
                self.flag(
                    "index_mismatch", "The look-up columns do not match the entry, so searches may miss it."
                )
            if entry:
                self.check_entry(entry)
                if type(entry) is kinds.RoundStarted:
                    players.update(layout.player_rows(entry))
        self.checked.entries += len(rows)
        nodes = self.frontier.extend(leaves, layout.BLOCK_LEVEL)
        if self.has_derived:
            self.check_players(players, first, rows[-1][0])
        if self.tree_sound:
            self.check_tree(nodes)

    def read(self, text: bytes) -> AnyEntry | None:
        try:
            entry = decode(text)
        except Refusal as refusal:
            named = loosely(text).get("round")
            self.round = named[:60] if isinstance(named, str) else None
            self.flag(refusal.code, f"The entry cannot be read: {refusal}.")
            self.note_newer(is_newer(text))
            return None
        self.round = getattr(entry, "round", None)
        return entry

    def note_newer(self, newer: bool) -> None:
        if newer and self.checked.newer is None:
            self.checked.newer = self.seq

    def check_entry(self, entry: AnyEntry) -> None:
        state, checked = self.state, self.checked
        if entry.seq != self.seq:
            self.flag("out_of_place", f"The entry in this place calls itself entry {entry.seq}.")
        if entry.time < state.time and len(checked.warnings) < MOST_FINDINGS:
            message = f"The clock stepped back from {state.time} to {entry.time}."
            checked.warnings.append(Finding("clock_stepped_back", self.seq, self.round, message))
        if type(entry) is kinds.RoundSettled:
            self.replay(entry)
        elif type(entry) is kinds.RoundStarted:
            checked.rounds += 1
        elif type(entry) is not kinds.RoundDecided:
            self.check_event(entry)
        apply(state, entry, self.flag)

    def check_event(self, entry: AnyEntry) -> None:
        match entry:
            case kinds.RoundVoided():
                self.replay(entry)
                self.checked.voids += 1
            case kinds.ShiftStarted():
                self.checked.shifts += 1
            case kinds.AdjustmentProposed(origin=None):
                started = self.look_up(entry.round, "round.started")
                if isinstance(started, kinds.RoundStarted) and (rules := self.state.rules.get(started.rules)):
                    for code, message in adjustment_faults(entry, started, rules):
                        self.flag(code, message)
            case kinds.ChangeApproved() if change := self.state.changes.get(entry.change):
                if isinstance(change.proposal, kinds.AdjustmentProposed) and change.proposal.origin:
                    self.checked.adjustments[entry.seq] = change.proposal
            case kinds.RulesStored():
                self.note_newer(is_newer(canonical_json(entry)))
            case kinds.LogCarried(seq=1):
                self.checked.carried = entry
                self.note_newer(any(rules.semantics > SEMANTICS for rules in entry.carried.rules.values()))

    def replay(self, ended: kinds.RoundEnded) -> None:
        round = self.state.open_rounds.get(table_of(ended.round))
        if round and round.started.round == ended.round:  # or else `apply` says what is wrong
            rules = self.state.rules[round.started.rules]
            meter = self.state.meters.get(meter_key(rules) or "")
            rework(rules, round, ended, meter, self.shift_key(round.started.shift), self.flag)

    def shift_key(self, number: int) -> bytes | None:
        """The key is revealed only after its rounds, so it is fetched from further on, or a later log."""
        if number not in self.shift_keys:
            shift = self.state.shifts.get(number)
            found = self.look_up(layout.shift_subject(number), "shift.revealed")
            revealed = [found.key] if isinstance(found, kinds.ShiftRevealed) else []
            keys = map(bytes.fromhex, [*revealed, *self.piece.asked.shift_keys])
            self.shift_keys[number] = next(
                (k for k in keys if shift and commitment(k) == shift.commitment), None
            )
        return self.shift_keys[number]

    def look_up(self, subject: str, kind: str) -> AnyEntry | None:
        """An entry from another stretch. Its own piece checks it, and the columns that find it."""
        if not self.has_derived:
            return None
        query = (
            "SELECT coalesce(CAST(entry AS BLOB), x'') FROM entries "
            "WHERE subject = ? AND +kind = ? AND +seq <= ? ORDER BY seq"
        )
        try:
            row = self.db.execute(query, [subject, kind, self.piece.log_size - 1]).fetchone()
            return decode(row[0]) if row else None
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

    def check_players(self, expected: set[tuple[int, str]], first: int, last: int) -> None:
        query = "SELECT seq, player FROM players WHERE seq > ? AND seq <= ?"
        if wrong := expected.symmetric_difference(self.db.execute(query, [first - 1, last])):
            seq = int(min(seq for seq, _ in wrong))
            self.flag_at(seq, "index_mismatch", "The index of players does not match the entries.")

    def check_tree(self, nodes: list[Node]) -> None:
        for level, index, node in nodes:
            query = "SELECT hash FROM tree WHERE level = ? AND position = ?"
            if self.db.execute(query, [level, index]).fetchall() != [(node,)]:
                span = f"entries {index << level} to {(index + 1 << level) - 1}"
                self.flag_at(
                    index << level, "tree_mismatch", f"The stored hash over {span} does not match them."
                )
                self.tree_sound = False
                return

    def check_join(self) -> None:
        """Damaged entries give way to the next snapshot, so that one fault does not become a thousand.

        Otherwise a snapshot that disagrees gives way to the entries, so that it can hide nothing after it.
        """
        piece, reached = self.piece, Snapshot(self.frontier.size, self.frontier.peaks, self.state)
        if piece.expected is None:
            self.checked.reached = reached
            return
        expected = piece.open(piece.expected)
        same_hashes = (reached.size, reached.peaks) == (expected.size, expected.peaks)
        if not (same_hashes or self.tree_sound):
            self.checked.joins = False
            span = f"Entries {piece.first} to {piece.end - 1}"
            self.flag_at(None, "root_mismatch", f"{span} do not have the hashes that were signed after them.")
        elif reached != expected:
            self.checked.reached = reached
            what = "state" if same_hashes else "hashes"
            message = f"The snapshot here does not hold the {what} that the entries before it add up to."
            self.flag_at(piece.end - 1, "snapshot_mismatch", message)
