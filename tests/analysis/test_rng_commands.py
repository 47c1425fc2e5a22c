import pytest

from housebook.audit.log.entries import RoundSettled
from housebook.engine import shuffle
from housebook.engine.cards import PACK
from support.casino import Casino, entries_of, played
from support.commands import one_json, run, run_json


def test_a_run_is_repeated_by_the_seed_that_it_shows():
    first = run("rng", "test", "--rounds", 10, status=2).stdout.split("Seed: ")[1].strip()
    assert first not in run("rng", "test", "--rounds", 10, status=2).stdout
    result = one_json("rng", "test", "--rounds", 1000, "--seed", "lab")
    assert result == one_json("rng", "test", "--rounds", 1000, "--seed", "lab")
    assert (result["ok"], result["level"], result["cards"], len(result["tests"])) == (True, 0.99, 52_000, 11)
    assert result["tests"] != one_json("rng", "test", "--rounds", 1000, "--seed", "other")["tests"]


def test_the_level_is_stated_and_decides():
    how = "rng", "test", "--rounds", 1000, "--seed", "lab"  # a sample whose p-value is 0.04
    assert "Passed at the 99% level" in run(*how).stdout
    assert "Failed at the 95% level" in run(*how, "--level", 95, status=1).stdout


def test_too_small_a_sample_says_so_and_is_not_ok():
    assert one_json("rng", "test", "--rounds", 999, "--seed", "s", status=2)["ok"] is False
    assert (
        "999 rounds, and the tests need 1,000"
        in run("rng", "test", "--rounds", 999, "--seed", "s", status=2).stdout
    )


def test_a_log_of_mixed_games_passes_although_its_shift_key_is_repeated(tmp_path):
    log = tmp_path / "t.db"
    for table, rules, seats in [
        ("main", "caribbean-exchange", 3),
        ("main", "caribbean-joker", 1),
        ("side", "showdown-two-decks", 2),
        ("side", "caribbean-stud", 1),
    ]:
        played(log, rules, 300, table=table, seats=seats, seed="same")
    result = one_json("rng", "test", "--db", log)
    dealt = [d for entry in entries_of(log) if isinstance(entry, RoundSettled) for d in entry.result.deal]
    assert (result["ok"], result["rounds"], result["cards"]) == (True, 1200, sum(len(d.cards) for d in dealt))
    assert one_json("rng", "test", "--db", log, "--from", "2026-03-02", status=2)["rounds"] == 0


def test_a_log_dealt_by_a_faulty_shuffle_fails(tmp_path, monkeypatch):
    deal = shuffle.deal
    monkeypatch.setattr(shuffle, "deal", lambda deck, *rest: deal(deck[:-1], *rest))
    result = one_json("rng", "test", "--db", played(tmp_path / "t.db", rounds=300), status=1)
    assert (result["ok"], result["tests"][0]["name"], result["tests"][0]["status"]) == (
        False,
        "chi_square",
        "fail",
    )


def test_a_void_round_is_counted_and_an_open_one_is_not(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules()
        casino.play(2)
        casino.floor.tables.void("manager1", casino.start(), "Misdeal")
        casino.start()
    assert one_json("rng", "test", "--db", casino.path, status=2)["rounds"] == 3


def test_the_dump_holds_the_cards_that_a_table_deals(tmp_path):
    settled = [e for e in entries_of(played(tmp_path / "t.db", rounds=3)) if isinstance(e, RoundSettled)]
    dealt = [{"round": e.round, "cards": [card for d in e.result.deal for card in d.cards]} for e in settled]
    how = "rng", "dump", "--seed", "s", "--rounds", 3, "--cards", 10
    assert run_json(*how) == dealt
    assert run(*how).stdout.splitlines() == [" ".join(deal["cards"]) for deal in dealt]
    assert [PACK[int(n)] for n in run(*how, "--numbers").stdout.split()] == [
        c for d in dealt for c in d["cards"]
    ]


def test_raw_bytes_are_the_start_of_each_rounds_stream(tmp_path):
    key = shuffle.shift_key_from_text("s")
    streams = b"".join(shuffle.stream(shuffle.round_seed(key, f"main-{n}"), "", 104) for n in (1, 2, 3))
    assert run("rng", "dump", "--seed", "s", "--bytes", 250).stdout_bytes == streams[:250]
    run("rng", "dump", "--seed", "s", "--bytes", 208, "-o", tmp_path / "raw.bin")
    assert (tmp_path / "raw.bin").read_bytes() == streams[:208]


def test_a_dump_never_replaces_a_log(tmp_path):
    log = played(tmp_path / "t.db", rounds=1)
    assert "is a log" in run("rng", "dump", "--rounds", 1, "-o", log, status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("test --db t.db --seed s", "--seed has no meaning beside --db"),
        ("test --from 2026-03-01", "Name it with --db"),
        ("dump --bytes 9 --numbers", "--numbers has no meaning beside --bytes"),
        ("dump --cards 53", "holds only 52"),
    ],
)
def test_options_that_do_not_fit_together_are_refused(arguments, cause):
    assert cause in run("rng", *arguments.split(), status=2).stderr
