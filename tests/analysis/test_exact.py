"""The exact figures, against published ones and independent enumerations."""

from collections import Counter
from fractions import Fraction

import pytest

from housebook.analysis import batch, side_bets
from housebook.engine.errors import Refusal
from housebook.engine.ranking import strength_of
from housebook.games.caribbean.maths import betting
from housebook.games.caribbean.maths.parameters import Tally, parameters_of
from housebook.games.caribbean.maths.positions import positions
from housebook.games.caribbean.maths.tally import tally
from housebook.games.returns import house_edge, study
from support.rounds import shipped
from support.rule_files import PAYTABLE, in_place, rules_of

DEALS = 19_933_230_517_200
STUD = Fraction(1_041_372_912_372, DEALS)
ROYALS, STRAIGHT_FLUSHES = 16_759_740, 156_929_720  # the deals that each wins


def test_caribbean_stud_has_its_published_figures():
    result = study(shipped("caribbean-stud"))
    assert (result.edge.fraction, result.deals) == (STUD, DEALS)
    assert round(result.standard_deviation, 5) == 2.24295
    assert round(float(result.edge.return_per_unit_wagered), 6) == 0.974447
    assert result.edge.return_per_ante == 1 - STUD


def test_every_result_of_caribbean_stud_comes_in_the_published_number_of_deals():
    deals = Counter()
    for line in study(shipped("caribbean-stud")).lines:
        deals["pair" if line.category == "high_card" else line.category or line.outcome] += line.deals
    assert deals == {
        "royal_flush": ROYALS,
        "straight_flush": STRAIGHT_FLUSHES,
        "four_of_a_kind": 2_832_435_800,
        "full_house": 16_624_475_280,
        "flush": 21_856_990_280,
        "straight": 43_805_516_100,
        "three_of_a_kind": 234_242_908_320,
        "two_pair": 488_012_139_360,
        "pair": 2_343_248_003_808,
        "no_game": 4_532_514_033_720,
        "push": 321_623_100,
        "fold": 9_523_005_974_460,
        "lose": 2_726_592_727_512,
    }


@pytest.mark.parametrize(
    ("lines", "strategy", "lost"),
    [
        ("", "basic", 1_059_715_400_580),
        ("", "always-bet", 3_310_360_338_060),
        (in_place(PAYTABLE), "best", 1_038_020_964_372),
        (in_place(PAYTABLE.replace(" 7 to", " 8 to").replace(" 5 to", " 6 to")), "best", 961_058_033_252),
        ("dealer_qualifies: pair", "best", 2_181_506_524_428),
        ("bet_multiple: 3", "best", -1_190_134_906_164),
    ],
    ids=["basic", "always-bet", "royal 200", "200-50-20-8-6", "pair qualifies", "bet of three"],
)
def test_other_tables_and_strategies_lose_the_reference_number_of_antes(lines, strategy, lost):
    assert house_edge(rules_of(lines), 500, strategy).fraction == Fraction(lost, DEALS)


@pytest.mark.parametrize(
    ("least", "lost"),
    [
        (strength_of("pair", [2, 2, 0, 0, 0]), 1_090_272_101_460),
        (strength_of("high_card", [14, 13, 4, 3, 2]), 1_132_600_203_540),
    ],
)
def test_betting_from_a_given_hand_loses_the_published_number_of_antes(least, lost):
    terms = parameters_of(shipped("caribbean-stud"), 500)
    table = positions(terms.deck, terms.qualifier)
    endings = betting.standing(terms, table, batch.shape_strengths()[table.shapes] >= least, table.weights)
    assert Tally(endings).net(terms) * DEALS == -lost


def test_the_dealer_qualifies_with_1463700_hands():
    lines = study(shipped("caribbean-stud"), strategy="always-bet").lines
    assert [1 - line.probability for line in lines if line.outcome == "no_game"] == [
        Fraction(1_463_700, 2_598_960)
    ]


def test_the_5plus1_game_has_its_reference_figures():
    rules = shipped("caribbean-stud-5plus1")
    assert round(house_edge(rules, 500).value, 8) == 0.03703678
    odds = side_bets.odds_bet(rules.deck, rules.side_bets.five_plus_one, 6, 100)
    assert round(float(odds.returned), 6) == 0.914386


def test_a_cap_costs_exactly_what_it_withholds():
    costs = {cost.ante: cost for cost in study(shipped("caribbean-stud-progressive")).cap_costs}
    assert list(costs) == [500, 1000, 2000, 2500, 5000, 10000]
    assert costs[2500][1:] == (STUD, 0, None)
    assert costs[5000][2:] == (Fraction(100 * ROYALS, DEALS), "royal_flush")
    withheld = Fraction(150 * ROYALS + 50 * STRAIGHT_FLUSHES, DEALS)
    assert costs[10000][1:] == (STUD + withheld, withheld, "straight_flush")
    assert house_edge(shipped("caribbean-stud-progressive"), 2501).fraction > STUD


def test_best_play_adapts_to_a_cap_that_cuts_even_a_pair():
    rules = rules_of("ante: {min: 5, max: 10}\nmax_payout: 10")
    least, greatest = study(rules), study(rules, 1000)
    unadapted = -tally(parameters_of(rules, 500), "best").net(parameters_of(rules, 1000))
    assert least.cap_costs[-1].house_edge == greatest.edge.fraction < unadapted


def test_the_largest_payout_allows_for_the_cap_and_for_a_lower_hand_that_pays_more():
    result = study(shipped("caribbean-stud-progressive"))
    assert result.largest_payout == (500, 100_500, "royal_flush")
    assert study(result.rules, 10_000).largest_payout == (10_000, 510_000, "royal_flush")
    odd = study(rules_of(in_place(PAYTABLE.replace("straight: 4", "straight: 400"))))
    assert odd.largest_payout == (500, 400_500, "straight")


def test_rounding_down_makes_the_edge_depend_on_the_ante():
    rules = rules_of(in_place(PAYTABLE.replace("two_pair: 2 to 1", "two_pair: 7 to 3")))
    dropped = Fraction(2, 3) / 601  # of an Ante: 1202 cents at 7 to 3 win 2804 2/3
    change = house_edge(rules, 601).fraction - house_edge(rules, 600).fraction
    assert change == dropped * Fraction(488_012_139_360, DEALS)


def test_the_jackpot_breaks_even_at_the_meter_worked_out_on_paper():
    rules = shipped("caribbean-stud-progressive")
    bet, fixed = rules.side_bets.jackpot, 624 * 50_000 + 3744 * 10_000 + 5108 * 5000

    def paid(meter):  # over all hands, once the stake's own 70 cents are on the meter
        return 4 * (meter + 70) + 36 * ((meter + 70) // 10) + fixed

    even = side_bets.break_even_meter(rules.deck, bet)
    assert paid(even - 1) < 100 * 2_598_960 <= paid(even)
    assert side_bets.jackpot_odds(rules.deck, bet).returned == Fraction(paid(1_000_000), 100 * 2_598_960)


@pytest.mark.parametrize("name", ["caribbean-stud-progressive", "caribbean-joker"])
def test_the_lines_add_up_to_the_whole(name):
    result = study(shipped(name), 10_000)
    lines = result.lines
    assert sum(line.deals for line in lines) == result.deals
    assert sum(line.probability * line.net for line in lines) == -result.edge.fraction
    assert sum(line.returned for line in lines) == result.edge.return_per_unit_wagered


@pytest.mark.slow
def test_the_largest_deck_overflows_no_count():
    result = study(rules_of("deck: {decks: 8, jokers: 16}", "caribbean-joker"), strategy="always-bet")
    deals = Counter()
    for line in result.lines:
        deals[line.outcome] += line.deals
    assert deals.total() == result.deals > 2**64
    assert deals["win"] < deals["lose"]


def test_an_unknown_strategy_is_refused_by_name():
    with pytest.raises(Refusal, match=r"no strategy 'clever'\. Choose best, basic, always-bet"):
        house_edge(shipped("caribbean-stud"), 500, "clever")
