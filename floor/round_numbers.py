"""A table's own numbers for its rounds, of which none is recorded twice."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from housebook.audit.chain.earlier_logs import EarlierLog, EarlierLogs
from housebook.audit.controls.tables import earliest_deal
from housebook.audit.log import layout
from housebook.audit.log.reader import Log
from housebook.engine.errors import Refusal
from housebook.floor.journal import Journal
from housebook.floor.store import Store

T = TypeVar("T")

_UNWRITTEN = 4096  # numbers kept in memory, until the file's index is sure to have them


class RoundNumbers:
    """Only inside a transaction."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._store: Store | None = None  # what follows holds for this one, and not after a failed commit
        self._latest: dict[tuple[str, str], str] = {}
        self._earlier: list[EarlierLog] = []
        # When each earlier log ended, newest first, with one more if it is not found.
        self._ends: list[str] = []
        self._unused: set[tuple[str, str]] = set()  # as the last look-up found

    def find(self, table: str, number: str) -> str | None:
        """The round that has this number. Logs that ended too long ago for a late round are not searched."""
        store = self._current()
        if round_id := self._latest.get((table, number)):
            return round_id
        if (table, number) in self._unused:
            return None
        if found := layout.first_with_number(store.db.conn, table, number):
            return found[1]
        return self._in_earlier_logs(table, [number], lambda _log, _round, name: name).get(number)

    def look_up(self, table: str, numbers: Sequence[str], take: Callable[[Log, str, str], T]) -> dict[str, T]:
        """Like `find`, for many. `take` is given each round's log, its id there, and its name from here."""
        found = _numbered(table, numbers, take, None, self._current().log())
        found |= self._in_earlier_logs(table, [it for it in numbers if it not in found], take)
        self._unused = {(table, number) for number in numbers if number not in found}
        return found

    def _in_earlier_logs(
        self, table: str, numbers: Sequence[str], take: Callable[[Log, str, str], T]
    ) -> dict[str, T]:
        found: dict[str, T] = {}
        for earlier, end in zip(self._earlier, self._ends, strict=False):
            if numbers and end >= earliest_deal(self._journal.now):
                found |= earlier.read(partial(_numbered, table, numbers, take, earlier))
                numbers = [it for it in numbers if it not in found]
        return found

    def require_new(self, table: str, number: str, dealt_at: str | None) -> None:
        """`dealt_at` is None if nobody knows."""
        if round_id := self.find(table, number):
            raise Refusal(
                "number_recorded", f"Number {number} of {table} is already recorded, as {round_id}."
            )
        if len(self._ends) > len(self._earlier) and (dealt_at is None or dealt_at <= self._ends[-1]):
            self._store = None  # so that it is looked for again
            raise Refusal(
                "log_missing",
                "The log from before a rollover may have this round's number, and is not found. "
                "Put that log back beside this one.",
            )

    def add(self, table: str, number: str, round_id: str) -> None:
        self._latest[table, number] = round_id
        self._unused.discard((table, number))
        if len(self._latest) >= _UNWRITTEN:
            self._journal.store.log()  # which writes the rows that wait
            self._latest.clear()

    def _current(self) -> Store:
        journal = self._journal
        if (store := journal.store) is not self._store:
            self._latest, self._earlier, self._ends, self._unused = {}, [], [], set()
            created, logs = store.log().created, EarlierLogs(journal.path)
            while created.follows and created.time >= earliest_deal(journal.now):
                self._ends.append(created.time)
                if (earlier := next(logs.back_from(created), None)) is None:
                    break
                self._earlier.append(earlier)
                created = earlier.created
            self._store = store
        return store


def _numbered(
    table: str,
    numbers: Sequence[str],
    take: Callable[[Log, str, str], T],
    earlier: EarlierLog | None,
    log: Log,
) -> dict[str, T]:
    size, of = (earlier.head.size, f" of {earlier.created.origin}") if earlier else (log.head.size, "")
    in_use = layout.numbers_in_use(log.db.conn, table, numbers) if layout.number_of(log.db) > 1 else ()
    return {
        number: take(log, found[1], found[1] + of)
        for number in in_use
        if (found := layout.first_with_number(log.db.conn, table, number)) and found[0] < size
    }
