"""How a round that is given again differs from the one in the log.

What a spreadsheet may change as it sorts and saves is no difference: the order of seats and of cards,
seconds, and the zeros before a reference. Nor is a detail that is left out.
"""

from typing import NamedTuple

from housebook.audit.controls.payments import paid_at_once
from housebook.audit.controls.standing import sequels_of
from housebook.audit.log import entries as kinds
from housebook.audit.log.entries import AnyEntry, RoundEnded, RoundStarted
from housebook.audit.log.reader import Log
from housebook.audit.log.records import start_and_end
from housebook.audit.log.times import Calendar, milliseconds
from housebook.engine.cards import UNKNOWN, Cards
from housebook.engine.errors import Damage
from housebook.engine.hints import Hint, Hinted
from housebook.engine.money import Currency
from housebook.engine.round import BOARD, DEALER, Result
from housebook.floor.recorded_rounds import ANONYMOUS, RecordedRound, RecordedSeat, WrittenCards, cards_of

_Facts = dict[str, str]
_NONE = "none"
_REFERENCES = ("the croupier", "the player")


class LoggedRound(NamedTuple):
    name: str
    started: RoundStarted
    ended: RoundEnded
    entries: list[AnyEntry]
    results: list[Result]  # as first recorded, then as corrected


def logged_round(log: Log, round_id: str, name: str) -> LoggedRound:
    entries = log.about(round_id)
    started, ended = start_and_end(entries)
    if not (started and started.by_hand and ended):
        raise Damage("entry_missing", Hinted(f"{name} cannot be read whole. ", Hint.VERIFY_TO_SEE_ALL))
    results = [ended.result]
    if corrections := [it for it in entries if isinstance(it, kinds.CorrectionProposed)]:
        approved = {
            it.change for it in sequels_of(round_id, log.about) if isinstance(it, kinds.ChangeApproved)
        }
        results += [it.result for it in corrections if it.change in approved]
    return LoggedRound(name, started, ended, entries, results)


def differences(
    given: RecordedRound, logged: LoggedRound, money: Currency, calendar: Calendar
) -> list[tuple[int, str]]:
    """Each with the place of its seat in `given`. The cards may be as first recorded, or as corrected."""
    found: list[tuple[int, str]] = []
    for result in logged.results:
        if not (found := _against(given, logged, result, money, calendar)):
            break
    return found


def _against(
    given: RecordedRound, logged: LoggedRound, result: Result, money: Currency, calendar: Calendar
) -> list[tuple[int, str]]:
    started, hands = logged.started, {dealt.to: dealt.cards for dealt in reversed(result.deal)}
    ours = {
        "the number of seats": str(len(given.seats)),
        "the misdeal": given.misdeal or _NONE,
        "the dealer's hand": _written(given.dealer),
        "the board": _written(given.board),
        "the croupier": given.croupier or "",
    }
    theirs = {
        "the number of seats": str(len(started.seats)),
        "the misdeal": getattr(logged.ended, "misdeal", None) or _NONE,
        "the dealer's hand": _known(hands.get(DEALER, ())),
        "the board": _known(hands.get(BOARD, ())),
        "the croupier": (started.by_hand and started.by_hand.croupier) or "",
    }
    if given.dealt_at and abs(milliseconds(given.dealt_at) - milliseconds(started.dealt_at)) >= 60_000:
        ours["the time"], theirs["the time"] = (
            calendar.shown(given.dealt_at),
            calendar.shown(started.dealt_at),
        )
    if whole := _unlike(ours, theirs):
        return [(0, "; ".join(whole))]
    left, unmatched = _logged_seats(logged, result, hands, money), []
    for at, seat in enumerate(map(_given_seat, given.seats)):
        if same := next((it for it in left if not _unlike(seat, it)), None):
            left.remove(same)
        else:
            unmatched.append((at, seat))
    found = []
    for at, seat in unmatched:
        nearest = min(left, key=lambda it: len(_unlike(seat, it)))
        left.remove(nearest)
        found.append((at, "; ".join(_unlike(seat, nearest))))
    return found


def _given_seat(seat: RecordedSeat) -> _Facts:
    return {
        "the hand": _written(seat.cards),
        "the hand after the exchange": _written(seat.after_exchange),
        "the Ante": seat.ante,
        "the side bets": _bets(seat.side_bets),
        "the play": " ".join([it for it in seat.decisions if not it.startswith("exchange")]),
        "the net paid": seat.paid or "",
        "the box": str(seat.box or ""),
        "the player": "" if seat.player == ANONYMOUS else seat.player,
    }


def _logged_seats(
    logged: LoggedRound, result: Result, hands: dict[int, Cards], money: Currency
) -> list[_Facts]:
    started, paid = logged.started, dict(enumerate(paid_at_once(logged.ended), 1))
    words: dict[int, list[str]] = {}
    for entry in logged.entries:
        if isinstance(entry, kinds.RoundDecided) and not entry.places:
            words.setdefault(entry.seat, []).append(entry.move.word)
        elif isinstance(entry, kinds.RoundPaid):
            paid |= {it.seat: it.paid or 0 for it in entry.seats}
    boxes = dict(enumerate(started.by_hand.boxes if started.by_hand else (), 1))
    return [
        {
            "the hand": _known(hands.get(seat, ())),
            "the hand after the exchange": _known(settled.hand.cards),
            "the Ante": money.text(stake.ante),
            "the side bets": _bets({name: money.text(it) for name, it in stake.side_bets.items()}),
            "the play": " ".join(words.get(seat, ())),
            "the net paid": money.text(paid[seat]),
            "the box": str(boxes.get(seat) or ""),
            "the player": stake.player,
        }
        for seat, (stake, settled) in enumerate(zip(started.seats, result.seats, strict=False), 1)
    ]


def _unlike(ours: _Facts, theirs: _Facts) -> list[str]:
    return [
        f"{what} is {said} here, and {theirs[what] or _NONE} in the log"
        for what, said in ours.items()
        if said
        and said != theirs[what]
        and not (what in _REFERENCES and said.lstrip("0") == theirs[what].lstrip("0"))
    ]


def _bets(stakes: dict[str, str]) -> str:
    return ", ".join(f"{name} {stake}" for name, stake in sorted(stakes.items())) or _NONE


def _written(cards: WrittenCards | None) -> str:
    return _known(cards_of(cards, "A hand"))


def _known(cards: Cards) -> str:
    return " ".join(sorted([card for card in cards if card != UNKNOWN]))
