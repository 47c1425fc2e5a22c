"""The statistical checks. Honest play is rejected now and then, so a rejection is only a warning.

A check fails past a far stricter level, and too small a sample is never a pass.
"""

from msgspec.structs import replace

from housebook.analysis.rng.battery import LEAST_ROUNDS, TESTS
from housebook.compliance.checks.context import CheckContext
from housebook.compliance.monitor.alerts import judge
from housebook.compliance.profile import Requirement
from housebook.compliance.result import CheckResult, Return, not_measured, some
from housebook.engine.rules import Rules
from housebook.games.returns import theoretical_returns
from housebook.games.table import game_of, maths_of
from housebook.language.plurals import counted

_NO_SPREAD = 0.5  # a standard deviation, in the currency's smallest unit, below which luck played no part


def _now_and_then(warn_chance: float) -> str:
    return f"Honest play does this in at most 1 check in {1 / warn_chance:,.0f}."


def shuffle(context: CheckContext, requirement: Requirement) -> CheckResult:
    warn_chance, fail_chance = requirement.chances()
    verdict = context.stats.battery.verdict(warn_chance)
    details = [
        f"{TESTS[test.name]}: p = {test.p_value:.3g}{', rejected' * (test.status == 'fail')}."
        for test in verdict.tests
        if test.p_value is not None
    ]
    rounds = counted(verdict.rounds, "round")
    if verdict.impossible_rounds:
        return CheckResult(
            "fail", f"The deck cannot have dealt {verdict.impossible_rounds:,} of the {rounds}."
        )
    if verdict.p_value is None:
        needed = f"{LEAST_ROUNDS:,}" if verdict.rounds < LEAST_ROUNDS else "more at one table, with one deck"
        return not_measured(f"Too few rounds to judge: {verdict.rounds:,}, and the tests need {needed}.")
    tested = (
        f"{len(verdict.tests)} tests of the cards of {rounds}, judged together (p = {verdict.p_value:.3g})"
    )
    if verdict.p_value < fail_chance:
        evidence = (
            f"{tested}, reject the shuffle past the level of 1 in {requirement.limits['fail_one_in']:,}."
        )
        return CheckResult("fail", evidence, details)
    if verdict.status == "fail":
        evidence = (
            f"{tested}, reject the shuffle at {requirement.limits['level']}. {_now_and_then(warn_chance)}"
        )
        return CheckResult("warn", evidence, details)
    return CheckResult("pass", f"{tested}, pass at {requirement.limits['level']}.", details)


def return_monitor(context: CheckContext, requirement: Requirement) -> CheckResult:
    warn_chance, fail_chance = requirement.chances()
    rows = judge(context.stats.monitor, warn_chance, fail_chance, requirement.limits["least_rounds"])
    theory: dict[tuple[str, str], float | None] = {}
    for digest, rules in context.stats.monitor.rules.items():
        for one in theoretical_returns(rules):
            theory.setdefault((digest, one.wager), one.per_wagered)
    context.returns = [replace(row, theoretical=theory[row.rules_hash, row.wager]) for row in rows]
    played = {digest: context.rules(digest) for _, digest, _ in context.stats.rounds}
    result = _judged(requirement, rows, list(played.values()))
    unanalysed = [
        f"{context.named(digest)}: not analysed."
        for digest, rules in played.items()
        if not (maths_of(rules) or game_of(rules).pays_whole_pot)
    ]
    if unseen := sorted(context.stats.monitor.unseen):
        why = "is not judged, since some seats that made it folded cards that nobody saw"
        result = replace(
            result,
            details=[*some([f"{context.named(it)}: {name} {why}." for it, name in unseen]), *result.details],
        )
        if result.status == "pass":
            result = not_measured(
                f"A side bet at a table dealt by hand could not be judged. {result.evidence}", result.details
            )
            result = replace(result, next_step="Have the table record the cards of seats that fold.")
    if not unanalysed:
        return result
    evidence = "A game that was played is not analysed, so its return was not judged."
    details = [*some(unanalysed), *result.details]
    if rows:
        evidence += f" {result.evidence}"
    if result.measured and result.status != "pass":
        return replace(result, evidence=evidence, details=details)
    return replace(not_measured(evidence, details), next_step="Have a lab analyse that game.")


def _judged(requirement: Requirement, rows: list[Return], played: list[Rules]) -> CheckResult:
    warn_chance, least = requirement.chances()[0], requirement.limits["least_rounds"]
    if not rows:
        if played and all(game_of(rules).pays_whole_pot for rules in played):
            return CheckResult(
                "pass", "Only showdowns were played. The whole pot is paid out, as the replay checks."
            )
        return not_measured("Too few rounds to judge: none was settled against the house in the period.")
    alerts = sorted((row for row in rows if row.status in ("high", "low")), key=lambda row: row.p_value)
    unjudged = [row for row in rows if row.status == "too_few"]
    details = some([_alert(row) for row in alerts]) + some(
        [
            f"{row.title}: too few rounds to judge, {row.rounds:,} of {least:,}."
            for row in unjudged
            if row.whole
        ]
    )
    judged = f"{counted(len(rows) - len(unjudged), 'group')} by rules version, table and stake"
    if any(row.grave for row in alerts):
        level = f"1 in {requirement.limits['fail_one_in']:,}"
        return CheckResult(
            "fail", f"The return is further from what was expected than the level of {level}.", details
        )
    if alerts:
        evidence = f"{len(alerts):,} of {judged} left the {requirement.limits['level']} band."
        return CheckResult("warn", f"{evidence} {_now_and_then(warn_chance)}", details)
    if len(unjudged) == len(rows):
        most = max(row.rounds for row in rows)
        return not_measured(f"Too few rounds to judge: {most:,}, and a game needs {least:,}.", details)
    if short := sum(row.whole for row in unjudged):
        wagers = f"{short:,} of the {sum(row.whole for row in rows):,} games and side bets that were played"
        return not_measured(f"Too few rounds to judge {wagers}. The others raised no alert.", details)
    if certain := [row for row in rows if row.whole and row.standard_deviation < _NO_SPREAD]:
        details += some([f"{row.title}: no card after the last decision could change it." for row in certain])
        evidence = "A game left nothing to chance, so its return says nothing of the deal."
        return replace(not_measured(evidence, details), next_step="Rely on the test of the shuffle for it.")
    evidence = f"{judged}: the return of each is within its {requirement.limits['level']} band."
    if unjudged:
        evidence += f" {counted(len(unjudged), 'other has', 'others have')} too few rounds to judge."
    return CheckResult("pass", evidence, details)


def _alert(row: Return) -> str:
    actual, expected, low, high = (
        f"{amount / row.wagered:.2%}" for amount in (row.returned, row.expected, *row.band)
    )
    return (
        f"{row.title}, {row.part}: too {row.status}. "
        f"Over {counted(row.rounds, 'round')} it returned {actual} "
        f"per unit wagered, against {expected} expected and a band from {low} to {high}."
        + f" Without the round {row.furthest_round}, it is within the band."
        * row.one_round_explains
    )
