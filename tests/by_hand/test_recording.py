"""Recording a round that was dealt by hand."""

from random import Random

import pytest
from msgspec.structs import replace

import housebook
from housebook import games
from housebook.audit.controls.history import History
from housebook.audit.log.entries import RoundSettled
from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify
from housebook.engine.errors import Refusal
from housebook.engine.round import DEALER, Move, Stake
from housebook.engine.rules import Limits, rules_hash, to_document
from housebook.games.table import game_of
from housebook.present.disputes.story import first_cards
from housebook.rules.differences import differences
from housebook.rules.finding import shipped
from housebook.rules.loader import load, load_text
from housebook.rules.writing import as_yaml
from support.by_hand import JACKPOT, by_hand, given, record, seat, told_everywhere
from support.casino import Casino, entries_of
from support.commands import one_json
from support.rule_files import rules_of

SHIPPED = [name for name in shipped("variant") if game_of(load(name).rules).settles_hands]


def refused(casino, *seats, **more):
    size = casino.floor.journal.store.size
    with pytest.raises(Refusal) as caught:
        record(casino, *seats, **more)
    assert casino.floor.journal.store.size == size
    return caught.value


def _play_at_random(casino, rules, random):
    offers = games.side_bets(rules)
    stakes = [
        Stake(
            f"p{n}",
            random.randint(rules.ante.min, rules.ante.max),
            {name: it.limits.min for name, it in offers.items()},
        )
        for n in range(random.randint(1, rules.seats))
    ]
    tables = casino.floor.tables
    view = tables.start("dealer", "seeded", stakes)
    while view.turn:
        action, _, count = random.choice(sorted(view.costs)).partition(":")
        places = tuple(sorted(random.sample(range(1, 6), int(count)))) if action == "exchange" else ()
        view = tables.decide(
            "dealer", view.round, Move(view.turn, action, places, False, 0 if places else int(count or 0))
        )
    return view.round


@pytest.mark.parametrize("name", SHIPPED)
def test_seeded_rounds_recorded_from_their_cards_pay_the_same(tmp_path, name):
    rules, random = load(name).rules, Random(name)
    with Casino(tmp_path) as casino:
        casino.approve_rules("seeded", rules)
        names = casino.floor.journal.transact(
            lambda: [_play_at_random(casino, rules, random) for _ in range(25)]
        )
        seeded = read(casino.path, lambda log: list(map(History(log).round, names)))
    (tmp_path / "by_hand").mkdir()
    text, rounds = rules.currency.text, []
    for round in seeded:
        result, seats = round.ended.result, []
        for at, stake in enumerate(round.started.seats, 1):
            moves = [it.move for it in round.decisions if it.seat == at]
            words = [f"exchange:{len(it.places)}" if it.places else it.word for it in moves]
            after = list(result.seats[at - 1].hand.cards) if any(it.places for it in moves) else None
            side_bets = {name: text(amount) for name, amount in stake.side_bets.items()}
            cards = list(first_cards(result, at))
            seats.append(
                seat(cards, words, stake.player, text(stake.ante), side_bets=side_bets, after_exchange=after)
            )
        rounds.append(given(*seats, dealer=list(first_cards(result, DEALER)), board=list(result.board)))
    with Casino(tmp_path / "by_hand") as casino:
        casino.approve_rules("main", by_hand(rules))
        assert casino.floor.recording.record_many("dealer", "main", rounds) == [
            f"main-{n}" for n in range(1, 26)
        ]

    def money(result):
        return [(it.outcome, it.net, it.wagers) for it in result.seats], result.meter

    recorded = [money(it.result) for it in entries_of(casino.path) if isinstance(it, RoundSettled)]
    assert recorded == [money(round.ended.result) for round in seeded]
    verdict = verify(casino.path)
    assert (verdict.ok, verdict.rounds, verdict.recorded_rounds, verdict.shifts) == (True, 25, 25, 0)
    told_everywhere(casino.path, "main-25")


def test_the_key_is_part_of_the_rules_and_others_keep_their_hash():
    plain = load("caribbean-stud").rules
    assert "dealt" not in to_document(plain)
    assert rules_hash(replace(rules_of("dealt: from_seed"), name=plain.name)) == rules_hash(
        replace(rules_of(""), name=plain.name)
    )
    for name in ("caribbean-stud", "casino-holdem"):
        rules = rules_of("dealt: by_hand", name)
        assert rules.by_hand and load_text(as_yaml(rules), "again.yaml").rules == rules
    (change,) = differences(plain, by_hand(plain))
    assert change.sentence == "The way of dealing changes from from_seed to by_hand."
    with pytest.raises(Refusal, match="dealt belongs to caribbean and banked games"):
        rules_of("dealt: by_hand", "showdown-five")


def test_a_seeded_table_takes_no_cards_and_a_table_dealt_by_hand_never_deals(casino):
    casino.approve_rules("seeded", "caribbean-stud")
    assert refused(casino, table="seeded").code == "wrong_dealing"
    for deal in (casino.start, lambda: casino.floor.tables.next_round("dealer", "main")):
        with pytest.raises(Refusal, match="is dealt by hand"):
            deal()
    casino.approve_rules("main", "caribbean-stud")
    assert refused(casino, dealt_at=casino.clock.after(-60)).code == "wrong_dealing"
    assert casino.play().status == "settled"


def test_the_reply_says_what_each_wager_is_due_and_a_retry_gets_it_again(casino):
    token = casino.floor.staff.create_token("admin", "dealer")[1]
    casino.close()
    with housebook.open_log(casino.path, token=token) as dealer:
        about = {"dealer": "3s 3h Kd 8c 2d", "number": 17, "croupier": "c7", "request_id": "one"}
        view = dealer.record_round("main", [seat(box=3)], **about)
        assert [(it["name"], it["net"]) for it in view["seats"][0]["wagers"]] == [
            ("ante", "10.00"),
            ("bet", "40.00"),
        ]
        assert (view["recorded"], view["by_hand"]["number"], view["seats"][0]["box"]) == (True, "17", 3)
        paid = dealer.record_paid("main-1", [{"seat": 1, "paid": "40.00"}], request_id="two")
        assert paid == dealer.view("main-1") and paid["seats"][0]["owed"] == "10.00"
        assert dealer.record_round("main", [seat(box=3)], **about) == view
        assert dealer.record_paid("main-1", [{"seat": 1, "paid": "40.00"}], request_id="two") == paid
    assert one_json("verify", "--db", casino.path)["recorded_rounds"] == 1
    told = one_json("replay", "--db", casino.path, "main-1")
    assert (told["verified"], told["recorded"], told["seed"], told["seats"][0]["owed"]) == (
        True,
        True,
        None,
        "10.00",
    )


@pytest.mark.parametrize(
    ("seats", "more", "code", "named"),
    [
        ([seat("3s Jh 4d 4c 9s")], {}, "card_repeated", "3s appears twice"),
        ([seat(), seat("Js 2h 5d 6c 7s", ["fold"])], {}, "card_repeated", "Js appears twice"),
        ([seat("JK Jh 4d 4c 9s")], {}, "too_many_jokers", "joker"),
        ([seat("Js Jh 4d 4c")], {}, "card_count", "Seat 1's hand has four cards"),
        ([seat("Js Jh 4d 4c 1x")], {}, "bad_card", "Seat 1: '1x'"),
        ([seat()], {"board": "As Ks Qs"}, "card_count", "The board"),
        ([seat(decisions=["raise:2"])], {}, "action_not_offered", "Seat 1 cannot raise:2"),
        ([seat(decisions=["bet:2"])], {}, "multiple_not_offered", "Seat 1 cannot bet:2"),
        ([seat(after_exchange="Js Jh 4d 4c As")], {}, "action_not_offered", "no exchange"),
        ([seat(decisions=[])], {}, "decision_missing", "seat 1"),
        ([seat(decisions=["bet", "fold"])], {}, "too_many_decisions", "fold"),
        ([seat(None)], {}, "cards_needed", "Seat 1's hand must be known"),
        ([seat()], {"dealer": None}, "cards_needed", "The dealer's hand must be known"),
        ([seat(None, ["fold"], side_bets=JACKPOT)], {}, "cards_needed", "jackpot"),
        ([seat(ante="101")], {}, "ante_outside_limits", "irregular"),
        ([seat(ante="0")], {"irregular": "Why"}, "bad_amount", "above zero"),
        ([seat(side_bets={"jackpot": "2"})], {"irregular": "Why"}, "side_bet_outside_limits", "jackpot"),
        ([seat(side_bets={"trips": "2"})], {}, "side_bet_not_offered", "trips"),
        ([seat(paid="4,0")], {}, "bad_amount", "Seat 1: '4,0'"),
        ([seat(box=2), seat(None, ["fold"], box=2)], {}, "bad_box", "box"),
        ([seat()] * 8, {}, "seat_count", "not 8"),
        ([seat()], {"dealt_at": "2026-03-11T12:01Z"}, "time_in_future", "12:01"),
        ([seat()], {"dealt_at": "2026-03-04T11:59Z"}, "too_late", "7 days"),
        ([seat()], {"dealt_at": "2026-03-10"}, "bad_time", "no time of day"),
        ([seat()], {"reason": "Why"}, "bad_reason", "misdeal"),
        ([seat()], {"misdeal": "other", "reason": "a\0"}, "bad_value", "NUL"),
        ([seat("3s")], {"misdeal": "wrong_count"}, "card_repeated", "3s"),
    ],
)
def test_bad_input_is_refused_by_name_and_nothing_is_written(shared_casino, seats, more, code, named):
    refusal = refused(shared_casino, *seats, **more)
    assert refusal.code == code and named in refusal.message, refusal.message


def test_cards_that_no_payout_needs_may_be_unknown_and_are_never_made_up(casino):
    view = record(
        casino, seat(None, ["fold"]), seat("As ?? ?? ?? ??", ["fold"], "p2"), dealer="?? ?? ?? ?? Kd"
    )
    assert (view["upcard"], view["dealer"]["category"], view["seats"][0]["net"]) == ("Kd", None, "-10.00")
    casino.approve_rules("oasis", by_hand("oasis"))
    discards_unseen = seat("Js Jh 4d ?? ??", ["exchange", "bet"], after_exchange="Js Jh 4d 4c 9s")
    record(casino, discards_unseen, seat(None, ["exchange:1", "fold"]), table="oasis")
    casino.approve_rules("holdem", by_hand("casino-holdem"))
    record(casino, seat("As Ad", ["fold"]), dealer=None, board="2c 3c 9h ?? ??", table="holdem")
    casino.close()
    for name in ("oasis-1", "holdem-1", "main-1"):
        page = told_everywhere(casino.path, name)
    assert "Not known" in page and "High card" not in page.partition("The rules of this round")[0]
    seats = one_json("replay", "--db", casino.path, "main-1")["seats"]
    assert [(it["final"][0], it["category"]) for it in seats] == [("??", None), ("As", None)]
    query = "SELECT card FROM cards WHERE round = 'main-1'"
    assert read(casino.path, lambda log: log.db.execute(query).fetchall()) == [("As",), ("Kd",)]
    assert verify(casino.path).ok


def test_a_late_round_is_judged_by_the_rules_and_the_status_of_when_it_was_dealt(casino):
    office, before = casino.floor.office, casino.clock.after(-60)
    old = casino.floor.state.tables["main"].tenure.rules
    casino.approve_rules("main", by_hand(bet_multiple=3))
    casino.clock.advance(60)
    office.set_status("manager1", "main", "suspended", "A check")
    casino.clock.advance(60)
    late = record(casino, dealt_at=before)
    assert (late["rules_hash"], late["seats"][0]["net"]) == (old, "50.00")
    assert record(casino, dealt_at=casino.clock.after(-90))["seats"][0]["net"] == "70.00"
    assert refused(casino).code == "table_suspended"
    assert record(casino, irregular="Not told in time")["by_hand"]["irregular"]["kinds"] == [
        "table_suspended"
    ]
    office.set_status("manager1", "main", "closed", "For good")
    assert refused(casino, irregular="Why").code == "table_closed"
    record(casino, dealt_at=before)
    casino.approve_rules("new", by_hand())
    assert refused(casino, table="new", dealt_at=before).code == "no_rules_then"
    assert record(casino, table="new", dealt_at=casino.clock.after(3))["by_hand"][
        "dealt_at"
    ] == casino.clock.after(0)
    casino.close()
    assert (
        verify(casino.path).ok
        and one_json("replay", "--db", casino.path, "main-1")["approval"]["change"] == "C1"
    )


def test_a_round_outside_the_limits_is_recorded_as_an_irregularity(casino):
    view = record(casino, seat(ante="150"), irregular="The pit boss let it stand")
    assert (view["seats"][0]["net"], view["by_hand"]["irregular"]["kinds"]) == (
        "750.00",
        ["ante_outside_limits"],
    )
    casino.approve_rules("wide", by_hand(ante=Limits(1, 10**10)))
    assert refused(casino, seat(ante="900000000000"), table="wide", irregular="Why").code == "bad_amount"
    casino.close()
    told_everywhere(casino.path, "main-1")
    assert verify(casino.path).ok


def test_a_tables_own_number_is_never_recorded_twice(casino):
    casino.approve_rules("main-2", by_hand())
    outcomes = casino.floor.recording.record_many("dealer", "main", [given(number=it) for it in (7, "7 ", 8)])
    assert [getattr(it, "code", it) for it in outcomes] == ["main-1", "number_recorded", "main-2"]
    casino.reopen()
    assert refused(casino, number="8").message == "Number 8 of main is already recorded, as main-2."
    assert record(casino, number=8, table="main-2")["round"] == "main-2-1"


def test_a_misdeal_returns_every_stake_and_keeps_the_cards_that_are_known(casino):
    six = seat("2c 5c 7c 9c Qc As", ["bet"], side_bets=JACKPOT)
    view = record(casino, six, seat(None, [], "p2"), dealer="Kd", misdeal="wrong_count")
    assert (view["status"], view["by_hand"]["misdeal"], view["prize"]) == ("void", "wrong_count", None)
    assert [(it["name"], it["stake"], it["net"]) for it in view["seats"][0]["wagers"]] == [
        ("ante", "10.00", "0.00"),
        ("bet", "20.00", "0.00"),
        ("jackpot", "1.00", "0.00"),
    ]
    record(casino, seat("3s 3s 4d 4c 9s"), misdeal="foul_deck", reason="Two threes of spades")
    casino.approve_rules("holdem", by_hand("casino-holdem"))
    record(casino, seat("As", []), dealer=None, board="2c", table="holdem", misdeal="exposed_card")
    assert not casino.floor.state.meters
    casino.close()
    for name in ("holdem-1", "main-2", "main-1"):
        page = told_everywhere(casino.path, name)
    assert "Misdeal: a wrong number of cards was dealt." in page and "ace of spades" in page
    assert (verify(casino.path).ok, verify(casino.path).voids) == (True, 3)
