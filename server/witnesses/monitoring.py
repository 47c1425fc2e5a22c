"""The witnesses on Floor and in `/metrics`."""

from collections.abc import Callable, Iterator

from housebook.language.plurals import counted
from housebook.present.witnesses import WitnessStatus
from housebook.server.alerts import Alert
from housebook.server.metrics import GaugeValue, Metrics
from housebook.server.witnesses.cosigner import Cosigner

_PAGE = "/evidence#witnesses"


def alerts(cosigner: Cosigner) -> Iterator[Alert]:
    if not (status := cosigner.status()):
        return
    for alarm in status.alarms:
        step = "This may be a second history, or a lost tail. Keep every file, and tell your auditor."
        yield Alert("fail", alarm, step, _PAGE)
    if status.not_told:
        problem = f"These witnesses do not know this log: {', '.join(status.not_told)}."
        step = f"Check their URLs, and give them its key, which is new after each rollover: {status.key}"
        yield Alert("warn", problem, step, _PAGE)
    if status.is_behind:
        entries = counted(status.entries - status.witnessed_entries, "entry", "entries")
        minutes = counted(int(status.behind_seconds // 60), "minute")
        step = "See which witnesses are failing. Play goes on meanwhile."
        yield Alert("warn", f"The witnesses' quorum is {entries} and {minutes} behind.", step, _PAGE)
    for problem in status.problems:
        yield Alert("warn", problem, "It is tried again by itself. If it lasts, mend the cause.", _PAGE)


def add_gauges(cosigner: Cosigner, metrics: Metrics) -> None:
    def gauge(
        name: str, help: str, of: Callable[[WitnessStatus], GaugeValue], label: str | None = None
    ) -> None:
        metrics.gauge(name, help, lambda: of(it) if (it := cosigner.status()) else None, label=label)

    gauge(
        "witness_lag_entries",
        "Entries that no quorum of witnesses has cosigned.",
        lambda status: status.entries - status.witnessed_entries,
    )
    gauge("witness_lag_seconds", "The age of the first of those.", lambda status: status.behind_seconds)
    gauge("witness_alarms", "Signs of a second history or a lost tail.", lambda status: len(status.alarms))
    gauge(
        "witness_entries",
        "Entries of the current log that each witness has cosigned.",
        lambda status: {witness.name: witness.entries for witness in status.witnesses},
        "witness",
    )
