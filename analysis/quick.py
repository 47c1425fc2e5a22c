"""A look at the edge that is quick enough for `rules validate`."""

from collections.abc import Iterator
from fractions import Fraction
from math import lcm

from housebook.analysis import side_bets
from housebook.analysis.edge import Edge, edge_of, tally
from housebook.analysis.terms import banked, terms_of
from housebook.engine.rules import CaribbeanRules, Rules

# Room for what perfect exchanges could gain over `best`, in Antes. It is far more than has been measured.
NEAR_BEST_ALLOWANCE = 0.001


def quick_edge(rules: Rules, ante: int) -> Edge | None:
    """Against `best`. With an exchange it is a rough estimate, unless the cache has a full one."""
    if not isinstance(rules, CaribbeanRules):
        return None
    terms = terms_of(banked(rules), ante)
    return edge_of(terms, "best", tally(terms, "best", quick=True))


def edge_warnings(rules: Rules) -> list[str]:
    """Each wager that favours the player, or may do, at the stakes most likely to show it."""
    if not isinstance(rules, CaribbeanRules):
        return []
    return [*_main_game(rules), *side_bet_warnings(rules)]


def _telling_antes(rules: CaribbeanRules) -> list[int]:
    """Both limits, and the first Ante that loses nothing to rounding: no higher one pays better."""
    bet, limits = rules.bet_multiple, rules.ante
    step = lcm(*(Fraction(won * bet, staked).denominator for won, staked in rules.paytable.pays.values()))
    return sorted({limits.min, min(-(-limits.min // step) * step, limits.max), limits.max})


def _main_game(rules: CaribbeanRules) -> Iterator[str]:
    labelled = rules.currency.labelled
    edges = {ante: quick_edge(rules, ante) for ante in _telling_antes(rules)}
    alike = len(set(edges.values())) == 1
    for ante, edge in list(edges.items())[: 1 if alike else None]:
        if edge is None:
            continue
        where = "" if alike else f" at an Ante of {labelled(ante)}"
        low, high = edge.bounds
        if high < 0:
            yield f"the game favours the player{where}: with best play the house edge is {edge}"
        elif edge.fraction == 0:
            yield f"the house has no edge{where}: with best play it is {edge}"
        elif low <= NEAR_BEST_ALLOWANCE * edge.near_best:
            yield (
                f"cannot tell whether the game favours the player{where}: the house edge is {edge}. "
                f"For a closer figure, run `housebook analyze` with --ante {rules.currency.text(ante)}"
            )


def side_bet_warnings(rules: CaribbeanRules) -> Iterator[str]:
    if bet := rules.side_bets.five_plus_one:
        odds = [side_bets.five_plus_one(rules.deck, bet, stake) for stake in (bet.stake.min, bet.stake.max)]
        best = max(odds, key=lambda one: one.returned)
        if best.returned > 1:
            yield (
                f"the five_plus_one bet favours the player: a stake of {rules.currency.labelled(best.stake)} "
                f"returns {float(best.returned):.2%} per unit staked"
            )
    if jackpot := rules.side_bets.jackpot:
        at_reset = side_bets.jackpot(rules.deck, jackpot).returned
        long_run = side_bets.least_long_run_return(rules.deck, jackpot)
        if at_reset > 1:
            yield (
                "the jackpot bet favours the player: "
                f"at its reset it returns {float(at_reset):.2%} per unit staked"
            )
        elif long_run > 1:
            yield (
                "the jackpot bet favours the player: contributions and reseeding "
                f"pay out at least {float(long_run):.2%} per unit staked in the long run"
            )
