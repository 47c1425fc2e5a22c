"""Strategies at the real engine's table: they make the decisions that the analysis adds up."""

import random
import re
from collections import Counter
from math import sqrt
from pathlib import Path

import pytest
from scipy import stats

from housebook import games
from housebook.analysis.strategies import NAMES
from housebook.engine.round import Move, Stake
from housebook.games.returns import study
from housebook.games.table import strategy
from support import counting, expected
from support.rounds import CARIBBEAN, SHOWDOWNS, shipped, started
from support.rule_files import rules_of

BANKED = [*CARIBBEAN, "oasis", "caribbean-joker"]


def play_round(rules, player, play, seed):
    deck = games.cards_out(rules, play, seed, "")
    while play.turn:
        cards = games.plan(rules, play).hand(play.turn, deck)
        play = games.decide(
            rules, play, player(play, cards, tuple(games.plan(rules, play).face_up(deck).values()))
        )
        if play.dealt > len(deck):
            deck = games.cards_out(rules, play, seed, "")
    return play, games.settle(rules, play, deck)


def check_against_the_engine(rules, name, rounds):
    """One seat a round, so that results are independent. Each check has a level of about 1 in 10,000."""
    ante = rules.ante.max
    figures, player = study(rules, ante, name), strategy(name, rules, ante)
    start, results, exchanged, net = games.start(rules, (Stake("p", ante),)), Counter(), Counter(), 0
    for number in range(rounds):
        play, result = play_round(rules, player, start, b"%d" % number)
        seat = result.seats[0]
        results[seat.outcome, seat.hand.category if seat.outcome == "win" else None] += 1
        exchanged[len(play.moves[0].places)] += 1
        net += seat.net
    assert abs(-net / ante / rounds - figures.edge.value) < 3.9 * figures.standard_deviation / sqrt(rounds)
    chances = [(results.pop(line[:2], 0), line.probability) for line in figures.lines]
    chances += [(exchanged[fee.cards], fee.probability) for fee in figures.fees]
    assert not results
    for seen, chance in chances:
        assert stats.binomtest(seen, rounds, float(chance)).pvalue > 1e-4, (seen, rounds * float(chance))


@pytest.mark.parametrize("rounds", [12_000, pytest.param(500_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", BANKED)
def test_seeded_rounds_agree_with_each_shipped_figure(name, rounds):
    check_against_the_engine(shipped(name), "best", rounds)


@pytest.mark.parametrize(
    ("rules", "name", "rounds"),
    [
        (shipped("caribbean-joker"), "basic", 10_000),
        (shipped("oasis"), "always-bet", 5_000),
        pytest.param(shipped("caribbean-exchange"), "basic", 200_000, marks=pytest.mark.slow),
        pytest.param(shipped("oasis"), "basic", 200_000, marks=pytest.mark.slow),
        pytest.param(
            rules_of(
                "deck: {jokers: 1, wild_ranks: [2]}\npaytable: joker\nexchange: {fees: {2: 0, 3: 1}}",
                "caribbean-exchange",
            ),
            "best",
            100_000,
            marks=pytest.mark.slow,
        ),
    ],
)
def test_seeded_rounds_agree_with_other_strategies_and_decks(rules, name, rounds):
    check_against_the_engine(rules, name, rounds)


@pytest.mark.parametrize("name", BANKED)
def test_the_docs_give_each_shipped_figure(name):
    page = (Path(__file__).parents[2] / "docs" / "mathematics.md").read_text(encoding="utf-8")
    edge = study(shipped(name), shipped(name).ante.min).edge
    written = re.search(rf"^\| `{name}` \| ([0-9.]+)%", page, re.MULTILINE)[1]
    # An estimate's digits may move a little with numpy's version.
    assert float(written) == pytest.approx(100 * edge.value, abs=0.00005 if edge.exact else 0.01)


def moves(name, rules, hand, upcard, drawn=None):
    """A lone seat's first move and, after an exchange, its second."""
    player, play, cards = strategy(name, rules, 500), started(rules, 1), tuple(hand.split())
    first = player(play, cards, (upcard,))
    if drawn is None:
        return first.places or first.action
    kept = [card for place, card in enumerate(cards, 1) if place not in first.places]
    return player(games.decide(rules, play, first), (*kept, *drawn.split()), (upcard,)).action


@pytest.mark.parametrize(
    ("name", "rules", "hand", "upcard", "move"),
    [
        ("basic", "caribbean-stud", "Ac Kd Jh 8s 3c", "Qd", "bet"),
        ("basic", "caribbean-stud", "Ac Kd Jh 8s 2c", "2d", "fold"),
        ("basic", "caribbean-exchange", "Ac Kd Jh 8s 2c", "5d", (1, 2, 3, 4, 5)),
        ("basic", "caribbean-exchange", "Ac Kd Jh 8s 2c", "6d", "fold"),
        ("always-bet", "oasis", "7c 5d 4h 3s 2c", "Ad", "bet"),
        ("best", "caribbean-stud", "Ac Kd 9h 5s 2c", "9d", "bet"),
        ("best", "caribbean-stud", "Ac Kd 9h 5s 2c", "Td", "fold"),
        ("best", "caribbean-exchange", "Qc Td 9h 7s 6c", "2d", (1, 2, 3, 4, 5)),
        ("best", "caribbean-exchange", "Jc Td 9h 5s 3c", "Qd", "fold"),
        ("best", "oasis", "Ah Kh 3c Qh Jh", "7d", (3,)),
        ("best", "oasis", "4d 9s 8c 7c 6h", "Kd", (1,)),
    ],
)
def test_a_strategy_makes_the_known_move(name, rules, hand, upcard, move):
    assert moves(name, shipped(rules), hand, upcard) == move


@pytest.mark.parametrize("name", ["best", "basic"])
def test_a_forced_bet_is_made_with_any_hand(name):
    seat = ("Qc Td 9h 5s 6c", "2d", "8c 7d 4h 3s Jc")
    assert moves(name, shipped("oasis"), *seat) == "bet"
    assert moves(name, shipped("caribbean-exchange"), *seat) == "fold"


def test_best_allows_for_its_discards_after_an_exchange():
    rules, chance, turned = shipped("caribbean-exchange"), random.Random(4), 0
    player, play = strategy("best", rules, 500), started(rules, 1)
    for _ in range(150):
        upcard = chance.choice(["2d", "3d", "4d"])
        low = [card for card in counting.without(rules.deck, [upcard]) if card[0] not in "AK"]
        cards = chance.sample(low, 8)
        first, final = tuple(cards[:5]), ("Ac", "Kd", *cards[5:])
        if (move := player(play, first, (upcard,))).action == "exchange":
            knowing, blind = (
                expected.bet_moments(rules, [final] * 2, [upcard] * 2, [first, ()], [500] * 2)[0] > -500
            )
            assert player(games.decide(rules, play, move), final, (upcard,)) == Move(
                1, "bet" if knowing else "fold"
            )
            turned += knowing != blind
    assert turned


@pytest.mark.parametrize("rules", ["caribbean-stud", "caribbean-joker"])
def test_best_bets_exactly_where_betting_beats_folding(rules):
    rules, chance = shipped(rules), random.Random(5)
    player, play = strategy("best", rules, 500), started(rules, 1)
    rest = counting.without(rules.deck, ["Ah", "Ks"])
    seats = [chance.sample(rest, 4) for _ in range(2000)]
    hands = [tuple(chance.sample(["Ah", "Ks", *cards[:3]], 5)) for cards in seats]
    upcards = [cards[3] for cards in seats]
    means, _ = expected.bet_moments(rules, hands, upcards, [()] * 2000, [500] * 2000)
    bets = [
        player(play, hand, (upcard,)).action == "bet" for hand, upcard in zip(hands, upcards, strict=True)
    ]
    assert bets == (means > -500).tolist()


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("rules", ["oasis", *SHOWDOWNS[:2]])
def test_every_strategy_can_play_a_full_table(rules, name):
    rules = shipped(rules)
    player = strategy(name, rules, 1000)
    for number in range(50):
        _, result = play_round(rules, player, started(rules, rules.seats), b"%d" % number)
        assert len(result.seats) == rules.seats
