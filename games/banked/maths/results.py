"""The endings of a banked game, gathered into the lines of a PAR sheet. Each has one stake and one net."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from housebook.analysis.study import ResultLine
from housebook.engine.ranking import Category, category_of
from housebook.engine.round import Outcome
from housebook.games.banked.maths.prices import NO_GAME, least_hand_names
from housebook.games.banked.rules import BankedRules
from housebook.games.banked.streets import Position
from housebook.language.words import ENGLISH

# In the order of the sheet. The first six are `prices.OUTCOMES`.
_KINDS: list[tuple[Outcome, str]] = [
    ("win", "Win"),
    ("push", "Tie"),
    ("lose", "Dealer is higher"),
    ("no_game", "No game, higher"),
    ("no_game", "No game, equal"),
    ("no_game", "No game, lower"),
    ("no_game", "No game"),
    ("push", "Push"),
    ("lose", "Lose"),
    ("fold", "Fold"),
]
_WIN, _ANY_NO_GAME, _PUSH, _LOSE, _FOLD = 0, 6, 7, 8, 9


class Ending(NamedTuple):
    position: Position
    hand: int | None  # the strength of the least hand that the seat reached, or None if it folded
    outcome: int  # a place in OUTCOMES
    deals: int
    net: Fraction  # in Antes

    @property
    def staked(self) -> int:
        return sum(self.position.stakes.values())


class _Key(NamedTuple):
    kind: int
    hand: int  # the lowest of the line, or -1 if the hand makes no difference
    name: str
    staked: int
    net: Fraction


def result_lines(
    rules: BankedRules, endings: list[Ending], deals: int, wagered: Fraction
) -> list[ResultLine]:
    counts = Counter[_Key]()
    for key, end in _keys(rules, endings):
        counts[key] += end.deals
    lines = []
    for key in sorted(counts, key=lambda key: (key.kind, -key.hand, -key.staked, -key.net)):
        (outcome, name), chance = _KINDS[key.kind], Fraction(counts[key], deals)
        category: Category | None = category_of(key.hand) if key.name else None
        returned = chance * (key.staked + key.net) / wagered if wagered else Fraction()
        name = f"{name}: {key.name}" if key.name else name
        lines.append(ResultLine(outcome, category, counts[key], chance, key.net, returned, name, key.staked))
    return lines


def _keys(rules: BankedRules, endings: list[Ending]) -> Iterator[tuple[_Key, Ending]]:
    # Without a game, the comparison is named only if some wager is still settled by it.
    compared = any(terms.no_game is None and terms.pays is None for terms in rules.wagers.values())
    groups: defaultdict[tuple[Position, int], list[Ending]] = defaultdict(list)
    for end in endings:
        if end.hand is None:
            yield _Key(_FOLD, -1, "", end.staked, end.net), end
        else:
            kind = _ANY_NO_GAME if end.outcome >= NO_GAME and not compared else end.outcome
            groups[end.position, kind].append(end)
    for (_, kind), ends in groups.items():
        by_hand = kind == _WIN or len({end.net for end in ends}) > 1
        for hand, name, end in _named(rules, ends) if by_hand else ((-1, "", end) for end in ends):
            if not rules.cards.dealer:
                kind = _WIN if end.net > 0 else _LOSE if end.net < 0 else _PUSH
            yield _Key(kind, hand, name, end.staked, end.net), end


def _named(rules: BankedRules, ends: list[Ending]) -> Iterator[tuple[int, str, Ending]]:
    """By category, and within one by each run of hands that are paid alike."""
    names = least_hand_names(rules.ranking)
    ordered = sorted(ends, key=lambda end: end.hand or 0)
    for category, same in groupby(ordered, lambda end: category_of(end.hand or 0)):
        runs = [list(run) for _, run in groupby(same, lambda end: end.net)]
        for run in runs:
            lowest = run[0].hand or 0
            if run is runs[0]:
                lowest, name = lowest >> 20 << 20, f"{'lower ' * (len(runs) > 1)}{ENGLISH.category(category)}"
            else:
                name = ENGLISH.category(names[lowest]).removeprefix("Pair of ")
            yield from ((lowest, name.lower(), end) for end in run)
