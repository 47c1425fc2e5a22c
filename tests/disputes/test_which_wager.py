"""A player and an auditor are told which wager each decision was about, and why a void paid no side bet."""

from html import unescape

import pytest

from housebook.audit.disputes.replay import replay
from housebook.audit.log.reader import read
from housebook.engine.round import Move, Stake
from housebook.language.words import Words
from housebook.present.disputes.replay_reply import story_json
from housebook.present.disputes.statement import statement
from housebook.rules.loader import load_text
from support.casino import Casino
from support.commands import run

GAME = """\
name: mixed
game: banked
cards: {seat: 2, board: 3}
wagers:
  base: {stake: 1, pays: {pair: 1}}
  kick: {pays: {pair: 1}, label: {en: Kicker, de: Nachschlag}}
streets:
  - {board: 0, wager: kick, raise: [2], otherwise: fold}
  - {board: 1, withdraw: kick}
  - {board: 2, withdraw: base}
side_bets:
  late-five: {stake: {min: 1, max: 5}, cards: {seat: 2, board: 3}, pays: {pair: 1}}
  early:
    {stake: {min: 1, max: 5}, cards: {seat: 2, board: 1}, ranking: three_card, on_fold: lost, pays: {pair: 1}}
"""
SETTLE = "--ante", "10", "--player", "9h 9d", "--board", "2c 5d Ks"


@pytest.fixture(scope="module")
def voided(tmp_path_factory):
    """Seat 1 raises and withdraws, seat 2 folds, and the round is voided with two board cards up."""
    with Casino(tmp_path_factory.mktemp("mixed")) as casino:
        casino.approve_rules("main", load_text(GAME, "mixed.yaml").rules)
        round = casino.start("main", (Stake("a", 1000, {"late-five": 100}), Stake("b", 1000, {"early": 100})))
        for move in (Move(1, "raise", multiple=2), Move(2, "fold"), Move(1, "withdraw")):
            casino.floor.tables.decide("dealer", round, move)
        casino.floor.tables.void("manager1", round, "Stuck")
    return read(casino.path, lambda log: (log.created, replay(log, round)))


def test_a_statement_names_the_wager_of_each_decision(voided):
    english, german = (unescape(statement(*voided, 1, Words(language))) for language in ("en", "de"))
    assert "Kicker: The player raised 2 × the Ante." in english
    assert "Kicker: The player withdrew the wager." in english
    assert "Nachschlag: Der Spieler hat den Einsatz zurückgenommen." in german


def test_a_replay_names_the_wager_of_each_decision_but_a_fold(voided):
    created, replayed = voided
    assert [step["text"] for step in story_json(replayed, created)["steps"] if step["seat"]] == [
        "Seat 1 raises 2 Antes (Kicker).",
        "Seat 2 folds.",
        "Seat 1 withdraws (Kicker).",
    ]


def test_a_void_says_why_it_did_not_judge_a_side_bet(voided):
    rule = "1.00 USD: stake returned. A void pays this bet only if the player has seen all its cards"
    assert f"Late-five {rule}." in statement(*voided, 1, Words())
    assert f"Early {rule} and has not folded." in statement(*voided, 2, Words())


@pytest.mark.parametrize(
    ("otherwise", "decisions", "told"),
    [
        ("fold", "raise:2 withdraw ride", ["“Kicker” was withdrawn, and takes no part."]),
        ("fold", "raise:2 ride withdraw", ["“Base” was withdrawn, and takes no part."]),
        ("fold", "fold", []),
        ("check", "raise:2 withdraw ride", ["“Kicker” was withdrawn or never placed, and takes no part."]),
    ],
)
def test_a_wager_that_was_raised_and_then_withdrawn_is_accounted_for(tmp_path, otherwise, decisions, told):
    (rules := tmp_path / "mixed.yaml").write_text(GAME.replace("otherwise: fold", f"otherwise: {otherwise}"))
    said = run("settle", "--rules", rules, *SETTLE, *(f"--decision={word}" for word in decisions.split()))
    assert [line for line in said.stdout.splitlines() if "withdrawn" in line] == told


def test_the_terminal_names_the_wager_that_it_asks_about(tmp_path):
    said = run("play", "--db", tmp_path / "t.db", "--rules", "let-it-ride", input="r\nw\nn\n").stdout
    assert said.index("First bet: [r]ide") < said.index("Second bet: [r]ide")
