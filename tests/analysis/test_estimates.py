"""Games with an exchange, and the quick look that `rules validate` takes."""

from math import comb

import numpy as np
import pytest

from housebook.analysis import batch
from housebook.engine.cards import PACK
from housebook.games.caribbean.maths import betting, dealer, exchange
from housebook.games.caribbean.maths.draws import WHOLE
from housebook.games.caribbean.maths.exchange_plan import Planner
from housebook.games.caribbean.maths.parameters import parameters_of
from housebook.games.caribbean.maths.tally import edge_of
from housebook.games.returns import edge_warnings, house_edge, study
from support import counting
from support.commands import one_json, run
from support.rounds import shipped
from support.rule_files import PAYTABLE, in_place, rules_of


def test_caribbean_exchange_gets_a_narrow_interval_that_overlaps_the_reference():
    result = one_json("analyze", "caribbean-exchange")
    low, high = result["interval"]
    assert low < result["house_edge"] < high <= low + 0.0004
    assert low <= 0.04016 and high >= 0.03998
    assert result["exchanges"][0]["probability"] == pytest.approx(0.17, abs=0.01)
    assert (result["exact"], result["near_best"], "house_edge_fraction" in result) == (False, True, False)


def test_an_estimate_says_that_it_is_one_and_that_the_play_is_only_near_the_best():
    text = " ".join(run("analyze", "caribbean-exchange").stdout.split())
    assert "an estimate" in text and "99% interval" in text and "near the best" in text
    assert "exact" not in text.lower()


def test_results_and_fees_add_up_to_the_estimate():
    result = study(shipped("oasis"))
    lines, fees = result.lines, sum(fee.antes * fee.probability for fee in result.fees)
    assert float(sum(line.probability for line in lines)) == pytest.approx(1)
    assert float(fees - sum(line.probability * line.net for line in lines)) == pytest.approx(
        result.edge.value
    )
    assert float(sum(line.returned for line in lines)) == pytest.approx(
        float(result.edge.return_per_unit_wagered)
    )
    assert min(line.probability for line in lines) > 0


def test_a_strategy_that_never_exchanges_is_exact():
    assert house_edge(shipped("oasis"), 500, "always-bet") == house_edge(
        shipped("caribbean-stud"), 500, "always-bet"
    )


def rough(rules, seed):
    """With no cache in between."""
    terms = parameters_of(rules, 500)
    return edge_of(terms, "best", exchange.estimate(terms, "best", seed, True, lambda done, total: None))


def test_a_seed_repeats_an_estimate_and_another_seed_does_not():
    rules = shipped("caribbean-exchange")
    first = rough(rules, 1)
    assert first == rough(rules, 1) != rough(rules, 2)
    assert first.interval[0] < house_edge(rules, 500).value < first.interval[1]


@pytest.mark.slow
def test_the_seed_option_reaches_the_estimate_and_progress_runs_to_its_end():
    steps = []
    edge = house_edge(
        shipped("caribbean-exchange"), 500, seed="lab", progress=lambda *step: steps.append(step)
    )
    assert steps == [(done, len(steps)) for done in range(1, len(steps) + 1)]
    seeded = one_json("analyze", "caribbean-exchange", "--seed", "lab")["house_edge"]
    assert edge.value == seeded != one_json("analyze", "caribbean-exchange")["house_edge"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["caribbean-exchange", "oasis"])
def test_quick_intervals_hold_the_edge_as_often_as_they_say(name):
    truth = house_edge(shipped(name), 500).value
    edges = [rough(shipped(name), seed) for seed in range(40)]
    errors = np.array([(edge.value - truth) / (edge.interval[1] - edge.value) * 2.576 for edge in edges])
    assert (abs(errors) > 2.576).sum() <= 2
    assert 0.6 < errors.std() < 1.4


def worth_of_exchanging(terms, hand, upcard, kept):
    """In Antes, over every draw and every hidden four, with the discards known."""
    held = [card for place, card in enumerate(hand) if kept >> place & 1]
    gone = [card for card in hand if card not in held]
    finals = counting.completions(terms.deck, held, counting.without(terms.deck, hand, [upcard]))
    shown = PACK.index(upcard)
    # Draws with one shape and the same cards of the upcard's suit face the same hidden fours.
    in_suit = ((finals & 3 == shown & 3) << (finals >> 2).astype(np.int32)).sum(1)
    _, rows, counts = np.unique(in_suit * batch.SHAPES + batch.shapes(finals), True, return_counts=True)
    outcomes = dealer.face(
        terms.deck, terms.qualifier, finals[rows], np.full(len(rows), shown), batch.encode([gone] * len(rows))
    )
    bets = betting.bet_totals(terms, batch.strengths(finals[rows]), outcomes) / outcomes.sum(0)
    values = bets if len(gone) in terms.forces_bet else np.maximum(bets, -1)
    return np.average(values, weights=counts) - terms.fee(len(gone))


@pytest.mark.parametrize("count", [3, pytest.param(40, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", ["caribbean-exchange", "oasis"])
def test_best_judges_an_exchange_nearly_as_full_enumeration_does(name, count):
    terms, chance = parameters_of(shipped(name), 500), np.random.default_rng(6)
    planner = Planner(terms, "best")
    rows = chance.integers(len(planner.table.hands), size=300)
    hands, (kept, gains) = planner.table.hands[rows], planner.plan(rows)
    for row, up in chance.permutation(np.argwhere((kept != WHOLE) & (dealer.unseen(terms.deck, hands) > 0)))[
        :count
    ]:
        hand = [PACK[code] for code in hands[row]]
        outcomes = np.array(counting.dealer_outcomes(terms.deck, terms.qualifier, hand, PACK[up]))
        stands = max(-1, betting.bet_totals(terms, batch.strengths(hands[[row]])[0], outcomes) / comb(46, 4))
        exact = worth_of_exchanging(terms, hand, PACK[up], kept[row, up]) - stands
        assert gains[row, up] == pytest.approx(exact, abs=0.02, rel=0.01)


def test_validate_warns_of_an_exchange_that_gives_the_game_away():
    (warning,) = edge_warnings(rules_of("exchange: {fees: {5: 0}}", "caribbean-exchange"))
    assert "the game favours the player" in warning and "an estimate" in warning


def test_where_the_quick_look_cannot_tell_the_sign_it_points_to_analyze():
    table = PAYTABLE.replace("200 to 1", "100 to 1").replace("flush: 5 to 1", "flush: 23 to 4")
    (warning,) = edge_warnings(rules_of(in_place(table), "oasis"))
    assert warning.startswith("cannot tell") and "housebook analyze" in warning


def test_validate_warns_of_a_game_in_which_every_hand_ties():
    rules = rules_of("deck: {wild_ranks: [2, 3, 4, 5, 6, 7, 8, 9, T, J, Q, K]}", "caribbean-joker")
    (warning,) = edge_warnings(rules)
    assert warning.startswith("the house has no edge")
    assert [(line.outcome, line.probability) for line in study(rules).lines] == [("push", 1)]


def test_validate_finds_a_player_edge_that_rounding_hides_at_both_limits():
    table = in_place(PAYTABLE.replace("  pair: 1 to 1", "  pair: 5 to 4"))
    rules = rules_of(f"currency: JPY\nante: {{min: 1, max: 3}}\n{table}")
    assert house_edge(rules, 1).value > 0 and house_edge(rules, 3).value > 0 > house_edge(rules, 2).value
    (warning,) = edge_warnings(rules)
    assert "favours the player at an Ante of 2 JPY" in warning


@pytest.mark.parametrize(
    ("lines", "extends", "cause"),
    [
        ("five_plus_one: {pays: {straight: 15}}", "caribbean-stud-5plus1", "five_plus_one bet favours"),
        ("jackpot: {reset: 300000}", "caribbean-stud-progressive", "at its reset it returns"),
        ("jackpot: {contribution: 100%}", "caribbean-stud-progressive", "in the long run"),
    ],
)
def test_validate_warns_of_a_side_bet_that_favours_the_player(lines, extends, cause):
    (warning,) = edge_warnings(rules_of(f"side_bets: {{{lines}}}", extends))
    assert cause in warning
