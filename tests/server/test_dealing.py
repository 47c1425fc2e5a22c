"""A game server's side: rounds, retries, time, and what no reply may give away."""

import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from housebook.audit.log.entries import RoundDecided, RoundStarted, ShiftRevealed
from housebook.audit.verification.verify import verify
from housebook.floor import journal as journal_module
from housebook.floor.store import Store
from housebook.server import service
from support.casino import entries_of
from support.rule_files import rules_of
from support.service import eventually, ok, refusal

START = "/tables/main/rounds"
ONE_SEAT = {"seats": [{"player": "p1", "ante": "5.00"}]}
BET = {"seat": 1, "action": "bet"}


@pytest.fixture(autouse=True)
def _quick_ticks(monkeypatch):
    monkeypatch.setattr(service, "TICK_SECONDS", 0.02)
    monkeypatch.setattr(service, "RETRY_SECONDS", 0.02)


def logged(casino, kind):
    return [entry for entry in entries_of(casino.path) if isinstance(entry, kind)]


def test_a_round_is_dealt_decided_and_paid_as_its_replay_says(casino, served):
    casino.approve_rules("main", "caribbean-exchange")
    dealer = served.api("dealer")
    offer = ok(dealer.get("/tables/main/next"))
    seen = {"commitment": offer["commitment"], "rules_hash": offer["rules_hash"], "client_seed": "Glück"}
    table = ok(dealer.post(START, json={"seats": [{"player": "p1", "ante": "19.99"}], **seen}))
    assert (table["round"], table["turn"], table["seats"][0]["cards"]) == ("main-1", 1, None)
    assert ok(dealer.get("/tables/main/open-round"))["view"] == table == ok(dealer.get("/rounds/main-1/view"))
    dealt = ok(dealer.get("/rounds/main-1/seats/1"))["seats"][0]["cards"]
    ok(
        dealer.post(
            "/rounds/main-1/decisions", json={"seat": 1, "action": "exchange", "places": [1, 2, 3, 4, 5]}
        )
    )
    (seat,) = ok(dealer.post("/rounds/main-1/decisions", json=BET))["seats"]
    replay = ok(served.api("auditor").get("/rounds/main-1"))
    (worked,) = replay["seats"]
    assert replay["verified"] and replay["client_seed"] == "Glück"
    assert (worked["dealt"], worked["final"], worked["net"]) == (dealt, seat["cards"], seat["net"])
    assert logged(casino, RoundStarted)[0].seats[0].ante == 1999
    assert ok(dealer.get("/tables/main/open-round")) == {"view": None}


def test_a_retry_gets_the_first_answer_and_logs_nothing_even_after_the_currency_changed(casino, served):
    dealer = served.api("dealer")
    steps = [(START, ONE_SEAT | {"request_id": "a"}), ("/rounds/main-1/decisions", BET | {"request_id": "b"})]
    first = [ok(dealer.post(path, json=body)) for path, body in steps]
    casino.approve_rules("main", rules_of("currency: JPY\nante: {min: 5, max: 900}"))
    size = len(entries_of(casino.path))
    assert [ok(dealer.post(path, json=body)) for path, body in steps] == first
    other = {"seats": [{"player": "p1", "ante": "6"}], "request_id": "a"}
    assert refusal(dealer.post(START, json=other)) == (409, "request_conflict")
    assert len(entries_of(casino.path)) == size


def test_the_same_request_sent_many_times_at_once_is_done_once(casino, served):
    dealer = served.api("dealer")
    with ThreadPoolExecutor(8) as pool:
        for path, body in (START, ONE_SEAT), ("/rounds/main-1/decisions", BET):
            sent = [pool.submit(dealer.post, path, json=body | {"request_id": path}) for _ in range(16)]
            assert len({str(ok(reply.result())) for reply in sent}) == 1
    assert (len(logged(casino, RoundStarted)), len(logged(casino, RoundDecided))) == (1, 1)


def test_a_key_or_a_value_that_does_not_fit_is_told_how_to_mend_it(served):
    dealer, seat = served.api("dealer"), {"player": "p1", "ante": "5"}
    for body, said in [
        (
            {"seats": [seat | {"ante": 12.5}]},
            "seats.0.ante: Write it as a string in quotes, not as a number.",
        ),
        ({"seats": [seat | {"seat": 3}]}, "seats.0.seat: This name is not known here."),
        ({"seats": [seat | {"side_bets": None}]}, "seats.0.side_bets: It cannot be null."),
    ]:
        assert dealer.post(START, json=body).json()["error"]["message"].startswith(said)


def test_what_a_table_gets_wrong_has_its_own_code_and_logs_nothing(casino, served):
    dealer = served.api("dealer")
    ok(dealer.get("/tables/main/next"))
    size = len(entries_of(casino.path))
    for body, expected in [
        ({"seats": [{"player": "p1", "ante": 5}]}, (422, "invalid_request")),
        ({"seats": [{"player": "p1", "ante": 5.0}]}, (422, "invalid_request")),
        ({"seats": [{"player": "p1", "ante": "5.001"}]}, (422, "bad_amount")),
        ({"seats": [{"player": "p1", "ante": "4.99"}]}, (422, "ante_outside_limits")),
        (
            {"seats": [{"player": "p1", "ante": "5", "side_bets": {"jackpot": "1"}}]},
            (422, "side_bet_not_offered"),
        ),
        (ONE_SEAT | {"clientseed": "x"}, (422, "invalid_request")),
        (ONE_SEAT | {"client_seed": "x"}, (422, "commitment_needed")),
        (ONE_SEAT | {"commitment": "0" * 64}, (409, "stale_commitment")),
        (ONE_SEAT | {"rules_hash": "0" * 64}, (409, "stale_rules")),
    ]:
        assert refusal(dealer.post(START, json=body)) == expected, body
    assert len(entries_of(casino.path)) == size
    ok(dealer.post(START, json=ONE_SEAT))
    assert refusal(dealer.post(START, json=ONE_SEAT)) == (409, "round_open")
    assert refusal(dealer.post("/rounds/main-1/decisions", json=BET | {"seat": 2})) == (409, "out_of_turn")
    assert refusal(dealer.post("/rounds/main-2/decisions", json=BET)) == (404, "no_such_round")
    assert refusal(dealer.get("/rounds/main-1/seats/2")) == (404, "no_such_seat")
    assert refusal(dealer.get("/rounds/main-1/seed")) == (409, "round_open")


def test_time_acts_with_no_request_to_prompt_it(casino, served):
    timed = rules_of("timeout: {seconds: 30, action: fold}")
    casino.approve_rules("main", timed)
    change = casino.approve_rules("main", "oasis", at=casino.clock.after(3600))
    ok(served.api("dealer").post(START, json=ONE_SEAT))
    casino.clock.advance(30)
    (decided,) = eventually(lambda: logged(casino, RoundDecided))
    assert (decided.action, decided.automatic) == ("fold", True)
    assert casino.floor.state.tables["main"].tenure.change != change
    casino.clock.advance(3570)
    eventually(lambda: casino.floor.state.tables["main"].tenure.change == change)
    assert not logged(casino, ShiftRevealed)
    casino.clock.advance(23 * 3600)
    eventually(lambda: logged(casino, ShiftRevealed))


def test_a_failed_commit_is_never_acknowledged_and_its_retry_is_done_once(casino, served, monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    dealer, nobody, body = served.api("dealer"), served.client(), ONE_SEAT | {"request_id": "a"}
    with monkeypatch.context() as patch:
        patch.setattr(Store, "commit", full)
        assert refusal(dealer.post(START, json=body)) == (503, "write_failed")
        eventually(lambda: nobody.get("/healthz").status_code == 503)
    assert not logged(casino, RoundStarted)
    eventually(lambda: nobody.get("/healthz").status_code == 200)
    assert ok(dealer.post(START, json=body))["round"] == "main-1"
    assert verify(casino.path).ok


def test_a_mucked_hand_stays_out_of_every_view_but_its_own(casino, served):
    casino.approve_rules("main", "showdown-five")
    dealer = served.api("dealer")
    ok(dealer.post(START, json={"seats": [{"player": f"p{n}", "ante": "5"} for n in (1, 2)]}))
    folded = ok(dealer.post("/rounds/main-1/decisions", json={"seat": 1, "action": "fold"}))
    assert folded["status"] == "settled" and len(folded["seats"][0]["cards"]) == 5
    seed = ok(dealer.get("/rounds/main-1/seed"))["seed"]
    for path in ("/rounds/main-1/view", "/rounds/main-1/seats/2"):
        reply = dealer.get(path)
        assert seed not in reply.text
        assert not set(re.findall(r'"(\w\w)"', reply.text)) & set(folded["seats"][0]["cards"])


@pytest.mark.parametrize("odd", ["\0", "a\nb", "\u202e😀", "'; --", " ", "9" * 5000], ids=range(6))
def test_odd_text_and_numbers_are_logged_as_they_are_or_refused(casino, served, odd):
    dealer, manager = served.api("dealer"), served.api("manager1")
    offer = ok(dealer.get("/tables/main/next"))
    replies = [
        dealer.post(START, json=ONE_SEAT | {"request_id": odd, "commitment": odd, "rules_hash": odd}),
        dealer.post(START, json={"seats": [{"player": "p1", "ante": odd}]}),
        dealer.post(START, json=ONE_SEAT | {"client_seed": odd, "commitment": offer["commitment"]}),
        manager.post("/rounds/main-1/void", json={"reason": odd}),
        dealer.post(START, json={"seats": [{"player": odd, "ante": "5"}]}),
        dealer.post("/rounds/main-2/decisions", json={"seat": 1, "action": "exchange", "places": [10**30]}),
        dealer.post(f"/rounds/main-{quote(odd)}/decisions", json=BET),
        dealer.get(f"/rounds/main-{quote(odd)}/view"),
        manager.post(
            f"/rounds/main-{quote(odd)}/adjustments", json={"seat": 1, "amount": "1", "reason": odd}
        ),
        manager.post(
            "/rounds/main-1/adjustments", json={"seat": 1, "amount": odd, "reason": "x", "origin": odd}
        ),
        manager.get("/tables/main/rules", params={"at": odd}),
    ]
    assert [reply.text for reply in replies if reply.is_server_error] == []
    assert all(
        it.client_seed in ("", odd) and it.seats[0].player in ("p1", odd)
        for it in logged(casino, RoundStarted)
    )
    assert verify(casino.path).ok


def test_a_failed_commit_is_not_acknowledged_when_the_line_about_it_fails_too(casino, monkeypatch):
    """As on a full disk. The second write shares the first one's commit, and so has only its job to go by."""

    def full(*_):
        raise OSError(28, "No space left on device")

    journal = casino.floor.journal
    sharing = journal.enqueue(lambda: "acknowledged")
    with monkeypatch.context() as failing, pytest.raises(OSError, match="No space"):
        failing.setattr(journal.store, "commit", full)
        failing.setattr(journal_module, "logger", full)
        journal.transact(lambda: None)
    assert isinstance(sharing.exception(0), OSError)
