"""Checks, backups and the nightly work, in `/metrics`."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from housebook.audit.log import times
from housebook.compliance.register.records import ComplianceCheck, ProfileId
from housebook.server.metrics import GaugeValue
from housebook.server.nightly.schedule import Nightly

if TYPE_CHECKING:
    from housebook.server.service import Service


def add_gauges(service: "Service") -> None:
    gauge, saved, register = service.metrics.gauge, service.progress.saved, service.checks

    def by_profile(read: Callable[[ComplianceCheck], float]) -> Callable[[], GaugeValue]:
        def reading() -> GaugeValue:
            own = (
                {ProfileId.of(it).label for it in service.nightly.settings.profiles}
                if service.nightly
                else ()
            )
            latest = register.standing.latest.items()
            return {label: read(run) for label, run in latest if not run.profile.file_digest or label in own}

        return reading

    def by_step(read: Callable[[Nightly, str], object]) -> Callable[[], GaugeValue]:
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
    gauge(
        "logs_missing",
        "Earlier logs that the last nightly verification did not find.",
        lambda: None if (missing := saved.logs_not_found) is None else len(missing),
    )


def _age(time: str) -> float:
    return (times.milliseconds(times.now()) - times.milliseconds(time)) / 1000
