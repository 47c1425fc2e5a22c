"""Alerts about the service's own work: writing the log, checks, backups and the nightly steps."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from housebook.engine.errors import message_of
from housebook.engine.hints import Hinted
from housebook.language.plurals import counted
from housebook.server.alerts import Alert
from housebook.server.nightly.progress import NightlyProgress
from housebook.server.nightly.schedule import RETRY_SECONDS, Nightly

if TYPE_CHECKING:
    from housebook.server.service import Service

_TOLD_FROM_THE_LOG = ("mispayments", "overdue_complaints")  # Floor has each of these as it stands now


def alerts(service: "Service") -> Iterator[Alert]:
    if service.trouble:
        unwritten = Hinted("The log cannot be written. ", message_of(service.trouble))
        yield Alert("fail", unwritten, "Mend that. No round can start until then.")
    yield from _of_the_register(service)
    yield from _of_checks(service)
    nightly, problem = service.nightly, service.progress.saved.backup_problem
    if problem and not (nightly and nightly.problem("backup") == problem):
        yield Alert(
            "fail", f"The last backup failed. {problem}", "Mend that, and have an admin back up again."
        )
    if nightly:
        yield from _of_the_night(service, nightly)


def _of_the_register(service: "Service") -> Iterator[Alert]:
    register = service.checks
    if damage := register.unacknowledged_damage:
        problem = f"Kept checks were altered or removed. {damage[0]}"
        yield Alert("fail", problem, "Put them back from a backup, or say what happened.", "/checks")
    if trouble := register.trouble or service.progress.trouble:
        yield Alert(
            "fail", trouble, "Mend that before the service stops, or the newest results will be lost."
        )


def _of_checks(service: "Service") -> Iterator[Alert]:
    standing = service.checks.standing
    if standing.failed_verifications:
        yield Alert("fail", "The log did not verify.", "See what was found.", "/evidence")
    latest = standing.latest
    earlier = [it for it in standing.failed_checks if it.id != latest[it.profile.label].id]
    for run in {it.profile.label: it for it in reversed(earlier)}.values():
        others = sum(it.profile.label == run.profile.label for it in earlier) - 1
        problem = f"An earlier compliance check failed: {run.profile.title}, run by {run.by}."
        problem += f" So did {counted(others, 'other')}." if others else ""
        yield Alert("fail", problem, "Run it again, or acknowledge it.", f"/compliance?run={run.id}")
    # Profiles share most of their checks, and one fault is told once.
    concerns = {
        (it.status, it.id, it.evidence): (run, it)
        for run in latest.values()
        for it in run.concerns
        if it.id not in _TOLD_FROM_THE_LOG
        and (it.status == "warn" or run.id not in standing.acknowledgements)
    }
    for run, it in concerns.values():
        yield Alert(
            "fail" if it.status == "fail" else "warn",
            Hinted(
                "Failed" if it.status == "fail" else "Warning",
                f": {it.title}. ",
                it.evidence,
                f" Profile: {run.profile.title}.",
            ),
            it.next_step or "See the result.",
            f"/compliance?run={run.id}#{it.id}",
        )


def _of_the_night(service: "Service", nightly: Nightly) -> Iterator[Alert]:
    for name in nightly.steps:
        if problem := nightly.problem(name):
            failed = f"The nightly {name} failed. {problem}"
            if nightly.first_day(name):
                yield Alert(
                    "fail", failed, f"Mend that. It is tried again every {RETRY_SECONDS // 60} minutes."
                )
            else:  # it ran, and met damage
                yield Alert("fail", failed, "Verify the log.", "/evidence")
        elif since := nightly.overdue_since(name):
            problem = f"The nightly {name} is overdue. It was due at {service.calendar.shown(since)}."
            yield Alert(
                "warn",
                problem,
                "It is under way, or waits for other work. If this lasts, see the service's log.",
            )


def missing_logs(progress: NightlyProgress) -> Iterator[Alert]:
    """A warning, since the operator may have taken them to an archive on purpose."""
    if missing := progress.saved.logs_not_found:
        yield Alert(
            "warn",
            f"The nightly verification did not find {counted(len(missing), 'earlier log')}. "
            f"The latest is {missing[-1]}.",
            "Put each beside the current log, or name its place in earlier-logs.txt there.",
        )
