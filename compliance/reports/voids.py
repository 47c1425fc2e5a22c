"""Rounds that were voided, and corrections to what a seat was paid."""

from msgspec import Struct

from housebook.audit.entries import (
    AdjustmentProposed,
    AnyEntry,
    RoundEnded,
    RoundStarted,
    RoundVoided,
    table_of,
)
from housebook.compliance.reports.proposals import Case, Cases
from housebook.compliance.reports.reading import Follower, Reading, list_in
from housebook.engine.money import Currency
from housebook.engine.rules import Rules


class Void(Struct, frozen=True):
    seq: int
    round: str
    started: str
    time: str
    by: str
    reason: str
    players: list[str]
    currency: Currency
    returned: int  # stakes and fees
    paid: int  # side bets that the cards had already won


class Voids(Struct, frozen=True):
    voids: list[Void] = []
    adjustments: list[Case[AdjustmentProposed]] = []

    @property
    def active(self) -> bool:
        return bool(self.voids or self.adjustments)


class VoidsFollower(Follower):
    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self._voids: list[Void] = []
        self._cases = Cases(reading, AdjustmentProposed)

    def round_ended(self, rules: Rules, started: RoundStarted, ended: RoundEnded) -> None:
        if isinstance(ended, RoundVoided) and self.reading.covers(ended.time, table_of(ended.round)):
            wagers = [wager for seat in ended.result.seats for wager in seat.wagers]
            void = Void(
                ended.seq,
                ended.round,
                started.time,
                ended.time,
                ended.by,
                ended.reason,
                [stake.player for stake in started.seats],
                rules.currency,
                returned=sum(wager.stake for wager in wagers),
                paid=sum(wager.net for wager in wagers),
            )
            list_in(self._voids, void)

    def event(self, entry: AnyEntry) -> None:
        self._cases.event(entry)

    def figures(self) -> Voids:
        cases = sorted(self._cases.moved.values(), key=lambda case: int(case.proposal.change[1:]))
        return Voids(self._voids, cases)
