"""The figures of the shipped banked games: the reference fractions, and seeded rounds through the engine."""

from collections import Counter
from fractions import Fraction
from math import comb, sqrt

import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats

from housebook import games
from housebook.analysis.study import one_more
from housebook.analysis.wagers import side_bet_wagers
from housebook.engine.round import Move, Stake
from housebook.games.banked.play import position_to_act
from housebook.games.returns import house_edge, study
from housebook.games.table import maths_of, strategy
from housebook.rules.loader import load
from support.commands import one_json, run
from support.rule_files import rules_of

# From an independent enumeration. Each rounds to the published figure.
EDGES = {
    "three-card-poker": "686689/20358520",
    "let-it-ride": "37963/1082900",
    "mississippi-stud": "53223/1082900",
    "ultimate-texas-holdem": "50643648973/2317817502000",
    "casino-holdem": "1363917077/63213204600",
}
SIDE_BETS = {
    "three-card-poker": {"pair_plus": "5123/5525", "six_card_bonus": "136879/149695"},
    "ultimate-texas-holdem": {"trips": "2523793/2572780"},
    "casino-holdem": {"aa_bonus": "87011/92820"},
}
GAMES = [pytest.param(name, marks=[pytest.mark.slow] * (name == "casino-holdem")) for name in EDGES]


def rounds_of(rules, player, count, stakes):
    start = games.start(rules, stakes)
    for number in range(count):
        play, deck = start, games.cards_out(rules, start, b"%d" % number, "")
        while play.turn:
            plan = games.plan(rules, play)
            move = player(play, plan.hand(play.turn, deck), tuple(plan.face_up(deck).values()))
            play = games.decide(rules, play, move)
        yield stakes, games.settle(rules, play, deck)


@pytest.mark.parametrize("name", GAMES)
def test_analyze_gives_the_reference_fractions(name):
    reply = one_json("analyze", name)
    assert (reply["exact"], reply["house_edge_fraction"]) == (True, EDGES[name])
    assert {bet: it["return_fraction"] for bet, it in reply["side_bets"].items()} == SIDE_BETS.get(name, {})
    assert sum(int(line["deals"]) for line in reply["results"]) == int(reply["deals"])
    lost = -sum(Fraction(line["net_antes"]) * int(line["deals"]) for line in reply["results"])
    assert lost / int(reply["deals"]) == Fraction(EDGES[name])


@pytest.mark.parametrize("rounds", [12_000, pytest.param(400_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", GAMES)
def test_seeded_rounds_agree_with_each_shipped_figure(name, rounds):
    rules = load(name).rules
    ante, figures = rules.ante.min, study(rules)
    seats = [
        it.seats[0] for _, it in rounds_of(rules, strategy("best", rules, ante), rounds, (Stake("p", ante),))
    ]
    seen = Counter(
        (it.outcome, sum(w.stake for w in it.wagers) // ante, Fraction(it.net, ante)) for it in seats
    )
    chances = Counter()
    for line in figures.lines:
        chances[line.outcome, line.staked, line.net] += line.probability
    assert seen.keys() <= chances.keys()
    for result, chance in chances.items():
        assert stats.binomtest(seen[result], rounds, float(chance)).pvalue > 1e-5, result
    lost = -sum(seat.net for seat in seats) / ante / rounds
    assert abs(lost - figures.edge.value) < 3.9 * figures.standard_deviation / sqrt(rounds)


def test_a_cap_changes_the_edge_and_the_largest_payout():
    rules = rules_of("max_payout: 50000", "mississippi-stud")
    assert house_edge(rules, 100_00).fraction == Fraction(18209, 324870)
    figures = study(rules)
    costs = {cost.ante: cost for cost in figures.cap_costs}
    assert costs[100_00].cost == Fraction(18209, 324870) - Fraction(EDGES["mississippi-stud"])
    assert costs[100_00].lowest_capped == "straight_flush"
    assert (costs[10_00].cost, costs[10_00].lowest_capped) == (0, None)  # 10 Antes at 500 to 1
    assert costs[20_00].lowest_capped == "royal_flush"
    assert figures.largest_payout == (5_00, 25_000_00, "royal_flush")
    assert figures.largest_payout_at_greatest_ante.amount == 50_000_00


@pytest.mark.parametrize("name", ["three-card-poker", "let-it-ride"])
def test_a_pay_line_is_worth_what_raising_it_does_when_play_cannot_change(name):
    rules = rules_of("max_payout: 4000\nante: {min: 5.01, max: 5.01}", name)
    figures = study(rules, strategy="always-bet")
    for line in figures.line_worths[:12]:
        terms = rules.wagers[line.wager]
        richer = replace(terms, **{line.key: terms.paytables[line.key] | {line.hand: one_more(line.pays)}})
        after = house_edge(replace(rules, wagers=rules.wagers | {line.wager: richer}), 501, "always-bet")
        assert line.change == after.lost - figures.edge.lost
    assert sum(line.change < 0 for line in figures.line_worths) > 5


def test_a_caribbean_pay_line_is_worth_what_raising_it_does():
    rules = load("caribbean-stud").rules
    figures = study(rules, strategy="basic")
    assert len(figures.line_worths) == 10
    for line in figures.line_worths[::4]:
        paytable = replace(rules.paytable, pays=rules.paytable.pays | {line.hand: one_more(line.pays)})
        after = house_edge(replace(rules, paytable=paytable), rules.ante.min, "basic")
        assert line.change == after.lost - figures.edge.lost < 0


def test_the_sheet_sums_up_best_play(tmp_path):
    run("analyze", "three-card-poker", "--page", tmp_path / "par.html", "--csv", tmp_path / "par.csv")
    for name in ("par.html", "par.csv"):
        assert "A-K-Q suited to Q-6-4" in (tmp_path / name).read_text(encoding="utf-8")
    grid = study(load("ultimate-texas-holdem").rules, strategy="basic").play_charts[0]
    cells = {(row["Cards"], column): cell for row in grid.rows for column, cell in row.items()}
    raised = [("3", "3"), ("K", "2"), ("5", "K"), ("Q", "6"), ("8", "Q"), ("J", "8"), ("T", "J")]
    checked = [("2", "2"), ("4", "K"), ("Q", "5"), ("7", "Q"), ("J", "7"), ("9", "J")]
    assert ({cells[it] for it in raised}, {cells[it] for it in checked}) == ({"R4"}, {"C"})


def test_a_game_in_which_best_play_withdraws_everything_is_analysed():
    lines = "{pays: {royal_flush: 1}, stake: 1}"
    text = f"wagers: {{first: {lines}, second: none, third: none}}\nstreets: [{{board: 0, withdraw: first}}]"
    edge = study(rules_of(text, "let-it-ride")).edge
    assert (edge.lost, edge.wagered, edge.return_per_unit_wagered) == (0, 0, 1)


JACKPOT = """
side_bets:
  jackpot:
    meter: cards
    stake: 1
    cards: {seat: 3}
    contribution: 60%
    reserve: 10%
    reset: 500
    prizes: {royal_flush: 100%, straight_flush: 70 for 1}
    envy: {royal_flush: 25, straight_flush: 5}
"""


@pytest.mark.parametrize("seats", [1, 4, 7])
def test_a_jackpot_counts_its_envy_for_the_seats_named_and_its_reserve(seats):
    rules, hands = rules_of(JACKPOT, "three-card-poker"), comb(52, 3)
    bet = next(it for it in study(rules, seats=seats).side_bets if it.meter)
    envy = (seats - 1) * (4 * 25_00 + 44 * 5_00)
    assert bet.least.returned == Fraction(4 * 500_60 + 44 * 70_00 + envy, 100 * hands)
    assert bet.meter.break_even == (100 * hands - 44 * 70_00 - envy) // 4 - 60
    assert bet.meter.long_run_return == Fraction(7, 10) + Fraction(4 * 500_00 + envy, 100 * hands)


def test_analyze_names_the_seats_that_envy_is_for(tmp_path):
    (file := tmp_path / "envy.yaml").write_text(f"name: envy\nextends: three-card-poker\n{JACKPOT}")
    assert one_json("analyze", file)["side_bets"]["jackpot"]["seats"] == 7
    assert "3 make the bet" in run("analyze", file, "--seats", "3").stdout
    assert "1 to 7 seats" in run("analyze", file, "--seats", "8", status=2).stderr


def score(wagers):
    """How many standard deviations the pay is from what the monitor expects."""
    _, expected, jumps, chances = wagers.by_round()
    return (wagers.paid.sum() - expected.sum()) / sqrt((chances * jumps**2).sum())


@pytest.mark.parametrize("name", list(EDGES))
def test_the_monitor_expects_what_any_play_is_paid_and_sees_a_skim(name):
    rules, random = load(name).rules, np.random.default_rng(1)

    def careless(play, cards, face_up):
        choices = list(position_to_act(rules, play).choices)
        action, multiple = choices[random.integers(len(choices))]
        return Move(play.turn, action, multiple=multiple)

    side_bets = dict.fromkeys(games.side_bets(rules), 100)
    rounds = list(
        rounds_of(rules, careless, 1200, tuple(Stake(f"p{n}", 500 + n, side_bets) for n in range(3)))
    )
    main = maths_of(rules).wagers(rules, rounds)
    assert np.allclose(main.chances.sum(1), 1)
    assert ((main.nets == main.paid[:, None]) & (main.chances > 0)).any(1).all()
    assert abs(score(main)) < 3.9 < -score(main._replace(paid=np.minimum(main.paid, 0)))
    for bet, offer in games.side_bets(rules).items():
        assert abs(score(side_bet_wagers(rules.deck, bet, offer, rounds))) < 3.9
