"""The shuffle vectors, and the hands that other software has been reported to get wrong."""

import pytest

from housebook.engine import shuffle
from housebook.engine.cards import fresh_deck
from housebook.engine.money import Currency, split
from support import reference_data
from support.commands import one_json, run


@pytest.fixture
def cases():
    return reference_data.load("cases.json")


def test_a_seed_always_gives_the_same_deal():
    seed = shuffle.round_seed(shuffle.shift_key_from_text("42"), "main-1")
    assert " ".join(shuffle.deal(fresh_deck(), seed, "", 10)) == "6d Jc Ad Tc Qs 6s Kc 6c 4d Ts"


def test_the_shuffle_vectors_hold_however_far_a_round_deals():
    for vector in reference_data.load("shuffle.json"):
        key = shuffle.shift_key_from_text(vector["seed_text"])
        seed = shuffle.round_seed(key, vector["round"])
        assert (key.hex(), seed.hex()) == (vector["shift_key"], vector["round_seed"])
        assert shuffle.commitment(seed) == vector["commitment"]
        deck, expected = fresh_deck(vector["decks"], vector["jokers"]), tuple(vector["deck"].split())
        for count in range(1, len(expected) + 1):
            assert shuffle.deal(deck, seed, vector["client_seed"], count) == expected[:count]


def test_rankings(cases):
    for case in cases["rank"]:
        flags = [f"--{key}={case[key]}" for key in ("decks", "jokers", "wild") if key in case]
        ranked = one_json("hand", "rank", case["hand"], *flags)
        assert ranked["category"] == case["category"] and ranked["ranks"].startswith(case["ranks"]), case


def test_comparisons(cases):
    for case in cases["compare"]:
        assert one_json("hand", "compare", *case["hands"], "--decks=2")["winners"] == case["winners"]


@pytest.mark.parametrize("rules", ["caribbean-exchange", "caribbean-stud-5plus1"])
def test_settlements(cases, rules):
    for case in cases[f"settle_{rules}_ante_10"]:
        flags = [
            f"--{key.replace('_', '-')}={case[key]}"
            for key in ("player", "dealer", "after_exchange")
            if key in case
        ]
        flags += ["--fold"] * (case["decision"] == "fold")
        flags += [f"--side-bet=five_plus_one={case['five_plus_one']}"] if "five_plus_one" in case else []
        assert one_json("settle", "--rules", rules, "--ante", 10, *flags)["net"] == case["net"], case


def test_spellings_of_one_card(cases):
    for spellings in cases["same_card"]:
        assert len({str(one_json("hand", "rank", f"{card} 2c 3d 4h 9s")) for card in spellings}) == 1


def test_refusals_name_the_card(cases):
    for case, named in zip(cases["refused"], ["8s", "joker", "U+0441", "four cards"], strict=True):
        assert named in case["message_names"]
        assert named in run("hand", "rank", case["hand"], status=2).stderr


def test_split_pots(cases):
    usd = Currency("USD", 2)
    for case in cases["split"]:
        assert [usd.text(share) for share in split(usd.units(case["pot"]), case["winners"])] == case["shares"]
