"""Rules as replies: one set in full, the shipped ones, and the result of validating a file."""

from typing import Annotated, Any, Literal, TypedDict

from msgspec import Meta

from housebook.engine.rules import Rules, rules_hash, to_document
from housebook.games.description import paytable_name
from housebook.rules.loader import Validation, load, shipped_variants
from housebook.rules.writing import as_yaml
from housebook.settings.problems import Problem


class RulesReply(TypedDict):
    hash: str
    rules: Annotated[
        dict[str, Any],
        Meta(description="The document whose canonical JSON has that SHA-256. Amounts are in minor units."),
    ]
    yaml: Annotated[str, Meta(description="The same rules as a file that needs no other.")]


class ShippedReply(TypedDict):
    name: str
    game: str
    seats: int
    paytable: str | None
    description: str
    hash: str


class ValidationReply(TypedDict):
    file: str
    kind: Literal["variant", "paytable"]
    ok: bool
    hash: str | None
    problems: list[Problem]
    warnings: list[Problem]


def rules_json(rules: Rules) -> RulesReply:
    return {"hash": rules_hash(rules), "rules": to_document(rules), "yaml": as_yaml(rules)}


def validation_json(result: Validation) -> ValidationReply:
    return {
        "file": result.file,
        "kind": result.kind,
        "ok": result.ok,
        "hash": rules_hash(result.rules) if result.rules else None,
        "problems": list(result.problems),
        "warnings": list(result.warnings),
    }


def shipped_json() -> list[ShippedReply]:
    return [
        {
            "name": rules.name,
            "game": rules.game,
            "seats": rules.seats,
            "paytable": paytable_name(rules),
            "description": rules.description,
            "hash": rules_hash(rules),
        }
        for rules in (load(name).rules for name in shipped_variants())
    ]
