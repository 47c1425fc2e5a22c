"""A report by name: its figures, and what it must say about itself and about the log."""

from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from housebook.audit import times
from housebook.audit.encoding import decode
from housebook.audit.entries import LogClosed, LogCreated
from housebook.audit.findings import Finding
from housebook.audit.history import History
from housebook.audit.log import Log, read
from housebook.audit.notes import Head
from housebook.audit.times import Calendar, Period
from housebook.compliance.reports.changes import Changes, ChangesFollower
from housebook.compliance.reports.events import Events, EventsFollower
from housebook.compliance.reports.jackpots import Jackpots, JackpotsFollower
from housebook.compliance.reports.performance import Performance, PerformanceFollower
from housebook.compliance.reports.reading import Reading
from housebook.compliance.reports.stretch import Flaws
from housebook.compliance.reports.voids import Voids, VoidsFollower
from housebook.engine.errors import Damage, Refusal

Figures = Performance | Changes | Events | Jackpots | Voids
AnyFollower = PerformanceFollower | ChangesFollower | EventsFollower | JackpotsFollower | VoidsFollower

_REPORTS: dict[str, tuple[type[AnyFollower], type[Figures]]] = {
    "performance": (PerformanceFollower, Performance),
    "changes": (ChangesFollower, Changes),
    "events": (EventsFollower, Events),
    "jackpots": (JackpotsFollower, Jackpots),
    "voids": (VoidsFollower, Voids),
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
                return Calendar(self.created.timezone, self.created.day_starts)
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

    @property
    def ok(self) -> bool:
        """No damage was met. The rounds were not replayed."""
        return not self.findings

    @property
    def no_activity(self) -> bool:
        """Never said of a damaged log, where the activity may be what was lost."""
        return self.ok and not self.figures.active


def build(
    db: Path,
    name: str,
    start: str | None = None,
    end: str | None = None,
    day: str | None = None,
    table: str | None = None,
    *,
    now: str | None = None,
) -> Report:
    """`start`, `end` and `day` are as a person typed them, or stamps. Damage is in the report, not raised."""
    return build_all(db, [name], start, end, day, table, now=now)[0]


def build_all(
    db: Path,
    names: Sequence[str] = NAMES,
    start: str | None = None,
    end: str | None = None,
    day: str | None = None,
    table: str | None = None,
    *,
    now: str | None = None,
) -> list[Report]:
    """Several reports from one pass over the log, and so under one signed head."""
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

    def job(log: Log) -> list[Report]:
        nonlocal source
        source, flaws = Source(_as_it_stands(log)), Flaws()
        source = replace(source, head=log.head)
        try:
            source = replace(source, created=log.created)
        except Damage:
            flaws.add(
                "bad_first_entry", "Entry 0 is not proved, so neither are the operator and time zone.", 0
            )
        reading = Reading(log, source.calendar, source.calendar.period(start, end, day), table, made, flaws)
        followers = [_REPORTS[name][0](reading) for name in names]
        reading.run(followers)
        figures = [follower.figures() for follower in followers]
        if table is not None and table not in reading.state.tables and not flaws.found():
            History(log, made).of_table(table)  # a misspelt table must not pass for a quiet one
        source = replace(source, read=range(reading.stretch.first, reading.stretch.end))
        source = _with_ending(source, log, flaws)
        return reports(flaws.found(), figures)

    try:
        return read(db, job)
    except Damage as damage:
        return reports(
            [Finding(damage.code, None, None, damage.message)], [_REPORTS[name][1]() for name in names]
        )


def _as_it_stands(log: Log) -> LogCreated | None:
    """Entry 0, unproved, so that even the report of a ruined log can say whose it claims to be."""
    with suppress(Refusal):
        for row in log.rows("seq = 0"):
            if isinstance(entry := decode(row.text), LogCreated):
                return entry
    return None


def _with_ending(source: Source, log: Log, flaws: Flaws) -> Source:
    seq = log.head.size - 1
    try:
        last = log.entry(seq)
    except Damage as damage:
        if seq not in source.read:
            flaws.add(damage.code, f"The last entry, {seq}, is missing or not proved.", seq)
        return source
    successor = last.successor_key.partition("+")[0] if isinstance(last, LogClosed) else None
    return replace(source, last_time=last.time, successor=successor)
