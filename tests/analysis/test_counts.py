"""The arrays and the counting, against the engine and against literal enumeration."""

import json
import random
from collections import Counter
from itertools import combinations, combinations_with_replacement
from math import comb, prod
from pathlib import Path

import numpy as np
import pytest

from housebook.analysis import batch, census, side_bets
from housebook.engine.cards import PACK
from housebook.engine.ranking import category_of, strength
from housebook.engine.rules import Deck
from housebook.games.caribbean.maths import dealer, draws
from housebook.games.caribbean.maths.positions import positions
from housebook.games.caribbean.payouts import LOWEST_QUALIFYING
from support import counting

ACE_KING = LOWEST_QUALIFYING["ace_king"]
DECKS = {
    "1 deck": Deck(1, 0, ()),
    "1 deck, 1 joker": Deck(1, 1, ()),
    "1 deck, 2 jokers": Deck(1, 2, ()),
    "1 deck, deuces wild": Deck(1, 0, ("2",)),
    "2 decks": Deck(2, 0, ()),
    "6 decks": Deck(6, 0, ()),
    "8 decks": Deck(8, 0, ()),
}
MIXED = Deck(2, 3, ("2", "K"))


def telling_cards(deck, chance, count):
    """Often from one suit or a few ranks, since random cards seldom make the hard cases."""
    suit = chance.choice("cdhs")
    liked = chance.choice(
        [lambda card: True, lambda card: card[1] in (suit, "K"), lambda card: card[0] in "AKQJT2"]
    )
    return tuple(chance.sample([card for card in deck.cards if liked(card)], count))


@pytest.mark.parametrize("deck", [*DECKS.values(), MIXED, Deck(8, 16, ("7",))], ids=str)
def test_batch_strengths_are_the_engines(deck):
    chance = random.Random(1)
    hands = [telling_cards(deck, chance, 5) for _ in range(3000)]
    found = batch.strengths(np.tile(batch.encode(hands, deck.wild_ranks), (12, 1)))  # more than one chunk
    assert found.tolist() == [strength(hand, deck.wild_ranks) for hand in hands] * 12


@pytest.mark.slow
@pytest.mark.parametrize("deck", [Deck(1, 2, ()), Deck(1, 0, ("2",))], ids=str)
def test_batch_strengths_are_the_engines_for_every_hand(deck):
    found = batch.strengths(counting.completions(deck, [], deck.cards))
    assert found.tolist() == [strength(hand, deck.wild_ranks) for hand in combinations(deck.cards, 5)]


@pytest.mark.parametrize("name", [*DECKS, "best five of six"])
def test_hand_counts_are_the_reference_ones(name):
    wanted = json.loads((Path(__file__).parents[1] / "engine/data/hand_counts.json").read_bytes())[name]
    found = side_bets.hand_counts(DECKS[name]) if name in DECKS else side_bets.hand_counts(Deck(1, 0, ()), 6)
    assert found == {category: hands for category, hands in wanted.items() if hands}


@pytest.mark.parametrize("deck", [MIXED, Deck(8, 16, ())], ids=str)
@pytest.mark.parametrize("cards", [5, 6])
def test_every_hand_is_counted_once(deck, cards):
    assert sum(side_bets.hand_counts(deck, cards).values()) == comb(len(deck.cards), cards)


@pytest.mark.slow
def test_sixes_with_a_joker_are_counted_as_the_engine_ranks_them():
    plain, joker = Deck(1, 0, ()), Deck(1, 1, ())
    added = Counter(category_of(strength((*five, "JK"))) for five in combinations(plain.cards, 5))
    assert side_bets.hand_counts(joker, 6) == added + Counter(side_bets.hand_counts(plain, 6))


@pytest.mark.parametrize("qualifier", LOWEST_QUALIFYING)
@pytest.mark.parametrize(
    ("deck", "seats"), [(Deck(1, 0, ()), 30), (Deck(1, 2, ("2",)), 30), (Deck(2, 1, ()), 3)], ids=str
)
def test_the_dealers_hidden_fours_are_counted_exactly(deck, seats, qualifier):
    chance, least = random.Random(qualifier), LOWEST_QUALIFYING[qualifier]
    seen = [telling_cards(deck, chance, chance.randint(6, 11)) for _ in range(seats)]
    found = dealer.face(
        deck,
        least,
        batch.encode([cards[:5] for cards in seen], deck.wild_ranks),
        counting.codes(deck, [cards[5] for cards in seen]),
        batch.encode([cards[6:] for cards in seen], deck.wild_ranks),
    )
    wanted = [counting.dealer_outcomes(deck, least, cards[:5], cards[5], cards[6:]) for cards in seen]
    assert found.T.tolist() == wanted


@pytest.mark.parametrize(
    "deck",
    [Deck(1, 1, ()), *(pytest.param(deck, marks=pytest.mark.slow) for deck in (MIXED, Deck(8, 16, ())))],
    ids=str,
)
def test_the_table_of_positions_agrees_with_seats_counted_one_by_one(deck):
    table, chance, size = positions(deck, ACE_KING), np.random.default_rng(2), len(deck.cards)
    rows, upcards = chance.integers(len(table.hands), size=5000), chance.integers(batch.CODES, size=5000)
    possible = dealer.unseen(deck, table.hands[rows])[np.arange(5000), upcards] > 0
    rows, upcards = rows[possible], upcards[possible]
    wanted = dealer.face(deck, ACE_KING, table.hands[rows], upcards, np.empty((len(rows), 0), np.uint8))
    assert (table.outcomes[:, table.cases(rows)[np.arange(len(rows)), upcards]] == wanted).all()
    assert table.hand_weights.sum() == comb(size, 5)
    assert table.weights.sum() == comb(size, 5) * (size - 5)


def test_suits_leave_134459_hands_of_one_deck():
    assert len(positions(Deck(1, 0, ()), ACE_KING).hands) == 134_459


@pytest.mark.parametrize(
    ("deck", "hand", "upcard", "kept"),
    [
        (Deck(1, 0, ()), "As Ks Qs Js 2d", "Ts", 0b01111),
        (Deck(1, 0, ()), "9h 8h 7h 2h 2d", "3c", 0b00111),
        (Deck(1, 0, ()), "9h 8c 4h 3s 2d", "3h", 0),
        (Deck(1, 2, ("2",)), "JK 2c 4h 9s Kd", "JK", 0b00011),
        (Deck(2, 1, ()), "Ah Ah JK 9s 9s", "Kh", 0b00011),
    ],
)
def test_every_draw_after_an_exchange_is_counted(deck, hand, upcard, kept):
    cards, shown = hand.split(), counting.codes(deck, [upcard])
    held = [card for place, card in enumerate(cards) if kept >> place & 1]
    shapes = batch.shapes(counting.completions(deck, held, counting.without(deck, cards, [upcard])))
    parts, rank = draws.part_kinds(batch.encode([cards], deck.wild_ranks)), batch.RANK_OF[shown[0]]

    mass = np.zeros((draws.PART_KINDS, batch.CODES))
    draws.add_draws(deck, mass, kept, parts, np.array([0]), shown, np.array([len(shapes)]))
    by_strength = np.unique(batch.shape_strengths(), return_inverse=True)[1]
    found = np.bincount(by_strength, draws.final_hands(deck, mass)[:, rank])
    assert found == pytest.approx(np.bincount(by_strength[shapes], minlength=len(found)), abs=1e-6)

    values = np.random.default_rng(3).random((by_strength.max() + 1, 14))[by_strength]
    sums = draws.sums_by_part(deck, values)[parts[:, 0]]
    draws.without_discards(sums)
    assert sums[kept, shown[0]] == pytest.approx(values[shapes, rank].sum(), rel=1e-5)


@pytest.mark.parametrize(("decks", "wilds"), [(1, 0), (2, 1), (3, 2)])
def test_seven_cards_counted_by_ranks_agree_with_every_set_of_cards(decks, wilds):
    deck = Deck(decks, 2, tuple("2345678" + "9" * (decks > 1)))  # few natural cards, so that all can be dealt
    naturals = [card for card in PACK if card[0] not in deck.wild_ranks]
    wanted = Counter()
    for hand in (combinations_with_replacement if decks > 1 else combinations)(naturals, 7 - wilds):
        wanted[strength([*hand, *["JK"] * wilds])] += prod(
            comb(decks, hand.count(card)) for card in set(hand)
        )
    assert +census._by_ranks(deck, 7 - wilds, wilds) == +wanted


def test_seven_cards_of_a_wild_deck_are_all_counted():
    deck = Deck(1, 2, tuple("23456"))
    assert sum(side_bets.hand_counts(deck, 7).values()) == comb(54, 7)
