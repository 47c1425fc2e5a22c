"""A table's own numbers for its rounds, of which none is recorded twice."""

from housebook.audit.chain.earlier_logs import EarlierLog, EarlierLogs
from housebook.audit.controls.tables import earliest_deal
from housebook.audit.log import layout
from housebook.audit.log.reader import Log
from housebook.engine.errors import Refusal
from housebook.floor.journal import Journal
from housebook.floor.store import Store

_UNWRITTEN = 4096  # numbers kept in memory, until the file's index is sure to have them


class RoundNumbers:
    """Only inside a transaction."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._store: Store | None = None  # what follows holds for this one, and not after a failed commit
        self._latest: dict[tuple[str, str], str] = {}
        self._earlier: list[EarlierLog] = []
        self._ends: list[
            str
        ] = []  # when each earlier log ended, newest first, with one more if it is not found

    def find(self, table: str, number: str) -> str | None:
        """The round that has this number. Logs that ended too long ago for a late round are not searched."""
        store = self._current()
        if round_id := self._latest.get((table, number)):
            return round_id
        if found := layout.first_with_number(store.db.conn, table, number):
            return found[1]
        for earlier, end in zip(self._earlier, self._ends, strict=False):
            if end >= earliest_deal(self._journal.now):
                found = earlier.read(lambda log: _numbered(log, table, number))
                if found and found[0] < earlier.head.size:
                    return f"{found[1]} of {earlier.created.origin}"
        return None

    def require_new(self, table: str, number: str, dealt_at: str) -> None:
        if round_id := self.find(table, number):
            raise Refusal(
                "number_recorded", f"Number {number} of {table} is already recorded, as {round_id}."
            )
        if len(self._ends) > len(self._earlier) and dealt_at <= self._ends[-1]:
            self._store = None  # so that it is looked for again
            raise Refusal(
                "log_missing",
                "This round was dealt before a rollover, and the earlier log, which may have its number, "
                "is not found. Put that log back beside this one.",
            )

    def add(self, table: str, number: str, round_id: str) -> None:
        self._latest[table, number] = round_id
        if len(self._latest) >= _UNWRITTEN:
            self._journal.store.log()  # which writes the rows that wait
            self._latest.clear()

    def _current(self) -> Store:
        journal = self._journal
        if (store := journal.store) is not self._store:
            self._latest, self._earlier, self._ends = {}, [], []
            created, logs = store.log().created, EarlierLogs(journal.path)
            while created.follows and created.time >= earliest_deal(journal.now):
                self._ends.append(created.time)
                if (earlier := next(logs.back_from(created), None)) is None:
                    break
                self._earlier.append(earlier)
                created = earlier.created
            self._store = store
        return store


def _numbered(log: Log, table: str, number: str) -> tuple[int, str] | None:
    return layout.first_with_number(log.db.conn, table, number) if layout.number_of(log.db) > 1 else None
