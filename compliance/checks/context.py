"""The log, period and statistics that every check is given."""

from dataclasses import dataclass, field
from functools import cached_property

from housebook.audit.controls.history import History, TableEvent
from housebook.audit.log.reader import Log
from housebook.audit.log.times import Period
from housebook.audit.verification.verdict import Verdict
from housebook.compliance.period_stats import PeriodStats
from housebook.compliance.result import Return, finding_lines
from housebook.engine.errors import Damage


@dataclass
class CheckContext:
    opened: Log | None  # None if the file is too damaged to open as a log
    verdict: Verdict
    period: Period
    now: str
    writer_running: bool
    stats: PeriodStats
    returns: list[Return] = field(default_factory=list)  # filled in by the return monitor

    @property
    def log(self) -> Log:
        if self.opened is None:
            raise Damage("file_damaged", "The log cannot be opened.")
        return self.opened

    @cached_property
    def history(self) -> History:
        return History(self.log, self.now)

    @cached_property
    def tenures(self) -> list[TableEvent]:
        """For each set of rules that was in force at a table during the period, what put it there."""
        start, end = self.period.bounds
        if start > self.history.now:  # it has not begun, or had not when the log was closed
            return []
        found: list[TableEvent] = []
        current: dict[str, TableEvent] = {}
        for event in self.history.events:
            if event.time >= end or (event.seq is None and event.time > self.now):
                continue
            if event.event in ("rules", "carried", "closed"):
                replaced = current.pop(event.table, None)
                if replaced and event.time > start:
                    found.append(replaced)
                if event.status != "closed":
                    current[event.table] = event
        return sorted([*found, *current.values()], key=lambda event: (event.table, event.time))

    @cached_property
    def rules_hashes(self) -> list[str]:
        """A round that ended in the period may have begun under rules that had gone by then."""
        played = [digest for _, digest, _ in self.stats.rounds]
        return list(dict.fromkeys([*(event.tenure.rules for event in self.tenures), *played]))

    @property
    def played(self) -> bool:
        return bool(self.stats.rounds)

    def named(self, digest: str) -> str:
        return f"{self.log.rules(digest).name} ({digest[:8]})"

    def found(self, *codes: str) -> list[str]:
        """What `verify` found, anywhere in the log, as lines of evidence."""
        return finding_lines([it for it in self.verdict.findings if not codes or it.code in codes])
