"""Walking a JSON Schema, and saying in plain words what it finds."""

from collections.abc import Iterator
from typing import Any

from jsonschema import ValidationError

from housebook.settings.problems import Keys, misspelling_of, quoted

Schema = dict[str, Any]
_TYPES = {"object": "keys and values", "array": "a list in [ ]", "string": "text"}


def expanded(part: Schema, root: Schema) -> Schema:
    """A part of a schema, together with whatever it refers to."""
    own = dict(part)
    if reference := own.pop("$ref", None):
        return expanded(root["$defs"][reference.removeprefix("#/$defs/")], root) | own
    return own


def walk(root: Schema, part: Schema | None = None, keys: Keys = ()) -> Iterator[tuple[Keys, Schema]]:
    """Every key that a file can have, with its part of the schema. `NAME` is any name, and `N` any item."""
    part = part or root
    for key, inner in part.get("properties", {}).items():
        inner = expanded(inner, root)
        for form in inner.get("anyOf", [inner]):
            yield (*keys, key), expanded(form, root)
            yield from walk(root, expanded(form, root), (*keys, key))
    for key, repeated in (("NAME", part.get("additionalProperties")), ("N", part.get("items"))):
        if isinstance(repeated, dict) and "properties" in repeated:
            yield from walk(root, repeated, (*keys, key))


def types_of(part: Schema) -> list[str]:
    types = part.get("type", [])
    return [types] if isinstance(types, str) else types


def has_least_hands(part: Schema) -> bool:
    """Whether it is a paytable whose lines are least hands."""
    return bool(part.get("propertyNames", {}).get("$ref") == "#/$defs/least_hand")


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


def explained(error: ValidationError, keys: Keys) -> Iterator[tuple[Keys, str]]:
    part: Any = error.schema
    value: Any = error.instance
    label = ".".join(keys[:-1] if error.absolute_path and isinstance(error.absolute_path[-1], int) else keys)
    if error.validator == "required":
        yield from (
            ((*keys, key), f"{'.'.join((*keys, key))} is missing")
            for key in part["required"]
            if key not in value
        )
    elif "propertyNames" in error.schema_path and "title" in part:
        yield (*keys, value), f"the {part.get('x-noun', 'id')} {quoted(value)} must be {part['title']}"
    elif error.validator == "maxLength":
        yield keys, f"{label} is longer than the limit of {part['maxLength']} characters"
    elif error.validator in ("maxItems", "maxProperties"):
        yield keys, f"{label} has {len(value)} entries, and the limit is {error.validator_value}"
    elif error.validator == "minLength":
        yield keys, f"{label} has no value"
    elif error.validator in ("minItems", "minProperties"):
        yield keys, f"{label} has no value. It takes {expected(part)}"
    elif keys[-1:] == ("format",) and isinstance(value, int) and value > 1:
        yield keys, f"format {value} is newer than this version of Housebook, which reads format 1"
    else:
        given = _TYPES["array" if isinstance(value, list) else "object"]
        given = given if isinstance(value, list | dict) else quoted(str(value))
        close = misspelling_of(str(value), map(str, part.get("enum", ())))
        hint = f". Did you mean {close}?" if close else ""
        yield keys, f"{label} must be {expected(part)}, not {given}{hint}"
