"""A report by name: its figures, and what it must say about itself and about the log."""

from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from housebook.audit.chain.gaps import Gap
from housebook.audit.chain.reader import Chain, Logs, read_chain
from housebook.audit.log import times
from housebook.audit.log.encoding import decode
from housebook.audit.log.entries import LogClosed, LogCreated
from housebook.audit.log.findings import Finding
from housebook.audit.log.notes import Head, origin_of_key
from housebook.audit.log.reader import Log
from housebook.audit.log.times import Calendar, Period
from housebook.engine.errors import Damage, Refusal, message_of
from housebook.reports.changes import Changes, ChangesBuilder
from housebook.reports.complaints import Complaints, ComplaintsBuilder
from housebook.reports.events import Events, EventsBuilder
from housebook.reports.jackpots import Jackpots, JackpotsBuilder
from housebook.reports.performance import Performance, PerformanceBuilder
from housebook.reports.period import DamageReport
from housebook.reports.scan import PeriodScan, parts_of
from housebook.reports.surveillance import Surveillance, SurveillanceBuilder
from housebook.reports.voids import Voids, VoidsBuilder

Figures = Performance | Changes | Events | Jackpots | Voids | Surveillance | Complaints
AnyBuilder = (
    PerformanceBuilder
    | ChangesBuilder
    | EventsBuilder
    | JackpotsBuilder
    | VoidsBuilder
    | SurveillanceBuilder
    | ComplaintsBuilder
)

_REPORTS: dict[str, tuple[type[AnyBuilder], type[Figures]]] = {
    "performance": (PerformanceBuilder, Performance),
    "changes": (ChangesBuilder, Changes),
    "events": (EventsBuilder, Events),
    "jackpots": (JackpotsBuilder, Jackpots),
    "voids": (VoidsBuilder, Voids),
    "surveillance": (SurveillanceBuilder, Surveillance),
    "complaints": (ComplaintsBuilder, Complaints),
}
NAMES = tuple(_REPORTS)


class Source(Struct, frozen=True):
    """The log that a report was made from, as far as it could be read."""

    created: LogCreated | None = None
    head: Head | None = None
    read: range = range(0)  # the entries that the report rests on
    last_time: str | None = None
    successor: str | None = None

    @property
    def calendar(self) -> Calendar:
        if self.created:
            with suppress(Refusal):
                return self.created.calendar
        return Calendar("UTC")


class Report(Struct, frozen=True):
    name: str
    version: str
    made: str
    period: Period
    table: str | None
    source: Source
    findings: list[Finding]
    figures: Figures
    gaps: list[Gap] = []
    chain: list[Source] = []  # each log of the period, if a chain was asked for. `source` is the last

    @property
    def ok(self) -> bool:
        """No damage was met. The rounds were not replayed."""
        return not self.findings

    @property
    def no_activity(self) -> bool:
        """Never said of a damaged log or across a gap, where the activity may be what was lost."""
        return self.ok and not self.is_incomplete and not self.figures.active

    @property
    def is_incomplete(self) -> bool:
        """A log that was asked for alone is whole without its neighbours."""
        return bool(self.chain and self.gaps)


def build(
    db: Logs | Path,
    name: str,
    start: str | None = None,
    end: str | None = None,
    day: str | None = None,
    table: str | None = None,
    *,
    now: str | None = None,
    wait: bool = True,
) -> Report:
    """`start`, `end` and `day` are as a person typed them, or stamps. Damage is in the report, not raised."""
    return build_all(db, [name], start, end, day, table, now=now, wait=wait)[0]


def build_all(
    db: Logs | Path,
    names: Sequence[str] = NAMES,
    start: str | None = None,
    end: str | None = None,
    day: str | None = None,
    table: str | None = None,
    *,
    now: str | None = None,
    head: Head | None = None,
    wait: bool = True,
) -> list[Report]:
    """Several reports from one pass, under each log's signed head, or for one log an earlier `head`.

    Without `wait`, one that needs a slow first analysis is refused, with its progress.
    """
    for name in names:
        if name not in _REPORTS:
            raise Refusal("no_such_report", f"There is no report {name[:40]!r}. Reports: {', '.join(NAMES)}.")
    made, release = now or times.now(), version("housebook")
    table = None if table is None else table.strip().lower()
    source = Source()

    def reports(findings: list[Finding], figures: Sequence[Figures]) -> list[Report]:
        period = source.calendar.period(start, end, day)
        return [
            Report(name, release, made, period, table, source, findings, found)
            for name, found in zip(names, figures, strict=True)
        ]

    def job(chain: Chain) -> list[Report]:
        nonlocal source
        chain, damage_report = chain.narrowed(), DamageReport()
        for finding in chain.damaged:
            damage_report.add(finding.code, finding.message)
        if head:
            chain = chain.up_to(head)
        if chain.alone:
            log = chain.newest.counted()
            source = Source(_as_it_stands(log))
            source = replace(source, head=log.head)
            try:
                source = replace(source, created=log.created)
            except Damage:
                message = "Entry 0 is not proved, so neither are the operator and time zone."
                damage_report.add("bad_first_entry", message, 0)
        else:
            source = Source(chain.newest.header.created)
        period = source.calendar.period(start, end, day)
        parts = parts_of(chain, period)
        scan = PeriodScan(parts, source.calendar, period, table, made, damage_report, wait)
        builders = [_REPORTS[name][0](scan) for name in names]
        scan.run(builders)
        figures = [builder.figures() for builder in builders]
        if table is not None and table not in scan.state.tables and not damage_report.found():
            chain.newest.history.require_table(table)  # a misspelt table must not pass for a quiet one
        sources = []
        for part, (log, entries) in zip(parts, scan.read, strict=True):
            damage_report.turn_to(part.origin)
            begun = source if chain.alone else Source(log.created, log.head)
            sources.append(_with_ending(replace(begun, read=entries), log, damage_report))
        source, each = sources[-1], [] if chain.alone else sources
        return [
            replace(report, gaps=chain.gaps(period), chain=each)
            for report in reports(damage_report.found(), figures)
        ]

    try:
        return read_chain(db, job, made)
    except Damage as damage:
        if damage.code in ("two_histories", "chain_key_mismatch"):
            raise  # no figure could be chosen
        return reports(
            [Finding(damage.code, None, None, message_of(damage))], [_REPORTS[name][1]() for name in names]
        )


def _as_it_stands(log: Log) -> LogCreated | None:
    """Entry 0, unproved, so that even the report of a ruined log can say whose it claims to be."""
    with suppress(Refusal):
        for row in log.rows("seq = 0"):
            if isinstance(entry := decode(row.text), LogCreated):
                return entry
    return None


def _with_ending(source: Source, log: Log, damage_report: DamageReport) -> Source:
    seq = log.head.size - 1
    try:
        last = log.entry(seq)
    except Damage as damage:
        if seq not in source.read:
            damage_report.add(damage.code, f"The last entry, {seq}, is missing or not proved.", seq)
        return source
    successor = origin_of_key(last.successor_key) if isinstance(last, LogClosed) else None
    return replace(source, last_time=last.time, successor=successor)
