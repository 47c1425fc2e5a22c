"""Checking a log against a profile."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from housebook.audit.log import times
from housebook.audit.log.access import writer_is_running
from housebook.audit.log.findings import Finding
from housebook.audit.log.notes import Verifier
from housebook.audit.log.reader import Log, read
from housebook.audit.log.times import Calendar
from housebook.audit.verification.verdict import Verdict
from housebook.audit.verification.verify import Progress, verify, verify_open
from housebook.audit.verification.witnessing import Witnessing
from housebook.compliance.checks import CHECKS
from housebook.compliance.checks.context import CheckContext
from housebook.compliance.next_steps import next_step
from housebook.compliance.period_stats import PeriodStats, noting_failure
from housebook.compliance.profile import Profile, Requirement
from housebook.compliance.result import Check, CheckResult, Compliance, on_unverified_log
from housebook.engine.errors import Damage, Refusal, message_of
from housebook.engine.hints import Hinted
from housebook.reports.period import VerifiedLog


class ComplyOptions(NamedTuple):
    """What to check. The times are as a person typed them. The log's integrity is always checked whole."""

    profile: Profile
    start: str | None = None
    end: str | None = None
    day: str | None = None
    key: Verifier | None = None
    checkpoints: Sequence[str] = ()
    now: str | None = None
    witnessing: Witnessing | None = None


def comply(path: Path, options: ComplyOptions, progress: Progress | None = None) -> Compliance:
    """Damage is a failed check. Only a bad period, or a file that `verify` refuses, is refused."""

    def job(log: Log | None, damage: Damage | None = None) -> Compliance:
        calendar = _calendar(log)
        period = calendar.period(options.start, options.end, options.day)
        report = progress or (lambda done, total: None)
        asked = path, options.key, options.checkpoints, lambda done, total: report(done, 2 * total)
        verdict = verify_open(log, *asked, options.witnessing) if log else verify(*asked, options.witnessing)
        if damage and verdict.ok:
            verdict = Verdict(log=str(path), findings=[Finding(damage.code, None, None, message_of(damage))])
        if log and verdict.ok:
            log = VerifiedLog(log.db)
        context = CheckContext(
            log, verdict, period, options.now or times.now(), writer_is_running(path), PeriodStats(calendar)
        )
        size = verdict.entries
        return _checked(context, options.profile, calendar, lambda seq: report(size + seq, 2 * size))

    try:
        return read(path, job)
    except Damage as damage:
        return job(None, damage)


def _calendar(log: Log | None) -> Calendar:
    with suppress(Refusal, sqlite3.DatabaseError):
        return log.calendar if log else Calendar("UTC")
    return Calendar("UTC")


def _checked(
    context: CheckContext, profile: Profile, calendar: Calendar, reached: Callable[[int], None]
) -> Compliance:
    verified = context.verdict.ok
    if context.opened:
        context.stats.gather(
            context.log,
            context.period,
            [requirement.id for requirement in profile.requirements],
            verified,
            reached,
        )
    checks = [Check(requirement, _answer(context, requirement)) for requirement in profile.requirements]
    operator, key, head, rules = None, None, None, {}
    # Of a damaged log, whatever can still be read. The checks have said what cannot.
    with noting_failure(verified, lambda _: None):
        key = str(context.log.verifier)
        head = context.log.note
        operator = context.log.created.operator
        rules = {digest: context.log.rules(digest) for digest in context.rules_hashes}
    return Compliance(
        profile=profile,
        verdict=context.verdict,
        operator=operator,
        key=key,
        head=head,
        timezone=calendar.zone.key,
        period=context.period,
        made=context.now,
        version=version("housebook"),
        rounds=context.stats.rounds.total(),
        rules=rules,
        checks=checks,
        returns=context.returns,
    )


def _answer(context: CheckContext, requirement: Requirement) -> CheckResult:
    if requirement.how:
        return CheckResult("manual", requirement.how)
    failures = context.stats.failures
    if context.opened is None and requirement.id != "integrity":
        failures[requirement.id] = "The log cannot be opened."
    if requirement.id not in failures:
        with noting_failure(context.verdict.ok, lambda why: failures.update({requirement.id: why})):
            answer = CHECKS[requirement.id](context, requirement)
            answer = replace(answer, next_step=answer.next_step or next_step(requirement.id, answer))
            return answer if context.verdict.ok else on_unverified_log(answer)
    evidence = Hinted("This check could not run. ", failures[requirement.id])
    return CheckResult("fail", evidence, measured=False, next_step="Check again once the log verifies.")
