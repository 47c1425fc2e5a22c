"""Which is the oldest of several JSON Schemas that takes a value of today's types.

Each is compared with today's schema once. What is left to test for each value is only where they differ, so
a kind of entry that has not grown costs nothing. Every entry is tested, so the differences are compiled into
one Python function, made from these schemas and never from a log.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import msgspec

Schema = dict[str, Any]
Source = list[str]  # lines that return if a value is new; none if it never is

_NOTES = ("title", "description", "default", "discriminator", "examples")
_NESTED = ("items", "additionalProperties", "propertyNames")
_RANGE = {"type", "minimum", "maximum"}
_NEW = ["return later"]


def oldest_taking(kind: type, schemas: Sequence[Schema]) -> Callable[[Any], int]:
    """Numbers `schemas` from 1, and gives the next number if none takes it. Each must widen the last."""
    today, source = msgspec.json.schema(kind), ["return 1"]
    for later, older in enumerate(schemas, 2):
        if not (test := _Comparison(today["$defs"], older["$defs"]).test(today, older, "value")):
            break
        source = [f"later = {later}", *test, *source]
    names: dict[str, Any] = {"tag_of": _tag_of, "breaks": _breaks}
    exec("\n".join(_under("def oldest(value)", source)), names)
    oldest: Callable[[Any], int] = names["oldest"]
    return oldest


def takes_more(today: Schema, older: Schema) -> bool:
    return bool(_Comparison(today["$defs"], older["$defs"]).test(today, older, "value"))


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


def _under(header: str, body: Source) -> Source:
    return body and [f"{header}:", *(f" {line}" for line in body)]


def _new_if(condition: str) -> Source:
    return _under(f"if {condition}", _NEW)


class _Comparison(NamedTuple):
    """Each method returns the source that tests `subject`."""

    today: Schema  # the `$defs` of each
    older: Schema

    def test(self, today: Schema, older: Schema, subject: str) -> Source:
        members, known = self._members(today, self.today), self._members(older, self.older)
        null, source = ("null", None), []
        for tag, part in members.items():
            test = self._member(part, known[tag], subject) if tag in known else _NEW
            if len(members) == 1:
                source += test
            elif len(members) == 2 and null in members:
                source += _under(f"if {subject} {'is' if tag == null else 'is not'} None", test)
            else:
                source += _under(f"if tag_of({subject}) == {tag}", test)
        return source

    def _members(self, part: Schema, definitions: Schema) -> dict[tuple[str, object], Schema]:
        if "$ref" in part:
            return self._members(definitions[part["$ref"].rpartition("/")[2]], definitions)
        if "anyOf" in part:
            return {
                tag: one for inner in part["anyOf"] for tag, one in self._members(inner, definitions).items()
            }
        return {_tag(part): part}

    def _member(self, today: Schema, older: Schema, subject: str) -> Source:
        if "properties" in today:
            return list(self._field_tests(today, older, subject)) if "properties" in older else _NEW
        nested = [key for key in _NESTED if isinstance(older.get(key), dict)]
        source = [
            line for key in nested for line in self._nested(key, today.get(key) or {}, older[key], subject)
        ]
        own, limits = (
            {k: v for k, v in part.items() if k not in (*_NOTES, *nested)} for part in (today, older)
        )
        if own != limits and "enum" in limits:
            source += _new_if(f"{subject} not in {set(limits['enum'])}")
        elif own != limits and limits.keys() == _RANGE and own.get("type") == "integer":
            # Every new log has one, its layout, and should not wait for a validator to be imported.
            source += _new_if(f"not {limits['minimum']} <= {subject} <= {limits['maximum']}")
        elif own != limits:
            source += _new_if(f"breaks({msgspec.json.encode(limits)!r}, {subject})")
        return source

    def _nested(self, key: str, today: Schema, older: Schema, subject: str) -> Source:
        items = f"{subject}.values()" if key == "additionalProperties" else subject
        item = f"{subject.partition('.')[0]}_item"  # each depth has its own name
        return _under(f"if {subject}", _under(f"for {item} in {items}", self.test(today, older, item)))

    def _field_tests(self, today: Schema, older: Schema, subject: str) -> Iterator[str]:
        for name, part in today["properties"].items():
            if name == "v":  # what is being worked out
                continue
            field = f"{subject}.{name}"
            is_stored = "True" if name in today["required"] else _differs_from(field, part["default"])
            if name not in older["properties"]:
                yield from _new_if(is_stored)
                continue
            if name in older["required"] and name not in today["required"]:
                yield from _new_if(f"not ({is_stored})")
            yield from self.test(part, older["properties"][name], field)


def _differs_from(field: str, default: object) -> str:
    """A field that has its default is left out of the stored text."""
    if default is None:
        return f"{field} is not None"
    return field if default in ([], {}) else f"{field} != {default!r}"
