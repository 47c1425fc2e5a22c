"""Reports, checks, the monitor and the shuffle's tests know a banked game from its description alone."""

import random
import sqlite3
from collections import Counter
from contextlib import closing
from decimal import Decimal

import pytest

from housebook import games
from housebook.analysis.background import NotYetKnown
from housebook.audit.chain.reader import read_chain
from housebook.audit.log.entries import TESTER, RoundSettled
from housebook.audit.log.times import Period
from housebook.compliance.evidence import gather_evidence
from housebook.compliance.shuffle import sample_chain
from housebook.engine import shuffle
from housebook.engine.round import Move, Stake
from housebook.floor.create import create_log
from housebook.floor.floor import Floor
from housebook.games.table import game_of
from housebook.present.compliance.pack import evidence_pack
from housebook.present.compliance.reply import compliance_json
from housebook.rules.loader import load_text
from support.casino import Clock, as_rules, entries_of
from support.compliance import answers, checked, told
from support.forgery import forging
from support.reports import report, rows

HEAD = "game: banked\nseats: 3\nante: {min: 5, max: 50}\n"
THREE_CARDS = "ranking: three_card\ncards: {seat: 3}\n"
GAMES = {
    "three-card-poker": "",
    "let-it-ride": "",
    # Nothing is decided, nobody is played against, and only three cards are out for a seat.
    "no-decision": THREE_CARDS + "wagers: {hand: {stake: 1, pays: {pair: 1, flush: 6}}}\n",
    "all-withdrawn": THREE_CARDS + "wagers: {a: {stake: 2, pays: {pair: 2}}}\nstreets: [{withdraw: a}]\n",
    "flop": """\
cards: {seat: 2, dealer: 2, board: 3}
dealer_qualifies: queen_high
max_payout: 60
wagers:
  ante: {stake: 1, win: 1 to 2, no_game: push, bonus: {two_pair: 2}}
  call: {win: {high_card: 1, pair_of_tens: 3 to 2}}
streets:
  - {board: 0, wager: call, raise: [2, 3], otherwise: check}
  - {board: 3, wager: call, raise: [1], otherwise: fold}
side_bets:
  shared: {stake: {min: 1, max: 5}, cards: {seat: 2, board: 3}, pays: {pair_of_nines: 2}, on_fold: lost}
""",
}


def rules_named(name):
    return (
        load_text(f"name: {name}\n{HEAD}{GAMES[name]}", "game.yaml").rules if GAMES[name] else as_rules(name)
    )


def played_at_random(path, rules, rounds, seats=2, pick=None, client_seed=lambda _: ""):
    """With every side bet, and a void now and then where there is time for one."""
    chance, clock = random.Random(1), Clock()
    side_bets = {name: offer.limits.min for name, offer in games.side_bets(rules).items()}
    stakes = [Stake(f"p{seat}", rules.ante.min + seat, side_bets) for seat in range(seats)]
    create_log(path, clock=clock)
    with Floor(path, seed="banked", clock=clock) as floor:
        floor.office.set_rules(TESTER, "main", rules, ())

        def work():
            for number in range(1, rounds + 1):
                seed = shuffle.round_seed(shuffle.shift_key_from_text("banked"), f"main-{number}")
                view = floor.tables.start(
                    TESTER, "main", stakes, client_seed=client_seed(seed), commitment=shuffle.commitment(seed)
                )
                if view.turn and number % 200 == 0:
                    view = floor.tables.void(TESTER, view.round, "A card fell")
                while view.turn:
                    play = floor.state.open_rounds["main"].play
                    action = pick or chance.choice(games.options(rules, play))
                    multiple = (
                        chance.choice(game_of(rules).multiples(rules, play)) if action == "raise" else 0
                    )
                    view = floor.tables.decide(TESTER, view.round, Move(view.turn, action, multiple=multiple))

        floor.journal.transact(work)
    return path


@pytest.fixture(scope="module", params=GAMES)
def log(request, tmp_path_factory):
    return played_at_random(tmp_path_factory.mktemp("banked") / "t.db", rules_named(request.param), 1020)


def test_the_performance_report_adds_up_to_the_sql_views_wager_by_wager(log):
    made = report("performance", log)
    with closing(sqlite3.connect(f"{log.as_uri()}?immutable=1", uri=True)) as db:
        query = "SELECT name, sum(stake_units), sum(stake_units + net_units) FROM wagers"
        wanted = {
            name: (wagered, won)
            for name, wagered, won in db.execute(f"{query} WHERE outcome <> 'void' GROUP BY name")
        }

    def sums(section):
        return {
            row.get("wager"): (Decimal(row["wagered"]) * 100, Decimal(row["won"]) * 100)
            for row in rows(made, section)
        }

    side_bets, main_wagers = sums("wagers"), sums("main_wagers")
    assert side_bets.pop("main") == tuple(map(sum, zip(*main_wagers.values(), strict=True)))
    assert main_wagers | side_bets == wanted
    assert sums("summary")[None] == tuple(map(sum, zip(*wanted.values(), strict=True)))
    assert all(row["pays"] and row["return_per_wagered"] for row in rows(made, "theory"))


def test_honest_play_with_any_decisions_passes_the_shuffle_and_the_monitor(log):
    result = checked(log)
    found = answers(result)
    assert [found[id].status for id in ("integrity", "shuffle")] == ["pass"] * 2
    if result.returns[0].rules_name == "all-withdrawn":  # its one decision comes after the last card
        assert found["return_monitor"].status == "warn"
        assert "left nothing to chance" in told(found["return_monitor"])
    else:
        assert found["return_monitor"].status == "pass"
    assert "(exact)" in told(found["least_return"])
    settled = [entry.result for entry in entries_of(log) if isinstance(entry, RoundSettled)]
    net = sum(seat.net for round in settled for seat in round.seats)
    assert sum(row.returned - row.wagered for row in result.returns if row.whole) == net


def test_the_shuffles_tests_are_given_every_card_that_was_dealt(log):
    verdict = read_chain(log, lambda opened: sample_chain(opened, Period())).seeded.verdict()
    rules = next(entry.document for entry in entries_of(log) if hasattr(entry, "document"))
    assert (verdict.rounds, verdict.impossible_rounds) == (1020, 0)
    assert verdict.cards == 1020 * (2 * rules.cards.seat + rules.cards.dealer + rules.cards.board)


def test_a_board_that_is_chosen_verifies_and_yet_fails_the_shuffle(tmp_path):
    rules = rules_named("flop")

    def last_card_high(seed):
        return next(
            t for t in map(str, range(99)) if shuffle.deal(rules.deck.cards, seed, t, 9)[-1][0] in "AKQJ"
        )

    found = answers(checked(played_at_random(tmp_path / "t.db", rules, 1020, client_seed=last_card_high)))
    assert (found["integrity"].status, found["shuffle"].status) == ("pass", "fail")


@pytest.mark.parametrize("wager", ["call", "shared"])
def test_one_wager_overpaid_fails_the_monitor_for_its_own_part_of_the_game(tmp_path, wager):
    path = played_at_random(tmp_path / "t.db", rules_named("flop"), 300)
    with forging(path) as entries:
        for entry in entries:
            for seat in entry["result"]["seats"] if entry["kind"] == "round.settled" else ():
                for paid in seat["wagers"]:
                    paid["net"] *= 3 if paid["name"] == wager and paid["net"] > 0 else 1
    grave = Counter(row.wager for row in checked(path).returns if row.grave and row.status == "high")
    assert list(grave) == ["main" if wager == "call" else wager]


def test_a_period_in_which_every_stake_was_withdrawn_is_reported_and_not_judged(tmp_path):
    path = played_at_random(tmp_path / "t.db", rules_named("all-withdrawn"), 5, pick="withdraw")
    result = checked(path)
    assert not answers(result)["return_monitor"].measured
    assert compliance_json(result)["returns"] == []
    assert evidence_pack(gather_evidence(path, result))


def test_a_report_waits_for_an_edge_that_is_slow_to_work_out(tmp_path, monkeypatch):
    def not_yet(*_):
        raise NotYetKnown(None)

    monkeypatch.setattr("housebook.games.returns.known_edges", not_yet)
    made = report("performance", played_at_random(tmp_path / "t.db", rules_named("three-card-poker"), 1))
    assert rows(made, "theory")[0]["return_per_ante"] == pytest.approx(1 - 0.033730, abs=1e-6)


def test_the_report_spells_out_each_wagers_pays(tmp_path):
    made = report("performance", played_at_random(tmp_path / "t.db", rules_named("flop"), 1))
    pays = {row["wager"]: row["pays"] for row in rows(made, "theory")}
    assert all(part in pays["main"] for part in ("pair of tens 3 to 2", "two pair 2 to 1", "1 to 2", "60"))
    assert "pair of nines 2 to 1" in pays["shared"] and "nines" not in pays["main"]
