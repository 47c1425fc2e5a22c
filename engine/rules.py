"""Resolved house rules: one complete, frozen document, whose hash is its identity.

These fields are stored in logs. A field added later needs a default, which leaves it out of the
documents that do not use it, so that their hashes hold.
"""

from hashlib import sha256
from typing import Any

import msgspec

from housebook.engine.cards import Cards, fresh_deck
from housebook.engine.money import Currency, Ratio
from housebook.engine.ranking import Category

MILLION = 1_000_000  # shares are counted in millionths


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """A frozen value that can be stored in a log. A field that has its default is left out."""


class Limits(Record, frozen=True):
    min: int
    max: int


class Deck(Record, frozen=True):
    decks: int
    jokers: int
    wild_ranks: tuple[str, ...]  # lowest first

    @property
    def cards(self) -> Cards:
        return fresh_deck(self.decks, self.jokers)

    @property
    def allows_five_of_a_kind(self) -> bool:
        return bool(self.decks > 1 or self.jokers or self.wild_ranks)


class Timeout(Record, frozen=True):
    seconds: int
    action: str


class Paytable(Record, frozen=True):
    name: str
    pays: dict[Category, Ratio]


class OddsBet(Record, frozen=True):
    """A side bet that is paid at odds."""

    stake: Limits
    pays: dict[Category, Ratio]


class Prize(Record, frozen=True):
    """A fixed amount or a share of the meter, never both."""

    amount: int = 0
    share_millionths: int = 0


class Jackpot(Record, frozen=True):
    meter: str  # tables that name the same meter, in the same currency, share it
    stake: int
    contribution_millionths: int
    reset: int
    prizes: dict[Category, Prize]


class Rules(Record, frozen=True, tag_field="game"):
    """What every game's rules have. Each game adds its own fields in a subclass, tagged with its name."""

    semantics: int  # which behaviour of the game; see `Game.semantics`
    name: str
    description: str
    currency: Currency
    seats: int
    ante: Limits
    deck: Deck
    timeout: Timeout | None

    @property
    def game(self) -> str:
        return str(self.__struct_config__.tag)


canonical_json = msgspec.json.Encoder(order="sorted").encode


def rules_hash(rules: Rules) -> str:
    return sha256(canonical_json(rules)).hexdigest()


def to_document(rules: Rules) -> dict[str, Any]:
    return msgspec.json.decode(canonical_json(rules), type=dict[str, Any])
