"""Every example and tie-break of the three rule texts, in their own notation and their own order.

Where a text gives no suits, or no second hand, we supply them.
"""

from itertools import pairwise

import pytest

from housebook import games
from housebook.engine.cards import PACK
from housebook.engine.errors import Refusal
from housebook.engine.round import Move
from housebook.games.view import view
from support.commands import one_json, run, run_json
from support.rounds import shipped, started

GERMAN = [
    ("Treff-As, König, Dame, Bube, und Zehner", "royal_flush", "Royal Flush"),
    ("Pik-Fünfer, Sechser, Siebener, Achter und Neuner", "straight_flush", "Straight Flush"),
    ("Treff-Zehner, Karo-Zehner, Herz-Zehner, Pik-Zehner und Dame", "four_of_a_kind", "Poker"),
    ("Treff-Dame, Karo-Dame, Herz-Dame, Fünfer, Pik-Fünfer", "full_house", "Full House"),
    ("Treff-König, Zehner, Siebener, Sechser und Dreier", "flush", "Flush"),
    ("Herz-Vierer, Fünfer, Pik-Sechser, Siebener und Karo-Achter", "straight", "Straight"),
    ("Treff-Siebener, Karo-Siebener, Herz-Siebener, As, Neuner", "three_of_a_kind", "Three of a Kind"),
    ("Pik-As, Herz-As, Sechser, Karo-Sechser, Zweier", "two_pair", "Zwei Paare"),
    ("Pik-König, Herz-König, As, Siebener und Vierer", "pair", "Paar"),
    ("Pik-Dame, Fünfer, Herz-Zweier, Siebener, Achter", "high_card", "Höchste Karte"),
]
SPANISH = [
    ("As(d), As(t), As(c), As(p) y Comodín", "five_of_a_kind", "Cinco Iguales"),
    ("As(d), K(d), Q(d), J(d) y 10(d).", "royal_flush", "Flor Imperial"),
    ("J(p), 10(p), 9(p), 8(p) y 7(p).", "straight_flush", "Escalera Real"),
    ("K(t), K(d), K(c), K(p) y 2(p)", "four_of_a_kind", "Poker"),
    ("J(t), J(d), J(c), 9(c) y 9(p)", "full_house", "Full"),
    ("As(t), J(t),\n10(t), 6(t) y 2(t).", "flush", "Color"),
    ("9(c), 8(d), 7(c), 6(p) y 5(d).", "straight", "Escalera"),
    ("7(p), 7(d), 7(c), 6(c) y 3(t).", "three_of_a_kind", "Pierna"),
    ("A(t), A(d), K(t), K(c) y 2(p).", "two_pair", "Doble Par"),
    ("Q(t), Q(d), 10(t), 8(t) y 7(p).", "pair", "Par"),
    ("J(c), 9(t),\n8(d), 6(d) y 3(p).", "high_card", "Naipe más alto"),
]


@pytest.mark.parametrize(("language", "examples"), [("de", GERMAN), ("es", SPANISH)])
def test_each_example_has_its_category_and_name_and_beats_the_next(language, examples):
    ranked = run_json("hand", "rank", "--lang", language, "--jokers=1", *(hand for hand, _, _ in examples))
    assert [(hand["category"], hand["name"]) for hand in ranked] == [row[1:] for row in examples]
    assert all(one["strength"] > following["strength"] for one, following in pairwise(ranked))


@pytest.mark.parametrize(
    ("higher", "lower", "reason"),
    [
        ("As Ah Ad Ac JK", "Ks Kh Kd Kc JK", "set decides: aces beat kings"),
        ("2s 2h 2d 2c JK", "As Ks Qs Js Ts", "Five of a kind beats Royal flush"),
        ("Ts 9s 8s 7s 6s", "9h 8h 7h 6h 5h", "The highest card decides: ten beats nine"),
        ("Js Jh Jd Jc 2s", "Ts Th Td Tc As", "set decides: jacks beat tens"),
        ("Ts Th Td Tc Ks", "Ts Th Td Tc Qs", "The kicker decides: king beats queen"),
        ("Qs Qh Qd 5c 5s", "Js Jh Jd Ac As", "set decides: queens beat jacks"),
        ("Qs Qh Qd 6c 6s", "Qs Qh Qd 5c 5s", "so the pair decides: sixes beat fives"),
        ("Ah 7h 5h 3h 2h", "Kc Tc 7c 6c 3c", "The highest card decides: ace beats king"),
        ("Kh Jh 5h 3h 2h", "Kc Tc 7c 6c 3c", "second highest card decides: jack beats ten"),
        ("Kh Th 8h 3h 2h", "Kc Tc 7c 6c 3c", "third highest card decides: eight beats seven"),
        ("Kc Tc 7c 6c 3c", "Kh Th 7h 5h 4h", "fourth highest card decides: six beats five"),
        ("Kc Tc 7c 6c 3c", "Kh Th 7h 6h 2h", "fifth highest card decides: three beats two"),
        ("9c 8d 7c 6s 5d", "4h 5h 6s 7s 8d", "The highest card decides: nine beats eight"),
        ("6c 5d 4c 3s 2d", "Ah 2h 3s 4s 5d", "The highest card decides: six beats five"),
        ("8c 8d 8h 3s 2s", "7c 7d 7h As 9s", "set decides: eights beat sevens"),
        ("7c 7d 7h As 2s", "7c 7d 7h Ks Qs", "The kicker decides: ace beats king"),
        ("7c 7d 7h As 9s", "7c 7d 7h Ah 8s", "second kicker decides: nine beats eight"),
        ("As Ah 6h 6d 2d", "Ks Kh Qh Qd Jd", "higher pair decides: aces beat kings"),
        ("As Ah 6h 6d 2d", "Ac Ad 5h 5d Kd", "lower pair decides: sixes beat fives"),
        ("As Ah 6h 6d 3d", "Ac Ad 6c 6s 2d", "The kicker decides: three beats two"),
        ("Ks Kh 4h 3h 2h", "Qc Qd Ac Jc 7s", "The pair decides: kings beat queens"),
        ("Ks Kh Ah 7h 4h", "Kc Kd Qc Jc 9s", "The kicker decides: ace beats queen"),
        ("Ks Kh Ah 7h 4h", "Kc Kd Ac 6c 5s", "second kicker decides: seven beats six"),
        ("Ks Kh Ah 7h 4h", "Kc Kd Ac 7c 3s", "third kicker decides: four beats three"),
        ("Qs 5s 2h 7h 8h", "Jc Td 9c 8d 6s", "The highest card decides: queen beats jack"),
        ("Kc 5d 4c 3d 2s", "Qs 5s 2h 7h 8h", "The highest card decides: king beats queen"),
        ("Ac 6d 4c 3d 2s", "Qs 5s 2h 7h 8h", "The highest card decides: ace beats queen"),
        ("Qs 5s 2h 7h 8h", "Qc 7d 6c 5d 4s", "second highest card decides"),
        ("Qs 5s 2h 7h 8h", "Qc 8d 6c 5d 4s", "third highest card decides"),
        ("Qs 5s 2h 7h 8h", "Qc 8d 7c 4d 3s", "fourth highest card decides"),
        ("Qc 8d 7c 5d 3s", "Qs 5s 2h 7h 8h", "fifth highest card decides"),
    ],
)
def test_each_tie_break_decides_and_is_named(higher, lower, reason):
    compared = one_json("hand", "compare", lower, higher, "--decks=2", "--jokers=2", "--pot=10")
    assert (compared["winners"], compared["shares"]) == ([2], ["0.00", "10.00"])
    assert reason in compared["explanation"]


@pytest.mark.parametrize("hand", [hand for hand, _, _ in GERMAN])
def test_equal_hands_of_every_category_split_the_pot_whatever_their_suits(hand):
    other = hand.replace("Pik", "?").replace("Treff", "Pik").replace("?", "Treff")
    compared = one_json("hand", "compare", hand, other, "--lang=de", "--decks=2", "--pot=1.01")
    assert (compared["winners"], compared["shares"]) == ([1, 2], ["0.51", "0.50"])


def test_more_than_two_royal_flushes_split_the_pot():
    royals = [f"{suit}-As, König, Dame, Bube, und Zehner" for suit in ("Treff", "Karo", "Herz", "Pik")]
    assert one_json("hand", "compare", *royals, "--lang=de", "--pot=10")["shares"] == ["2.50"] * 4


def test_a_straight_or_a_high_card_needs_only_one_card_of_another_suit():
    ranked = run_json("hand", "rank", "4h 5h 6h 7h 8s", "Jh 9h 8h 6h 3s")
    assert [hand["category"] for hand in ranked] == ["straight", "high_card"]


def test_four_aces_and_a_joker_is_the_highest_hand_of_all():
    assert one_json("hand", "rank", SPANISH[0][0], "--lang=es", "--jokers=1")["strength"] == 0xAEEEEE


def test_a_sixth_card_never_breaks_a_tie():
    hands = ["A(p) A(c) K(p) Q(p) J(c) 9(c) 8(c)", "A(t) A(d) K(t) Q(t) J(d) 3(d) 2(d)"]
    assert one_json("hand", "compare", *hands, "--lang=es")["winners"] == [1, 2]


ALL_FIVE = Move(1, "exchange", (1, 2, 3, 4, 5))


def dealt_in_order(*moves):
    """One player's round of the Ukrainian text, from a deck that was not shuffled."""
    rules = shipped("caribbean-exchange")
    play = started(rules, 1)
    for move in moves:
        play = games.decide(rules, play, move)
    return rules, play, rules.deck.cards


def test_caribbean_poker_uses_one_deck_of_52_different_cards():
    deck = shipped("caribbean-exchange").deck.cards
    assert len(deck) == len(set(deck)) == 52 and "JK" not in deck


def test_the_player_gets_five_face_down_then_the_dealer_five_with_the_last_face_up():
    table, player = (view(*dealt_in_order(), None, viewer) for viewer in (None, 1))
    assert (table.seats[0].hand, table.dealer, table.upcard) == (None, None, PACK[9])
    assert (player.seats[0].hand.cards, player.dealer) == (PACK[:5], None)
    assert player.options == ("bet", "fold", "exchange")


def test_an_exchange_takes_the_next_five_in_order_and_leaves_only_bet_or_fold():
    player = view(*dealt_in_order(ALL_FIVE), None, 1)
    assert (player.seats[0].hand.cards, player.options) == (PACK[10:15], ("bet", "fold"))
    with pytest.raises(Refusal, match=r"^Exchange closed"):
        dealt_in_order(ALL_FIVE, ALL_FIVE)


@pytest.mark.parametrize(
    ("action", "dealer", "outcome", "shown"),
    [
        ("fold", "3s 3h Kd 8c 2d", "fold", False),
        ("fold", "Ah Qc Jd Td 9h", "fold", False),
        ("bet", "Ah Qc Jd Td 9h", "no_game", False),
        ("bet", "3s 3h Kd 8c 2d", "win", True),
        ("bet", "As Ah Kd 8c 2d", "lose", True),
    ],
)
def test_the_dealer_always_shows_and_the_player_only_when_hands_are_compared(action, dealer, outcome, shown):
    rules, play, _ = dealt_in_order(Move(1, action))
    deck = tuple(f"Js Jh 4d 5c 9s {dealer}".split())
    table = view(rules, play, deck, games.settle(rules, play, deck), None)
    assert (table.turn, table.dealer.cards) == (None, deck[5:])
    assert (table.seats[0].outcome, table.seats[0].hand is not None) == (outcome, shown)


def test_no_game_pays_one_ante_to_any_hand_and_returns_the_bet():
    for player in ("As Ks Qs Js Ts", "7s 5h 4d 3c 2s"):
        settled = one_json(*settle(player, "Ah Qc Jd Td 9h"))
        assert [wager["net"] for wager in settled["wagers"]] == ["10.00", "0.00"]


def settle(player, dealer, *more):
    return [
        "settle",
        "--rules=caribbean-exchange",
        "--ante=10",
        "--player",
        player,
        "--dealer",
        dealer,
        *more,
    ]


@pytest.mark.parametrize(
    ("player", "odds"),
    [
        ("As Ks Qs Js Ts", 100),
        ("9s 8s 7s 6s 5s", 50),
        ("9s 9h 9d 9c 5s", 20),
        ("9s 9h 9d 5c 5s", 7),
        ("Js 8s 7s 6s 5s", 5),
        ("9h 8s 7s 6s 5s", 4),
        ("9s 9h 9d 6c 5s", 3),
        ("Js Jh 5d 5c 9s", 2),  # the text's own example: 10 + 40, net 50
        ("Js Jh 5d 6c 9s", 1),
        ("As Ks 5d 6c 9s", 1),
    ],
)
def test_a_win_pays_the_ante_evenly_and_a_bet_of_twice_the_ante_by_the_table(player, odds):
    settled = one_json(*settle(player, "Ah Kc 4d 3s 2c"))
    assert [(wager["name"], wager["stake"], wager["odds"], wager["net"]) for wager in settled["wagers"]] == [
        ("ante", "10.00", "1 to 1", "10.00"),
        ("bet", "20.00", f"{odds} to 1", f"{20 * odds}.00"),
    ]
    assert (settled["outcome"], settled["net"]) == ("win", f"{10 + 20 * odds}.00")


@pytest.mark.parametrize(
    ("player", "dealer", "net", "english", "ukrainian"),
    [
        ("Js Jh 5d 6c 9s", "Ah Qc Jd Td 9h", "10.00", "No game", "Немає гри"),
        ("3s 3h Kd 8c 2d", "Js Jh 4d 5c 9s", "-30.00", "Pair of threes lost", "Пара трійок програла"),
        ("Js Jh 4d 5c 9s", "3s 3h Kd 8c 2d", "30.00", "Pair of jacks won", "Пара валетів виграла"),
        ("As Kd 9c 5h 3s", "Ah Kc 9d 5s 3h", "0.00", "Push", "Нічия"),
    ],
)
def test_the_dealer_makes_each_call(player, dealer, net, english, ukrainian):
    assert one_json(*settle(player, dealer))["net"] == net
    assert run(*settle(player, dealer)).stdout.startswith(f"{english}.\n")
    assert run(*settle(player, dealer, "--lang=uk")).stdout.startswith(f"{ukrainian}.\n")


def test_a_fold_loses_the_ante_and_the_dealer_is_still_ranked():
    settled = one_json(*settle("As Ks Qs Js Ts", "3s 3h Kd 8c 2d", "--fold"))
    assert (settled["outcome"], settled["net"]) == ("fold", "-10.00")
    assert "Dealer's hand: Pair of threes" in settled["explanation"]


def test_an_exchange_of_all_five_costs_one_ante():
    settled = one_json(*settle("2s 5h 7d 9c Js", "3s 3h Kd 8c 2d", "--after-exchange=Qs Qh Qd 4c 6s"))
    assert [wager["net"] for wager in settled["wagers"]] == ["10.00", "60.00", "-10.00"]
