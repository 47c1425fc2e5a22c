"""An entry's `v`: the oldest format whose reader understands it. It is worked out here and nowhere else.

Each released format is frozen as a JSON Schema in formats/. Whatever all of those reject belongs to the
next format, so a new field, kind, role, action, wager, game or semantics needs no edit here.
"""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from housebook.audit.log.entries import Entry, LogCarried
from housebook.audit.log.schema_growth import IsNew, growth
from housebook.engine.errors import Refusal
from housebook.engine.rules import Rules, canonical_json
from housebook.games.table import game_of

RELEASED_FORMAT = 1  # the newest that is frozen
NEWEST_FORMAT = RELEASED_FORMAT + 1
FORMAT_1_ENTRY_BYTES = 8 * 2**20  # from format 2 on, what a rollover carries may be larger


@cache
def _released(number: int) -> dict[str, Any]:
    schema: dict[str, Any] = json.loads(
        files(__package__).joinpath(f"formats/{number}.schema.json").read_bytes()
    )
    return schema


_TESTS: dict[type, list[IsNew]] = {}


def _tests_for(kind: type) -> list[IsNew]:
    """From format 1: whether a value is beyond that format. Up to one that takes all."""
    tests = []
    for number in range(1, NEWEST_FORMAT):
        schema = _released(number)
        if issubclass(kind, Rules):
            schema = schema["$defs"]["RulesStored"]["properties"]["document"] | {"$defs": schema["$defs"]}
        if (test := growth(kind, schema)) is None:
            break
        tests.append(test)
    return _TESTS.setdefault(kind, tests)


def version_of(value: Entry | Rules) -> int:
    """By its own content. A round's entries also need the version of its rules: see `State.version_for`."""
    version, kind = 1, type(value)
    for is_beyond in _TESTS[kind] if kind in _TESTS else _tests_for(kind):
        if not is_beyond(value):
            break
        version += 1
    if kind is LogCarried and version == 1 and len(canonical_json(value)) > FORMAT_1_ENTRY_BYTES:
        return 2
    return version


def version_of_rules(rules: Rules) -> int:
    """Every entry of a round asks, so the answer is kept."""
    kept: dict[str, int] = rules.__dict__
    if "version" not in kept:
        kept["version"] = version_of(rules)
    return kept["version"]


def has_newer_semantics(rules: Rules) -> bool:
    return rules.semantics > game_of(rules).semantics


def newer_format(seq: int) -> Refusal:
    return Refusal(
        "newer_format",
        f"Entry {seq} is properly signed, but in a newer format than this version knows. Upgrade Housebook.",
    )
