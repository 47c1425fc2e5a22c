"""Rule changes and adjustments under four eyes."""

import pytest

from housebook.audit.controls.history import History
from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify
from housebook.engine.errors import Refusal
from housebook.engine.rules import rules_hash
from support.casino import as_rules
from support.commands import one_json, run_json
from support.refusals import refused, refused_unchanged

OASIS, STUD, EXCHANGE = map(as_rules, ("oasis", "caribbean-stud", "caribbean-exchange"))


@pytest.fixture(autouse=True)
def _every_history_verifies(live):
    yield
    assert verify(live.path).findings == []


def propose(live, rules=OASIS, tables=("main",), at=None, **more):
    return live.floor.office.propose("manager1", rules, (), tables, "A reason", at, **more).proposal.change


def status_of(live, change):
    return read(live.path, lambda log: History(log, live.clock.after(0)).change(change).status)


def test_rules_count_only_once_another_manager_has_approved(live):
    change = propose(live, tables=("main", "vip"))
    assert live.rules_at("main") == EXCHANGE
    assert "vip" not in live.floor.state.tables
    for decide in (live.floor.office.approve, live.floor.office.reject):
        with refused_unchanged(live, "own_proposal"):
            decide("manager1", change)
    assert live.floor.office.approve("manager2", change.lower()).status == "applied"
    assert live.rules_at("main") == live.rules_at("vip") == OASIS
    with refused_unchanged(live, "change_decided"):
        live.floor.office.approve("manager2", change)


def test_a_proposal_is_stale_once_the_rules_have_changed(live):
    overtaken = propose(live)
    live.approve_rules("main", STUD)
    assert status_of(live, overtaken) == "stale"
    with refused_unchanged(live, "stale_proposal"):
        live.floor.office.approve("manager2", overtaken)


@pytest.mark.parametrize(
    ("verb", "by", "status"), [("reject", "manager2", "rejected"), ("cancel", "manager1", "cancelled")]
)
def test_a_withdrawn_proposal_cannot_be_approved(live, verb, by, status):
    change = propose(live)
    assert getattr(live.floor.office, verb)(by, change).status == status
    with refused_unchanged(live, "change_decided"):
        live.floor.office.approve("manager2", change)


@pytest.mark.parametrize(
    ("how", "code"),
    [
        ({"rules": EXCHANGE}, "no_change"),
        ({"tables": ("Main Room",)}, "bad_table_name"),
        ({"tables": ()}, "no_table"),
        ({"at": "2026-03-01T11:00:00.000Z"}, "time_passed"),
    ],
)
def test_a_refused_proposal_stores_nothing(live, how, code):
    with refused_unchanged(live, code):
        propose(live, **how)


def test_a_scheduled_change_takes_effect_with_no_writer_running(live):
    began, at = live.clock.after(0), live.clock.after(3600)
    live.approve_rules("main", OASIS, at)
    assert live.play(1).rules_hash == rules_hash(EXCHANGE)
    live.close()
    live.clock.advance(7200)
    show = ("rules", "show", "--db", live.path, "--table", "main", "--at")
    assert one_json(*show, began)["hash"] == rules_hash(EXCHANGE)
    assert one_json(*show, at)["hash"] == rules_hash(OASIS)
    assert one_json("table", "list", "--db", live.path)["rules_name"] == "oasis"
    live.reopen()
    assert live.play(1).rules_hash == rules_hash(OASIS)
    assert live.floor.state.tables["main"].tenure.since == at


def test_a_scheduled_change_can_be_cancelled_until_its_time_and_blocks_others(live):
    scheduled = live.approve_rules("main", OASIS, live.clock.after(60))
    other = propose(live, STUD)
    with refused_unchanged(live, "change_scheduled"):
        live.floor.office.approve("manager2", other)
    live.floor.office.cancel("manager1", scheduled)
    live.clock.advance(120)
    assert live.play(1).rules_hash == rules_hash(EXCHANGE)
    late = live.approve_rules("main", OASIS, live.clock.after(60))
    live.clock.advance(60)
    with refused("change_decided"):
        live.floor.office.cancel("manager1", late)


def test_a_change_approved_after_its_time_is_not_dated_back(live):
    change = propose(live, at=live.clock.after(60))
    live.clock.advance(600)
    live.floor.office.approve("manager2", change)
    assert live.floor.state.tables["main"].tenure.since == live.clock.after(0)


def test_an_open_round_keeps_the_rules_that_it_began_with(live):
    round_id = live.start()
    live.approve_rules("main", STUD)
    live.reopen()
    assert "exchange" in live.floor.tables.view("dealer", round_id).options
    assert live.finish(round_id).rules_hash == rules_hash(EXCHANGE)
    assert live.play(1).rules_hash == rules_hash(STUD)


def test_a_rollback_is_a_proposal_too_and_the_history_tells_it(live):
    office = live.floor.office
    with refused_unchanged(live, "nothing_to_roll_back"):
        office.roll_back("manager1", "main")
    live.approve_rules("main", OASIS)
    assert office.roll_back("manager2", "main").status == "pending"
    assert live.rules_at("main") == OASIS
    office.approve("manager1", "C3")
    told = run_json("table", "history", "main", "--db", live.path)
    assert [(row["rules_name"], row["approved_by"], row["reason"]) for row in told] == [
        ("caribbean-exchange", "manager2", "As agreed"),
        ("oasis", "manager2", "As agreed"),
        ("caribbean-exchange", "manager1", "Roll back C2"),
    ]


@pytest.mark.parametrize("status", ["suspended", "closed"])
def test_a_stopped_table_finishes_its_round_and_starts_no_other(live, status):
    round_id = live.start()
    live.floor.office.set_status("manager1", "main", status, "A check")
    assert live.finish(round_id).status == "settled"
    with refused_unchanged(live, f"table_{status}"):
        live.start()


def test_a_suspended_table_resumes_and_a_closed_one_never(live):
    office = live.floor.office
    office.set_status("manager1", "main", "suspended", "A check")
    live.approve_rules("main", OASIS)
    assert live.floor.state.tables["main"].status == "suspended"
    office.set_status("manager1", "main", "open", "All well")
    live.play(1)
    office.set_status("manager1", "main", "closed", "The end")
    with refused_unchanged(live, "table_closed"):
        office.set_status("manager1", "main", "open", "Again")
    with refused_unchanged(live, "table_closed"):
        propose(live, STUD)


def test_an_adjustment_needs_a_second_person_and_shows_beside_the_original(live):
    office, before = live.floor.office, live.play(1).seats[0].net
    office.adjust("manager1", "main-1", 1, "-2.50", "Overpaid at the cage")
    with refused_unchanged(live, "own_proposal"):
        office.approve("manager1", "A1")
    assert office.approve("manager2", "A1").status == "approved"
    told = one_json("replay", "--db", live.path, "main-1")
    assert [(made["amount"], made["status"]) for made in told["adjustments"]] == [("-2.50", "approved")]
    assert told["seats"][0]["net"] == EXCHANGE.currency.text(before)


@pytest.mark.parametrize(
    ("asked", "code"),
    [
        (("main-1", 2, "5", "Why"), "no_such_seat"),
        (("main-1", 1, "0", "Why"), "bad_amount"),
        (("main-1", 1, "1,000", "Why"), "bad_amount"),
        (("main-1", 1, "5", " "), "bad_reason"),
        (("main-1", 1, "5", "a\0b"), "bad_value"),
        (("main-2", 1, "5", "Why"), "round_open"),
        (("main-3", 1, "5", "Why"), "no_such_round"),
        (("main-1", 1, "5", "Why", "housebook/other"), "unknown_origin"),
    ],
)
def test_a_wrong_adjustment_is_refused(live, asked, code):
    live.play(1)
    live.start()
    with refused_unchanged(live, code):
        live.floor.office.adjust("auditor", *asked)


def test_an_auditor_cancels_only_their_own_proposal(live):
    live.play(1)
    live.floor.office.adjust("auditor", "main-1", 1, "5", "Why")
    change = propose(live)
    with refused_unchanged(live, "wrong_role"):
        live.floor.office.cancel("auditor", change)
    assert live.floor.office.cancel("auditor", "A1").status == "cancelled"


def test_a_retried_proposal_is_made_once(live):
    assert propose(live, request_id="a") == propose(live, request_id="a") == "C2"
    with refused_unchanged(live, "request_conflict"):
        propose(live, STUD, request_id="a")


def test_a_stale_proposal_stays_stale_when_the_old_rules_come_back(live):
    overtaken = propose(live)
    live.approve_rules("main", STUD)
    live.floor.office.approve("manager2", live.floor.office.roll_back("manager1", "main").proposal.change)
    assert status_of(live, overtaken) == "stale"
    with refused_unchanged(live, "stale_proposal"):
        live.floor.office.approve("manager2", overtaken)


def test_a_rollback_points_to_the_scheduled_change_that_is_in_its_way(live):
    live.approve_rules("main", STUD)
    live.approve_rules("main", OASIS, live.clock.after(60))
    with refused_unchanged(live, "change_scheduled"):
        live.floor.office.roll_back("manager1", "main", at=live.clock.after(120))


def test_a_time_that_has_passed_is_told_on_the_casinos_clock(live):
    with pytest.raises(Refusal, match="2026-03-01 06:00:00 CET has passed"):
        propose(live, at="2026-03-01T05:00:00.000Z")


def test_no_report_has_a_schedule_take_effect_at_a_table_that_had_closed(live):
    office = live.floor.office
    live.approve_rules("shut")
    made = office.propose("manager1", OASIS, (), ["main", "shut"], "Later", live.clock.after(3600))
    office.approve("manager2", made.proposal.change)
    office.set_status("manager1", "shut", "closed", "The end")
    live.clock.advance(7200)
    live.floor.tick()
    for name in ("events", "performance"):
        sections = one_json("report", name, "--db", live.path)["sections"]
        rows = [
            str(row)
            for it in sections.values()
            for row in it["rows"]
            if "proposed" not in str(row.get("kind"))
        ]
        taking = [row for row in rows if "oasis" in row and "change.approved" not in row]
        assert any("main" in row for row in taking) and not any("shut" in row for row in taking)
    last = one_json("report", "changes", "--db", live.path)["sections"]["changes"]["rows"][-1]
    assert (last["status"], last["tables"]) == ("applied", ["main"])
