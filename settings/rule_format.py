"""What a game adds to a rule file: its own keys, how they become rules, and how they are written back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, Generic, NamedTuple

from housebook.engine.game import R
from housebook.engine.ranking import Ranking
from housebook.engine.rules import Paytable
from housebook.settings.builder import RulesBuilder
from housebook.settings.problems import Keys
from housebook.settings.reader import Settings
from housebook.settings.schema import Schema


class RuleWarning(NamedTuple):
    """What can be played, but may not be meant."""

    keys: Keys
    causes: tuple[Keys, ...]  # other keys that have a part in it
    message: str


class RuleFormat(ABC, Generic[R]):
    keys: Mapping[str, Schema]  # the JSON Schema of each of the game's own keys
    replaced_whole: tuple[Keys, ...] = ()  # by a file that extends another, and not merged key by key
    causes: Mapping[str, tuple[Keys, ...]] = {}  # a fault at one key can have its cause at these

    @abstractmethod
    def build(self, builder: RulesBuilder) -> R: ...

    @abstractmethod
    def written(self, rules: R) -> dict[str, Any]:
        """The game's own keys, such that they load to the same rules."""

    def amounts(self, settings: Settings) -> list[Keys]:
        """The game's own keys that hold money, which must be restated when the currency changes."""
        return []

    def odds_tables(self, settings: Settings) -> list[Keys]:
        """Where there are `pays` that hold odds, apart from `paytable`."""
        return []

    def pay_keys(self, settings: Settings) -> dict[Keys, Ranking]:
        """Where there are pays by least hand, and the ranking of each. See `settings.pay_lines`."""
        return {}

    def follows_from_doubt(self, settings: Settings, keys: Keys) -> bool:
        """Whether a fault at `keys` may only follow from a value that could not be read, beyond `causes`."""
        return False

    def warnings(self, rules: R) -> Iterable[RuleWarning]:
        return ()

    def with_paytable(self, plain: R, paytable: Paytable) -> tuple[str, R] | None:
        """A game in which to judge a paytable that is validated alone, and that game's name."""
        return None
