"""One manager narrows a table's Antes within its approved rules."""

import pytest

from housebook.audit.controls.history import History
from housebook.audit.disputes.replay import replay
from housebook.audit.log.reader import read
from housebook.engine.errors import Refusal
from housebook.engine.rules import Limits
from housebook.floor.rollover import rollover
from housebook.language.words import ENGLISH
from housebook.present.disputes.statement import statement
from housebook.present.office.table_history import TableHistory
from housebook.reports.building import build
from housebook.reports.cautions import cautions
from support.by_hand import by_hand, record, seat
from support.casino import Casino, as_rules, entries_of, played
from support.commands import one_json, run
from support.forgery import codes, first, forging
from support.service import Served, ok, refusal


@pytest.fixture
def casino(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules("main")  # Antes of 5 to 500
        yield casino


def narrow(casino, least="25", most="50", table="main", by="manager1", **more):
    casino.floor.office.set_limits(by, table, least, most, **more)


def refused(act, *args, **named):
    with pytest.raises(Refusal) as caught:
        act(*args, **named)
    return caught.value.code, caught.value.message


def history(casino):
    rows = read(casino.path, lambda log: TableHistory(History(log, casino.clock.after(0)), "main")[:])
    return [(row["event"], row["min_ante"], row["narrowed"]) for row in rows]


def test_an_open_round_finishes_and_the_next_is_held_to_the_limits_under_the_same_hash(casino):
    before, open_round = casino.floor.tables.next_round("dealer", "main"), casino.start(ante=500)
    narrow(casino)
    assert casino.finish(open_round).status == "settled"
    after = casino.floor.tables.next_round("dealer", "main")
    assert (after.rules_hash, after.min_ante, after.max_ante) == (before.rules_hash, "25.00", "50.00")
    for ante in (1, 2499, 5001, 10**6):  # also outside the rules' own, which would be the wrong ones to name
        code, message = refused(casino.start, ante=ante)
        assert code == "ante_outside_limits" and "25.00 to 50.00 USD" in message
    casino.play(ante=2500), casino.play(ante=5000)
    narrow(casino, None, None)
    casino.play(ante=500)
    assert history(casino) == [("rules", "5.00", False), ("limits", "25.00", True), ("limits", "5.00", False)]
    assert codes(casino.path) == set()
    page = read(casino.path, lambda log: statement(log.created, replay(log, "main-2"), 1, ENGLISH))
    assert "5.00 to" not in page


@pytest.mark.parametrize(
    ("asked", "code", "said"),
    [
        ({"least": "4.99"}, "bad_limits", "allow Antes of 5.00 to 500.00 USD"),
        ({"most": "500.01"}, "bad_limits", "need a change of rules"),
        ({"least": "60"}, "bad_limits", "is above the greatest"),
        ({"least": "25.001"}, "bad_amount", "25.001"),
        ({"table": "nowhere"}, "no_such_table", "main"),
        ({"by": "auditor"}, "wrong_role", "manager"),
    ],
)
def test_limits_that_cannot_be_set_write_nothing(casino, asked, code, said):
    size = len(entries_of(casino.path))
    found, message = refused(narrow, casino, **asked)
    assert found == code and said in message and len(entries_of(casino.path)) == size


def test_they_outlast_a_restart_and_a_rollover_and_end_with_the_rules(casino):
    narrow(casino)
    narrow(casino, None, "40")
    casino.reopen()
    assert casino.floor.state.tables["main"].ante == Limits(2500, 4000)
    casino.close()
    old, casino.path = casino.path, casino.path.with_name("next.db")
    rollover(old, casino.path, sign_in=lambda *_: "admin", recover=None, clock=casino.clock)
    casino.reopen()
    assert refused(casino.start, ante=500)[0] == "ante_outside_limits"

    office = casino.floor.office
    change = office.propose("manager1", as_rules("oasis"), (), ["main"], "New", casino.clock.after(60))
    warnings = casino.floor.journal.transact(
        lambda: cautions(casino.floor.journal.history(), change).warnings
    )
    assert any("25.00 to 40.00 USD" in it for it in warnings)
    office.approve("manager2", change.proposal.change)
    casino.clock.advance(61)
    assert history(casino) == [("carried", "25.00", True), ("rules", "5.00", False)]  # with no entry yet
    casino.play(ante=500)
    assert codes(casino.path) == set()
    (ended,) = build(casino.path, "changes").figures.limits
    assert (ended.before, ended.after, ended.reason) == (
        "25.00 to 40.00 USD",
        "5.00 to 500.00 USD",
        "Ended by C2",
    )
    events = [it for it in build(old, "events").figures.events if it.kind == "table.limits_set"]
    assert [(it.by, it.after) for it in events] == [("manager1", f"25.00 to {it}.00 USD") for it in (50, 40)]


def test_a_round_dealt_by_hand_is_judged_by_the_limits_of_when_it_was_dealt(casino):
    casino.approve_rules("pit", by_hand())
    for limits in (("25", "50"), (None, None)):
        casino.clock.advance(600)
        narrow(casino, *limits, table="pit")
    casino.clock.advance(600)

    def dealt(ago, ante="10", **more):
        return record(casino, seat(ante=ante), table="pit", dealt_at=casino.clock.after(-ago), **more)

    assert [dealt(*it)["by_hand"]["irregular"] for it in ((1500,), (300,), (900, "25"))] == [None] * 3
    code, message = refused(dealt, 900)
    assert code == "ante_outside_limits" and "25.00 to 50.00 USD" in message and "irregular" in message
    assert dealt(900, irregular="Let stand")["by_hand"]["irregular"]["kinds"] == ["ante_outside_limits"]
    casino.close()
    assert codes(casino.path) == set()
    with forging(casino.path) as entries:
        del first(entries, "round.started", round="pit-4")["by_hand"]["irregular"]
    assert codes(casino.path) == {"irregularity_mismatch"}


@pytest.mark.parametrize(
    ("forged", "code"),
    [
        ({"ante": {"min": 3000, "max": 5000}}, "ante_outside_limits"),
        ({"ante": {"min": 100, "max": 5000}}, "bad_limits"),
        ({"rules": "0" * 64}, "unapproved_rules"),
        ({"by": "dealer"}, "wrong_role"),
    ],
)
def test_a_forger_with_the_key_is_caught(casino, forged, code):
    narrow(casino)
    casino.play(ante=2500)
    casino.close()
    with forging(casino.path) as entries:
        first(entries, "table.limits_set").update(forged)
    assert codes(casino.path) == {code}


def test_the_command_sets_them_and_automatic_play_keeps_within_them(tmp_path):
    db = ("--db", played(tmp_path / "test.db", rounds=1))
    assert "Antes of 25.00 to 500.00 USD" in run("table", "limits", "main", "--min", "25", *db).stdout
    assert "25.00 to 500.00 (narrowed)" in run("table", "list", *db).stdout
    assert "25.00 to 500.00 (narrowed)" in run("table", "history", *db).stdout
    run("play", "--rounds", 2, *db)
    assert {it.seats[0].ante for it in entries_of(db[1]) if hasattr(it, "positions")} == {500, 2500}
    assert "25.00 to 500.00" in run("play", "--rounds", 1, "--ante", 5, *db, status=2).stderr
    for unclear in ((), ("--reset", "--min", "10")):
        assert "Give the least Ante" in run("table", "limits", "main", *unclear, *db, status=2).stderr
    assert not one_json("table", "limits", "main", "--reset", *db)["narrowed"]
    assert len(one_json("report", "changes", *db)["sections"]["limits"]["rows"]) == 2


def test_a_game_server_sees_them_and_a_retry_sets_them_once(casino):
    casino.approve_rules("main", "oasis", casino.clock.after(3600))
    with Served(casino.floor) as served:
        manager, dealer = served.api("manager1"), served.api("dealer")
        for _ in range(2):
            reply = ok(manager.post("/tables/main/limits", json={"min": "25", "request_id": "once"}))
        assert "C2 takes effect" in reply["warnings"][0]
        assert [it[0] for it in history(casino)].count("limits") == 1
        for seen in (ok(dealer.get("/tables/main/next")), ok(dealer.get("/tables"))["items"][0]):
            assert (seen["min_ante"], seen["max_ante"]) == ("25.00", "500.00")
        start = dealer.post("/tables/main/rounds", json={"seats": [{"player": "p", "ante": "5"}]})
        assert refusal(start) == (422, "ante_outside_limits")

        browser = served.browser("manager1")
        page = browser.get("/tables/main").text
        assert "Antes are narrowed to 25.00 to 500.00 USD" in page
        csrf = page.partition('name="csrf" value="')[2].partition('"')[0]
        for fields, ante in (
            ({"min": "10", "max": "20"}, Limits(1000, 2000)),
            ({"min": "10", "reset": "yes"}, None),
        ):
            assert browser.post("/tables/main/limits", data={"csrf": csrf, **fields}).status_code == 303
            assert casino.floor.state.tables["main"].ante == ante
