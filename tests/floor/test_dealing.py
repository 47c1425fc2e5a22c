import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from housebook.audit.disputes.replay import replay
from housebook.audit.log.entries import RoundDecided, RoundSettled, ShiftRevealed, ShiftStarted
from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify
from housebook.engine import shuffle
from housebook.engine.round import Move, Stake
from housebook.floor.floor import Floor
from housebook.floor.inputs import TypedStake
from housebook.floor.store import Store
from support.casino import entries_of
from support.refusals import refused, refused_unchanged
from support.rule_files import rules_of

ALL_FIVE = (1, 2, 3, 4, 5)
ONE_SEAT = [Stake("p1", 1000)]


def kinds(live, kind):
    return [entry for entry in entries_of(live.path) if isinstance(entry, kind)]


@pytest.mark.parametrize(
    ("stakes", "code"),
    [
        ([Stake("p1", 499)], "ante_outside_limits"),
        ([Stake("p1", 50_001)], "ante_outside_limits"),
        ([Stake("p1", 1000.0)], "bad_value"),
        ([TypedStake("p1", "10.001")], "bad_amount"),
        ([Stake("", 1000)], "bad_player"),
        ([Stake("p" * 129, 1000)], "bad_player"),
        ([Stake("p\ud800", 1000)], "bad_value"),
        ([Stake("p1", 1000, {"jackpot": 100})], "side_bet_not_offered"),
        (ONE_SEAT * 5, "seat_count"),
        ([], "seat_count"),
    ],
)
def test_a_wrong_start_is_refused_by_name_and_changes_nothing(live, stakes, code):
    with refused_unchanged(live, code):
        live.floor.tables.start("dealer", "main", stakes)


@pytest.mark.parametrize(
    ("move", "code"),
    [
        (Move(1, "exchange", ALL_FIVE), "exchange_closed"),
        (Move(2, "bet"), "out_of_turn"),
        (Move(1, "call"), "action_not_offered"),
        (Move(1, "surrender"), "bad_value"),
    ],
)
def test_an_illegal_move_is_refused_by_name_and_changes_nothing(live, move, code):
    round_id, tables = live.start(seats=2), live.floor.tables
    before = tables.decide("dealer", round_id, Move(1, "exchange", ALL_FIVE))
    with refused_unchanged(live, code):
        tables.decide("dealer", round_id, move)
    assert tables.view("dealer", round_id, 1) == before


def test_a_table_has_one_round_at_a_time_and_an_ended_round_takes_no_more(live):
    round_id = live.start()
    with refused_unchanged(live, "round_open"):
        live.start()
    live.bet(round_id)
    with refused_unchanged(live, "round_not_open"):
        live.bet(round_id)
    with refused_unchanged(live, "round_not_open", "adjustment"):
        live.floor.tables.void("manager1", round_id, "Too late")
    with refused_unchanged(live, "no_such_round"):
        live.bet("main-2")


def test_a_client_seed_is_bound_to_the_commitment_that_the_client_saw(live):
    tables = live.floor.tables
    seen = tables.next_round("dealer", "main")
    with refused_unchanged(live, "commitment_needed"):
        tables.start("dealer", "main", ONE_SEAT, client_seed="mine")
    with refused_unchanged(live, "bad_client_seed"):
        tables.start("dealer", "main", ONE_SEAT, client_seed="é" * 129, commitment=seen.commitment)
    tables.start("dealer", "main", ONE_SEAT, client_seed="mine", commitment=seen.commitment)
    cards = live.bet(seen.round).seats[0].hand.cards
    seed = bytes.fromhex(kinds(live, RoundSettled)[0].seed)
    assert shuffle.commitment(seed) == seen.commitment
    assert cards == shuffle.deal(live.rules_at("main").deck.cards, seed, "mine", 5)
    with refused_unchanged(live, "stale_commitment"):
        tables.start("dealer", "main", ONE_SEAT, commitment=seen.commitment)
    live.approve_rules("main", "oasis")
    with refused_unchanged(live, "stale_rules"):
        tables.start("dealer", "main", ONE_SEAT, rules_hash=seen.rules_hash)


def test_an_open_round_goes_on_after_a_restart_with_the_same_cards(live):
    round_id = live.start(seats=2)
    before = live.floor.tables.decide("dealer", round_id, Move(1, "exchange", ALL_FIVE))
    live.clock.advance(3600)
    live.reopen()
    assert live.floor.tables.open_round("dealer", "main") == round_id
    assert live.floor.tables.view("dealer", round_id, 1).seats == before.seats
    assert not kinds(live, ShiftRevealed)
    assert live.finish(round_id).status == "settled"
    assert len(kinds(live, ShiftRevealed)) == 1
    assert verify(live.path).ok


def test_a_shift_ends_within_a_day_and_its_key_is_revealed(live):
    live.play(1)
    live.clock.advance(24 * 3600)
    live.play(1)
    assert [entry.shift for entry in kinds(live, ShiftStarted)] == [1, 2]
    assert [entry.shift for entry in kinds(live, ShiftRevealed)] == [1]
    assert verify(live.path).unrevealed_rounds == 1


def test_a_timeout_acts_through_an_entry_and_not_before_its_time(live):
    round_id = live.start()
    live.clock.advance(59.999)
    live.floor.tick()
    assert live.floor.tables.open_round("dealer", "main") == round_id
    live.clock.advance(0.001)
    with refused("timed_out"):
        live.bet(round_id)
    (decided,) = kinds(live, RoundDecided)
    assert (decided.action, decided.automatic, decided.by) == ("fold", True, "house")
    assert verify(live.path).ok


def test_a_forced_bet_stays_forced_on_a_timeout(live):
    live.approve_rules("main", rules_of("exchange: {forces_bet: [5]}", "caribbean-exchange"))
    live.floor.tables.decide("dealer", live.start(), Move(1, "exchange", ALL_FIVE))
    live.clock.advance(60)
    live.floor.tick()
    assert kinds(live, RoundDecided)[-1].action == "bet"


def test_a_void_returns_the_stakes_and_fees(live):
    round_id = live.start()
    live.floor.tables.decide("dealer", round_id, Move(1, "exchange", ALL_FIVE))
    live.floor.tables.void("manager1", round_id, "It hung")
    replayed = read(live.path, lambda log: replay(log, round_id))
    assert replayed.verified
    assert [(seat.outcome, seat.net) for seat in replayed.result.seats] == [("void", 0)]


def test_tables_that_name_one_meter_share_it(live):
    for table in ("one", "two"):
        live.approve_rules(table, "caribbean-stud-progressive")
        live.play(1, table, side_bets={"jackpot": 100})
    earlier, later = (entry.result.meter for entry in kinds(live, RoundSettled))
    assert later.before == earlier.after != earlier.before


class TestRetries:
    def test_a_retry_gets_the_first_answer_and_adds_nothing_even_after_a_restart(self, live):
        def ask():
            tables = live.floor.tables
            return [
                tables.start("dealer", "main", ONE_SEAT, request_id="a"),
                tables.decide("dealer", "main-1", Move(1, "exchange", ALL_FIVE), request_id="b"),
                tables.decide("dealer", "main-1", Move(1, "bet"), request_id="c"),
            ]

        answers = ask()
        assert [answer.status for answer in answers] == ["open", "open", "settled"]
        assert ask() == answers
        live.reopen()
        size = live.floor.journal.store.size
        assert ask() == answers
        assert live.floor.journal.store.size == size

    def test_the_same_id_with_another_request_is_refused(self, live):
        live.floor.tables.start("dealer", "main", ONE_SEAT, request_id="a")
        with refused_unchanged(live, "request_conflict"):
            live.floor.tables.start("dealer", "main", [Stake("p1", 2000)], request_id="a")
        with refused_unchanged(live, "request_conflict"):
            live.floor.tables.decide("dealer", "main-1", Move(1, "bet"), request_id="a")

    def test_threads_that_race_with_one_id_deal_and_pay_once(self, live):
        def play(number):
            tables = live.floor.tables
            round_id = tables.start("dealer", "main", ONE_SEAT, request_id=f"s{number}").round
            return tables.decide("dealer", round_id, Move(1, "bet"), request_id=f"d{number}")

        with ThreadPoolExecutor(8) as pool:
            for number in range(10):
                answers = list(pool.map(play, [number] * 8))
                assert answers == answers[:1] * 8
        verdict = verify(live.path)
        assert (verdict.ok, verdict.rounds) == (True, 10)

    def test_a_failed_commit_is_not_acknowledged_and_its_retry_succeeds(self, live, monkeypatch):
        def full_disk(store, state):
            store.log()
            raise sqlite3.OperationalError("database or disk is full")

        round_id = live.start()
        with monkeypatch.context() as patch, refused("write_failed", "Nothing was acknowledged"):
            patch.setattr(Store, "commit", full_disk)
            live.floor.tables.decide("dealer", round_id, Move(1, "fold"), request_id="a")
        assert live.floor.tables.open_round("dealer", "main") == round_id
        assert (
            live.floor.tables.decide("dealer", round_id, Move(1, "bet"), request_id="a").status == "settled"
        )
        assert [entry.action for entry in kinds(live, RoundDecided)] == ["bet"]
        assert verify(live.path).ok


def test_a_live_log_refuses_a_seed_and_lets_go_of_the_lock(live):
    live.close()
    with refused("live_log"):
        Floor(live.path, seed="x")
    live.reopen()
    assert live.play(1).status == "settled"


def test_a_timeout_is_never_reported_for_another_round(live):
    ended = live.play(1).round
    live.start()
    live.clock.advance(61)
    with refused("round_not_open"):
        live.bet(ended)


def test_a_shift_that_began_while_the_clock_was_far_ahead_does_not_last_until_then(live):
    live.clock.advance(400 * 86400)
    live.play(1)
    live.clock.advance(-400 * 86400)
    live.play(1)
    assert list(live.floor.state.shifts) == [2]
