"""A profile: which checks a jurisdiction asks for, on what authority, and with which limits."""

import json
import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any, Literal

from jsonschema import Draft202012Validator, ValidationError
from msgspec import Struct
from yaml import MappingNode, Node, SequenceNode

from housebook.compliance import profiles
from housebook.engine.errors import Refusal
from housebook.rules.problems import InvalidRules, Keys, Problem, nearest, quoted
from housebook.rules.schemas import Schema, expected
from housebook.rules.spellings import bare
from housebook.rules.yaml_nodes import MOST_BYTES, compose, layers, line_of

Mark = Literal["primary", "secondary", "own"]

TITLES = {
    "integrity": "Integrity and full replay",
    "live_log": "A live log",
    "approved_rules": "Approved rules",
    "least_return": "Least theoretical return",
    "shuffle": "Statistics of the shuffle",
    "return_monitor": "Actual against expected return",
    "jackpot": "Jackpot balance",
    "open_rounds": "Rounds left open",
    "voids": "Void rounds",
    "shift_restarts": "Shift restarts",
}

_FOLDER = Path(profiles.__file__).parent
_ALWAYS = {id: {"clause": "Part of every profile", "mark": "own"} for id in ("integrity", "live_log")}
_CITATION = ("clause", "mark", "asks", "note")
_WHOLE_NUMBER = re.compile(r"[+-]?[0-9]{1,18}")


class Demand(Struct, frozen=True, kw_only=True):
    """One check, as a profile asks for it."""

    id: str
    title: str
    clause: str
    mark: Mark
    asks: str | None = None
    note: str | None = None
    how: str | None = None  # only for a manual check
    limits: dict[str, Any] = {}
    own_limits: list[str] = []  # those that the profile leaves to Housebook

    def share(self, limit: str) -> Fraction:
        return _number(self.limits[limit]) / 100


class Profile(Struct, frozen=True):
    name: str
    title: str
    description: str | None
    shipped: bool
    text: str  # the file, for the evidence pack
    demands: list[Demand]


@cache
def schema() -> Schema:
    document: Schema = json.loads((_FOLDER / "profile.schema.json").read_bytes())
    return document


def shipped_profiles() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.yaml"))


def shipped_profile(name: str) -> Profile:
    """For a name that came over the network: it can never name a file."""
    if name.lower() not in shipped_profiles():
        raise _not_found(name, "")
    return _parse((_FOLDER / f"{name.lower()}.yaml").read_bytes(), name, shipped=True)


def load_profile(spec: str) -> Profile:
    """A shipped name, or a path."""
    if spec.lower() in shipped_profiles():
        return shipped_profile(spec)
    try:
        with Path(spec).open("rb") as file:
            return _parse(file.read(MOST_BYTES + 1), spec, shipped=False)
    except OSError as error:
        raise _not_found(spec, f", and cannot be read as a file ({error.strerror})") from None


def _not_found(spec: str, more: str) -> Refusal:
    close = nearest(spec, shipped_profiles())
    hint = f"Did you mean {close}?" if close else f"Shipped: {', '.join(shipped_profiles())}."
    return Refusal("profile_not_found", f"{quoted(spec)} is not a shipped profile{more}. {hint}")


def _parse(content: bytes, file: str, shipped: bool) -> Profile:
    try:
        root, text = compose(content, file)
    except InvalidRules as invalid:
        raise Refusal("invalid_profile", invalid.message.replace("rule file", "profile")) from None
    reader = _Reader(file)
    document = reader.value(root, schema(), ())
    for error in Draft202012Validator(schema()).iter_errors(document):
        for keys, message in _explained(error):
            reader.refuse(keys, message)
    if not reader.problems:
        for keys, message in _contradictions(document):
            reader.refuse(keys, message)
    if reader.problems:
        raise Refusal("invalid_profile", "\n".join(map(str, sorted(set(reader.problems)))))
    checks = _ALWAYS | document["checks"]
    demands = [_automatic(id, checks[id]) for id in TITLES if id in checks]
    demands += [Demand(id=id, **said) for id, said in document.get("manual", {}).items()]
    name = document["name"]
    return Profile(name, document.get("title", name), document.get("description"), shipped, text, demands)


def _automatic(id: str, said: dict[str, Any]) -> Demand:
    parts = schema()["properties"]["checks"]["properties"][id]["properties"]
    defaults = {key: part["default"] for key in parts if "default" in (part := _expanded(parts[key]))}
    limits = defaults | {key: value for key, value in said.items() if key not in _CITATION}
    citation = {key: said[key] for key in _CITATION if key in said}
    own = [key for key in defaults if key not in said]
    return Demand(id=id, title=TITLES[id], **citation, limits=limits, own_limits=own)


def _contradictions(document: dict[str, Any]) -> Iterator[tuple[Keys, str]]:
    for id in document.get("manual", {}).keys() & TITLES:
        yield ("manual", id), f"{id} is the id of an automatic check. Give the manual one another"
    for id, said in document["checks"].items():
        limits = _automatic(id, said).limits
        for warn in [key for key in limits if key.startswith("warn_")]:
            fail = warn.replace("warn_", "fail_")
            if _number(limits[warn]) > _number(limits[fail]):
                message = f"checks.{id}: {warn} ({limits[warn]}) is above {fail} ({limits[fail]})"
                yield ("checks", id, warn if warn in said else fail), message


def _number(limit: int | str) -> Fraction:
    return Fraction(str(limit).rstrip(" %"))


def _expanded(part: Schema) -> Schema:
    return {**schema()["$defs"][part["$ref"].rpartition("/")[2]], **part} if "$ref" in part else part


class _Reader:
    """Turns nodes into the types that the schema expects, and remembers their lines."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.lines: dict[Keys, int] = {}
        self.problems: list[Problem] = []

    def refuse(self, keys: Keys, message: str) -> None:
        while keys and keys not in self.lines:
            keys = keys[:-1]
        self.problems.append(Problem(self.file, self.lines.get(keys, 1), message))

    def value(self, node: Node, part: Schema, keys: Keys) -> Any:
        part = _expanded(part)
        if isinstance(node, MappingNode):
            return self.mapping(node, part, keys) if part["type"] == "object" else {}
        if isinstance(node, SequenceNode):
            self.lines |= {(*keys, str(place)): line_of(item) for place, item in enumerate(node.value)}
            return [self.value(item, part["items"], keys) for item in node.value] if "items" in part else []
        text = " ".join(node.value.split())
        if part["type"] == "integer" and _WHOLE_NUMBER.fullmatch(text):
            return int(text)
        return text.lower() if text.lower() in part.get("enum", ()) else text

    def mapping(self, node: MappingNode, part: Schema, keys: Keys) -> dict[str, Any]:
        result: dict[str, Any] = {}
        known = part.get("properties", {})
        for layer in layers(node):
            given: dict[str, int] = {}
            for written, value in layer:
                key = next((key for key in known if bare(key) == bare(written.value)), written.value)
                line, inner = line_of(written), known.get(key) or part["additionalProperties"]
                if key in given:
                    message = f"{'.'.join((*keys, key))} is given twice, first on line {given[key]}"
                    self.problems.append(Problem(self.file, line, message))
                elif not inner:
                    self.problems.append(Problem(self.file, line, _unknown_key(key, keys, list(known))))
                elif key not in result:
                    self.lines[(*keys, key)] = line
                    result[key] = self.value(value, inner, (*keys, key))
                given.setdefault(key, line)
        return result


def _unknown_key(key: str, keys: Keys, known: list[str]) -> str:
    close = nearest(key, known)
    hint = f"Did you mean {close}?" if close else f"The keys here are {', '.join(known)}"
    return f"unknown key {quoted(key)}{' in ' if keys else ''}{'.'.join(keys)}. {hint}"


def _explained(error: ValidationError) -> Iterator[tuple[Keys, str]]:
    keys = tuple(map(str, error.absolute_path))
    part: Any = error.schema
    value: Any = error.instance
    label = ".".join(keys)
    if error.validator == "required":
        yield from (
            (keys, f"{'.'.join((*keys, key))} is missing") for key in part["required"] if key not in value
        )
    elif "propertyNames" in error.schema_path:
        yield (*keys, value), f"the id {quoted(value)} must be {part['title']}"
    elif error.validator == "maxLength":
        yield keys, f"{label} is longer than the limit of {part['maxLength']} characters"
    elif value == "" or error.validator == "minItems":
        yield keys, f"{label} has no value. It takes {expected(part)}"
    else:
        shape = "a list" if isinstance(value, list) else "keys and values"
        given = shape if isinstance(value, list | dict) else quoted(str(value))
        yield keys, f"{label} must be {expected(part)}, not {given}"
