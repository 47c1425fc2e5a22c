"""The best strategy, at a table. It is the very play whose edge `analyze` gives."""

from housebook.engine.cards import Cards
from housebook.games.banked.maths import solving
from housebook.games.banked.maths.parameters import choices_of, parameters_of, positions_of
from housebook.games.banked.rules import BankedRules
from housebook.games.banked.streets import Choice, Position


class BestPlayer:
    def __init__(self, rules: BankedRules, ante: int) -> None:
        self._numbers = {
            _key(position): number for number, position in enumerate(positions_of(rules, "best"))
        }
        self._policy = solving.policy(parameters_of(rules, ante, "best"))

    def choose(self, position: Position, cards: Cards, board: Cards) -> Choice:
        """`board` is the cards that are face up on the position's street."""
        return choices_of(position, "best")[self._policy.choice(self._numbers[_key(position)], cards, board)]


def _key(position: Position) -> object:
    """All that the rest of a round depends on. Equal rules that were read twice have equal keys."""
    return position.index, frozenset(position.stakes.items()), position.withdrawn, position.folded
