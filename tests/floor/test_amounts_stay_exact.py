"""No amount in a log passes 2**53, which is the most that every reader of JSON holds exactly."""

import pytest

from housebook.audit.controls import meters
from housebook.engine import playable
from housebook.engine.errors import Refusal
from housebook.engine.money import MAX_UNITS
from housebook.engine.side_bet_faults import MAX_SIDE_BETS
from housebook.games.banked.faults import MAX_WAGERS
from support.casino import Casino
from support.forgery import codes, documents
from support.rule_files import rules_of

HUGE = {"jackpot": MAX_UNITS}


def huge(shares="contribution: 100%"):
    return rules_of(
        f"side_bets: {{jackpot: {{stake: 1000000000000, {shares}}}}}", "caribbean-stud-progressive"
    )


def numbers(value):
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from numbers(inner)
    elif isinstance(value, int):
        yield abs(value)


@pytest.mark.parametrize("shares", ["contribution: 100%", "contribution: 1%, reserve: 99%"])
def test_a_bet_that_could_overfill_the_meter_is_refused_and_the_table_plays_on(tmp_path, shares):
    with Casino(tmp_path) as casino:
        casino.approve_rules(rules=huge(shares))
        with pytest.raises(Refusal, match="could pass the limit") as refused:
            for _ in range(30):
                casino.play(seats=7, side_bets=HUGE)
        assert refused.value.code == "meter_full"
        assert casino.play(seats=7).status == "settled"
    assert max(numbers(documents(casino.path))) < 2**53
    assert codes(casino.path) == set()


def test_room_is_kept_for_rounds_that_are_open_at_other_tables(tmp_path):
    with Casino(tmp_path) as casino:
        for table in ("one", "two", "three"):
            casino.approve_rules(table, huge())
        first, second = (casino.start(table, seats=4, side_bets=HUGE) for table in ("one", "two"))
        casino.reopen()
        with pytest.raises(Refusal, match="could pass the limit"):
            casino.start("three", seats=4, side_bets=HUGE)
        assert casino.finish(first).status == "settled"
        assert casino.floor.tables.void("manager1", second, "It hung").status == "void"
        assert casino.play(1, "three", seats=4, side_bets=HUGE).status == "settled"


def test_a_log_that_is_already_beyond_the_limit_verifies_and_its_open_round_ends(tmp_path, monkeypatch):
    with Casino(tmp_path) as casino:
        casino.approve_rules(rules=huge())
        with monkeypatch.context() as as_released:
            as_released.setattr(meters, "MAX_METER_UNITS", 10**30)
            casino.play(3, seats=7, side_bets=HUGE)
            left_open = casino.start(seats=7, side_bets=HUGE)
        assert casino.finish(left_open).status == "settled"
    assert codes(casino.path) == set()


def test_the_limits_together_keep_a_seat_and_a_meter_move_exact():
    envy, wagers_with_bonuses = playable.MAX_SEATS - 1, 2 * MAX_WAGERS
    assert meters.MAX_METER_UNITS + (MAX_SIDE_BETS + envy + wagers_with_bonuses) * MAX_UNITS < 2**53
