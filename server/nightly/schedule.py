"""Doing each step once for every gaming day that has ended, however many nights were missed."""

import asyncio
import traceback
from collections.abc import Awaitable, Callable
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from housebook.audit.log import times
from housebook.audit.log.entries import HOUSE
from housebook.audit.log.times import Calendar
from housebook.audit.verification.verdict import Verdict
from housebook.compliance.profile import Profile
from housebook.compliance.register.records import ProfileId
from housebook.engine.errors import Refusal
from housebook.floor.backup import backup_name, verified_copy
from housebook.floor.logging import logger
from housebook.server import check_runs
from housebook.server.check_jobs import ComplyRequest, VerifyRequest
from housebook.server.nightly import retention
from housebook.server.nightly.daily_reports import write_reports
from housebook.server.nightly.progress import Step
from housebook.server.nightly.settings import NightlySettings
from housebook.server.nightly.witnessed_logs import witnessed_logs

if TYPE_CHECKING:
    from housebook.server.service import Service

POLL_SECONDS = 20
RETRY_SECONDS = 15 * 60  # after a step that could not be done
OVERDUE_SECONDS = 2 * 3600

_DAY = timedelta(days=1)

Work = Callable[[date, date], Awaitable[str | None]]  # for a first and last day. Returns what it found wrong


class Nightly:
    def __init__(
        self, service: "Service", settings: NightlySettings, now: Callable[[], str] = times.now
    ) -> None:
        self._service, self.settings, self._now = service, settings, now
        self._nights = Calendar(service.calendar.zone.key, settings.at)
        self._progress, self._since = service.progress, now()
        register = service.checks.files.folder
        self.reports = settings.reports or register.with_name(register.name.replace("checks", "reports"))
        self.steps: dict[str, Work] = {
            "backup": self._back_up,
            "verification": self._verify,
            **{f"check of {ProfileId.of(it).label}": partial(self._check, it) for it in settings.profiles},
            "reports": self._report,
            "copy of the checks": self._copy_checks,
        }
        self._failed_at: dict[str, str] = {}  # in this process, so that a restart tries again at once

    @property
    def last_day(self) -> date:
        """The last gaming day that had ended when the work was last due."""
        due = self._nights.day_start(self._nights.gaming_day(self._now()))
        return self._service.calendar.gaming_day(due) - _DAY

    def is_before_founding(self, day: date) -> bool:
        """Such a day has nothing to check."""
        created = self._service.floor.state.created
        ended = self._service.calendar.day_start(day + _DAY)
        return bool(created and not created.follows and ended <= created.time)

    @property
    def _policy(self) -> str | None:
        return self._service.cosigner.policy.text if self._service.cosigner else None

    def due_at(self, day: date) -> str:
        """The first time of the work after that gaming day has ended."""
        ended = self._service.calendar.day_start(day + _DAY)
        night = self._nights.gaming_day(ended)
        return ended if self._nights.day_start(night) == ended else self._nights.day_start(night + _DAY)

    def first_day(self, name: str) -> date | None:
        """From which a step is still to be done, if it is."""
        last, step = self.last_day, self._progress.saved.steps.get(name)
        if step is None or step.first_day > last + _DAY:  # the clock was once ahead
            return last
        return step.first_day if step.first_day <= last else None

    def problem(self, name: str) -> str | None:
        step = self._progress.saved.steps.get(name)
        return step.problem if step else None

    def overdue_since(self, name: str) -> str | None:
        if (first := self.first_day(name)) is None:
            return None
        due = self.due_at(first) if name in self._progress.saved.steps else self._since
        return due if self._now() > times.later(due, OVERDUE_SECONDS) else None

    async def keep_running(self) -> None:
        if self._service.cosigner:  # or the first check would find no head cosigned
            await asyncio.sleep(POLL_SECONDS)
        while True:
            try:
                await self.run_what_is_due()
                await asyncio.to_thread(self._service.checks.flush)
            except Exception:  # it shares a group with the tables' clock, which must go on
                logger().error("fault", exception=traceback.format_exc())
            await asyncio.sleep(POLL_SECONDS)

    async def run_what_is_due(self) -> None:
        """A step that fails holds up no other."""
        for name, work in self.steps.items():
            first, failed = self.first_day(name), self._failed_at.get(name)
            if first and not (failed and failed <= self._now() < times.later(failed, RETRY_SECONDS)):
                await self._attempt(name, work, first, self.last_day)

    async def _attempt(self, name: str, work: Work, first: date, last: date) -> None:
        began = self._now()
        try:
            problem, first = await work(first, last), last + _DAY
        except Exception as error:
            if isinstance(error, Refusal) and error.code == "stopping":
                return
            if not isinstance(error, Refusal | OSError):
                logger().error("fault", exception=traceback.format_exc())
            problem, self._failed_at[name] = _sentence(error), began
        if problem:
            logger().error("nightly_failed", step=name, day=str(last), message=problem)
        else:
            logger().info("nightly_done", step=name, day=str(last))
        self._progress.saved.steps[name] = Step(first, began, problem)
        await asyncio.to_thread(self._progress.save)

    async def _back_up(self, _first: date, _last: date) -> None:
        service, saved = self._service, self._progress.saved
        try:
            await self._adopt(await service.backup())
            for log in await service.job(retention.logs_without_a_last_copy, service.path, saved.copies):
                await self._adopt(await service.job(_copy_of, log, service.backups))
        finally:  # after a failure too, so that keeping fewer makes room on a full disk
            if len(saved.copies) > self.settings.keep_backups:
                saved.copies = await service.job(
                    retention.remove_old,
                    service.path,
                    service.backups,
                    saved.copies,
                    self.settings.keep_backups,
                )

    async def _adopt(self, made: Verdict) -> None:
        copy = await self._service.job(
            retention.copy_at, Path(made.log or ""), made.origin or "", made.entries
        )
        self._progress.saved.copies.append(copy)
        await asyncio.to_thread(self._progress.save)

    async def _verify(self, _first: date, _last: date) -> None:
        """What it finds is in the register, which raises its own alert."""
        service, policy = self._service, self._policy
        witnessed = await service.job(witnessed_logs, service.path, policy) if policy else None
        earlier, runs = service.floor.state.earlier_logs, []
        if not (witnessed and witnessed.is_whole_chain):
            runs.append(await check_runs.verify(service, HOUSE, VerifyRequest(chain=True)))
        if witnessed:
            runs.append(
                await check_runs.verify(service, HOUSE, VerifyRequest(policy=policy), witnessed.paths)
            )
        found = {verdict.origin for run in runs for verdict in run.verdicts}
        self._progress.saved.logs_not_found = [origin for origin in earlier if origin not in found]

    async def _check(self, profile: Profile, first: date, last: date) -> None:
        if self.is_before_founding(last):
            return
        own, policy = None if profile.shipped else profile.text, self._policy
        asked = ComplyRequest(profile.name, str(first), str(last), own_profile=own, chain=True, policy=policy)
        if failure := (await check_runs.comply(self._service, HOUSE, asked)).no_pack:
            raise failure

    async def _report(self, first: date, last: date) -> str | None:
        service, damage = self._service, None
        for day in (first + _DAY * n for n in range((last - first).days + 1)):
            if found := await service.job(write_reports, service.path, day, self.reports):
                damage = f"Those of {day} met damage in the log. {found}"
        return damage

    async def _copy_checks(self, _first: date, _last: date) -> None:
        await asyncio.to_thread(self._service.checks.copy_to, self._service.backups)


def _copy_of(log: Path, folder: Path) -> Verdict:
    return verified_copy(log, backup_name(folder, log))


def _sentence(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'} could not be written: {error.strerror}."
    return error.message if isinstance(error, Refusal) else "A fault in Housebook. The service's log has it."
