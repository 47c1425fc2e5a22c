"""An entry's `v`: the oldest format whose reader understands it. It is worked out here and nowhere else.

Each released format is frozen as a JSON Schema in formats/. Whatever all of those reject belongs to the
next format, so a new field, kind, role, action, wager, game or semantics needs no edit here.
"""

import json
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec

from housebook.audit.log.entries import AnyEntry, Entry, LogCarried
from housebook.audit.log.layouts import newest_layout
from housebook.audit.log.schema_growth import oldest_taking, takes_more
from housebook.engine.errors import Refusal
from housebook.engine.rules import Rules, canonical_json
from housebook.games.table import GAMES, all_actions, game_of

RELEASED_FORMAT = 2  # the newest that is frozen
FORMAT_1_ENTRY_BYTES = 8 * 2**20  # from format 2 on, what a rollover carries may be larger


def schemas() -> dict[str, Any]:
    """The published JSON Schema: one definition for each kind of entry. A release freezes it in formats/."""
    schema = msgspec.json.schema(AnyEntry)
    types = schema["$defs"]
    # The types take any text or number here, and the games narrow it.
    actions = {action for parts in GAMES.values() for action in parts.play.timeout_actions}
    types["Timeout"]["properties"]["action"] = {"enum": sorted(actions)}
    types["RoundDecided"]["properties"]["action"] = {"enum": sorted(all_actions())}
    for game in (parts.play for parts in GAMES.values()):
        types[game.rules_type.__name__]["properties"]["semantics"] = {
            "enum": list(range(1, game.semantics + 1))
        }
    types["LogUpgraded"]["properties"]["layout"]["maximum"] = newest_layout()
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def knows_format(number: int) -> bool:
    """The one after the last released is ours only if this code has added to the format."""
    return number <= RELEASED_FORMAT or (number == RELEASED_FORMAT + 1 and _has_grown())


@cache
def _has_grown() -> bool:
    return takes_more(schemas(), _released(RELEASED_FORMAT))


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
        schemas = [_released(number) for number in range(1, RELEASED_FORMAT + 1)]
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
