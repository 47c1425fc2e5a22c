"""One stretch of a log, from a snapshot to the next, checked entry by entry."""

import sqlite3
from itertools import pairwise
from typing import Any

from msgspec import Struct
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
from housebook.engine.errors import Refusal
from housebook.engine.rules import canonical_json
from housebook.engine.shuffle import commitment

MOST_FINDINGS = 1000  # any more are counted, not listed

_BATCH = 512
_DERIVED = {"leaf", "kind", "subject", "time", "request"}


class Piece(Struct):
    start: Snapshot
    end: int  # the first seq that is not part of it
    expected: Snapshot | None  # the snapshot at `end`, from which the next piece starts
    root_sizes: list[int]  # the sizes at which the tree's root is wanted


class Checked(Struct):
    entries: int = 0
    rounds: int = 0
    voids: int = 0
    shifts: int = 0
    findings: list[Finding] = []
    unlisted: int = 0
    warnings: list[Finding] = []
    roots: dict[int, bytes] = {}
    joins: bool = True  # whether its hashes lead to those that the next piece starts from
    newer: int | None = None  # the first entry that a later version may have written
    last: Snapshot | None = None  # where the log's last piece ends


def check_piece(db: Database, piece: Piece) -> Checked:
    return _Checker(db, piece).run()


class _Checker:
    def __init__(self, db: Database, piece: Piece) -> None:
        self.db, self.piece, self.checked = db, piece, Checked()
        self.state, self.frontier = piece.start.state, piece.start.frontier
        self.next_seq = piece.start.size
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
            "FROM entries WHERE seq >= ? AND seq < ? ORDER BY seq"
        )
        try:
            for first, end in pairwise(sorted({piece.start.size, *piece.root_sizes, piece.end})):
                cursor = self.db.execute(query, [first, end])
                while rows := cursor.fetchmany(_BATCH):
                    self.check_rows(rows)
                if self.frontier.size == end:
                    self.checked.roots[end] = self.frontier.root()
        except sqlite3.DatabaseError as error:
            self.flag_at(self.next_seq, "file_damaged", f"The file cannot be read from here on: {error}.")
        else:
            self.check_gap(piece.end)
        self.check_join()
        return self.checked

    def check_rows(self, rows: list[Any]) -> None:
        leaves, players = [], set()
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
            self.check_players(players, rows[0][0], rows[-1][0])
        if self.tree_sound:
            self.check_tree(nodes)

    def read(self, text: bytes) -> AnyEntry | None:
        try:
            entry = decode(text)
        except Refusal as refusal:
            named = loosely(text).get("round")
            self.round = named[:60] if isinstance(named, str) else None
            self.flag(refusal.code, f"The entry cannot be read: {refusal}.")
            if self.checked.newer is None and is_newer(text):
                self.checked.newer = self.seq
            return None
        self.round = getattr(entry, "round", None)
        return entry

    def check_entry(self, entry: AnyEntry) -> None:
        state, checked = self.state, self.checked
        if entry.seq != self.seq:
            self.flag("out_of_place", f"The entry in this place calls itself entry {entry.seq}.")
        if entry.time < state.time and len(checked.warnings) < MOST_FINDINGS:
            message = f"The clock stepped back from {state.time} to {entry.time}."
            checked.warnings.append(Finding("clock_stepped_back", self.seq, self.round, message))
        if isinstance(entry, (kinds.RoundSettled, kinds.RoundVoided)):
            self.replay(entry)
            checked.voids += isinstance(entry, kinds.RoundVoided)
        elif isinstance(entry, kinds.RoundStarted):
            checked.rounds += 1
        elif isinstance(entry, kinds.ShiftStarted):
            checked.shifts += 1
        elif isinstance(entry, kinds.AdjustmentProposed):
            self.check_adjustment(entry)
        elif (
            isinstance(entry, kinds.RulesStored) and checked.newer is None and is_newer(canonical_json(entry))
        ):
            checked.newer = self.seq
        apply(state, entry, self.flag)

    def replay(self, ended: kinds.RoundEnded) -> None:
        round = self.state.open_rounds.get(table_of(ended.round))
        if round and round.started.round == ended.round:  # or else `apply` says what is wrong
            rules = self.state.rules[round.started.rules]
            meter = self.state.meters.get(meter_key(rules) or "")
            rework(rules, round, ended, meter, self.shift_key(round.started.shift), self.flag)

    def shift_key(self, number: int) -> bytes | None:
        """The key is revealed only after its rounds, so it is fetched from further on in the log."""
        if number not in self.shift_keys:
            shift = self.state.shifts.get(number)
            found = self.look_up(layout.shift_subject(number), "shift.revealed")
            key = bytes.fromhex(found.key) if isinstance(found, kinds.ShiftRevealed) else None
            self.shift_keys[number] = key if key and shift and commitment(key) == shift.commitment else None
        return self.shift_keys[number]

    def look_up(self, subject: str, kind: str) -> AnyEntry | None:
        """An entry from another stretch. Its own piece checks it, and the columns that find it."""
        query = "SELECT coalesce(CAST(entry AS BLOB), x'') FROM entries WHERE subject = ? AND +kind = ?"
        row = self.db.execute(query, [subject, kind]).fetchone() if self.has_derived else None
        try:
            return decode(row[0]) if row else None
        except Refusal:
            return None

    def check_adjustment(self, entry: kinds.AdjustmentProposed) -> None:
        started = None if entry.origin else self.look_up(entry.round, "round.started")
        if isinstance(started, kinds.RoundStarted) and (rules := self.state.rules.get(started.rules)):
            if entry.seat > len(started.seats):
                self.flag("no_such_seat", f"The adjustment names seat {entry.seat}, which did not play.")
            if (entry.currency, entry.decimals) != (rules.currency.code, rules.currency.decimals):
                self.flag("wrong_currency", f"The adjustment is not in the round's {rules.currency.code}.")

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
        query = "SELECT seq, player FROM players WHERE seq BETWEEN ? AND ?"
        if wrong := expected.symmetric_difference(self.db.execute(query, [first, last])):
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
        start, expected = self.piece.start.size, self.piece.expected
        reached = Snapshot(self.frontier.size, self.frontier.peaks, self.state)
        if expected is None:
            self.checked.last = reached
        elif (reached.size, reached.peaks) != (expected.size, expected.peaks):
            self.checked.joins = False
            span = f"Entries {start} to {expected.size - 1}"
            self.flag_at(None, "root_mismatch", f"{span} do not have the hashes that were signed after them.")
        elif reached.state != expected.state:
            message = "The snapshot here is not the state that the entries before it add up to."
            self.flag_at(expected.size - 1, "snapshot_mismatch", message)
