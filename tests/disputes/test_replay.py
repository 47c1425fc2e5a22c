import json
import re

import pytest

from housebook.audit.disputes.replay import replay
from housebook.audit.log.reader import read
from housebook.engine.round import Move
from housebook.floor.floor import Floor
from housebook.present.disputes.steps import steps
from support.casino import Casino, Clock, signed_in
from support.commands import one_json, run, run_json
from support.forgery import documents, first, forging, tamper

CARD = re.compile(r"\b[2-9TJQKA][cdhs]\b")


def replayed(db, round_id, *options, status=0):
    return one_json("replay", "--db", db, round_id, *options, status=status)


def told(db, round_id, status=0):
    return run("replay", "--db", db, round_id, status=status).stdout


def underpay(db, round_id, units):
    with forging(db) as entries:
        first(entries, "round.settled", round=round_id)["result"]["seats"][0]["net"] -= units


def test_a_replay_gives_what_was_recorded_under_the_interfaces_keys(harbour):
    story, log = replayed(harbour, "main-41"), documents(harbour)
    started, ended = (first(log, kind, round="main-41") for kind in ("round.started", "round.settled"))
    assert (story["verified"], story["findings"], story["currency"]) == (True, [], "USD")
    assert [story[key] for key in ("time", "rules_hash", "commitment", "seed", "client_seed")] == [
        *(started[key] for key in ("time", "rules", "commitment")),
        ended["seed"],
        "",
    ]
    assert story["dealer"]["cards"] == ended["result"]["dealer"]["cards"]
    seat, recorded = story["seats"][0], ended["result"]["seats"][0]
    assert (seat["player"], seat["ante"], seat["decisions"]) == ("first-guest", "10.00", ["exchange", "bet"])
    assert seat["dealt"] == ended["result"]["deal"][0]["cards"] != seat["final"] == recorded["hand"]["cards"]
    assert (seat["category"], seat["outcome"]) == (recorded["hand"]["category"], recorded["outcome"])
    assert (seat["net"], seat["recorded"], seat["owed"]) == (f"{recorded['net'] / 100:.2f}", None, "0.00")
    assert [(wager["name"], wager["stake"]) for wager in seat["wagers"]] == [
        ("ante", "10.00"),
        ("bet", "20.00"),
        ("exchange", "20.00"),
    ]


def test_the_story_names_the_approval_and_each_decisions_local_time(harbour):
    story = told(harbour, "main-41")
    assert story.startswith("REPLAY of round main-41")
    assert "change C1, proposed by manager1 and approved by manager2: As agreed" in story
    assert "2026-03-03 05:00:00 CET  Seat 1 exchanges 2 cards" in story
    assert "2026-03-03 05:00:07 CET  Seat 2 bets." in story
    assert "gaming day 2026-03-02" in story
    assert "TEST LOG" not in story


def test_a_test_log_is_marked(seeded):
    assert "TEST LOG" in told(seeded, "main-1")
    assert replayed(seeded, "main-1")["mode"] == "test"


def test_rounds_come_in_the_order_asked_for_in_any_letter_case(seeded):
    assert [story["round"] for story in run_json("replay", "--db", seeded, "main-9", "MAIN-2")] == [
        "main-9",
        "main-2",
    ]
    assert "no round 'main-61'" in run("replay", "--db", seeded, "main-61", status=2).stderr


def test_the_steps_hold_the_table_after_each_entry(harbour):
    seat = replayed(harbour, "main-41")["seats"][0]
    deal, exchange, *_, settle = made = read(harbour, lambda log: steps(replay(log, "main-41")))
    assert [step.event for step in made] == ["deal", "exchange", "bet", "bet", "settle"]
    assert (list(deal.hands[0]), list(exchange.hands[0])) == (seat["dealt"], seat["final"])
    assert (
        f"gives up {seat['dealt'][0]} {seat['dealt'][2]} and draws {' '.join(seat['final'][3:])}"
        in exchange.text
    )
    assert deal.dealer == (None, None, None, None, settle.dealer[4])
    assert all(settle.dealer)


def test_a_showdown_says_why_one_seat_beat_another(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules("pot", "showdown-five")
        casino.start("pot")
        for seat in (1, 2):
            casino.floor.tables.decide("dealer", "pot-1", Move(seat, "call"))
    assert len(re.findall(r"Against seat \d, .*(decides|equal in rank)", told(casino.path, "pot-1"))) == 2


def test_a_timeout_is_told_as_one(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules()
        casino.start()
        casino.clock.advance(86_000)
        casino.floor.tick()
    assert "Seat 1 runs out of time, and by the rules folds. [house]" in told(casino.path, "main-1")


def test_an_open_round_shows_only_its_upcard(harbour):
    story = replayed(harbour, "main-43")
    assert (story["status"], story["verified"], story["seed"]) == ("open", False, None)
    for shown in (json.dumps(story), told(harbour, "main-43")):
        assert set(CARD.findall(shown.replace("As agreed", ""))) == {story["dealer"]["upcard"]}


def test_a_void_and_adjustments_stand_beside_the_original(harbour):
    void = replayed(harbour, "main-42")
    assert (void["verified"], void["void"]["by"]) == (True, "manager1")
    assert [(seat["outcome"], seat["net"]) for seat in void["seats"]] == [("void", "0.00")] * 2
    story = replayed(harbour, "main-41")
    assert [(it["id"], it["seat"], it["amount"], it["status"]) for it in story["adjustments"]] == [
        ("A1", 1, "5.00", "approved"),
        ("A2", 1, "100.00", "rejected"),
        ("A3", 2, "3.00", "pending"),
    ]
    assert [seat["adjusted"] for seat in story["seats"]] == ["5.00", "0.00"]
    assert "A1, seat 1, +5.00 USD, approved by manager1" in told(harbour, "main-41")


def test_typed_text_cannot_steer_the_terminal(harbour):
    story = told(harbour, "main-42")
    assert "\x1b" not in story
    assert "\\x1b[2J" in story
    assert "\\x1b[31m" in story


@pytest.mark.parametrize(
    ("round_id", "short", "owed", "sentence"),
    [
        ("main-3", 1200, "12.00", "The player is owed 12.00 USD."),
        ("main-3", -1200, "-12.00", "The player was overpaid by 12.00 USD."),
        ("main-41", 1200, "7.00", "The player is owed 7.00 USD, after approved adjustments."),
        ("main-41", 500, "0.00", "The player is owed nothing, after approved adjustments."),
    ],
)
def test_a_mispayment_shows_both_sides_and_what_is_owed(harbour, round_id, short, owed, sentence):
    due = replayed(harbour, round_id)["seats"][0]["net"]
    underpay(harbour, round_id, short)
    story = replayed(harbour, round_id, status=1)
    seat = story["seats"][0]
    assert (story["verified"], story["findings"][0]["code"]) == (False, "payout_mismatch")
    assert (seat["net"], seat["recorded"]["net"], seat["owed"]) == (
        due,
        f"{float(due) - short / 100:.2f}",
        owed,
    )
    assert (story["seats"][1]["recorded"], story["seats"][1]["owed"]) == (None, "0.00")
    assert sentence in told(harbour, round_id, status=1)


def test_a_forged_card_is_shown_beside_the_one_dealt(seeded):
    dealt = replayed(seeded, "main-2")["dealer"]["cards"]
    with forging(seeded) as entries:
        first(entries, "round.settled", round="main-2")["result"]["dealer"].update(
            cards=["Zz"] * 5, strength=-1
        )
    dealer = replayed(seeded, "main-2", status=1)["dealer"]
    assert (dealer["cards"], dealer["recorded"]["cards"]) == (dealt, ["Zz"] * 5)
    assert "The record has: Zz Zz" in told(seeded, "main-2", status=1)


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("round.settled", {"seed": "00" * 32}),
        ("round.decided", {"seat": 5}),
        ("round.decided", {"action": "exchange", "places": [9]}),
        ("round.started", {"seats": []}),
        ("round.started", {"seats": [{"ante": 1, "player": "p1"}]}),
    ],
)
def test_no_debt_is_stated_from_doubtful_inputs(seeded, kind, change):
    with forging(seeded) as entries:
        first(entries, kind, round="main-2").update(change)
    story = replayed(seeded, "main-2", status=1)
    assert not story["verified"]
    assert {seat["owed"] for seat in story["seats"]} <= {None}
    assert "NOT VERIFIED" in told(seeded, "main-2", status=1)


def test_an_edit_without_the_key_is_found_even_if_it_replays(seeded):
    tamper(seeded, "UPDATE entries SET entry = replace(entry, '\"p1\"', '\"p9\"') WHERE subject = 'main-2'")
    assert replayed(seeded, "main-2", status=1)["findings"][0]["code"] == "not_signed"
    assert replayed(seeded, "main-3")["verified"]


def test_adjustments_follow_their_round_across_a_rollover(harbour):
    later, (user, env) = harbour.with_name("later.db"), signed_in("admin")
    with Floor(harbour, clock=Clock("2026-03-03T04:00:30.000Z")) as floor:
        floor.tables.void("manager1", "main-43", "Closing")
        floor.office.adjust("auditor", "main-1", 1, "2", "Pending at the rollover")
    run("rollover", "--db", harbour, "--to", later, *user, env=env)
    with Floor(later) as floor:
        floor.tables.start("dealer", "main", read(harbour, lambda log: replay(log, "main-1").started.seats))
        floor.office.approve("manager1", "A4")
        floor.office.adjust(
            "auditor", "main-1", 1, "9", "Late", read(harbour, lambda log: log.created.origin)
        )
        floor.office.approve("manager1", "A5")
    assert "--later" in run("replay", "--db", harbour, "main-1").stderr
    assert run("replay", "--db", harbour, "main-1", "--later", later).stderr == ""
    assert replayed(harbour, "main-1", "--later", later)["seats"][0]["adjusted"] == "11.00"
    assert replayed(later, "main-1")["adjustments"] == []  # another round of the same name
    assert "does not follow" in run("replay", "--db", later, "main-1", "--later", harbour, status=2).stderr
