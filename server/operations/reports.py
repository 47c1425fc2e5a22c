"""Reports for a regulator, of one log or the whole chain."""

from typing import NamedTuple

from housebook.audit.chain.gaps import Gap
from housebook.audit.chain.reader import Logs
from housebook.audit.log.findings import Finding
from housebook.server.operations.base import READERS, Call, reads
from housebook.server.operations.scope import Scope


class ReportFile(NamedTuple):
    content: bytes
    media_type: str
    findings: list[Finding]
    no_activity: bool
    gaps: list[Gap]
    alone: bool


class ReportRequest(NamedTuple):
    """As it was typed."""

    name: str
    format: str
    start: str | None = None
    end: str | None = None
    day: str | None = None
    table: str | None = None
    width: int | None = None  # a terminal's
    wait: bool = True  # for a slow first analysis


@reads(*READERS)
async def make_report(call: Call, scope: Scope, request: ReportRequest) -> ReportFile:
    return await call.host.job(report_file, scope.logs(call), request)


def report_file(logs: Logs, request: ReportRequest) -> ReportFile:
    from housebook.present.reports import MEDIA_TYPES, render
    from housebook.reports import build

    made = build(
        logs, request.name, request.start, request.end, request.day, request.table, wait=request.wait
    )
    content, media_type = render(made, request.format, width=request.width), MEDIA_TYPES[request.format]
    return ReportFile(content, media_type, made.findings, made.no_activity, made.gaps, not made.chain)
