"""A cursor outlives restarts and rollovers, and whatever the feed cannot vouch for is a gap."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from random import Random

import pytest

from housebook.audit.feed.chain import Chain
from housebook.audit.log.reader import Log
from housebook.floor.backup import verified_copy
from housebook.floor.rollover import rollover
from support.by_hand import by_hand, record
from support.by_hand import seat as recorded_seat
from support.service import Served, eventually, refusal
from support.wallets import by_seat, drain, owed, wallet_token

WALLET = Path(__file__).parents[2] / "examples" / "wallet.py"


@pytest.fixture
def follow(casino):
    """Each call is answered by a service that has just started."""
    token = wallet_token(casino)

    def follow(after=None, limit=100):
        with Served(casino.floor) as served:
            return drain(served.client(token, "/api/v1"), after, limit)

    return follow


def roll_over(casino, name):
    casino.close()
    old, casino.path = casino.path, casino.path.with_name(name)
    rollover(old, casino.path, sign_in=lambda *_: "admin", recover=None, clock=casino.clock)
    casino.reopen()
    return old


def gaps(items):
    return [(at, item["reason"]) for at, item in enumerate(items) if item["kind"] == "gap"]


@pytest.mark.parametrize("limit", [1, 100])
def test_a_wallet_that_is_two_rollovers_behind_misses_nothing(casino, follow, limit):
    casino.play(2, seats=3)
    first, cursor = follow()
    casino.play(2, seats=3)
    origin = casino.floor.journal.keys.origin
    casino.floor.office.adjust("auditor", "main-3", 3, "4", "Still waiting at the rollover")
    paths = [roll_over(casino, "second.db")]
    casino.play(2)
    paths += [roll_over(casino, "third.db"), casino.path]
    casino.floor.office.approve("manager1", "A1")
    casino.play(1)
    rest, _ = follow(cursor, limit)
    assert not gaps(rest) and by_seat(first + rest) == owed(*paths)
    assert [(it["origin"], it["player"]) for it in rest if it["kind"] == "adjustment"] == [(origin, "p3")]
    assert follow()[0] == first + rest


@pytest.mark.parametrize("left", ["nothing", "an older backup"])
def test_an_old_log_that_is_not_found_is_a_gap(casino, follow, left):
    casino.play(1)
    cursor = follow()[1]
    verified_copy(casino.path, backup := casino.path.with_name("backup.db"))
    casino.play(1)
    casino.floor.office.adjust("auditor", "main-2", 1, "4", "Why")
    roll_over(casino, "next.db").unlink()
    if left == "nothing":
        backup.write_text("not a log")
    casino.floor.office.approve("manager1", "A1")
    casino.play(1)
    items, end = follow(cursor, 1)
    assert gaps(items) == [(0, "log_missing")] == gaps(follow()[0])
    assert (items[1]["kind"], items[1]["player"]) == ("adjustment", None)
    assert by_seat(items) == owed(casino.path) and follow(end)[0] == []


def test_after_a_restore_every_wallet_is_told_of_the_gap_and_no_id_comes_twice(casino, follow):
    casino.play(1)
    behind = follow()[1]
    casino.play(1)
    kept, backup = follow(behind)[0], casino.path.with_name("backup")
    verified_copy(casino.path, backup)
    casino.play(2)
    held, ahead = follow()
    casino.close()
    backup.replace(casino.path)
    roll_over(casino, "next.db")
    casino.play(3)
    items, _ = follow(ahead)
    assert gaps(items) == [(0, "restored")] and items[0]["since"] == kept[-1]["time"]
    assert by_seat(items) == owed(casino.path)
    assert not {item["id"] for item in items} & {item["id"] for item in held}
    late, _ = follow(behind, 1)
    assert late[: len(kept)] == kept and late[len(kept) :] == items


@pytest.mark.parametrize("rounds", [1, 5])
def test_a_whole_folder_that_was_put_back_is_a_gap_too(casino, follow, rounds, tmp_path_factory):
    casino.play(1)
    casino.close()
    shutil.copytree(casino.path.parent, saved := tmp_path_factory.mktemp("saved"), dirs_exist_ok=True)
    casino.reopen()
    casino.play(3)
    held, cursor = follow()
    casino.close()
    shutil.copytree(saved, casino.path.parent, dirs_exist_ok=True)
    casino.reopen()
    casino.play(rounds)
    items, _ = follow(cursor)
    assert gaps(items) == [(0, "restored")]
    assert items[1:] == [item for item in follow()[0] if item["round"] != "main-1"]
    assert not {item["id"] for item in items} & {item["id"] for item in held}


def test_a_closed_log_does_not_take_its_successors_cursor_for_a_restore(casino, follow):
    token = casino.floor.staff.create_token("admin", "wallet")[1]
    old = roll_over(casino, "next.db")
    cursor, casino.path = follow()[1], old
    casino.reopen()
    with Served(casino.floor) as served:
        client = served.client(token, "/api/v1")
        assert refusal(client.get("/movements", params={"after": cursor})) == (409, "log_closed")


def test_a_page_proves_no_more_entries_in_a_long_log_than_in_a_short_one(casino, monkeypatch):
    proved, prove, counts = [], Log.proved, []
    monkeypatch.setattr(Log, "proved", lambda log, row: proved.append(row) or prove(log, row))
    for rounds in (5, 200):
        casino.play(rounds)
        chain = Chain(casino.path, (casino.floor.journal.keys.origin,))
        cursor = chain.page(None, 1000).cursor
        casino.play(3)
        proved.clear()
        assert chain.page(cursor, 100).items
        counts.append(len(proved))
    assert counts[0] == counts[1] < 20


def test_the_example_wallet_applies_each_movement_once_though_it_is_killed(casino, tmp_path):
    chance, file = Random(1), tmp_path / "wallet.sqlite"
    env = os.environ | {"HOUSEBOOK_TOKEN": wallet_token(casino), "no_proxy": "127.0.0.1"}

    def applied():
        with closing(sqlite3.connect(file)) as db:
            tables = db.execute("SELECT name FROM sqlite_master").fetchall()
            return ("movements",) in tables and db.execute("SELECT count(*) FROM movements").fetchone()[0]

    paths = []
    for log in ("second.db", "third.db"):
        with Served(casino.floor) as served:
            for _ in range(3):
                before = applied()
                with subprocess.Popen([sys.executable, WALLET, served.url, file], env=env) as wallet:
                    try:
                        casino.play(1, seats=3)
                        eventually(lambda before=before: applied() > before)
                        for _ in range(chance.randint(1, 5)):
                            casino.play(4, seats=3)
                    finally:
                        wallet.kill()
        casino.floor.office.adjust("auditor", "main-1", 2, "1.25", "Goodwill")
        casino.floor.office.approve("manager1", f"A{len(paths) + 1}")
        paths.append(roll_over(casino, log))
    expected = dict.fromkeys(["p1", "p2", "p3"], 0)
    for (_, _, seat), amount in owed(*paths).items():
        expected[f"p{seat}"] += amount
    with Served(casino.floor) as served:
        for _ in range(2):
            printed = subprocess.check_output([sys.executable, WALLET, served.url, file, "--once"], env=env)
            balances = map(json.loads, printed.splitlines())
            assert {it["player"]: Decimal(it["amount"]) for it in balances} == expected
            with closing(sqlite3.connect(file)) as db, db:  # even a lost cursor pays nobody twice
                db.execute("DELETE FROM place")


def test_the_example_wallet_does_not_pay_chips_again_when_the_rounds_log_is_away(casino, tmp_path):
    env = os.environ | {"HOUSEBOOK_TOKEN": wallet_token(casino), "no_proxy": "127.0.0.1"}

    def paid():
        with Served(casino.floor) as served:
            command = [sys.executable, WALLET, served.url, tmp_path / "wallet.sqlite", "--once"]
            return {
                it["player"]: it
                for it in map(json.loads, subprocess.check_output(command, env=env).splitlines())
            }

    casino.play(1)
    casino.approve_rules("main", by_hand())
    record(casino, recorded_seat(player="at the table"))
    for round_id in ("main-1", "main-2"):
        casino.floor.office.adjust("auditor", round_id, 1, "4", "Paid short")
    old = roll_over(casino, "next.db")
    before = paid()
    old.unlink()
    for change in ("A1", "A2"):
        casino.floor.office.approve("manager1", change)
    assert {player: Decimal(it["amount"]) for player, it in paid().items()} == {
        "p1": Decimal(before["p1"]["amount"]) + 4
    }


def test_the_example_wallet_does_not_pass_off_balances_as_whole_after_a_gap(casino, tmp_path):
    env = os.environ | {"HOUSEBOOK_TOKEN": wallet_token(casino), "no_proxy": "127.0.0.1"}
    file = tmp_path / "wallet.sqlite"

    def once():
        with Served(casino.floor) as served:
            command = [sys.executable, WALLET, served.url, file, "--once"]
            return subprocess.run(command, env=env, capture_output=True, text=True, check=False)

    casino.play(1)
    assert once().returncode == 0
    casino.play(2)
    old = roll_over(casino, "next.db")
    away = old.rename(old.with_suffix(".away"))
    for _ in range(2):  # also when the gap came in an earlier run
        done = once()
        assert done.returncode == 1 and "to_review" in done.stderr
    away.rename(old)
    with closing(sqlite3.connect(file)) as db:
        db.executescript("UPDATE place SET cursor = (SELECT cursor FROM to_review); DELETE FROM to_review")
    done = once()
    assert (done.returncode, Decimal(json.loads(done.stdout)["amount"])) == (0, sum(owed(old).values()))
