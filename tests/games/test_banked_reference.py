"""Any valid description, played with any decisions, comes out as a slow and literal reference says."""

import random
from collections import Counter
from itertools import combinations, pairwise

import pytest

from housebook import games
from housebook.engine.cards import PACK
from housebook.engine.errors import Refusal
from housebook.engine.notation import LANGUAGES, read_decision
from housebook.engine.ranking import category_of, three_card_strength
from housebook.engine.rules import rules_hash
from housebook.games.banked import payouts
from housebook.games.description import describe, explain
from housebook.games.view import view
from housebook.language.words import Words
from housebook.rules.loader import as_yaml, load_text
from support import banked, literal_banked

EVERY_DECISION = [
    "check",
    "fold",
    "ride",
    "withdraw",
    "bet",
    "raise",
    "check:1",
    *(f"raise:{n}" for n in range(1, 6)),
]


def with_hidden_cards_changed(chance, deck, seen):
    hidden = [card for card in PACK if card not in seen]
    chance.shuffle(hidden)
    return tuple(card if card in seen else hidden.pop() for card in deck)


def check_open_round(chance, rules, play, deck, literal, offered):
    seat = chance.choice([None, *range(1, len(play.stakes) + 1)])
    seen = view(rules, play, deck, None, seat)
    assert list(seen.board) == literal.board[: literal.face_up]
    assert [*(f"raise:{n}" for n in seen.multiples), *(o for o in seen.options if o != "raise")] == offered
    visible = [*seen.board, *(literal.hands[seat - 1] if seat else ())]
    assert view(rules, play, with_hidden_cards_changed(chance, deck, visible), None, seat) == seen
    assert games.timeout_move(rules, play).word == literal.street.get("otherwise", "withdraw")
    for word in set(EVERY_DECISION) - set(offered):
        with pytest.raises(Refusal, match=r"raise|It may"):
            games.decide(rules, play, read_decision(word, play.turn))


def check_round(chance, description, rules):
    stakes = banked.random_stakes(chance, rules, chance.randint(1, 7))
    play = games.start(rules, stakes)
    deck = banked.rich_deck(chance, play.dealt)
    literal = literal_banked.Round(description, stakes, deck)
    turns = literal.turns()
    seat, offered = next(turns)
    while seat and chance.random() < 0.98:
        assert play.turn == seat
        check_open_round(chance, rules, play, deck, literal, offered)
        move = banked.random_move(chance, rules, play)
        play = games.decide(rules, play, move)
        seat, offered = turns.send(move.word)
    assert play.turn == seat
    void = seat is not None
    result = games.settle(rules, play, deck, void=void)

    assert [card for dealt in result.deal for card in dealt.cards] == list(deck)
    assert list(result.board) == literal.board
    assert (list(result.dealer.cards) if result.dealer else []) == literal.dealer
    table = view(rules, play, deck, result, None)
    assert list(table.board) == literal.board[: literal.face_up]
    assert bool(table.dealer) == bool(literal.dealer and not void)
    for at, settled in enumerate(result.seats):
        nets, withheld = literal.nets(at, void)
        assert list(settled.hand.cards) == literal.hands[at]
        assert {wager.name: wager.net + wager.withheld for wager in settled.wagers} == nets
        assert settled.net == sum(nets.values()) - withheld == sum(wager.net for wager in settled.wagers)
        staked = sum(literal.placed[at].values()) * stakes[at].ante + sum(stakes[at].side_bets.values())
        assert sum(wager.stake for wager in settled.wagers) == staked >= -settled.net
        assert bool(table.seats[at].hand) == (not void and at not in literal.folded)
    return result


def check_description(seed, rounds=6):
    chance = random.Random(seed)
    description = banked.describe(chance)
    rules = banked.rules_from(description)
    return rules, [check_round(chance, description, rules) for _ in range(rounds)]


@pytest.mark.parametrize("first", range(0, 120, 30))
def test_made_up_games_agree_with_the_reference(first):
    results = [result for seed in range(first, first + 30) for result in check_description(seed)[1]]
    seats = [seat for result in results for seat in result.seats]
    wagers = [wager for seat in seats for wager in seat.wagers]
    assert {seat.outcome for seat in seats} == {"win", "lose", "push", "fold", "no_game", "void"}
    assert any(wager.withheld for wager in wagers)
    assert any(wager.dropped for wager in wagers)
    assert any(wager.name.endswith(".bonus") for wager in wagers)


@pytest.mark.slow
def test_thousands_of_made_up_games_agree_with_the_reference():
    for seed in range(1000, 3000):
        check_description(seed)


@pytest.mark.parametrize(("key", "wrong"), [("lose", "push"), ("tie", "lost"), ("no_game", "lost")])
def test_a_planted_fault_would_be_found(monkeypatch, key, wrong):
    monkeypatch.setitem(payouts.OTHERWISE, key, wrong)
    with pytest.raises(AssertionError):
        for seed in range(120):
            check_description(seed)


def test_made_up_games_are_written_back_and_explained_in_every_language():
    for seed in range(40):
        rules, results = check_description(seed, rounds=2)
        assert rules_hash(load_text(as_yaml(rules), "again.yaml").rules) == rules_hash(rules)
        for words in map(Words, LANGUAGES):
            assert all(pays.lines for pays in describe(words, rules).paytables.values())
            for result in results:
                lines = explain(words, rules, result, 1)
                assert len(lines) >= len(result.seats[0].wagers) + 2


def test_every_three_cards_are_ordered_as_the_reference_orders_them():
    hands = list(combinations(PACK, 3))
    pairs = sorted(
        {(three_card_strength(hand), str(literal_banked.order(hand, "three_card"))) for hand in hands}
    )
    assert len(pairs) == len(dict(pairs)) == 741
    by_strength = {three_card_strength(hand): literal_banked.order(hand, "three_card") for hand in hands}
    orders = [by_strength[strength] for strength in sorted(by_strength)]
    assert all(lower < higher for lower, higher in pairwise(orders))
    assert Counter(category_of(three_card_strength(hand)) for hand in hands) == {
        "royal_flush": 4,
        "straight_flush": 44,
        "three_of_a_kind": 52,
        "straight": 720,
        "flush": 1096,
        "pair": 3744,
        "high_card": 16440,
    }
