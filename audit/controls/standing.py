"""A recorded round as it stands after its sequels.

A sequel is a later entry about the round: a payment, a prize, a correction, or a decision on one of those.
The writer makes each sequel from this. Replay and the verifier check each against it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, Self

from msgspec import Struct

from housebook.audit.controls import payments
from housebook.audit.controls.results import name_differences
from housebook.audit.controls.state import OnViolation
from housebook.audit.log.entries import (
    AnyEntry,
    ChangeApproved,
    CorrectionProposed,
    Decision,
    MeterShift,
    PrizeProposed,
    RoundEnded,
    RoundPaid,
    RoundProposal,
    RoundStarted,
    RoundVoided,
    SeatAmount,
)
from housebook.audit.log.records import require_seat
from housebook.engine.cards import Cards
from housebook.engine.errors import Refusal
from housebook.engine.round import Result, RoundState
from housebook.engine.rules import Rules
from housebook.games.by_hand import deck_of, settle_given

MAX_CORRECTIONS = 3  # approved, for one round

Sequel = RoundPaid | RoundProposal | Decision


class Standing(Struct):
    """Each list is by seat, and amounts are nets in the smallest unit."""

    rules: Rules
    started: RoundStarted
    play: RoundState
    ended: RoundEnded  # as it was recorded
    result: Result  # of the cards as last corrected
    due: list[int]  # without a prize that waits, or that was rejected
    paid: list[int]  # as the books have it
    stated: list[bool]  # whether the table said what it paid. If not, it is taken to have paid what was due
    shortfalls: list[tuple[str, int, int]]  # each change to due less paid: when, seat, amount
    prize: PrizeProposed | None = None
    prize_status: Literal["waiting", "approved", "rejected"] | None = None
    is_prize_refused: bool = False  # the prize in `result` is the one that was rejected
    corrections: list[tuple[CorrectionProposed, ChangeApproved]] = []
    waiting: dict[str, RoundProposal] = {}
    sequels: list[Sequel] = []

    @classmethod
    def of(
        cls, rules: Rules, started: RoundStarted, play: RoundState, ended: RoundEnded, result: Result
    ) -> Self:
        """`result` is the engine's, which is the recorded one in a sound log."""
        due, seats = payments.due_at_once(result), range(len(result.seats))
        paid = [*payments.paid_at_once(ended), *due[len(ended.result.seats) :]][: len(due)]
        stated = [at < len(ended.paid) and ended.paid[at] is not None for at in seats]
        shortfalls = [(ended.time, at + 1, due[at] - paid[at]) for at in seats]
        return cls(rules, started, play, ended, result, due, paid, stated, shortfalls)

    @property
    def is_misdeal(self) -> bool:
        return isinstance(self.ended, RoundVoided)

    @property
    def held(self) -> list[int]:
        """What waits for a manager."""
        return payments.held_back(self.result) if self.prize_status == "waiting" else [0] * len(self.due)

    def owed(self, seat: int, adjustments: Iterable[tuple[str, int]] = ()) -> int:
        """As the state works it out. `adjustments` are those approved: when, and how much."""
        moves = [(time, amount, 0) for time, whose, amount in self.shortfalls if whose == seat]
        short = adjusted = 0
        moves += [(time, 0, amount) for time, amount in adjustments]
        for _, more_short, more_adjusted in sorted(moves, key=lambda move: move[0]):
            short, adjusted = payments.netted(short + more_short, adjusted + more_adjusted)
        return short - adjusted if short else 0

    def payment(self, paid: Mapping[int, int]) -> tuple[SeatAmount, ...]:
        """The seats of the entry which says that these nets were really paid."""
        seats, name = [], self.started.round
        for seat, net in sorted(paid.items()):
            require_seat(self.started, seat)
            if self.stated[seat - 1]:
                message = (
                    f"What seat {seat} of {name} was paid is already recorded. Only an adjustment changes it."
                )
                raise Refusal("already_paid", message)
            stake = self.started.seats[seat - 1]
            seats.append(SeatAmount(seat, stake.player, net - self.paid[seat - 1], stake.reference, net))
        return tuple(seats)

    def correction(self, deck: Cards) -> dict[str, Any]:
        """The fields of the entry that proposes these cards. A prize is of the meter as it then stood."""
        name, move = self.started.round, self.result.meter
        if self.is_misdeal:
            raise Refusal("round_void", f"{name} was a misdeal, so no card of it was paid on.")
        if len(self.corrections) >= MAX_CORRECTIONS:
            raise Refusal("too_many_corrections", f"A round is corrected {MAX_CORRECTIONS} times at most.")
        if deck == deck_of(self.result):
            raise Refusal("no_change", f"Those are the cards that {name} already has.")
        result = settle_given(self.rules, self.play, deck, move.before if move and not move.new else None)
        stays_refused = self._stays_refused(result)
        due = payments.due_at_once(result) if stays_refused else [seat.net for seat in result.seats]
        more = [now - was for now, was in zip(due, self.due, strict=True)]
        meter = None
        was, now = (payments.taken_by_prizes(self.rules, it) for it in (self.result, result))
        if was and now and not stays_refused:
            was = MeterShift(was.name, 0, 0) if self.is_prize_refused else was
            meter = (
                MeterShift(was.name, was.amount - now.amount, was.reserve - now.reserve)
                if was != now
                else None
            )
        seats = payments.seat_amounts(self.started.seats, more)
        return {"money": self.rules.currency, "result": result, "seats": seats, "meter": meter}

    def _stays_refused(self, result: Result) -> bool:
        return self.is_prize_refused and payments.held_back(result) == payments.held_back(self.result)

    def follow(self, entry: AnyEntry, flag: OnViolation) -> None:
        """An entry that does not fit the round is flagged, and changes nothing."""
        try:
            if isinstance(entry, RoundPaid | RoundProposal) and entry.round == self.started.round:
                self._add(entry, flag)
            elif isinstance(entry, Decision) and entry.change in self.waiting:
                self._decided(self.waiting.pop(entry.change), entry)
            else:
                raise Refusal("misplaced_entry", "This entry is no part of the round.")
        except Refusal as refusal:
            flag(refusal.code, refusal.message)
        else:
            self.sequels.append(entry)

    def _add(self, entry: RoundPaid | RoundProposal, flag: OnViolation) -> None:
        fits = entry.money == self.rules.currency
        if isinstance(entry, RoundPaid):
            fits &= entry.seats == self.payment({it.seat: it.paid or 0 for it in entry.seats})
        elif isinstance(entry, PrizeProposed):
            held = payments.seat_amounts(self.started.seats, payments.held_back(self.result))
            undo = payments.taken_by_prizes(self.rules, self.result)
            fits &= bool(held) and (self.prize, entry.seats, entry.meter) == (None, held, undo)
        else:
            due = self.correction(deck_of(entry.result))
            if entry.result != due["result"]:
                name_differences(self.rules, entry.result, due["result"], flag)
            fits &= all(getattr(entry, field) == value for field, value in due.items())
        if not fits:
            raise Refusal("payout_mismatch", f"The entry's amounts do not follow from {self.started.round}.")
        if isinstance(entry, RoundPaid):
            for seat in entry.seats:
                self._move(entry.time, seat.seat, paid=seat.amount)
                self.stated[seat.seat - 1] = True
            return
        self.waiting[entry.change] = entry
        if isinstance(entry, PrizeProposed):
            self.prize, self.prize_status = entry, "waiting"

    def _decided(self, made: RoundProposal, entry: Decision) -> None:
        if isinstance(made, PrizeProposed):
            self.is_prize_refused = not isinstance(entry, ChangeApproved)
            self.prize_status = "rejected" if self.is_prize_refused else "approved"
        if not isinstance(entry, ChangeApproved):
            return
        if entry.by == made.by:
            raise Refusal("own_proposal", f"{entry.by} proposed {entry.change}, and approved it too.")
        for seat in made.seats:
            self._move(entry.time, seat.seat, due=seat.amount, paid=seat.amount if seat in entry.paid else 0)
        if isinstance(made, CorrectionProposed):
            self.is_prize_refused, self.result = self._stays_refused(made.result), made.result
            self.corrections.append((made, entry))

    def _move(self, time: str, seat: int, due: int = 0, paid: int = 0) -> None:
        self.due[seat - 1] += due
        self.paid[seat - 1] += paid
        self.shortfalls.append((time, seat, due - paid))


def sequels_of(
    round_id: str, about: Callable[[str], Sequence[AnyEntry]], origin: str | None = None
) -> list[Sequel]:
    """In the log's order. `about` gives the entries that are filed under a round or a proposal."""
    kinds = RoundPaid | RoundProposal
    own = [it for it in about(round_id) if isinstance(it, kinds) and it.origin == origin]
    decided = [it for made in own if isinstance(made, RoundProposal) for it in about(made.change)]
    found: list[Sequel] = [*own, *(it for it in decided if isinstance(it, Decision))]
    return sorted(found, key=lambda entry: entry.seq)
