"""Earlier logs that the nightly verification did not find, on Floor and in `/metrics`."""

from collections.abc import Iterator

from housebook.language.plurals import counted
from housebook.server.alerts import Alert
from housebook.server.metrics import Metrics
from housebook.server.nightly.progress import Progress


def alerts(progress: Progress) -> Iterator[Alert]:
    """A warning, since the operator may have taken them to an archive on purpose."""
    if missing := progress.saved.logs_not_found:
        yield Alert(
            "warn",
            f"The nightly verification did not find {counted(len(missing), 'earlier log')}. "
            f"The latest is {missing[-1]}.",
            "Put each beside the current log, or name its place in earlier-logs.txt there.",
        )


def add_gauge(progress: Progress, metrics: Metrics) -> None:
    metrics.gauge(
        "logs_missing",
        "Earlier logs that the last nightly verification did not find.",
        lambda: None if (missing := progress.saved.logs_not_found) is None else len(missing),
    )
