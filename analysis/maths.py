"""What a game that has been analysed answers about its main wagers. Side bets are apart."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Generic

from housebook.analysis.edge import Edge, Progress
from housebook.analysis.study import HandWorths, Study
from housebook.engine.game import R

if TYPE_CHECKING:
    from housebook.analysis.wagers import SettledRound, Wagers


class Maths(ABC, Generic[R]):
    """The rules can be played, and `ante` is within their limits, in the currency's smallest unit."""

    @abstractmethod
    def edge(
        self, rules: R, ante: int, strategy: str, seed: str, quick: bool, progress: Progress | None
    ) -> Edge:
        """With `quick`, a rougher estimate will do where the full one is not in the cache."""

    @abstractmethod
    def study(self, rules: R, ante: int, strategy: str, seed: str, progress: Progress | None) -> Study: ...

    def hand_worths(self, rules: R, ante: int, progress: Progress | None) -> HandWorths:
        """With best play, as roughly as a `quick` edge. The rules form shows them beside each pay."""
        return {}

    def is_slow(self, rules: R) -> bool:
        """Whether even a `quick` edge can take many seconds. Such work reports progress before it begins."""
        return False

    @abstractmethod
    def best_antes(self, rules: R) -> list[int]:
        """The Antes among which the player does best: a cap and rounding make the edge depend on it."""

    @abstractmethod
    def worst_antes(self, rules: R) -> list[int]:
        """Those among which the player does worst."""

    @abstractmethod
    def wagers(self, rules: R, rounds: "Sequence[SettledRound]") -> "Wagers":
        """What each seat could have been paid, given the cards seen and the decisions made."""
