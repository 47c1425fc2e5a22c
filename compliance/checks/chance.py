"""The statistical checks. Honest play is rejected now and then, so a rejection is only a warning.

A check fails past a far stricter level, and too small a sample is never a pass.
"""

from msgspec.structs import replace

from housebook.analysis.rng.battery import LEAST_ROUNDS, TESTS
from housebook.compliance.checks.case import Case, count, some
from housebook.compliance.monitor.alerts import judge
from housebook.compliance.profile import Demand
from housebook.compliance.reports.theory import theoretical_returns
from housebook.compliance.result import Answer, Return
from housebook.engine.rules import ShowdownRules


def _chances(demand: Demand) -> tuple[float, float]:
    """With which honest play gets a warning, and with which it fails."""
    return float(1 - demand.share("level")), 1 / demand.limits["fail_one_in"]


def _now_and_then(warn_chance: float) -> str:
    return f"Honest play does this in at most 1 check in {1 / warn_chance:,.0f}."


def shuffle(case: Case, demand: Demand) -> Answer:
    warn_chance, fail_chance = _chances(demand)
    verdict = case.play.battery.verdict(warn_chance)
    details = [
        f"{TESTS[test.name]}: p = {test.p_value:.3g}{', rejected' * (test.status == 'fail')}."
        for test in verdict.tests
        if test.p_value is not None
    ]
    rounds = count(verdict.rounds, "round")
    if verdict.impossible_rounds:
        return Answer("fail", f"The deck cannot have dealt {verdict.impossible_rounds:,} of the {rounds}.")
    if verdict.p_value is None:
        needed = f"{LEAST_ROUNDS:,}" if verdict.rounds < LEAST_ROUNDS else "more at one table, with one deck"
        return Answer(
            "warn", f"Too few rounds to judge: {verdict.rounds:,}, and the tests need {needed}.", details
        )
    tested = (
        f"{len(verdict.tests)} tests of the cards of {rounds}, judged together (p = {verdict.p_value:.3g})"
    )
    if verdict.p_value < fail_chance:
        evidence = f"{tested}, reject the shuffle past the level of 1 in {demand.limits['fail_one_in']:,}."
        return Answer("fail", evidence, details)
    if verdict.status == "fail":
        evidence = f"{tested}, reject the shuffle at {demand.limits['level']}. {_now_and_then(warn_chance)}"
        return Answer("warn", evidence, details)
    return Answer("pass", f"{tested}, pass at {demand.limits['level']}.", details)


def return_monitor(case: Case, demand: Demand) -> Answer:
    warn_chance, fail_chance = _chances(demand)
    least = demand.limits["least_rounds"]
    rows = judge(case.play.monitor, warn_chance, fail_chance, least)
    theory: dict[tuple[str, str], float] = {}
    for digest, rules in case.play.monitor.rules.items():
        for one in theoretical_returns(rules):
            theory.setdefault((digest, one.game), one.per_wagered)
    case.returns = [replace(row, theoretical=theory[row.rules_hash, row.game]) for row in rows]
    if not rows:
        played = [case.log.rules(digest) for _, digest, _ in case.play.rounds]
        if played and all(isinstance(rules, ShowdownRules) for rules in played):
            return Answer(
                "pass", "Only showdowns were played. The whole pot is paid out, as the replay checks."
            )
        return Answer("warn", "Too few rounds to judge: none was settled against the house in the period.")
    alerts = sorted((row for row in rows if row.status in ("high", "low")), key=lambda row: row.p_value)
    unjudged = [row for row in rows if row.status == "too_few"]
    details = some([_alert(row) for row in alerts]) + some(
        [
            f"{row.title}: too few rounds to judge, {row.rounds:,} of {least:,}."
            for row in unjudged
            if row.whole
        ]
    )
    judged = f"{count(len(rows) - len(unjudged), 'group')} by rules version, table and stake"
    if any(row.grave for row in alerts):
        level = f"1 in {demand.limits['fail_one_in']:,}"
        return Answer(
            "fail", f"The return is further from what was expected than the level of {level}.", details
        )
    if alerts:
        evidence = f"{len(alerts):,} of {judged} left the {demand.limits['level']} band."
        return Answer("warn", f"{evidence} {_now_and_then(warn_chance)}", details)
    if len(unjudged) == len(rows):
        most = max(row.rounds for row in rows)
        return Answer("warn", f"Too few rounds to judge: {most:,}, and a game needs {least:,}.", details)
    evidence = f"{judged}: the return of each is within its {demand.limits['level']} band."
    if unjudged:
        evidence += f" {count(len(unjudged), 'other has', 'others have')} too few rounds to judge."
    return Answer("warn" if any(row.whole for row in unjudged) else "pass", evidence, details)


def _alert(row: Return) -> str:
    actual, expected, low, high = (
        f"{amount / row.wagered:.2%}" for amount in (row.returned, row.expected, *row.band)
    )
    return (
        f"{row.title}, {row.part}: too {row.status}. Over {count(row.rounds, 'round')} it returned {actual} "
        f"per unit wagered, against {expected} expected and a band from {low} to {high}."
        + f" Without the round {row.furthest_round}, it is within the band."
        * row.one_round_explains
    )
