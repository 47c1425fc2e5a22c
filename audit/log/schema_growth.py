"""Which values of today's types an older JSON Schema would reject.

The two schemas are compared once. What is left to test for each value is only where they differ, so a
kind of entry that has not grown costs nothing.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, cast

import msgspec

Schema = dict[str, Any]
IsNew = Callable[[Any], bool]

_NOTES = ("title", "description", "default", "discriminator", "examples")
_NESTED = ("items", "additionalProperties", "propertyNames")


def growth(kind: type, older: Schema) -> IsNew | None:
    """A test of a `kind` value: whether `older` rejects it. None if it takes every one."""
    today = msgspec.json.schema(kind)
    return _Comparison(today["$defs"], older["$defs"]).test(today, older)


def _always(_: object) -> bool:
    return True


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


def _any_of(tests: list[IsNew]) -> IsNew | None:
    if len(tests) < 2:
        return next(iter(tests), None)
    first, rest = tests[0], cast(IsNew, _any_of(tests[1:]))
    return lambda value: first(value) or rest(value)


class _Comparison(NamedTuple):
    today: Schema  # the `$defs` of each
    older: Schema

    def test(self, today: Schema, older: Schema) -> IsNew | None:
        members, known = self._members(today, self.today), self._members(older, self.older)
        tests = {
            tag: self._member(part, known[tag]) if tag in known else _always for tag, part in members.items()
        }
        if len(tests) == 1 or not any(tests.values()):
            return next(iter(tests.values()))
        return lambda value: (test := tests[_tag_of(value)]) is not None and test(value)

    def _members(self, part: Schema, definitions: Schema) -> dict[tuple[str, object], Schema]:
        if "$ref" in part:
            return self._members(definitions[part["$ref"].rpartition("/")[2]], definitions)
        if "anyOf" in part:
            return {
                tag: one for inner in part["anyOf"] for tag, one in self._members(inner, definitions).items()
            }
        return {_tag(part): part}

    def _member(self, today: Schema, older: Schema) -> IsNew | None:
        if "properties" in today:
            return _any_of(list(self._field_tests(today, older))) if "properties" in older else _always
        nested = [key for key in _NESTED if isinstance(older.get(key), dict)]
        tests = [self._nested(key, today.get(key) or {}, older[key]) for key in nested]
        own, limits = (
            {k: v for k, v in part.items() if k not in (*_NOTES, *nested)} for part in (today, older)
        )
        if own != limits and "enum" in limits:
            values = frozenset(limits["enum"])
            tests.append(lambda value: value not in values)
        elif own != limits:
            from jsonschema import Draft202012Validator  # slow to import, and seldom needed

            is_valid = Draft202012Validator(limits).is_valid
            tests.append(lambda value: not is_valid(msgspec.json.decode(msgspec.json.encode(value))))
        return _any_of([test for test in tests if test])

    def _nested(self, key: str, today: Schema, older: Schema) -> IsNew | None:
        if (test := self.test(today, older)) is None:
            return None
        if key == "additionalProperties":
            return lambda mapping: any(map(test, mapping.values()))
        return lambda items: any(map(test, items))

    def _field_tests(self, today: Schema, older: Schema) -> Iterator[IsNew]:
        for name, part in today["properties"].items():
            if name == "v":  # what is being worked out
                continue
            if name not in older["properties"]:
                yield (
                    _always if name in today["required"] else _on_field(name, _differs_from(part["default"]))
                )
                continue
            if name in older["required"] and name not in today["required"]:
                yield _on_field(name, _differs_from(part["default"], wanted=False))
            if test := self.test(part, older["properties"][name]):
                yield _on_field(name, test)


def _differs_from(default: object, wanted: bool = True) -> IsNew:
    """A field that has its default is left out of the stored text."""
    empty = default in ([], {})
    return lambda value: (bool(value) if empty else value != default) is wanted


def _on_field(name: str, test: IsNew) -> IsNew:
    return lambda struct: test(getattr(struct, name))
