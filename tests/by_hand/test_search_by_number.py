"""Finding a round by the number that its table gave it."""

import csv

import pytest

from support.by_hand import by_hand, record, seat
from support.casino import Casino
from support.chains import roll
from support.commands import run, run_json
from support.forgery import tamper
from support.service import Served, ok


@pytest.fixture(scope="module")
def two_logs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("numbers")
    with Casino(folder) as casino:
        casino.approve_rules("main", by_hand())
        casino.approve_rules("online")
        casino.play(2, "online")
        record(casino, seat(box=5, paid="40"), number="004711")
        for number in ("47110", "2026-03-01/17", "T2-a9", None, "A/17"):
            record(casino, number=number)
        roll(casino, folder / "second.db")
        record(casino, number="2026-03-02/17")
        yield casino


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [
        *((typed, ["4711"]) for typed in ("4711", "004711", "4,711", "4.711", " #4711 ")),
        ("17", ["2026-03-01/17", "2026-03-02/17"]),
        ("2026-03-02/017", ["2026-03-02/17"]),
        ("t2-A9", ["T2-a9"]),
        *((typed, []) for typed in ("471", "1", "main-1", "")),
    ],
)
def test_a_number_is_found_as_a_player_quotes_it_and_fits_no_other_round(two_logs, typed, numbers):
    for table in ((), ("--table", "main")):
        found = run_json("rounds", "find", "--db", two_logs.path, "--chain", "--number", typed, *table)
        assert [it["number"] for it in found] == numbers


def test_a_match_shows_its_number_box_and_payment(two_logs, tmp_path):
    asked = "rounds", "find", "--db", two_logs.path, "--chain", "--number", "4711"
    assert "number 4711, box 5; dealt by hand; paid 40.00" in run(*asked).stdout
    run(*asked, "--csv", tmp_path / "found.csv")
    (row,) = csv.DictReader((tmp_path / "found.csv").read_text("utf-8-sig").splitlines())
    assert (row["seat"], row["number"], row["box"], row["paid"]) == ("1", "4711", "5", "40.00")


def test_a_number_that_is_taken_for_an_id_leads_to_the_search(two_logs):
    for chain in ((), ("--chain",)):
        assert "own number" in run("replay", "4711", "--db", two_logs.path, *chain, status=2).stderr
    with Served(two_logs.floor) as served:
        found = ok(served.api("auditor").get("/rounds?chain=true&number=17"))
        assert [it["round"] for it in found["items"]] == ["main-3", "main-1"]
        client = served.client(served.token("auditor"))
        client.headers["accept"], client.follow_redirects = "text/html", True
        for address in ("/rounds?number=4711", "/rounds?round=4711"):
            page = client.get(address).text
            assert "number 4711, box 5" in page and "47110" not in page and "number=4711" in page
        assert "number 2026-03-02/17" in client.get("/rounds?round=2026-03-02/17").text
        first = f"/rounds/main-1?origin={found['items'][0]['origin']}"
        assert "Seat 1, box 5: p1</option>" in client.get(first).text


def test_a_round_whose_number_was_altered_is_not_passed_over(casino):
    record(casino, number=4711)
    casino.close()
    tamper(casino.path, """UPDATE entries SET entry = replace(entry, '"4711"', '"4712"')""")
    assert "might match" in run("rounds", "find", "--db", casino.path, "--number", "4711", status=1).stderr
