"""The automatic players of Caribbean poker."""

from housebook.analysis.strategies import Strategy
from housebook.engine.round import Move
from housebook.games.caribbean.basic_strategy import basic_player
from housebook.games.caribbean.rules import CaribbeanRules


def caribbean_strategy(name: str, rules: CaribbeanRules, ante: int) -> Strategy:
    if name == "best":
        from housebook.games.caribbean.maths.best_player import BestPlayer  # only this one needs numpy

        return BestPlayer(rules, ante)
    return (
        basic_player(rules) if name == "basic" else lambda play, cards, face_up: Move(play.turn or 0, "bet")
    )
