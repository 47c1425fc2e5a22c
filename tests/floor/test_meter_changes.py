"""A jackpot meter is opened, corrected or moved only under four eyes, and every unit stays accounted for."""

from decimal import Decimal
from unittest.mock import patch

import pytest

from housebook.audit.controls import meters, snapshots
from housebook.audit.controls.history import History
from housebook.audit.log.reader import read
from housebook.engine.errors import Refusal
from housebook.engine.round import Meter
from housebook.floor.meter_requests import MeterRequest
from housebook.floor.rollover import rollover
from housebook.reports.cautions import cautions
from support.casino import PASSWORD, Casino, entries_of, signed_in
from support.commands import one_json, run
from support.compliance import answer, told
from support.forgery import codes, first, forging
from support.reports import JACKPOT, report, rows
from support.rule_files import rules_of
from support.service import Served, ok, refusal

# Common hands win, so that a few rounds are enough for prizes, envy and a reserve that is paid out.
WHOLE = "royal_flush straight_flush four_of_a_kind full_house flush straight three_of_a_kind two_pair"
LIVELY = (
    f"prizes: {{{', '.join(f'{hand}: 100%' for hand in WHOLE.split())}, pair: 2 for 1}}, envy: {{pair: 3}}"
)
# No hand that a test will be dealt wins.
QUIET = "prizes: {straight_flush: none, four_of_a_kind: none, full_house: none, flush: none}"


def jackpot(meter="main", terms=QUIET):
    shares = "contribution: 33.3333%, reserve: 7.7777%"
    return rules_of(
        f"side_bets: {{jackpot: {{meter: {meter}, {shares}, {terms}}}}}", "caribbean-stud-progressive"
    )


@pytest.fixture
def casino(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules("main", jackpot())
        yield casino


def propose(casino, *asked, by="manager1", **more):
    return casino.floor.office.change_meter(by, MeterRequest(*asked, **more), "Agreed").proposal.change


def change(casino, *asked, **more):
    return casino.floor.office.approve("manager2", propose(casino, *asked, **more))


def meter(casino, name="main"):
    return casino.floor.state.meters.get(f"{name}/USD")


def refused(code, act, *args, **more):
    with pytest.raises(Refusal) as raised:
        act(*args, **more)
    assert raised.value.code == code, raised.value.message


def warnings(casino, name):
    def look(log):
        history = History(log)
        return " | ".join(cautions(history, history.change(name)).warnings)

    return read(casino.path, look)


def test_an_opening_balance_needs_a_second_manager_and_takes_the_place_of_the_seed(casino):
    office, name = casino.floor.office, propose(casino, "open", "main", "20000", "500")
    refused("own_proposal", office.approve, "manager1", name)
    refused("wrong_role", office.approve, "auditor", name)
    refused("wrong_role", propose, casino, "open", "main", "1", by="dealer")
    assert meter(casino) is None
    assert office.approve("manager2", name).status == "approved"
    casino.play(seats=3, side_bets=JACKPOT)
    assert meter(casino) == Meter(2_000_099, 999_900, 50_023, 333_100)
    assert entries_of(casino.path)[-1].result.meter.house == 0
    assert codes(casino.path) == set()


def test_an_opening_balance_that_a_first_bet_overtook_is_refused(casino):
    name = propose(casino, "open", "main", "20000")
    casino.play(side_bets=JACKPOT)
    assert "already has a balance, of 10000.33 USD" in warnings(casino, name)
    refused("meter_in_use", casino.floor.office.approve, "manager2", name)
    assert casino.floor.office.cancel("manager1", name).status == "cancelled"


def test_a_correction_keeps_what_was_staked_while_it_waited(casino):
    change(casino, "open", "main", "20000")
    name = propose(casino, "correct", "main", "-100", "5", by="auditor")
    casino.play(3, side_bets=JACKPOT)
    casino.floor.office.approve("manager2", name)
    assert meter(casino) == Meter(1_990_099, 999_900, 523, 333_100)


def test_a_meter_rises_under_an_open_bet_and_is_never_lowered_under_one(casino):
    change(casino, "open", "main", "20000")
    round_id = casino.start(side_bets=JACKPOT)
    lowering = [propose(casino, "correct", "main", "-1"), propose(casino, "move", "main", to="grand")]
    for name in lowering:
        refused("meter_in_play", casino.floor.office.approve, "manager2", name)
        assert round_id in warnings(casino, name)
    change(casino, "correct", "main", "50")
    casino.reopen()
    casino.finish(round_id)
    assert meter(casino).amount == 2_005_033
    casino.start()  # with no jackpot bet
    for name in lowering:
        casino.floor.office.approve("manager2", name)
    assert (meter(casino), meter(casino, "grand").amount) == (None, 2_004_933)
    assert codes(casino.path) == set()


def test_a_first_balance_below_the_reset_lowers_what_an_open_bet_was_shown(casino):
    casino.start(side_bets=JACKPOT)
    refused("meter_in_play", change, casino, "open", "main", "9999")
    change(casino, "open", "main", "10001")


def test_a_move_loses_no_fraction_and_the_emptied_meter_is_seeded_again(casino):
    casino.approve_rules("high", jackpot("high"))
    casino.play(2, side_bets=JACKPOT)
    casino.play(2, "high", side_bets=JACKPOT)
    change(casino, "move", "high", "100", to="main")
    assert (meter(casino).amount, meter(casino, "high").amount) == (1_010_066, 990_066)
    change(casino, "move", "high", to="main")
    assert (meter(casino), meter(casino, "high")) == (Meter(2_000_133, 333_200, 31, 110_800), None)
    casino.play(1, "high", side_bets=JACKPOT)
    assert meter(casino, "high").amount == 1_000_033
    assert codes(casino.path) == set()


@pytest.mark.parametrize(
    ("asked", "code"),
    [
        (("open", "main", "5"), "meter_in_use"),
        (("open", "new", "5"), "currency_needed"),
        (("open", "new", "5", None, None, "XYZ"), "bad_value"),
        (("open", "new", "5.5", None, None, "JPY"), "bad_amount"),
        (("open", "new", "0", "5", None, "USD"), "bad_amount"),
        (("open", "new", "5", "-1", None, "USD"), "bad_amount"),
        (("open", "New meter", "5"), "bad_meter_name"),
        (("correct", "main"), "bad_amount"),
        (("correct", "main", "0"), "bad_amount"),
        (("correct", "main", "1,000"), "bad_amount"),
        (("correct", "main", "-200.01"), "meter_below_zero"),
        (("correct", "main", None, "-0.01"), "meter_below_zero"),
        (("correct", "main", "5", None, None, "EUR"), "no_such_meter"),
        (("correct", "main", "5", None, "other"), "bad_meter_change"),
        (("move", "main"), "bad_meter_change"),
        (("move", "main", None, None, "main"), "bad_meter_change"),
        (("move", "main", "-5", None, "other"), "bad_amount"),
        (("move", "main", "200.01", None, "other"), "meter_below_zero"),
    ],
)
def test_a_change_that_cannot_be_made_is_refused_and_nothing_is_written(casino, asked, code):
    change(casino, "open", "main", "200")
    before = entries_of(casino.path)
    refused(code, propose, casino, *asked)
    assert entries_of(casino.path) == before


def test_a_change_leaves_room_for_the_open_rounds(casino):
    change(casino, "open", "main", "20000")
    name = propose(casino, "correct", "main", "100")
    casino.start(side_bets=JACKPOT)
    with patch.object(meters, "MAX_METER_UNITS", 2_010_000):
        refused("meter_full", casino.floor.office.approve, "manager2", name)


def test_the_approver_is_warned_of_each_likely_slip(casino):
    assert warnings(casino, propose(casino, "open", "main", "20000")) == ""
    assert "repeats A1 (pending)" in warnings(casino, propose(casino, "open", "main", "20000"))
    casino.floor.office.approve("manager2", "A1")
    assert warnings(casino, waiting := propose(casino, "correct", "main", "7")) == ""
    assert "more than doubles" in warnings(casino, propose(casino, "correct", "main", "20500"))
    said = warnings(casino, propose(casino, "correct", "main", "-10001"))
    assert "below its reset of 10000.00 USD" in said
    assert "takes 10001.00 USD out" in said
    said = warnings(casino, propose(casino, "move", "main", to="mian"))
    assert "no table plays for the meter mian" in said
    assert "will seed it again" in said
    change(casino, "correct", "main", "-1")
    assert "has fallen since" in warnings(casino, waiting)


def test_changes_hold_across_snapshots_and_a_rollover(tmp_path):
    with patch.object(snapshots, "EVERY", 5), Casino(tmp_path) as casino:
        casino.approve_rules("main", jackpot())
        change(casino, "open", "main", "20000", "500")
        casino.play(3, side_bets=JACKPOT)
        waiting, held = propose(casino, "move", "main", "50", "5", "grand"), meter(casino)
        casino.play(3)
        casino.reopen()
        assert meter(casino) == held
    old, casino.path = casino.path, tmp_path / "next.db"
    assert read(old, lambda log: log.db["snapshots"].count)
    rollover(
        old,
        casino.path,
        sign_in=lambda *_: "admin",
        recover=lambda *_: ("admin", PASSWORD),
        clock=casino.clock,
    )
    casino.reopen()
    with casino:
        casino.floor.office.approve("manager2", waiting)
        assert (meter(casino).reserve, meter(casino, "grand")) == (held.reserve - 500, Meter(5000, 0, 500))
        assert propose(casino, "correct", "grand", "1") == "A3"
    run("verify", "--db", old, "--db", casino.path)
    assert [row["opening"] for row in rows(report("jackpots", casino.path), "summary")] == [
        "0.00",
        "20000.99",
    ]


@pytest.mark.parametrize(
    ("kind", "name", "forge", "code"),
    [
        ("change.approved", "A1", lambda it: it["meters"][0]["after"].update(amount=1), "meter_mismatch"),
        ("change.approved", "A1", lambda it: (it.pop("meters"), it.update(v=1)), "meter_mismatch"),
        ("change.approved", "A1", lambda it: it.update(by="manager1"), "own_proposal"),
        ("change.approved", "A2", lambda it: it["meters"][0]["before"].update(reserve=1), "meter_mismatch"),
        ("change.approved", "C1", lambda it: it.update(meters=[{"name": "main"}], v=2), "meter_mismatch"),
        ("meter.proposed", "A1", lambda it: it.update(amount=1), "meter_mismatch"),
        ("meter.proposed", "A1", lambda it: it.update(by="dealer"), "wrong_role"),
        ("meter.proposed", "A2", lambda it: it.update(action="open"), "meter_in_use"),
        ("meter.proposed", "A2", lambda it: it["seen"].update(amount=1), "meter_mismatch"),
    ],
)
def test_verify_works_each_change_out_again(casino, kind, name, forge, code):
    change(casino, "open", "main", "20000")
    casino.play(side_bets=JACKPOT)
    change(casino, "correct", "main", "5")
    casino.close()
    with forging(casino.path) as entries:
        forge(first(entries, kind, change=name))
    assert code in codes(casino.path)


@pytest.fixture
def busy(tmp_path):
    """Two days of play at two meters, with each kind of change between the rounds."""
    with Casino(tmp_path) as casino:
        casino.approve_rules("main", jackpot(terms=LIVELY))
        casino.approve_rules("high", jackpot("high", LIVELY))
        change(casino, "open", "main", "20000", "500")
        for moved in (("1", "0"), ()):
            for table in ("main", "high"):
                casino.play(25, table, seats=7, side_bets=JACKPOT)
                change(casino, "correct", table, "12.60", "3")
            change(casino, "move", "high", *moved, to="main")
            casino.play(3, seats=7, side_bets=JACKPOT)
            casino.clock.advance(86_400)
    return casino


def test_the_report_accounts_for_the_reserve_the_envy_and_the_changes(busy):
    def amounts(row, *keys):
        return sum(Decimal(row[key]) for key in keys)

    days = [report("jackpots", busy.path, "--day", day) for day in ("2026-03-01", "2026-03-02")]
    for result in (*days, whole := report("jackpots", busy.path)):
        for row in rows(result, "summary"):
            paid_in = amounts(row, "opening", "contributions", "house", "released", "changed")
            assert paid_in == amounts(row, "prizes", "closing")
        for row in rows(result, "reserves"):
            assert amounts(row, "opening", "reserved", "reserve_changed") == amounts(
                row, "released", "closing"
            )
    for section in ("summary", "reserves"):
        assert [it["closing"] for it in rows(days[0], section)] == [
            it["opening"] for it in rows(days[1], section)
        ]
    wagers = [
        w for it in entries_of(busy.path) if hasattr(it, "result") for s in it.result.seats for w in s.wagers
    ]
    envy = Decimal(sum(wager.envy for wager in wagers)) / 100
    assert 0 < envy == sum(amounts(row, "envy") for row in rows(whole, "envy"))
    assert envy == sum(amounts(row, "envy") for row in rows(whole, "summary"))
    assert amounts(rows(whole, "summary")[1], "released") > 500
    assert [row["id"] for row in rows(whole, "changes")] == [
        "A1",
        "A2",
        "A3",
        "A4",
        "A4",
        "A5",
        "A6",
        "A7",
        "A7",
    ]
    changed = [row for row in rows(report("events", busy.path), "events") if row["kind"] == "meter.changed"]
    assert (changed[0]["before"], changed[0]["after"]) == ("no balance", "20000.00 USD, reserve 500.00")


def test_compliance_balances_the_meters_with_their_changes(busy):
    for period in ({}, {"start": "2026-03-02"}):
        found = answer(busy.path, "jackpot", **period)
        assert found.status == "pass", told(found)
        for words in ("+ from the reserve", "+ changes", "A6", "The reserve of main", "Envy for main"):
            assert words in told(found)


def skim_envy(entries):
    wagers = (
        wager for it in entries for seat in it.get("result", {}).get("seats", ()) for wager in seat["wagers"]
    )
    wager = next(wager for wager in wagers if "envy" in wager)
    wager.update(envy=wager["envy"] + 1, net=wager["net"] + 1)


@pytest.mark.parametrize(
    "forge",
    [
        skim_envy,
        lambda all: first(all, "round.settled", round="main-7")["result"]["meter"]["after"].update(reserve=1),
        lambda all: first(all, "change.approved", change="A2")["meters"][0]["before"].update(amount=1),
    ],
)
def test_compliance_keeps_its_own_account_and_finds_a_forgery(busy, forge):
    with forging(busy.path) as entries:
        forge(entries)
    assert "is out of balance" in told(answer(busy.path, "jackpot"))


def test_the_commands_show_the_approver_the_meter_before_and_after(casino):
    def as_user(user, *args, **more):
        options, env = signed_in(user)
        return run(*args, "--db", casino.path, *options, env=env, **more).stdout

    casino.close()
    as_user("manager1", "meter", "open", "Main", "--amount", "20000", "--reserve", "500", "--reason", "Old")
    assert one_json("meter", "list", "--db", casino.path)["waiting"] == ["A1"]
    said = as_user("manager2", "change", "approve", "A1")
    assert "Meter main before: no balance\nMeter main after: 20000.00 USD, reserve 500.00" in said
    said = as_user("auditor", "meter", "correct", "main", "--amount", "-5", "--reason", "A slip")
    assert "A2: Take 5.00 USD from the meter main" in said
    assert "Warning: this takes 5.00 USD out of the jackpot" in said
    assert "Move all of the meter main" in as_user(
        "manager1", "meter", "move", "main", "--to", "x", "--reason", "r"
    )
    assert one_json("table", "list", "--db", casino.path)["meter"] == "20000.00"


def test_the_api_proposes_once_and_keeps_the_reserve_from_the_dealer(casino):
    with Served(casino.floor) as served:
        one, other = served.api("manager1"), served.api("manager2")
        body = {"amount": "20000", "reserve": "500", "reason": "Old", "request_id": "once"}
        made = [ok(one.post("/meters/main/open", json=body)) for _ in range(2)]
        assert [(it["id"], it["kind"], it["amount"]) for it in made] == [("A1", "meter", None)] * 2
        (effect,) = ok(other.post("/changes/A1/approve"))["meters"]
        assert (effect["before"], effect["after"]) == (None, {"amount": "20000.00", "reserve": "500.00"})
        assert ok(one.get("/meters"))["items"][0]["reserve"] == "500.00"
        assert refusal(served.api("dealer").get("/meters")) == (403, "wrong_role")
        assert refusal(one.post("/meters/main/open", json=body | {"request_id": "2"})) == (
            409,
            "meter_in_use",
        )
        assert ok(one.post("/meters/main/move", json={"to": "x", "reason": "r"}))["warnings"]
        assert ok(one.post("/meters/main/correct", json={"reserve": "1", "reason": "r"}))["id"] == "A3"
