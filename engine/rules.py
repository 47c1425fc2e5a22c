"""Resolved house rules: one complete, frozen document, whose hash is its identity.

These fields are stored in logs. A field added later needs a default, which leaves it out of the
documents that do not use it, so that their hashes hold.
"""

import sys
from functools import cached_property
from hashlib import sha256
from typing import Any, Literal

import msgspec

from housebook.engine.cards import Cards, fresh_deck
from housebook.engine.money import Currency, Ratio
from housebook.engine.pays import PayLines
from housebook.engine.ranking import Category, Ranking

MILLION = 1_000_000  # shares are counted in millionths

Dealing = Literal["by_hand"] | None  # None: from a seed


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """A frozen value that can be stored in a log. A field that has its default is left out."""


class Limits(Record, frozen=True):
    min: int
    max: int

    def labelled(self, currency: Currency) -> str:
        most = currency.labelled(self.max)
        return most if self.min == self.max else f"{currency.text(self.min)} to {most}"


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


class CardCounts(Record, frozen=True):
    """How many of each holder's cards, counted from the first dealt."""

    seat: int = 0
    dealer: int = 0
    board: int = 0
    upcard: int = 0


class _WithChoices(Record, frozen=True):
    """msgspec knows a default by identity, so an equal text from a file would change the hash."""

    def __post_init__(self) -> None:
        for field in self.__struct_fields__:
            if type(value := getattr(self, field)) is str:
                msgspec.structs.force_setattr(self, field, sys.intern(value))


class OddsBet(_WithChoices, frozen=True):
    """A side bet that is paid at odds. A hand that reaches no line loses."""

    stake: Limits
    pays: PayLines
    cards: CardCounts | None = None  # None for the bets that have usual cards
    ranking: Ranking = "five_card"
    on_fold: Literal["stands", "lost"] = "stands"
    label: dict[str, str] = {}  # by language


class Prize(Record, frozen=True):
    """A fixed amount or a share of the meter, never both."""

    amount: int = 0
    share_millionths: int = 0
    for_one: int = 0  # where the amount is stated as so many times the stake


class Jackpot(_WithChoices, frozen=True):
    meter: str  # tables that name the same meter, in the same currency, share it
    stake: int
    contribution_millionths: int
    reset: int
    prizes: dict[Category, Prize]
    cards: CardCounts | None = None
    ranking: Ranking = "five_card"
    envy: dict[Category, int] = {}  # what every other seat with the bet gets for such a hand
    reserve_millionths: int = 0  # a further share of each stake, for the meter after the next win
    label: dict[str, str] = {}


class SideBets(Record, frozen=True, dict=True, gc=True):  # a `__dict__`, in which their offers are kept
    five_plus_one: OddsBet | None = None
    jackpot: Jackpot | None = None
    others: dict[str, OddsBet] = {}  # under the names that the operator chose


class Rules(Record, frozen=True, tag_field="game", dict=True, gc=True):  # a `__dict__` for what is cached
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

    @cached_property
    def by_hand(self) -> bool:
        """Whether the cards are physical. A game allows that by having a field `dealt`."""
        return getattr(self, "dealt", None) is not None


_canonical = msgspec.json.Encoder(order="sorted")
canonical_json, canonical_lines = _canonical.encode, _canonical.encode_lines


def rules_hash(rules: Rules) -> str:
    return sha256(canonical_json(rules)).hexdigest()


def to_document(rules: Rules) -> dict[str, Any]:
    return msgspec.json.decode(canonical_json(rules), type=dict[str, Any])
