"""The rows that are to be recorded at one table, gathered into their rounds as a file is checked."""

from collections import Counter
from collections.abc import Container
from typing import NamedTuple

from housebook.engine.errors import Refusal
from housebook.reconcile.cells import Place
from housebook.reconcile.dates import DateOrder
from housebook.reconcile.rounds import Round
from housebook.reconcile.row_reader import Fault
from housebook.reconcile.seats import Seat, SeatRow


class Selection(NamedTuple):
    table: str  # as the sheet's `table` column has it, if there is one
    only: Container[Place] | None = None
    without: Container[Place] = ()


class Gathering:
    def __init__(self, selection: Selection) -> None:
        self._selection, self._table = selection, selection.table.strip().casefold()
        self.rounds: dict[Round, list[SeatRow]] = {}
        self.other_tables: Counter[str] = Counter()  # rows
        self.order: DateOrder | None = None  # of the file's dates

    def wants(self, seat: Seat) -> bool:
        if seat.table and seat.table.casefold() != self._table:
            self.other_tables[seat.table[:40]] += 1
            return False
        _, only, without = self._selection
        return (only is None or seat.place in only) and seat.place not in without

    def add(self, seat: Seat, round: Round | None) -> None:
        """A row that belongs to no round has a finding already."""
        if seat.has("table") and not seat.table and seat.identified:
            seat.faults.append(Fault("missing_value", "The table cell is empty.", "table"))
        if round:
            self.rounds.setdefault(round, []).append(seat.to_record())

    def about_other_tables(self, rows: int) -> list[str]:
        """A note, or a refusal if the file has no other rows."""
        if not self.other_tables:
            return []
        names = ", ".join(map(repr, sorted(self.other_tables)[:20]))
        if rows == self.other_tables.total():
            message = f"No row is of the table {self._selection.table!r}. Its table column has {names}."
            raise Refusal("other_table", message)
        return [f"Rows of other tables were passed over: {self.other_tables.total():,} of {names}."]
