"""What one rule file says: each value converted by field, checked against the schema, and given its line."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from yaml import MappingNode, Node, SequenceNode

from housebook.engine.errors import Refusal
from housebook.rules import schemas, spellings
from housebook.rules.problems import Keys, Place, Problem, nearest, quoted
from housebook.rules.schemas import Kind, Schema
from housebook.rules.yaml_nodes import layers, line_of

T = TypeVar("T")

FIVE_PLUS_ONE = ("side_bets", "five_plus_one")
JACKPOT = ("side_bets", "jackpot")

_WHOLE_NUMBER = re.compile(r"([+-]?[0-9]{1,18})(?:\.00?)?")
_PATHS = (("extends",), ("paytable",))  # a file's name is taken letter for letter
_NONE = ("none", "null", "~")


@dataclass
class Settings:
    """A value at fault is reported and left out, so that the rest can still be checked."""

    file: str
    values: dict[str, Any] = field(default_factory=dict)
    places: dict[Keys, Place] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    unknown: set[Keys] = field(default_factory=set)  # values at fault, from which nothing may be concluded

    def get(self, keys: Keys) -> Any:
        value: Any = self.values
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def place(self, keys: Keys) -> Place:
        while keys and keys not in self.places:
            keys = keys[:-1]
        return self.places.get(keys, Place(self.file, 1))

    def in_doubt(self, keys: Keys) -> bool:
        return any(keys[: len(other)] == other[: len(keys)] for other in self.unknown)

    def refuse(self, keys: Keys, message: str, place: Place | None = None) -> None:
        self.problems.append((place or self.place(keys)).problem(message))
        self.unknown.add(keys)
        while isinstance(self.get(keys[:-1]), list):  # one bad item spoils its list
            keys = keys[:-1]
        if keys and isinstance(parent := self.get(keys[:-1]), dict):
            parent.pop(keys[-1], None)

    def read(self, keys: Keys, reader: Callable[[str], T]) -> T | None:
        text = self.get(keys)
        try:
            return None if text is None else reader(text)
        except Refusal as refusal:
            self.refuse(keys, f"{'.'.join(keys)}: {refusal.message}")
            return None


def kind_of(root: MappingNode) -> Kind:
    keys = {key.value.lower() for layer in layers(root) for key, _ in layer}
    pays = any(key in ("pays", "pay", "payouts", "odds") or spellings.category(key) for key in keys)
    return "paytable" if pays and not keys & {"game", "extends"} else "variant"


def read_settings(root: MappingNode, file: str, kind: Kind) -> Settings:
    settings = Settings(file, places={(): Place(file, line_of(root))})
    settings.values = _Converter(settings, kind).mapping(root, schemas.schema(kind), ())
    for keys, message in list(schemas.violations(settings.values, kind)):
        reported = {keys, ("extends",)} if keys == ("game",) else {keys}
        if settings.get(keys) is not None or not reported & settings.unknown:
            settings.refuse(keys, message)
    return settings


class _Converter:
    """Turns nodes into the types that the schema expects. What fits none stays as it is, to be reported."""

    def __init__(self, settings: Settings, kind: Kind) -> None:
        self.settings = settings
        self.kind = kind

    def value(self, node: Node, part: Schema, keys: Keys) -> Any:
        types = schemas.types_of(part)
        if isinstance(node, MappingNode):
            return self.mapping(node, part, keys) if "object" in types else {}
        if isinstance(node, SequenceNode):
            return list(self.items(node, part["items"], keys)) if "array" in types else []
        if keys in _PATHS:
            return node.value.strip()
        text = unicodedata.normalize("NFC", node.value.strip()).replace("\xa0", " ")
        if "integer" in types and (number := _WHOLE_NUMBER.fullmatch(text)):
            return int(number[1])
        if "null" in types and "pattern" in part and text.lower() in _NONE:
            return None
        words = {spellings.bare(word): word for word in part.get("enum", ()) if isinstance(word, str)}
        return words.get(spellings.bare(text), text) if words else text

    def items(self, node: SequenceNode, part: Schema, keys: Keys) -> Iterator[Any]:
        for index, item in enumerate(node.value):
            self.settings.places[(*keys, str(index))] = Place(self.settings.file, line_of(item))
            yield self.value(item, part, keys)

    def mapping(self, node: MappingNode, part: Schema, keys: Keys) -> dict[str, Any]:
        result: dict[str, Any] = {}
        for layer in layers(node):
            lines: dict[str, int] = {}
            for written, value in layer:
                place = Place(self.settings.file, line_of(written))
                key = self.key(written.value, value, part, keys, place)
                if key is None:
                    continue
                here = (*keys, key)
                label = ".".join(here)
                inner = part.get("properties", {}).get(key) or part["additionalProperties"]
                inner = schemas.expanded(inner, self.kind)
                if key in lines:
                    self.settings.refuse(here, f"{label} is given twice, first on line {lines[key]}", place)
                elif value.value == "" and key != "description":
                    self.settings.refuse(
                        here, f"{label} has no value. It takes {schemas.expected(inner)}", place
                    )
                elif key not in result:
                    self.settings.places[here] = place
                    result[key] = self.value(value, inner, here)
                lines.setdefault(key, place.line)
        return result

    def key(self, written: str, value: Node, part: Schema, keys: Keys, place: Place) -> str | None:
        """The one spelling of a key, so that `5` and `05` are found to be the same."""
        known = list(part.get("properties", ()))
        names = part.get("propertyNames", {})
        key: str | None = written
        if "enum" in names:
            known = [name for name in names["enum"] if isinstance(name, str)]
            key = written.lstrip("0")
        elif names:
            key = spellings.category(written)
        if key in known:
            return key
        close = nearest(written, known)
        where = f" in {'.'.join(keys)}" if keys else ""
        if value.value == "" and written[:1].isdigit() and ":" not in written:
            hint = "A comma inside { } starts a new key: write 1000 or 2.50, with no comma"
            self.settings.unknown.add(keys)
        elif re.search(r":\S", written):
            hint = "Put a space after the colon"
            self.settings.unknown.add(keys)
        else:
            hint = self.hint(written, close, known)
        if "enum" in names:
            self.settings.unknown.add(keys)
        elif close:
            self.settings.unknown.add((*keys, spellings.category(close) or close))
        self.settings.problems.append(place.problem(f"unknown key {quoted(written)}{where}. {hint}"))
        return None

    def hint(self, written: str, close: str | None, known: list[str]) -> str:
        homes = [
            ".".join(keys[:-1]) or "the top level" for keys in _all_keys(self.kind) if keys[-1] == written
        ]
        if homes:
            return f"Check its indentation: it belongs in {' or '.join(homes)}"
        odd = next((char for char in written if not char.isascii()), None)
        note = f"It holds U+{ord(odd):04X} ({unicodedata.name(odd, 'no name').lower()}). " if odd else ""
        return note + (f"Did you mean {close}?" if close else f"The keys here are {', '.join(known)}")


@cache
def _all_keys(kind: Kind) -> list[Keys]:
    return [keys for keys, _ in schemas.walk(kind)]
