"""The return monitor expects nothing from a pay that can never apply."""

import random

from housebook import games
from housebook.games.table import maths_of
from housebook.rules.loader import load_text
from support import banked

GAME = """\
name: own
game: banked
cards: {seat: 3, dealer: 3}
ranking: three_card
wagers: {a: {stake: 1, %s}}
"""


def expected(pays):
    rules, chance, rounds = load_text(GAME % pays, "own.yaml").rules, random.Random(1), []
    for _ in range(10):
        play = games.start(rules, banked.random_stakes(chance, rules, 2))
        rounds.append((play.stakes, games.settle(rules, play, banked.rich_deck(chance, play.dealt))))
    return maths_of(rules).wagers(rules, rounds).by_round()[1].tolist()


def test_no_game_changes_nothing_where_the_dealer_always_qualifies():
    assert expected("win: 1, no_game: 50") == expected("win: 1")
