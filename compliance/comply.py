"""Checking a log against a profile."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import msgspec

from housebook.audit import times
from housebook.audit.access import writer_is_running
from housebook.audit.entries import AnyEntry
from housebook.audit.findings import Finding
from housebook.audit.log import Log, Row, read
from housebook.audit.notes import Verifier
from housebook.audit.times import Calendar
from housebook.audit.verification.verdict import Verdict
from housebook.audit.verification.verify import Progress, verify
from housebook.compliance.checks import CHECKS
from housebook.compliance.checks.case import Case
from housebook.compliance.play import Play, noting_failure
from housebook.compliance.profile import Demand, Profile
from housebook.compliance.result import Answer, Check, Compliance
from housebook.engine.errors import Damage, Refusal

_decode: Callable[[bytes], AnyEntry] = msgspec.json.Decoder(AnyEntry).decode


class Inquiry(NamedTuple):
    """What to check. The times are as a person typed them. The log's integrity is always checked whole."""

    profile: Profile
    start: str | None = None
    end: str | None = None
    day: str | None = None
    key: Verifier | None = None
    checkpoints: Sequence[str] = ()
    now: str | None = None


def comply(path: Path, inquiry: Inquiry, progress: Progress | None = None) -> Compliance:
    """Damage is a failed check. Only a bad period, or a file that `verify` refuses, is refused."""

    def job(log: Log | None, damage: Damage | None = None) -> Compliance:
        calendar = _calendar(log)
        period = calendar.period(inquiry.start, inquiry.end, inquiry.day)
        report = progress or (lambda done, total: None)
        verdict = verify(path, inquiry.key, inquiry.checkpoints, lambda done, total: report(done, 2 * total))
        if damage and verdict.ok:
            verdict = Verdict(log=str(path), findings=[Finding(damage.code, None, None, damage.message)])
        # `read` runs this again if the file changes, unless a writer is running, and that only appends.
        if log and verdict.ok and verdict.entries == log.head.size:
            log = _VerifiedLog(log.db)
        case = Case(log, verdict, period, inquiry.now or times.now(), writer_is_running(path), Play(calendar))
        size = verdict.entries
        return _checked(case, inquiry.profile, calendar, lambda seq: report(size + seq, 2 * size))

    try:
        return read(path, job)
    except Damage as damage:
        return job(None, damage)


class _VerifiedLog(Log):
    """`verify` has just proved every entry of this view, and proving each again would double the cost."""

    def proved(self, row: Row) -> AnyEntry:
        return _decode(row.text)


def _calendar(log: Log | None) -> Calendar:
    with suppress(Refusal, sqlite3.DatabaseError):
        return log.calendar if log else Calendar("UTC")
    return Calendar("UTC")


def _checked(case: Case, profile: Profile, calendar: Calendar, reached: Callable[[int], None]) -> Compliance:
    verified = case.verdict.ok
    if case.opened:
        case.play.gather(case.log, case.period, [demand.id for demand in profile.demands], verified, reached)
    checks = [Check(demand, _answer(case, demand)) for demand in profile.demands]
    operator, key, head, rules = None, None, None, {}
    # Of a damaged log, whatever can still be read. The checks have said what cannot.
    with noting_failure(verified, lambda _: None):
        key = str(case.log.verifier)
        head = case.log.note
        operator = case.log.created.operator
        rules = {digest: case.log.rules(digest) for digest in case.rules_hashes}
    return Compliance(
        profile=profile,
        verdict=case.verdict,
        operator=operator,
        key=key,
        head=head,
        timezone=calendar.zone.key,
        period=case.period,
        made=case.now,
        version=version("housebook"),
        rounds=case.play.rounds.total(),
        rules=rules,
        checks=checks,
        returns=case.returns,
    )


def _answer(case: Case, demand: Demand) -> Answer:
    if demand.how:
        return Answer("manual", demand.how)
    failures = case.play.failures
    if case.opened is None and demand.id != "integrity":
        failures[demand.id] = "The log cannot be opened."
    if demand.id not in failures:
        with noting_failure(case.verdict.ok, lambda why: failures.update({demand.id: why})):
            answer = CHECKS[demand.id](case, demand)
            if answer.status == "pass" and not case.verdict.ok:
                evidence = f"The log does not verify, so this cannot be relied on. {answer.evidence}"
                return Answer("warn", evidence, answer.details)
            return answer
    return Answer("fail", f"This check could not run. {failures[demand.id]}")
