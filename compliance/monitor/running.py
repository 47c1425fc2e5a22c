"""Running totals by table and gaming day, added to as the logs grow, so that no round is counted twice.

Money is counted by the performance report's own builder, and luck by the return monitor's own totals.
"""

from collections import defaultdict
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from housebook import games
from housebook.audit.chain.reader import Chain, Link
from housebook.audit.log.entries import AnyEntry, AnyRules, RoundEnded, RoundSettled, RoundStarted, table_of
from housebook.audit.log.periods import entries_of_period
from housebook.audit.log.times import Period
from housebook.compliance.monitor.totals import Round, Totals, wagers_of
from housebook.engine.money import Currency
from housebook.engine.rules import Rules
from housebook.games.description import MAIN
from housebook.reports.performance import PerformanceBuilder, Place
from housebook.reports.period import DamageReport
from housebook.reports.scan import Part, PeriodScan

DAYS = 30  # gaming days, today among them
ENTRIES_AT_A_TIME = 50_000

_BATCH = 4096  # rounds


class WagerSums(Struct, array_like=True):
    """One wager under one set of rules. All but `staked` is the monitor's `Totals`, of what it can judge."""

    staked: int = 0
    rounds: int = 0
    seats: int = 0
    wagered: int = 0
    paid: int = 0
    expected: float = 0
    jumps: dict[int, tuple[float, float]] = {}  # the bins in use
    extremes: dict[int, tuple[float, str]] = {}

    def add_to(self, totals: Totals) -> Totals:
        totals.rounds += self.rounds
        totals.seats += self.seats
        totals.wagered += self.wagered
        totals.paid += self.paid
        totals.expected += self.expected
        if self.jumps:
            bins, (means, squares) = list(self.jumps), np.array(list(self.jumps.values())).T
            totals.jumps.means[bins] += means
            totals.jumps.squares[bins] += squares
        totals.extremes |= {side: max(it, totals.extremes[side]) for side, it in self.extremes.items()}
        return totals

    def take(self, totals: Totals) -> None:
        self.rounds, self.seats, self.wagered = totals.rounds, totals.seats, totals.wagered
        self.paid, self.expected, self.extremes = totals.paid, totals.expected, totals.extremes
        means, squares = totals.jumps.means, totals.jumps.squares
        self.jumps = {int(at): (float(means[at]), float(squares[at])) for at in np.flatnonzero(squares)}


class TableDay(Struct):
    day: date
    table: str
    currency: Currency
    rounds: int = 0
    wagered: int = 0
    win: int = 0
    adjustments: int = 0  # paid to players
    wagers: dict[str, dict[str, WagerSums]] = {}  # by the rules' hash, then MAIN or a side bet's name


class CountedUpTo(NamedTuple):
    """How much of a log is counted, and the root that shows that it is still the same log."""

    size: int
    root: bytes


class RunningTotals(Struct):
    first_day: date
    cursors: dict[str, CountedUpTo] = {}  # by origin
    days: dict[str, TableDay] = {}
    rules: dict[str, AnyRules] = {}
    damage: str | None = None  # the first that was met
    counted: int = 0  # entries since the totals were last complete
    left: int = 0

    def at(self, day: date, table: str, currency: Currency) -> TableDay:
        key = f"{day} {table} {currency.code} {currency.decimals}"
        return self.days.get(key) or self.days.setdefault(key, TableDay(day, table, currency))


def last_days(chain: Chain, now: str) -> tuple[date, Period]:
    first = chain.calendar.gaming_day(now) - timedelta(days=DAYS - 1)
    return first, Period(chain.calendar.day_start(first))


def catch_up(chain: Chain, totals: RunningTotals | None, now: str, most: int) -> RunningTotals:
    """Count up to `most` more entries. Totals that no longer fit these logs are begun again."""
    first_day, period = last_days(chain, now)
    if totals is None or totals.first_day > first_day or not _fits(totals, chain, period):
        totals = RunningTotals(first_day)
    _forget_before(totals, first_day)
    links, cursors = chain.covering(period), totals.cursors
    totals.cursors, totals.counted, totals.left = {}, totals.counted * bool(totals.left), 0
    for link in links:
        size, cursor = (link.cut or link.header.head).size, cursors.get(link.origin)
        first = cursor.size if cursor else entries_of_period(link.counted(), period).start
        if span := range(first, min(size, first + most)):
            _count(totals, chain, link, period, span, now)
            cursor = CountedUpTo(span.stop, link.counted().root_at(span.stop) or b"")
        if cursor:
            totals.cursors[link.origin] = cursor
        most -= len(span)
        totals.counted += len(span)
        totals.left += max(0, size - first - len(span))
    return totals


def _fits(totals: RunningTotals, chain: Chain, period: Period) -> bool:
    """Not after a restore has taken entries away, nor once a log that was counted has gone."""
    if not totals.cursors.keys() <= {link.origin for link in chain.links}:
        return False
    for link in chain.covering(period):
        cursor, head = totals.cursors.get(link.origin), link.cut or link.header.head
        has_moved = cursor != (head.size, head.root)
        if cursor and has_moved and (link.counted().root_at(cursor.size) or b"") != cursor.root:
            return False
    return True


def _forget_before(totals: RunningTotals, day: date) -> None:
    totals.first_day, totals.days = day, {key: it for key, it in totals.days.items() if it.day >= day}
    totals.rules = {digest: totals.rules[digest] for it in totals.days.values() for digest in it.wagers}


def _count(totals: RunningTotals, chain: Chain, link: Link, period: Period, span: range, now: str) -> None:
    damage, part = DamageReport(), Part(None if chain.alone else link.origin, link.counted, span)
    scan = PeriodScan([part], chain.calendar, period, None, now, damage)
    builder = _Builder(scan, totals, span.start)
    scan.run([builder])
    builder.finish()
    totals.damage = totals.damage or next((str(it.message) for it in damage.found()), None)


class _Builder(PerformanceBuilder):
    """A scan begins at a snapshot, and so passes entries before `first`, which are counted already."""

    def __init__(self, scan: PeriodScan, totals: RunningTotals, first: int) -> None:
        super().__init__(scan)
        self._totals, self._first = totals, first
        self._waiting: defaultdict[Place, list[Round]] = defaultdict(list)

    def event(self, entry: AnyEntry) -> None:
        if entry.seq >= self._first:
            super().event(entry)

    def round_ended(self, rules: Rules, started: RoundStarted, ended: RoundEnded) -> None:
        if ended.seq < self._first:
            return
        super().round_ended(rules, started, ended)
        if type(ended) is RoundSettled and self.scan.period.holds(ended.time):
            place = Place(self._gaming_day(ended.time), table_of(ended.round), started.rules)
            self._totals.rules[started.rules] = rules
            self._waiting[place].append((started, ended, self.scan.origin))
            if len(self._waiting[place]) == _BATCH:
                self._add_wagers(place)

    def _add_wagers(self, place: Place) -> None:
        rules, rounds = self._totals.rules[place.rules], self._waiting.pop(place)
        sums = self._totals.at(place.day, place.table, rules.currency).wagers.setdefault(place.rules, {})
        side_bets = games.side_bets(rules)
        for wager in (it for _, ended, _ in rounds for seat in ended.result.seats for it in seat.wagers):
            name = wager.name if wager.name in side_bets else MAIN
            (sums.get(name) or sums.setdefault(name, WagerSums())).staked += wager.stake
        for name, wagers in wagers_of(rules, rounds):
            totals = sums[name].add_to(Totals())
            totals.add(wagers, rounds)
            sums[name].take(totals)

    def finish(self) -> None:
        for place in list(self._waiting):
            self._add_wagers(place)
        for place, takings in self.takings.items():
            rules = self.scan.rules(place.rules) if place.rules else None
            if currency := rules.currency if rules else place.currency:
                day = self._totals.at(place.day, place.table, currency)
                day.rounds += takings.rounds
                day.wagered += takings.wagered
                day.win += takings.house_win
        for (when, table, currency), amount in self.adjustments.items():
            self._totals.at(when, table, currency).adjustments += amount
