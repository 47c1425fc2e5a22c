"""What a report says, in any format: its heading, its warnings, its sections and what was checked."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from housebook.audit.log.times import Calendar
from housebook.audit.log.zones import ZONES_VERSION, zone_label
from housebook.language.sections import Column, Section
from housebook.present.replies import as_plain
from housebook.present.reports import complaints, jackpots, office, performance, surveillance
from housebook.present.reports.tables import for_programs
from housebook.reports import Report
from housebook.reports.building import Source
from housebook.reports.changes import Changes
from housebook.reports.complaints import Complaints
from housebook.reports.events import Events
from housebook.reports.jackpots import Jackpots
from housebook.reports.performance import Performance
from housebook.reports.surveillance import Surveillance

TITLES = {
    "performance": "Game performance report",
    "changes": "Rule changes report",
    "events": "Significant events report",
    "jackpots": "Jackpot report",
    "voids": "Voids and adjustments report",
    "surveillance": "Surveillance report",
    "complaints": "Complaints report",
}
NO_ACTIVITY = "No Activity"


class Document(NamedTuple):
    title: str
    operator: str
    period: str
    marks: list[str]  # repeated on every printed page
    facts: list[tuple[str, str]]
    gaps: list[str]  # of a chain, which go above all else
    warnings: list[str]  # with those gaps first
    no_activity: bool
    sections: list[Section]
    when_empty: str
    checked: str
    calendar: Calendar


def document_of(report: Report) -> Document:
    source, calendar = report.source, report.source.calendar
    created = source.created
    operator, period = created.operator if created else "unknown", _period(report, calendar)
    facts = [
        ("Operator", operator),
        ("Period", period),
        ("Gaming day", f"starts at {calendar.day_starts:%H:%M}, {zone_label(calendar.zone.key)}"),
        ("Filters", f"table {report.table}" if report.table else "none"),
        ("Made", calendar.shown(report.made)),
        ("Version", f"Housebook {report.version}"),
    ]
    for one in report.chain or [source]:
        facts += _log_facts(one, calendar, with_start=bool(report.chain))
    gaps = [f"INCOMPLETE: {gap.message}" for gap in report.gaps if report.is_incomplete]
    is_test = created is not None and created.mode == "test"
    return Document(
        title=TITLES[report.name],
        operator=operator,
        period=period,
        marks=["DAMAGED LOG"] * (not report.ok) + ["INCOMPLETE"] * bool(gaps) + ["TEST LOG"] * is_test,
        facts=facts,
        gaps=gaps,
        warnings=[*gaps, *_warnings(report, calendar)],
        no_activity=report.no_activity,
        sections=[_naming_logs(section) for section in _sections(report)],
        when_empty=_when_empty(report),
        checked=_checked(report),
        calendar=calendar,
    )


def _log_facts(source: Source, calendar: Calendar, with_start: bool) -> Iterator[tuple[str, str]]:
    if created := source.created:
        begun = f", begun at {calendar.shown(created.time)}" * with_start
        yield "Log", f"{created.origin} ({created.mode}){begun}"
    else:
        yield "Log", "unknown"
    if source.head:
        last = f", the last at {calendar.shown(source.last_time)}" if source.last_time else ""
        yield from [("Entries", f"{source.head.size}{last}"), ("Signed root", source.head.root.hex())]


def _when_empty(report: Report) -> str:
    if not report.ok:
        return "Nothing that could be proved"
    return "Nothing in the logs that were read" if report.is_incomplete else NO_ACTIVITY


def _naming_logs(section: Section) -> Section:
    """In a chain, a round's id or an entry's number can fit several logs."""
    if not any(row.get("origin") for row in section.rows):
        return section
    return section._replace(columns=(*section.columns, Column("origin", "Log")))


def _sections(report: Report) -> Iterator[Section]:
    found = report.figures
    if isinstance(found, Performance):
        return performance.sections(found)
    if isinstance(found, Changes):
        return office.changes(found, report.table)
    if isinstance(found, Events):
        return office.events(found, report.table)
    if isinstance(found, Jackpots):
        return jackpots.sections(found, report.table)
    if isinstance(found, Surveillance):
        return surveillance.sections(found)
    if isinstance(found, Complaints):
        return complaints.sections(found, bool(report.chain))
    return office.voids(found, report.period, bool(report.chain))


def _period(report: Report, calendar: Calendar) -> str:
    start, end = report.period
    logs = "the chain of logs" if report.chain else "the log"
    if not (start or end):
        return logs.replace("the", "the whole", 1)
    first = calendar.shown(start) if start else f"the start of {logs}"
    return f"from {first} until {calendar.shown(end) if end else f'the end of {logs}'}"


def _warnings(report: Report, calendar: Calendar) -> Iterator[str]:
    source, end = report.source, report.period.end
    if not report.ok:
        yield (
            "DAMAGED LOG: do not rely on this report. Its figures may be short. "
            "Run `housebook verify` to see all of the damage."
        )
        yield from (finding.message for finding in report.findings)
    if source.created and source.created.mode == "test":
        yield "TEST LOG: it allows chosen seeds and unapproved rules, and is no record of real play."
    if not report.is_incomplete:
        yield from (gap.message for gap in report.gaps)
    first = (report.chain or [source])[0].created
    if first and not first.follows and end and end <= first.time:
        yield f"The period ends before this log begins, at {calendar.shown(first.time)}."
    if end and end > report.made and not source.successor:
        yield "The period had not ended when this report was made, so its figures can still grow."


def _checked(report: Report) -> str:
    sources, text = report.chain or [report.source], ""
    if report.source.head is None or not (report.ok or any(source.read for source in sources)):
        return "No entry could be checked."
    for source in sources:
        read, of = source.read, f" of {source.head.origin}" if report.chain and source.head else ""
        if read:
            text += f"Entries {read[0]} to {read[-1]}{of} were each checked against the signed head, "
            text += "and for gaps. "
        else:
            text += f"No entry{of} lies in the period. "
    if any(source.head and len(source.read) < source.head.size for source in sources):
        text += (
            "The rest were not read: a proved entry on each side shows where the period ends, "
            "and anything that a wrong clock dated into it from further away is found by index alone. "
        )
    return text + (
        "No round was replayed, and the key and head are the log's own word. "
        "`housebook verify --key --checkpoint` checks all of that."
    )


def as_json(report: Report) -> dict[str, Any]:
    document, source = document_of(report), report.source
    created, calendar = source.created, document.calendar
    return {
        "report": report.name,
        "title": document.title,
        "gaps": [as_plain(gap) for gap in report.gaps],
        "ok": report.ok,
        "findings": [as_plain(finding) for finding in report.findings],
        "operator": created and created.operator,
        "version": report.version,
        "made": report.made,
        "period": {
            "from": report.period.start,
            "to": report.period.end,
            "timezone": calendar.zone.key,
            "tzdata": ZONES_VERSION,
            "day_starts": f"{calendar.day_starts:%H:%M}",
        },
        "filters": {"table": report.table},
        "log": _log_json(source),
        "logs": [_log_json(one) for one in report.chain or [source]],
        "warnings": document.warnings,
        "checked": document.checked,
        "no_activity": report.no_activity,
        "sections": {section.key: _section_json(section) for section in document.sections},
    }


def _log_json(source: Source) -> dict[str, Any]:
    created, head = source.created, source.head
    return {
        "origin": created and created.origin,
        "mode": created and created.mode,
        "entries": head and head.size,
        "root": head and head.root.hex(),
        "from": created and created.time,
        "to": source.last_time,
    }


def _section_json(section: Section) -> dict[str, Any]:
    columns = section.columns
    return {
        "rows": [{column.key: for_programs(column, row) for column in columns} for row in section.rows],
        "totals": [
            {column.key: for_programs(column, row) for column in columns if column.key in row}
            for row in section.totals
        ],
        "note": section.note,
    }
