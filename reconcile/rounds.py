"""What only several rows together can show: a repeated round, or seats that cannot have shared a deal."""

from collections.abc import Iterator
from hashlib import blake2b
from itertools import product
from sys import intern
from typing import NamedTuple

from housebook.engine.cards import Cards
from housebook.engine.errors import Refusal
from housebook.engine.notation import Language, check_deck, write_cards
from housebook.engine.rules import CardCounts, Rules
from housebook.reconcile.cells import Place
from housebook.reconcile.dates import Dates, minutes
from housebook.reconcile.row_reader import Fault
from housebook.reconcile.seats import Seat

HOURS_APART = 6  # from which two rows with one id are two rounds

_APART = HOURS_APART * 60
_ORDER = "A side bet counts the first of these cards, which are not those of"
_Id = tuple[str | None, str, str]


class _Seated(NamedTuple):
    place: Place
    time: str | None
    unread_day: str | None
    seat: str | None
    held: Cards
    dealer: Cards
    board: Cards  # as far as the row gives it
    counted: tuple[CardCounts, ...]  # by each of its side bets


class Round:
    """The seats of one deal that have been read so far."""

    __slots__ = ("seats",)

    def __init__(self) -> None:
        self.seats: list[_Seated] = []


class Joined(NamedTuple):
    round: Round | None = None  # None if the row cannot be placed, or does not fit
    dealer: Cards = ()  # as the earlier rows give them
    board: Cards = ()
    clash: Fault | None = None


class Rounds:
    """A round is known by its sheet, table and id, and by its time where ids start again each day."""

    def __init__(self, rules: Rules, language: Language, dates: Dates) -> None:
        self._rules, self._language, self._dates = rules, language, dates
        self._latest: dict[_Id, Round] = {}
        # Rounds whose id came again, by spans of time, so that no row is compared with every day's.
        self._earlier: dict[tuple[_Id, str, int], tuple[int, Round]] = {}
        self.reused: list[Place] = []  # where an id began another round
        self._unplaced = 0
        self._rows: dict[bytes, Place] = {}

    def __len__(self) -> int:
        return len(self._latest) + len(self.reused) + self._unplaced

    def copy_of(self, seat: Seat) -> Place | None:
        """An earlier row, on any sheet, that says just the same."""
        if not (seat.round and seat.player):
            return None
        said = seat.table, seat.round, seat.seat, seat.player, seat.dealer, seat.board, seat.after
        played = seat.decisions and seat.decisions.words, seat.stakes, seat.ante, seat.side_bets, seat.net
        digest = blake2b(repr((said, played)).encode(), digest_size=16).digest()
        first = self._rows.setdefault(digest, seat.place)
        return None if first is seat.place else first

    def join(self, seat: Seat) -> Joined:
        """Seat a row at its round. One whose id, table, seat or date was not read clashes with no other."""
        if not (seat.round and seat.identified):
            self._unplaced += bool(seat.round)
            return Joined()
        key = seat.place.sheet, (seat.table or "").casefold(), seat.round.casefold()
        round = self._latest[key] = self._round_at(key, seat.when.dated, seat.place)
        others = round.seats
        new = _Seated(
            seat.place,
            seat.when.dated,
            seat.when.unread,
            seat.seat and seat.seat.casefold().lstrip("0"),
            tuple(map(intern, seat.held)),
            tuple(map(intern, seat.dealer or ())),
            tuple(map(intern, seat.board or ())),
            seat.counted(),
        )
        if not others:
            others.append(new)
            return Joined(round)
        shown = next((other for other in others if other.dealer), others[0])
        fullest = max(others, key=lambda other: len(other.board))
        clash = next(self._clashes(others, shown, fullest, new), None)
        if clash and (doubt := seat.id_fault or _date_fault(others[0], new, seat.when.column)):
            round = self._latest[key] = Round()  # so that its later seats take no other round's cards
            round.seats.append(new)
            self._unplaced += 1
            return Joined(round, clash=doubt)
        if not clash:
            others.append(new)
        board = fullest.board if _same_cards(fullest.board, new.board) else ()
        return Joined(None if clash else round, shown.dealer, board, clash)

    def _round_at(self, key: _Id, time: str | None, place: Place) -> Round:
        """The one with this id at about this time."""
        if not (latest := self._latest.get(key)):
            return Round()
        began = latest.seats[0].time
        if not (time and began) or time == began:
            return latest
        before, now = minutes(began, self._dates.order), minutes(time, self._dates.order)
        if not (before and now):
            return latest
        if all(abs(minute - before.get(way, -_APART)) < _APART for way, minute in now.items()):
            return latest
        for way, minute in before.items():
            self._earlier[key, way, minute // _APART] = minute, latest
        for (way, minute), step in product(now.items(), (0, -1, 1)):
            start, round = self._earlier.get((key, way, minute // _APART + step), (0, None))
            if round and abs(minute - start) < _APART:
                return round
        self.reused.append(place)
        return Round()

    def _clashes(
        self, others: list[_Seated], shown: _Seated, fullest: _Seated, new: _Seated
    ) -> Iterator[Fault]:
        """`shown` gives the dealer's hand, if any seat does, and `fullest` the most of the board."""
        for other in others:
            if new.seat == other.seat if new.seat else new.held and sorted(new.held) == sorted(other.held):
                yield Fault(
                    "duplicate_round", f"This seat of the round is already in {other.place}.", "round"
                )
        counted = [counts for seat in (*others, new) for counts in seat.counted]
        if shown.dealer and new.dealer and shown.dealer != new.dealer:
            there = f"{shown.place}, where the dealer holds {write_cards(shown.dealer, self._language)}"
            if not _same_cards(shown.dealer, new.dealer):
                if not new.seat:
                    yield Fault("duplicate_round", f"This round is already in {there}.", "round")
                yield Fault("dealer_differs", f"The dealer's hand is not that of {there}.", "dealer")
            if shown.dealer[-1] != new.dealer[-1] and any(c.upcard for c in shown.counted + new.counted):
                yield Fault("dealer_differs", f"The upcard, written last, is not that of {there}.", "dealer")
            if not all(_same_cards(shown.dealer, new.dealer[: counts.dealer]) for counts in counted):
                yield Fault("dealer_differs", f"{_ORDER} {there}.", "dealer")
        if fullest.board != new.board:
            there = f"{fullest.place}, where the board is {write_cards(fullest.board, self._language)}"
            if not _same_cards(fullest.board, new.board):
                if not new.seat:
                    yield Fault("duplicate_round", f"This round is already in {there}.", "round")
                yield Fault("board_differs", f"The board is not that of {there}.", "board")
            if not all(_same_cards(fullest.board, new.board[: counts.board]) for counts in counted):
                yield Fault("board_differs", f"{_ORDER} {there}.", "board")
        if len(others) == self._rules.seats:
            yield Fault(
                "too_many_seats", f"The round has more than the {len(others)} seats that the rules allow."
            )
        if self._repeated(new.held, new.dealer, new.board):
            return  # a row that is impossible by itself has its own finding
        shared = new.dealer or shown.dealer, max(new.board, fullest.board, key=len)
        sound = [other for other in others if not self._repeated(other.held, other.dealer, other.board)]
        if repeated := self._repeated(new.held, *shared, *(other.held for other in sound)):
            rows = ("row " if len(others) == 1 else "rows ") + ", ".join(str(o.place.row) for o in others)
            yield Fault("impossible_hand", f"Together with {rows} of this round: {repeated}", "player")

    def _repeated(self, *hands: Cards) -> str | None:
        try:
            check_deck(self._rules.deck, hands, self._language)
        except Refusal as refusal:
            return refusal.message
        return None


def _date_fault(first: _Seated, new: _Seated, column: str) -> Fault | None:
    """For rows that share an id and clash, but may be of different days."""
    if first.unread_day == new.unread_day:
        return None
    message = (
        f"The date {(new.unread_day or first.unread_day or '')[:40]!r} cannot be read, so this round cannot "
        f"be told from that of {first.place}. Write it like 2026-03-01 22:05."
    )
    return Fault("bad_time", message, column)


def _same_cards(one: Cards, other: Cards) -> bool:
    """In any order, as far as the shorter goes."""
    return sorted(one[: len(other)]) == sorted(other[: len(one)])
