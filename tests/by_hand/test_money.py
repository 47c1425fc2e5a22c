"""What was really paid, prizes that wait, and corrections: in the state, the replay and the feed."""

from decimal import Decimal
from random import Random

import pytest

from housebook.audit.verification.verify import verify, verify_logs
from housebook.engine.errors import Refusal
from housebook.floor.live_rollover import roll_over_live
from housebook.floor.rollover import rollover
from housebook.present.games.views import view_json
from support.by_hand import FLUSH, JACKPOT, ROYAL, correct, mispayments, pay, record, seat, told_everywhere
from support.commands import one_json, run
from support.forgery import codes, first, forging, tamper
from support.wallets import feed_of

TRIPS = "Js Jh Jd 4c 9s"  # which wins 70.00 where two pair wins 50.00


def fed(casino):
    """The feed so far: each movement's round, kind and amount."""
    items = feed_of(casino.path)["items"]
    assert all(it["recorded"] and it["player"] for it in items) and len({it["id"] for it in items}) == len(
        items
    )
    return [(it["round"], it["kind"], it["amount"]) for it in items]


def total(casino, round_id="main-1"):
    return sum(Decimal(amount) for name, _, amount in fed(casino) if name == round_id)


def account(casino, round_id="main-1"):
    (found,) = view_json(casino.floor.tables.view("dealer", round_id))["seats"]
    return tuple(found[key] for key in ("due", "held", "paid", "owed"))


def adjust(casino, amount, round_id="main-1", origin=None):
    office = casino.floor.office
    office.approve(
        "manager2", office.adjust("auditor", round_id, 1, amount, "To settle it", origin).proposal.change
    )


def meter(casino):
    return casino.floor.state.meters["main/USD"].amount


def code_of(act):
    with pytest.raises(Refusal) as caught:
        act()
    return caught.value.code


def test_a_mispayment_is_no_damage_and_shows_until_adjustments_settle_it(casino):
    record(casino, seat(paid="40.00"))
    record(casino, seat(paid="50"))
    assert mispayments(casino) == [("main-1", 1, "p1", "10.00")] and total(casino) == 40
    assert "The player is owed 10.00" in told_everywhere(casino.path, "main-1")
    assert "The player is owed 10.00 USD." in run("replay", "--db", casino.path, "main-1").stdout
    adjust(casino, "4")
    casino.reopen()
    assert mispayments(casino) == [("main-1", 1, "p1", "6.00")]
    adjust(casino, "6")
    assert mispayments(casino) == [] and total(casino) == 50 and verify(casino.path).ok
    assert "The player is owed nothing." in told_everywhere(casino.path, "main-1")
    (told,) = one_json("replay", "--db", casino.path, "main-1")["seats"]
    assert (told["net"], told["paid"], told["owed"], told["net_after_adjustments"]) == (
        "50.00",
        "40.00",
        "0.00",
        "50.00",
    )


def test_what_was_paid_may_follow_once_and_the_feed_makes_up_the_difference(casino):
    record(casino)
    assert account(casino) == ("50.00", "0.00", None, "0.00") and total(casino) == 50
    pay(casino, "main-1", "70")
    assert fed(casino)[-1] == ("main-1", "payout", "20.00") and mispayments(casino) == [
        ("main-1", 1, "p1", "-20.00")
    ]
    assert code_of(lambda: pay(casino, "main-1", "50")) == "already_paid"
    assert code_of(lambda: pay(casino, "main-1", "50", seat=2)) == "no_such_seat"
    assert code_of(lambda: pay(casino, "main-2", "50")) == "no_such_round"
    casino.approve_rules("seeded")
    assert code_of(lambda: pay(casino, casino.play(1, "seeded").round, "5")) == "wrong_dealing"


def test_a_prize_comes_off_the_meter_in_its_turn_and_is_paid_only_once_approved(casino):
    view = record(casino, seat(ROYAL, side_bets=JACKPOT))
    assert view["prize"] == {"id": "A1", "status": "waiting"} and meter(casino) == 1_000_000
    assert account(casino) == ("2009.00", "10000.70", None, "0.00") and total(casino) == 2009
    assert "waits for a manager" in told_everywhere(casino.path, "main-1")
    office = casino.floor.office
    assert code_of(lambda: office.cancel("manager1", "A1")) == "prize_waiting"
    assert code_of(lambda: office.approve("dealer", "A1")) == "wrong_role"
    assert code_of(lambda: correct(casino, "main-1", dealer="3s 3h Kd 8c 4d")) == "prize_waiting"
    assert "Seat 1's hand: Th Jh Qh Kh Ah" in run("change", "show", "A1", "--db", casino.path).stdout
    office.approve("manager1", "A1")
    assert account(casino) == ("12009.70", "0.00", None, "0.00") and total(casino) == Decimal("12009.70")
    told_everywhere(casino.path, "main-1")
    assert verify(casino.path).ok


def test_a_prize_that_the_table_paid_too_early_is_a_mispayment_and_is_not_paid_twice(casino):
    record(casino, seat(FLUSH, side_bets=JACKPOT, paid="159"))
    assert mispayments(casino) == [("main-1", 1, "p1", "-50.00")]
    casino.floor.office.approve("manager1", "A1")
    assert mispayments(casino) == [] and total(casino) == 159 and verify(casino.path).ok


def test_a_rejected_prize_goes_back_on_the_meter_with_what_was_played_since(casino):
    record(casino, seat(side_bets=JACKPOT))
    record(casino, seat(ROYAL, side_bets=JACKPOT))
    record(casino, seat(side_bets=JACKPOT))
    casino.floor.office.reject("manager1", "A1", "The video shows a nine")
    assert meter(casino) == 1_000_000 + 3 * 70 and total(casino, "main-2") == 2009
    assert "did not approve the jackpot prize" in told_everywhere(casino.path, "main-2")
    casino.floor.office.approve(
        "manager1", correct(casino, "main-2", seats=[{"seat": 1, "cards": "9h Jh Qh Kh Ah"}])
    )
    # It was a flush, which has a prize of its own.
    assert meter(casino) == 1_000_210 - 5000 and account(casino, "main-2") == (
        "159.00",
        "0.00",
        None,
        "-1850.00",
    )
    assert verify(casino.path).ok


def test_a_misread_card_is_corrected_under_four_eyes_and_the_first_entry_stays(casino):
    record(casino, seat(paid="50"))
    office, right = casino.floor.office, {"seats": [{"seat": 1, "cards": TRIPS}]}
    change = correct(casino, "main-1", "manager1", **right)
    assert code_of(lambda: office.approve("manager1", change)) == "own_proposal"
    assert code_of(lambda: correct(casino, "main-1", **right)) == "correction_waiting"
    assert account(casino) == ("50.00", "0.00", "50.00", "0.00")
    office.approve("manager2", change)
    assert account(casino) == ("70.00", "0.00", "50.00", "20.00") and total(casino) == 50
    assert mispayments(casino) == [("main-1", 1, "p1", "20.00")]
    page = told_everywhere(casino.path, "main-1")
    assert (
        "A misread card was corrected" in page and "Three of a kind (jacks)" in page and "video" not in page
    )
    assert "from Js Jh 4d 4c 9s to Js Jh Jd 4c 9s" in run("replay", "--db", casino.path, "main-1").stdout
    for cards, code in (
        (right, "no_change"),
        ({}, "bad_value"),
        ({"dealer": "Js 3h Kd 8c 2d"}, "card_repeated"),
        ({"dealer": "3h Kd"}, "card_count"),
        ({"board": "As"}, "card_count"),
        ({"seats": [{"seat": 2, "cards": ROYAL}]}, "no_such_seat"),
        ({"seats": [{"seat": 1, "cards": "Js Jh ?? 4c 9s"}]}, "cards_needed"),
    ):
        assert code_of(lambda cards=cards: correct(casino, "main-1", **cards)) == code
    record(casino, misdeal="other")
    assert code_of(lambda: correct(casino, "main-2", **right)) == "round_void" and verify(casino.path).ok


def test_the_state_the_replay_and_the_feed_agree_in_any_order_of_events(casino):
    random, office, hands = Random(19), casino.floor.office, [FLUSH, ROYAL, TRIPS, "Js Jh 4d 4c 9s"]
    for number in range(1, 25):
        name = record(casino, seat(random.choice(hands), side_bets=JACKPOT))["round"]
        adjusted = 0
        for act in random.choices(range(5), k=6):
            casino.clock.advance(random.choice((0, 1)))
            waiting = [it for it in casino.floor.state.changes if random.random() < 0.8]
            try:
                if act == 0:
                    pay(casino, name, random.choice(("49", "69", "159")))
                elif act == 1:
                    correct(casino, name, seats=[{"seat": 1, "cards": random.choice(hands)}])
                elif act == 2:
                    amount = random.choice((account(casino, name)[3], "20"))
                    adjust(casino, amount, name)
                    adjusted += Decimal(amount)
                elif waiting:
                    (office.approve if act == 3 else office.reject)("manager1", waiting[-1])
            except Refusal as refusal:
                assert refusal.code not in ("replay_differs", "payout_mismatch", "meter_mismatch")
        assert name == f"main-{number}"
    owed = {name: amount for name, _, _, amount in mispayments(casino)}
    assert 3 < len(owed) < 24 and verify(casino.path).ok
    feed = fed(casino)
    for name in (f"main-{number}" for number in range(1, 25)):
        (told,) = one_json("replay", "--db", casino.path, name)["seats"]
        assert told["owed"] == owed.get(name, "0.00")
        assert sum(Decimal(it[2]) for it in feed if it[0] == name) == Decimal(told["net_after_adjustments"])


@pytest.mark.parametrize("live", [False, True])
def test_all_that_is_pending_survives_a_rollover(casino, live):
    record(casino, seat(paid="40"), number=1)
    record(casino, seat(FLUSH, side_bets=JACKPOT))
    record(casino)
    record(casino)
    correct(casino, "main-3", seats=[{"seat": 1, "cards": TRIPS}])
    old, origin, earlier = casino.path, casino.floor.journal.keys.origin, casino.clock.after(-60)
    casino.clock.advance(60)
    casino.path = old.with_name("next.db")
    if live:
        roll_over_live(casino.floor, "admin", casino.path)
    else:
        casino.close()
        rollover(old, casino.path, sign_in=lambda *_: "admin", recover=None, clock=casino.clock)
        casino.reopen()
    assert mispayments(casino) == [("main-1", 1, "p1", "10.00")]
    assert code_of(lambda: record(casino, number=1, dealt_at=earlier)) == "number_recorded"
    adjust(casino, "10", origin=origin)
    for change in ("A1", "A2"):
        casino.floor.office.approve("manager1", change)
    assert mispayments(casino) == [("main-3", 1, "p1", "20.00")]
    assert [total(casino, f"main-{n}") for n in (1, 2, 3)] == [50, 159, 50]
    if live:
        assert pay(casino, "main-3", "70", request_id="late")["seats"][0]["owed"] == "0.00"
        assert pay(casino, "main-3", "70", request_id="late") and mispayments(casino) == []
        assert code_of(lambda: pay(casino, "main-3", "70")) == "already_paid"
    late = record(casino, number=2, dealt_at=earlier)["round"]
    casino.close()
    told_everywhere(casino.path, late)
    assert [(it.ok, it.warnings) for it in verify_logs([old, casino.path])] == [(True, [])] * 2
    if live:
        with forging(casino.path) as entries:
            first(entries, "round.paid")["seats"][0]["amount"] = 1
        assert [it.code for it in verify_logs([old, casino.path])[1].findings] == ["payout_mismatch"]


def test_a_payment_for_a_round_of_an_earlier_log_must_name_that_log(casino):
    record(casino)
    casino.path = casino.path.with_name("next.db")
    roll_over_live(casino.floor, "admin", casino.path)
    pay(casino, "main-1", "70")
    casino.close()
    with forging(casino.path) as entries:
        del first(entries, "round.paid")["origin"]
    assert "no_such_round" in {finding.code for finding in verify(casino.path).findings}
    assert code_of(casino.reopen) == "no_such_round"


def test_an_adjustment_made_ahead_of_its_correction_still_counts_after_a_rollover(casino):
    record(casino, seat(paid="50"))
    adjust(casino, "20")
    for name in "second.db", "third.db":
        casino.path = casino.path.with_name(name)
        roll_over_live(casino.floor, "admin", casino.path)
    casino.floor.office.approve("manager1", correct(casino, "main-1", seats=[{"seat": 1, "cards": TRIPS}]))
    assert account(casino) == ("70.00", "0.00", "50.00", "0.00") and total(casino) == 70
    assert mispayments(casino) == []


def _win_more(entries):
    (settled,) = first(entries, "round.settled")["result"]["seats"]
    settled["net"] += 100
    settled["wagers"][1]["net"] += 100


def _drop(kind):
    return lambda entries: entries.remove(first(entries, kind))


def _number_again(entries):
    first(entries, "round.started", round="main-2")["by_hand"]["number"] = "1"


def _pay_twice(entries):
    entries.append(dict(first(entries, "round.paid")))


def _hide_the_breach(entries):
    del first(entries, "round.started", round="main-2")["by_hand"]["irregular"]


@pytest.mark.parametrize(
    ("forge", "code"),
    [
        (_win_more, "payout_mismatch"),
        (_drop("prize.proposed"), "prize_not_held"),
        (_drop("round.settled"), "round_not_settled"),
        (_number_again, "number_recorded"),
        (_pay_twice, "already_paid"),
        (_hide_the_breach, "ante_outside_limits"),
    ],
)
def test_a_forger_with_the_key_is_caught(casino, forge, code):
    record(casino, number=1)
    pay(casino, "main-1", "40")
    record(casino, seat(FLUSH, ante="200", side_bets=JACKPOT), number=2, irregular="Let stand")
    record(casino)
    casino.close()
    with forging(casino.path, renumber=True) as entries:
        forge(entries)
    assert code in codes(casino.path)


@pytest.mark.parametrize("with_other_rules", [False, True])
def test_a_seeded_tables_round_cannot_pass_for_one_dealt_by_hand(casino, with_other_rules):
    casino.approve_rules("seeded", "caribbean-stud-progressive")
    casino.play(1, "seeded")
    by_hand = casino.floor.state.tables["main"].tenure.rules
    casino.close()
    with forging(casino.path) as entries:
        started = first(entries, "round.started")
        del started["commitment"], started["shift"], first(entries, "round.settled")["seed"]
        started |= {"by_hand": {"dealt_at": started["time"]}} | (
            {"rules": by_hand} if with_other_rules else {}
        )
        for entry in entries:
            entry["v"] = 2 if entry["kind"].startswith("round.") else entry["v"]
    assert codes(casino.path) == {"wrong_dealing"}
    assert not one_json("replay", "--db", casino.path, "seeded-1", status=1)["verified"]


def test_a_payment_that_is_hidden_from_look_ups_still_shows(casino):
    record(casino)
    pay(casino, "main-1", "40")
    casino.close()
    tamper(casino.path, "UPDATE entries SET subject = NULL WHERE kind = 'round.paid'")
    assert one_json("replay", "--db", casino.path, "main-1")["seats"][0]["owed"] == "10.00"
