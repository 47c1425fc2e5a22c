"""One gaming day's reports, as files. It runs in a worker."""

from datetime import date
from pathlib import Path

from housebook.audit.chain.reader import Logs
from housebook.audit.log.files import write_whole

FORMATS = ("html", "csv", "json")


def write_reports(log: Path, day: date, folder: Path) -> str | None:
    """Returns the first damage that they met, if any."""
    from housebook import reports
    from housebook.present.reports import render

    made = reports.build_all(Logs.of(log, whole=True), day=str(day))
    folder.mkdir(mode=0o700, exist_ok=True)  # never its parents, which may be a disk that is not mounted
    (folder / str(day)).mkdir(exist_ok=True)
    for report in made:
        for format in FORMATS:
            write_whole(folder / str(day) / f"{report.name}.{format}", render(report, format))
    return next((finding.message for report in made for finding in report.findings), None)
