"""What was wagered, won and voided under each version of the rules, and when each was live."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from typing import NamedTuple

from msgspec import Struct

from housebook import games
from housebook.audit.controls.payments import due_at_once, held_back, paid_at_once
from housebook.audit.controls.state import State
from housebook.audit.log import entries as kinds
from housebook.audit.log.entries import AnyEntry, RoundEnded, RoundStarted, Table, Tenure, table_of
from housebook.audit.log.records import start_and_end
from housebook.engine.money import Currency
from housebook.engine.rules import Rules
from housebook.games.description import MAIN
from housebook.games.returns import TheoreticalReturn, require_known_returns, theoretical_returns
from housebook.reports.scan import PeriodScan, ReportBuilder


class Place(NamedTuple):
    day: date
    table: str
    rules: str  # empty for a payment whose round is in a log that is not read
    currency: Currency | None = None  # of such a payment


class Takings(Struct):
    """A void round counts only in the last three."""

    rounds: int = 0
    wagered: int = 0
    won: int = 0  # all that went back to the players, their own stakes included
    voids: int = 0
    voided: int = 0  # the stakes returned
    paid_on_voids: int = 0  # side bets that the cards had already won

    @property
    def house_win(self) -> int:
        return self.wagered - self.won - self.paid_on_voids


class RecordedPlace(NamedTuple):
    day: date  # in which it counts
    dealt: date | None
    table: str
    currency: Currency


class Recorded(Struct):
    """Rounds that were dealt by hand. `Takings` has them too."""

    rounds: int = 0
    misdeals: int = 0
    irregular: int = 0
    mispaid: int = 0  # to the players, beyond what the books had as due
    prizes_held: int = 0
    prizes_paid: int = 0


class Stakes(Struct):
    """One kind of wager, in settled rounds."""

    wagered: int = 0
    won: int = 0


class Live(Struct):
    table: str
    tenure: Tenure
    until: str | None = None  # None if they were still live when the period ended


class Performance(Struct, frozen=True):
    takings: dict[Place, Takings] = {}
    wagers: dict[tuple[str, str], Stakes] = {}
    main_wagers: dict[tuple[str, str], Stakes] = {}  # the main game's, by each wager's own name
    adjustments: dict[Currency, int] = {}  # approved in the period, and paid to players
    recorded: dict[RecordedPlace, Recorded] = {}
    live: list[Live] = []
    rules: dict[str, Rules] = {}
    returns: dict[str, list[TheoreticalReturn]] = {}
    open_rounds: list[str] = []
    period_ended: bool = False  # then `open_rounds` are those of its end, and may have ended since

    @property
    def active(self) -> bool:
        return bool(self.takings or self.adjustments)


class PerformanceBuilder(ReportBuilder):
    def __init__(self, scan: PeriodScan) -> None:
        super().__init__(scan)
        self.takings: dict[Place, Takings] = defaultdict(Takings)
        self._wagers: dict[tuple[str, str], Stakes] = defaultdict(Stakes)  # by rules and the wager's name
        self.adjustments: Counter[tuple[date, str, Currency]] = Counter()  # by day and table too
        self._recorded: dict[RecordedPlace, Recorded] = defaultdict(Recorded)
        self._live: list[Live] = []
        self._current: dict[str, Live] = {}
        self._day, self._day_start, self._day_end = date.min, "", ""
        self._take_over(self.state.tables)

    def _take_over(self, tables: dict[str, Table]) -> None:
        for name, table in tables.items():
            live = self._current.get(name)
            if table.status == "closed":
                self._end(name, self.state.time)  # in a log that is missing
            elif live is None or live.tenure != table.tenure:
                self.new_rules(name, None, table.tenure, "")

    def log_changed(self, before: State, joined: bool) -> None:
        self._take_over(self.state.tables)

    def round_ended(self, rules: Rules, started: RoundStarted, ended: RoundEnded) -> None:
        table = table_of(ended.round)
        if not self.scan.covers(ended.time, table):
            return
        takings = self.takings[Place(self._gaming_day(ended.time), table, started.rules)]
        wagers = [wager for seat in ended.result.seats for wager in seat.wagers]
        more = self._record(rules, started, ended) if started.by_hand else 0
        if isinstance(ended, kinds.RoundVoided):
            takings.voids += 1
            takings.voided += sum(wager.stake for wager in wagers)
            takings.paid_on_voids += sum(wager.net for wager in wagers) + more
            return
        takings.rounds += 1
        takings.won += more
        for wager in wagers:
            for sums in (takings, self._wagers[started.rules, wager.name]):
                sums.wagered += wager.stake
                sums.won += wager.stake + wager.net

    def _record(self, rules: Rules, started: RoundStarted, ended: RoundEnded) -> int:
        """Returns how much more was really paid than the rules give."""
        sums = self._recorded_at(ended.time, ended.round, started, rules.currency)
        mispaid = sum(paid_at_once(ended)) - sum(due_at_once(ended.result))
        held = sum(held_back(ended.result))
        sums.misdeals += (is_misdeal := isinstance(ended, kinds.RoundVoided))
        sums.rounds += not is_misdeal
        sums.irregular += bool(started.by_hand and started.by_hand.irregular)
        sums.mispaid += mispaid
        sums.prizes_held += held
        return mispaid - held

    def _recorded_at(
        self, time: str, round_id: str, started: RoundStarted | None, money: Currency
    ) -> Recorded:
        day = self._gaming_day(time)
        dealt = day if started else None
        if started and started.dealt_at < self._day_start:
            dealt = self.scan.calendar.gaming_day(started.dealt_at)
        return self._recorded[RecordedPlace(day, dealt, table_of(round_id), money)]

    def _paid_later(self, time: str, about: kinds.RoundPaid | kinds.PrizeProposed, amount: int) -> None:
        """It counts when it is logged, so that the round's own day does not change."""
        if not (amount and self.scan.covers(time, table := table_of(about.round))):
            return
        started, _ = start_and_end(self.scan.about(about.round, about.origin))
        day = self._gaming_day(time)
        place = Place(day, table, started.rules) if started else Place(day, table, "", about.money)
        self.takings[place].won += amount
        sums = self._recorded_at(time, about.round, started, about.money)
        if isinstance(about, kinds.RoundPaid):
            sums.mispaid += amount
        else:
            sums.prizes_paid += amount

    def _gaming_day(self, time: str) -> date:
        if not self._day_start <= time < self._day_end:
            calendar = self.scan.calendar
            self._day = calendar.gaming_day(time)
            self._day_start = calendar.day_start(self._day)
            self._day_end = calendar.day_start(self._day + timedelta(days=1))
        return self._day

    def event(self, entry: AnyEntry) -> None:
        if isinstance(entry, kinds.LogCarried):
            self._take_over(entry.carried.tables)
        elif isinstance(entry, kinds.TableStatusSet) and entry.status == "closed":
            self._end(entry.table, entry.time)
        elif isinstance(entry, kinds.RoundPaid):
            self._paid_later(entry.time, entry, sum(seat.amount for seat in entry.seats))
        elif isinstance(entry, kinds.ChangeApproved) and (change := self.state.changes.get(entry.change)):
            made = change.proposal
            if isinstance(made, kinds.PrizeProposed):
                self._paid_later(entry.time, made, sum(seat.amount for seat in entry.paid))
            elif isinstance(made, kinds.AdjustmentProposed) and self.scan.covers(
                entry.time, table_of(made.round)
            ):
                money = made.money
                self.adjustments[self._gaming_day(entry.time), table_of(made.round), money] += made.amount

    def new_rules(self, table: str, before: Table | None, after: Tenure, by: str) -> None:
        self._end(table, after.since)
        if self.scan.table in (None, table) and after.since < self.scan.period.bounds[1]:
            self._current[table] = Live(table, after)
            self._live.append(self._current[table])

    def _end(self, table: str, time: str) -> None:
        if time < self.scan.period.bounds[1] and (live := self._current.pop(table, None)):
            live.until = time

    def figures(self) -> Performance:
        scan = self.scan
        start, end = scan.period.bounds
        live = [one for one in self._live if one.until is None or one.until > start]
        digests = {one.tenure.rules for one in live} | {place.rules for place in self.takings if place.rules}
        rules = {digest: found for digest in sorted(digests) if (found := scan.rules(digest))}
        if not scan.waits_for_analysis:
            for one in rules.values():
                require_known_returns(one)
        wagers, main_wagers = defaultdict[tuple[str, str], Stakes](Stakes), {}
        for (digest, name), stakes in self._wagers.items():
            if name not in games.side_bets(rules[digest]):
                main_wagers[digest, name] = stakes
                name = MAIN
            wagers[digest, name].wagered += stakes.wagered
            wagers[digest, name].won += stakes.won
        adjustments = Counter[Currency]()
        for (_, _, money), amount in self.adjustments.items():
            adjustments[money] += amount
        return Performance(
            takings=dict(self.takings),
            wagers=dict(wagers),
            main_wagers=main_wagers,
            adjustments=dict(adjustments),
            recorded=dict(self._recorded),
            live=sorted(live, key=lambda one: one.table),
            rules=rules,
            returns={digest: list(theoretical_returns(one)) for digest, one in rules.items()},
            open_rounds=[
                f"{started.round} of {origin}" if origin else started.round
                for origin, started in [
                    *scan.left_open,
                    *((scan.origin, it) for it in scan.open_rounds.values()),
                ]
                if started.time < end and scan.table in (None, table_of(started.round))
            ],
            period_ended=end <= scan.now,
        )
