"""Reading a log. Whatever is handed out here has been proved to lie under the signed head."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from sqlite_utils import Database

from housebook.audit.log import merkle
from housebook.audit.log.access import read_file
from housebook.audit.log.encoding import decode, is_newer, loosely
from housebook.audit.log.entries import KINDS, AnyEntry, Entry, LogCarried, LogCreated, RulesStored
from housebook.audit.log.layout import BLOCK_LEVEL, IS_EVENT, columns
from housebook.audit.log.notes import Head, Verifier, open_checkpoint
from housebook.audit.log.times import Calendar, Period
from housebook.audit.log.versions import newer_format
from housebook.engine.errors import Damage, Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.engine.rules import Rules, rules_hash
from housebook.games.rounds import faults

T = TypeVar("T")
E = TypeVar("E", bound=Entry)


class Row(NamedTuple):
    """An entry as it stands in the file, not yet proved."""

    seq: int
    text: bytes


def read(path: Path, job: Callable[["Log"], T]) -> T:
    """Run `job` on the log. It may run more than once, so it should return what it finds, not print it."""
    return read_file(path, lambda db: job(Log(db)))


def replaced_while_read(path: Path) -> Refusal:
    return Refusal("log_changing", f"{path} was replaced while it was read. Try again.")


class Log:
    def __init__(
        self, db: Database, head: Head | None = None, rules: Mapping[str, Rules] | None = None
    ) -> None:
        """`head` and `rules` are for the writer, which knows them better than the file does."""
        self.db = db
        if head:
            self.head = head
        self._block = lru_cache(maxsize=256)(self._stored_block)
        self._proved_block = lru_cache(maxsize=256)(self._prove_block)
        self._node = lru_cache(maxsize=1024)(self._stored_node)
        self.entry: Callable[[int], AnyEntry] = lru_cache(maxsize=64)(self._entry)
        self._rules = dict(rules or {})

    @cached_property
    def verifier(self) -> Verifier:
        """The key that the log names for itself. Only a copy obtained elsewhere makes it trustworthy."""
        key = next((loosely(row.text).get("verifier_key") for row in self.rows("seq = 0")), None)
        try:
            return Verifier.parse(key if isinstance(key, str) else "")
        except (Refusal, UnicodeError):
            raise Damage("bad_first_entry", "Entry 0 is missing, or names no verifier key.") from None

    @cached_property
    def note(self) -> str:
        notes = (
            self.db.execute("SELECT note FROM head LIMIT 2").fetchall() if self.db["head"].exists() else []
        )
        if len(notes) != 1 or not isinstance(notes[0][0], str):
            raise Damage("head_missing", "The log does not have exactly one signed head.")
        return notes[0][0]

    @cached_property
    def head(self) -> Head:
        note, verifier = self.note, self.verifier
        try:
            return open_checkpoint(note, verifier)
        except Refusal as refusal:
            raise Damage("bad_signature", f"The signed head is not valid: {refusal}.") from None

    @cached_property
    def created(self) -> LogCreated:
        entry = self.entry(0)
        if not isinstance(entry, LogCreated):
            raise Damage("bad_first_entry", "Entry 0 does not create the log.")
        return entry

    @cached_property
    def calendar(self) -> Calendar:
        return self.created.calendar

    @cached_property
    def carried(self) -> LogCarried | None:
        """What came over from the log before, if there was one."""
        entry = self.entry(1) if self.created.follows else None
        return entry if isinstance(entry, LogCarried) else None

    @property
    def earlier_logs(self) -> tuple[str, ...]:
        """The origins of the logs before it, oldest first."""
        return self.carried.carried.earlier_logs if self.carried else ()

    def rows(self, where: str, values: Sequence[Any] = (), order: str = "seq") -> Iterator[Row]:
        query = f"SELECT seq, coalesce(CAST(entry AS BLOB), x'') FROM entries WHERE {where} ORDER BY {order}"
        return map(Row._make, self.db.execute(query, values))

    def is_signed(self, row: Row) -> bool:
        if not (isinstance(row.seq, int) and 0 <= row.seq < self.head.size):
            return False
        block, place = divmod(row.seq, 1 << BLOCK_LEVEL)
        return self._proved_block(block)[place : place + 1] == [merkle.leaf_hash(row.text)]

    def proved(self, row: Row) -> AnyEntry:
        if not self.is_signed(row):
            raise Damage(
                "not_signed",
                Hinted(f"Entry {row.seq} is not as the signed head has it. ", Hint.VERIFY_TO_SEE_ALL),
            )
        return self.decoded(row)

    def decoded(self, row: Row) -> AnyEntry:
        """Of a row that is known to be signed."""
        try:
            return decode(row.text)
        except Refusal as refusal:
            if is_newer(row.text):
                raise newer_format(row.seq) from None
            raise Damage(
                refusal.code, Hinted(f"Entry {row.seq} cannot be read: {refusal}. ", Hint.VERIFY_TO_SEE_ALL)
            ) from None

    def select(self, where: str, values: Sequence[Any] = (), order: str = "seq") -> Iterator[AnyEntry]:
        """Proved entries, but not proved to be all: a look-up column can hide one. See `History`."""
        return map(self.proved, self.rows(where, values, order))

    def _entry(self, seq: int) -> AnyEntry:
        for entry in self.select("seq = ?", [seq]):
            return entry
        raise Damage("entry_missing", Hinted(f"Entry {seq} is missing. ", Hint.VERIFY_TO_SEE_ALL))

    def about(self, subject: str) -> list[AnyEntry]:
        """The entries of a round, a rules hash, a change's id or a shift."""
        return [entry for entry in self.select("subject = ?", [subject]) if columns(entry)[1] == subject]

    def events(self, *kinds: type[E], period: Period | None = None) -> Iterator[E]:
        """Entries of these kinds, or of every kind, but for the start, decisions and settling of rounds."""
        where = [f"seq IN (SELECT seq FROM entries INDEXED BY events_by_kind WHERE {IS_EVENT}", "+seq < ?"]
        values: list[object] = [self.head.size]
        if kinds:
            where.append(f"kind IN ({', '.join('?' * len(kinds))})")
            values += [KINDS[kind] for kind in kinds]
        if period:
            where.append("time >= ? AND time < ?")
            values += period.bounds
        found = self.select(" AND ".join(where) + ")", values)
        return (cast(E, entry) for entry in found if not kinds or isinstance(entry, kinds))

    def rules_entry(self, digest: str) -> RulesStored | LogCarried:
        """The entry that holds a rules document."""
        for entry in self.select("subject = ? AND +kind = 'rules.stored'", [digest]):
            if isinstance(entry, RulesStored) and entry.rules == digest:
                return entry
        if self.carried and digest in self.carried.carried.rules:
            return self.carried
        raise Damage(
            "unknown_rules",
            Hinted(f"The log holds no rules with the hash {digest[:64]}. ", Hint.VERIFY_TO_SEE_ALL),
        )

    def rules(self, digest: str) -> Rules:
        if digest not in self._rules:
            entry = self.rules_entry(digest)
            rules = entry.document if isinstance(entry, RulesStored) else entry.carried.rules[digest]
            if rules_hash(rules) != digest or faults(rules):
                raise Damage(
                    "unplayable_rules",
                    Hinted(f"The rules in entry {entry.seq} are not sound. ", Hint.VERIFY_TO_SEE_ALL),
                )
            self._rules[digest] = rules
        return self._rules[digest]

    def proof(self, seq: int, size: int | None = None) -> list[bytes]:
        """The inclusion proof of an entry under the signed head, or under the head of an earlier size."""
        return merkle.inclusion_proof(seq, size or self.head.size, self._node)

    def consistency_proof(self, old: int, new: int | None = None) -> list[bytes]:
        """That the signed head, or the head of size `new`, extends the head of size `old`."""
        return merkle.consistency_proof(old, new or self.head.size, self._node)

    def root_at(self, size: int) -> bytes | None:
        """The root that this log had at an earlier size, or None if that cannot be proved."""
        if not 0 < size <= self.head.size or not self._proved_block(size - 1 >> BLOCK_LEVEL):
            return None
        # Only the last leaf and the nodes to its left are used: the proof above covered exactly those.
        last = size - 1
        levels = [level for level in reversed(range(last.bit_length())) if last >> level & 1]
        frontier = merkle.Frontier(last, [self._node(level, (last >> level) - 1) for level in levels])
        frontier.extend([self._node(0, last)])
        return frontier.root()

    def _stored_block(self, block: int) -> list[bytes]:
        first, end = block << BLOCK_LEVEL, min(block + 1 << BLOCK_LEVEL, self.head.size)
        query = "SELECT seq, leaf FROM entries WHERE seq >= ? AND seq < ?"
        stored = dict(self.db.execute(query, [first, end]).fetchall())
        return [_as_hash(stored.get(seq)) for seq in range(first, end)]

    def _prove_block(self, block: int) -> list[bytes]:
        """A block's leaf hashes, if they lead to the signed root. One path proves them all."""
        first, leaves = block << BLOCK_LEVEL, self._block(block)
        root = merkle.root_from_proof(first, self.head.size, leaves[0], self.proof(first))
        return leaves if root == self.head.root else []

    def _stored_node(self, level: int, index: int) -> bytes:
        if level >= BLOCK_LEVEL:
            query = "SELECT hash FROM tree WHERE level = ? AND position = ?"
            return _as_hash((self.db.execute(query, [level, index]).fetchone() or [None])[0])
        block, place = divmod(index << level, 1 << BLOCK_LEVEL)
        subtree = merkle.Frontier()
        subtree.extend(self._block(block)[place : place + (1 << level)])
        return subtree.root()


def _as_hash(stored: object) -> bytes:
    return stored if isinstance(stored, bytes) and len(stored) == 32 else bytes(32)
