"""The standalone checker deals any game again from its stored rules, and says what it leaves unchecked."""

import json

import pytest

from housebook.audit.disputes.standalone import check_dispute
from housebook.audit.log.entries import TESTER
from housebook.floor.floor import Floor
from support.casino import Clock, played, stakes_for
from support.commands import run
from support.forgery import first, forging
from support.rule_files import rules_of

JACKPOT = "stake: 1, contribution: 50%, reserve: 5%, reset: 900, prizes: {royal_flush: 100%}, envy: {pair: 2}"
GAMES = {
    "three-card-poker": ("", {"pair_plus": 100, "six_card_bonus": 100}, ["dealer"]),
    "casino-holdem": (
        f"side_bets: {{jackpot: {{cards: {{seat: 2, board: 3}}, {JACKPOT}}}}}",
        {"jackpot": 100},
        ["dealer", "board"],
    ),
    "ultimate-texas-holdem": ("", {"trips": 100}, ["dealer", "board"]),
    "let-it-ride": ("", {}, ["board"]),
    "mississippi-stud": ("", {}, ["board"]),
    "oasis": (
        f"side_bets: {{jackpot: {{{JACKPOT}}}, "
        "own: {stake: {min: 1, max: 5}, cards: {seat: 5, dealer: 2}, pays: {pair_of_aces: 1}}}",
        {"jackpot": 100, "own": 100},
        ["dealer"],
    ),
    "showdown-five": ("cards: 6", {}, []),
}


def log_of(folder, game):
    lines, side_bets, _ = GAMES[game]
    return played(folder / "test.db", rules_of(lines, game), 2, seats=3, side_bets=side_bets)


def checked(log, round_id, status=0):
    run("dispute", "export", "--db", log, round_id, "-o", file := log.with_name("file.json"), status=status)
    run("dispute", "check", file, status=status)
    return check_dispute.main([str(file)])


@pytest.mark.parametrize("game", GAMES)
def test_a_settled_and_a_void_round_pass_both_checkers(tmp_path, capsys, game):
    log = log_of(tmp_path, game)
    with Floor(log, seed="s", clock=Clock()) as floor:
        rules = floor.state.rules[floor.state.tables["main"].tenure.rules]
        floor.tables.start(TESTER, "main", stakes_for(rules, 2, side_bets=GAMES[game][1]))
        floor.tables.void(TESTER, "main-3", "It hung", player_note="Sorry")
    assert checked(log, "main-2") == 0
    said = capsys.readouterr().out
    holders = [line.split(":")[0].strip() for line in said.splitlines() if line.startswith("  ")]
    assert holders == ["seat 1", "seat 2", "seat 3", *GAMES[game][2]]
    assert "does not check the payout" in said
    assert "Nor does it check side bets" in said
    (tmp_path / "file.json").unlink()
    assert checked(log, "main-3") == 0


@pytest.mark.parametrize(
    ("kind", "forge", "status"),
    [
        ("round.settled", lambda it: it["result"]["deal"][-1]["cards"].reverse(), 1),
        ("round.settled", lambda it: it["result"]["deal"].pop(), 1),
        ("round.settled", lambda it: it["result"]["deal"][-1].update(to=0), 1),
        ("round.settled", lambda it: it["result"].pop("dealer"), 1),
        ("round.settled", lambda it: it["result"]["seats"][1]["hand"]["cards"].reverse(), 1),
        ("round.started", lambda it: it["positions"].pop(), 1),
        ("round.started", lambda it: it.update(upcard="As"), 1),
        ("round.settled", lambda it: it["result"]["seats"][0]["wagers"][-1].update(envy=1), 0),
        ("round.settled", lambda it: it["result"]["meter"]["after"].update(reserve=1), 0),
    ],
)
def test_a_forged_deal_fails_both_checkers_and_a_forged_payout_only_the_full_one(
    tmp_path, kind, forge, status
):
    log = log_of(tmp_path, "casino-holdem")
    with forging(log) as entries:
        forge(first(entries, kind, round="main-2"))
    assert checked(log, "main-2", status=1) == status


def test_a_game_or_a_behaviour_that_it_does_not_know_is_not_passed():
    for rules in ('{"game": "craps", "semantics": 1}', '{"game": "banked", "semantics": 2}'):
        with pytest.raises(ValueError, match="newer than this script"):
            check_dispute.first_hands(json.loads(rules), 1)
