"""What each wager of a game returns in theory. Per Ante and per unit wagered are different figures."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from housebook.analysis import side_bets
from housebook.analysis.edge import edge_of, tally
from housebook.analysis.terms import terms_of
from housebook.engine.round import SideBet
from housebook.engine.rules import CaribbeanRules, Rules

Game = Literal["main"] | SideBet


class Return(Struct, frozen=True):
    game: Game
    stake: int  # the Ante or side bet at which it holds
    per_wagered: float
    per_ante: float | None = None
    margin: float | None = None  # of an estimate per Ante, at 99%


def theoretical_returns(rules: Rules) -> Iterator[Return]:
    """Against best play at the least Ante, and at the greatest too if a cap or rounding makes it differ."""
    if not isinstance(rules, CaribbeanRules):
        yield Return("main", rules.ante.min, 1.0)  # the whole pot is paid out
        return
    antes = {terms_of(rules, rules.ante.min): rules.ante.min}
    antes.setdefault(terms_of(rules, rules.ante.max), rules.ante.max)
    for terms, ante in antes.items():
        result = tally(terms, "best", quick=True)
        edge = edge_of(terms, "best", result).value
        yield Return("main", ante, 1 - edge / float(result.wagered(terms)), 1 - edge, result.margin)
    if bet := rules.side_bets.five_plus_one:
        returned = side_bets.five_plus_one(rules.deck, bet, bet.stake.min).returned
        yield Return("five_plus_one", bet.stake.min, float(returned))
    if jackpot := rules.side_bets.jackpot:
        yield Return("jackpot", jackpot.stake, float(side_bets.jackpot(rules.deck, jackpot).returned))
