import csv
from itertools import product

import pytest

from housebook.audit.chain.reader import read_chain
from housebook.audit.disputes import chain_search, search
from housebook.engine.errors import Damage, Refusal
from support.casino import Clock, played
from support.commands import run, run_json
from support.forgery import documents, tamper


def found(db, *facts, status=0):
    return run_json("rounds", "find", "--db", db, *facts, status=status)


def rounds(db, *facts):
    return list(dict.fromkeys(seat["round"] for seat in found(db, *facts)))


def numbered(first, last):
    return [f"main-{number}" for number in range(first, last + 1)]


@pytest.mark.parametrize("read_up_to", [0, 10_000])  # a player's rounds by the index, and by reading
def test_each_mix_of_facts_finds_what_reading_every_entry_finds(seeded, monkeypatch, read_up_to):
    monkeypatch.setattr(search, "READ_FOR_A_PLAYER_UP_TO", read_up_to)
    played(seeded, "showdown-five", 15, table="main-2", seed="other", seats=3)
    entries = documents(seeded)
    stakes = {entry["round"]: entry["seats"] for entry in entries if entry["kind"] == "round.started"}
    every = [
        (
            entry["round"],
            seat,
            stake["player"],
            entry["round"].rpartition("-")[0],
            it["hand"]["category"],
            it["outcome"],
        )
        for entry in entries
        if entry["kind"] == "round.settled"
        for seat, (stake, it) in enumerate(
            zip(stakes[entry["round"]], entry["result"]["seats"], strict=True), 1
        )
    ]
    for facts in product([None, "p2"], [None, "main", "main-2"], [None, "pair"], [None, "win", "fold"]):
        given = zip(("--player", "--table", "--hand", "--outcome"), facts, strict=True)
        options = [word for option in given if option[1] for word in option]
        expected = [
            seat[:2] for seat in every if all(f in (None, v) for f, v in zip(facts, seat[2:], strict=True))
        ]
        assert [(seat["round"], seat["seat"]) for seat in found(seeded, *options)] == expected
        assert expected or facts[2:] == ("pair", "fold")


@pytest.mark.parametrize(
    ("option", "typed", "key", "code"),
    [
        ("--hand", "Two Pairs", "category", "two_pair"),
        ("--hand", " high-card ", "category", "high_card"),
        ("--hand", "ONE PAIR", "category", "pair"),
        ("--outcome", "Won", "outcome", "win"),
        ("--outcome", "lost", "outcome", "lose"),
        ("--outcome", "No game", "outcome", "no_game"),
        ("--table", "MAIN", "table", "main"),
    ],
)
def test_facts_are_read_in_ordinary_spellings(seeded, option, typed, key, code):
    assert {seat[key] for seat in found(seeded, option, typed)} == {code}


@pytest.mark.parametrize(
    ("facts", "named"),
    [
        (["--hand", "flsh"], "full_house"),
        (["--outcome", "maybe"], "no_game"),
        (["--table", "mian"], "mian"),
        (["--day", "01/03/2026"], "year first"),
        (["--from", "2026-10-25 02:30"], "comes twice"),
        (["--from", "2026-03-02", "--to", "2026-03-01"], "reversed"),
    ],
)
def test_a_fact_that_cannot_be_meant_is_refused(harbour, facts, named):
    assert named in run("rounds", "find", "--db", harbour, *facts, status=2).stderr


def test_a_day_is_the_gaming_day_and_times_are_the_operators(harbour):
    assert rounds(harbour, "--day", "2026-03-01") == numbered(1, 16)  # main-17 starts at 06:00 sharp
    assert rounds(harbour, "--from", "2026-03-01 23:00", "--to", "2026-03-02 01:00") == numbered(10, 11)
    assert rounds(harbour, "--from", "2026-03-01T22:00Z", "--to", "2026-03-01") == numbered(10, 16)
    assert rounds(harbour, "--day", "2025-03-01") == []
    seat = found(harbour, "--day", "2026-03-01", "--last", 1)[0]
    assert [seat[key] for key in ("time", "local_time", "day")] == [
        "2026-03-02T04:00:00.000Z",
        "2026-03-02T05:00:00+01:00",
        "2026-03-01",
    ]


def test_a_clock_that_stepped_back_hides_no_round(tmp_path):
    db = tmp_path / "test.db"
    for number, day in enumerate(("02", "01", "02")):
        played(db, rounds=1, seed=str(number), clock=Clock(f"2026-03-{day}T12:00:00.000Z"))
    assert rounds(db, "--day", "2026-03-02") == ["main-1", "main-3"]


def test_a_player_is_matched_as_typed_and_a_near_one_is_suggested(harbour, markup):
    assert rounds(harbour, "--player", markup) == ["main-42"]
    assert found(harbour, "--player", "p_") == found(harbour, "--player", "%") == []
    assert (
        "Did you mean 'first-guest'?"
        in run("rounds", "find", "--db", harbour, "--player", "First-Guest ").stdout
    )


def test_voids_adjustments_and_open_rounds_are_named(harbour):
    assert rounds(harbour, "--outcome", "voided") == ["main-42"]
    (seat,) = found(harbour, "--outcome", "open")
    assert [seat[key] for key in ("round", "status", "category", "net")] == ["main-43", "open", None, None]
    (seat,) = found(harbour, "--player", "first-guest")
    assert (seat["adjusted"], [it["id"] for it in seat["adjustments"]]) == ("5.00", ["A1", "A2"])
    table = run("rounds", "find", "--db", harbour, "--table", "main", "--last", 5).stdout
    assert "adjustment A1 of 5.00, approved" in table
    assert "void: =<i>Spill</i>" in table
    assert "2026-03-03 05:00:00 CET" in table
    assert "\x1b" not in table


def test_csv_has_the_same_seats_and_typed_text_is_no_formula(harbour, tmp_path, markup):
    run("rounds", "find", "--db", harbour, "--csv", tmp_path / "found.csv")
    with (tmp_path / "found.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["round"], row["net"] or None) for row in rows] == [
        (it["round"], it["net"]) for it in found(harbour)
    ]
    assert f"'{markup}" in [row["player"] for row in rows]
    assert "is a log" in run("rounds", "find", "--db", harbour, "--csv", harbour, status=2).stderr


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize("query", [search.Query(), search.Query(player="p2"), search.Query(hand="pair")])
def test_pages_join_up_with_no_seat_lost_or_repeated(harbour, query, newest_first):
    def job(chain):
        paged, after = [], None
        while True:
            page = chain_search.page(chain, query, 7, after, newest_first=newest_first)
            assert page.matches
            paged += page.matches
            if not (after := page.next):
                return paged, list(chain_search.matches(chain, query, [], newest_first=newest_first))

    paged, whole = read_chain(harbour, job)
    order = [match.started.seq for match in whole]
    assert paged == whole
    assert order == sorted(order, reverse=newest_first)


def test_a_bad_cursor_is_refused(harbour):
    with pytest.raises(Refusal, match="not a cursor"):
        read_chain(harbour, lambda chain: chain_search.page(chain, search.Query(), 5, "1; DROP"))


def test_a_round_edited_so_as_not_to_match_is_named_and_the_rest_are_listed(seeded):
    hidden, *rest = rounds(seeded, "--outcome", "win")
    tamper(
        seeded, f"UPDATE entries SET entry = replace(entry, '\"win\"', '\"lose\"') WHERE subject = '{hidden}'"
    )
    assert {seat["round"] for seat in found(seeded, "--outcome", "win", status=1)} == set(rest)
    assert (
        f"{hidden} is left out" in run("rounds", "find", "--db", seeded, "--outcome", "win", status=1).stderr
    )
    run(
        "rounds",
        "find",
        "--db",
        seeded,
        "--outcome",
        "win",
        "--csv",
        sheet := seeded.with_name("wins.csv"),
        status=1,
    )
    last_row = sheet.read_text("utf-8").splitlines()[-1]
    assert hidden in last_row and "DAMAGED, and might match" in last_row


def test_a_doctored_look_up_cannot_give_a_round_to_another_player(seeded):
    tamper(seeded, "UPDATE players SET player = 'p9' WHERE player = 'p1'")
    assert found(seeded, "--player", "p9") == []


def test_a_search_gives_up_on_a_log_that_is_damaged_throughout(seeded, monkeypatch):
    monkeypatch.setattr(search, "MAX_DAMAGED", 10)
    tamper(seeded, "UPDATE entries SET entry = entry || ' ' WHERE kind = 'round.started'")
    with pytest.raises(Damage):
        read_chain(seeded, lambda chain: chain_search.page(chain, search.Query(), 5))


@pytest.mark.parametrize(
    ("typed", "day"),
    [("monday", "02"), ("Last Monday", "02"), ("sun", "01"), ("last sunday night", "01")],
)
def test_a_weekday_is_the_latest_one_before_today_and_its_date_is_shown(harbour, monkeypatch, typed, day):
    monkeypatch.setattr("housebook.audit.log.times.now", lambda: "2026-03-08T12:00:00.000Z")  # a Sunday
    assert rounds(harbour, "--day", typed) == rounds(harbour, "--day", f"2026-03-{day}") != []
    shown = run("rounds", "find", "--db", harbour, "--day", typed).stdout
    assert f"from 2026-03-{day} 06:00:00 CET until" in shown


def test_part_of_a_reference_is_suggested_and_one_that_never_played_is_told_from_a_quiet_one(harbour):
    def said(*facts):
        return run("rounds", "find", "--db", harbour, "--player", *facts).stdout

    assert "Did you mean 'first-guest' or 'second-guest'?" in said("GUEST")
    assert "No player in this log has exactly that reference." in said("nobody")
    assert said("first-guest", "--outcome", "void") == "No seat matches.\n"


@pytest.mark.parametrize("round", ["main-40", "main-42"])
def test_a_round_whose_end_is_hidden_is_damage_and_not_an_open_round(harbour, round):
    tamper(harbour, f"UPDATE entries SET subject = 'x' WHERE subject = '{round}' AND kind <> 'round.started'")
    assert [seat["round"] for seat in found(harbour, "--outcome", "open", status=1)] == ["main-43"]
    (replayed,) = run_json("replay", "--db", harbour, round, status=1)
    assert [finding["code"] for finding in replayed["findings"]] == ["entry_missing"]


@pytest.mark.parametrize(
    "command",
    [
        "rounds find --csv seats.xlsx",
        "dispute statement main-1 --seat 1 -o answer.PDF",
        "dispute statement main-1 --seat 1 -o answer.docx",
        "dispute export main-1 -o round.pdf",
        "comply --profile malta --pack pack.pdf",
        "reconcile --rules caribbean-stud night.csv -o findings.xlsx",
    ],
)
def test_no_file_is_written_under_the_ending_of_another_format(harbour, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    refused = run(*command.split(), env={"HOUSEBOOK_DB": str(harbour)}, status=2)
    assert "would be no" in refused.stderr
    assert not (tmp_path / command.split()[-1]).exists()
