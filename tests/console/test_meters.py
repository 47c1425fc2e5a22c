"""A meter is opened, corrected and moved in the console, by two people."""

import re

from housebook.floor.meter_requests import MeterRequest
from support.casino import Casino, as_rules
from support.service import Served


def test_a_meter_is_opened_and_a_correction_with_a_warning_needs_a_yes(person):
    proposer, approver = person("auditor"), person("manager2")
    opening = {"meter": "lobby", "amount": "20000", "reserve": "500", "reason": "From the <old> system"}
    refused = proposer.send("/meters", "/meters/open", **opening)
    assert "knows no meter lobby" in proposer.words(refused)
    assert 'value="20000"' in refused.text

    def approved(proposed):
        path = proposed.url.path
        assert "Nothing was done" in approver.words(
            approver.send(path, f"{path}/decision", decision="approve")
        )
        mark = re.search(r'name="confirmed" value="(\w+)"', approver.get(path).text)[1]
        return approver.words(approver.send(path, f"{path}/decision", decision="approve", confirmed=mark))

    said = approved(proposer.send("/meters", "/meters/open", **opening, currency="eur"))
    assert "Meter lobby before no balance Meter lobby after 20000.00 EUR, reserve 500.00" in said
    fields = {"meter": "lobby/EUR", "reason": "A slip"}
    approved(proposer.send("/meters", "/meters/correct", **fields, direction="take", amount="1.50"))
    approved(proposer.send("/meters", "/meters/move", **fields, to="hall"))
    assert "hall 19,998.50 EUR 500.00" in approver.read("/meters")
    assert "Move all of the meter lobby" in approver.read("/changes")


def test_rules_are_not_approved_ahead_of_their_opening_balance_without_a_yes(tmp_path, person):
    with Casino(tmp_path) as casino, Served(casino.floor) as served:
        office, approver = casino.floor.office, person("manager2", at=served)
        office.propose("manager1", as_rules("caribbean-stud-progressive"), (), ["main"], "Opening", None)
        warning = "the opening balance of the meter main, still waits"
        office.change_meter("manager1", MeterRequest("open", "other", "20000", currency="USD"), "Carried")
        assert "still waits" not in approver.read("/changes/C1")
        office.change_meter("manager1", MeterRequest("open", "main", "20000"), "Carried")
        said = approver.words(approver.send("/changes/C1", "/changes/C1/decision", decision="approve"))
        assert f"A2, {warning}" in said and "Nothing was done" in said
        office.approve("manager2", "A2")
        assert warning not in approver.read("/changes/C1")
