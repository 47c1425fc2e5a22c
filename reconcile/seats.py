"""One row: what it says of a seat, and how the rules settle that seat."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from msgspec import Struct

from housebook import games
from housebook.engine.cards import UNKNOWN, Cards
from housebook.engine.errors import Refusal
from housebook.engine.jackpot import JACKPOT
from housebook.engine.money import MAX_UNITS
from housebook.engine.notation import read_cards, read_hand
from housebook.engine.round import Result, Stake
from housebook.engine.rules import CardCounts, Jackpot
from housebook.reconcile.amounts import check_currency
from housebook.reconcile.cells import Cell, Place, letters
from housebook.reconcile.columns import Columns, Layout
from housebook.reconcile.dates import Dates
from housebook.reconcile.decisions import Typed
from housebook.reconcile.details import box_number, read_box, read_misdeal, read_reason, read_reference
from housebook.reconcile.report import Finding, ImportOptions
from housebook.reconcile.row_reader import NOTHING, Fault, RowReader, read_count, read_id, shortened

_UNSEEN = f" ,{UNKNOWN}"  # all that is written for a hand that nobody saw


class SeatRow(Struct, frozen=True, gc=False):
    """What is kept of a row until its round is recorded."""

    place: Place
    round: str
    seat: str | None
    dated: str | None
    has_times: bool  # whether its sheet has a column for them
    player: str | None
    ante: int
    side_bets: dict[str, int]
    cards: Cards
    after: Cards
    dealer: Cards
    board: Cards
    decisions: tuple[str, ...]
    net: int | None
    box: int | None
    croupier: str | None
    misdeal: str | None
    irregular: str | None

    def finding(self, code: str, message: str) -> Finding:
        return Finding(code, message, *self.place, None, self.round, None, self.seat, self.dated)


class Seat:
    """What could not be read is None, and is in `faults`."""

    decisions: Typed | None
    player: Cards | None
    dealer: Cards | None
    board: Cards | None
    after: Cards | None
    exchanged: int | None

    def __init__(
        self,
        columns: Columns,
        options: ImportOptions,
        layout: Layout,
        place: Place,
        cells: Sequence[Cell],
        calendar: Dates,
    ) -> None:
        self._columns, self._options, self._layout, self.place = columns, options, layout, place
        self._rules = rules = columns.rules
        self._row = row = RowReader(layout, cells, rules.currency, options.decimal_mark)
        self.faults = row.faults
        self.cards_unknown = self.net_is_blank = False
        if layout.parts:
            row.join("board")
            row.join("decision")
        self.round = row.read("round", read_id, required=True)
        self.table, self.seat = row.read("table", read_id), row.read("seat", read_id)
        self.when = row.when(calendar)
        labels_at_fault = len(self.faults)
        self.identified = not labels_at_fault

        if "currency" in row.cells:
            row.read("currency", lambda cell: check_currency(str(cell), rules.currency))
        self.ante = row.amount("ante", least=1, required=True)
        self.misdeal = row.read("misdeal", read_misdeal) if columns.to_record else None
        self.net = None if self.misdeal and all(map(row.is_empty, ("net", "won", "lost"))) else self._net()
        self.meter = row.amount("meter", least=0)
        self.side_bets = {
            name: stake
            for column, name in columns.side_bets.items()
            if (stake := row.amount(column, least=0))
        }
        self.stakes: dict[str, int] = {}
        self._played: tuple[str, ...] = ()
        if self.misdeal:  # its cards need fit no deal, so they are not compared with the other rows'
            self.decisions = self.player = self.dealer = self.board = self.after = self.exchanged = None
            self._legible = self._is_unseen = False
        else:
            self._read_play()
            self._legible = len(self.faults) == labels_at_fault

    def _read_play(self) -> None:
        row = self._row
        self.decisions = self._decisions()
        self._is_unseen = self._columns.to_record and row.is_empty("player", _UNSEEN)
        self.player = None if self._is_unseen else row.read("player", self._hand, required=True)
        if self._columns.to_record and row.is_empty("dealer", _UNSEEN):
            row.cells.pop("dealer", None)
        self.dealer = row.read("dealer", self._hand)
        self.board = row.read("board", partial(self._hand, column="board")) if "board" in row.cells else None
        self.after = row.read("after_exchange", self._hand)
        self.exchanged = row.read("exchanged", read_count) or None
        said_to_exchange = self.exchanged or (self.decisions and self.decisions.draws)
        if self.after and not said_to_exchange and sorted(self.after) == sorted(self.player or ()):
            self.after = None  # some sheets fill in the final hand of every seat

    def has(self, column: str) -> bool:
        return column in self._layout.places

    def to_record(self) -> SeatRow:
        """After `settle`. It means nothing if the row has a fault."""
        read, decisions = self._row.read, self._played
        hands = self.player, self.after, self.dealer, self.board
        if self.misdeal:
            seen = [read(it, self._any_cards) for it in ("player", "dealer", "board")]
            hands = seen[0], None, seen[1], seen[2]
        elif self.after and self.exchanged:
            decisions = (f"exchange:{self.exchanged}", *decisions)
        return SeatRow(
            self.place,
            self.round or "",
            self.seat,
            self.when.dated,
            self.has("time") or self.has("date"),
            read("player_id", read_reference),
            self.ante or 0,
            self.side_bets,
            hands[0] or (),
            hands[1] or (),
            hands[2] or (),
            hands[3] or (),
            decisions,
            self.net,
            read("box", read_box) if self.has("box") else box_number(self.seat),
            read("croupier", read_reference),
            self.misdeal,
            read("irregular", read_reason),
        )

    def finding(self, fault: Fault) -> Finding:
        places, column = self._layout.places, fault.column
        if column and (parts := self._layout.parts.get(column)):
            column = parts[column == "net" and (self.net or 0) < 0]
        cell = f"{letters(places[column])}{self.place.row}" if column in places else None
        labels = self.round, self.table, self.seat, self.when.written
        return Finding(fault.code, fault.message, *self.place, cell, *labels, self.net)

    @property
    def id_fault(self) -> Fault | None:
        """For an id that may be right, or may have had its digits after the 15th turned to zeros."""
        if len(id := self.round or "") > 15 and id.isdecimal() and not id[15:].strip("0"):
            return Fault("bad_id", shortened(id).message, "round")
        return None

    @property
    def may_bet_jackpot(self) -> bool:
        return JACKPOT in self.side_bets or any(fault.column == JACKPOT for fault in self.faults)

    @property
    def held(self) -> Cards:
        """Every card that the seat is known to have been dealt."""
        player = self.player or ()
        return (*player, *(Counter(self.after) - Counter(player)).elements()) if self.after else player

    def counted(self, *, after_fold: bool = False) -> tuple[CardCounts, ...]:
        """The cards on which each of the seat's side bets is judged."""
        if not self.side_bets:
            return ()
        offers = (offer for name, offer in self._columns.offers.items() if name in self.side_bets)
        return tuple(
            offer.counts
            for offer in offers
            if not after_fold or isinstance(offer.terms, Jackpot) or offer.terms.on_fold != "lost"
        )

    def settle(self, dealer: Cards, board: Cards) -> Result | None:
        """`dealer` and `board` are as other seats of the round gave them, for a row that leaves them out."""
        if not (self._legible and self.ante and (self.player or self._is_unseen)):
            return None
        column: str | None = "decision"
        try:
            self._played = decisions = self._columns.decisions.played(self.decisions, self.stakes, self.ante)
            if self.decisions and self.decisions.draws and not self.after:
                raise Refusal("missing_value", "An exchange needs the hand held after it.")
            column = None
            board = max(self.board or (), board, key=len)
            if not (cards := self._whole(self.dealer or dealer, board, decisions[-1:] == ("fold",))):
                return None
            return games.settle_hand(
                self._rules,
                self.ante,
                cards[0],
                cards[1],
                board=cards[2],
                decisions=decisions,
                after_exchange=self.after,
                exchanged=self.exchanged,
                side_bets=self.side_bets,
                meter=self.meter if JACKPOT in self.side_bets else None,
                language=self._options.language,
                any_stake=not self._within_limits(self.ante),
            )
        except Refusal as refusal:
            self._row.fault(refusal, column)
            return None

    def _whole(self, dealer: Cards, board: Cards, folds: bool) -> tuple[Cards, Cards, Cards] | None:
        """Seat, dealer and board. After a fold, cards that no payout needs may be missing."""
        sizes, player = self._columns.hands, self.player or ()
        hidden, unturned = sizes.get("dealer", 0) - len(dealer), sizes.get("board", 0) - len(board)
        if player and not (hidden or unturned):
            return player, dealer, board
        counted, faults = self.counted(after_fold=True), len(self.faults)
        if not player and (not folds or self.after or any(counts.seat for counts in counted)):
            self.faults.append(Fault("missing_value", "The player's hand is missing.", "player"))
        if hidden and (not folds or any(counts.dealer or counts.upcard for counts in counted)):
            self.faults.append(Fault("missing_value", "The dealer's hand is missing.", "dealer"))
        if unturned and (not folds or any(counts.board > len(board) for counts in counted)):
            lacks = f"has {len(board)} of its {sizes['board']} cards" if board else "is missing"
            self.faults.append(Fault("missing_value", f"The board {lacks}.", "board"))
        if len(self.faults) > faults:
            return None
        self.cards_unknown = True
        spare = tuple((Counter(self._rules.deck.cards) - Counter(self.held + dealer + board)).elements())
        return (
            player or spare[-sizes["player"] :],
            dealer + spare[:hidden],
            board + spare[hidden : hidden + unturned],
        )

    def _net(self) -> int | None:
        row = self._row
        if "net" in self._layout.places:
            net = row.amount("net", least=-MAX_UNITS, required=True)
        else:
            faults = len(self.faults)
            won, lost = row.amount("won", least=0), row.amount("lost", least=-MAX_UNITS)
            self.net_is_blank = won is None and lost is None
            net = (won or 0) - abs(lost or 0) if len(self.faults) == faults else None
        return -net if net and self._options.reverse_signs else net

    def _decisions(self) -> Typed | None:
        """Also sets `stakes`. Where they stand for the decisions, an empty cell is a wager not placed."""
        columns, layout, by_stakes = self._columns, self._layout, False
        if columns.wagers:
            stakes = {column: self._row.amount(column, least=0) for column in columns.wagers}
            deciding = {column: stakes[column] for column in columns.deciding_wagers}
            has_column = "decision" in layout.places or "decision" in layout.parts
            by_stakes = not has_column or (
                str(self._row.cells.get("decision", "")).lower() in NOTHING
                and deciding.keys() <= layout.places.keys()
                and any(stake is not None for stake in deciding.values())
            )
            for column, stake in stakes.items():
                if stake is not None or (by_stakes and column in deciding):
                    self.stakes[columns.wagers[column]] = stake or 0
        if by_stakes or not columns.decisions.most:
            return None
        return self._row.read("decision", columns.decisions.read, required=True)

    def _within_limits(self, ante: int) -> bool:
        """A stake outside the limits is a finding, and what it won is still checked."""
        try:
            games.start(self._rules, (Stake("", ante, self.side_bets),))
        except Refusal as refusal:
            if not refusal.code.endswith("outside_limits"):
                raise
            self._row.fault(refusal, "ante" if refusal.code.startswith("ante") else None)
            return False
        return True

    def _any_cards(self, cell: Cell) -> Cards:
        return read_cards(str(cell).replace(UNKNOWN[0], " "), self._options.language)

    def _hand(self, cell: Cell, column: str = "player") -> Cards:
        """A dealer holds as many cards as a player. A board may stop where the seat folded."""
        if (text := str(cell)).lower() in NOTHING:
            raise Refusal("missing_value", "The hand is missing.")
        size = self._columns.hands[column]
        return read_hand(text, self._options.language, most=size, least=1 if column == "board" else size)
