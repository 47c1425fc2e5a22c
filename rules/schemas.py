"""The JSON Schemas of the two kinds of file, and what they find, in plain words."""

import json
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from jsonschema import Draft202012Validator, ValidationError

from housebook.rules.problems import Keys, nearest, quoted

Kind = Literal["variant", "paytable"]
Schema = dict[str, Any]

_PAYTABLE_FILE = "../paytables/paytable.schema.json#"
_TYPES = {"object": "keys and values", "array": "a list in [ ]", "string": "text"}


@cache
def schema(kind: Kind) -> Schema:
    """Complete in itself: what a variant's schema takes from a paytable's is written into it."""
    paytable: Schema = json.loads(files("housebook.paytables").joinpath("paytable.schema.json").read_bytes())
    if kind == "paytable":
        return paytable
    text = files("housebook.rules").joinpath("variant.schema.json").read_text("utf-8")
    variant: Schema = json.loads(
        text.replace(f"{_PAYTABLE_FILE}/properties/", "#/$defs/paytable_").replace(_PAYTABLE_FILE, "#")
    )
    variant["$defs"] |= paytable["$defs"]
    variant["$defs"] |= {f"paytable_{key}": part for key, part in paytable["properties"].items()}
    return variant


def expanded(part: Schema, kind: Kind) -> Schema:
    """A part of a schema, together with whatever it refers to."""
    own = dict(part)
    if reference := own.pop("$ref", None):
        return expanded(schema(kind)["$defs"][reference.removeprefix("#/$defs/")], kind) | own
    return own


def walk(kind: Kind, part: Schema | None = None, keys: Keys = ()) -> Iterator[tuple[Keys, Schema]]:
    """Every key that a file can have, with its part of the schema."""
    for key, inner in (part or schema(kind)).get("properties", {}).items():
        inner = expanded(inner, kind)
        yield (*keys, key), inner
        yield from walk(kind, inner, (*keys, key))


def types_of(part: Schema) -> list[str]:
    types = part.get("type", [])
    return [types] if isinstance(types, str) else types


def expected(part: Schema) -> str:
    """What a value must be, such as `a whole number from 1 to 7`."""
    types = types_of(part)
    if "title" in part:
        return str(part["title"])
    if "enum" in part:
        return " or ".join(map(str, part["enum"]))
    if "integer" in types:
        return f"a whole number from {part['minimum']} to {part['maximum']}"
    if "object" not in types:
        return _TYPES[types[0]]
    keys = list(part.get("properties", ()))
    shape = _TYPES["object"] + (f" ({', '.join(keys)})" if 0 < len(keys) <= 5 else "")
    return f"{shape} or none" if "null" in types else f"a name, a path or {shape}" if types[1:] else shape


def violations(document: dict[str, Any], kind: Kind) -> Iterator[tuple[Keys, str]]:
    for error in Draft202012Validator(schema(kind)).iter_errors(document):
        yield from _explained(error, tuple(map(str, error.absolute_path)))


def _explained(error: ValidationError, keys: Keys) -> Iterator[tuple[Keys, str]]:
    part: Any = error.schema
    value: Any = error.instance
    label = ".".join(keys[:-1] if error.absolute_path and isinstance(error.absolute_path[-1], int) else keys)
    if error.validator == "required":
        yield from (
            ((*keys, key), f"{'.'.join((*keys, key))} is missing")
            for key in part["required"]
            if key not in value
        )
    elif error.validator == "anyOf":
        yield (
            ("game",),
            "say which game this is: `game: caribbean`, `game: showdown`, or `extends:` a variant",
        )
    elif error.validator == "pattern" and "examples" in part:
        return  # amounts, odds and the like have readers of their own, which can say more
    elif error.validator == "maxLength":
        yield keys, f"{label} is longer than the limit of {part['maxLength']} characters"
    elif error.validator == "minLength":
        yield keys, f"{label} has no value"
    elif keys[-1:] == ("format",) and isinstance(value, int) and value > 1:
        yield keys, f"format {value} is newer than this version of Housebook, which reads format 1"
    else:
        given = _TYPES["array" if isinstance(value, list) else "object"]
        given = given if isinstance(value, list | dict) else quoted(str(value))
        close = nearest(str(value), map(str, part.get("enum", ())))
        hint = f". Did you mean {close}?" if close else ""
        yield keys, f"{label} must be {expected(part)}, not {given}{hint}"
