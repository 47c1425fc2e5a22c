"""Backups and rollovers under a running service."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from housebook.audit.log.entries import ReleaseStarted
from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify, verify_logs
from housebook.engine.round import Stake
from housebook.floor import continued_logs, rollover
from housebook.floor.backup import verified_copy
from housebook.floor.floor import Floor
from housebook.floor.live_rollover import MAX_HOLD_SECONDS, open_newest, roll_over_live
from support.casino import entries_of, signed_in
from support.commands import one_json, run
from support.failing_steps import failing_at
from support.refusals import refused
from support.service import Served, eventually, ok, refusal
from support.wallets import by_seat, drain, owed, wallet_token

START = {"seats": [{"player": "p1", "ante": "5"}], "request_id": "start"}
BET = {"seat": 1, "action": "bet", "request_id": "bet"}
AS_ADMIN, ENV = signed_in("admin")


@pytest.fixture
def pool():
    with ThreadPoolExecutor(4) as pool:
        yield pool


def test_new_rounds_wait_while_open_ones_finish_and_then_go_on_in_the_new_log(casino, served, pool):
    casino.floor.staff.assign("admin", "dealer", ["main", "other"])
    dealer, admin, browser = served.api("dealer"), served.api("admin"), served.browser("manager1")
    started = ok(dealer.post("/tables/main/rounds", json=START))
    rolling = pool.submit(admin.post, "/rollovers", json={"wait": 60, "request_id": "roll"})
    eventually(lambda: casino.floor.journal.hold)
    held = pool.submit(dealer.post, "/tables/other/rounds", json=START | {"request_id": "held"})
    assert ok(dealer.post("/tables/main/rounds", json=START)) == started, "a retry is never held"
    assert refusal(admin.post("/rollovers", json={})) == (429, "busy")
    assert not held.done()
    ended = ok(dealer.post("/rounds/main-1/decisions", json=BET))
    done = ok(rolling.result())
    assert ok(held.result())["round"] == "other-1"
    new = casino.path.with_name("casino.2.db")
    assert (done["log"], done["gap"], done["live"]) == (str(new), "none", True)
    assert ok(admin.post("/rollovers", json={"request_id": "roll"})) == done
    assert ok(dealer.get("/me"))["origin"] == done["origin"] and browser.get("/").status_code == 200

    assert ok(dealer.post("/rounds/main-1/decisions", json=BET)) == ended
    assert ok(dealer.post("/tables/main/rounds", json=START))["commitment"] == started["commitment"]
    assert refusal(dealer.post("/tables/other/rounds", json=START)) == (409, "request_conflict")
    assert ok(dealer.get("/rounds/main-1/seats/1")) == ended
    assert ok(dealer.get("/rounds/main-1/seed"))["commitment"] == started["commitment"]
    assert ok(dealer.post("/tables/main/rounds", json=START | {"request_id": "next"}))["round"] == "main-2"
    late = dealer.post("/rounds/main-1/decisions", json=BET | {"request_id": "late"})
    assert refusal(late) == (409, "round_not_open")
    assert refusal(dealer.get("/rounds/main-3/view")) == (404, "no_such_round")
    assert [verdict.ok for verdict in verify_logs([casino.path, new])] == [True, True]


def test_it_gives_up_names_the_tables_and_lets_the_held_rounds_start(casino, served, pool):
    casino.floor.staff.assign("admin", "dealer", ["main", "other"])
    dealer, admin, _ = served.api("dealer"), served.api("admin"), casino.start()
    files = set(casino.path.parent.iterdir())
    rolling = pool.submit(admin.post, "/rollovers", json={"wait": 0.5})
    eventually(lambda: casino.floor.journal.hold or rolling.done())
    assert ok(dealer.post("/tables/other/rounds", json=START))["round"] == "other-1"
    assert refusal(rolling.result()) == (409, "round_open") and "at: main (main-1)." in rolling.result().text
    assert set(casino.path.parent.iterdir()) == files and served.service.path == casino.path


@pytest.mark.parametrize("route", ["/rollovers", "/backups"])
def test_no_request_names_a_path(served, route, tmp_path):
    for key in ("to", "path", "name"):
        reply = served.api("admin").post(route, json={key: str(tmp_path / "chosen.db")})
        assert refusal(reply) == (422, "invalid_request")


def test_the_office_retries_across_two_rollovers_and_a_restart(casino, monkeypatch):
    monkeypatch.setattr(continued_logs, "MAX_CONTINUED_ENTRIES", 3)
    casino.play(1)

    def adjust_and_approve():
        office = casino.floor.office
        office.adjust("auditor", "main-1", 1, "4", "Why", request_id="adjust")
        return office.approve("manager1", "A1", request_id="approve")

    first = adjust_and_approve()
    casino.play(3)
    for _ in range(2):
        roll_over_live(casino.floor, "admin")
    casino.close()
    casino.floor = open_newest(casino.path, clock=casino.clock)
    assert casino.floor.journal.path.name == "casino.3.db"
    assert adjust_and_approve() == first and casino.floor.state.adjustments_made == 1
    assert casino.play(1).round == "main-5"


def test_the_hold_has_a_limit(casino):
    with refused("bad_value", "0 to 120 seconds"):
        roll_over_live(casino.floor, "admin", wait=MAX_HOLD_SECONDS + 0.1)
    assert roll_over_live(casino.floor, "admin", wait=MAX_HOLD_SECONDS)


@pytest.mark.parametrize(("logs", "entries", "known"), [(2, 100, True), (1, 100, False), (2, 5, False)])
def test_a_tables_retry_is_known_as_far_back_as_the_limits(casino, monkeypatch, logs, entries, known):
    monkeypatch.setattr(continued_logs, "MAX_CONTINUED_LOGS", logs)
    monkeypatch.setattr(continued_logs, "MAX_CONTINUED_ENTRIES", entries)
    start = partial(casino.floor.tables.start, "dealer", "main", [Stake("p1", 500)], request_id="start")
    casino.finish(start().round)
    for _ in range(2):
        roll_over_live(casino.floor, "admin")
    assert start().round == ("main-1" if known else "main-2")


def test_a_waiting_wallet_is_carried_over_without_a_gap(casino, served, pool):
    wallet = served.client(wallet_token(casino), "/api/v1")
    casino.play(2)
    first, behind = drain(wallet)
    casino.play(1)
    second, cursor = drain(wallet, behind)
    waiting = pool.submit(wallet.get, "/movements", params={"after": cursor, "wait": 60})
    eventually(lambda: served.service.feed._waiting)
    done = ok(served.api("admin").post("/rollovers"))
    casino.play(1)
    page = ok(waiting.result(30))
    assert {(it["origin"], it["round"]) for it in page["items"]} == {(done["origin"], "main-4")}
    assert drain(wallet, behind, 1)[0] == second + page["items"]
    assert by_seat(first + second + page["items"]) == owed(casino.path, served.service.path)


def test_the_same_command_line_finds_the_newest_log_in_a_folder_that_was_moved(casino, tmp_path_factory):
    for _ in range(2):
        roll_over_live(casino.floor, "admin")
    casino.close()
    shutil.copytree(casino.path.parent, moved := tmp_path_factory.mktemp("moved") / "casino")
    for archived in ("casino.db", "casino.2.db", "casino.2.key"):
        (moved / archived).unlink()
    with open_newest(moved / "casino.db") as floor:
        assert floor.journal.path == moved / "casino.3.db"
    (moved / "casino.3.db").unlink()
    with refused("no_log", "casino.3.db"):
        open_newest(moved / "casino.db")


def test_a_successor_that_was_lost_is_made_again_to_the_byte(casino, monkeypatch):
    casino.play(2)
    monkeypatch.setattr(casino.floor.journal, "note_release", lambda: None)  # lost before its first write
    new = roll_over_live(casino.floor, "admin").log
    casino.close()
    born = entries_of(new)
    new.unlink()
    run("rollover", "--db", casino.path, "--to", new, *AS_ADMIN, env=ENV)
    assert entries_of(new) == born
    with open_newest(casino.path) as floor:
        assert floor.state.rounds == {"main": 2}


def test_a_lost_successor_that_had_logged_its_release_is_known_to_be_behind(casino):
    new = roll_over_live(casino.floor, "admin").log
    casino.close()
    assert isinstance(entries_of(new)[-1], ReleaseStarted)
    new.unlink()
    run("rollover", "--db", casino.path, "--to", new, *AS_ADMIN, env=ENV)
    with refused("log_behind"):
        open_newest(casino.path)
    run("rollover", "--db", new, "--to", third := new.with_name("third.db"), *AS_ADMIN, env=ENV)
    with open_newest(third) as floor:
        assert floor.state.users.keys() == casino.floor.state.users.keys()


def test_a_successor_that_skips_round_numbers_does_not_verify(casino, monkeypatch):
    casino.play(2)
    honest = rollover.successor_of

    def skipping(*given):
        made = honest(*given)
        return made._replace(carried=replace(made.carried, last_rounds={"main": 7}))

    monkeypatch.setattr(rollover, "successor_of", skipping)
    new = roll_over_live(casino.floor, "admin").log
    assert [it.code for it in verify_logs([casino.path, new])[1].findings] == ["carried_mismatch"]


@pytest.mark.parametrize("kill", [False, True])
@pytest.mark.parametrize("every", [5, pytest.param(1, marks=pytest.mark.slow)])
def test_after_a_fault_at_any_step_the_casino_plays_on_in_one_history(casino, tmp_path_factory, kill, every):
    casino.play(1)
    casino.close()
    ended_in = set()
    for step in range(0, 1000, every):
        shutil.copytree(casino.path.parent, folder := tmp_path_factory.mktemp("step") / "casino")
        floor = Floor(old := folder / "casino.db", clock=casino.clock)
        with failing_at(step, folder, kill=kill, before_restart=floor.close) as fault:
            try:
                roll_over_live(floor, "admin")
            except Exception as error:
                assert getattr(error, "code", None) in ("write_failed", "cannot_read"), repr(error)
        casino.floor = open_newest(old, clock=casino.clock) if fault.files else floor
        assert casino.play(1).round == "main-2", fault.step
        ended_in.add(casino.floor.journal.path.name)
        roll_over_live(casino.floor, "admin")
        casino.close()
        assert all(verdict.ok for verdict in verify_logs(sorted(folder.glob("*.db")))), fault.step
        with open_newest(old) as newest:
            assert newest.journal.path == casino.floor.journal.path
        if not fault.step:
            break
    assert ended_in == {"casino.db", "casino.2.db"} and not fault.step


def test_a_reader_that_outlasts_the_rollover_leaves_the_old_log_as_one_file(casino, served):
    with closing(sqlite3.connect(f"{casino.path.as_uri()}?mode=ro", uri=True)) as reader:
        reader.execute("SELECT count(*) FROM entries").fetchall()
        ok(served.api("admin").post("/rollovers"))
        assert casino.path.with_name("casino.db-wal").exists()
    eventually(lambda: not [*casino.path.parent.glob("casino.db?*")])


def test_the_command_rolls_a_service_over_as_typed_and_by_url(casino, served, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "2027").mkdir()
    round_id, here, by_url = (
        casino.start(),
        ("--db", "casino.db", *AS_ADMIN),
        ("--url", served.url, *AS_ADMIN),
    )
    assert "main (main-1)" in run("rollover", *here, "--to", "a.db", "--wait", 0, env=ENV, status=2).stderr
    ended = casino.finish(round_id)
    done = one_json("rollover", *here, "--to", "2027/next.db", env=ENV)
    assert (done["log"], done["key_file"]) == ("2027/next.db", str(tmp_path / "2027/next.key"))
    assert casino.floor.tables.view("dealer", round_id, 1) == ended
    run("user", "disable", "auditor", "--db", "2027/next.db", *AS_ADMIN, env=ENV)
    for named in ("--to", "--new-key-file"):
        assert "only there" in run("rollover", *by_url, named, "chosen.db", env=ENV, status=2).stderr
    assert "next.3.db" in run("rollover", *by_url, env=ENV).stdout
    assert "next.4.db" in run("rollover", *here, env=ENV).stdout
    assert casino.play(1).round == "main-2" and not (tmp_path / "chosen.db").exists()
    assert verify(Path(one_json("backup", *by_url, env=ENV)["log"])).ok
    assert "next.4-" in run("backup", *here, env=ENV).stdout
    casino.close()
    with open_newest(casino.path) as floor:
        assert floor.journal.path == tmp_path / "2027/next.4.db"


def test_the_old_log_names_its_successor_to_a_backup_and_to_a_write(casino, tmp_path):
    new = roll_over_live(casino.floor, "admin").log
    said = run("backup", "--db", casino.path, "-o", tmp_path / "a.db", *AS_ADMIN, env=ENV).stderr
    assert f"successor, {new}" in said
    verdict = one_json("backup", "--db", casino.path, "-o", tmp_path / "b.db", *AS_ADMIN, env=ENV)
    assert [it["code"] for it in verdict["warnings"] if str(new) in it["message"]] == ["rolled_over"]
    assert not run("backup", "--db", new, "-o", tmp_path / "c.db", *AS_ADMIN, env=ENV).stderr
    assert "was rolled over" in run("user", "list", "--db", casino.path).stderr
    assert not run("user", "list", "--db", new).stderr
    with Floor(casino.path) as closed, refused("log_closed", str(new)):
        closed.staff.disable("admin", "auditor")


def test_a_backup_is_kept_or_downloaded_and_a_full_disk_stops_no_table(casino, served, tmp_path, monkeypatch):
    casino.play(2)
    admin = served.api("admin")
    kept = ok(admin.post("/backups"))
    assert verify(tmp_path / "backups" / kept["name"]).entries == kept["entries"]
    (copy := tmp_path / "downloaded").write_bytes(admin.get("/backup").content)
    assert verify(copy).ok and read(copy, lambda log: log.head) == casino.floor.journal.store.head

    served.service.backups = copy / "not a folder"
    assert refusal(admin.post("/backups")) == (503, "write_failed")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2**20))
    with refused("write_failed", "room for play"):
        verified_copy(casino.path, tmp_path / "backups" / "too large.db")
    assert [it.name for it in (tmp_path / "backups").iterdir()] == [kept["name"]]
    assert casino.play(1).status == "settled"


def test_an_admin_backs_up_and_rolls_over_from_the_console(casino):
    with Served(casino.floor) as served:
        admin, page = served.browser("admin"), {"accept": "text/html"}

        def send(action, **values):
            csrf = admin.get("/backups").text.partition('name="csrf" value="')[2].partition('"')[0]
            return admin.post(action, data={"csrf": csrf, **values}, headers=page, follow_redirects=True).text

        shown = send("/backups")
        assert next(served.service.backups.iterdir()).name in shown
        assert "Tick the box" in send("/backups/rollover")
        assert "whole seconds" in send("/backups/rollover", understood="yes", wait="soon")
        round_id = casino.start()
        assert "main (main-1)" in send("/backups/rollover", understood="yes", wait="0")
        casino.finish(round_id)
        assert "casino.2.db" in send("/backups/rollover", understood="yes", wait="5")
        assert admin.get("/backups/download").content.startswith(b"SQLite format 3")
