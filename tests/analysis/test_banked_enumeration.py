"""On made-up descriptions and a short deck, the solver agrees with dealing every card, one by one."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations
from random import Random

import pytest

from housebook.engine.cards import RANKS, SUITS
from housebook.engine.ranking import strength_in
from housebook.games.banked.maths import solving
from housebook.games.banked.maths.parameters import choices_of, parameters_of, positions_of
from housebook.games.banked.payouts import pay_showdown
from housebook.rules.loader import load_text

TURN_AND_RIVER = """
cards: {seat: 2, dealer: 2, board: %d}
dealer_qualifies: two_pair
max_payout: 150
wagers:
  ante: {stake: 1, win: {straight_flush: 40, full_house: 7 to 3, two_pair: 1}, tie: 1 to 2, no_game: push}
  early: {win: 1 to 1, bonus: {four_of_a_kind: 2}}
  late: {win: 2 to 3, lose: {full_house: push}}
streets:
  - {board: 2, wager: early, raise: [2], otherwise: check}
  - {board: 4, wager: late, raise: [1, 3], otherwise: fold}
"""
ONE_BY_ONE = """
cards: {seat: 2, dealer: 2, board: 3}
dealer_qualifies: ace_king
wagers:
  ante: {stake: 2, win: 1 to 1, no_game: {flush: 3, high_card: 1 to 2}}
  again: {win: {flush: 5, pair_of_kings: 1}}
  hand: {pays: {flush: 9, three_of_a_kind: 3, pair_of_aces: push}}
streets:
  - {board: 0, wager: again, raise: [1], otherwise: check}
  - {board: 1, wager: hand, raise: [1], otherwise: check}
  - {board: 2, withdraw: again}
  - {board: 3, wager: hand, raise: [1], otherwise: fold}
"""
THREE_AND_TWO = """
cards: {seat: 3, dealer: 3, board: 2}
dealer_qualifies: pair_of_queens
wagers:
  ante: {stake: 1, win: {straight_flush: 9, high_card: 1}, no_game: 1 to 1}
  call: {win: 1 to 1}
streets:
  - {board: 1, wager: call, raise: [1, 2], otherwise: fold}
"""
THREE_CARDS = """
cards: {seat: 3, dealer: 3}
ranking: three_card
dealer_qualifies: ace_high
wagers:
  ante: {stake: 1, win: 1 to 1, tie: 1 to 1, bonus: {royal_flush: 9, straight: 1 to 3}}
  play: {win: 6 to 5, no_game: push}
streets:
  - {board: 0, wager: play, raise: [1, 2], otherwise: fold}
"""
# Wherever neither wager can win or lose, all choices are worth the same.
TIES = """
cards: {seat: 2, board: 4}
wagers:
  ante: {stake: 1, pays: {straight_flush: 20, high_card: push}}
  more: {pays: {four_of_a_kind: 1, high_card: push}}
streets:
  - {board: 3, withdraw: ante}
  - {board: 4, wager: more, raise: [1, 2], otherwise: check}
"""
HUGE = ONE_BY_ONE.replace("three_of_a_kind: 3", "four_of_a_kind: 9973 to 7, three_of_a_kind: 999 to 998")


def described(text, ante):
    return load_text(
        f"name: made-up\ngame: banked\nante: {{min: {ante}, max: {ante}}}\n{text}", "x.yaml"
    ).rules


class Literal:
    """How each holding's deals end, by (Antes at stake, net), for every order of the board."""

    def __init__(self, rules, ranks):
        self.rules, self.deck = rules, [rank + suit for rank in ranks for suit in SUITS]
        self.chosen = {}
        self.strength = cache(lambda cards: strength_in(rules.ranking, tuple(cards)))
        self.pay = cache(
            lambda position, seat, dealer: sum(
                wager.net for wager in pay_showdown(rules, position.stakes, rules.ante.min, seat, dealer)
            )
        )
        self.endings, self.dealers, self.on_board = map(cache, (self._endings, self._dealers, self._on_board))

    def _on_board(self, board):
        rest = combinations([card for card in self.deck if card not in board], self.rules.cards.dealer)
        return [(cards, self.strength(board.union(cards)) if cards else None) for cards in rest]

    def _dealers(self, holding, board):
        return Counter(strength for cards, strength in self.on_board(board) if holding.isdisjoint(cards))

    def _endings(self, position, holding, board):
        found, staked = Counter(), sum(position.stakes.values())
        if len(board) < (position.street.board if position.street else self.rules.cards.board):
            for card in set(self.deck) - holding - board:
                found.update(self.endings(position, holding, board | {card}))
        elif position.street:
            ways = {choice: self.endings(after, holding, board) for choice, after in position.choices.items()}

            def merit(choice):
                net = sum(net * deals for (_, net), deals in ways[choice].items())
                return net, -sum(position.choices[choice].stakes.values())

            self.chosen[position, holding, board] = best = max(ways, key=merit)
            return ways[best]
        else:
            seat = self.strength(holding | board)
            for dealer, deals in self.dealers(holding, board).items():
                net = -staked * self.rules.ante.min if position.folded else self.pay(position, seat, dealer)
                found[staked, net] += deals
        return found

    def every_ending(self):
        """Holdings that differ only in the names of their suits are dealt once."""
        renamings = [str.maketrans(SUITS, "".join(order)) for order in permutations(SUITS)]
        holdings = Counter(
            frozenset(min(sorted(card.translate(renaming) for card in cards) for renaming in renamings))
            for cards in combinations(self.deck, self.rules.cards.seat)
        )
        found = Counter()
        for holding, alike in holdings.items():
            for ending, deals in self.endings(self.rules.opening, holding, frozenset()).items():
                found[ending] += alike * deals
            self.endings.cache_clear()
            self.dealers.cache_clear()
        return found


@pytest.mark.parametrize(
    ("text", "ranks", "ante"),
    [
        pytest.param(THREE_CARDS, "234QKA", "5.01", id="three cards"),
        pytest.param(ONE_BY_ONE, "2JQKA", "5.01", id="a street after each card"),
        pytest.param(HUGE, "JQKA", "12345678.91", id="sums beyond 64 bits"),
        pytest.param(TIES, "JQKA", "5", id="ties"),
        pytest.param(THREE_AND_TWO, "JQKA", "5", id="three and two"),
        pytest.param(TURN_AND_RIVER % 5, "QKA", "5.01", id="the turn"),
        pytest.param(TURN_AND_RIVER % 4, "JQKA", "5.01", id="four board cards"),
        pytest.param(TURN_AND_RIVER % 4, "2345A", "5.01", id="four, with flushes", marks=pytest.mark.slow),
        pytest.param(
            TURN_AND_RIVER % 5, "2345A", "5.01", id="the turn, with flushes", marks=pytest.mark.slow
        ),
        pytest.param(THREE_AND_TWO, "9TJQKA", "5", id="three and two, with flushes", marks=pytest.mark.slow),
        pytest.param(ONE_BY_ONE, "29TJQKA", "5.01", id="seven ranks", marks=pytest.mark.slow),
    ],
)
def test_every_ending_and_choice_is_that_of_a_literal_enumeration(text, ranks, ante):
    rules = described(text, ante)
    literal, positions = Literal(rules, ranks), positions_of(rules, "best")
    params = parameters_of(rules, rules.ante.min, "best", tuple(map(RANKS.index, ranks)))
    assert (params.limbs > 1) == (text is HUGE)
    wanted, found = literal.every_ending(), Counter()
    edge = solving.house_edge(params, lambda share: None)  # from the backward pass alone
    for number, _, _, deals, net in solving.tally(params, lambda share: None).endings(params):
        staked = sum(positions[number].stakes.values())
        found[staked, net * rules.ante.min // params.ante] += deals * params.orders
    assert found == wanted
    lost = -sum(net * deals for (_, net), deals in wanted.items())
    assert edge == Fraction(lost, wanted.total() * rules.ante.min)

    random, policy = Random(1), solving.policy(params)
    assert len(set(literal.chosen.values())) > 1
    for (position, holding, board), choice in random.choices(list(literal.chosen.items()), k=2000):
        renaming = str.maketrans(SUITS, "".join(random.sample(SUITS, 4)))
        cards = (
            [card.translate(renaming) for card in random.sample(sorted(it), len(it))]
            for it in (holding, board)
        )
        assert choices_of(position, "best")[policy.choice(positions.index(position), *cards)] == choice
