"""A log that was rolled over takes a sign-in as its successor would."""

import pytest

from housebook.floor import journal
from housebook.floor.live_rollover import roll_over_live
from housebook.floor.rollover import rollover
from support.casino import PASSWORD, Casino
from support.commands import run
from support.phones import Phone


@pytest.mark.parametrize("user", ["admin", "manager1"])
def test_an_old_log_asks_for_a_later_factor_and_takes_no_spent_code(tmp_path, monkeypatch, user):
    with Casino(tmp_path) as casino:
        monkeypatch.setattr(journal, "system_clock", casino.clock)
        first, casino.path = casino.path, tmp_path / "second.db"
        casino.close()
        rollover(first, casino.path, sign_in=lambda *_: "admin", recover=None, clock=casino.clock)
        casino.reopen()
        casino.path = roll_over_live(casino.floor, "admin").log
        phone = Phone(casino, user)
        spent, fresh, *_ = phone.recovery
        casino.floor.staff.sign_in(user, PASSWORD, spent)
    command = ("backup", "-o", tmp_path / "copy.db") if user == "admin" else ("verify",)
    typed, env = (*command, "--db", first, "--user", user), {"HOUSEBOOK_PASSWORD": PASSWORD}
    assert "HOUSEBOOK_CODE" in run(*typed, env=env, input="", status=2).stderr
    assert "code is wrong" in run(*typed, env=env | {"HOUSEBOOK_CODE": spent}, status=2).stderr
    run(*typed, env=env | {"HOUSEBOOK_CODE": fresh})
    newest = ("upgrade", "--db", casino.path, "--user", user)
    assert "code is wrong" in run(*newest, env=env | {"HOUSEBOOK_CODE": fresh}, status=2).stderr
