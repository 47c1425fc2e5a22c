"""Rule files as JSON: the shipped ones, and the result of validating one."""

import dataclasses
from typing import Any

from msgspec import to_builtins
from msgspec.structs import replace

from housebook.analysis.quick import edge_warnings
from housebook.engine.rules import CaribbeanRules, rules_hash
from housebook.rules.loader import Validation, load, load_text, shipped_variants
from housebook.rules.problems import Problem
from housebook.rules.writing import as_settings


def with_edge_warnings(result: Validation) -> Validation:
    """Add a warning for each wager that favours the player. A paytable is judged in the plain game."""
    if result.rules:
        messages = edge_warnings(result.rules)
    elif result.paytable:
        plain = load_text("name: plain\ngame: caribbean", "plain").rules
        qualifier = "ace_king" if "high_card" in result.paytable.pays else "pair"
        game = replace(plain, paytable=result.paytable, dealer_qualifies=qualifier)
        messages = [f"with this paytable in Caribbean stud, {message}" for message in edge_warnings(game)]
    else:
        return result
    added = (Problem(result.file, result.paytable_line, message) for message in messages)
    return dataclasses.replace(result, warnings=(*result.warnings, *added))


def validation_json(result: Validation) -> dict[str, Any]:
    return {
        "file": result.file,
        "kind": result.kind,
        "ok": result.ok,
        "hash": rules_hash(result.rules) if result.rules else None,
        "problems": to_builtins(list(result.problems)),
        "warnings": to_builtins(list(result.warnings)),
    }


def shipped_json() -> list[dict[str, Any]]:
    return [
        {
            "name": rules.name,
            "game": as_settings(rules)["game"],
            "seats": rules.seats,
            "paytable": rules.paytable.name if isinstance(rules, CaribbeanRules) else None,
            "description": rules.description,
            "hash": rules_hash(rules),
        }
        for rules in (load(name).rules for name in shipped_variants())
    ]
