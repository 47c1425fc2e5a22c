"""One row: read its cells, and settle the seat."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from housebook import games
from housebook.engine.cards import Cards
from housebook.engine.errors import Refusal
from housebook.engine.money import MAX_UNITS
from housebook.engine.notation import read_hand
from housebook.engine.round import Result, SideBet, Stake
from housebook.engine.rules import Rules
from housebook.engine.side_bets import JACKPOT
from housebook.games.rounds import settle_hand
from housebook.games.table import all_side_bets
from housebook.reconcile import dates
from housebook.reconcile.amounts import check_currency, read_amount
from housebook.reconcile.cells import UNCALCULATED, Cell, Place, letters
from housebook.reconcile.columns import Layout, decisions_in
from housebook.reconcile.report import Finding, ImportOptions

T = TypeVar("T")

_SIDE_BETS: tuple[SideBet, ...] = tuple(all_side_bets())
_NOTHING = frozenset({"", "-", "–", "—", "n/a", "na", "none", "null", "no"})
_ERROR = re.compile(r"#[A-Z/0]+[!?]$|#N/A$|#NV$|#+$|Err:\d+$|.*\0")
_SHORTENED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_CODES = {
    "card_count": "impossible_hand",
    "card_repeated": "impossible_hand",
    "too_many_jokers": "impossible_hand",
    "exchange_size": "impossible_hand",
    "foreign_character": "bad_card",
    "hand_too_long": "bad_card",
    "exchange_incomplete": "missing_value",
}


class Fault(NamedTuple):
    code: str
    message: str
    column: str | None = None


class Seat:
    """Every cell is read, so that one bad cell does not hide another. What could not be read is None."""

    def __init__(
        self,
        rules: Rules,
        options: ImportOptions,
        layout: Layout,
        place: Place,
        cells: Sequence[Cell],
        calendar: dates.Dates,
    ) -> None:
        self._rules, self._options, self._layout, self.place = rules, options, layout, place
        self._cells = {column: cells[at] for column, at in layout.places.items() if at < len(cells)}
        self.faults: list[Fault] = []
        self.cards_unknown = self.net_is_blank = False
        self.round = self._read("round", _label, required=True)
        self.table, self.seat = self._read("table", _label), self._read("seat", _label)
        self.time, self.time_column, self.date_is_open = None, "time", False
        self.dated_time = self._read_time(calendar)
        labels_at_fault = len(self.faults)
        self.identified = not labels_at_fault

        self._read("currency", lambda cell: check_currency(str(cell), rules.currency))
        self.ante = self._amount("ante", least=1, required=True)
        self.net = self._net()
        self.meter = self._amount("meter", least=0)
        self.side_bets = {name: stake for name in _SIDE_BETS if (stake := self._amount(name, least=0))}
        self.decisions = self._read("decision", _decisions, required=True) or ()
        self.player = self._read("player", self._hand, required=True)
        self.dealer = self._read("dealer", self._hand)
        self.after = self._read("after_exchange", self._hand)
        self.exchanged = self._read("exchanged", _count) or None
        said_to_exchange = self.exchanged or "exchange" in self.decisions
        if self.after and not said_to_exchange and sorted(self.after) == sorted(self.player or ()):
            self.after = None  # some sheets fill in the final hand of every seat
        self._legible = len(self.faults) == labels_at_fault

    def finding(self, fault: Fault) -> Finding:
        places, column = self._layout.places, fault.column
        if column == "net" and column not in places:
            column = "lost" if (self.net or 0) < 0 else "won"
        cell = f"{letters(places[column])}{self.place.row}" if column in places else None
        labels = self.round, self.table, self.seat, self.time
        return Finding(fault.code, fault.message, *self.place, cell, *labels, self.net)

    @property
    def id_fault(self) -> Fault | None:
        """For an id that may be right, or may have had its digits after the 15th turned to zeros."""
        cell = self._cells["round"]
        if len(id := str(cell)) > 15 and id.isdecimal() and not id[15:].strip("0"):
            return Fault("bad_id", _shortened(id).message, "round")
        return None

    @property
    def may_bet_jackpot(self) -> bool:
        return JACKPOT in self.side_bets or any(fault.column == JACKPOT for fault in self.faults)

    @property
    def held(self) -> Cards:
        """Every card that the seat is known to have been dealt."""
        player = self.player or ()
        return (*player, *(Counter(self.after) - Counter(player)).elements()) if self.after else player

    @property
    def uses_upcard(self) -> bool:
        """Whether a side bet of the seat counts it."""
        offered = games.side_bets(self._rules) if self.side_bets else {}
        return any(offered[name].shares_cards for name in self.side_bets if name in offered)

    def settle(self, dealer: Cards | None) -> Result | None:
        """`dealer` is the hand that another seat of the round gave, for a row that leaves it out."""
        fold = "fold" in self.decisions
        dealer = self.dealer or dealer
        if not (self._legible and self.ante and self.player):
            return None
        if not dealer and fold and not self.uses_upcard:
            # No payout depends on the dealer's cards, and they may never have been turned up.
            self.cards_unknown = True
            dealer = tuple((Counter(self._rules.deck.cards) - Counter(self.held)).elements())[
                : len(self.player)
            ]
        if not dealer:
            self.faults.append(Fault("missing_value", "The dealer's hand is missing.", "dealer"))
            return None
        if "exchange" in self.decisions and not self.after:
            self.faults.append(
                Fault("missing_value", "An exchange needs the hand held after it.", "decision")
            )
            return None
        try:
            return settle_hand(
                self._rules,
                self.ante,
                self.player,
                dealer,
                after_exchange=self.after,
                exchanged=self.exchanged,
                fold=fold,
                side_bets=self.side_bets,
                meter=self.meter if "jackpot" in self.side_bets else None,
                language=self._options.language,
                any_stake=not self._within_limits(self.ante),
            )
        except Refusal as refusal:
            self._fault(refusal)
            return None

    def _read_time(self, calendar: dates.Dates) -> str | None:
        """Sets `time`. Returns it with the date above, for a sheet that writes each date only once."""
        faults = len(self.faults)
        day = self._read("date", str)
        time = self.time = self._read("time", _time if day else str)
        if day and not (time and dates.has_date(time)):
            self.time, self.time_column = dates.joined(day, time) if time else day, "date"
        try:
            self.date_is_open = bool(self.time and calendar.is_open(self.time))
            if day and self.time_column == "date" and not dates.has_date(day):
                raise dates.not_a_time(day)
        except Refusal as refusal:
            self._fault(refusal, self.time_column)
        if len(self.faults) > faults:
            calendar.last_day = None
        elif day:
            calendar.last_day = day
        elif calendar.last_day and not (time and dates.has_date(time)):
            return dates.joined(calendar.last_day, time) if time else calendar.last_day
        return self.time

    def _net(self) -> int | None:
        if "net" in self._layout.places:
            net = self._amount("net", least=-MAX_UNITS, required=True)
        else:
            faults = len(self.faults)
            won, lost = self._amount("won", least=0), self._amount("lost", least=-MAX_UNITS)
            self.net_is_blank = won is None and lost is None
            net = (won or 0) - abs(lost or 0) if len(self.faults) == faults else None
        return -net if net and self._options.reverse_signs else net

    def _within_limits(self, ante: int) -> bool:
        """A stake outside the limits is a finding, and what it won is still checked."""
        try:
            games.start(self._rules, (Stake("", ante, self.side_bets),))
        except Refusal as refusal:
            if not refusal.code.endswith("outside_limits"):
                raise
            self._fault(refusal, "ante" if refusal.code.startswith("ante") else None)
            return False
        return True

    def _fault(self, refusal: Refusal, column: str | None = None) -> None:
        # The engine settles each row as seat 1, which need not be the sheet's number for it.
        message = refusal.message.replace("Seat 1's", "The").replace("Seat 1 ", "The player ")
        fault = Fault(_CODES.get(refusal.code, refusal.code), message, column)
        once_a_row = column is None or fault.code == "wrong_currency"
        if not (once_a_row and any(fault[:2] == earlier[:2] for earlier in self.faults)):
            self.faults.append(fault)

    def _read(self, column: str, read: Callable[[Cell], T], *, required: bool = False) -> T | None:
        cell = self._cells.get(column, "")
        if not (cell or required):
            return None
        try:
            if cell == UNCALCULATED:
                raise Refusal(
                    "missing_value",
                    "The formula has no saved value: it has never been calculated. "
                    "Open the workbook in a spreadsheet, recalculate it and save it again.",
                )
            if not cell:
                raise Refusal("missing_value", f"The {column} cell is empty.")
            return read(cell) if required or str(cell).lower() not in _NOTHING else None
        except Refusal as refusal:
            self._fault(refusal, column)
            return None

    def _amount(self, column: str, *, least: int, required: bool = False) -> int | None:
        if not required and column not in self._cells:
            return None
        return self._read(column, partial(self._units, column, least), required=required)

    def _units(self, column: str, least: int, cell: Cell) -> int:
        currency = self._rules.currency
        if column in self._layout.currencies:
            check_currency(self._layout.currencies[column], currency)
        units = read_amount(cell, currency, self._options.decimal_mark)
        if units < least:
            raise Refusal("bad_amount", f"The {column} cannot be {currency.text(units)}.")
        return units

    def _hand(self, cell: Cell) -> Cards:
        if str(cell).lower() in _NOTHING:
            raise Refusal("missing_value", "The hand is missing.")
        return read_hand(str(cell), self._options.language, most=games.hand_size(self._rules))


def _label(cell: Cell) -> str:
    """Some programs write every number with decimals, so that seat 2 becomes `2.0`."""
    if (text := str(cell)).isalnum():
        return text
    if _ERROR.match(text):
        raise Refusal("bad_id", f"{text[:40]!r} is an error or damage, and not an id.")
    if _SHORTENED.fullmatch(text):
        raise _shortened(text)
    whole = re.fullmatch(r"([0-9]+)[.,]00?", text)
    return whole[1] if whole else text


def _shortened(id: str) -> Refusal:
    return Refusal(
        "bad_id",
        f"A spreadsheet has shortened the id to {id[:40]}, so rounds cannot be told apart. "
        "Export the file again, with the ids as text.",
    )


def _time(cell: Cell) -> str:
    dates.readings(str(cell))  # refuses what is no time
    return str(cell)


def _decisions(cell: Cell) -> tuple[str, ...]:
    if decisions := decisions_in(cell):
        return decisions
    raise Refusal(
        "bad_decision", f"{str(cell)[:40]!r} does not say whether the player bet. Write bet or fold."
    )


def _count(cell: Cell) -> int:
    if not (count := re.fullmatch(r"([0-5])([.,]00?)?", str(cell))):
        raise Refusal("bad_row", f"{str(cell)[:40]!r} is not a number of cards from 0 to 5.")
    return int(count[1])
