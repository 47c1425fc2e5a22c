"""What a rule file says, valid or not, with all that it inherits and every shipped paytable filled in."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from typing import Any

from housebook.engine.errors import Refusal
from housebook.engine.pays import ANY_HAND
from housebook.games.table import GAMES, rule_format_of
from housebook.rules import loader, schemas
from housebook.rules.finding import find, shipped
from housebook.rules.writing import as_yaml
from housebook.settings import pay_lines, spellings
from housebook.settings.problems import Keys
from housebook.settings.schema import Schema, expanded, has_least_hands, types_of
from housebook.settings.spellings import is_none
from housebook.settings.yaml_edit import Data, read_data

NONE = "none"


def value_at(data: Any, keys: Keys) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def is_table(part: Schema) -> bool:
    """Whether its keys are hands or counts, and not names."""
    return bool({"$ref", "enum"} & set(part.get("propertyNames", ())))


def takes_one_pay(part: Schema) -> bool:
    """Whether plain odds may stand in place of the table."""
    return is_table(part) and "number" in types_of(part)


def stored_key(part: Schema, written: str) -> str:
    """The one spelling of a table's line."""
    if not is_table(part):
        return written
    if "enum" in part["propertyNames"]:
        return written.lstrip("0")
    return (spellings.least_hand if has_least_hands(part) else spellings.category)(written) or written


@cache
def shipped_values(name: str) -> Data:
    return read_data(as_yaml(loader.load(name).rules))


@dataclass(frozen=True)
class Draft:
    text: str
    game: str
    own: Data  # as the text has it
    inherited: Data
    values: Data  # the two together, in one spelling

    @classmethod
    def of(cls, text: str, file: str) -> "Draft | None":
        """None if the text does not say which game it is, or extends what is not shipped."""
        own, inherited = read_data(text, file), {}
        if "extends" in own:
            if (parent := str(own["extends"]).strip()) not in shipped("variant"):
                return None
            inherited = deepcopy(shipped_values(parent))
            del inherited["name"], inherited["description"]
        game = spellings.one_of(str(own.get("game", inherited.get("game"))), GAMES)
        if game is None:
            return None
        draft = cls(text, game, own, inherited, {})
        if "extends" not in own and "paytable" in rule_format_of(game).keys:
            inherited["paytable"] = draft.part(("paytable",))["default"]
        inherited.update(draft.spelled(inherited, ()))
        draft.values.update(draft._merged(inherited, draft.spelled(own, ()), ()))
        return draft

    def part(self, keys: Keys) -> Schema:
        """Of the schema. It is empty for a key that the schema lacks."""
        part = root = schemas.schema("variant", self.game)
        for key in keys:
            inner = part.get("properties", {}).get(key) or part.get("additionalProperties")
            part = expanded(inner, root) if isinstance(inner, dict) else {}
        return part

    def is_replaced_whole(self, keys: Keys) -> bool:
        """By a file that extends another."""
        return keys in (("paytable",), *rule_format_of(self.game).replaced_whole) or has_least_hands(
            self.part(keys)
        )

    def _merged(self, below: Data, above: Data, keys: Keys) -> Data:
        merged = dict(below)
        for key, value in above.items():
            here = (*keys, key)
            by_key = isinstance(value, dict) and isinstance(below.get(key), dict)
            by_key = by_key and not self.is_replaced_whole(here)
            merged[key] = self._merged(below[key], value, here) if by_key else value
        return merged

    def spelled(self, value: Any, keys: Keys, stake_first: bool = False) -> Any:
        """A value as the form shows it."""
        part = self.part(keys)
        if isinstance(value, str) and not is_none(value):
            value = self._in_full(value, keys, part)
        if not isinstance(value, dict):
            return _win_first(value) if stake_first and isinstance(value, str) else value
        is_turned = spellings.bare(str(value.get("odds", ""))) == "stakefirst"
        return {
            stored_key(part, key): self.spelled(
                inner,
                (*keys, stored_key(part, key)),
                (stake_first and is_table(part)) or (is_turned and key == "pays"),
            )
            for key, inner in value.items()
        }

    def _in_full(self, text: str, keys: Keys, part: Schema) -> Any:
        """Text that stands for a mapping: a shipped paytable, one pay for every hand, or one label."""
        if (keys == ("paytable",) or has_least_hands(part)) and text.strip() in shipped("paytable"):
            table = read_data(find(text.strip(), "paytable").content.decode())
            return {key: table[key] for key in ("name", "pays")} if keys == ("paytable",) else table["pays"]
        if has_least_hands(part) and not pay_lines.names_a_file(text):
            return {ANY_HAND: text}
        return {"en": text} if part.get("properties") == pay_lines.LABEL_SCHEMA["properties"] else text


def _win_first(text: str) -> str:
    with suppress(Refusal):
        return "{} to {}".format(*spellings.odds(text.strip(), stake_first=True).pays.as_integer_ratio())
    return text
