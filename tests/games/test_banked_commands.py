"""Banked games through the commands. worked_rounds.json has rounds whose nets were worked out beforehand."""

import json
import re
from pathlib import Path

import pytest

from support.banked import SHIPPED
from support.commands import one_json, run
from support.rule_files import variant

ROUNDS = json.loads(Path(__file__).with_name("worked_rounds.json").read_text(encoding="utf-8"))
FLUSH = {
    "rules": "ultimate-texas-holdem",
    "ante": "10",
    "player": "Ah 9h",
    "dealer": "Kc Kd",
    "board": "Qh 7h 2h Js 8c",
    "decisions": ["check", "raise:2"],
}


def settling(round, *more, **changes):
    round = round | changes
    options = [
        f"--{key}={round[key]}" for key in ("rules", "ante", "player", "dealer", "board") if round.get(key)
    ]
    options += [f"--decision={word}" for word in round["decisions"]]
    options += [f"--side-bet={name}={stake}" for name, stake in round.get("side_bets", {}).items()]
    return "settle", *options, *more


def error_of(*args):
    return json.loads(run(*args, "--json", status=2).stderr)["error"]


@pytest.mark.parametrize("round", ROUNDS, ids=lambda round: round["why"])
def test_a_worked_round_comes_out_as_given(round):
    assert one_json(*settling(round))["net"] == round["net"]


def test_each_wager_says_why_it_won_lost_or_pushed():
    said = run(*settling(FLUSH, player="Ah Ad", dealer="Kc 4d", decisions=["raise:3"])).stdout.splitlines()
    regardless = "This wager is settled even if the dealer does not qualify. The player's hand is higher."
    assert said == [
        "No game.",
        "Board: Qh 7h 2h Js 8c.",
        "Player's hand: Pair of aces.",
        "Dealer's hand: High card (king).",
        "The dealer qualifies only with: Pair or better.",
        "The category decides: Pair beats High card.",
        "Ante 10.00 USD: stake returned. The dealer does not qualify.",
        f"Blind 10.00 USD: stake returned. {regardless} Its paytable says: Pair, push.",
        f"Play 30.00 USD: wins 30.00 USD at 1 to 1. {regardless}",
        "Net for the player: 30.00 USD.",
    ]


def test_a_wager_has_its_label_in_the_language_or_else_the_english_one(tmp_path):
    (path := tmp_path / "own.yaml").write_text(
        variant("wagers: {blind: {label: '{Big} blind'}, play: {label: none}}", FLUSH["rules"])
    )
    said = run(*settling(FLUSH, "--lang=uk", rules=path)).stdout
    assert re.findall(r"^(.*) \d+,00 USD: виграє", said, re.M) == ["Анте", "{Big} blind", "Play"]


def test_the_cap_comes_off_the_largest_win_first(tmp_path):
    (path := tmp_path / "capped.yaml").write_text(variant("max_payout: 17", FLUSH["rules"]))
    wagers = one_json(*settling(FLUSH, rules=path, side_bets={"trips": 5}))["wagers"]
    assert [(wager["name"], wager["net"], wager["withheld"]) for wager in wagers] == [
        ("ante", "10.00", "0.00"),
        ("blind", "7.00", "8.00"),
        ("play", "0.00", "20.00"),
        ("trips", "30.00", "0.00"),
    ]


@pytest.mark.parametrize(
    ("changes", "code", "named"),
    [
        ({"decisions": []}, "decision_missing", "raise:3, raise:4 or check"),
        ({"decisions": ["check"]}, "decision_missing", "street 2"),
        ({"decisions": ["raise:4", "check"]}, "too_many_decisions", "Decision 2, check"),
        ({"decisions": ["raise:2"]}, "multiple_not_offered", "cannot raise:2"),
        ({"decisions": ["raise"]}, "multiple_not_offered", "no multiple"),
        ({"decisions": ["fold"]}, "action_not_offered", "cannot fold"),
        ({"decisions": ["raise:-3"]}, "bad_decision", "raise:-3"),
        ({"board": "Qh 7h 2h"}, "card_count", "--board"),
        ({"board": "Ah 7h 2h Js 8c"}, "card_repeated", "Ah"),
        ({"rules": "mississippi-stud", "board": "Qh 7h 2h"}, "card_count", "dealer"),
        ({"ante": "101"}, "ante_outside_limits", "101"),
    ],
)
def test_a_round_that_cannot_have_been_played_is_refused_by_name(changes, code, named):
    error = error_of(*settling(FLUSH, **changes))
    assert (error["code"], named in error["message"]) == (code, True)


@pytest.mark.parametrize("option", ["dealer", "board"])
def test_cards_that_the_game_deals_must_be_given(option):
    assert f"--{option}" in run(*settling(FLUSH, **{option: None}), status=2).stderr


def test_caribbean_poker_takes_no_board_and_no_raise():
    stud = {"rules": "caribbean-stud", "ante": 10, "player": "Js Jh 4d 4c 9s", "dealer": "3s 3h Kd 8c 2d"}
    assert one_json(*settling(stud, decisions=["bet"]))["net"] == "50.00"
    assert one_json(*settling(stud, decisions=["fold"]))["net"] == "-10.00"
    assert error_of(*settling(stud, decisions=["raise:2"]))["code"] == "action_not_offered"
    assert error_of(*settling(stud, decisions=[], board="As Ks Qs"))["code"] == "card_count"


def test_hands_are_ranked_with_three_cards_or_with_a_board():
    low = one_json("hand", "rank", "--ranking", "three_card", "As", "2d", "3c")
    assert (low["category"], low["best"], low["ranks"]) == ("straight", ["3c", "2d", "As"], "32A")
    assert one_json("hand", "compare", "--ranking=three_card", "As Js 8s", "4c 5d 6h")["winners"] == [2]
    assert one_json("hand", "compare", "2c 3d", "4c 2d", "--board", "Ts Js Qd Kh Ac")["winners"] == [1, 2]
    assert error_of("hand", "compare", "2c 3d", "4c Ts", "--board", "Ts Js Qd")["code"] == "card_repeated"
    assert error_of("hand", "rank", "2c 3d 4c", "--board", "Ts Js Qd Kh Ac")["code"] == "card_count"
    assert (
        "no wild cards"
        in run("hand", "rank", "--ranking=three_card", "--wild=2", "2c 3d 4c", status=2).stderr
    )


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_game_is_played_verified_and_replayed(tmp_path, name):
    db = ("--db", tmp_path / "t.db")
    run("play", *db, "--rules", name, "--rounds", 10, "--seats", 3, "--strategy", "always-bet")
    assert one_json("verify", *db)["ok"]
    replayed = one_json("replay", *db, "main-4")
    assert (len(replayed["board"]), replayed["dealer"] is None, replayed["seats"][2]["decisions"]) == {
        "three-card-poker": (0, False, ["raise:1"]),
        "casino-holdem": (5, False, ["raise:2"]),
        "ultimate-texas-holdem": (5, False, ["raise:3"]),
        "let-it-ride": (2, True, ["ride", "ride"]),
        "mississippi-stud": (3, True, ["raise:1"] * 3),
    }[name]


def test_a_person_raises_checks_rides_and_withdraws_at_the_terminal(tmp_path):
    db = ("--db", tmp_path / "t.db")
    said = run(
        "play", *db, "--rules", FLUSH["rules"], "--seats", 2, input="r\nf\nr4\nc\nc\nraise\nn\n"
    ).stdout
    assert "Seat 1 stakes: Ante 5.00 USD, Blind 5.00 USD." in said
    assert "cannot raise with no multiple" in said
    assert "cannot fold on street 1" in said
    assert [len(board.split()) for board in re.findall(r"The board shows (.*)\.", said)] == [3, 5]
    run("play", *db, "--rules", "let-it-ride", input="r\nw\nn\n")
    decisions = [
        seat["decisions"]
        for round in ("main-1", "main-2")
        for seat in one_json("replay", *db, round)["seats"]
    ]
    assert decisions == [["raise:4"], ["check", "check", "raise:1"], ["ride", "withdraw"]]
