"""Banked rounds over HTTP and from Python: streets, timeouts, voids and restarts."""

import json
import re

import pytest

import housebook
from housebook.audit.verification.verify import verify
from support.casino import played
from support.forgery import documents
from support.rule_files import rules_of
from support.service import ok, refusal

START = "/tables/main/rounds"
TWO_SEATS = [{"player": "p1", "ante": "10", "side_bets": {"trips": "1"}}, {"player": "p2", "ante": "5"}]


def cards_in(value):
    return set(re.findall(r'"([2-9TJQKA][cdhs])"', json.dumps(value)))


def test_the_board_turns_street_by_street_and_nothing_else_is_given_away(casino, served):
    casino.approve_rules("main", "ultimate-texas-holdem")
    dealer = served.api("dealer")
    view = ok(dealer.post(START, json={"seats": TWO_SEATS}))
    steps = [
        (1, ["raise", "check"], [3, 4], 0, {"action": "raise", "multiple": 4}),
        (2, ["raise", "check"], [3, 4], 0, {"action": "check"}),
        (2, ["raise", "check"], [2], 3, {"action": "check"}),
        (2, ["raise", "fold"], [1], 5, {"action": "fold"}),
    ]
    for seat, options, multiples, face_up, decision in steps:
        view = ok(dealer.get(f"/rounds/main-1/seats/{seat}"))
        assert (view["turn"], view["options"], view["multiples"]) == (seat, options, multiples)
        assert (len(view["board"]), len(cards_in(view))) == (face_up, face_up + 2)
        assert cards_in(documents(casino.path)) == set()
        view = ok(dealer.post("/rounds/main-1/decisions", json={"seat": seat, **decision}))
    table = ok(dealer.get("/rounds/main-1/view"))
    assert [seat["decisions"] for seat in table["seats"]] == [["raise:4"], ["check", "check", "fold"]]
    assert (table["seats"][1]["cards"], table["seats"][1]["net"], table["multiples"]) == (None, "-10.00", [])
    assert len(cards_in(table)) == 9
    assert verify(casino.path).ok


@pytest.mark.parametrize(
    ("decision", "code"),
    [
        ({"seat": 1, "action": "raise"}, "multiple_not_offered"),
        ({"seat": 1, "action": "raise", "multiple": 2}, "multiple_not_offered"),
        ({"seat": 1, "action": "check", "multiple": 3}, "multiple_not_offered"),
        ({"seat": 1, "action": "fold"}, "action_not_offered"),
        ({"seat": 1, "action": "bet"}, "action_not_offered"),
        ({"seat": 1, "action": "exchange", "places": [1]}, "action_not_offered"),
        ({"seat": 1, "action": "check", "places": [1]}, "bad_places"),
        ({"seat": 2, "action": "check"}, "out_of_turn"),
    ],
)
def test_an_illegal_decision_is_refused_by_name_and_changes_nothing(casino, served, decision, code):
    casino.approve_rules("main", "ultimate-texas-holdem")
    dealer = served.api("dealer")
    view, entries = ok(dealer.post(START, json={"seats": TWO_SEATS})), documents(casino.path)
    status, refused = refusal(dealer.post("/rounds/main-1/decisions", json=decision))
    assert (status < 500, refused) == (True, code)
    assert (ok(dealer.get("/rounds/main-1/view")), documents(casino.path)) == (view, entries)


@pytest.mark.parametrize(
    ("name", "decisions", "net"),
    [("ultimate-texas-holdem", ("check", "check", "fold"), -1000), ("let-it-ride", ("withdraw",) * 2, None)],
)
def test_a_timeout_takes_the_streets_other_choice(casino, name, decisions, net):
    casino.approve_rules("main", name)
    round = casino.start()
    for _ in decisions:
        casino.clock.advance(60)
        casino.floor.tick()
    (seat,) = casino.floor.tables.view("dealer", round).seats
    assert (seat.decisions, sum(wager.stake for wager in seat.wagers)) == (decisions, 1000 if net else 500)
    assert net in (None, seat.net)
    assert verify(casino.path).ok


def test_a_decision_that_a_timeout_overtook_is_not_taken_for_the_next_street(casino, served):
    casino.approve_rules("main", "let-it-ride")
    dealer = served.api("dealer")
    late = {
        "seat": 1,
        "action": "ride",
        "street": ok(dealer.post(START, json={"seats": TWO_SEATS[1:]}))["street"],
    }
    casino.clock.advance(60)
    assert ok(dealer.get("/rounds/main-1/view"))["street"] == 2
    assert refusal(dealer.post("/rounds/main-1/decisions", json=late)) == (409, "stale_street")
    view = ok(dealer.post("/rounds/main-1/decisions", json=late | {"street": 2}))
    assert (view["seats"][0]["decisions"], view["street"]) == (["withdraw", "ride"], None)


def test_a_round_goes_on_after_a_restart_and_a_void_shows_no_more_than_was_seen(tmp_path):
    path = played(tmp_path / "t.db", "mississippi-stud", 1)
    with housebook.open_log(path) as dealer:
        round = dealer.start_round("main", [{"player": "p", "ante": "5"}], request_id="s")["round"]
        first = dealer.decide(round, 1, "raise", multiple=3, request_id="d")
    with housebook.open_log(path) as dealer:
        again = dealer.decide(round, 1, "raise", multiple=3, request_id="d")
        assert again | {"deadline": None} == first | {"deadline": None}
        with pytest.raises(housebook.Refusal) as conflict:
            dealer.decide(round, 1, "raise", multiple=2, request_id="d")
        assert conflict.value.code == "request_conflict"
        dealer._backend.floor.tables.void("tester", round, "It hung")
        voided = dealer.view(round, 1)
    assert (len(voided["board"]), cards_in(voided)) == (1, cards_in(first))
    (seat,) = voided["seats"]
    assert [(wager["stake"], wager["net"]) for wager in seat["wagers"]] == [
        ("5.00", "0.00"),
        ("15.00", "0.00"),
    ]
    assert seat["category"] == first["seats"][0]["category"]
    assert housebook.verify(path)["ok"]


def test_a_game_with_no_decisions_settles_at_its_start(casino, served):
    casino.approve_rules("main", rules_of("streets: []", "let-it-ride"))
    start = {"seats": TWO_SEATS[1:], "request_id": "once"}
    view = ok(served.api("dealer").post(START, json=start))
    assert (view["status"], view["turn"], len(view["board"])) == ("settled", None, 2)
    assert ok(served.api("dealer").post(START, json=start)) == view
    assert ok(served.api("dealer").post(START, json={"seats": TWO_SEATS[1:]}))["round"] == "main-2"
    assert verify(casino.path).ok
    assert housebook.replay(casino.path, "main-1")["seats"][0]["net"] == view["seats"][0]["net"]
