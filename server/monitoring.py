"""Checks, backups and the nightly work, on Floor and in `/metrics`."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from housebook.audit.log import times
from housebook.compliance.register.records import ComplianceCheck, ProfileId
from housebook.engine.errors import message_of
from housebook.engine.hints import Hinted
from housebook.language.plurals import counted
from housebook.server.alerts import Alert
from housebook.server.metrics import Reading
from housebook.server.nightly.schedule import RETRY_SECONDS, Nightly

if TYPE_CHECKING:
    from housebook.server.service import Service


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
        if it.status == "warn" or run.id not in standing.acknowledgements
    }
    for run, it in concerns.values():
        yield Alert(
            "fail" if it.status == "fail" else "warn",
            Hinted("Failed" if it.status == "fail" else "Warning", f": {it.title}. ", it.evidence),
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


def add_gauges(service: "Service") -> None:
    gauge, saved, register = service.metrics.gauge, service.progress.saved, service.checks

    def by_profile(read: Callable[[ComplianceCheck], float]) -> Callable[[], Reading]:
        def reading() -> Reading:
            own = (
                {ProfileId.of(it).label for it in service.nightly.settings.profiles}
                if service.nightly
                else ()
            )
            latest = register.standing.latest.items()
            return {label: read(run) for label, run in latest if not run.profile.file_digest or label in own}

        return reading

    def by_step(read: Callable[[Nightly, str], object]) -> Callable[[], Reading]:
        return lambda: {name: bool(read(it, name)) for name in it.steps} if (it := service.nightly) else None

    gauge(
        "backup_ok",
        "Whether the last backup was made, and verified.",
        lambda: not saved.backup_problem if saved.backup_problem or saved.good_backup else None,
    )
    gauge(
        "backup_age_seconds",
        "Since the last good backup began.",
        lambda: _age(saved.good_backup) if saved.good_backup else None,
    )
    gauge(
        "verification_ok",
        "Whether the last verification passed, and no failed one stands.",
        lambda: run.verified if (run := register.standing.verification) else None,
    )
    gauge(
        "verification_age_seconds",
        "Since the last verification began.",
        lambda: _age(runs[-1].time) if (runs := register.standing.checks) else None,
    )
    gauge(
        "check_ok",
        "Whether a profile's last check passed, and no failure stands.",
        by_profile(lambda run: register.standing.passes(run.profile.label)),
        label="profile",
    )
    gauge(
        "check_age_seconds",
        "Since a profile's last check began.",
        by_profile(lambda run: _age(run.time)),
        label="profile",
    )
    gauge(
        "register_ok",
        "Whether the register of checks is whole, and can be written.",
        lambda: not (register.unacknowledged_damage or register.trouble),
    )
    gauge("nightly_failed", "Whether a step's last attempt failed.", by_step(Nightly.problem), label="step")
    gauge(
        "nightly_overdue", "Whether a step is two hours late.", by_step(Nightly.overdue_since), label="step"
    )


def _age(time: str) -> float:
    return (times.milliseconds(times.now()) - times.milliseconds(time)) / 1000
