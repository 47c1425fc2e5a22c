"""Why a paytable of least hands cannot be played."""

from collections.abc import Iterator, Mapping

from housebook.engine.pays import LeastHand, Pay, least_strengths
from housebook.engine.playable import MAX_ODDS, Fault, KeyPath
from housebook.engine.ranking import Ranking


def line_faults(path: KeyPath, lines: Mapping[LeastHand, Pay], ranking: Ranking) -> Iterator[Fault]:
    least, where = least_strengths(ranking), ".".join(path)
    named: dict[int, LeastHand] = {}
    for hand, pay in lines.items():
        if hand not in least:
            yield Fault((*path, hand), f"{where} pays {hand[:40]}, which is no hand in the {ranking} ranking")
        elif (first := named.setdefault(least[hand], hand)) != hand:
            yield Fault((*path, hand), f"{where} has two lines for one least hand: {first} and {hand}")
        if not isinstance(pay, str) and not all(0 < term <= MAX_ODDS for term in pay):
            yield Fault((*path, hand), f"both terms of the odds in {where} must be from 1 to {MAX_ODDS}")
