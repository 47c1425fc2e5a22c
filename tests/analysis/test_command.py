"""`housebook analyze`, its cache and its PAR sheet."""

import csv
import io
import os
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from housebook.analysis import cache
from housebook.engine.errors import Refusal
from housebook.engine.rules import rules_hash
from housebook.games.returns import study
from housebook.present.maths import par_sheet
from support.commands import one_json, run
from support.rounds import shipped
from support.rule_files import PAYTABLE, rules_of, variant

STUD = Fraction(1_041_372_912_372, 19_933_230_517_200)


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_json_gives_the_exact_edge_for_best_play_at_the_least_ante():
    result = one_json("analyze", "caribbean-stud")
    assert Fraction(result["house_edge_fraction"]) == STUD
    assert (result["exact"], result["house_edge"], result["near_best"]) == (True, float(STUD), False)
    assert (result["ante"], result["strategy"], "interval" in result) == ("5.00", "best", False)
    assert round(result["standard_deviation"], 5) == 2.24295
    assert sum(int(line["deals"]) for line in result["results"]) == int(result["deals"])


def test_the_strategy_and_the_ante_are_those_asked_for():
    result = one_json("analyze", "caribbean-stud-progressive", "--strategy", "Basic", "--ante", "100")
    assert (result["strategy"], result["largest_payout"]["amount"]) == ("basic", "5100.00")
    assert result["house_edge"] == result["cap"][-1]["house_edge"] > result["cap"][0]["house_edge"] > STUD
    assert result["side_bets"]["jackpot"]["break_even_meter"] == "218046.70"


def test_the_text_names_the_basis_of_each_return():
    text = " ".join(run("analyze", "caribbean-stud-5plus1").stdout.split())
    for words in (
        "House edge 3.7037% of the Ante, exact",
        "Return per Ante 96.2963%",
        "Return per unit wagered 98.1885%",
        "Return 91.4386% per unit staked",
        "Largest payout 1005.00 USD",
    ):
        assert words in text


def test_the_tables_fit_a_terminal_of_80_columns():
    lines = run("analyze", "caribbean-stud-progressive").stdout.splitlines()
    assert [line.split()[:2] for line in lines if len(line) > 80] == [["Rules", "hash"]]


def test_a_game_that_favours_the_player_is_called_so():
    Path("rich.yaml").write_text(variant("bet_multiple: 3"))
    text = " ".join(run("analyze", "rich.yaml").stdout.split())
    assert "The seat wins 1,190,134,906,164 Antes" in text and "This game favours the player." in text


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["showdown-five"], "no house edge to analyse"),
        (["nothing.yaml"], "nothing.yaml"),
        (["broken.yaml"], "broken.yaml:3"),
        (["vip.yaml"], "paytable"),
        (["caribbean-stud", "--ante", "4.99"], "outside the limits of caribbean-stud: 5.00 to 500.00 USD"),
        (["caribbean-stud", "--ante", "0"], "outside the limits"),
        (["caribbean-stud", "--ante", "5,50"], "--ante: '5,50' is not an amount"),
        (["caribbean-stud", "--strategy", "clever"], "always-bet"),
        (["caribbean-stud", "--csv", "none/par.csv"], "no folder none"),
        (["caribbean-stud", "--csv", "./par.html"], "named twice"),
        (["caribbean-stud", "--csv", "pipe"], "not an ordinary file"),
        (["caribbean-stud", "--csv", "vip.yaml"], "rule file"),
    ],
)
def test_what_cannot_be_analysed_gets_its_cause_and_no_figure_or_file(args, cause):
    Path("broken.yaml").write_text(variant("bet_multiple: 0"))
    Path("vip.yaml").write_text(PAYTABLE)
    os.mkfifo("pipe")
    result = run("analyze", *args, "--page", "par.html", status=2)
    assert cause in result.stderr
    assert not result.stdout and not Path("par.html").exists()
    assert Path("vip.yaml").read_text() == PAYTABLE


def test_a_sheet_that_cannot_be_written_leaves_the_other_unwritten():
    Path("casino.db").write_bytes(b"SQLite format 3\0")
    run("analyze", "caribbean-stud", "--page", "par.html", "--csv", "casino.db", status=2)
    assert [path.name for path in Path().iterdir()] == ["casino.db"]


@pytest.mark.parametrize(
    "damage",
    [lambda good: b"", lambda good: good[:-1], lambda good: good[:-1] + b"!", lambda good: good + b"\n"],
    ids=["emptied", "cut", "changed", "extended"],
)
def test_a_damaged_entry_is_worked_out_again(damage, monkeypatch):
    monkeypatch.setenv("HOUSEBOOK_CACHE", "cache")
    assert cache.kept("key", lambda: b"first") == cache.kept("key", lambda: b"unused") == b"first"
    (path,) = Path("cache").iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert cache.kept("key", lambda: b"again") == cache.read("key") == b"again"


def test_one_entry_under_anothers_name_is_damage(monkeypatch):
    monkeypatch.setenv("HOUSEBOOK_CACHE", "cache")
    cache.write("one", b"1")
    cache.write("two", b"2")
    one, other = Path("cache").iterdir()
    other.write_bytes(one.read_bytes())
    assert (cache.read("one"), cache.read("two")) in [(b"1", None), (None, b"2")]


def test_a_cache_that_cannot_be_written_only_costs_time(monkeypatch):
    Path("cache").write_text("a file where the folder should be")
    monkeypatch.setenv("HOUSEBOOK_CACHE", "cache")
    assert one_json("analyze", "caribbean-stud")["house_edge"] == float(STUD)


def test_the_cache_keeps_to_its_size_and_leaves_other_files(monkeypatch):
    monkeypatch.setenv("HOUSEBOOK_CACHE", ".")
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 300)
    Path("notes.txt").write_text("x" * 1000)
    for key in "abcde":
        cache.write(key, bytes(100))
    assert len(list(Path().glob("*.analysis"))) == 2 and Path("notes.txt").exists()


def test_a_new_process_rebuilds_a_cache_in_which_every_file_is_damaged(monkeypatch):
    monkeypatch.setenv("HOUSEBOOK_CACHE", "cache")
    command = [
        sys.executable,
        "-c",
        "from housebook.cli.main import main; main()",
        "analyze",
        "caribbean-stud",
    ]
    first = subprocess.run(command, capture_output=True, check=True).stdout
    whole = {path: path.read_bytes() for path in Path("cache").iterdir()}
    for path, content in whole.items():
        path.write_bytes(content[:40] + bytes([content[40] ^ 1]) + content[41:])
    assert subprocess.run(command, capture_output=True, check=True).stdout == first
    assert b"1,041,372,912,372" in first
    assert {path: path.read_bytes() for path in whole} == whole


def rows_of(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def test_the_page_and_the_csv_hold_what_a_lab_asks_for():
    rules = shipped("caribbean-stud-progressive")
    run("analyze", rules.name, "--page", "par.html", "--csv", "par.csv")
    page, sheet = Path("par.html").read_text(encoding="utf-8"), Path("par.csv").read_bytes()
    for text in (page, sheet.decode()):
        for words in (rules_hash(rules), "100 to 1", "Combinations", "Volatility", "Strategy", "Exact. All"):
            assert words in text
    assert "1,098,240" in page and "5.2243%" in page and "218046.70" in page
    assert (page, sheet) == (par_sheet.page_of(study(rules)), par_sheet.csv_of(study(rules)))

    plots = re.findall("<svg.*?</svg>", page, re.DOTALL)
    assert len(plots) == 4 and all(ElementTree.fromstring(plot).get("aria-label") for plot in plots)
    ids = re.findall(r' id="([^"]*)"', page)
    assert len(ids) == len(set(ids))


def test_a_lab_can_work_the_edge_out_again_from_the_csv():
    rows = rows_of(par_sheet.csv_of(study(shipped("caribbean-stud"))))
    names = [row[0] for row in rows]
    head, end = names.index("Result"), names.index("All results")
    lines = [dict(zip(rows[head], row, strict=True)) for row in rows[head + 1 : end]]
    deals = sum(int(line["Deals"]) for line in lines)
    assert sum(Fraction(line["Net, Antes"]) * int(line["Deals"]) for line in lines) / deals == -STUD
    assert sum(float(line["Return"]) for line in lines) == pytest.approx(0.974447, abs=1e-6)


def test_the_sheet_of_an_estimate_gives_its_interval_and_seed_and_no_counts_of_deals():
    rows = rows_of(par_sheet.csv_of(study(shipped("caribbean-exchange"))))
    facts = {row[0]: row[1] for row in rows}
    assert float(facts["99% interval, from"]) < float(facts["House edge"]) < float(facts["99% interval, to"])
    assert facts["Seed"] == "housebook" and not any("Deals" in row for row in rows)


def test_the_sheet_states_a_jackpots_contribution_to_its_last_decimal():
    rules = rules_of("side_bets: {jackpot: {contribution: 62.125%}}", "caribbean-stud-progressive")
    assert "62.125%" in par_sheet.page_of(study(rules))
    assert ["Contribution", "0.62125"] in [row[:2] for row in rows_of(par_sheet.csv_of(study(rules)))]


@pytest.mark.parametrize(("option", "name"), [("--page", "par.pdf"), ("--csv", "par.xlsx")])
def test_a_sheet_is_not_written_under_the_ending_of_another_format(option, name):
    assert "End its name with" in run("analyze", "caribbean-stud", option, name, status=2).stderr
    assert not Path(name).exists()


def test_an_operators_text_stays_text():
    assert "<script>" not in par_sheet.page_of(study(rules_of("description: <script>alert(1)</script>")))
    seeded = replace(study(shipped("caribbean-exchange")), seed="=1+1")
    assert ["Seed", "'=1+1"] in [row[:2] for row in rows_of(par_sheet.csv_of(seeded))]


def test_a_showdown_has_no_par_sheet():
    with pytest.raises(Refusal, match="no house edge"):
        par_sheet.page_of(study(shipped("showdown-five")))
