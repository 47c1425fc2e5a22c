"""Checks of who signed in, and of which code wrote the log."""

from collections import Counter
from collections.abc import Iterator

from housebook.audit.log.entries import HOUSE, FactorReset, LockedOut, LogUpgraded, ReleaseStarted, SignedIn
from housebook.compliance.checks.context import CheckContext
from housebook.compliance.profile import Requirement
from housebook.compliance.result import CheckResult, not_measured, some
from housebook.engine.hints import Hint, Hinted
from housebook.language.plurals import counted

_LAST_OF_THE_OPENING = 2  # a log that is born in a newer layout says so by this entry


def _unrecorded(context: CheckContext, what: str) -> CheckResult | None:
    """Unless each log had the newer layout for all of its part of the period."""
    for log in context.logs:
        upgraded = next(log.events(LogUpgraded), None)
        if upgraded is None:
            return not_measured(Hinted(f"A log in layout 1 does not record {what}. ", Hint.UPGRADE_LOG))
        if upgraded.seq > _LAST_OF_THE_OPENING and context.period.bounds[0] < upgraded.time:
            since = log.calendar.shown(upgraded.time)
            return not_measured(f"The log records {what} only since {since}. Check a period after that.")
    return None


def _releases_in_period(context: CheckContext) -> Iterator[ReleaseStarted]:
    """Each whose entries reach into the period."""
    start, end = context.period.bounds
    for log in context.logs:
        found = list(log.events(ReleaseStarted))
        for it, until in zip(found, [*(later.seq for later in found[1:]), log.head.size], strict=False):
            if it.time < end and log.entry(until - 1).time >= start:
                yield it


def releases(context: CheckContext, requirement: Requirement) -> CheckResult:
    if unrecorded := _unrecorded(context, "its releases"):
        return unrecorded
    if not (found := list(_releases_in_period(context))):
        return not_measured("Nothing to judge: nothing was written in the period.")
    shown, listed = context.log.calendar.shown, {it.lower() for it in requirement.limits.get("digests", ())}
    used = {it.release for it in found}
    others = [it for it in found if listed and it.release.digest not in listed]
    details = some(
        [f"{it.release.version}, {it.release.digest}, from {shown(it.time)}." for it in others or found]
    )
    details.append("Each is the writer's own account of its code. `housebook digest` reads the files.")
    if others:
        return CheckResult("fail", "The log was written by code that the profile does not list.", details)
    if listed:
        return CheckResult("pass", f"{counted(len(used), 'release')} wrote. The profile lists each.", details)
    if len(used) > 1:
        return CheckResult("warn", f"The code changed: {len(used):,} releases wrote in the period.", details)
    return CheckResult("pass", "One release wrote all of the period. The profile lists no digests.", details)


def sign_ins(context: CheckContext, requirement: Requirement) -> CheckResult:
    if unrecorded := _unrecorded(context, "sign-ins"):
        return unrecorded
    signed, bare, locked, doubts = 0, Counter[str](), Counter[str](), list[str]()
    for log in context.logs:
        for it in log.events(SignedIn, LockedOut, FactorReset, period=context.period):
            if isinstance(it, FactorReset):
                by = "with the log's key, and no sign-in" if it.by == HOUSE else f"by {it.by}"
                doubts.append(
                    f"The second factor of {it.user} was reset {by}, at {log.calendar.shown(it.time)}."
                )
            elif isinstance(it, SignedIn):
                signed += 1
                bare += Counter({it.user: it.factor is None})
                locked += Counter({it.user: it.unlisted})
            elif isinstance(it, LockedOut):
                locked[it.user] += 1 + it.unlisted
    doubts += [f"{user} was locked out {counted(times, 'time')}." for user, times in locked.most_common()]
    if not (signed or doubts or context.played):
        return not_measured("Nothing to judge: nobody signed in, and no round ended, in the period.")
    evidence = (
        f"{counted(signed, 'sign-in')}, {bare.total():,} of them with a password alone, "
        f"and {counted(locked.total(), 'lock-out')}."
    )
    alone = some([f"{user}: {times:,} with a password alone." for user, times in bare.most_common()])
    return CheckResult("warn" if doubts else "pass", evidence, [*some(doubts), *alone])
