"""Proposer and approver are shown whatever would make a careful person say no."""

import pytest

from housebook.audit.verification.verify import verify
from housebook.cli.office import Office
from housebook.engine.rules import rules_hash
from housebook.floor.floor import Floor
from support.casino import as_rules, signed_in
from support.commands import one_json, run, run_json
from support.forgery import first, forging

PROGRESSIVE, JACKPOT = "caribbean-stud-progressive", {"jackpot": 100}


def shown(live, change):
    return one_json("change", "show", change, "--db", live.path)


def warned(live, change):
    return " | ".join(shown(live, change)["warnings"])


def command(live, user, *words, **how):
    live.close()
    options, env = signed_in(user)
    return run(*words, "--db", live.path, *options, env=env, **how).stdout


def adjust(live, amount, round_id="main-1"):
    words = ("rounds", "adjust", round_id, "--seat", 1, "--amount", amount, "--reason", "A complaint")
    return command(live, "auditor", *words)


def propose(live, rules, *tables, at=None):
    return live.floor.office.propose("manager1", as_rules(rules), (), tables, "Why", at).proposal.change


@pytest.fixture
def short(live):
    """Seat 1 of main-1 was paid 12.00 too little. No writer starts on that, but for a snapshot after it."""
    live.play(1)
    live.close()
    with forging(live.path) as entries:
        first(entries, "round.settled")["result"]["seats"][0]["net"] -= 1200
    live.path.with_suffix(".head").unlink()
    live.path.with_suffix(".head").touch()
    return live


def test_both_see_the_net_and_what_is_owed_and_are_warned_of_more(live):
    net = live.rules_at("main").currency.labelled(live.play(1).seats[0].net)
    for said in (adjust(live, "99999999"), command(live, "manager1", "change", "approve", "A1")):
        assert f"net in the round: {net}" in said
        assert "by replay: 0.00 USD" in said
        assert "Warning: this pays 99999999.00 USD, which is more than is owed" in said


@pytest.mark.parametrize(("amount", "warns"), [("12", False), ("5", False), ("12.01", True), ("-1", True)])
def test_only_what_goes_beyond_the_debt_is_warned_of(short, amount, warns):
    assert ("Warning" in adjust(short, amount)) == warns
    assert shown(short, "A1")["account"]["owed"] == "12.00"


def test_a_repeat_is_warned_of_while_the_first_waits_and_once_it_is_paid(short):
    adjust(short, "12")
    assert "Warning: this repeats A1 (pending)" in adjust(short, "12")
    assert "repeats A2 (pending)" in command(short, "manager1", "change", "approve", "A1")
    assert "repeats A1 (approved)" in warned(short, "A2") and "is owed nothing" in warned(short, "A2")
    assert shown(short, "A2")["account"]["adjusted"] == "12.00"
    command(short, "manager1", "change", "reject", "A2")
    assert warned(short, "A1") == warned(short, "A2") == ""
    assert "already has A1 (approved)" in adjust(short, "3")


def test_a_write_lists_the_latest_of_many_adjustments_and_show_lists_all(live):
    live.play(1)
    for _ in range(25):
        live.floor.office.adjust("auditor", "main-1", 1, "1", "Again")
    said = adjust(live, "1")
    assert said.count("This seat also has") == 20 and "And 5 before those" in said
    assert len(shown(live, "A26")["other_adjustments"]) == 25


def test_a_void_round_and_one_that_does_not_verify_are_warned_of(live):
    live.play(1)
    live.floor.tables.void("manager1", live.start(), "It hung")
    assert "stakes were already returned" in adjust(live, "1", "main-2")
    adjust(live, "1")
    with forging(live.path) as entries:
        first(entries, "round.settled")["seed"] = "00" * 32
    assert "replay cannot tell" in warned(live, "A2")


def test_a_round_of_an_earlier_log_that_is_missing_is_said_to_be_unchecked(live, tmp_path):
    live.play(1)
    origin = live.floor.state.created.origin
    command(live, "admin", "rollover", "--to", tmp_path / "next.db")
    with Floor(tmp_path / "next.db") as floor:
        floor.office.adjust("auditor", "main-1", 1, "5", "Late", origin)
    live.path.unlink()
    told = one_json("change", "show", "A1", "--db", tmp_path / "next.db")
    assert told["account"] is None and "cannot tell what the seat is owed" in told["warnings"][0]


def test_a_disabled_proposer_is_made_known_to_the_approver_and_the_proposal_to_the_admin(live):
    change = propose(live, "oasis", "main")
    assert warned(live, change) == ""
    live.close()
    options, env = signed_in("admin")
    told = run("user", "disable", "manager1", "--db", live.path, *options, env=env)
    assert f"still waiting: {change}" in told.stderr
    assert "manager1, who proposed this, has since been disabled" in command(
        live, "manager2", "change", "approve", change
    )


def test_a_rival_proposal_a_schedule_in_the_way_and_a_time_gone_by_are_warned_of(live):
    late = propose(live, "oasis", "main", at=live.clock.after(60))
    assert "has passed" in warned(live, late)
    rival = propose(live, "caribbean-stud", "main", at="2090-01-01T00:00:00.000Z")
    assert f"{rival} is also proposed" in warned(live, late)
    live.floor.office.approve("manager2", rival)
    assert f"{rival} is scheduled" in warned(live, late)


def test_a_change_approved_late_is_shown_with_the_time_at_which_it_took_effect(live):
    change = propose(live, "oasis", "main", at="2026-03-01T13:00:00.000Z")
    live.clock.advance(3 * 3600)
    live.floor.office.approve("manager2", change)
    assert (shown(live, change)["at"], shown(live, change)["took_effect"]) == (
        "2026-03-01T13:00:00.000Z",
        "2026-03-01T15:00:00.000Z",
    )
    for said in (run("change", *words, "--db", live.path).stdout for words in (["list"], ["show", change])):
        assert "16:00:00 CET" in said and "14:00:00 CET" not in said


@pytest.fixture
def meter(live):
    live.approve_rules("main", PROGRESSIVE)
    live.play(1, side_bets=JACKPOT)
    return f"the meter main holds {one_json('table', 'list', '--db', live.path)['meter']} USD"


def test_closing_the_last_table_of_a_meter_warns(live, meter):
    live.approve_rules("other", PROGRESSIVE)
    assert "Warning" not in command(live, "manager1", "table", "close", "other")
    assert f"Warning: {meter}" in command(live, "manager1", "table", "close", "main")


def test_a_person_is_asked_before_a_meter_is_stranded(live, meter, monkeypatch):
    monkeypatch.setattr(Office, "is_at_terminal", True)
    assert meter in command(
        live, "manager1", "table", "close", "main", "--reason", "Why", input="n\n", status=2
    )
    assert one_json("table", "list", "--db", live.path)["status"] == "open"


def test_a_table_that_is_scheduled_to_leave_the_meter_does_not_keep_it_in_play(live, meter):
    live.approve_rules("other", PROGRESSIVE)
    live.approve_rules("other", "caribbean-stud", at="2090-01-01T00:00:00.000Z")
    assert meter in warned(live, propose(live, "caribbean-stud", "main"))
    assert meter in live.floor.office.set_status("manager1", "main", "closed", "Why")[0]


def test_closing_a_table_cancels_a_schedule_that_was_for_it_alone(live):
    change = live.approve_rules("main", "oasis", at=live.clock.after(60))
    assert (
        "closing the table cancels it" in live.floor.office.set_status("manager1", "main", "closed", "Why")[0]
    )
    assert shown(live, change)["withdrawn"]["reason"] == "main was closed"
    assert verify(live.path).ok


def test_a_closed_table_does_not_take_a_schedule_that_goes_ahead_at_others(live):
    before, change = live.rules_at("main"), propose(live, "oasis", "main", "vip", at=live.clock.after(60))
    live.floor.office.approve("manager2", change)
    live.floor.office.set_status("manager1", "main", "closed", "Why")
    for _ in ("due", "logged as applied"):
        tables = run_json("table", "list", "--db", live.path)
        assert [it["rules_name"] for it in tables] == [before.name, "oasis"]
        assert [it["event"] for it in run_json("table", "history", "main", "--db", live.path)] == [
            "rules",
            "closed",
        ]
        assert one_json("rules", "show", "--db", live.path, "--table", "main")["hash"] == rules_hash(before)
        live.clock.advance(120)
        live.floor.tick()
    assert verify(live.path).ok


def test_a_proposal_that_names_a_closed_table_says_what_to_do(live):
    change = propose(live, "oasis", "main", "vip")
    assert f"{change} names main" in command(live, "manager1", "table", "close", "main")
    assert shown(live, change)["status"] == "stale"
    assert "propose it again for vip" in run("change", "show", change, "--db", live.path).stdout
