"""From a rule file's merged settings to the typed values that rules are made of."""

from typing import Any

from housebook.engine.cards import RANKS
from housebook.engine.money import Currency
from housebook.engine.playable import MAX_SEATS
from housebook.engine.ranking import CATEGORIES
from housebook.engine.rules import Deck, Limits, Paytable, Timeout
from housebook.settings import spellings
from housebook.settings.reader import Settings
from housebook.settings.schema import Schema

JACKPOT_KEYS = ("side_bets", "jackpot")


class RulesBuilder:
    """Where a value is at fault a stand-in takes its place, so that the others can be judged."""

    def __init__(self, settings: Settings, schema: Schema, semantics: int) -> None:
        self.settings, self._schema, self._semantics = settings, schema, semantics
        self.currency: Currency = settings.values.get("currency") or spellings.currency("USD")

    def value(self, *keys: str, stand_in: Any = None) -> Any:
        if (value := self.settings.get(keys)) is not None:
            return value
        part = self._schema
        for key in keys:
            part = part["properties"].get(key) or part["additionalProperties"]
        if "default" in part:
            return part["default"]
        if not self.settings.in_doubt(keys):
            self.settings.refuse(keys, f"{'.'.join(keys)} is missing")
        return stand_in

    def amount(self, *keys: str) -> int:
        self.value(*keys)
        units = self.settings.read(keys, self.currency.units)
        return 1 if units is None else units

    def limits(self, *keys: str) -> Limits:
        return Limits(self.amount(*keys, "min"), self.amount(*keys, "max"))

    def shared_fields(self) -> dict[str, Any]:
        """Those of `Rules` itself."""
        values = self.settings.values
        wild = {rank.replace("10", "T") for rank in self.value("deck", "wild_ranks")}
        timeout = Timeout(self.value("timeout", "seconds"), self.value("timeout", "action"))
        return {
            "semantics": self._semantics,
            "name": values.get("name", ""),
            "description": values.get("description", ""),
            "currency": self.currency,
            "seats": values.get("seats", MAX_SEATS),
            "ante": self.limits("ante"),
            "deck": Deck(
                self.value("deck", "decks"),
                self.value("deck", "jokers"),
                tuple(sorted(wild, key=RANKS.index)),
            ),
            "timeout": None if values.get("timeout", {}) is None else timeout,
        }

    def paytable(self) -> Paytable:
        keys = ("paytable", "pays")
        stand_ins = {hand: (1, 1) for hand in CATEGORIES if self.settings.in_doubt((*keys, hand))}
        return Paytable(
            self.settings.get(("paytable", "name")) or "", stand_ins | (self.settings.get(keys) or {})
        )
