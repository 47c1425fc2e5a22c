"""The log, period and statistics that every check is given."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial

from housebook.audit.chain.gaps import Gap
from housebook.audit.chain.reader import Chain, Link
from housebook.audit.controls.history import History
from housebook.audit.controls.table_events import TableEvent
from housebook.audit.log.reader import Log
from housebook.audit.log.times import Period
from housebook.audit.verification.verdict import Verdict
from housebook.compliance.chain_verdicts import as_one
from housebook.compliance.period_stats import PeriodStats
from housebook.compliance.result import Return, finding_lines
from housebook.engine.errors import Damage
from housebook.engine.rules import Rules
from housebook.reports.period import VerifiedLog
from housebook.reports.scan import Part


@dataclass
class CheckContext:
    opened: Chain | None  # None if the file is too damaged to open as a log
    verified: list[Link]  # those that `verdicts` are of
    verdicts: list[Verdict]
    period: Period
    now: str
    writer_running: bool
    stats: PeriodStats
    returns: list[Return] = field(default_factory=list)  # filled in by the return monitor

    @cached_property
    def verdict(self) -> Verdict:
        return as_one(self.verdicts)

    @property
    def chain(self) -> Chain:
        if self.opened is None:
            raise Damage("file_damaged", "The log cannot be opened.")
        return self.opened

    @property
    def newest_verified(self) -> Log:
        return (self.verified or self.chain.links)[-1].log

    @cached_property
    def links(self) -> list[Link]:
        """Those of the period."""
        return self.chain.covering(self.period)

    @cached_property
    def gaps(self) -> list[Gap]:
        """A job that still names last year's log must not find a quiet day in it."""
        chain, (start, end) = self.chain, self.period
        if not chain.alone:
            return chain.gaps(self.period)
        # It was asked for by itself, so with no period it is the period.
        asked = Period(start or (None if end else self.logs[0].created.time), end or self.now)
        return [gap for gap in chain.gaps(asked) if gap.kind == "log_missing"]

    def counted(self, link: Link) -> Log:
        return VerifiedLog(link.log.db, link.cut) if self.verdict.ok else link.counted()

    @cached_property
    def logs(self) -> list[Log]:
        return list(map(self.counted, self.links))

    @property
    def parts(self) -> list[Part]:
        return [Part(None if self.chain.alone else it.origin, partial(self.counted, it)) for it in self.links]

    @property
    def log(self) -> Log:
        """The last of the period."""
        return self.logs[-1]

    @cached_property
    def history(self) -> History:
        return History(self.log, self.now)

    @cached_property
    def table_events(self) -> list[TableEvent]:
        """What an earlier log had only scheduled is for the next to tell."""
        earlier = (event for log in self.logs[:-1] for event in History(log, self.now).events)
        return [*(event for event in earlier if event.seq is not None), *self.history.events]

    def rules(self, digest: str) -> Rules:
        for log in self.logs[:-1]:
            with suppress(Damage):
                return log.rules(digest)
        return self.log.rules(digest)

    @cached_property
    def tenures(self) -> list[TableEvent]:
        """For each set of rules that was in force at a table during the period, what put it there."""
        start, end = self.period.bounds
        if start > self.history.now:  # it has not begun, or had not when the log was closed
            return []
        found: list[TableEvent] = []
        current: dict[str, TableEvent] = {}
        for event in self.table_events:
            if event.time >= end or (event.seq is None and event.time > self.now):
                continue
            if (
                event.event == "carried"
                and event.table in current
                and current[event.table].tenure == event.tenure
            ):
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
        return f"{self.rules(digest).name} ({digest[:8]})"

    def found(self, *codes: str) -> list[str]:
        """What `verify` found, anywhere in the log, as lines of evidence."""
        return finding_lines([it for it in self.verdict.findings if not codes or it.code in codes])
