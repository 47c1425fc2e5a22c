"""The battery passes fair shuffles and fails planted faults."""

import hashlib

import numpy as np
import pytest
from scipy.stats import binom

from housebook.analysis.rng import battery as battery_module
from housebook.analysis.rng import duplicates, samples
from housebook.analysis.rng.battery import TESTS, Battery
from housebook.analysis.rng.samples import ONE_DECK
from housebook.engine import shuffle
from housebook.engine.cards import PACK
from housebook.engine.rules import Deck

DECKS = [ONE_DECK, Deck(1, 2, ()), Deck(2, 0, ()), Deck(1, 16, ()), Deck(8, 16, ())]


def shuffled(rounds, deck=ONE_DECK, seed=0):
    """Fair shuffles, as places in the fresh deck."""
    return np.random.default_rng(seed).permuted(np.tile(np.arange(len(deck.cards)), (rounds, 1)), axis=1)


def fed(rows, deck=ONE_DECK, battery=None):
    battery = battery or Battery()
    for cards in np.array(deck.cards, object)[rows].tolist():
        battery.add(deck, cards)
    return battery


def failed(verdict):
    return {test.name for test in verdict.tests if test.status == "fail"}


def swapping(choose):
    """`shuffle.deal`, with another choice of the card to swap."""

    def deal(deck, seed, client_seed, count):
        cards, stream = list(deck), shuffle.stream(seed, client_seed, 2 * len(deck))
        for place in range(len(deck) - 1):
            other = choose(place, stream[2 * place] * 256 + stream[2 * place + 1])
            cards[place], cards[other] = cards[other], cards[place]
        return tuple(cards[:count])

    return deal


SWAPS = {
    "any position": lambda place, word: word % 52,
    "never in place": lambda place, word: place + 1 + word % (51 - place),
    "one byte modulo 52": lambda place, word: word % 256 % 52,
    "one byte modulo the cards left": lambda place, word: place + word % 256 % (52 - place),
}


@pytest.mark.parametrize("fault", SWAPS)
def test_a_faulty_swap_in_the_production_shuffle_fails_at_one_in_a_million(fault, monkeypatch):
    monkeypatch.setattr(shuffle, "deal", swapping(SWAPS[fault]))
    assert "positions" in failed(samples.sample(ONE_DECK, "s", 8000).verdict(1e-6))


def test_the_same_harness_passes_with_a_sound_swap(monkeypatch):
    monkeypatch.setattr(shuffle, "deal", swapping(lambda place, word: place + word % (52 - place)))
    assert samples.sample(ONE_DECK, "s", 8000).verdict().status == "pass"


@pytest.mark.parametrize("again", [{1900: 7}, {n: n - 1000 for n in range(1001, 2001)}])
def test_a_repeated_seed_fails_even_if_it_is_repeated_once(again, monkeypatch):
    def round_seed(key, round_id):
        number = int(round_id.removeprefix("main-"))
        return hashlib.sha256(b"%d" % again.get(number, number)).digest()

    monkeypatch.setattr(shuffle, "round_seed", round_seed)
    assert "duplicates" in failed(samples.sample(ONE_DECK, "s", 2000).verdict(1e-6))


def test_a_long_cycle_is_found_in_bounded_memory(monkeypatch):
    monkeypatch.setattr(duplicates, "MAX_REMEMBERED", 500)
    rows = shuffled(9000)[:, :10]
    battery = fed(rows)
    assert battery.verdict().status == "pass"
    assert battery._duplicates[10]._held <= 500
    assert "duplicates" in failed(fed(rows, battery=battery).verdict(1e-6))


def chosen(keep):
    """Fair shuffles, less half of those that `keep` turns down."""
    rows = shuffled(8000)[:, :10]
    return rows[keep(rows) | (np.arange(len(rows)) % 2 == 0)][:4000]


def following(keep):
    """Likewise, where `keep` also sees the round before."""
    kept = []
    for number, row in enumerate(shuffled(5000)[:, :10].tolist()):
        if number % 2 == 0 or keep(kept[-1], row):
            kept.append(row)
    return np.array(kept)


def kinds(groups):
    return np.array([len(set(row)) for row in groups.tolist()])


FAULTS = {
    "chi_square": lambda: chosen(lambda rows: (rows != 51).all(axis=1)),
    "positions": lambda: chosen(lambda rows: rows[:, 7] < 36),
    "poker": lambda: chosen(lambda rows: kinds(rows[:, :5] // 4) == 5),
    "suits": lambda: chosen(lambda rows: kinds(rows[:, :5] % 4) > 2),
    "runs": lambda: chosen(lambda rows: (np.diff(rows) < 0).sum(axis=1) < 5),
    "interplay_correlation": lambda: chosen(lambda rows: (rows[:, 2] < 26) == (rows[:, 8] < 26)),
    "serial_correlation": lambda: following(lambda before, row: np.corrcoef(before, row)[0, 1] > 0),
    "overlaps": lambda: following(lambda before, row: len({*before} & {*row}) < 2),
    "colour_runs": lambda: following(lambda before, row: (before[0] % 4 in (1, 2)) == (row[0] % 4 in (1, 2))),
    "coupon_collector": lambda: following(lambda before, row: row[0] % 4 == before[0] % 4),
    "duplicates": lambda: shuffled(2000)[[*range(2000), 3]],
}


@pytest.mark.parametrize("name", TESTS)
def test_each_test_fails_on_the_fault_that_it_looks_for(name):
    assert name in failed(fed(FAULTS[name]()).verdict(1e-4))


@pytest.mark.parametrize("deck", DECKS[1:], ids=str)
def test_every_kind_of_deck_passes_when_fair_and_fails_when_its_last_card_hides(deck):
    rows = shuffled(6000, deck)[:, :20]
    assert fed(rows, deck).verdict().status == "pass"
    hidden = np.array(deck.cards)[rows[:, :10]] == deck.cards[-1]
    assert "chi_square" in failed(fed(rows[~hidden.any(axis=1)], deck).verdict(1e-6))


def exchanged_if_low(rows, battery):
    """Five more cards come only after ten low ones, so that those five are mostly high."""
    for row in rows.tolist():
        battery.add(ONE_DECK, [PACK[card] for card in row[: 15 if sum(row[:10]) < 230 else 10]])
    return battery


def test_a_deal_whose_length_depends_on_its_cards_is_not_taken_for_bias():
    rows = shuffled(20_000)
    drawn = rows[rows[:, :10].sum(axis=1) < 230, 10:15]
    assert binom.sf((drawn >= 26).sum(), drawn.size, 0.5) < 1e-9  # what a plain count would conclude
    assert exchanged_if_low(rows, Battery()).verdict().status == "pass"


def test_a_fault_in_the_exchanged_cards_alone_is_found():
    rows = shuffled(6000)
    rows[::3, 10:17] = np.sort(rows[::3, 10:17])
    assert failed(exchanged_if_low(rows, Battery()).verdict(1e-6)) == {"positions"}


def test_tables_that_finish_in_the_order_of_their_cards_are_not_taken_for_correlated():
    rows = shuffled(4000)[:, :10].reshape(-1, 20, 10).tolist()
    by_table, as_one = Battery(), Battery()
    for together in rows:
        for row, table in sorted(zip(together, range(20), strict=True)):
            by_table.add(ONE_DECK, [PACK[card] for card in row], f"t{table}")
            as_one.add(ONE_DECK, [PACK[card] for card in row])
    assert by_table.verdict().status == "pass"
    assert "serial_correlation" in failed(as_one.verdict())


def test_the_verdict_does_not_depend_on_how_the_rounds_are_batched(monkeypatch):
    def p_values():
        battery = Battery()
        for number, row in enumerate(shuffled(1500)[:, :12].tolist()):
            battery.add(ONE_DECK, [PACK[card] for card in row], f"t{number * number % 7}")
        return [test.p_value for test in battery.verdict().tests]

    whole = p_values()
    monkeypatch.setattr(battery_module, "_BATCH", 7)
    assert p_values() == pytest.approx(whole)


@pytest.mark.parametrize("rounds", [0, 1, 2, 6, 999])
def test_a_small_sample_never_passes(rounds):
    verdict = fed(shuffled(rounds)).verdict()
    assert (verdict.status, verdict.p_value) == ("too_small", None)
    assert {(test.status, test.p_value) for test in verdict.tests} == {("too_small", None)}


def test_a_small_sample_can_still_fail():
    assert fed(shuffled(1)[[0, 0, 0]]).verdict(1e-6).status == "fail"


def test_many_tables_of_one_round_are_too_small_for_the_tests_between_rounds():
    battery = Battery()
    for number, row in enumerate(shuffled(1000).tolist()):
        battery.add(ONE_DECK, [PACK[card] for card in row], f"t{number}")
    verdict = battery.verdict()
    small = {test.name for test in verdict.tests if test.status == "too_small"}
    assert small == {"serial_correlation", "overlaps", "colour_runs", "coupon_collector"}
    assert verdict.status == "too_small"


@pytest.mark.parametrize("last", [("2c",), ("JK",), ("1x",), (), PACK], ids=str)
@pytest.mark.parametrize("fair", [0, 1000])
def test_one_round_that_the_deck_cannot_deal_fails_the_sample(last, fair):
    battery = fed(shuffled(fair)[:, :10])
    battery.add(ONE_DECK, PACK[:9] + last, opening=10)
    verdict = battery.verdict(1e-6)
    assert (verdict.status, verdict.p_value, verdict.impossible_rounds) == ("fail", 0, 1)


def assert_calibrated(verdicts):
    """Neither the tests together nor any one of them fails more often than chance explains."""
    p_values = np.array([[test.p_value for test in verdict.tests] for verdict in verdicts])
    together = np.array([verdict.p_value for verdict in verdicts])
    for level in 0.05, 0.01:
        most = binom.isf(1e-4, len(verdicts), level)
        assert (together < level).sum() <= most
        assert (p_values < level).sum(axis=0).max() <= most
        print(level, (together < level).sum(), (p_values < level).sum(axis=0), "of", len(verdicts))


def test_fair_shuffles_fail_no_more_often_than_the_level_says():
    decks = [DECKS[run % 4] for run in range(100)]
    assert_calibrated(
        [fed(shuffled(1000, deck, run)[:, :15], deck).verdict(0) for run, deck in enumerate(decks)]
    )


@pytest.mark.slow
def test_the_production_shuffle_fails_no_more_often_than_the_level_says():
    verdicts = []
    for run in range(4000):
        battery, deck = Battery(), DECKS[run % len(DECKS)]
        for _, cards in samples.deals(deck, f"run {run}", 1000, 15):
            battery.add(deck, cards if cards[0] < "8" else cards[:10])
        verdicts.append(battery.verdict(0))
    assert_calibrated(verdicts)


def judged(rounds, cards):
    """`cards` gives what one round deals from its shuffled deck."""
    tests = Battery()
    for _, deck in samples.deals(ONE_DECK, "few cards", rounds, 12):
        tests.add(ONE_DECK, *cards(deck))
    return tests.verdict()


@pytest.mark.parametrize("size", [2, 3, 6, 9])
def test_a_fair_deal_of_any_size_passes(size):
    assert judged(5000, lambda deck: (deck[:size],)).status == "pass"


def test_rounds_of_mixed_sizes_and_draws_that_depend_on_the_cards_pass():
    sizes = iter(range(10**6))

    def cards(deck):
        opening = (6, 9, 10)[next(sizes) % 3]
        return deck[: opening + 2 * (deck[0][0] in "2345")], "", opening

    assert judged(9000, cards).status == "pass"


def test_a_deal_of_six_from_a_deck_with_no_aces_fails():
    verdict = judged(2000, lambda deck: ([card for card in deck if card[0] != "A"][:6],))
    assert (verdict.status, verdict.impossible_rounds) == ("fail", 0)
