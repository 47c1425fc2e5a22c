"""What only several rows together can show: a repeated round, or seats that cannot have shared a deal."""

from collections.abc import Iterator
from hashlib import blake2b
from sys import intern
from typing import NamedTuple

from housebook.audit.reconcile.seats import Fault, Seat
from housebook.engine.cards import Cards
from housebook.engine.errors import Refusal
from housebook.engine.notation import Language, check_deck, write_cards
from housebook.engine.rules import CaribbeanRules


class Place(NamedTuple):
    sheet: str | None
    row: int

    def __str__(self) -> str:
        return f"row {self.row}" + (f" of {self.sheet!r}" if self.sheet is not None else "")


class _Seated(NamedTuple):
    place: Place
    seat: str | None
    held: Cards
    dealer: Cards | None
    five_plus_one: bool


class Rounds:
    """A round is known by its sheet, table and id, since each table's sheet may count from 1."""

    def __init__(self, rules: CaribbeanRules, language: Language) -> None:
        self._rules, self._language = rules, language
        self._seats: dict[tuple[str | None, str, str], list[_Seated]] = {}
        self._rows: dict[bytes, Place] = {}

    def __len__(self) -> int:
        return len(self._seats)

    def copy_of(self, place: Place, seat: Seat) -> Place | None:
        """An earlier row, on any sheet, that says just the same."""
        if not (seat.round and seat.player):
            return None
        said = seat.table, seat.round, seat.seat, seat.player, seat.dealer, seat.after, seat.decisions
        digest = blake2b(repr((said, seat.ante, seat.side_bets, seat.net)).encode(), digest_size=16).digest()
        first = self._rows.setdefault(digest, place)
        return None if first is place else first

    def join(self, place: Place, seat: Seat) -> tuple[Cards | None, list[Fault]]:
        """Seat a row at its round. Returns the dealer's hand as the earlier rows give it, and any clash."""
        if not seat.round:
            return None, []
        key = place.sheet, (seat.table or "").casefold(), seat.round.casefold()
        others = self._seats.setdefault(key, [])
        new = _Seated(
            place,
            seat.seat and seat.seat.casefold().lstrip("0"),
            tuple(map(intern, seat.held)),
            seat.dealer and tuple(map(intern, seat.dealer)),
            "five_plus_one" in seat.side_bets,
        )
        shown = next((other for other in others if other.dealer), None)
        clash = next(self._clashes(others, shown, new), None) if others else None
        if not clash:
            others.append(new)
        return shown.dealer if shown else None, [clash] if clash else []

    def _clashes(self, others: list[_Seated], shown: _Seated | None, new: _Seated) -> Iterator[Fault]:
        for other in others:
            if new.seat == other.seat if new.seat else new.held and sorted(new.held) == sorted(other.held):
                yield Fault(
                    "duplicate_round", f"This seat of the round is already in {other.place}.", "round"
                )
        if shown and shown.dealer and new.dealer:
            there = f"{shown.place}, where the dealer holds {write_cards(shown.dealer, self._language)}"
            if sorted(shown.dealer) != sorted(new.dealer):
                if not new.seat:
                    yield Fault("duplicate_round", f"This round is already in {there}.", "round")
                yield Fault("dealer_differs", f"The dealer's hand is not that of {there}.", "dealer")
            if shown.dealer[-1] != new.dealer[-1] and (shown.five_plus_one or new.five_plus_one):
                yield Fault("dealer_differs", f"The upcard, written last, is not that of {there}.", "dealer")
        if len(others) == self._rules.seats:
            yield Fault(
                "too_many_seats", f"The round has more than the {len(others)} seats that the rules allow."
            )
        if self._repeated(new.held, new.dealer or ()):
            return  # a row that is impossible by itself has its own finding
        dealer = new.dealer or (shown and shown.dealer) or ()
        sound = [other for other in others if not self._repeated(other.held, other.dealer or ())]
        if repeated := self._repeated(new.held, dealer, *(other.held for other in sound)):
            rows = ("row " if len(others) == 1 else "rows ") + ", ".join(str(o.place.row) for o in others)
            yield Fault("impossible_hand", f"Together with {rows} of this round: {repeated}", "player")

    def _repeated(self, *hands: Cards) -> str | None:
        try:
            check_deck(self._rules.deck, hands, self._language)
        except Refusal as refusal:
            return refusal.message
        return None
