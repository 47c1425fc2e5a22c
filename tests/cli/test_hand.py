import subprocess
import sys

import pytest

from housebook.engine.cards import fresh_deck
from housebook.present.games.hands import MAX_HANDS
from support.commands import one_json, run, run_json

HAND = "As Kh Td 5c JK"


def test_rank_names_the_hand_and_its_best_five_in_deciding_order():
    assert (
        run("hand", "rank", "7h 5s 4d 8s 4h 7d 8c").stdout == "Two pair (eights and sevens): 8s 8c 7h 7d 5s\n"
    )


def test_a_wild_card_is_listed_where_it_stands_in():
    ranked = one_json("hand", "rank", "5c 6h 7d 9c 4d 2s Tc", "--wild=2")
    assert (ranked["best"], ranked["ranks"]) == (["Tc", "9c", "2s", "7d", "6h"], "T9876")


def test_one_hand_needs_no_quotes():
    assert one_json("hand", "rank", "As", "Ks", "Qs", "Js", "10s")["category"] == "royal_flush"
    assert len(run_json("hand", "rank", *["AsKsQsJsTs"] * 5)) == 5


def test_spanish_c_is_hearts_where_english_c_is_clubs():
    assert one_json("hand", "rank", "A(c) K(c) Q(c) J(c) 9(t)", "--lang=es")["cards"] == [
        "Ah",
        "Kh",
        "Qh",
        "Jh",
        "9c",
    ]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["As As As Ks Ks", "--decks=2"], "As appears 3 times"),
        (["As JK JK Ks Qs", "--jokers=1"], "A joker (JK) appears twice, and the deck has 1"),
        (["As Ks Qs Js Ts", "As Ks Qs Js Xx"], "Hand 2: 'Xx'"),
        (["As Ks Qs Js Ts", "--wild=1"], "--wild: '1'"),
        (["Pik-As, König, Dame, Bube, As", "--lang=de"], "Pik-As (As) appears twice"),
    ],
)
def test_a_refusal_names_the_card(arguments, named):
    assert named in run("hand", "rank", *arguments, status=2).stderr


def test_compare_says_why_and_where_the_odd_units_go():
    hands = ["As Kd 9c 5h 2s", "Ah Kc 9d 5s 3h", "Ad Kh 9s 5c 3d", "Ac Ks 9h 5d 3c"]
    compared = one_json("hand", "compare", *hands, "--pot=1.01")
    assert (compared["winners"], compared["shares"]) == ([2, 3, 4], ["0.00", "0.34", "0.34", "0.33"])
    assert "The fifth highest card decides: three beats two." in compared["explanation"]
    assert "0.33 each. The 0.02 left over goes to the winners in seat order" in compared["explanation"]


@pytest.mark.parametrize("pot", ["-1", "0.001", "1,000", "1.000", "ten"])
def test_a_pot_that_is_no_plain_amount_is_refused(pot):
    refused = run("hand", "compare", "As Ks Qs Js Ts", "Ah Kh Qh Jh Th", f"--pot={pot}", "--json", status=2)
    assert "bad_amount" in refused.stderr


def test_hands_that_together_exceed_the_deck_are_refused():
    hands = ["As Kd 9c 5h 3s", "As Kc 9d 5s 2h"]
    message = run("hand", "compare", *hands, status=2).stderr
    assert "As appears twice" in message and "--decks" in message
    assert one_json("hand", "compare", *hands, "--decks=2")["winners"] == [1]


def test_comparing_stops_at_the_stated_number_of_hands():
    deck = fresh_deck(8, 16)
    full = [" ".join(deck[at : at + 5]) for at in range(0, 430, 5)]
    assert one_json("hand", "compare", *full, "--decks=8", "--jokers=16")["winners"]
    assert "at most" in run("hand", "compare", *[HAND] * (MAX_HANDS + 1), status=2).stderr


def test_standard_input_gives_a_hand_per_line_and_names_a_bad_line():
    saved = "\ufeffAs Ks Qs Js Ts\r\n\r\n2♣ 2d 5h 7s 9c\r\n".encode()
    assert [hand["category"] for hand in run_json("hand", "rank", "-", input=saved)] == [
        "royal_flush",
        "pair",
    ]
    assert "Line 4" in run("hand", "rank", "-", input=saved + b"As Ks", status=2).stderr
    assert "no hand" in run("hand", "rank", "-", input="\n", status=2).stderr
    assert "UTF-8" in run("hand", "rank", "-", input=HAND.encode("utf-16"), status=2).stderr
    assert "longer" in run("hand", "rank", "-", input=" " * 10**6, status=2).stderr


def test_starting_builds_no_lookup_table_and_loads_nothing_heavy():
    program = (
        "import sys, housebook.cli.hand, housebook.engine.ranking as ranking\n"
        "print(len(ranking._known_of_any_suit), {'babel', 'numpy', 'yaml'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-P", "-c", program], text=True) == "0 set()\n"
