"""Complaints over the API and in the console, and what a game server may fetch for its players."""

import html
import json

import pytest

import housebook
from housebook.audit.disputes import dispute_file
from housebook.engine.round import Stake
from support.casino import Casino
from support.chains import origin_of, roll
from support.forgery import tamper
from support.refusals import refused
from support.service import Served, ok, refusal

DAY = 86_400
SEATS = [Stake("p 1&é", 500), Stake("p2", 500)]
PLAYER = SEATS[0].player


@pytest.fixture
def casino(tmp_path):
    with Casino(tmp_path) as casino:
        for table in ("main", "main-2"):
            casino.approve_rules(table)
            casino.play(2, table, stakes=SEATS)
        casino.floor.staff.assign("admin", "dealer", ["main"])
        yield casino


def test_the_api_opens_decides_and_lists(casino):
    with Served(casino.floor) as served:
        api, about = served.api("auditor"), {"seat": 1, "category": "payout"}
        assert refusal(api.post("/rounds/main-1/complaints", json=about | {"text": "Thieves"}))[0] == 422
        for round in ("main-1", "main-2"):
            ok(api.post(f"/rounds/{round}/complaints", json=about | {"due": "2026-03-02"}))
        assert refusal(api.post("/rounds/main-1/complaints", json=about)) == (409, "complaint_open")
        decision = {"outcome": "upheld", "reason": "It froze", "request_id": "once"}
        assert refusal(api.post("/complaints/K1/decide", json=decision)) == (422, "invalid_request")
        first, again = (ok(api.post("/complaints/K1/decide", json=decision | {"amount": "9"})) for _ in "ab")
        assert first == again and first["warnings"] and casino.floor.state.adjustments_made == 1
        page = ok(api.get("/complaints", params={"limit": 1}))
        rest = ok(api.get("/complaints", params={"after": page["next"]}))
        assert [it["id"] for it in page["items"] + rest["items"]] == ["K2", "K1"]
        assert ok(api.get("/complaints?only=overdue"))["items"] == []
        assert refusal(api.get("/complaints?after=x")) == (422, "bad_cursor")
        assert refusal(api.get("/complaints/K3")) == (404, "no_such_complaint")
        ok(api.post("/complaints/K2/decide", json={"outcome": "rejected", "reason": "Paid rightly"}))
        ok(served.api("admin").post("/rollovers"))
        assert [ok(api.get(f"/complaints/{it}"))["status"] for it in ("K1", "K2")] == [
            "awaiting_approval",
            "rejected",
        ]


def test_the_console_takes_a_complaint_from_the_round_to_its_end_and_floor_shows_it_overdue(casino):
    with Served(casino.floor) as served:
        client = served.client(served.token("auditor"))
        client.headers["accept"], client.follow_redirects = "text/html", True

        def text(path, **data):
            reply = client.post(path, data=data) if data else client.get(path)
            return html.unescape(reply.text)

        about = {"seat": "2", "category": "cards", "due": "2026-03-02"}
        assert "no spaces" in text("/rounds/main-1/complaints", **about, reference="I was robbed")
        assert "Complaint K1" in text("/rounds/main-1/complaints", **about, reference="ZD-7")
        assert 'href="/complaints/K1"' in text("/rounds/main-1") and "ZD-7" in text("/complaints")
        assert "kept for ever" in text("/complaints/K1") and "K1" not in text("/complaints?only=overdue")
        assert "is overdue" not in text("/")
        casino.clock.advance(2 * DAY)
        casino.floor.tick()
        assert "The complaint K1, about seat 2 of main-1, is overdue" in text("/")
        money = {"amount": "9", "reason": "It froze"}
        asking = text("/complaints/K1/decision/adjust", **money)
        assert "Nothing has been proposed yet" in asking and casino.floor.state.adjustments_made == 0
        mark = asking.partition('name="confirmed" value="')[2].partition('"')[0]
        assert 'href="/changes/A1"' in text("/complaints/K1/decision/adjust", **money, confirmed=mark)
        assert "Approve or reject its adjustment, A1." in text("/")
        casino.floor.office.reject("manager1", "A1", "<b>No</b>")
        assert (
            "Decide it again" in text("/complaints/K1") and "<b>No" not in client.get("/complaints/K1").text
        )
        text("/complaints/K1/decision/reject", reason="Paid rightly")
        assert "is overdue" not in text("/") and "Rejected" in text("/complaints?only=all")


def rounds_of(found):
    return [it["round"] for it in found["items"]]


def test_a_game_server_gets_its_own_tables_alone_and_no_hidden_card_or_staff_reason(casino):
    office, tables = casino.floor.office, casino.floor.tables
    office.adjust("auditor", "main-1", 1, "5", "SECRET suspicion")
    office.approve("manager1", "A1")
    tables.void("manager1", casino.start(stakes=SEATS), "SECRET fault")
    in_play = casino.start(stakes=SEATS)
    with Served(casino.floor) as served:
        api = served.api("dealer")
        reply = api.get("/rounds", params={"player": PLAYER})
        found = ok(reply)
        assert rounds_of(found) == ["main-1", "main-2", "main-3", in_play]
        assert (
            found["items"][0]["adjusted"] == "5.00" and "SECRET" not in reply.text and "p2" not in reply.text
        )
        assert [found["items"][-1][it] for it in ("category", "outcome", "net")] == [None] * 3
        assert refusal(api.get("/rounds")) == (422, "player_needed")
        for table in ("main-2", "nowhere"):
            assert refusal(api.get("/rounds", params={"player": "p2", "table": table})) == (
                403,
                "wrong_table",
            )
        for what in ("seats/1/statement", "dispute-file"):
            assert refusal(api.get(f"/rounds/{in_play}/{what}")) == (409, "round_open")
            assert refusal(api.get(f"/rounds/main-2-1/{what}")) == (403, "wrong_table")
        assert "SECRET" not in api.get("/rounds/main-3/seats/1/statement").text
        assert refusal(api.get("/rounds/main-1")) == (403, "wrong_role")
        # A command names its round in the body, where no route's guard looks.
        sent = {"scope": [False, None], "round": "main-2-1"}
        command = served.client(served.token("dealer")).post("/commands/run/export_round", json=sent)
        assert refusal(command) == (403, "wrong_table")


def test_connect_and_open_log_give_the_same_across_both_kinds_of_rollover(casino, tmp_path):
    oldest, token = origin_of(casino.path), casino.floor.staff.create_token("admin", "dealer")[1]
    roll(casino, tmp_path / "b.db")
    casino.play(1, stakes=SEATS)

    def fetch(dealer):
        page = dealer.player_rounds(PLAYER, limit=2, since="2026-01-01")
        rest = dealer.player_rounds(PLAYER, after=page["next"], since="2026-01-01")
        assert rounds_of(page) + rounds_of(rest) == ["main-1", "main-2", "main-1"]
        with refused("ambiguous_round"):
            dealer.statement("main-1", 1)
        with refused("wrong_table"):
            dealer.dispute_file("main-2-1", origin=oldest)
        with refused("bad_value"):
            dealer.statement("main-2", 1, lang="fr")
        file = dealer.dispute_file("main-1", origin=rest["items"][0]["origin"])
        assert dispute_file.check(file).ok and json.loads(file)["head"].startswith(oldest)
        statement = dealer.statement("main-2", 1, lang="de")
        assert 'lang="de"' in statement
        return page["items"], rest["items"], file, statement

    with Served(casino.floor) as served, housebook.connect(served.url, token=token) as dealer:
        ok(served.api("admin").post("/rollovers"))
        connected, newest = fetch(dealer), casino.floor.journal.path
        casino.clock.advance(91 * DAY)
        casino.floor.tick()
        assert dealer.player_rounds(PLAYER)["items"] == []
    casino.close()
    with housebook.open_log(newest, token=token) as dealer:
        assert fetch(dealer) == connected


def test_damage_at_another_table_is_told_without_naming_it(casino):
    token = casino.floor.staff.create_token("admin", "dealer")[1]
    casino.close()
    tamper(casino.path, "UPDATE entries SET entry = entry || ' ' WHERE subject = 'main-2-1'")
    with housebook.open_log(casino.path, token=token) as dealer:
        found = dealer.player_rounds(PLAYER, since="2026-01-01")
    assert found["findings"] and "main-2-" not in json.dumps(found)
