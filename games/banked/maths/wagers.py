"""Every way that the main wagers of settled seats could have ended, for the return monitor.

Only the *last draw* is left to chance: the dealer's cards, or with no dealer, the last board cards that no
decision has seen. So the figures hold for any play, even if the seats showed each other their hands.
With neither a dealer nor a decision, that is the whole hand.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import combinations

import numpy as np

from housebook.analysis.groups import Floats, Ints
from housebook.analysis.side_bets import least_hand_counts
from housebook.analysis.wagers import SettledRound, Wagers
from housebook.engine.cards import UNKNOWN, Cards
from housebook.engine.pays import least_strength
from housebook.engine.ranking import Ranking, strength_in
from housebook.engine.round import DEALER, SeatResult
from housebook.games.banked.maths.parameters import shape_of
from housebook.games.banked.maths.policy import KIND
from housebook.games.banked.maths.prices import least_hands
from housebook.games.banked.maths.strengths import lines_reached, with_each
from housebook.games.banked.payouts import BONUS, pay_showdown
from housebook.games.banked.rules import BankedRules

_BOARD_DRAW = 2  # the most board cards that are left to chance: every set of them is ranked for each seat


@cache
def _every_draw(cards: int) -> tuple[Ints, Ints]:
    """The kinds of each, and a bit for each of its cards."""
    draws = np.array(list(combinations(range(52), cards)), np.int64)
    return draws, (1 << draws).sum(1)


def main_wagers(rules: BankedRules, rounds: Sequence[SettledRound]) -> Wagers:
    shape, qualifier = shape_of(rules), rules.qualifying_strength
    least = least_hands(shape.ranking)
    undecided = shape.board - max((street.board for street in rules.streets), default=0)
    from_board = 0 if shape.dealer else min(undecided, _BOARD_DRAW)
    draws, bits = _every_draw(from_board)

    @cache
    def net(stakes: tuple[tuple[str, int], ...], ante: int, seat: int, dealer: int | None) -> int:
        return sum(wager.net for wager in pay_showdown(rules, dict(stakes), ante, seat, dealer))

    rows, ways = [], []
    for index, (stakes, result) in enumerate(rounds):
        board = result.board[: shape.board - from_board]
        held = [card for dealt in result.deal if dealt.to > DEALER for card in dealt.cards]
        seen = sum(1 << KIND[card] for card in (*held, *board) if card != UNKNOWN)
        if UNKNOWN in board:
            pass  # dealt by hand, and every seat folded
        elif shape.dealer:
            strengths, their_bits = _dealer_hands(shape.ranking, board, shape.dealer)
            dealers = strengths[their_bits & seen == 0]
        else:
            possible = draws[bits & seen == 0]
        for stake, seat in zip(stakes, result.seats, strict=True):
            placed, paid = _placed(rules, seat, stake.ante)
            staked = stake.ante * sum(antes for _, antes in placed)
            rows.append((index, stake.ante, staked, paid))
            if seat.outcome == "fold":
                ways.append([(-staked, 1.0)])
            elif not (shape.dealer or rules.streets):
                hands = least_hand_counts(rules.deck, shape.seat + shape.board, shape.ranking)
                nets = [net(placed, stake.ante, least_strength(hand, shape.ranking), None) for hand in hands]
                chances = np.array(list(hands.values())) / sum(hands.values())
                ways.append(sorted(zip(nets, chances.tolist(), strict=True)))
            elif not shape.dealer:
                lines = lines_reached(least, _with(shape.ranking, seat.hand.cards + board, possible))
                chances = np.bincount(lines) / len(lines)
                nets = [net(placed, stake.ante, least[line], None) for line in np.flatnonzero(chances)]
                ways.append(sorted(zip(nets, chances[chances > 0].tolist(), strict=True)))
            else:
                own = strength_in(shape.ranking, seat.hand.cards + board)
                # The dealer's hands from the weakest up, in runs that are paid alike.
                starts = sorted({0, qualifier, own, own + 1})
                firsts = dealers.searchsorted(np.array(starts, np.int32))
                chances = np.diff([*firsts, len(dealers)]) / len(dealers)
                nets = [net(placed, stake.ante, own, start) for start in starts]
                ways.append(list(zip(nets, chances.tolist(), strict=True)))
    numbers, antes, wagered, nets_paid = np.array(rows, np.int64).T
    width = max(2, *map(len, ways))
    table: Floats = np.array([row + [(row[-1][0], 0.0)] * (width - len(row)) for row in ways], float)
    return Wagers(numbers, antes, wagered, nets_paid, table[:, :, 0], table[:, :, 1], True)


@lru_cache(maxsize=1)  # a game with no board ranks them once
def _dealer_hands(ranking: Ranking, board: Cards, cards: int) -> tuple[Ints, Ints]:
    """The strength of every holding on this board, lowest first, and its cards as bits."""
    draws, bits = _every_draw(cards)
    strengths = _with(ranking, board, draws)
    order = strengths.argsort()
    return strengths[order], bits[order]


def _with(ranking: Ranking, cards: Cards, draws: Ints) -> Ints:
    return with_each(ranking, np.array([KIND[card] for card in cards], np.int64), draws)


def _placed(rules: BankedRules, seat: SeatResult, ante: int) -> tuple[tuple[tuple[str, int], ...], int]:
    """The Antes on each wager at the end, and what the log says that they were paid."""
    wagers = [wager for wager in seat.wagers if wager.name.removesuffix(BONUS) in rules.wagers]
    placed = tuple((wager.name, wager.stake // ante) for wager in wagers if wager.stake)
    return placed, sum(wager.net for wager in wagers)
