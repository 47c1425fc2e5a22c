"""A round that was dealt by hand, as a table sends it, and read into what the engine takes."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from msgspec import Struct

from housebook.audit.log.entries import MAX_PLAYER_CHARACTERS, Box, Misdeal, SeatNumber
from housebook.engine.cards import Cards
from housebook.engine.errors import Refusal, at_place
from housebook.engine.money import Currency
from housebook.engine.notation import read_decision, read_partly_known
from housebook.engine.round import SideBet, Stake
from housebook.games.by_hand import GivenSeat

ANONYMOUS = "anonymous"  # the player, where a spreadsheet names none

WrittenCards = str | list[str]  # like "Js Jh ?? 4c 9s", in the order dealt

# Decisions and amounts are few, and come again and again.
_decision = lru_cache(32)(read_decision)
_units = lru_cache(4096)(Currency.units)


class RecordedSeat(Struct, frozen=True, gc=False, forbid_unknown_fields=True, omit_defaults=True):
    """Amounts are decimals, in the currency that the table had."""

    player: str
    ante: str
    cards: WrittenCards | None = None
    decisions: tuple[str, ...] = ()
    side_bets: dict[SideBet, str] = {}
    after_exchange: WrittenCards | None = None
    paid: str | None = None  # the net that the player really got
    box: Box | None = None
    reference: str | None = None


class RecordedRound(Struct, frozen=True, gc=False, forbid_unknown_fields=True, omit_defaults=True):
    seats: tuple[RecordedSeat, ...]
    dealer: WrittenCards | None = None
    board: WrittenCards | None = None
    dealt_at: str | None = None  # as a person types it; by default, now
    number: str | int | None = None  # the table's own
    croupier: str | None = None
    irregular: str | None = None  # why a round outside the limits stands
    misdeal: Misdeal | None = None
    reason: str | None = None  # for a misdeal


class PaidSeat(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    seat: int
    paid: str
    confirmed: bool = False  # it was really paid, however unlikely that is


class CorrectedSeat(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    seat: SeatNumber
    cards: WrittenCards | None = None  # as first dealt
    drawn: WrittenCards | None = None  # in its exchange


class CorrectedCards(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Each hand that was misread, whole. The others stay as they are."""

    seats: tuple[CorrectedSeat, ...] = ()
    dealer: WrittenCards | None = None
    board: WrittenCards | None = None


@contextmanager
def reading(place: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise at_place(place, refusal) from None


def _cards(written: WrittenCards | None) -> Cards:
    return read_partly_known(written if isinstance(written, str) else " ".join(written)) if written else ()


def cards_of(written: WrittenCards | None, place: str) -> Cards:
    try:
        return _cards(written)
    except Refusal as refusal:
        raise at_place(place, refusal) from None


def read_seat(number: int, seat: RecordedSeat, currency: Currency) -> tuple[Stake, GivenSeat, int | None]:
    """Its stakes, its play, and what it was paid if that is said."""
    try:
        cards, after = _cards(seat.cards), _cards(seat.after_exchange) or None
        side_bets = {name: _units(currency, amount) for name, amount in seat.side_bets.items()}
        stake = Stake(seat.player, _units(currency, seat.ante), side_bets, seat.reference)
        paid = None if seat.paid is None else _units(currency, seat.paid)
        return stake, GivenSeat(cards, list(map(_decision, seat.decisions)), after), paid
    except Refusal as refusal:
        raise at_place(f"Seat {number}", refusal) from None


def label(value: str | int | None, what: str) -> str | None:
    """The table's number for a round, or its reference for a croupier."""
    if value is None:
        return None
    if not (0 < len(text := str(value).strip()) <= MAX_PLAYER_CHARACTERS and text.isprintable()):
        raise Refusal("bad_reference", f"{what} has 1 to {MAX_PLAYER_CHARACTERS} printable characters.")
    return text
