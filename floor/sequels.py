"""What may follow a recorded round: word of what was really paid, and a proposal to correct its cards."""

from collections.abc import Sequence

from housebook.audit.controls.authority import RECORDERS, check_role
from housebook.audit.controls.history import History
from housebook.audit.controls.proposals import ChangeRecord
from housebook.audit.controls.standing import Standing
from housebook.audit.controls.state import refuse
from housebook.audit.disputes.recorded_view import RecordedView, logged_view, sound_standing
from housebook.audit.disputes.replay import Replay, follow_in_later_log, replay, sequels
from housebook.audit.log.entries import AnyEntry, CorrectionProposed, Header, RoundPaid, table_of
from housebook.engine.cards import Cards
from housebook.engine.errors import Refusal
from housebook.engine.notation import check_count
from housebook.engine.round import BOARD, DEALER, Result
from housebook.floor import inputs
from housebook.floor.journal import Journal
from housebook.floor.recorded_rounds import CorrectedCards, PaidSeat, cards_of, reading
from housebook.floor.unlikely_payments import require_likely
from housebook.games.by_hand import whose


def replay_so_far(journal: Journal, round_id: str) -> tuple[Replay, str | None]:
    """A round of this log or of one that a live rollover closed, with that log's origin if it is earlier."""
    later: dict[str, tuple[list[AnyEntry], list[ChangeRecord]]] = {}

    def look(history: History) -> tuple[Replay, str | None]:
        replayed, origin = replay(history.log, round_id, history), history.log.created.origin
        return replayed, None if origin == journal.keys.origin else origin

    replayed, origin = journal.look_up(look)
    if origin is None:
        return replayed, None

    def gather(history: History) -> None:
        """Called for each log, newest first, until the round's own."""
        if history.log.created.origin != origin:
            later[history.log.created.origin] = (
                sequels(history, round_id, origin),
                history.adjustments(round_id, origin),
            )
            history.require_round(round_id)

    journal.look_up(gather)
    for entries, adjustments in reversed(later.values()):
        follow_in_later_log(replayed, entries)
        # One that was carried over is still pending in the earlier log, and so counts once.
        replayed.adjustments += adjustments
    return replayed, origin


def _standing(journal: Journal, round_id: str) -> tuple[Standing, str | None]:
    replayed, origin = replay_so_far(journal, round_id)
    return sound_standing(replayed), origin


def view_of(journal: Journal, entry: AnyEntry) -> RecordedView:
    """The answer that the request which made this entry got."""
    replayed, origin = replay_so_far(journal, getattr(entry, "round", ""))
    return logged_view(origin or journal.keys.origin, replayed, until=entry)


def record_paid(
    journal: Journal, by: str, round_id: str, seats: Sequence[PaidSeat], *, request_id: str | None = None
) -> RecordedView:
    """Say what seats were really paid. It is said once for each."""
    sound = inputs.checked(seats, tuple[PaidSeat, ...])

    def work() -> RecordedView:
        check_role(journal.state, by, RECORDERS, refuse, table_of(round_id))
        request, earlier = journal.request(request_id, by, "paid", round_id, sound)
        if earlier:
            return view_of(journal, earlier)
        standing, origin = _standing(journal, round_id)
        money, paid = standing.rules.currency, {}
        for seat in sound:
            with reading(f"Seat {seat.seat}"):
                paid[seat.seat] = money.units(seat.paid)
        if not 0 < len(paid) == len(sound):
            raise Refusal("bad_value", "Name one or more seats, each of them once.")
        amounts = standing.payment(paid)
        for at in (seat.seat for seat in sound if not seat.confirmed):
            require_likely(at, standing.result.seats[at - 1], paid[at], money, "give `confirmed` as true")
        made = RoundPaid(
            **journal.header(by, request), round=round_id, origin=origin, money=money, seats=amounts
        )
        journal.add(entry := journal.state.versioned(made))
        return view_of(journal, entry)

    return journal.transact(work)


def correction(
    journal: Journal, header: Header, round_id: str, cards: CorrectedCards, reason: str
) -> CorrectionProposed:
    standing, origin = _standing(journal, round_id)
    return CorrectionProposed(
        **header,
        change=journal.state.next_adjustment,
        round=round_id,
        origin=origin,
        reason=reason,
        **standing.correction(() if standing.is_misdeal else _corrected_deck(standing.result, cards)),
    )


def _corrected_deck(result: Result, cards: CorrectedCards) -> Cards:
    hands = [((DEALER, False), cards.dealer), ((BOARD, False), cards.board)]
    for seat in cards.seats:
        hands += [((seat.seat, False), seat.cards), ((seat.seat, True), seat.drawn)]
    given = {key: cards_of(written, whose(key[0])) for key, written in hands if written}
    if not 0 < len(given) == sum(bool(written) for _, written in hands):
        raise Refusal("bad_value", "Give the right cards of one or more hands, each of them once.")
    deck, seen = list[str](), set[int]()
    for dealt in result.deal:
        is_drawn, count = dealt.to in seen, len(dealt.cards)
        right = given.pop((dealt.to, is_drawn), dealt.cards)
        check_count(right, count, f"The draw of seat {dealt.to}" if is_drawn else whose(dealt.to), count)
        deck += right
        seen.add(dealt.to)
    for holder, is_drawn in given:
        if holder > len(result.seats):
            raise Refusal("no_such_seat", f"The round has seats 1 to {len(result.seats)}, not {holder}.")
        message = (
            f"Seat {holder} made no exchange." if is_drawn else f"{whose(holder)} is not dealt in this game."
        )
        raise Refusal("card_count", message)
    return tuple(deck)
