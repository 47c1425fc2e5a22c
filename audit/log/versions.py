"""An entry's `v`: the oldest format whose reader understands it. It is worked out here and nowhere else.

Each released format is frozen as a JSON Schema in formats/. Whatever all of those reject belongs to the
next format, so a new field, kind, role, action, wager, game or semantics needs no edit here.
"""

import json
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

from housebook.audit.log.entries import Entry, LogCarried
from housebook.audit.log.schema_growth import oldest_taking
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


def _of_rules(schema: dict[str, Any]) -> dict[str, Any]:
    return {**schema["$defs"]["RulesStored"]["properties"]["document"], "$defs": schema["$defs"]}


class _VersionsByKind(dict[type, Callable[[Any], int]]):
    def __missing__(self, kind: type) -> Callable[[Any], int]:
        schemas = [_released(number) for number in range(1, NEWEST_FORMAT)]
        if issubclass(kind, Rules):
            schemas = list(map(_of_rules, schemas))
        by_shape = oldest_taking(kind, schemas)

        def by_size_too(entry: LogCarried) -> int:
            version = by_shape(entry)
            return 2 if version == 1 and len(canonical_json(entry)) > FORMAT_1_ENTRY_BYTES else version

        return self.setdefault(kind, by_size_too if kind is LogCarried else by_shape)


VERSION_OF = _VersionsByKind()


def version_of(value: Entry | Rules) -> int:
    """By its own content. A round's entries also need the version of its rules: see `State.version_for`."""
    return VERSION_OF[type(value)](value)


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
