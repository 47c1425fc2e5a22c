"""docs/reference/findings.md against the code."""

import ast
import re
from pathlib import Path

from housebook.audit.verification.verdict import Verdict
from housebook.games.table import GAMES
from support import source

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/reference/findings.md").read_text(encoding="utf-8")

SOURCES = source.trees(
    "audit.verification",
    *(
        f"audit.controls.{name}"
        for name in ("authority", "changes", "lifecycle", "results", "rounds", "shifts", "staff", "tables")
    ),
    *(f"audit.log.{name}" for name in ("encoding", "access", "reader", "versions")),
    *(f"audit.controls.{name}" for name in ("access", "meter_changes", "payments", "recorded", "standing")),
    *("engine.game", "games.rounds", "games.by_hand"),
    *(type(parts.play).__module__.partition(".")[2] for parts in GAMES.values()),
)
REPORTERS = {"flag", "flag_at", "find", "warn", "_both", "_outside", "Finding", "Damage", "Refusal"}
PUT_TOGETHER = {"table_suspended", "correction_waiting"}  # from what they are about
PUT_TOGETHER |= {"card_repeated", "too_many_jokers"}  # by the reader of cards, which has many more
PUT_TOGETHER |= {"bad_policy", "cosignatures_damaged"}  # by the readers of the witnesses' files
ONLY_FOR_OTHER_COMMANDS = {"bad_value", "not_signed", "not_caribbean", "stale_street", "too_many_logs"}
ONLY_FOR_OTHER_COMMANDS |= {"decision_missing", "too_many_decisions", "exchange_incomplete"}


def documented(section):
    text = PAGE.split(f"\n## {section}\n")[1].split("\n## ")[0]
    return {
        code for cell in re.findall(r"^\| (`.*?) \|", text, re.M) for code in re.findall(r"`(\w+)`", cell)
    }


def codes_given_to(reporters):
    found = set()
    for name, tree in SOURCES.items():
        for node in ast.walk(tree):
            values = []
            if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in reporters:
                values = node.args
            elif isinstance(node, ast.Tuple) and name.endswith(".adjustments"):
                values = node.elts
            elif isinstance(node, ast.Yield) and name.endswith(".meter_changes") and "flag" in reporters:
                values = node.value.elts
            texts = [value.value for value in values if isinstance(value, ast.Constant)]
            found.update(text for text in texts if isinstance(text, str) and re.fullmatch("[a-z_]+", text))
    return found


def test_every_code_is_documented_and_every_documented_code_exists():
    listed = documented("Findings") | documented("Warnings") | documented("No verdict")
    assert listed == (codes_given_to(REPORTERS) | PUT_TOGETHER) - ONLY_FOR_OTHER_COMMANDS


def test_findings_and_warnings_are_listed_as_what_they_are():
    assert codes_given_to({"flag", "flag_at", "find", "_both"}) - {"newer_format"} <= documented("Findings")
    assert codes_given_to({"warn"}) | {"clock_stepped_back", "cosignatures_damaged"} == documented("Warnings")


def test_every_json_key_is_documented():
    assert documented("The verdict as JSON") == set(Verdict.__struct_fields__)
