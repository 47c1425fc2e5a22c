import itertools
import random
from collections import Counter

import numpy as np
import pytest
from msgspec.structs import replace

from housebook import games
from housebook.compliance.monitor.alerts import judge
from housebook.compliance.monitor.totals import MAX_TRAIL_POINTS, Monitor, wagers_of
from housebook.engine import shuffle
from housebook.engine.round import Meter, Move, Stake
from support import expected
from support.casino import as_rules
from support.compliance import ONE_SEAT, entries, monitored
from support.rule_files import rules_of

STUD = as_rules("caribbean-stud")
SEVEN_SEATS = tuple(Stake(f"p{seat}", 500) for seat in range(7))


def rows_of(monitor, level=0.99, least_rounds=1000):
    return judge(monitor, 1 - level, 1e-6, least_rounds)


def paying(**pays):
    return replace(STUD, paytable=replace(STUD.paytable, pays=STUD.paytable.pays | pays))


def decided(rules, stakes, moves):
    play = games.start(rules, stakes)
    for move in moves:
        play = games.decide(rules, play, move)
    return play


def round_of(rules, stakes, cards, meter=None):
    """Every seat bets."""
    play = decided(rules, stakes, [Move(seat, "bet") for seat in range(1, len(stakes) + 1)])
    deck = tuple(cards.split())
    return entries(rules, play, deck, games.settle(rules, play, deck, meter))


@pytest.mark.parametrize("variant", ["", "deck: {jokers: 1}\npaytable: joker", "max_payout: 20"])
def test_a_tables_chances_are_those_of_settling_it_against_every_hand_the_dealer_could_hold(variant):
    rules = rules_of(variant, "oasis")
    stakes = tuple(Stake(f"p{seat}", ante) for seat, ante in enumerate((500, 700, 2000, 1000)))
    moves = []
    for seat, size in enumerate((5, 4, 5, 5), 1):
        moves += [Move(seat, "exchange", (1, 2, 3, 4, 5)[:size]), Move(seat, "fold" if seat == 2 else "bet")]
    play = decided(rules, stakes, moves)
    for seed in range(3):
        deck = shuffle.deal(rules.deck.cards, bytes([seed]), "", len(rules.deck.cards))
        before, after, unseen = deck[:20], deck[24 : play.dealt], deck[20:24] + deck[play.dealt :]
        totals = Counter(
            sum(seat.net for seat in games.settle(rules, play, before + hole + after).seats)
            for hole in itertools.combinations(unseen, 4)
        )
        ((_, wagers),) = wagers_of(rules, [entries(rules, play, deck, games.settle(rules, play, deck))])
        _, (mean,), (jumps,), (chances,) = wagers.by_round()
        worked = Counter()
        for jump, chance in zip(jumps, chances, strict=True):
            worked[round(mean + jump)] += round(chance * totals.total())
        assert +worked == totals


def test_one_seats_mean_and_variance_are_those_of_the_analysis():
    rules, stakes = as_rules("caribbean-stud-progressive"), (Stake("p1", 10_000, {"jackpot": 100}),)
    hand = ("9s", "9h", "9d", "9c", "2s")
    round = round_of(rules, stakes, " ".join(hand) + " Ac Kd 3h 4h 7s", Meter(5_000_000, 0))
    known = {
        "main": np.ravel(expected.bet_moments(rules, [hand], ["7s"], [()], [10_000])),
        "jackpot": expected.side_bet_moments(rules, "jackpot", 100, 5_000_000),
    }
    found = {name: wagers.by_round() for name, wagers in wagers_of(rules, [round])}
    assert found.keys() == known.keys()
    for name, (_, means, jumps, chances) in found.items():
        assert (means[0], (chances * jumps**2).sum()) == pytest.approx(tuple(known[name]), rel=1e-5)


def test_seats_that_share_a_dealer_get_a_wider_band_than_as_many_seats_apart():
    together = rows_of(monitored(STUD, [("main", SEVEN_SEATS)] * 300, "a"))[0]
    apart = rows_of(monitored(STUD, [("main", ONE_SEAT)] * 2100, "a"))[0]
    assert 1.15 < together.standard_deviation / apart.standard_deviation < 1.6


def test_play_is_split_by_table_and_by_stake_and_each_split_adds_up():
    rules = as_rules("caribbean-stud-5plus1")
    mixed = (Stake("p1", 500, {"five_plus_one": 100}), Stake("p2", 900), Stake("p3", 10_000))
    rows = rows_of(monitored(rules, [("a", mixed), ("b", ONE_SEAT)] * 50, "s"))
    assert [(row.wager, row.part, row.rounds) for row in rows] == [
        ("main", "all play", 100),
        ("main", "table a", 50),
        ("main", "table b", 50),
        ("main", "Ante 5.00 to 9.00", 100),
        ("main", "Ante 100.00", 50),
        ("five_plus_one", "all play", 50),
        ("five_plus_one", "table a", 50),
        ("five_plus_one", "stake 1.00", 50),
    ]
    for split in (rows[1:3], rows[3:5]):
        for amount in ("wagered", "returned", "expected"):
            assert sum(getattr(row, amount) for row in split) == pytest.approx(getattr(rows[0], amount))
    assert rows[5].expected / rows[5].wagered == pytest.approx(0.9144, abs=5e-5)
    assert {row.status for row in rows} == {"too_few"}


def test_poor_play_lowers_the_expected_return_and_raises_no_alert():
    always_fold = Monitor()
    play = decided(STUD, ONE_SEAT, [Move(1, "fold")])
    for seed in range(200):
        deck = shuffle.deal(STUD.deck.cards, bytes([seed]), "", 10)
        always_fold.add(STUD, *entries(STUD, play, deck, games.settle(STUD, play, deck)))
    folds = rows_of(always_fold, least_rounds=100)[0]
    assert (folds.returned, folds.expected, folds.status) == (0, 0, "within")
    bets = rows_of(monitored(STUD, [("main", ONE_SEAT)] * 5000, "s", player="always-bet"))[0]
    assert bets.status == "within"
    assert bets.expected / bets.wagered < 0.96  # the best play gets 97.44%


@pytest.mark.parametrize(("odds", "status"), [((2, 1), "high"), ((1, 10), "low")])
def test_a_pair_paid_wrongly_is_a_grave_alert_either_way(odds, status):
    row = rows_of(monitored(STUD, [("main", ONE_SEAT)] * 4000, "s", paid_by=paying(pair=odds)))[0]
    assert (row.status, row.grave, row.one_round_explains) == (status, True, False)


def test_a_gross_overpayment_is_an_alert_even_with_too_few_rounds():
    row = rows_of(monitored(STUD, [("main", ONE_SEAT)] * 200, "s", paid_by=paying(pair=(10, 1))))[0]
    assert (row.status, row.grave) == ("high", True)


@pytest.mark.parametrize(("earlier_rounds", "status"), [(0, "too_few"), (1000, "high")])
def test_one_royal_flush_at_the_top_stake_with_the_jackpot_is_never_grave(earlier_rounds, status):
    rules = as_rules("caribbean-stud-progressive")
    monitor = monitored(rules, [("main", (Stake("p1", 500, {"jackpot": 100}),))] * earlier_rounds, "s")
    lucky = round_of(
        rules, (Stake("p1", 10_000, {"jackpot": 100}),), "As Ks Qs Js Ts 2c 2d 7h 8h 9c", Meter(1_070_000, 0)
    )
    monitor.add(
        rules, replace(lucky[0], rules=next(iter(monitor.rules), "0" * 64), round="main-9999"), lucky[1]
    )
    rows = rows_of(monitor)
    assert not any(row.grave for row in rows)
    jackpot = next(row for row in rows if row.wager == "jackpot")
    assert jackpot.furthest_round == "main-9999"
    assert (jackpot.status, jackpot.one_round_explains) == (status, status == "high")


def test_the_trail_stays_short_and_ends_at_the_totals():
    row = rows_of(monitored(STUD, [("main", ONE_SEAT)] * 4501, "s"))[0]
    assert MAX_TRAIL_POINTS / 2 <= len(row.trail) <= MAX_TRAIL_POINTS + 1
    end = row.trail[-1]
    assert (end.rounds, end.wagered, end.wagered + end.paid) == (4501, row.wagered, row.returned)
    assert end.variance == pytest.approx(row.standard_deviation**2)


def unequal(chance, table, seats=3, side_bets=None):
    antes = chance.choices((500, 1000, 2500, 10_000), (60, 25, 12, 3), k=chance.randint(1, seats))
    return table, tuple(Stake("p", ante, side_bets or {}) for ante in antes)


def test_honest_tables_stray_as_often_as_their_p_values_say_and_together_raise_no_alert():
    chance = random.Random(5)
    sittings = [unequal(chance, f"t{table}", seats=5) for table in range(200) for _ in range(120)]
    rows = rows_of(monitored(STUD, sittings, "h2"), least_rounds=100)
    p_values = np.array([row.p_value for row in rows if row.table])
    assert 80 <= (p_values < 0.5).sum() <= 120
    assert 26 <= (p_values < 0.2).sum() <= 54
    assert 3 <= (p_values < 0.05).sum() <= 18
    assert {row.status for row in rows} == {"within"}


def test_the_band_widens_with_the_number_of_groups_but_not_for_the_same_play_listed_thrice():
    def width(tables):
        sittings = [(f"t{number % tables}", ONE_SEAT) for number in range(1000)]
        row = rows_of(monitored(STUD, sittings, "s"), least_rounds=100)[0]
        return (row.band[1] - row.band[0]) / row.standard_deviation / 2

    assert width(1) == pytest.approx(2.576, abs=0.06)
    assert width(9) == pytest.approx(3.291, abs=0.1)


@pytest.mark.slow
def test_false_alarms_for_one_table_are_near_their_stated_rate():
    logs = [rows_of(monitored(STUD, [("main", ONE_SEAT)] * 1000, f"log{seed}"))[0] for seed in range(1000)]
    at_99, at_95 = sum(row.status != "within" for row in logs), sum(row.p_value < 0.05 for row in logs)
    print(f"Of 1,000 logs, {at_99} alerts at 99% and {at_95} at 95%")
    assert 3 <= at_99 <= 18
    assert 33 <= at_95 <= 67
    assert not any(row.grave for row in logs)


@pytest.mark.slow
def test_false_alarms_for_a_mixed_floor_are_near_their_stated_rate():
    rules, chance, alerts = as_rules("caribbean-stud-progressive"), random.Random(2), 0
    for seed in range(300):
        sittings = [unequal(chance, f"t{number % 3}", 4, {"jackpot": 100}) for number in range(1500)]
        rows = rows_of(monitored(rules, sittings, f"floor{seed}"), level=0.95, least_rounds=100)
        alerts += any(row.status in ("high", "low") for row in rows)
        assert not any(row.grave for row in rows)
    print(f"Of 300 logs, {alerts} with an alert at 95%")
    assert 4 <= alerts <= 23


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pays", "rounds", "logs"), [({"pair": (3, 2)}, 3_000, 100), ({"two_pair": (3, 1)}, 18_000, 30)]
)
def test_an_overpayment_is_found_eight_times_in_ten_after_the_rounds_that_the_docs_state(pays, rounds, logs):
    rows = [
        rows_of(monitored(STUD, [("main", ONE_SEAT)] * rounds, f"over{seed}", paid_by=paying(**pays)))[0]
        for seed in range(logs)
    ]
    found, size = (
        sum(row.status == "high" for row in rows),
        np.mean([(r.returned - r.expected) / r.wagered for r in rows]),
    )
    print(f"{pays} overpays {size:.1%}: found in {found} of {logs} logs of {rounds:,} rounds")
    assert found >= 0.7 * logs
