"""What a report says, in any format: its heading, its warnings, its sections and what was checked."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from housebook.audit.log.times import Calendar
from housebook.audit.log.zones import ZONES_VERSION, zone_label
from housebook.language.sections import Section
from housebook.present.replies import as_plain
from housebook.present.reports import jackpots, office, performance
from housebook.present.reports.tables import for_programs
from housebook.reports import Report
from housebook.reports.changes import Changes
from housebook.reports.events import Events
from housebook.reports.jackpots import Jackpots
from housebook.reports.performance import Performance

TITLES = {
    "performance": "Game performance report",
    "changes": "Rule changes report",
    "events": "Significant events report",
    "jackpots": "Jackpot report",
    "voids": "Voids and adjustments report",
}
NO_ACTIVITY = "No Activity"


class Document(NamedTuple):
    title: str
    operator: str
    period: str
    marks: list[str]  # repeated on every printed page
    facts: list[tuple[str, str]]
    warnings: list[str]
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
        ("Log", f"{created.origin} ({created.mode})" if created else "unknown"),
    ]
    if source.head:
        last = f", the last at {calendar.shown(source.last_time)}" if source.last_time else ""
        facts += [("Entries", f"{source.head.size}{last}"), ("Signed root", source.head.root.hex())]
    is_test = created is not None and created.mode == "test"
    return Document(
        title=TITLES[report.name],
        operator=operator,
        period=period,
        marks=["DAMAGED LOG"] * (not report.ok) + ["TEST LOG"] * is_test,
        facts=facts,
        warnings=list(_warnings(report, calendar)),
        no_activity=report.no_activity,
        sections=list(_sections(report)),
        when_empty=NO_ACTIVITY if report.ok else "Nothing that could be proved",
        checked=_checked(report),
        calendar=calendar,
    )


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
    return office.voids(found, report.period)


def _period(report: Report, calendar: Calendar) -> str:
    start, end = report.period
    if not (start or end):
        return "the whole log"
    first = calendar.shown(start) if start else "the start of the log"
    return f"from {first} until {calendar.shown(end) if end else 'the end of the log'}"


def _warnings(report: Report, calendar: Calendar) -> Iterator[str]:
    source, (start, end) = report.source, report.period
    if not report.ok:
        yield (
            "DAMAGED LOG: do not rely on this report. Its figures may be short. "
            "Run `housebook verify` to see all of the damage."
        )
        yield from (finding.message for finding in report.findings)
    if created := source.created:
        if created.mode == "test":
            yield "TEST LOG: it allows chosen seeds and unapproved rules, and is no record of real play."
        if created.follows and (start or "") < created.time:
            yield (
                f"This log begins at {calendar.shown(created.time)}. "
                f"Anything earlier is in the log before it, {created.follows.origin}."
            )
        elif end and end <= created.time:
            yield f"The period ends before this log begins, at {calendar.shown(created.time)}."
    if source.successor and source.last_time:
        if end is None or end > source.last_time:
            yield (
                f"This log was closed at {calendar.shown(source.last_time)}. "
                f"Anything later is in the log after it, {source.successor}."
            )
    elif end and end > report.made:
        yield "The period had not ended when this report was made, so its figures can still grow."


def _checked(report: Report) -> str:
    read, head = report.source.read, report.source.head
    if head is None or not (read or report.ok):
        return "No entry could be checked."
    if read:
        text = f"Entries {read[0]} to {read[-1]} were each checked against the signed head, and for gaps. "
    else:
        text = "No entry lies in the period. "
    if len(read) < head.size:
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
        "log": {
            "origin": created and created.origin,
            "mode": created and created.mode,
            "entries": source.head and source.head.size,
            "root": source.head and source.head.root.hex(),
        },
        "warnings": document.warnings,
        "checked": document.checked,
        "no_activity": report.no_activity,
        "sections": {section.key: _section_json(section) for section in document.sections},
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
