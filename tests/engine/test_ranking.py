import csv
import json
import random
from collections import Counter
from itertools import combinations, combinations_with_replacement, pairwise
from math import comb, prod
from pathlib import Path

import pytest

from housebook.engine.cards import JOKER, PACK, RANKS, SUITS, fresh_deck
from housebook.engine.ranking import CATEGORIES, best_five, category_of, ranks_of, strength
from support import literal_ranking, reference_data
from support.commands import one_json

COUNTS = json.loads((Path(__file__).parent / "data" / "hand_counts.json").read_text())
# (decks, jokers, wild ranks, cards held)
DECKS = {
    "1 deck": (1, 0, (), 5),
    "1 deck, 1 joker": (1, 1, (), 5),
    "1 deck, 2 jokers": (1, 2, (), 5),
    "1 deck, deuces wild": (1, 0, ("2",), 5),
    "2 decks": (2, 0, (), 5),
    "6 decks": (6, 0, (), 5),
    "8 decks": (8, 0, (), 5),
    "best five of six": (1, 0, (), 6),
}


def classes(decks, jokers, wild_ranks, size):
    """One hand for each choice of ranks, wild cards and flush cards, with how many hands it stands for."""
    wild = [JOKER] * jokers + [card for card in fresh_deck(decks) if card[0] in wild_ranks]
    for wilds in range(min(len(wild), size) + 1):
        for ranks in combinations_with_replacement([r for r in RANKS if r not in wild_ranks], size - wilds):
            held, ways_wild = Counter(ranks), comb(len(wild), wilds)
            others = prod(comb(4 * decks, count) for count in held.values())
            for in_suit in range(max(5 - wilds, 1), len(ranks) + 1):
                for suited in map(Counter, set(combinations(ranks, in_suit))):
                    ways = 4 * prod(
                        comb(decks, suited[r]) * comb(3 * decks, held[r] - suited[r]) for r in held
                    )
                    others -= ways
                    cards = [r + "s" for r in suited.elements()] + [
                        r + "h" for r in (held - suited).elements()
                    ]
                    if ways:
                        yield cards + wild[:wilds], ways * ways_wild
            if others:
                yield [r + SUITS[i % 4] for i, r in enumerate(ranks)] + wild[:wilds], others * ways_wild


def counts(decks, jokers, wild_ranks, size):
    found = dict.fromkeys(CATEGORIES, 0)
    for cards, ways in classes(decks, jokers, wild_ranks, size):
        found[category_of(strength(cards, wild_ranks))] += ways
    return found


def test_one_deck_gives_the_textbook_counts():
    textbook = [1302540, 1098240, 123552, 54912, 10200, 5108, 3744, 624, 36, 4, 0]
    assert list(counts(1, 0, (), 5).values()) == textbook


@pytest.mark.parametrize("name", DECKS)
def test_hand_counts_match_the_reference_figures(name):
    assert counts(*DECKS[name]) == COUNTS[name]


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, deck in DECKS.items() if deck[0] == 1])
def test_ranking_every_single_hand_gives_the_same_counts(name):
    _, jokers, wild_ranks, size = DECKS[name]
    found = Counter(category_of(strength(h, wild_ranks)) for h in combinations(fresh_deck(1, jokers), size))
    assert found == Counter(COUNTS[name])


def test_one_deck_has_7462_strengths_in_the_order_of_the_literal_reference():
    hands = sorted((cards for cards, _ in classes(1, 0, (), 5)), key=literal_ranking.order)
    assert len(hands) == 7462
    assert all(strength(lower) < strength(higher) for lower, higher in pairwise(hands))


def test_the_7462_strengths_are_in_the_published_order():
    with reference_data.path("cactus-kev-7462.csv").open() as file:
        strengths = [strength(row["hand"].split()) for row in csv.DictReader(file)]
    assert len(strengths) == 7462
    assert all(higher > lower for higher, lower in pairwise(strengths))


@pytest.mark.parametrize("size", [5, 6, 7])
@pytest.mark.parametrize(
    ("decks", "jokers", "wild_ranks"),
    [(1, 0, ()), (2, 0, ()), (8, 0, ()), (1, 2, ()), (1, 0, ("2",)), (3, 2, ("J",)), (1, 1, ("5", "A"))],
)
def test_the_literal_reference_agrees_on_random_hands(decks, jokers, wild_ranks, size):
    chance = random.Random(f"{decks}{jokers}{wild_ranks}{size}")
    for _ in range(60 if jokers or wild_ranks else 300):
        # Thinning the deck makes the rare categories common.
        ranks = chance.choice([RANKS, RANKS, "A23456", "89TJQKA", "27KA"])
        suits = chance.choice([SUITS, "hs"])
        deck = [c for c in fresh_deck(decks, jokers) if c == JOKER or (c[0] in ranks and c[1] in suits)]
        cards = chance.sample(deck, size)
        value, five = strength(cards, wild_ranks), best_five(cards, wild_ranks)
        assert (category_of(value), ranks_of(value)) == literal_ranking.rank(cards, wild_ranks), cards
        assert len(five) == 5 and Counter(five) <= Counter(cards) and strength(five, wild_ranks) == value


@pytest.mark.parametrize(
    ("hand", "value"),
    [
        ("Js Jh 4d 4c 9s", 0x2BB449),
        ("Ac 2d 3h 4s 5c", 0x454321),
        ("As Ks 7s 2s JK", 0x5EDC72),
        ("JK JK JK JK JK", 0xAEEEEE),
        ("2c JK JK JK JK JK JK", 0xAEEEEE),
        ("2c 2c 2c 2c 2c 2c 2c", 0xA22222),
    ],
)
def test_the_strengths_that_logs_store_never_change(hand, value):
    assert strength(hand.split()) == value


@pytest.mark.parametrize(
    ("hand", "category", "ranks"),
    [
        ("As 2h 2d JK JK JK JK", "five_of_a_kind", "AAAAA"),
        ("Ks Kh Kd 2c 2h JK 3s", "four_of_a_kind", "KKKK3"),
        ("9s 9h 9d 9c 5s 5h Ks", "four_of_a_kind", "9999K"),
        ("Ks Kh 7d 7c 2h 2s JK", "full_house", "KKK77"),
        ("Ks Kh 7d 7c 5h 5s 2d", "two_pair", "KK775"),
        ("Ks Kh 7d 7c 5h 5s 9d", "two_pair", "KK779"),
        ("As Ks Qs 9h 8h JK JK", "royal_flush", "AKQJT"),
        ("As 7s 2s Ah Kh JK JK", "four_of_a_kind", "AAAAK"),
        ("9s 4s Ah Kh JK JK JK", "royal_flush", "AKQJT"),
        ("2s 3s 4s 5s JK", "straight_flush", "65432"),
        ("As 2h 3s 4s JK", "straight", "5432A"),
        ("5h 6h 7h 8h 9s 2h Ts", "flush", "87652"),
    ],
)
def test_the_best_reading_of_an_awkward_hand_is_found(hand, category, ranks):
    value = strength(hand.split())
    assert (category_of(value), ranks_of(value)) == (category, ranks) == literal_ranking.rank(hand.split())


def test_every_card_ranks_alike_in_every_suit():
    assert len({strength([card, "JK", "JK", "JK", "JK"]) for card in PACK}) == 13


def test_the_39_exercism_showdowns():
    cases = reference_data.load("exercism-poker-canonical-data.json")["cases"]
    assert len(cases) == 39
    for case in cases:
        hands = case["input"]["hands"]
        winners = one_json("hand", "compare", *hands, "--decks", 8)["winners"]
        assert [hands[number - 1] for number in winners] == case["expected"], case["description"]
