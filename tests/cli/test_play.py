import json
import os
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from housebook import games
from housebook.rules.loader import shipped_variants
from support.casino import PASSWORD, acts_of, as_rules
from support.commands import one_json, run, run_json


@pytest.fixture
def db(tmp_path):
    return tmp_path / "t.db"


def replays(db, count):
    return run_json("replay", "--db", db, *(f"main-{n}" for n in range(1, count + 1)))


def results(db, count):
    return [(told["seed"], told["dealer"], told["seats"]) for told in replays(db, count)]


@pytest.mark.parametrize("variant", shipped_variants())
def test_every_shipped_variant_plays_replays_and_verifies(db, variant):
    rules = as_rules(variant)
    side_bets = [
        f"--side-bet={name}=1"
        for name in {name: offer.limits for name, offer in games.side_bets(rules).items()}
    ]
    played = one_json(
        "play", "--db", db, "--rules", variant, "--rounds", 25, "--seats", rules.seats, *side_bets
    )
    told = replays(db, 25)
    assert all(one["verified"] for one in told)
    assert sum(Decimal(seat["net"]) for one in told for seat in one["seats"]) == Decimal(played["net"])
    verdict = one_json("verify", "--db", db)
    assert (verdict["ok"], verdict["rounds"], verdict["unrevealed_rounds"]) == (True, 25, 0)


def test_a_seed_deals_the_defined_cards(db):
    case = json.loads((Path(__file__).parents[1] / "engine/data/shuffle.json").read_bytes())[0]
    run("play", "--db", db, "--rules", "caribbean-stud", "--rounds", 1, "--seed", case["seed_text"])
    (told,) = replays(db, 1)
    assert (told["seed"], told["commitment"]) == (case["round_seed"], case["commitment"])
    assert told["seats"][0]["dealt"] + told["dealer"]["cards"] == case["deck"].split()[:10]


def test_the_same_seed_gives_the_same_cards_and_payouts_in_another_process(db, tmp_path):
    play = ["play", "--rules", "caribbean-exchange", "--rounds", "50", "--seats", "3", "--seed", "é"]
    run(*play, "--db", db)
    command = [Path(sys.executable).with_name("housebook"), *play, "--db", tmp_path / "other.db"]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | {"PYTHONHASHSEED": "7"})
    assert results(db, 50) == results(tmp_path / "other.db", 50)


def test_without_a_seed_no_two_logs_deal_alike(db, tmp_path):
    for path in (db, tmp_path / "other.db"):
        run("play", "--db", path, "--rules", "caribbean-stud", "--rounds", 1)
    assert results(db, 1) != results(tmp_path / "other.db", 1)


def test_replay_needs_only_the_log(db, tmp_path):
    (rules := tmp_path / "own.yaml").write_text("name: own\nextends: caribbean-stud\nbet_multiple: 3\n")
    run("play", "--db", db, "--rules", rules, "--rounds", 5)
    before = results(db, 5)
    rules.unlink()
    assert one_json("play", "--db", db, "--rounds", 2)["first"] == "main-6"
    assert results(db, 5) == before


@pytest.mark.parametrize(
    ("wrong", "says"),
    [
        (("--ante", "1"), "outside the limits"),
        (("--ante", "1,000"), "not an amount"),
        (("--seats", "5"), "1 to 4 seats"),
        (("--table", "Main Room"), "no table name"),
        (("--side-bet", "jackpot=1"), "no side bet"),
        (("--player", "a", "--seats", "2"), "once for each"),
        (("--player", "a\udcff"), "cannot be logged"),
        (("--rules", "caribean"), "caribbean"),
    ],
)
def test_a_mistake_creates_no_log(db, tmp_path, wrong, says):
    assert (
        says
        in run("play", "--db", db, "--rules", "caribbean-exchange", "--rounds", 1, *wrong, status=2).stderr
    )
    assert not list(tmp_path.iterdir())


def test_a_person_is_asked_again_after_a_wrong_answer(db):
    typed = "dance\ne 1\nexchange\ne\nBET\nperhaps\ny\nf\nn\n"
    said = run("play", "--db", db, "--rules", "caribbean-exchange", "--seed", 42, input=typed).stdout
    for expected in (
        "Seat 1 holds 6d Jc Ad Tc Qs",
        "Answer bet, fold, exchange",
        "not 1",
        "already exchanged",
    ):
        assert expected in said
    assert [told["seats"][0]["decisions"] for told in replays(db, 2)] == [["exchange", "bet"], ["fold"]]


def test_cards_to_exchange_are_named_by_place_or_as_shown(db):
    run("play", "--db", db, "--rules", "oasis", "--seed", 42, input="e TC, 1\nb\n")
    assert replays(db, 1)[0]["seats"][0]["final"] == ["Jc", "Ad", "Qs", "Td", "7d"]


@pytest.mark.parametrize(("going_on", "typed"), [((), "bet\nn\n"), (("--rounds", 1), "")])
def test_a_round_left_open_is_finished_by_the_next_play(db, going_on, typed):
    assert "stays open" in run("play", "--db", db, "--rules", "caribbean-exchange", input="e\n").stdout
    assert one_json("verify", "--db", db)["unrevealed_rounds"] == 1
    run("play", "--db", db, *going_on, input=typed)
    (told,) = replays(db, 1)
    assert (told["verified"], told["seats"][0]["decisions"][0]) == (True, "exchange")


@pytest.mark.parametrize(
    ("asked", "says"),
    [
        (("--seed", "x"), "refuses --seed"),
        (("--rounds", 1), "automatic players"),
        (("--rules", "oasis"), "approved"),
    ],
)
def test_a_live_log_refuses_what_only_a_test_log_allows(live, asked, says):
    live.close()
    before = acts_of(live.path)
    env = {"HOUSEBOOK_PASSWORD": PASSWORD}
    assert says in run("play", "--db", live.path, "--user", "dealer", *asked, env=env, status=2).stderr
    assert acts_of(live.path) == before
