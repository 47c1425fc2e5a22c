"""Search, replay, disputes and adjustments over a chain."""

import csv
import json

import pytest

from housebook.engine.errors import Refusal
from housebook.floor.live_rollover import roll_over_live
from housebook.reports.review import review
from support.casino import Casino
from support.chains import copied, dbs, origin_of, roll
from support.commands import one_json, run, run_json


def rounds(matches):
    return [(match["origin"], match["round"]) for match in matches]


def test_a_search_of_the_chain_is_the_searches_of_its_logs_in_order(three):
    each = [match for path in three.paths for match in run_json("rounds", "find", "--db", path)]
    whole = run_json("rounds", "find", *dbs(*three.paths[::-1], three.backup))
    assert rounds(whole) == rounds(each) and len(whole) == 18 and "gaps" not in whole[0]
    assert run_json("rounds", "find", "--db", three.paths[2], "--chain") == whole
    assert run_json("rounds", "find", *dbs(*three.paths), "--last", 9) == whole[:-10:-1]
    assert run_json("rounds", "find", *dbs(*three.paths), "--day", "2026-03-02") == whole[5:11]
    assert (
        run_json("rounds", "find", "--db", three.paths[2], "--origin", three.origins[1][10:18]) == whole[5:11]
    )
    assert (whole[0]["adjusted"], whole[5]["adjusted"]) == ("321.00", "0.00")


def test_a_table_that_only_a_later_log_has_is_no_mistake(three):
    assert run_json("rounds", "find", *dbs(*three.paths), "--table", "vip", "--day", "2026-03-01") == []
    run("rounds", "find", *dbs(*three.paths), "--table", "vop", status=2)
    assert "'p1'?" in run("rounds", "find", *dbs(*three.paths), "--player", "P1").stdout


def test_a_search_states_a_missing_log_first_in_every_format(three, tmp_path):
    asked, missing = ("rounds", "find", *dbs(*three.paths[::2])), three.origins[1]
    assert run(*asked).stdout.startswith(f"INCOMPLETE: The log {missing} is missing")
    assert next(iter(run_json(*asked)[0].items()))[1][0]["origin"] == missing
    nothing = run(*asked, "--day", "2026-03-02", "--json")
    assert (nothing.stdout, json.loads(nothing.stderr)["gaps"][0]["origin"]) == ("", missing)
    run(*asked, "--csv", tmp_path / "found.csv")
    first, *rest = csv.DictReader((tmp_path / "found.csv").read_text("utf-8-sig").splitlines())
    assert missing in first["notes"] and {row["origin"] for row in rest} == set(three.origins[::2])


def test_one_log_alone_keeps_its_output_and_points_to_the_others(three):
    told = run("rounds", "find", "--db", three.paths[1])
    assert told.stdout.split()[0] == "Round" and "6 seats match" in told.stdout
    assert all(part in told.stderr for part in (three.origins[0], three.origins[2], "--chain"))


def test_an_id_that_fits_several_logs_is_shown_in_each_and_never_picked(three, tmp_path):
    logs, page = dbs(*three.paths), tmp_path / "page.html"
    told = run_json("replay", "main-1", *logs)
    assert [(it["origin"], it["time"][:10]) for it in told] == [
        (origin, f"2026-03-0{day}") for day, origin in enumerate(three.origins, 1)
    ]
    assert one_json("replay", "main-7", *logs)["origin"] == three.origins[2]
    run("replay", "main-8", *logs, status=2)
    for command in (("statement", "--seat", 1), ("export",)):
        said = run("dispute", *command, "main-1", *logs, "-o", page, status=2).stderr
        assert all(origin in said for origin in three.origins) and "2026-03-02" in said and not page.exists()
    assert "no log" in run("replay", "main-1", *logs, "--origin", "housebook/0", status=2).stderr


def test_a_round_shows_each_adjustment_once_whichever_log_holds_it(three, tmp_path):
    asked = ("main-1", "--db", three.paths[2], "--origin", three.origins[0])
    told = one_json("replay", *asked)
    assert [(it["id"], it["status"]) for it in told["adjustments"]] == [
        (f"A{n}", "approved") for n in (1, 2, 3)
    ]
    assert (told["seats"][0]["adjusted"], told["gaps"]) == ("321.00", [])
    run("dispute", "statement", *asked, "--seat", 1, "-o", tmp_path / "s.html")
    assert "300.00" in (page := (tmp_path / "s.html").read_text()) and "not at hand" not in page
    run("dispute", "export", *asked, "-o", tmp_path / "d.json")
    assert one_json("dispute", "check", tmp_path / "d.json")["replay"]["origin"] == three.origins[0]


def test_a_replay_and_a_statement_say_that_a_later_log_is_missing(three, tmp_path):
    asked = ("main-1", *dbs(*copied(tmp_path, *three.paths[::2])), "--origin", three.origins[0])
    assert f"INCOMPLETE: The log {three.origins[1]}" in run("replay", *asked).stdout.splitlines()[1]
    run("dispute", "statement", *asked, "--seat", 1, "-o", tmp_path / "s.html")
    assert "not at hand" in (tmp_path / "s.html").read_text()


def test_the_approver_sees_what_is_owed_and_the_adjustments_of_every_log(three):
    told = one_json("change", "show", "A3", "--db", three.paths[2])
    assert (told["account"]["player"], told["account"]["adjusted"], told["account"]["owed"]) == (
        "p1",
        "21.00",
        "0.00",
    )
    assert [it["id"] for it in told["other_adjustments"]] == told["decided_in_earlier_logs"] == ["A1", "A2"]
    assert "already has A2 (approved), A1 (approved)" in told["warnings"][0]


def test_an_adjustment_to_a_round_that_the_earlier_log_lacks_is_refused(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules()
        casino.play()
        origin = origin_of(casino.path)
        roll(casino, tmp_path / "next.db")
        for round_id, seat, code in [("main-2", 1, "no_such_round"), ("main-1", 2, "no_such_seat")]:
            with pytest.raises(Refusal) as refused:
                casino.floor.office.adjust("auditor", round_id, seat, "5", "Slip", origin)
            assert refused.value.code == code
        assert (
            casino.floor.office.adjust("auditor", "main-1", 1, "5", "Ok", origin[10:18]).proposal.origin
            == origin
        )


def test_numbers_that_go_on_across_a_live_rollover_fit_one_log_each(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules()
        before = casino.play(2)
        roll_over_live(casino.floor, "admin")
        after = casino.play(2)
        assert casino.floor.tables.view("dealer", "main-2").origin == before.origin != after.origin
        asked = ("--db", casino.path, "--chain")
        found = run_json("rounds", "find", *asked, "--table", "main")
        assert [match["round"] for match in found] == [f"main-{n}" for n in (1, 2, 3, 4)]
        assert [match["origin"] for match in found] == [before.origin] * 2 + [after.origin] * 2
        assert rounds(run_json("replay", *(match["round"] for match in found), *asked)) == rounds(found)


def test_after_a_restore_the_gap_is_stated_and_the_backups_rounds_are_found(restored):
    found = run_json("rounds", "find", "--db", restored.new, "--chain")
    (gap,) = found[0]["gaps"]
    assert (len(found), gap["kind"], gap["origin"]) == (4, "entries_lost", restored.old)
    assert (gap["start"][11:13], gap["end"][11:13]) == ("12", "14")
    assert "gaps" not in run_json("rounds", "find", "--db", restored.new, "--chain", "--from", gap["end"])[0]


def test_a_lost_tail_that_turns_up_is_shown_as_such_and_warns_of_paying_twice(restored):
    logs = dbs(restored.backup, restored.whole, restored.new)
    found = run_json("rounds", "find", *logs)
    assert [match["carried_over"] for match in found] == [True] * 3 + [False] * 2 + [True]
    assert "A restore lost this round" in run("replay", "main-5", *logs).stdout
    assert not any("already approved" in it for it in review(restored.new, "A1").cautions.warnings)
    restored.whole.rename(restored.new.with_name("recovered.db"))
    assert any("already approved" in it for it in review(restored.new, "A1").cautions.warnings)
    restored.casino.floor.office.approve("manager1", "A1")
    assert run_json("rounds", "find", "--db", restored.new, "--chain")[0]["adjusted"] == "5.00"
