"""Rounds that were voided, and corrections to what a seat was paid."""

from msgspec import Struct

from housebook.audit.controls.payments import paid_at_once
from housebook.audit.controls.proposals import ChangeRecord, adjustments_among
from housebook.audit.controls.state import State
from housebook.audit.log.entries import (
    AdjustmentProposed,
    AnyEntry,
    RoundEnded,
    RoundStarted,
    RoundVoided,
    table_of,
)
from housebook.engine.money import Currency
from housebook.engine.rules import Rules
from housebook.reports.proposals import MovedProposals
from housebook.reports.scan import PeriodScan, ReportBuilder, add_row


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
    origin: str | None = None  # its log, in a report of several


class Voids(Struct, frozen=True):
    voids: list[Void] = []
    adjustments: list[tuple[AdjustmentProposed, ChangeRecord]] = []

    @property
    def active(self) -> bool:
        return bool(self.voids or self.adjustments)


def _with_kind(void: RoundVoided) -> str:
    kind = void.misdeal and f"Misdeal: {void.misdeal.replace('_', ' ')}"
    return f"{kind}. {void.reason}" if kind and kind != void.reason else void.reason


class VoidsBuilder(ReportBuilder):
    def __init__(self, scan: PeriodScan) -> None:
        super().__init__(scan)
        self._voids: list[Void] = []
        self._proposals = MovedProposals(scan, AdjustmentProposed)

    def round_ended(self, rules: Rules, started: RoundStarted, ended: RoundEnded) -> None:
        if isinstance(ended, RoundVoided) and self.scan.covers(ended.time, table_of(ended.round)):
            wagers = [wager for seat in ended.result.seats for wager in seat.wagers]
            void = Void(
                ended.seq,
                ended.round,
                started.time,
                ended.time,
                ended.by,
                _with_kind(ended),
                [stake.player for stake in started.seats],
                rules.currency,
                returned=sum(wager.stake for wager in wagers),
                paid=sum(paid_at_once(ended)) if ended.misdeal else sum(wager.net for wager in wagers),
                origin=self.scan.origin,
            )
            add_row(self._voids, void)

    def log_changed(self, before: State, joined: bool) -> None:
        self._proposals.log_changed()

    def event(self, entry: AnyEntry) -> None:
        self._proposals.event(entry)

    def figures(self) -> Voids:
        return Voids(self._voids, adjustments_among(self._proposals.in_order()))
