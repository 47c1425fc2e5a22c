"""What a person is told of earlier logs, on pages and in lists that read the current one."""

import re
from html import unescape

import pytest

from housebook.audit.chain.reader import Logs
from housebook.engine.errors import Refusal
from housebook.floor.live_rollover import roll_over_live
from support.casino import Casino
from support.chains import back_up, origin_of, out_of_sight, roll
from support.commands import run
from support.compliance import answer, told
from support.service import Served


@pytest.fixture
def restored(tmp_path):
    """From a backup that has main-1 open at three seats, and then rolled over once more."""
    with Casino(tmp_path) as casino:
        casino.approve_rules("main")
        round = casino.start(seats=3)
        backup = back_up(casino, tmp_path / "backups" / "copy.db")
        casino.finish(round)
        roll(casino, tmp_path / "second.db", source=backup)
        roll(casino, tmp_path / "third.db")
        yield casino, origin_of(backup)


def test_a_round_left_open_is_told_of_until_each_seat_is_settled_in_some_log(restored, tmp_path, person):
    casino, origin = restored

    def floor():
        with Served(casino.floor) as served:
            return person("auditor", at=served).read("/")

    def checked():
        return told(answer(Logs.of(casino.path, whole=True), "open_rounds"))

    def settle(seat):
        made = casino.floor.office.adjust("auditor", "main-1", seat, "5", "Stake back", origin=origin)
        casino.floor.office.approve("manager1", made.proposal.change)

    assert f"The earlier log {origin} left main-1 open. Settle" in floor()
    settle(2)
    roll(casino, tmp_path / "fourth.db")
    assert "left main-1 (seat 1, seat 3) open." in floor()
    assert "main-1 (seat 1, seat 3) was left open" in checked()
    settle(1)
    settle(3)
    assert "left main-1" not in floor() and "was left open" not in checked()
    with out_of_sight(tmp_path / "third.db"):
        assert (
            "left main-1 (seat 2) open. A log since then was not found, and may hold an adjustment."
            in floor()
        )


def test_floor_opens_when_the_earlier_logs_cannot_be_read(restored, person, monkeypatch):
    def unreadable(given):
        raise Refusal("cannot_read", "second.db cannot be read.")

    monkeypatch.setattr("housebook.audit.chain.reader.other_logs", unreadable)
    with Served(restored[0].floor) as served:
        said = person("auditor", at=served).read("/")
    assert "could not be searched for rounds left open. second.db cannot be read." in said
    assert "Open tables: 1" in said


def test_lists_of_one_log_lead_to_what_the_earlier_ones_hold(tmp_path, person):
    note = "before the rollover at 2026-03-01 13:00:03 CET is in earlier logs"
    with Casino(tmp_path) as casino, Served(casino.floor) as served:
        casino.approve_rules("main")
        casino.play(3)
        auditor = person("auditor", at=served)
        assert "earlier logs" not in auditor.read("/changes") + auditor.read("/tables/main")
        assert run("change", "list", "--db", casino.path).stderr == ""
        roll_over_live(casino.floor, "admin")
        casino.play(2)
        casino.approve_rules("new")

        assert note in auditor.read("/changes") and note not in auditor.read("/tables/new")
        table = auditor.get("/tables/main")
        assert note in auditor.words(table) and "Rounds in this log: 2." in auditor.words(table)
        link = unescape(re.search(r'href="([^"]*)">rule changes', table.text)[1])
        assert "C1 main applied" in auditor.read(link)
        assert "C1 was decided in an earlier log" in auditor.words(auditor.get("/changes/C1"))
        assert "This log has no C3" in auditor.words(auditor.get("/changes/C3"))

        db = "--db", served.service.path
        assert note in run("change", "list", *db).stderr
        history = run("table", "history", "main", *db)
        assert note in history.stderr and re.search("manager1 +manager2 +admin", history.stdout)
        assert run("table", "history", "main", *db, "--json").stderr == ""
