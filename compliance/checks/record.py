"""Checks that the record is whole, and that nothing in it is out of the ordinary."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date

from housebook.audit.controls import snapshots
from housebook.audit.controls.meters import currencies_of, held
from housebook.audit.controls.state import State, meter_key
from housebook.audit.disputes.left_open import LeftOpen, unsettled
from housebook.audit.log import times
from housebook.audit.log.entries import ShiftStarted
from housebook.audit.log.findings import in_log
from housebook.compliance.checks.context import CheckContext
from housebook.compliance.meters import account_lines
from housebook.compliance.profile import Requirement
from housebook.compliance.result import CheckResult, Status, gravest, not_measured, some
from housebook.engine.hints import Hint, Hinted
from housebook.engine.money import Currency
from housebook.language.plurals import counted

_NO_PLAY = "Nothing to judge: no round ended in the period."
_READ_THE_CHAIN = "Check again with the option `chain`, which reads the casino's other logs too."
_WITNESS_DOUBTS = ("witnessed_long_ago", "handover_not_witnessed", "no_witness_asked")


def integrity(context: CheckContext, requirement: Requirement) -> CheckResult:
    verdict = context.verdict
    if not verdict.ok:
        return CheckResult(
            "fail", Hinted("The log does not verify. ", Hint.VERIFY_LISTS_FINDINGS), context.found()
        )
    doubts, notes = list(_play_elsewhere(context)), list[str]()
    for link, own in zip(context.verified, context.verdicts, strict=False):
        for warning in own.warnings:
            # What happened once must not spoil the check of every later day.
            happened = warning.code in ("clock_stepped_back", "gap") and link.log.entry(warning.seq or 0).time
            said = warning if context.chain.alone else in_log(link.origin, warning)
            is_doubt = warning.code in _WITNESS_DOUBTS or (happened and context.period.holds(happened))
            (doubts if is_doubt else notes).append(said.message)
    logs, entries = len(context.verified), sum(own.entries for own in context.verdicts)
    several = "Both logs" if logs == 2 else f"All {logs} logs"
    whole = "The whole log is as it was signed" if logs == 1 else f"{several} are as they were signed"
    evidence = (
        f"{whole}: {counted(entries, 'entry', 'entries')} and "
        f"{counted(verdict.rounds, 'round')}. Every round that has ended replays exactly."
    )
    anchors = [
        "The key is the one that was given."
        if verdict.key_checked
        else Hinted("No verifier key from elsewhere was given", Hint.KEY_OPTION, "."),
        f"The witnesses' quorum covers {verdict.witnessed_entries:,} of the entries."
        if verdict.witnessed_at
        else f"A checkpoint covers {verdict.checkpoint_entries:,} of the entries."
        if verdict.checkpoint_entries
        else Hinted(
            "No checkpoint from elsewhere was given",
            Hint.CHECKPOINT_OPTION,
            ", so a tail cut off would not show.",
        ),
    ]
    if not verdict.anchored:
        evidence += " With no key or checkpoint from elsewhere, it is only consistent with itself."
    if verdict.recorded_rounds:
        by_hand = counted(verdict.recorded_rounds, "round")
        anchors.append(f"For the {by_hand} dealt by hand, the payout is proved and the shuffle is not.")
    if verdict.unrevealed_rounds:
        anchors.append(f"The shift key of {counted(verdict.unrevealed_rounds, 'round')} is not yet revealed.")
    if doubts:  # Floor shows the evidence alone, which must say what the warning is for
        evidence = Hinted(doubts[0], " ", evidence)
    details = [*some(doubts), *anchors, *some(notes)]
    step = _READ_THE_CHAIN if context.chain.alone and context.gaps else ""
    return CheckResult("warn" if doubts else "pass", evidence, details, next_step=step)


def _play_elsewhere(context: CheckContext) -> Iterator[str]:
    chain, (start, end), first = context.chain, context.period, context.logs[0].created
    yield from (gap.message for gap in context.gaps)
    if not first.follows and end and end <= first.time:
        yield f"The period ends before this log begins, at {chain.calendar.shown(first.time)}."
    if start and start > context.now:
        yield "The period has not begun."


def live_log(context: CheckContext, requirement: Requirement) -> CheckResult:
    created = context.logs[0].created
    if all(log.created.mode == "live" for log in context.logs):
        return CheckResult("pass", f"Created as a live log on {context.log.calendar.shown(created.time)}.")
    return CheckResult(
        "fail", "This is a test log. It allows chosen seeds, automatic players and unapproved rules."
    )


def jackpot(context: CheckContext, requirement: Requirement) -> CheckResult:
    accounts = context.stats.meters.accounts
    details, faults = [], context.found("meter_mismatch")
    for (name, currency), account in accounts.items():
        details += account_lines(name, currency, account)
        if account.faults:
            faults.append(
                f"{name}, in {currency.code}, is out of balance in {counted(account.faults, 'round')}, "
                f"first in {', '.join(account.faulty_rounds)}."
            )
    faults += _mixed_decimals(accounts)
    if faults:
        return CheckResult(
            "fail", "A meter does not agree with the stakes and the prizes.", [*faults, *details]
        )
    if stranded := _stranded(context.stats.state):
        evidence = f"{counted(len(stranded), 'meter holds', 'meters hold')} money that no player can win."
        return CheckResult("warn", evidence, [*some(stranded), *details])
    if accounts:
        return CheckResult("pass", "Every meter balances to the unit, round by round.", details)
    if not context.played:
        return not_measured(_NO_PLAY)
    rounds = counted(context.stats.rounds.total(), "round")
    return CheckResult("pass", f"No jackpot bet was made in the period's {rounds}, so no meter moved.")


def _mixed_decimals(meters: Iterable[tuple[str, Currency]]) -> list[str]:
    decimals = defaultdict(list)
    for name, currency in meters:
        decimals[name, currency.code].append(currency.decimals)
    return [
        f"{name}, in {code}, was counted with {min(used)} and with {max(used)} decimals."
        for (name, code), used in decimals.items()
        if len(used) > 1
    ]


def _stranded(state: State) -> list[str]:
    """Meters whose tables are all closed, or have other rules now."""
    in_force = [state.rules.get(it.tenure.rules) for it in state.tables.values() if it.status != "closed"]
    fed = {meter_key(rules) for rules in in_force if rules}
    currencies = currencies_of(state)
    lines = []
    for key, meter in sorted(state.meters.items()):
        if held(meter) and key not in fed:
            name, amount = key.partition("/")[0], currencies[key].labelled(held(meter))
            lines.append(f"{name} holds {amount}, and no table offers it.")
    return lines


def open_rounds(context: CheckContext, requirement: Requirement) -> CheckResult:
    """Those begun before the period's end and still open now. One that has since ended was not left."""
    log, end = context.chain.newest.log, context.period.bounds[1]
    none_open = (
        context.verdict.ok and not context.verdict.open_rounds and context.chain.newest in context.verified
    )
    still_open = [] if none_open else list(snapshots.current(log).state.open_rounds.values())
    statuses: list[Status] = []
    details = []
    for started in [round.started for round in still_open if round.started.time < end]:
        minutes = max(0, times.milliseconds(context.now) - times.milliseconds(started.time)) / 60_000
        late = minutes > requirement.limits["warn_minutes"] or not context.writer_running
        statuses.append(
            "fail" if minutes > requirement.limits["fail_minutes"] else "warn" if late else "pass"
        )
        details.append(
            f"{started.round} has been open for {counted(int(minutes), 'minute')}, since "
            f"{log.calendar.shown(started.time)}{', and nothing is dealing' * (not context.writer_running)}."
        )
    for it in _left_at_restores(context):
        statuses.append("warn")
        details.append(f"{it.name} was left open in {it.origin}, and no adjustment settles it.")
    if left := len(statuses) - statuses.count("pass"):
        evidence = f"{counted(left, 'round is', 'rounds are')} left open."
        return CheckResult(gravest(*statuses), evidence, some(details))
    if not (statuses or context.played):
        return not_measured(_NO_PLAY)
    in_play = f" {counted(len(statuses), 'round is', 'rounds are')} in play." if statuses else ""
    return CheckResult("pass", f"No round is left open.{in_play}", some(details))


def _left_at_restores(context: CheckContext) -> Iterator[LeftOpen]:
    chain, end = context.chain, context.period.bounds[1]
    links = [*context.links, *chain.after(context.links[-1])[:1]]
    begun = (link for link in links if not chain.alone or link.log.created.time < end)
    return (it for it in unsettled(chain, begun) if it.started.time < end)


def voids(context: CheckContext, requirement: Requirement) -> CheckResult:
    """Each table is judged, and each of its gaming days, so that busy ones cannot hide a run of voids."""
    if not context.played:
        return not_measured(_NO_PLAY)
    rounds, voided, orderers = Counter[str](), Counter[str](), Counter[str]()
    for (table, _, _), number in context.stats.rounds.items():
        rounds[table] += number
    daily = Counter[tuple[str, date]]()
    for (table, day, user), number in context.stats.voids.items():
        voided[table] += number
        daily[table, day] += number
        orderers[user] += number

    def judged(voids: int, of: int) -> Status:
        levels: tuple[Status, ...] = ("fail", "warn")
        for level in levels:
            if (
                voids >= requirement.limits[f"{level}_count"]
                and voids > requirement.share(f"{level}_share") * of
            ):
                return level
        return "pass"

    def told(voids: int, of: int) -> str:
        return f"{voids:,} of {counted(of, 'round')} voided" + (f" ({voids / of:.2%})" if voids else "")

    statuses = {table: judged(number, rounds[table]) for table, number in voided.most_common()}
    status = gravest(judged(voided.total(), rounds.total()), *statuses.values())
    runs = []
    for (table, day), number in daily.most_common():
        of = context.stats.days[table, day]
        if of < rounds[table] and (run := judged(number, of)) != "pass":
            status = gravest(status, run)
            runs.append(f"Table {table} on {day}: {told(number, of)}, which is unusual.")
    details = some(runs) + some(
        [
            f"Table {table}: {told(voided[table], rounds[table])}"
            + ("." if statuses[table] == "pass" else ", which is unusual.")
            for table in sorted(statuses, key=lambda table: statuses[table] == "pass")
        ]
    )
    details += some([f"{user} ordered {counted(number, 'void')}." for user, number in orderers.most_common()])
    evidence = f"{told(voided.total(), rounds.total())}."
    return CheckResult(
        status, evidence if status == "pass" else Hinted(evidence, " ", Hint.REPORT_VOIDS), details
    )


def shift_restarts(context: CheckContext, requirement: Requirement) -> CheckResult:
    """Whoever holds the key file can see a shift's deals ahead, and could restart until they like them."""
    shifts = (shift for log in context.logs for shift in log.events(ShiftStarted, period=context.period))
    days = Counter(context.log.calendar.gaming_day(shift.time) for shift in shifts)
    if not days:
        return (
            CheckResult("pass", "No shift began in the period.") if context.played else not_measured(_NO_PLAY)
        )
    busiest, most = days.most_common(1)[0]
    limit = requirement.limits["warn_per_day"]
    return CheckResult(
        "fail" if most > requirement.limits["fail_per_day"] else "warn" if most > limit else "pass",
        f"{counted(days.total(), 'shift')} began on {counted(len(days), 'gaming day')}. "
        f"The most in one day was {most:,}, on {busiest}.",
        some([f"{day}: {counted(number, 'shift')}." for day, number in days.most_common() if number > limit]),
    )
