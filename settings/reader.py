"""What one YAML file says: each value converted by field, checked against the schema, and given its line."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from jsonschema import Draft202012Validator
from yaml import MappingNode, Node, SequenceNode

from housebook.engine.errors import Refusal
from housebook.engine.pays import least_strengths
from housebook.settings import spellings
from housebook.settings.problems import Keys, Place, Problem, misspelling_of, quoted
from housebook.settings.schema import Schema, expanded, expected, explained, has_least_hands, types_of, walk
from housebook.settings.yaml_nodes import layers, line_of

T = TypeVar("T")


_WHOLE_NUMBER = re.compile(r"([+-]?[0-9]{1,18})(?:\.00?)?")


class FileType(NamedTuple):
    """A kind of YAML file: its schema, and how strictly it is spelled."""

    schema: Schema
    paths: tuple[Keys, ...] = ()  # values that name a file, and so are taken letter for letter
    has_value_readers: bool = False  # amounts, odds and the like are left to readers that can say more
    is_prose: bool = False  # keys match in any spelling, and a value's line breaks become spaces
    if_no_choice: str = ""  # the problem when none of the keys in the schema's `anyOf` is given
    unsuggested: frozenset[str] = frozenset()  # top-level keys that are read only to be refused by name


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
            if isinstance(value, list):  # its items count from 1
                value = {str(number): item for number, item in enumerate(value, 1)}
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


def read_settings(root: MappingNode, file: str, file_type: FileType) -> Settings:
    settings = Settings(file, places={(): Place(file, line_of(root))})
    settings.values = _Converter(settings, file_type).mapping(root, file_type.schema, ())
    for about, message in list(_violations(settings.values, file_type)):
        # A key that was left out for a fault of its own is not reported again as missing.
        if settings.get(about[0]) is not None or settings.unknown.isdisjoint(about):
            settings.refuse(about[0], message)
    return settings


def _violations(values: dict[str, Any], file_type: FileType) -> Iterator[tuple[list[Keys], str]]:
    for error in Draft202012Validator(file_type.schema).iter_errors(values):
        part: Any = error.schema
        if error.validator == "anyOf":
            yield [tuple(choice["required"]) for choice in part["anyOf"]], file_type.if_no_choice
        elif not (file_type.has_value_readers and error.validator == "pattern" and "examples" in part):
            path = tuple(str(key + 1 if isinstance(key, int) else key) for key in error.absolute_path)
            yield from (([keys], text) for keys, text in explained(error, path))


class _Converter:
    """Turns nodes into the types that the schema expects. What fits none stays as it is, to be reported."""

    def __init__(self, settings: Settings, file_type: FileType) -> None:
        self.settings = settings
        self.type = file_type

    def value(self, node: Node, part: Schema, keys: Keys) -> Any:
        types = types_of(part)
        if isinstance(node, MappingNode):
            return self.mapping(node, part, keys) if "object" in types else {}
        if isinstance(node, SequenceNode):
            return list(self.items(node, part["items"], keys)) if "array" in types else []
        if keys in self.type.paths:
            return node.value.strip()
        text = unicodedata.normalize("NFC", node.value.strip()).replace("\xa0", " ")
        if self.type.is_prose:
            text = " ".join(text.split())
        if "integer" in types and (number := _WHOLE_NUMBER.fullmatch(text)):
            return int(number[1])
        if "null" in types and "pattern" in part and spellings.is_none(text):
            return None
        words = {spellings.bare(word): word for word in part.get("enum", ()) if isinstance(word, str)}
        return words.get(spellings.bare(text), text) if words else text

    def items(self, node: SequenceNode, part: Schema, keys: Keys) -> Iterator[Any]:
        for number, item in enumerate(node.value, 1):
            here = (*keys, str(number))
            self.settings.places[here] = Place(self.settings.file, line_of(item))
            yield self.value(item, expanded(part, self.type.schema), here)

    def mapping(self, node: MappingNode, part: Schema, keys: Keys) -> dict[str, Any]:
        result: dict[str, Any] = {}
        for layer in layers(node):
            lines: dict[str, int] = {}
            names: dict[str, str] = {}
            for written, value in layer:
                place = Place(self.settings.file, line_of(written))
                key = self.key(written.value, value, part, keys, place)
                if key is None:
                    continue
                here = (*keys, key)
                label = ".".join(here)
                inner = part.get("properties", {}).get(key) or part["additionalProperties"]
                inner = expanded(inner, self.type.schema)
                if key in lines:
                    is_alias = written.value != names[key] and has_least_hands(part)
                    alias = f": {written.value} and {names[key]} are one least hand" * is_alias
                    message = f"{label} is given twice, first on line {lines[key]}{alias}"
                    self.settings.refuse(here, message, place)
                elif value.value == "" and key != "description":
                    self.settings.refuse(here, f"{label} has no value. It takes {expected(inner)}", place)
                elif key not in result:
                    self.settings.places[here] = place
                    result[key] = self.value(value, inner, here)
                lines.setdefault(key, place.line)
                names.setdefault(key, written.value)
        return result

    def key(self, written: str, value: Node, part: Schema, keys: Keys, place: Place) -> str | None:
        """The one spelling of a key, so that `5` and `05` are found to be the same."""
        known = list(part.get("properties", ()))
        names = part.get("propertyNames", {})
        key: str | None = written
        if "enum" in names:
            known = [name for name in names["enum"] if isinstance(name, str)]
            key = written.lstrip("0")
        elif has_least_hands(part):
            key, known = spellings.least_hand(written), list(least_strengths("five_card"))
        elif "$ref" in names:
            key = spellings.category(written)
        elif names:  # the file's own names, which the schema checks
            return written
        elif self.type.is_prose:
            key = next((key for key in known if spellings.bare(key) == spellings.bare(written)), written)
        if key in known:
            return key
        if not keys:
            known = [name for name in known if name not in self.type.unsuggested]
        close = misspelling_of(written, known)
        where = f" in {'.'.join(keys)}" if keys else ""
        if value.value == "" and written[:1].isdigit() and ":" not in written:
            hint = "A comma inside { } starts a new key: write 1000 or 2.50, with no comma"
            self.settings.unknown.add(keys)
        elif re.search(r":\S", written):
            hint = "Put a space after the colon"
            self.settings.unknown.add(keys)
        elif (
            "$ref" not in names and (table := self.paytable_above()) and (hand := spellings.category(written))
        ):
            hint, close = (
                f"Check its indentation: it belongs in {'.'.join(table)}, level with the line above",
                None,
            )
            self.settings.unknown.add((*table, hand))
        else:
            hint = self.hint(written, close, known)
        if "enum" in names:
            self.settings.unknown.add(keys)
        elif close:
            self.settings.unknown.add((*keys, spellings.category(close) or close))
        self.settings.problems.append(place.problem(f"unknown key {quoted(written)}{where}. {hint}"))
        return None

    def paytable_above(self) -> Keys:
        """The table that the last key read was a line of, if it was one."""
        last = next(reversed(self.settings.places))
        return last[:-1] if last and spellings.category(last[-1]) else ()

    def hint(self, written: str, close: str | None, known: list[str]) -> str:
        homes = dict.fromkeys(
            ".".join(keys[:-1]) or "the top level"
            for keys, _ in walk(self.type.schema)
            if keys[-1] == written
        )
        if homes and not close:
            return f"Check its indentation: it belongs in {' or '.join(homes)}"
        odd = next((char for char in written if not char.isascii()), None)
        note = f"It holds U+{ord(odd):04X} ({unicodedata.name(odd, 'no name').lower()}). " if odd else ""
        return note + (f"Did you mean {close}?" if close else f"The keys here are {', '.join(known)}")
