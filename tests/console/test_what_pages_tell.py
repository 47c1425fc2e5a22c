"""Pages say what a careful person needs before they act."""

import re

from housebook.engine.round import Move
from housebook.server.console.tables import PAGE_EVENTS
from housebook.server.sessions import FAILURE_SECONDS, MAX_FAILURES
from support.casino import PASSWORD, Casino, as_rules, signed_in
from support.commands import run, run_json
from support.service import Served, ok

RULES = "name: ours\nextends: showdown-five"


def test_check_passes_neither_a_closed_table_nor_one_with_a_scheduled_change(casino, person):
    casino.approve_rules("gone")
    casino.floor.office.set_status("manager1", "gone", "closed", "Gone")
    change = casino.approve_rules("soon", at=casino.clock.after(10**8))
    manager = person("manager1")
    for yaml in (RULES, f"{RULES}\nseats: 99"):
        reply = manager.send("/editor", "/editor", yaml=yaml, other_tables="gone, soon, fine")
        said = manager.words(reply)
        assert reply.is_client_error and "are valid" not in said and "Propose the change" not in said
        assert "gone is closed for good" in said and f"{change} is scheduled for soon" in said
    assert "Line 3: seats" in said and not re.search(r"\d problem", said)


def test_the_proposer_and_the_approver_are_told_of_a_shipped_description_on_edited_rules(casino, person):
    manager = person("manager1")
    yaml = "name: three\ndescription: Caribbean stud for seven seats, with no exchange\n"
    fields = {"yaml": f"{yaml}extends: caribbean-stud\nseats: 3", "other_tables": "three", "reason": "New"}
    checked = manager.send("/editor", "/editor", **fields)
    for reply in (checked, manager.send(checked, "/editor", **fields, do="propose")):
        assert "still have its description" in reply.text


def test_a_second_managers_suspend_never_comes_back_as_a_filled_in_resume(casino, person):
    casino.approve_rules("twice")
    second = person("manager2")
    page = second.get("/tables/twice")
    casino.floor.office.set_status("manager1", "twice", "suspended", "First")
    reply = second.send(page, "/tables/twice/status", status="suspended", reason="Cards are marked")
    resume = re.search(r"<details( open)?>\s*<summary>Resume.*?</details>", reply.text, re.DOTALL)
    assert "already suspended" in reply.text and "Cards are marked" in reply.text
    assert not resume[1] and "Cards are marked" not in resume[0] and "already" not in resume[0]


def test_revoking_a_token_takes_a_second_step(casino, person):
    id, _ = casino.floor.staff.create_token("admin", "auditor")
    page = person("admin").get("/users/auditor").text
    assert re.search(rf"<details>\s*<summary>Revoke this token</summary>\s*<form[^>]*{id}/revoke", page)


def test_a_user_who_cannot_sign_in_is_not_shown_as_active(tmp_path, person):
    with Casino(tmp_path) as casino, Served(casino.floor) as served:
        served.service.sessions.clock = lambda: casino.clock() / 1000
        casino.floor.staff.add("admin", "server", "dealer", None)
        for name in ("manager1", "auditor"):
            for _ in range(MAX_FAILURES["name at address"]):
                served.client().post("/login", data={"user": name, "password": "a wrong guess"})
        admin = person("admin", at=served)
        users = admin.read("/users")
        for row in ("manager1 Manager Locked out", "manager2 Manager Active", "server Dealer No password"):
            assert row in users
        assert "address that they came from until 2026-03-01 13:15:00 CET" in admin.read("/users/manager1")

        def listed(key):
            return [it["user"] for it in ok(served.api("admin").get("/users"))["items"] if it[key]]

        assert listed("locked_out") == ["auditor", "manager1"] and "server" not in listed("has_password")
        casino.floor.staff.set_password("admin", "auditor", PASSWORD)
        assert listed("locked_out") == ["manager1"]
        casino.clock.advance(FAILURE_SECONDS)
        assert listed("locked_out") == []


def test_a_dealers_mistyped_or_closed_table_is_warned_of_everywhere(tmp_path, person):
    warning = "There is no table mian, and none is proposed. Did you mean main?"
    with Casino(tmp_path) as casino, Served(casino.floor) as served:
        casino.approve_rules()
        casino.approve_rules("soon", at=casino.clock.after(100))
        casino.approve_rules("gone")
        casino.floor.office.set_status("manager1", "gone", "closed", "Gone")
        admin = person("admin", at=served)
        assert warning in admin.words(
            admin.send("/users/dealer", "/users/dealer/tables", other_tables="mian")
        )
        assert "Check their tables" in admin.read("/users")
        tables = {"tables": ["main", "mian", "gone", "soon"]}
        said = ok(served.api("admin").post("/users/dealer/tables", json=tables))["warnings"]
        assert said == ["The table gone is closed for good.", warning]
    user, env = signed_in("admin")
    assign = ("user", "assign", "dealer", "--db", casino.path, *user, "--table")
    assert warning in run(*assign, "mian", env=env).stderr
    assert "Warning" not in run(*assign, "main", env=env).output


def test_a_round_shows_an_open_seats_bet_and_then_its_adjusted_net_and_who_agreed(casino, person):
    casino.approve_rules("fixed")
    round, auditor = casino.start("fixed", seats=2), person("auditor")
    casino.bet(round)
    assert "Seat 1 p1 Ante 5.00 USD Bet 10.00 USD Seat 2" in auditor.read(f"/rounds/{round}")
    casino.floor.tables.decide("dealer", round, Move(2, "fold"))
    change = casino.floor.office.adjust(
        "auditor", round, 2, "7", "Ours", player_note="Theirs"
    ).proposal.change
    assert "after adjustments" not in auditor.read(f"/rounds/{round}")
    assert "Note for the player Theirs" in person("manager1").read(f"/changes/{change}")
    casino.floor.office.approve("manager1", change)
    said = auditor.read(f"/rounds/{round}")
    assert "-5.00 USD 2.00 USD after adjustments" in said
    assert re.search("Proposed by auditor at .{20,30}, and approved by manager1 at 2026", said)
    assert "2.00 after adjustments" in auditor.read("/rounds", table="fixed")


def test_the_consoles_notes_reach_the_statement_and_its_reasons_do_not(casino, person):
    casino.approve_rules("noted")
    manager, here = person("manager1"), f"/rounds/{casino.start('noted')}"
    manager.send(here, f"{here}/void", reason="Ours", player_note="For the void")
    gift = {"seat": "1", "direction": "to", "amount": "7", "reason": "Ours", "player_note": "For the gift"}
    warned = manager.send(here, f"{here}/adjustments", **gift)
    yes = re.search(r'name="confirmed" value="(\w+)"', warned.text)[1]
    proposed = manager.send(warned, f"{here}/adjustments", confirmed=yes)
    casino.floor.office.approve("manager2", proposed.url.path.rpartition("/")[2])
    said = manager.read(f"{here}/seats/1/statement")
    assert "For the void" in said and "For the gift" in said and "Ours" not in said


def test_a_tables_history_keeps_a_cancelled_schedule_and_the_times_of_each_step(tmp_path, person):
    with Casino(tmp_path) as casino, Served(casino.floor) as served:
        office, api = casino.floor.office, served.api("auditor")
        office.cancel("manager1", casino.approve_rules("main", "oasis", casino.clock.after(60)), "Too soon")
        casino.approve_rules()
        office.propose("manager1", as_rules("oasis"), (), ["main"], "A trial", casino.clock.after(3600))
        for step in (office.approve, office.cancel):
            casino.clock.advance(60)
            step("manager2", "C3", "Not now")
        said = person("auditor", at=served).read("/tables/main")
        assert "Cancelled: C3, which was scheduled for 2026-03-01 14:00:00 CET Not now manager2" in said
        assert "manager1 at 2026-03-01 13:00:00 CET Approved by manager2 at 2026-03-01 13:01:00 CET" in said
        for number in range(PAGE_EVENTS):
            office.set_status("manager1", "main", ("suspended", "open")[number % 2], "A check")
        casino.approve_rules("main", "oasis", casino.clock.after(60))
        auditor = person("auditor", at=served)
        assert "C3" not in auditor.read("/tables/main") and "C3" in auditor.read(
            "/tables/main", skip=PAGE_EVENTS
        )
        first = ok(api.get("/tables/main/history", params={"limit": 3}))
        events = (
            first["items"] + ok(api.get("/tables/main/history", params={"after": first["next"]}))["items"]
        )
    assert [it["event"] for it in (*events[:4], events[-1])] == [
        *("cancelled", "rules", "cancelled", "suspended", "scheduled")
    ]
    assert (events[2]["rules_name"], events[2]["approved"]) == ("caribbean-stud", "2026-03-01T12:01:00.000Z")
    assert run_json("table", "history", "main", "--db", casino.path)[:-1] == events[:-1]
