"""The JSON Schemas of the two kinds of rule file. A variant's is put together from every game's keys."""

import json
from functools import cache
from importlib.resources import files
from typing import Literal

from housebook.engine.ranking import RANKINGS
from housebook.games.table import GAMES, rule_format_of
from housebook.settings import pay_lines
from housebook.settings.reader import FileType
from housebook.settings.schema import Schema

Kind = Literal["variant", "paytable"]

_PAYTABLE_FILE = "../paytables/paytable.schema.json#"


@cache
def schema(kind: Kind, game: str | None = None) -> Schema:
    """Complete in itself. Where games mean different things by one key, `game` picks its own meaning."""
    paytable: Schema = json.loads(files("housebook.paytables").joinpath("paytable.schema.json").read_bytes())
    paytable["$defs"] |= pay_lines.DEFINITIONS
    if kind == "paytable":
        return paytable if game in games_by_key()["paytable"] else _of_least_hands(paytable)
    shared = json.loads(files("housebook.rules").joinpath("variant.schema.json").read_bytes())
    keys = shared["properties"]
    keys["game"]["enum"] = list(GAMES)
    actions = (action for parts in GAMES.values() for action in parts.play.timeout_actions)
    on_timeout = keys["timeout"]["properties"]["action"]
    on_timeout["enum"] = list(dict.fromkeys(actions))
    if game:
        on_timeout["default"] = GAMES[game].play.timeout_actions[0]
    for key, owners in games_by_key().items():
        forms = [rule_format_of(owner).keys[key] for owner in ([game] if game and game in owners else owners)]
        keys[key] = forms[0] if game or all(form == forms[0] for form in forms) else {"anyOf": forms}
    text = json.dumps(shared).replace(f"{_PAYTABLE_FILE}/properties/", "#/$defs/paytable_")
    variant: Schema = json.loads(text.replace(_PAYTABLE_FILE, "#"))
    variant["$defs"] |= paytable["$defs"]
    variant["$defs"] |= {f"paytable_{key}": part for key, part in paytable["properties"].items()}
    return variant


def _of_least_hands(paytable: Schema) -> Schema:
    """Wagers and side bets take any least hand, where Caribbean poker's Bet takes only categories."""
    keys = paytable["properties"]
    lines = {hand: part | {"$ref": "#/$defs/line"} for hand, part in keys["pays"]["properties"].items()}
    keys["pays"] |= pay_lines.LINES_SCHEMA | {"properties": lines}
    keys["ranking"] = {
        "description": "Given in a table for a banked game or a side bet: the ranking that it is for.",
        "type": "string",
        "enum": list(RANKINGS),
    }
    return paytable


@cache
def games_by_key() -> dict[str, list[str]]:
    """The keys that only some games have."""
    owners: dict[str, list[str]] = {}
    for game in GAMES:
        for key in rule_format_of(game).keys:
            owners.setdefault(key, []).append(game)
    return owners


@cache
def file_type(kind: Kind, game: str | None = None) -> FileType:
    choices = ", ".join(f"`game: {name}`" for name in GAMES)
    return FileType(
        schema(kind, game),
        paths=(("extends",), ("paytable",)),
        has_value_readers=True,
        if_no_choice=f"say which game this is: {choices}, or `extends:` a variant",
        unsuggested=frozenset(
            key for key, owners in games_by_key().items() if kind == "variant" and game not in (None, *owners)
        ),
    )
