"""What each seat has at stake in a round that is still open."""

from housebook.engine.round import RoundState, WagerName
from housebook.engine.rules import Rules
from housebook.games.rounds import settle


def at_stake(rules: Rules, play: RoundState) -> list[dict[WagerName, int]]:
    """For each seat, by wager. It is what a void would return, which no card affects, so any deck serves."""
    result = settle(rules, play, rules.deck.cards, void=True)
    return [{wager.name: wager.stake for wager in seat.wagers if wager.stake} for seat in result.seats]
