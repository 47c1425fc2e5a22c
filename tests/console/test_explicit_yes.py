"""A warning reaches the console and the API, and the console goes on only after an explicit yes."""

import re

from support.casino import as_rules
from support.service import ok


def yes(page):
    return re.search(r'type="checkbox" name="confirmed" value="(\w+)"', page.text)[1]


def waiting(casino):
    return set(casino.floor.state.changes)


def test_an_adjustment_beyond_the_debt_needs_a_yes_from_each_of_the_two(casino, person):
    auditor, manager, before = person("auditor"), person("manager1"), waiting(casino)
    action, typed = "/rounds/main-701/adjustments", {"seat": "1", "direction": "to", "amount": "99999999"}
    asked = auditor.send("/rounds/main-701", action, **typed, reason='Says "so"\r\n<twice>')
    for fact in ("more than is owed", "net in the round", "Owed to it, by replay 0.00 USD"):
        assert fact in auditor.words(asked)
    assert "Nothing has been proposed" in auditor.words(auditor.send(asked, action))
    assert waiting(casino) == before
    here = auditor.send(asked, action, confirmed=yes(asked)).url.path
    (change,) = waiting(casino) - before
    assert casino.floor.state.changes[change].proposal.reason.split() == ["Says", '"so"', "<twice>"]

    page = manager.get(here)
    assert "more than is owed" in manager.words(page) and "net in the round" in manager.words(page)
    assert "tick the box" in manager.words(manager.send(page, f"{here}/decision", decision="approve"))
    assert change in waiting(casino)
    manager.send(page, f"{here}/decision", decision="approve", confirmed=yes(page))
    assert change not in waiting(casino)


def test_a_yes_does_not_cover_a_warning_that_came_after_the_page(casino, person):
    office, manager = casino.floor.office, person("manager1")
    change = office.adjust("auditor", "main-702", 1, "5", "Why").proposal.change
    page = manager.get(here := f"/changes/{change}")
    repeat = office.adjust("auditor", "main-702", 1, "5", "Why").proposal.change
    again = manager.send(page, f"{here}/decision", decision="approve", confirmed=yes(page))
    assert f"repeats {repeat}" in manager.words(again) and change in waiting(casino)
    for name in (change, repeat):
        manager.send(f"/changes/{name}", f"/changes/{name}/decision", decision="reject")
    assert not {change, repeat} & waiting(casino)


def test_the_api_warns_the_proposer_and_the_approver(served):
    auditor, manager = served.api("auditor"), served.api("manager1")
    asked = {"seat": 2, "amount": "5.00", "reason": "Why"}
    once, twice = (ok(auditor.post("/rounds/main-703/adjustments", json=asked)) for _ in range(2))
    assert len(once["warnings"]) == 1 and once["account"]["owed"] == "0.00"
    assert twice["account"]["net"] == ok(auditor.get("/rounds/main-703"))["seats"][1]["net"]
    ok(manager.post(f"/changes/{once['id']}/approve"))
    here = f"/changes/{twice['id']}"
    for reply in (twice, ok(manager.get(here)), ok(manager.post(f"{here}/approve"))):
        assert f"repeats {once['id']}" in reply["warnings"][0]
        assert [other["id"] for other in reply["other_adjustments"]] == [once["id"]]


def test_a_stranded_meter_is_warned_of_in_the_api_and_the_console(casino, served, person, tmp_path):
    rules = tmp_path / "own.yaml"
    rules.write_text("name: own\nextends: caribbean-stud-progressive\nside_bets: {jackpot: {meter: own}}")
    casino.approve_rules("lone", rules)
    casino.play(1, "lone", side_bets={"jackpot": 100})
    manager, warning = served.api("manager1"), "the meter own holds"
    asked = {"rules": {"shipped": "oasis"}, "tables": ["lone"], "reason": "Why"}
    proposed = ok(manager.post("/changes", json=asked))
    assert warning in proposed["warnings"][0]
    assert yes(person("manager2").get(f"/changes/{proposed['id']}"))
    ok(manager.post(f"/changes/{proposed['id']}/cancel"))
    assert warning in person("manager1").read("/tables/lone")
    assert warning in ok(manager.post("/tables/lone/close", json={"reason": "Why"}))["warnings"][0]


def test_a_late_approval_is_shown_with_the_time_at_which_it_took_effect(casino, person):
    office, shown, at = casino.floor.office, casino.floor.calendar.shown, casino.clock.after(60)
    change = office.propose("manager1", as_rules("oasis"), (), ["late"], "Why", at).proposal.change
    casino.clock.advance(120)
    office.approve("manager2", change)
    reader, then = person("auditor"), shown(casino.clock.after(0))
    assert f"Took effect {then}" in reader.read(f"/changes/{change}")
    assert f"New rules for late, from {then}" in reader.read("/changes")


def test_a_proposal_with_a_closed_table_leads_to_one_for_the_others(casino, person):
    casino.approve_rules("shut")
    office = casino.floor.office
    change = office.propose("manager1", as_rules("oasis"), (), ["shut", "rest"], "Why").proposal.change
    office.set_status("manager1", "shut", "closed", "Why")
    page = person("manager2").get(f"/changes/{change}")
    assert 'value="approve"' not in page.text and "&amp;table=rest" in page.text
    office.cancel("manager1", change)
