"""The streets of a banked game, and the ways that one seat can take through them.

What a seat may do depends on its own decisions alone: never on a card, or on another seat.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from housebook.engine.round import Action, Move
from housebook.engine.rules import Record

Choice = tuple[Action, int]  # an action, and for a raise its multiple of the Ante


class Street(Record, frozen=True):
    """Raise one of `multiples` on the wager, or do the other thing. With none, ride or withdraw it."""

    board: int  # how many of its cards are face up
    wager: str
    otherwise: Literal["check", "fold", "withdraw"]  # also what a seat does when its time runs out
    multiples: tuple[int, ...] = ()  # lowest first


@dataclass(frozen=True, eq=False)
class Position:
    """Where one seat stands after its decisions so far."""

    streets: tuple[Street, ...]
    index: int  # of the street on which it decides next; after the last, it has no more to decide
    stakes: dict[str, int]  # what it has at stake, in Antes, by wager
    withdrawn: frozenset[str] = frozenset()
    folded: bool = False

    @property
    def street(self) -> Street | None:
        return self.streets[self.index] if self.index < len(self.streets) else None

    @cached_property
    def choices(self) -> dict[Choice, "Position"]:
        """Each decision open to the seat, and where it leads. The least raise or the ride is first."""
        if (street := self.street) is None:
            return {}
        wager, stakes, withdrawn = street.wager, self.stakes, self.withdrawn
        if street.otherwise == "withdraw":
            rest = {name: antes for name, antes in stakes.items() if name != wager}
            return {
                ("ride", 0): self._next(stakes, withdrawn),
                ("withdraw", 0): self._next(rest, withdrawn | {wager}),
            }
        choices = {
            ("raise", multiple): self._next(stakes | {wager: multiple}, withdrawn)
            for multiple in street.multiples
        }
        if street.otherwise == "check":
            return choices | {("check", 0): self._next(stakes, withdrawn)}
        return choices | {("fold", 0): Position(self.streets, len(self.streets), stakes, withdrawn, True)}

    @property
    def offered(self) -> str:
        """Such as `raise:3, raise:4 or check`."""
        *others, last = (Move(0, action, multiple=multiple).word for action, multiple in self.choices)
        return f"{', '.join(others)} or {last}"

    def _next(self, stakes: dict[str, int], withdrawn: frozenset[str]) -> "Position":
        return _from_street(self.streets, self.index + 1, stakes, withdrawn)

    def walk(self) -> Iterator["Position"]:
        """This position, and every one that can follow it."""
        yield self
        for following in self.choices.values():
            yield from following.walk()

    def showdowns(self) -> Iterator["Position"]:
        """One for each way to reach the showdown from here."""
        return (end for end in self.walk() if end.street is None and not end.folded)


def first_position(streets: tuple[Street, ...], stakes: dict[str, int]) -> Position:
    return _from_street(streets, 0, stakes, frozenset())


def _from_street(
    streets: tuple[Street, ...], index: int, stakes: dict[str, int], withdrawn: frozenset[str]
) -> Position:
    """A seat skips a street that would place a wager again, or withdraw one that is not at stake."""
    for street in streets[index:]:
        at_stake = street.wager in stakes
        if at_stake if street.otherwise == "withdraw" else not (at_stake or street.wager in withdrawn):
            break
        index += 1
    return Position(streets, index, stakes, withdrawn)
