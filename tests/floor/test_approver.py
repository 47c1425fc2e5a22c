"""What an approver is told before they agree."""

import pytest

from housebook.cli.office import Office
from housebook.rules.loader import load_text
from support.casino import as_rules, signed_in
from support.commands import one_json, run

PROGRESSIVE = "caribbean-stud-progressive"


def progressive(more):
    return load_text(f"name: high\nextends: {PROGRESSIVE}\nmax_payout: none\n{more}", "high.yaml").rules


def propose(live, rules, *tables, at=None):
    return live.floor.office.propose("manager1", as_rules(rules), (), tables, "Why", at).proposal.change


def warnings(live, change):
    effects = one_json("change", "show", change, "--db", live.path)["effects"]
    return [warning for effect in effects for warning in effect["warnings"]]


def asked(live, change):
    """All that is shown before the approval is made."""
    live.close()
    user, env = signed_in("manager2")
    shown = run("change", "approve", change, "--db", live.path, *user, env=env).stdout
    return shown.rstrip().rpartition("\n")[0]


def test_the_approver_sees_when_a_change_takes_effect(live):
    change = propose(live, "caribbean-stud", "main", at="2090-01-01T05:00:00.000Z")
    assert "2090-01-01 06:00:00 CET" in asked(live, change)


def test_the_approver_is_warned_of_what_the_proposer_was(live):
    assert "cap" in " ".join(warnings(live, propose(live, PROGRESSIVE, "high")))
    assert warnings(live, propose(live, "caribbean-stud", "plain")) == []


def test_the_approver_sees_what_else_the_seat_was_given(live):
    round_id, office = live.play(1, seats=2).round, live.floor.office
    for seat, amount in ((1, "25"), (2, "7"), (1, "25")):
        office.adjust("auditor", round_id, seat, amount, "A complaint")
    office.approve("manager2", "A1")
    shown = asked(live, "A3")
    assert "A1 (approved): 25.00 USD to seat 1" in shown
    assert "A2" not in shown


def test_the_approver_is_warned_of_a_meter_shared_on_other_terms(live):
    live.approve_rules("main", PROGRESSIVE)
    change = propose(live, progressive("side_bets: {jackpot: {stake: 5, reset: 50000}}"), "high")
    (warning,) = [warning for warning in warnings(live, change) if "meter main" in warning]
    assert "shared with main" in warning
    assert "stake, reset" in warning
    assert warning in asked(live, change)


@pytest.mark.parametrize(
    ("more", "tables"),
    [
        ("ante: {max: 90}", ["high"]),
        ("side_bets: {jackpot: {stake: 2, meter: high}}", ["high"]),
        ("side_bets: {jackpot: {stake: 2}}", ["high", "main"]),
    ],
)
def test_a_meter_that_everyone_plays_for_alike_needs_no_warning(live, more, tables):
    live.approve_rules("main", PROGRESSIVE)
    live.play(1, side_bets={"jackpot": 100})
    assert warnings(live, propose(live, progressive(more), *tables)) == []


def test_the_approver_is_warned_of_a_meter_that_nobody_could_win_any_more(live):
    live.approve_rules("main", PROGRESSIVE)
    live.play(1, side_bets={"jackpot": 100})
    held = one_json("table", "list", "--db", live.path)["meter"]
    change = propose(live, "caribbean-stud", "main")
    (warning,) = warnings(live, change)
    assert f"{held} USD" in warning
    live.approve_rules("other", PROGRESSIVE)
    assert warnings(live, change) == []


def test_a_jackpot_that_nobody_has_bet_on_is_listed_at_its_reset(live):
    live.approve_rules("main", PROGRESSIVE)
    assert one_json("table", "list", "--db", live.path)["meter"] == "10000.00"


def test_a_script_may_stop_a_table_without_a_reason_and_the_log_says_so(live):
    live.approve_rules("vip")
    live.close()
    user, env = signed_in("manager1")
    for verb in ("suspend", "resume", "close"):
        run("table", verb, "main", "--db", live.path, *user, env=env)
    told = run("table", "history", "--db", live.path).stdout
    assert told.count("No reason was given") == 3
    assert "vip" in told


@pytest.mark.parametrize(
    ("meanwhile", "status"), [(("table", "suspend", "main"), 0), (("change", "cancel", "C2"), 2)]
)
def test_others_can_write_while_an_approver_makes_up_their_mind(live, monkeypatch, meanwhile, status):
    change = propose(live, "caribbean-stud", "main")
    live.close()
    (first, env), (second, _) = signed_in("manager1"), signed_in("manager2")
    answers = []
    monkeypatch.setattr(
        Office,
        "confirm",
        lambda *_: answers.append(run(*meanwhile, "--db", live.path, *first, env=env)),
    )
    run("change", "approve", change, "--db", live.path, *second, env=env, status=status)
    assert len(answers) == 1
