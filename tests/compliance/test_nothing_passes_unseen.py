"""A check passes only what it looked at, and says what to do about the rest."""

import pytest

from housebook.compliance.checks import CHECKS
from housebook.compliance.profile import schema
from housebook.floor.floor import Floor
from housebook.floor.rollover import rollover
from housebook.present.compliance.checks import limits_line
from housebook.present.compliance.reply import compliance_json
from support.casino import PASSWORD, Casino, Clock, as_rules
from support.compliance import answer, answers, checked, profile_file, told
from support.reports import JACKPOT, report

DAY = 86_400


@pytest.fixture
def casino(tmp_path):
    with Casino(tmp_path) as casino:
        yield casino


def passed(result):
    return {id for id, found in answers(result).items() if found.status == "pass"}


@pytest.mark.parametrize("profile", ["malta", "ukgc"])
def test_a_log_with_no_tables_passes_only_as_a_record(casino, profile):
    result = checked(casino.path, profile)
    assert passed(result) == {"integrity", "live_log", "releases"}
    unmeasured = {id for id, found in answers(result).items() if not found.measured and found.next_step}
    assert unmeasured == set(CHECKS) - passed(result)


@pytest.mark.parametrize("day", ["2027-03-01", "2025-03-01"])
def test_nothing_about_play_passes_for_a_day_to_come_or_before_the_log(casino, day):
    casino.approve_rules()
    casino.play(3)
    assert passed(checked(casino.path, day=day)) == {"live_log"}


def test_nor_for_a_day_after_the_log_was_closed(casino, tmp_path):
    casino.approve_rules()
    casino.close()
    rollover(casino.path, tmp_path / "new.db", sign_in=lambda *_: "admin", recover=None, clock=Clock())
    assert passed(checked(casino.path, day="2026-03-05")) == {"live_log"}


def test_on_a_quiet_day_the_rules_in_force_are_judged_and_the_play_is_not(casino):
    casino.approve_rules()
    casino.play(3)
    rules = {"integrity", "live_log", "approved_rules", "least_return"}
    assert passed(checked(casino.path, day="2026-03-05")) == rules
    play = {"jackpot", "open_rounds", "voids", "shift_restarts", "releases", "sign_ins"}
    assert passed(checked(casino.path)) == rules | play


def test_every_limit_of_a_profile_is_put_into_words(casino, tmp_path):
    extra = {"least_return": ["minimum: 85%"], "approved_rules": [f"hashes: [{'a' * 64}]"]}
    extra["releases"] = [f"digests: [{'a' * 64}]"]
    for id, check in schema()["properties"]["checks"]["properties"].items():
        reply = compliance_json(checked(casino.path, profile_file(tmp_path, id, *extra.get(id, ()))))
        (one,) = (it for it in reply["checks"] if it["id"] == id)
        assert set(one["limits"]) == set(check["properties"]) - {"clause", "mark", "asks", "note"}
        assert "_" not in limits_line(one)


def token(staff, user, by="admin"):
    return staff.create_token(by, user)[0]


def reset(staff, user, by="admin"):
    staff.set_password(by, user, PASSWORD)


def through_a_second_admin(staff, user):
    staff.add("admin", "admin2", "admin", PASSWORD)
    token(staff, user, "admin2")


@pytest.mark.parametrize(
    ("first", "second"), [(token, token), (token, reset), (reset, reset), (token, through_a_second_admin)]
)
def test_an_admin_who_could_act_as_both_managers_is_a_warning(casino, first, second):
    first(casino.floor.staff, "manager1")
    second(casino.floor.staff, "manager2")
    casino.approve_rules()
    found = answer(casino.path, "approved_rules", day="2026-03-05")
    assert found.status == "warn"
    assert "C1 was proposed by manager1 and approved by manager2, while admin had made" in told(found)


def test_a_token_for_each_in_turn_does_not_hide_it_and_nor_does_revoking_them(casino):
    staff, office = casino.floor.staff, casino.floor.office
    one = token(staff, "manager1")
    office.propose("manager1", as_rules("caribbean-stud"), (), ["main"], "Opening")
    staff.revoke_token("admin", one)
    other = token(staff, "manager2")
    office.approve("manager2", "C1")
    staff.revoke_token("admin", other)
    assert answer(casino.path, "approved_rules").status == "warn"


def test_credentials_that_were_gone_by_then_or_came_later_are_no_warning(casino):
    staff = casino.floor.staff
    token(staff, "manager1")
    staff.revoke_token("admin", token(staff, "manager2"))
    reset(staff, "manager2")
    reset(staff, "manager2", by="manager2")
    casino.approve_rules()
    token(staff, "manager2")
    assert answer(casino.path, "approved_rules").status == "pass"


def test_an_adjustment_by_one_person_is_a_warning_for_its_own_day(casino):
    casino.approve_rules()
    casino.play(1)
    for user in ("auditor", "manager2"):
        token(casino.floor.staff, user)
    casino.floor.office.adjust("auditor", "main-1", 1, "10", "Goodwill")
    casino.floor.office.approve("manager2", "A1")
    assert "A1 was proposed by auditor" in told(answer(casino.path, "approved_rules"))
    assert answer(casino.path, "approved_rules", day="2026-03-05").status == "pass"


def test_tokens_that_came_through_a_rollover_count_too(casino, tmp_path):
    token(casino.floor.staff, "manager1")
    casino.close()
    new = tmp_path / "new.db"
    rollover(casino.path, new, sign_in=lambda *_: "admin", recover=None, clock=Clock())
    with Floor(new, clock=Clock()) as floor:
        token(floor.staff, "manager2")
        floor.office.propose("manager1", as_rules("caribbean-stud"), (), ["main"], "Opening")
        floor.office.approve("manager2", "C1")
    assert answer(new, "approved_rules").status == "warn"


@pytest.mark.parametrize("how", ["closed", "other rules"])
def test_a_meter_that_no_table_offers_is_a_warning_until_one_does(casino, how):
    casino.approve_rules("main", "caribbean-stud-progressive")
    casino.play(1, side_bets=JACKPOT)
    casino.clock.advance(DAY)
    if how == "closed":
        casino.floor.office.set_status("manager1", "main", "closed", "Refitting")
    else:
        casino.approve_rules("main", "caribbean-stud")
    held = casino.floor.state.meters["main/USD"].amount
    found = answer(casino.path, "jackpot", day="2026-03-05")
    assert (found.status, found.measured) == ("warn", True)
    assert found.details[0] == f"main holds {held / 100:.2f} USD, and no table offers it."
    assert answer(casino.path, "jackpot", day="2026-03-01").status == "pass"
    casino.approve_rules("other", "caribbean-stud-progressive")
    assert answer(casino.path, "jackpot").status == "pass"


def test_a_round_that_crossed_the_end_of_a_past_period_is_not_called_open_now(casino):
    casino.approve_rules()
    round_id = casino.start()

    def note(*period):
        return report("performance", casino.path, *period)["sections"]["summary"]["note"]

    assert "Still open, and so not counted: main-1." in note()
    casino.clock.advance(40 * DAY)
    casino.finish(round_id)
    assert "Open when the period ended, and so not counted: main-1." in note("--to", "2026-03")
