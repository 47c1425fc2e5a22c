"""Reports for a regulator, in each format."""

from datetime import timedelta

from fastapi import Request, Response

from housebook.server import access
from housebook.server.access import READERS, allow
from housebook.server.console.forms import Form
from housebook.server.console.pages import page
from housebook.server.context import call_of, current_user
from housebook.server.operations.reports import ReportRequest, make_report
from housebook.server.operations.scope import Scope
from housebook.server.replies import download
from housebook.server.service import Service

router = access.router()

_REPORTS = {
    "performance": ("Performance", "Rounds, amounts wagered, won and voided, and each paytable's return."),
    "changes": ("Rule changes", "Who changed what, when and why, with the values before and after."),
    "events": ("Significant events", "What happened besides ordinary play."),
    "jackpots": ("Jackpots", "Each meter's account, and every win."),
    "voids": ("Voids and adjustments", "Every void round and every correction, with its reason."),
    "surveillance": ("Surveillance", "Mispayments and misdeals at tables dealt by hand, and who dealt them."),
    "complaints": ("Complaints", "Each complaint, its decision, and whether it was closed in time."),
}
_FORMATS = {"html": "Page to print", "xlsx": "Excel", "csv": "CSV", "txt": "Text", "json": "JSON"}


def usual_periods(service: Service) -> dict[str, tuple[str, str]]:
    """The first and last gaming day of each."""
    today, day = service.calendar.gaming_day(service.floor.journal.now), timedelta(days=1)
    month_end = today.replace(day=1) - day
    periods = {
        "Today": (today, today),
        "Yesterday": (today - day, today - day),
        "This month": (today.replace(day=1), today),
        "Last month": (month_end.replace(day=1), month_end),
    }
    return {name: (str(first), str(last)) for name, (first, last) in periods.items()}


@router.get("/reports")
@allow(*READERS)
async def reports_page(request: Request) -> Response:
    """With a format, the report itself."""
    (service, _), form = current_user(request), await Form.of(request)
    with form:
        if format := form.given("format"):
            name = form.choice("report", {name: name for name in _REPORTS})
            start, end, table = form.given("from"), form.given("to"), form.given("table")
            asked = ReportRequest(name, format, start, end, table=table, wait=False)
            made = await make_report(call_of(request), Scope(chain=True), asked)
            file = "_".join(filter(None, (name, table, start and f"from-{start}", end and f"to-{end}")))
            return download(made.content, f"{file}.{format}", made.media_type, inline=format == "html")
    # From the state, since a report is wanted most when the log can no longer be read whole.
    tables = await service.transact(lambda: sorted(service.floor.state.tables))
    choices = {"reports": _REPORTS, "formats": _FORMATS, "periods": usual_periods(service), "tables": tables}
    return page(request, "reports.html", form, **choices)
