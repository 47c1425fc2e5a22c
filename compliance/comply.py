"""Checking a log, or a chain of logs, against a profile."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from housebook.audit.chain.reader import Chain, Logs, as_logs, read_chain
from housebook.audit.log import times
from housebook.audit.log.access import writer_is_running
from housebook.audit.log.findings import Finding
from housebook.audit.log.notes import Verifier
from housebook.audit.log.reader import Log
from housebook.audit.log.times import Calendar
from housebook.audit.verification.verdict import Verdict
from housebook.audit.verification.verify import Progress, verify_logs
from housebook.audit.verification.witnessing import Witnessing
from housebook.compliance.chain_verdicts import links_to_verify
from housebook.compliance.checks import CHECKS, UNLISTED
from housebook.compliance.checks.context import CheckContext
from housebook.compliance.next_steps import next_step
from housebook.compliance.period_stats import PeriodStats, noting_failure
from housebook.compliance.profile import Profile, Requirement
from housebook.compliance.result import Check, CheckResult, Compliance, on_unverified_log
from housebook.engine.errors import Damage, Refusal, message_of
from housebook.engine.hints import Hinted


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


_CHECKS = CHECKS | {id: it.judge for id, it in UNLISTED.items()}


def comply(logs: Logs | Path, options: ComplyOptions, progress: Progress | None = None) -> Compliance:
    """Damage is a failed check. Refused are a bad period, logs of no one chain, and what `verify` refuses."""
    given, now = as_logs(logs).paths, options.now or times.now()
    report, keys = progress or (lambda done, total: None), [options.key] if options.key else []

    def verified(paths: Sequence[Path], opened: dict[Path, Log] | None = None) -> list[Verdict]:
        def advance(done: int, total: int) -> None:
            report(done, 2 * total)

        return verify_logs(
            paths, keys, options.checkpoints, advance, witnessing=options.witnessing, opened=opened
        )

    def job(chain: Chain) -> Compliance:
        chain = chain.narrowed()
        calendar = _calendar(chain)
        period = calendar.period(options.start, options.end, options.day)
        anchored = [*(key.name for key in keys), *(it.partition("\n")[0] for it in options.checkpoints)]
        links = links_to_verify(chain, period, given, anchored)
        verdicts = verified([link.path for link in links], {link.path: link.log for link in links})
        if chain.damaged:
            verdicts.append(Verdict(log=None, findings=chain.damaged))
        running = writer_is_running(chain.newest.path)
        return checked(CheckContext(chain, links, verdicts, period, now, running, PeriodStats(calendar)))

    def checked(context: CheckContext) -> Compliance:
        size = sum(verdict.entries for verdict in context.verdicts)
        return _checked(context, options.profile, lambda done: report(size + done, 2 * size))

    try:
        return read_chain(logs, job, now)
    except Damage as damage:
        verdicts, calendar = verified(given), Calendar("UTC")
        if all(verdict.ok for verdict in verdicts):
            found = [Finding(damage.code, None, None, message_of(damage))]
            verdicts = [Verdict(log=str(given[0]), findings=found)]
        period = calendar.period(options.start, options.end, options.day)
        return checked(CheckContext(None, [], verdicts, period, now, False, PeriodStats(calendar)))


def _calendar(chain: Chain) -> Calendar:
    if chain.alone:
        _ = chain.newest.log  # a file that is no log is refused, and one that cannot be opened is damage
    with suppress(Refusal, sqlite3.DatabaseError):
        return chain.calendar
    return Calendar("UTC")


def _checked(context: CheckContext, profile: Profile, reached: Callable[[int], None]) -> Compliance:
    verified = context.verdict.ok
    if context.opened:
        wanted = [requirement.id for requirement in profile.requirements]
        context.stats.gather(context.parts, context.period, context.now, wanted, verified, reached)
    automatic, manual = (
        [it for it in profile.requirements if (it.how is None) == kind] for kind in (True, False)
    )
    unlisted = [
        Requirement(id=id, title=it.title, clause="Part of every profile", mark="own")
        for id, it in UNLISTED.items()
        if it.applies(context.stats)
    ]
    requirements = [*automatic, *unlisted, *manual]
    checks = [Check(requirement, _answer(context, requirement)) for requirement in requirements]
    operator, key, head, rules = None, None, None, {}
    gaps = []
    # Of a damaged log, whatever can still be read. The checks have said what cannot.
    with noting_failure(verified, lambda _: None):
        newest = context.newest_verified
        key, head = str(newest.verifier), newest.note
        operator = newest.created.operator
        rules = {digest: context.rules(digest) for digest in context.rules_hashes}
    with noting_failure(verified, lambda _: None):
        gaps = context.gaps
    is_chain = context.opened is not None and not context.opened.alone
    return Compliance(
        profile=profile,
        verdict=context.verdict,
        operator=operator,
        key=key,
        head=head,
        timezone=context.stats.calendar.zone.key,
        period=context.period,
        made=context.now,
        version=version("housebook"),
        rounds=context.stats.rounds.total(),
        rules=rules,
        checks=checks,
        returns=context.returns,
        gaps=gaps,
        verdicts=context.verdicts if is_chain else [],
    )


def _answer(context: CheckContext, requirement: Requirement) -> CheckResult:
    if requirement.how:
        return CheckResult("manual", requirement.how)
    failures = context.stats.failures
    if context.opened is None and requirement.id != "integrity":
        failures[requirement.id] = "The log cannot be opened."
    if requirement.id not in failures:
        with noting_failure(context.verdict.ok, lambda why: failures.update({requirement.id: why})):
            answer = _CHECKS[requirement.id](context, requirement)
            answer = replace(answer, next_step=answer.next_step or next_step(requirement.id, answer))
            return answer if context.verdict.ok else on_unverified_log(answer)
    evidence = Hinted("This check could not run. ", failures[requirement.id])
    return CheckResult("fail", evidence, measured=False, next_step="Check again once the log verifies.")
