"""Recording rounds that were dealt by hand. A round is checked whole before its first entry is made."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from housebook import games
from housebook.audit.controls import recorded as controls
from housebook.audit.controls.authority import RECORDERS, check_role
from housebook.audit.controls.meters import check_room_for_bets
from housebook.audit.controls.rounds import opening_play
from housebook.audit.controls.standing import Standing
from housebook.audit.controls.state import meter_key, refuse
from housebook.audit.disputes.recorded_view import RecordedView, recorded_view
from housebook.audit.disputes.table_numbers import without_zeros
from housebook.audit.log.entries import (
    HOUSE,
    AnyEntry,
    ByHand,
    Irregularity,
    Request,
    RoundDecided,
    RoundEnded,
    RoundSettled,
    RoundStarted,
    RoundVoided,
    Table,
    Tenure,
)
from housebook.audit.log.times import Calendar, milliseconds
from housebook.audit.log.versions import version_of
from housebook.engine.errors import Refusal
from housebook.engine.money import MAX_UNITS
from housebook.engine.playable import MAX_SEATS
from housebook.engine.round import BOARD, DEALER, Result, RoundState
from housebook.engine.rules import Rules
from housebook.engine.side_bets import JACKPOT
from housebook.floor import inputs
from housebook.floor.dealing import apply_due_changes
from housebook.floor.journal import Journal
from housebook.floor.meter_decimals import MeterDecimals
from housebook.floor.recorded_rounds import RecordedRound, cards_of, label, read_seat
from housebook.floor.round_numbers import RoundNumbers
from housebook.floor.sequels import view_of
from housebook.floor.unlikely_payments import require_likely
from housebook.games import by_hand

CLOCK_TOLERANCE_MS = 5000  # a table's clock may be this far ahead, and its round is then dated now
IRREGULAR_ADVICE = " If it did happen, record it with a reason in `irregular`."


class CheckedRound(NamedTuple):
    """A round that can be recorded next. Its result holds until a meter moves."""

    rules: Rules
    tenure: Tenure
    by_hand: ByHand
    play: RoundState
    result: Result
    paid: tuple[int | None, ...]
    reason: str | None  # of a misdeal


class Recording:
    def __init__(self, journal: Journal, calendar: Calendar) -> None:
        self._journal, self._calendar = journal, calendar
        self._meter_decimals = MeterDecimals(journal)
        self.numbers = RoundNumbers(journal)

    def record(
        self, by: str, table: str, given: RecordedRound, *, request_id: str | None = None
    ) -> RecordedView:
        """Record one round, and answer with what each wager is due."""
        journal, sound = self._journal, inputs.checked(given, RecordedRound)

        def work() -> RecordedView:
            check_role(journal.state, by, RECORDERS, refuse, table)
            request, earlier = journal.request(request_id, by, "record", table, sound)
            if earlier:
                return view_of(journal, earlier)
            apply_due_changes(journal)
            checked = self.check(table, sound)
            started, ended, prize = self._add(by, table, sound, checked, request)
            standing = Standing.of(checked.rules, started, checked.play, ended, checked.result)
            if prize:
                standing.follow(prize, refuse)
            return recorded_view(journal.keys.origin, standing)

        return journal.transact(work)

    def record_many(self, by: str, table: str, rounds: Iterable[RecordedRound]) -> list[str | Refusal]:
        """In one commit, and in order. For each, its id or why it was left out. The types are not checked."""
        journal = self._journal

        def work() -> list[str | Refusal]:
            check_role(journal.state, by, RECORDERS, refuse, table)
            apply_due_changes(journal)
            outcomes: list[str | Refusal] = []
            for given in rounds:
                try:
                    outcomes.append(self._add(by, table, given, self.check(table, given), None)[0].round)
                except Refusal as refusal:
                    outcomes.append(refusal)
            return outcomes

        return journal.transact(work)

    def admit(self, table: str, given: RecordedRound) -> tuple[Table, Rules, ByHand]:
        """The part of `check` that is about the table and the time, and not about stakes or cards."""
        state, dealt_at = self._journal.state, self._dealt_at(given.dealt_at)
        then = controls.table_when_dealt(state, table, dealt_at, self._journal.now)
        rules = state.rules[then.tenure.rules]
        if not 1 <= len(given.seats) <= min(rules.seats, MAX_SEATS):
            raise Refusal("seat_count", f"These rules take 1 to {rules.seats} seats, not {len(given.seats)}.")
        if (number := label(given.number, "The table's number for a round")) is not None:
            number = without_zeros(number)
            self.numbers.require_new(table, number, dealt_at)
        boxes = tuple([seat.box for seat in given.seats])
        croupier = label(given.croupier, "The croupier's reference")
        return then, rules, ByHand(dealt_at, number, croupier, boxes if any(boxes) else ())

    def check(self, table: str, given: RecordedRound) -> CheckedRound:
        """Refuse what cannot be recorded, and write nothing. Only inside a transaction."""
        state, (then, rules, details) = self._journal.state, self.admit(table, given)
        read = (read_seat(at, seat, rules.currency) for at, seat in enumerate(given.seats, 1))
        stakes, seats, paid = zip(*read, strict=True)
        breaches, irregular = controls.breaches(table, then, rules, stakes), None
        if given.irregular is not None:
            irregular = Irregularity(tuple(sorted(breaches)), inputs.reason(given.irregular))
        elif breaches:
            code, message = next(iter(breaches.items()))
            raise Refusal(code, message + IRREGULAR_ADVICE)
        play = opening_play(rules, stakes, "", any_stake=bool(irregular))
        dealer, board = cards_of(given.dealer, "The dealer's hand"), cards_of(given.board, "The board")
        if given.misdeal:
            unseen = [by_hand.GivenSeat((), it.decisions) for it in seats]
            play, _ = by_hand.play_out(rules, play, unseen, (), to_the_end=False)
            hands = {at: it.cards for at, it in enumerate(seats, 1)} | {DEALER: dealer, BOARD: board}
            result = by_hand.misdeal(rules, play, hands, is_foul_deck=given.misdeal == "foul_deck")
        else:
            if any(JACKPOT in stake.side_bets for stake in stakes):
                self._meter_decimals.require(rules)
                check_room_for_bets(state, rules, stakes, refuse)
            play, deck = by_hand.play_out(rules, play, seats, by_hand.first_deal(rules, seats, dealer, board))
            result = by_hand.settle_given(rules, play, deck, state.meters.get(meter_key(rules) or ""))
        if breaches:
            _require_countable(rules, result)
        if irregular:
            details = replace(details, irregular=irregular)
        else:
            for seat, (settled, net) in enumerate(zip(result.seats, paid, strict=True), 1):
                if net is not None:
                    require_likely(seat, settled, net, rules.currency, "give a reason in `irregular`")
        paid = paid if paid.count(None) < len(paid) else ()
        return CheckedRound(rules, then.tenure, details, play, result, paid, _misdeal_reason(given))

    def _dealt_at(self, typed: str | None) -> str:
        journal = self._journal
        if typed is None or typed.strip().lower() == "now":
            return journal.now
        if ":" not in typed:  # a bare date would pass for the start of its gaming day
            raise Refusal("bad_time", f"{typed[:40]!r} has no time of day. Write it like 2026-03-01T22:05Z.")
        time = self._calendar.moment(typed)
        is_near = time > journal.now and milliseconds(time) - journal.now_ms <= CLOCK_TOLERANCE_MS
        return journal.now if is_near else time

    def _add(
        self, by: str, table: str, given: RecordedRound, checked: CheckedRound, request: Request | None
    ) -> tuple[RoundStarted, RoundEnded, AnyEntry | None]:
        journal, state = self._journal, self._journal.state
        rules, tenure, details, play, result, _, _ = checked
        seats, deck = len(play.stakes), by_hand.deck_of(result)
        started = RoundStarted(
            seq=journal.store.size,
            time=journal.now,
            by=by,
            v=version_of(rules),
            request=request,
            round=f"{table}-{state.rounds.get(table, 0) + 1}",
            rules=tenure.rules,
            change=tenure.change,
            seats=play.stakes,
            positions=games.opening_plan(rules, seats).positions,
            upcard=None if given.misdeal else by_hand.known_upcard(rules, seats, deck),
            by_hand=details,
        )
        journal.add(started)
        try:
            ended = self._finish(started, given, checked)
            if prize := state.next_prize:
                journal.add(prize)
        except Refusal as refusal:  # a start must not be committed without its end
            raise RuntimeError(f"{started.round} could not be recorded whole: {refusal}") from refusal
        if details.number is not None:
            self.numbers.add(table, details.number, started.round)
        return started, ended, prize

    def _finish(self, started: RoundStarted, given: RecordedRound, checked: CheckedRound) -> RoundEnded:
        journal, seq, time, by, v = self._journal, started.seq, started.time, started.by, started.v
        position = games.opening_plan(checked.rules, len(started.seats)).size
        for move in checked.play.moves:
            decided = RoundDecided(
                seq=seq + 1,
                time=time,
                by=by,
                v=v,
                round=started.round,
                prev=seq,
                seat=move.seat,
                action=move.action,
                places=move.places,
                position=position if move.places else None,
                multiple=move.multiple,
            )
            journal.add(decided)
            seq, position = seq + 1, position + len(move.places)
        ended: RoundEnded
        name, result, paid = started.round, checked.result, checked.paid
        if checked.reason:
            ended = RoundVoided(
                seq=seq + 1,
                time=time,
                by=by,
                v=v,
                round=name,
                prev=seq,
                result=result,
                paid=paid,
                reason=checked.reason,
                misdeal=given.misdeal,
            )
        else:
            ended = RoundSettled(
                seq=seq + 1, time=time, by=HOUSE, v=v, round=name, prev=seq, result=result, paid=paid
            )
        journal.add(ended)
        return ended


def _misdeal_reason(given: RecordedRound) -> str | None:
    if not given.misdeal:
        if given.reason is not None:
            raise Refusal("bad_reason", "Only a misdeal has a `reason`. Give its kind in `misdeal` too.")
        return None
    reason = inputs.optional_reason(given.reason) or f"Misdeal: {given.misdeal.replace('_', ' ')}"
    if "\0" in inputs.checked(reason, str):
        raise Refusal("bad_value", "That cannot be logged: the reason holds a NUL character.")
    return reason


def _require_countable(rules: Rules, result: Result) -> None:
    """Within its limits no wager can pass MAX_UNITS. Outside them one could."""
    for wager in (wager for seat in result.seats for wager in seat.wagers if wager.name != JACKPOT):
        if max(wager.stake, wager.net + wager.withheld) > MAX_UNITS:
            raise Refusal("bad_amount", f"A wager passes the limit of {rules.currency.labelled(MAX_UNITS)}.")
