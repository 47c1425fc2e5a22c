"""The verdict on a shuffle, as JSON and in words."""

from collections.abc import Mapping
from typing import Any

from housebook.analysis.rng.battery import LEAST_ROUNDS, TESTS, Verdict
from housebook.language.plurals import counted

HEADINGS = ("Test", "Looks at", "p-value", "Result")


def verdict_json(verdict: Verdict) -> dict[str, Any]:
    return {
        "ok": verdict.status == "pass",
        "status": verdict.status,
        "level": 1 - verdict.significance,
        "p_value": verdict.p_value,
        "rounds": verdict.rounds,
        "cards": verdict.cards,
        "impossible_rounds": verdict.impossible_rounds,
        "tests": [
            {"name": test.name, "status": test.status, "p_value": test.p_value} for test in verdict.tests
        ],
    }


def rows(verdict: Verdict, tests: Mapping[str, str] = TESTS) -> list[tuple[str, str, str, str]]:
    return [
        (test.name, tests[test.name], _chance(test.p_value), test.status.replace("_", " "))
        for test in verdict.tests
    ]


def summary(verdict: Verdict) -> str:
    rounds = counted(verdict.rounds, "round")
    if verdict.impossible_rounds:
        return (
            f"Failed: the deck cannot have dealt the cards of {verdict.impossible_rounds:,} of {rounds}. "
            "Run `housebook verify`."
        )
    if verdict.status == "too_small":
        if verdict.rounds < LEAST_ROUNDS:
            return f"Too small a sample: {rounds}, and the tests need {LEAST_ROUNDS:,}. This is not a pass."
        return f"Too small a sample: {rounds}, with too few at any one table or deck. This is not a pass."
    judged = (
        f"at the {100 * (1 - verdict.significance):.6g}% level: {len(verdict.tests)} tests judged together "
        f"on {rounds} ({verdict.cards:,} cards), p-value {_chance(verdict.p_value)}."
    )
    if verdict.status == "pass":
        return f"Passed {judged}"
    return f"Failed {judged} A fair shuffle fails at most 1 sample in {1 / verdict.significance:,.0f}."


def left_out(tables_by_hand: Mapping[str, int]) -> tuple[str, ...]:
    return tuple(
        f"Left out: {counted(rounds, 'round')} dealt by hand at {table}. Test those with --table {table}."
        for table, rounds in sorted(tables_by_hand.items())
    )


def about_recorded(table: str, misdeals: int, seeded: int) -> list[str]:
    others = [counted(n, what) for n, what in ((misdeals, "misdeal"), (seeded, "seeded round")) if n]
    return [
        f"The cards are the table's word, as {table} first recorded them. A pass proves no shuffle.",
        *(f"Left out: {it}." for it in others),
    ]


def _chance(p_value: float | None) -> str:
    return "" if p_value is None else "< 1e-300" if p_value < 1e-300 else f"{p_value:.3g}"
