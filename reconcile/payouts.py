"""Compare what each seat was paid with what it is due, and keep the totals."""

from collections import defaultdict
from typing import NamedTuple

from housebook import games
from housebook.engine.jackpot import JACKPOT
from housebook.engine.round import Result
from housebook.engine.rules import Jackpot
from housebook.reconcile.cells import Place
from housebook.reconcile.jackpots import JackpotSeat, Share, depends_on_others, shares_of
from housebook.reconcile.report import Finding, Report
from housebook.reconcile.rounds import Round
from housebook.reconcile.row_reader import Fault
from housebook.reconcile.seats import Seat


class _Waiting(NamedTuple):
    jackpot: JackpotSeat
    net: Finding  # at the seat's net, and kept only if that is wrong
    blank: bool


class Payouts:
    """A seat whose due can depend on others waits for `finish`, since a round's rows may be anywhere."""

    def __init__(self, report: Report) -> None:
        self._report, self._jackpot = report, games.jackpot(report.rules)
        self._waiting: dict[Round | Place, list[_Waiting]] = defaultdict(list)
        self._unsettled: dict[Round | Place, Place] = {}  # a row that may have won on the jackpot
        self._unplaced: Place | None = None  # such a row, of no known round
        self._reversed = 0  # mispaid rows that record minus what is due

    def add(self, seat: Seat, round: Round | None, result: Result | None) -> None:
        terms = self._jackpot
        if result is None or seat.net is None:
            if terms and seat.may_bet_jackpot:
                self._unsettled.setdefault(round or seat.place, seat.place)
                self._unplaced = self._unplaced or (None if round else seat.place)
            return
        due = result.seats[0].net
        bets = result.seats[0].wagers if terms else ()
        category = next((bet.category for bet in bets if bet.name == JACKPOT), None)
        waits = bool(terms and category and (terms.envy or category in terms.prizes))
        if seat.net == due and not waits:
            self._count(due, due)
            return
        net = seat.finding(Fault("", "", "net"))
        net.result = None if seat.cards_unknown or seat.net == due else result
        if not (terms and category and waits):
            self._compare(net, seat.net, due, seat.net_is_blank)
            return
        alone = JackpotSeat(seat.place.row, category, seat.meter, due, seat.net)
        self._waiting[round or seat.place].append(_Waiting(alone, net, seat.net_is_blank))
        if not round:
            self._unsettled[seat.place] = seat.place
            self._unplaced = self._unplaced or (seat.place if category in terms.envy else None)

    def add_misdeal(self, seat: Seat) -> None:
        """Every stake goes back."""
        self._compare(seat.finding(Fault("", "", "net")), seat.net or 0, 0, False)

    def finish(self) -> None:
        report = self._report
        if terms := self._jackpot:
            for round, seats in self._waiting.items():
                shares, notes = shares_of(terms, [seat.jackpot for seat in seats], report.rules.currency)
                report.notes += (_on_sheet(note, seats[0].net.sheet) for note in notes)
                for seat, share in zip(seats, shares, strict=True):
                    self._compare_share(terms, round, seat, share)
        if self._reversed > max(2, report.checked / 2):
            report.notes.append(
                "Most rows record minus what is due. The net is the player's, not the house's: "
                "check the file again with its signs reversed."
            )

    def _compare_share(self, terms: Jackpot, round: Round | Place, seat: _Waiting, share: Share) -> None:
        net, recorded, due = seat.net, seat.jackpot.recorded, seat.jackpot.due_alone + share.change
        doubt = self._unsettled.get(round) or (recorded - due in terms.envy.values() and self._unplaced)
        if doubt and recorded != due and depends_on_others(terms, seat.jackpot.category):
            self._unreadable(net, f"What the jackpot owes depends on the whole round. Mend {doubt} first.")
            return
        if share.change:
            net.result, net.explanation = None, share.why
        self._compare(net, recorded, due, seat.blank)

    def _compare(self, net: Finding, recorded: int, due: int, blank: bool) -> None:
        if blank and due:  # only a push may leave both cells empty
            self._unreadable(net, "The won and lost cells are both empty.")
            return
        self._count(recorded, due)
        if recorded == due:
            return
        currency = self._report.rules.currency
        self._reversed += recorded == -due
        net.code, net.expected = "overpaid" if recorded > due else "underpaid", due
        net.message = (
            f"{net.code.capitalize()} by {currency.labelled(abs(recorded - due))}: the net is recorded as "
            f"{currency.text(recorded)}, and the rules give {currency.text(due)}."
        )
        self._report.findings.append(net)

    def _unreadable(self, net: Finding, message: str) -> None:
        net.code, net.message, net.result = "missing_value", message, None
        self._report.findings.append(net)

    def _count(self, recorded: int, due: int) -> None:
        report = self._report
        report.checked += 1
        report.expected += due
        report.recorded += recorded
        if recorded != due:
            report.overpaid += max(recorded - due, 0)
            report.underpaid += max(due - recorded, 0)


def _on_sheet(note: str, sheet: str | None) -> str:
    return note if sheet is None else f"Sheet {sheet!r}: {note}"
