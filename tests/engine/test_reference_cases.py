"""The shuffle vectors, and the hands that other software has been reported to get wrong.

The answers in data/ were worked out apart from the engine. Never regenerate them from it.
"""

import json
from pathlib import Path

import pytest

from housebook.engine import shuffle
from housebook.engine.cards import fresh_deck
from housebook.engine.money import Currency, split
from support.commands import one_json, run


def data(name):
    return json.loads((Path(__file__).parent / "data" / name).read_text(encoding="utf-8"))


@pytest.fixture
def cases():
    return data("cases.json")


def test_the_shuffle_vectors_hold_however_far_a_round_deals():
    for vector in data("shuffle.json"):
        key = shuffle.shift_key_from_text(vector["seed_text"])
        seed = shuffle.round_seed(key, vector["round"])
        assert (key.hex(), seed.hex()) == (vector["shift_key"], vector["round_seed"])
        assert shuffle.commitment(seed) == vector["commitment"]
        deck, expected = fresh_deck(vector["decks"], vector["jokers"]), tuple(vector["deck"].split())
        for count in range(1, len(expected) + 1):
            assert shuffle.deal(deck, seed, vector["client_seed"], count) == expected[:count]


def test_each_tricky_hand_has_its_category_and_ranks(cases):
    for case in cases["rank"]:
        flags = [f"--{key}={case[key]}" for key in ("decks", "jokers", "wild") if key in case]
        ranked = one_json("hand", "rank", case["hand"], *flags)
        assert ranked["category"] == case["category"] and ranked["ranks"].startswith(case["ranks"]), case


def test_each_close_comparison_has_its_winners(cases):
    for case in cases["compare"]:
        assert one_json("hand", "compare", *case["hands"], "--decks=2")["winners"] == case["winners"]


@pytest.mark.parametrize("rules", ["caribbean-exchange", "caribbean-stud-5plus1"])
def test_each_settlement_has_its_net(cases, rules):
    for case in cases[f"settle_{rules}_ante_10"]:
        flags = [
            f"--{key.replace('_', '-')}={case[key]}"
            for key in ("player", "dealer", "after_exchange")
            if key in case
        ]
        flags += ["--fold"] * (case["decision"] == "fold")
        flags += [f"--side-bet=five_plus_one={case['five_plus_one']}"] if "five_plus_one" in case else []
        assert one_json("settle", "--rules", rules, "--ante", 10, *flags)["net"] == case["net"], case


def test_spellings_of_one_card_give_one_answer(cases):
    for spellings in cases["same_card"]:
        assert len({str(one_json("hand", "rank", f"{card} 2c 3d 4h 9s")) for card in spellings}) == 1


def test_refusals_name_the_card(cases):
    for case, named in zip(cases["refused"], ["8s", "joker", "U+0441", "four cards"], strict=True):
        assert named in case["message_names"]
        assert named in run("hand", "rank", case["hand"], status=2).stderr


def test_each_pot_splits_to_the_unit(cases):
    usd = Currency("USD", 2)
    for case in cases["split"]:
        assert [usd.text(share) for share in split(usd.units(case["pot"]), case["winners"])] == case["shares"]
