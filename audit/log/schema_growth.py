"""Which values of today's types an older JSON Schema would reject.

The two schemas are compared once. What is left to test for each value is only where they differ, so a
kind of entry that has not grown costs nothing. Every entry is tested, so the differences are compiled into
one Python expression, made from these two schemas and never from a log.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import msgspec

Schema = dict[str, Any]
IsNew = Callable[[Any], bool]

_NOTES = ("title", "description", "default", "discriminator", "examples")
_NESTED = ("items", "additionalProperties", "propertyNames")


def growth(kind: type, older: Schema) -> IsNew | None:
    """A test of a `kind` value: whether `older` rejects it. None if it takes every one."""
    today = msgspec.json.schema(kind)
    if not (source := _Comparison(today["$defs"], older["$defs"]).test(today, older, "value")):
        return None
    test: IsNew = eval(f"lambda value: True if {source} else False", {"tag_of": _tag_of, "breaks": _breaks})
    return test


def _tag(part: Schema) -> tuple[str, object]:
    """What tells the members of a union apart: a struct's tag, or else the kind of JSON value."""
    for field in ("kind", "game"):
        if field in part.get("required", ())[:1]:
            return "object", part["properties"][field]["enum"][0]
    return part["type"] if part.get("type") in ("object", "array", "null") else "scalar", None


def _tag_of(value: object) -> tuple[str, object]:
    if isinstance(value, msgspec.Struct):
        return "object", value.__struct_config__.tag
    kinds = {type(None): "null", dict: "object", tuple: "array", list: "array"}
    return kinds.get(type(value), "scalar"), None


@cache
def _validator(limits: bytes) -> Callable[[Any], bool]:
    from jsonschema import Draft202012Validator  # slow to import, and seldom needed

    return Draft202012Validator(msgspec.json.decode(limits)).is_valid


def _breaks(limits: bytes, value: object) -> bool:
    return not _validator(limits)(msgspec.json.decode(msgspec.json.encode(value)))


def _any_of(tests: Iterable[str]) -> str:
    return " or ".join(filter(None, tests))


class _Comparison(NamedTuple):
    """Each method returns source that is true if `subject` is new, or "" if it never is."""

    today: Schema  # the `$defs` of each
    older: Schema

    def test(self, today: Schema, older: Schema, subject: str) -> str:
        members, known = self._members(today, self.today), self._members(older, self.older)
        tests = {
            tag: self._member(part, known[tag], subject) if tag in known else "True"
            for tag, part in members.items()
        }
        if len(tests) == 1:
            return _any_of(tests.values())
        null = ("null", None)
        if len(tests) == 2 and null in tests:
            if_null = tests.pop(null)
            otherwise = _any_of(tests.values())
            return _any_of(
                [if_null and f"{subject} is None", otherwise and f"{subject} is not None and ({otherwise})"]
            )
        return _any_of(f"tag_of({subject}) == {tag} and ({test})" for tag, test in tests.items() if test)

    def _members(self, part: Schema, definitions: Schema) -> dict[tuple[str, object], Schema]:
        if "$ref" in part:
            return self._members(definitions[part["$ref"].rpartition("/")[2]], definitions)
        if "anyOf" in part:
            return {
                tag: one for inner in part["anyOf"] for tag, one in self._members(inner, definitions).items()
            }
        return {_tag(part): part}

    def _member(self, today: Schema, older: Schema, subject: str) -> str:
        if "properties" in today:
            return _any_of(self._field_tests(today, older, subject)) if "properties" in older else "True"
        nested = [key for key in _NESTED if isinstance(older.get(key), dict)]
        tests = [self._nested(key, today.get(key) or {}, older[key], subject) for key in nested]
        own, limits = (
            {k: v for k, v in part.items() if k not in (*_NOTES, *nested)} for part in (today, older)
        )
        if own != limits and "enum" in limits:
            tests.append(f"{subject} not in {set(limits['enum'])}")
        elif own != limits:
            tests.append(f"breaks({msgspec.json.encode(limits)!r}, {subject})")
        return _any_of(tests)

    def _nested(self, key: str, today: Schema, older: Schema, subject: str) -> str:
        items = f"{subject}.values()" if key == "additionalProperties" else subject
        test = self.test(today, older, "item")
        return test and f"{subject} and [1 for item in {items} if {test}]"

    def _field_tests(self, today: Schema, older: Schema, subject: str) -> Iterator[str]:
        for name, part in today["properties"].items():
            if name == "v":  # what is being worked out
                continue
            field = f"{subject}.{name}"
            is_stored = "True" if name in today["required"] else _differs_from(field, part["default"])
            if name not in older["properties"]:
                yield is_stored
                continue
            if name in older["required"] and name not in today["required"]:
                yield f"not ({is_stored})"
            yield self.test(part, older["properties"][name], field)


def _differs_from(field: str, default: object) -> str:
    """A field that has its default is left out of the stored text."""
    return field if default in ([], {}) else f"{field} != {default!r}"
