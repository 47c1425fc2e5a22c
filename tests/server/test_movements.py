"""The feed gives each movement once, as soon as it is logged, and to those who may read it."""

import asyncio
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal
from random import Random

import pytest

import housebook
from housebook import games
from housebook.audit.log.entries import RoundStarted
from housebook.engine.game import Game
from housebook.engine.round import Move, Stake
from housebook.floor.floor import Floor
from housebook.floor.inputs import TypedStake
from housebook.games.table import game_of
from housebook.rules.loader import load_text
from housebook.server.access import GuardedRoute
from housebook.server.feed import Feed
from support.banked import random_move
from support.casino import Casino, entries_of, played
from support.every_game import LIVELY_BOARD, NO_DECISIONS, every_game
from support.forgery import tamper
from support.other_versions import released
from support.service import Served, eventually, ok, refusal
from support.wallets import by_seat, drain, owed, wallet_token

GAMES = "oasis caribbean-exchange caribbean-stud-progressive caribbean-stud-5plus1 showdown-five let-it-ride"
GAMES += " ultimate-texas-holdem mississippi-stud three-card-poker casino-holdem"


@pytest.fixture
def wallet(casino, served):
    return served.client(wallet_token(casino), "/api/v1")


def brief(items):
    return [(item["kind"], item["seat"], item["amount"]) for item in items]


def any_move(chance, rules, play):
    move, game = random_move(chance, rules, play), game_of(rules)
    if move.action != game.draw_action:
        return move
    return Move(move.seat, move.action, tuple(range(1, chance.choice(game.draw_sizes(rules)) + 1)))


def test_in_every_game_a_stake_moves_when_placed_at_the_views_cost_and_a_seat_adds_up(casino, wallet):
    chance, tables, live, cursor = Random(1), casino.floor.tables, [], None
    made_up = [load_text(text, "own").rules for text in (LIVELY_BOARD, NO_DECISIONS)]
    for number, name in enumerate([*GAMES.split(), *made_up]):
        casino.approve_rules(table := f"t{number}", name)
        rules = casino.rules_at(table)
        side_bets = {name: offer.limits.min for name, offer in games.side_bets(rules).items()}
        for voided in (False, False, False, True):
            view = tables.start("dealer", table, [Stake(f"p{n}", rules.ante.min, side_bets) for n in (1, 2)])
            items, cursor = drain(wallet, cursor)
            live += items
            while view.turn:
                play = casino.floor.state.open_rounds[table].play
                if voided and play.moves:
                    view = tables.void("manager1", view.round, "It hung")
                    items, cursor = drain(wallet, cursor)
                    assert "refund" in {item["kind"] for item in items}
                else:
                    move = any_move(chance, rules, play)
                    cost = view.costs[f"{move.action}:{len(move.places)}" if move.places else move.word]
                    assert cost == Game.cost(game_of(rules), rules, play, move)  # as a void would have it
                    view = tables.decide("dealer", view.round, move)
                    items, cursor = drain(wallet, cursor)
                    placed = [("stake" if cost > 0 else "refund", move.seat, rules.currency.text(-cost))]
                    assert [it for it in brief(items) if it[0] != "payout"] == placed[: bool(cost)]
                live += items
            staked = -sum(
                Decimal(it["amount"]) for it in live if it["round"] == view.round and it["kind"] != "payout"
            )
            wagered = sum(wager.stake for seat in view.seats for wager in seat.wagers)
            assert view.status == "void" or staked == Decimal(rules.currency.text(wagered))
    assert by_seat(live) == owed(casino.path)
    assert len({item["id"] for item in live}) == len(live)
    assert all((Decimal(item["amount"]) < 0) == (item["kind"] == "stake") for item in live)
    assert drain(wallet, limit=1000) == (live, cursor) == drain(wallet, limit=7)  # these come from the file


def test_timeouts_jackpots_and_changes_to_meters_add_up_across_a_rollover(tmp_path):
    paths = every_game(tmp_path)
    with Floor(paths[-1]) as floor, Served(floor) as served:
        assert by_seat(drain(served.api("auditor"))[0]) == owed(*paths)


def test_an_open_round_moves_the_same_whatever_the_cards(casino, wallet):
    casino.approve_rules("side", "caribbean-stud-5plus1")
    seen, cursor = set(), None
    for _ in range(20):
        round = casino.start("side", seats=2, side_bets={"five_plus_one": 100})
        casino.bet(round)
        seen.add(tuple(brief(drain(wallet, cursor)[0])))
        casino.finish(round)
        cursor = drain(wallet, cursor)[1]
    assert seen == {(("stake", 1, "-6.00"), ("stake", 2, "-6.00"), ("stake", 1, "-10.00"))}


def test_a_reference_is_on_each_movement_and_only_an_approved_adjustment_moves(casino, served, wallet):
    dealer, office = served.api("dealer"), casino.floor.office
    seats = [{"player": "p1", "ante": "10", "reference": "bet/é 17"}, {"player": "p2", "ante": "5"}]
    view = ok(dealer.post("/tables/main/rounds", json={"seats": seats}))
    assert view["costs"] == {"bet": "20.00", "fold": "0.00"}
    casino.bet("main-1")
    casino.floor.tables.void("manager1", "main-1", "It hung")
    for amount in ("-2.50", "7", "9"):
        office.adjust("auditor", "main-1", 1, amount, "A complaint")
    office.approve("manager1", "A1")
    office.reject("manager1", "A2")
    items, cursor = drain(wallet)
    assert [(it["kind"], it["player"], it["amount"], it["reference"]) for it in items] == [
        ("stake", "p1", "-10.00", "bet/é 17"),
        ("stake", "p2", "-5.00", None),
        ("stake", "p1", "-20.00", "bet/é 17"),
        ("refund", "p1", "30.00", "bet/é 17"),
        ("refund", "p2", "5.00", None),
        ("adjustment", "p1", "-2.50", "bet/é 17"),
    ]
    assert re.fullmatch(r"[\w-]+", cursor, re.ASCII) and drain(wallet, cursor) == ([], cursor)
    assert housebook.verify(casino.path)["ok"]


def test_python_takes_a_reference_and_a_start_without_one_is_the_same_request_as_in_1_0(tmp_path):
    old = released(tmp_path / "old")
    old.must("play", "--db", path := tmp_path / "t.db", "--rules", "caribbean-stud", "--rounds", 1)
    seat = {"player": "p", "ante": "5"}
    start = f"d.start_round('main', [{seat}], request_id='a')"
    script = f"import housebook\nwith housebook.open_log({str(path)!r}) as d: {start}"
    assert old.python("-c", script).returncode == 0
    with housebook.open_log(path) as dealer:
        for same in (seat, seat | {"reference": None}):
            assert dealer.start_round("main", [same], request_id="a")["round"] == "main-2"
        dealer.decide("main-2", 1, "fold", request_id="b")
        for bad in ("", "x" * 129, 17, "\ud800"):
            with pytest.raises(housebook.Refusal):
                dealer.start_round("main", [seat | {"reference": bad}], request_id="c")
    with housebook.open_log(path) as dealer:
        dealer.start_round("main", [seat | {"reference": "r"}], request_id="c")
    assert [it for it in entries_of(path) if isinstance(it, RoundStarted)][-1].seats[0].reference == "r"
    assert_newer(old, path)
    other = played(tmp_path / "u.db", rounds=1)
    with Floor(other) as floor:
        floor.staff.add("tester", "wallet", "wallet", None)
    assert_newer(old, other)


def assert_newer(old, path):
    status, reply = old.run("verify", "--db", path)
    assert (status, reply["error"]["code"]) == (2, "newer_format"), reply


def test_a_wallet_may_use_no_other_route_or_page(casino, served):
    client = served.client(wallet_token(casino))
    own_account = ("logout", "sign_command_out", "second_factor_page", "enrol_own_factor")
    open_to_it = ("list_movements", "run_operation", *own_account)  # each operation has its own roles
    for route in served.app.routes:
        if isinstance(route, GuardedRoute) and route.access.roles and route.name not in open_to_it:
            reply = client.request(min(route.methods), re.sub("{[^}]*}", "1", route.path))
            assert refusal(reply) == (403, "wrong_role"), route.path


def test_a_cursor_that_is_damaged_or_another_casinos_is_refused(casino, wallet, tmp_path):
    casino.play(2)
    good = drain(wallet)[1]
    (tmp_path / "other").mkdir()
    with Casino(tmp_path / "other") as other, Served(other.floor) as served:
        foreign = drain(served.api("auditor"))[1]
    slips = [good[:at] + "AB"[good[at] == "A"] + good[at + 1 :] for at in range(len(good))]
    for bad in ("", "0", "é", good[:-1], good + "A", good + "\n", *slips, foreign):
        reply = wallet.get("/movements", params={"after": bad})
        assert refusal(reply) == (422, "bad_cursor")
    assert "another casino" in reply.text
    for query in ("limit=0", "wait=-1", "wait=nan", "wait=61", "cursor=x"):
        assert refusal(wallet.get(f"/movements?{query}")) == (422, "invalid_request")


def test_a_wait_ends_with_a_movement_its_time_a_revocation_or_a_stop(casino, served, wallet):
    def waiting(pool, client):
        answer = pool.submit(client.get, "/movements", params={"after": drain(client)[1], "wait": 60})
        eventually(lambda: served.service.feed._waiting)
        return answer

    cursor, began = drain(wallet)[1], time.monotonic()
    assert ok(wallet.get("/movements", params={"after": cursor, "wait": 0.2}))["cursor"] == cursor
    assert time.monotonic() - began >= 0.19
    with ThreadPoolExecutor(1) as pool:
        answer = waiting(pool, wallet)
        casino.approve_rules("new")  # which moves nothing, so the wait goes on
        casino.start()
        assert brief(ok(answer.result(30))["items"]) == [("stake", 1, "-5.00")]
        answer = waiting(pool, wallet)
        casino.floor.staff.disable("admin", "wallet")
        casino.bet("main-1")
        assert answer.result(30).status_code == 401
        answer = waiting(pool, served.api("auditor"))
        served.stop()
        assert ok(answer.result(30))["items"] == []


def test_a_commit_that_fails_moves_nothing(casino, wallet, monkeypatch):
    casino.play(1)
    cursor = drain(wallet)[1]

    def fail(_):
        raise OSError("the disk is full")

    def start_and_fail():
        monkeypatch.setattr(casino.floor.journal.store, "commit", fail)
        casino.floor.tables.start("dealer", "main", [TypedStake("lost", "5")])

    with pytest.raises(housebook.Refusal):
        casino.floor.journal.transact(start_and_fail)
    casino.start()
    assert [item["player"] for item in drain(wallet, cursor)[0]] == ["p1"]


def test_an_altered_entry_is_never_handed_out(casino):
    casino.play(3)
    casino.close()
    tamper(
        casino.path, "UPDATE entries SET entry = replace(entry, '\"p1\"', '\"p9\"') WHERE subject = 'main-2'"
    )
    casino.reopen()
    with Served(casino.floor) as served:
        assert refusal(served.api("auditor").get("/movements")) == (500, "not_signed")


@pytest.mark.parametrize(
    ("rounds", "limit", "wait", "held"),
    [(5, 100, 5, True), (1, 100, 5, False), (5, 10, 5, False), (5, 100, 0, False)],
)
def test_only_a_waiting_wallet_that_keeps_up_with_busy_tables_is_held_for_more(
    casino, monkeypatch, rounds, limit, wait, held
):
    pauses = []

    async def pause(seconds):
        pauses.append(seconds)

    monkeypatch.setattr(asyncio, "sleep", pause)
    with closing(Feed(casino.floor.journal)) as feed:
        cursor = asyncio.run(feed.page(None, 1000, 0)).cursor
        for _ in range(rounds):
            casino.play(every=0)
        assert asyncio.run(feed.page(str(cursor), limit, wait)).items
    assert [0 < seconds <= 0.05 for seconds in pauses] == [True] * held
