"""One streamed pass over the rounds of a period, which gathers what every check needs of them."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from functools import lru_cache, partial
from itertools import islice

from housebook.analysis.rng.battery import Battery
from housebook.audit.controls.state import State
from housebook.audit.log.entries import RoundVoided, table_of
from housebook.audit.log.times import Calendar, Period
from housebook.compliance import shuffle
from housebook.compliance.meters import Meters
from housebook.compliance.monitor.totals import Monitor
from housebook.engine.errors import Refusal, message_of
from housebook.reports.complaints import Complaints, ComplaintsBuilder
from housebook.reports.period import DamageReport
from housebook.reports.scan import EndedRound, Part, PeriodScan
from housebook.reports.surveillance import Surveillance, SurveillanceBuilder

Batch = Sequence[EndedRound]

_BATCH = 512


@contextmanager
def noting_failure(verified: bool, note: Callable[[str], None]) -> Iterator[None]:
    """A forged entry can hold anything, such as six aces. On a sound log, a crash is a fault of ours."""
    try:
        yield
    except Refusal as refusal:
        note(message_of(refusal))
    except (ArithmeticError, LookupError, ValueError, sqlite3.DatabaseError):
        if verified:
            raise
        note("The log holds entries that no honest play could have made, or that cannot be read.")


class PeriodStats:
    """What was gathered. `failures` says, by a check's id, why its part is incomplete."""

    def __init__(self, calendar: Calendar) -> None:
        self.calendar = calendar
        self._day_of = lru_cache(maxsize=16)(lambda minute: calendar.gaming_day(f"{minute}:00.000Z"))
        self.rounds: Counter[tuple[str, str, str | None]] = Counter()  # by table, rules and approval
        self.days: Counter[tuple[str, date]] = Counter()  # rounds, by table and gaming day
        self.voids: Counter[tuple[str, date, str]] = Counter()  # likewise, and by who ordered it
        self.recorded: Counter[str] = Counter()  # rounds that were dealt by hand, by table
        self.irregular: Counter[str] = Counter()  # likewise
        self.breaches: Counter[str] = Counter()  # by kind
        self.first_irregular: list[str] = []
        self.battery, self.monitor, self.meters = Battery(), Monitor(), Meters()
        self.surveillance, self.complaints = Surveillance(), Complaints()
        self.state = State()  # as it stood when the period ended
        self.failures: dict[str, str] = {}

    def gather(
        self,
        logs: Sequence[Part],
        period: Period,
        now: str,
        wanted: Collection[str],
        verified: bool,
        reached: Callable[[int], None],
    ) -> None:
        parts = {"shuffle": self._add_cards, "return_monitor": self._add_wagers, "jackpot": self._add_meters}
        readers = [*parts, "approved_rules", "least_return", "voids", "open_rounds", "shift_restarts"]
        readers += ["irregular_rounds", "mispayments", "overdue_complaints"]
        with noting_failure(verified, lambda why: self.failures.update(dict.fromkeys(readers, why))):
            damage = DamageReport()
            scan = PeriodScan(logs, self.calendar, period, None, now, damage)
            self.state, done = scan.state, 0
            surveillance, complaints = SurveillanceBuilder(scan), ComplaintsBuilder(scan)
            for rounds in scan.rounds_by_log([self.meters.listener(scan), surveillance, complaints]):
                self.state, self.monitor.origin = scan.state, scan.origin
                while batch := list(islice(rounds, _BATCH)):
                    self._count(batch)
                    for id in [id for id in parts if id in wanted and id not in self.failures]:
                        with noting_failure(verified, partial(self.failures.__setitem__, id)):
                            parts[id](batch)
                    reached(done + batch[-1][2].seq)
                self.meters.catch_up()
                done += scan.entries.end
            self.surveillance, self.complaints = surveillance.figures(), complaints.figures()
            damage.require_none("rounds may be missing", but=("schema_changed", "index_mismatch"))

    def _count(self, batch: Batch) -> None:
        self.rounds.update(
            [(table_of(started.round), started.rules, started.change) for _, started, _ in batch]
        )
        for _, started, ended in batch:
            place = table_of(ended.round), self._day_of(ended.time[:16])
            self.days[place] += 1
            if type(ended) is RoundVoided:
                self.voids[*place, ended.by] += 1
            if started.by_hand:
                self.recorded[place[0]] += 1
                if irregular := started.by_hand.irregular:
                    self.irregular[place[0]] += 1
                    self.breaches.update(irregular.kinds or ["other"])
                    self.first_irregular = [*self.first_irregular, f"{started.round}: {irregular.reason}"][:5]

    def _add_cards(self, batch: Batch) -> None:
        for rules, started, ended in batch:
            shuffle.add_round(self.battery, rules, started, ended)

    def _add_meters(self, batch: Batch) -> None:
        for rules, started, ended in batch:
            self.meters.add(rules, started, ended)

    def _add_wagers(self, batch: Batch) -> None:
        for rules, started, ended in batch:
            self.monitor.add(rules, started, ended)
