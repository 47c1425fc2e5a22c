"""The staff's reason stays internal. A player is shown only the note that was written for them."""

import json

import pytest

import housebook
from housebook.engine.errors import Refusal
from support.casino import Casino, signed_in
from support.commands import run
from support.forgery import documents
from support.service import Served, ok

REASON = "Seat two showed a pair of kings"


@pytest.fixture
def casino(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules()
        casino.start(seats=2)
        yield casino


def statement(casino, seat=1, language="en"):
    path = casino.path.with_name(f"{seat}-{language}.html")
    run("dispute", "statement", "main-1", "--db", casino.path, "--seat", seat, "--lang", language, "-o", path)
    return path.read_text(encoding="utf-8")


def by_command(casino):
    casino.close()
    user, env = signed_in("manager1")
    shared = ("main-1", "--db", casino.path, *user, "--reason", REASON, "--player-note")
    run("rounds", "void", *shared, "<i>Sorry</i>, P2 spilt tea", env=env)
    run("rounds", "adjust", *shared, "A gift", "--seat", 1, "--amount", 5, env=env)
    casino.reopen()


def by_api(casino):
    with Served(casino.floor) as served:
        api, said = served.api("manager1"), {"reason": REASON, "player_note": "<i>Sorry</i>, P2 spilt tea"}
        ok(api.post("/rounds/main-1/void", json=said))
        said |= {"player_note": "A gift", "seat": 1, "amount": "5"}
        assert ok(api.post("/rounds/main-1/adjustments", json=said))["player_note"] == "A gift"


@pytest.mark.parametrize("correct", [by_command, by_api])
def test_a_statement_has_the_notes_and_never_the_reasons(casino, correct):
    correct(casino)
    casino.floor.office.approve("manager2", "A1")
    for language in ("en", "de", "es", "uk"):
        page = statement(casino, 1, language)
        assert REASON not in page and "&lt;i&gt;Sorry&lt;/i&gt;, […] spilt tea" in page and "A gift" in page
    assert "A gift" not in statement(casino, 2)
    replayed = housebook.replay(casino.path, "main-1")
    assert (replayed["void"]["reason"], replayed["adjustments"][0]["player_note"]) == (REASON, "A gift")
    assert housebook.verify(casino.path)["ok"]


def test_only_an_entry_with_a_note_is_in_a_newer_format(casino):
    casino.floor.tables.void("manager1", "main-1", REASON, player_note="  ")
    casino.floor.office.adjust("auditor", "main-1", 1, "5", REASON)
    casino.floor.office.adjust("auditor", "main-1", 2, "5", REASON, player_note="A gift")
    casino.close()
    written = [it for it in documents(casino.path) if it.get("reason") == REASON]
    assert [(it["v"], "player_note" in it) for it in written] == [(1, False), (1, False), (2, True)]
    assert "Note from the casino" not in statement(casino)


def test_a_retry_with_another_note_is_another_request(casino):
    void = casino.floor.tables.void
    assert void("manager1", "main-1", REASON, player_note="a", request_id="1").status == "void"
    assert void("manager1", "main-1", REASON, player_note="a", request_id="1").status == "void"
    with pytest.raises(Refusal, match="different request"):
        void("manager1", "main-1", REASON, player_note="b", request_id="1")


def test_a_dispute_file_holds_the_reason_for_a_void_and_says_so(casino, tmp_path):
    casino.floor.tables.void("manager1", "main-1", REASON, player_note="Sorry")
    casino.floor.office.adjust("auditor", "main-1", 1, "5", "Only in the log")
    said = run("dispute", "export", "main-1", "--db", casino.path, "-o", tmp_path / "d.json").output
    text = (tmp_path / "d.json").read_text()
    assert json.loads(json.loads(text)["entries"][-1]["entry"])["reason"] == REASON
    assert "staff's reason" in said and "Only in the log" not in text
    run("dispute", "check", tmp_path / "d.json")
