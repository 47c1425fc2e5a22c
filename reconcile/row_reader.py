"""Read the cells of one row. Every cell is read, so that one bad cell does not hide another."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar
from unicodedata import normalize

from housebook.engine.errors import Refusal
from housebook.engine.money import Currency
from housebook.reconcile import dates
from housebook.reconcile.amounts import check_currency, read_amount
from housebook.reconcile.cells import UNCALCULATED, Cell
from housebook.reconcile.columns import Layout

T = TypeVar("T")

NOTHING = frozenset({"", "-", "–", "—", "n/a", "na", "none", "null", "no"})

_ERROR = re.compile(r"#[A-Z/0]+[!?]$|#N/A$|#NV$|#+$|Err:\d+$|.*\0")
_SHORTENED = re.compile(r"\d(?:[.,](\d+))?E\+?(\d{1,3})", re.IGNORECASE)
_CODES = {
    "card_count": "impossible_hand",
    "card_repeated": "impossible_hand",
    "too_many_jokers": "impossible_hand",
    "exchange_size": "impossible_hand",
    "foreign_character": "bad_card",
    "hand_too_long": "bad_card",
    "exchange_incomplete": "missing_value",
    "decision_missing": "bad_decision",
    "too_many_decisions": "bad_decision",
}


class Fault(NamedTuple):
    code: str
    message: str
    column: str | None = None


class When(NamedTuple):
    written: str | None = None
    dated: str | None = None  # with the date from above, for a sheet that writes each date only once
    column: str = "time"  # that holds the date
    is_open: bool = False  # whether it waits on the file's order of dates
    unread: str | None = None  # a date in a spelling that is not known, which may be any day


class RowReader:
    """What cannot be read is None, and is in `faults`."""

    def __init__(
        self, layout: Layout, cells: Sequence[Cell], currency: Currency, decimal_mark: str | None
    ) -> None:
        self._layout, self._currency, self._decimal_mark = layout, currency, decimal_mark
        width = len(cells)
        self.cells = {
            column: cell for column, at in layout.places.items() if at < width and (cell := cells[at])
        }
        self.faults: list[Fault] = []

    def join(self, column: str) -> None:
        """Make one cell of a column that the sheet gives in pieces. Only the last pieces may be empty."""
        if column in self._layout.parts:
            pieces = [str(self.cells.get(part, "")) for part in self._layout.parts[column]]
            text = ", ".join("?" if piece.lower() in NOTHING else piece for piece in pieces).rstrip("?, ")
            if text:
                self.cells[column] = UNCALCULATED if UNCALCULATED in pieces else text.replace("?", "(empty)")

    def is_empty(self, column: str, marks: str = " ,") -> bool:
        """Whether the cell says nothing but for these marks."""
        return str(self.cells.get(column, "")).strip(marks).lower() in NOTHING

    def fault(self, refusal: Refusal, column: str | None = None) -> None:
        # The engine settles each row as seat 1, which need not be the sheet's number for it.
        message = refusal.message.replace("Seat 1's", "The").replace("Seat 1 ", "The player ")
        fault = Fault(_CODES.get(refusal.code, refusal.code), message, column)
        once_a_row = column is None or fault.code == "wrong_currency"
        if not (once_a_row and any(fault[:2] == earlier[:2] for earlier in self.faults)):
            self.faults.append(fault)

    def read(self, column: str, read: Callable[[Cell], T], *, required: bool = False) -> T | None:
        if not (required or column in self.cells):
            return None
        cell = self.cells.get(column, "")
        try:
            if cell == UNCALCULATED:
                raise Refusal(
                    "missing_value",
                    "The formula has no saved value: it has never been calculated. "
                    "Open the workbook in a spreadsheet, recalculate it and save it again.",
                )
            if not cell:
                raise Refusal("missing_value", f"The {column} cell is empty.")
            is_nothing = not required and isinstance(cell, str) and cell.lower() in NOTHING
            return None if is_nothing else read(cell)
        except Refusal as refusal:
            self.fault(refusal, column)
            return None

    def amount(self, column: str, *, least: int, required: bool = False) -> int | None:
        if not required and column not in self.cells:
            return None
        return self.read(column, partial(self._units, column, least), required=required)

    def _units(self, column: str, least: int, cell: Cell) -> int:
        if column in self._layout.currencies:
            check_currency(self._layout.currencies[column], self._currency)
        units = read_amount(cell, self._currency, self._decimal_mark)
        if units < least:
            raise Refusal("bad_amount", f"The {column} cannot be {self._currency.text(units)}.")
        return units

    def when(self, calendar: dates.Dates) -> When:
        faults = len(self.faults)
        day = self.read("date", str)
        written = time = self.read("time", _time if day else str)
        column, is_open = "time", False
        if day and not (time and dates.has_date(time)):
            written, column = dates.joined(day, time) if time else day, "date"
        try:
            is_open = bool(written and calendar.is_open(written))
        except Refusal as refusal:
            self.fault(refusal, column)
        dated = written
        if day or len(self.faults) > faults:
            calendar.last_day = day if len(self.faults) == faults else None
        elif calendar.last_day and not (time and dates.has_date(time)):
            dated = dates.joined(calendar.last_day, time) if time else calendar.last_day
        unread = None
        if dated and not dates.has_date(dated):
            if calendar.last_day:
                unread = dates.unread_day(calendar.last_day)
            elif not dates.is_time_of_day(dated):
                unread = dates.unread_day(dated)
        return When(written, dated, column, is_open, unread)


def read_id(cell: Cell) -> str:
    """Some programs write every number with decimals, so that seat 2 becomes `2.0`."""
    if (text := str(cell)).isalnum():
        return normalize("NFKC", text) if text.isdecimal() else text
    if _ERROR.match(text):
        raise Refusal("bad_id", f"{text[:40]!r} is an error or damage, and not an id.")
    if (short := _SHORTENED.fullmatch(text)) and int(short[2]) > max(4, len(short[1] or "")):
        raise shortened(text)
    whole = re.fullmatch(r"([0-9]+)[.,]00?", text)
    return whole[1] if whole else text


def shortened(id: str) -> Refusal:
    return Refusal(
        "bad_id",
        f"A spreadsheet has shortened the id to {id[:40]}, so rounds cannot be told apart. "
        "Export the file again, with the ids as text.",
    )


def read_count(cell: Cell) -> int:
    if not (count := re.fullmatch(r"([0-5])([.,]00?)?", str(cell))):
        raise Refusal("bad_row", f"{str(cell)[:40]!r} is not a number of cards from 0 to 5.")
    return int(count[1])


def _time(cell: Cell) -> str:
    dates.readings(str(cell))  # refuses what is no time
    return str(cell)
