"""Mispayments and misdeals at tables that are dealt by hand, with who dealt them and on what hands."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from housebook.audit.controls.payments import due_at_once, paid_at_once
from housebook.audit.log import entries as kinds
from housebook.audit.log.entries import AnyEntry, RoundEnded, RoundStarted, table_of
from housebook.audit.log.records import start_and_end
from housebook.engine.money import Currency
from housebook.engine.round import Result, SeatResult
from housebook.engine.rules import Rules
from housebook.reports.scan import PeriodScan, ReportBuilder, add_row, require_room

_RECENT_ROUNDS = 2000  # kept at hand, since what was paid mostly follows its round closely

_RoundKey = tuple[str, str]  # its log, and its id there
_Sequel = kinds.RoundPaid | kinds.RoundProposal


class Post(NamedTuple):
    table: str
    croupier: str | None
    currency: Currency


class DealingCounts(Struct):
    rounds: int = 0  # misdeals among them
    misdeals: int = 0
    irregular: int = 0
    unstated: int = 0  # hands whose payment the table has not given


class Mispayment(Struct):
    post: Post
    round: str
    origin: str | None  # its log, in a report of several
    seat: int
    player: str
    started: RoundStarted | None  # None if its log is not read
    hand: str | None
    excess: int = 0  # paid, less due
    adjusted: int = 0


class Misdeal(NamedTuple):
    post: Post
    origin: str | None
    started: RoundStarted
    ended: kinds.RoundVoided


class Surveillance(Struct, frozen=True):
    dealing: dict[Post, DealingCounts] = {}
    hands: dict[tuple[Post, str], int] = {}  # how many of each kind were dealt
    mispayments: list[Mispayment] = []
    misdeals: list[Misdeal] = []
    earlier: list[Mispayment] = []  # what the period changed in rounds from before it

    @property
    def active(self) -> bool:
        return bool(self.dealing or self.earlier)


def _kind_of(seat: SeatResult) -> str:
    if seat.outcome in ("fold", "void"):
        return "folded" if seat.outcome == "fold" else "misdeal"
    return seat.hand.category or "unknown"


def _post(started: RoundStarted, currency: Currency) -> Post:
    return Post(table_of(started.round), started.by_hand.croupier if started.by_hand else None, currency)


class SurveillanceBuilder(ReportBuilder):
    """Counts the rounds that were recorded in the period, as they stood at its end."""

    def __init__(self, scan: PeriodScan) -> None:
        super().__init__(scan)
        self._dealing: dict[Post, DealingCounts] = defaultdict(DealingCounts)
        self._hands: dict[tuple[Post, str], int] = defaultdict(int)
        self._misdeals: list[Misdeal] = []
        self._mispaid: dict[tuple[_RoundKey, int], Mispayment] = {}
        self._earlier: dict[tuple[_RoundKey, int], Mispayment] = {}
        self._adjusted: dict[tuple[_RoundKey, int], int] = defaultdict(int)
        self._corrected: dict[_RoundKey, Result] = {}
        self._recent: dict[_RoundKey, tuple[RoundStarted, RoundEnded]] = {}

    def round_ended(self, rules: Rules, started: RoundStarted, ended: RoundEnded) -> None:
        if not (started.by_hand and self.scan.covers(ended.time, table_of(ended.round))):
            return
        key, post, seats = self._key(ended.round), _post(started, rules.currency), ended.result.seats
        if len(self._recent) >= _RECENT_ROUNDS:
            self._recent.clear()
        self._recent[key] = started, ended
        sums = self._dealing[post]
        sums.rounds += 1
        sums.irregular += bool(started.by_hand.irregular)
        sums.unstated += len(seats) - sum(paid is not None for paid in ended.paid)
        for seat in seats:
            self._hands[post, _kind_of(seat)] += 1
        if isinstance(ended, kinds.RoundVoided):
            sums.misdeals += 1
            add_row(self._misdeals, Misdeal(post, self.scan.origin, started, ended))
        if ended.paid:
            pairs = zip(started.seats, paid_at_once(ended), due_at_once(ended.result), strict=False)
            more = [(at, stake.player, paid - due) for at, (stake, paid, due) in enumerate(pairs, 1)]
            self._add(key, post, (started, ended), more)

    def event(self, entry: AnyEntry) -> None:
        if isinstance(entry, kinds.RoundPaid):
            self._sequel(entry.time, entry, [(it.seat, it.player, it.amount) for it in entry.seats])
        elif isinstance(entry, kinds.ChangeApproved) and (change := self.state.changes.get(entry.change)):
            made = change.proposal
            if isinstance(made, kinds.RoundProposal):  # it makes more due, and may pay that too
                more = [(it.seat, it.player, -it.amount) for it in made.seats if it not in entry.paid]
                self._sequel(entry.time, made, more)
            elif isinstance(made, kinds.AdjustmentProposed) and self.scan.period.holds(entry.time):
                self._adjusted[self._key(made.round, made.origin), made.seat] += made.amount

    def _sequel(self, time: str, about: _Sequel, more: list[tuple[int, str, int]]) -> None:
        if not self.scan.covers(time, table := table_of(about.round)):
            return
        key = self._key(about.round, about.origin)
        round = self._recent.get(key) or self._look_up(key)
        post = _post(round[0], about.money) if round else Post(table, None, about.money)
        is_counted = round is not None and self.scan.period.holds(round[1].time)
        if isinstance(about, kinds.RoundPaid) and is_counted:
            self._dealing[post].unstated -= len(about.seats)
        elif isinstance(about, kinds.CorrectionProposed):
            if round and is_counted:
                for was, now in zip(self._result(key, round[1]).seats, about.result.seats, strict=False):
                    self._hands[post, _kind_of(was)] -= 1
                    self._hands[post, _kind_of(now)] += 1
            self._corrected[key] = about.result
        self._add(key, post, round, more)

    def _add(
        self,
        key: _RoundKey,
        post: Post,
        round: tuple[RoundStarted, RoundEnded] | None,
        more: Iterable[tuple[int, str, int]],
    ) -> None:
        """`more` has each seat, its player, and by how much its payment now further exceeds its due."""
        rows = self._mispaid if round and self.scan.period.holds(round[1].time) else self._earlier
        origin = key[0] if self.scan.origin or key != self._key(key[1]) else None
        for seat, player, amount in more:
            if amount and (key, seat) not in rows:
                require_room(len(rows))
                hands = round[1].result.seats[seat - 1 : seat] if round else ()
                hand = _kind_of(hands[0]) if hands else None
                rows[key, seat] = Mispayment(post, key[1], origin, seat, player, round and round[0], hand)
            if amount:
                rows[key, seat].excess += amount

    def _key(self, round_id: str, origin: str | None = None) -> _RoundKey:
        return origin or self.scan.log.verifier.name, round_id

    def _result(self, key: _RoundKey, ended: RoundEnded) -> Result:
        return self._corrected.get(key, ended.result)

    def _look_up(self, key: _RoundKey) -> tuple[RoundStarted, RoundEnded] | None:
        started, ended = start_and_end(self.scan.about(key[1], key[0]))
        return (started, ended) if started and ended else None

    def figures(self) -> Surveillance:
        for (key, seat), row in (self._mispaid | self._earlier).items():
            row.adjusted = self._adjusted.get((key, seat), 0)
            for corrected in self._corrected[key].seats[seat - 1 : seat] if key in self._corrected else ():
                row.hand = _kind_of(corrected)
        return Surveillance(
            dict(self._dealing),
            dict(self._hands),
            [it for it in self._mispaid.values() if it.excess],
            self._misdeals,
            [it for it in self._earlier.values() if it.excess],
        )
