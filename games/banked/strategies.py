"""The automatic players of a banked game."""

from housebook.analysis.strategies import Strategy
from housebook.engine.cards import Cards
from housebook.engine.round import Move, RoundState
from housebook.games.banked.maths.best_player import BestPlayer
from housebook.games.banked.play import position_to_act
from housebook.games.banked.rules import BankedRules


def banked_strategy(name: str, rules: BankedRules, ante: int) -> Strategy:
    """No rule of thumb suits every description, so `basic` is `best`."""

    def always_bet(play: RoundState, cards: Cards, face_up: Cards) -> Move:
        """The least raise that is offered, or ride."""
        action, multiple = next(iter(position_to_act(rules, play).choices))
        return Move(play.turn or 0, action, multiple=multiple)

    if name == "always-bet":
        return always_bet
    player = BestPlayer(rules, ante)

    def best(play: RoundState, cards: Cards, face_up: Cards) -> Move:
        action, multiple = player.choose(position_to_act(rules, play), cards, face_up)
        return Move(play.turn or 0, action, multiple=multiple)

    return best
