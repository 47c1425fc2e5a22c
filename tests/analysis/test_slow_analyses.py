"""Nobody waits on a first analysis of a hold'em game that they did not ask for, and no figure is guessed."""

import threading
from fractions import Fraction

import pytest

from housebook.analysis import background
from housebook.games import returns
from housebook.rules.loader import load, load_text
from support.casino import Casino
from support.commands import one_json, run
from support.service import Served, eventually, ok

# Four board cards and no dealer: it counts as slow, and still takes only a second or two.
FOUR = """
name: four
game: banked
ante: {min: 5, max: 50}
cards: {seat: 2, board: 4}
wagers:
  ante: {stake: 1, pays: {flush: 9, two_pair: 3, pair_of_jacks: 1}}
  more: {pays: {two_pair: 1}}
streets:
  - {board: 3, wager: more, raise: [1], otherwise: check}
"""


@pytest.fixture
def proposed(tmp_path, monkeypatch):
    monkeypatch.setenv("HOUSEBOOK_CACHE", str(tmp_path / "cache"))
    with Casino(tmp_path) as casino:
        casino.approve_rules("main")
        record = casino.floor.office.propose(
            "manager1", load_text(FOUR, "four").rules, (), ["new"], "A trial"
        )
        yield casino, record.proposal


def test_an_approver_is_told_that_the_edge_is_not_yet_known_and_may_wait_for_it(proposed):
    casino, proposal = proposed
    show = ("change", "show", proposal.change, "--db", casino.path)
    told = run(*show).stdout
    assert "against best play: not yet known" in told
    assert "cannot tell whether the game favours the player" in told
    waited = run(*show, "--wait").stdout
    assert "(exact)" in waited and "Warning: the game favours the player" in waited
    assert run(*show).stdout == waited


def test_validate_says_so_if_it_cannot_tell_the_sign_in_time(tmp_path, monkeypatch):
    monkeypatch.setenv("HOUSEBOOK_CACHE", str(tmp_path / "cache"))
    rules = load_text(FOUR, "four").rules
    (doubt,) = returns.edge_warnings(rules, 0.001)
    assert doubt.startswith(
        "cannot tell whether the game favours the player: the house edge is not yet known"
    )
    (known,) = returns.edge_warnings(rules, 600)
    assert known.startswith("the game favours the player")
    assert returns.edge_warnings(rules, 0) == [known]


def test_the_service_works_it_out_in_the_background_while_a_table_plays_on(proposed, tmp_path):
    casino, proposal = proposed
    with Served(casino.floor) as served:
        api = served.api("manager2")

        def edges():
            return ok(api.get(f"/changes/{proposal.change}"))["effect"][0]["house_edge"]

        first = edges()
        assert first["after"] is None and first["if_none"]["after"].endswith("% worked out)")
        casino.play(3)
        edge = eventually(lambda: edges()["least_ante"]["after"], 300)
        (file := tmp_path / "four.yaml").write_text(FOUR)
        assert Fraction(edge["house_edge_fraction"]) == Fraction(
            one_json("analyze", file)["house_edge_fraction"]
        )


def test_the_console_shows_progress_and_reloads_until_the_par_sheet_is_ready(proposed):
    casino, _ = proposed
    with Served(casino.floor) as served:
        browser, path = served.browser("auditor"), "/rules/ultimate-texas-holdem/par-sheet"
        waiting = browser.get(path, headers={"accept": "text/html"})
        assert (waiting.status_code, waiting.headers["refresh"]) == (503, "2")
        assert "% worked out" in waiting.text and "running in the background" in waiting.text
    with Served(casino.floor) as served:  # a new worker, which need not finish that one first
        browser = served.browser("auditor")
        casino.approve_rules("other", load_text(FOUR, "four").rules)
        path = f"/rules/{casino.floor.state.tables['other'].tenure.rules}/par-sheet"
        assert eventually(lambda: "Best play on street 1" in browser.get(path).text, 300)


def test_the_console_shows_progress_until_a_performance_report_has_its_returns(proposed):
    casino, _ = proposed
    casino.approve_rules("other", load_text(FOUR, "four").rules)
    with Served(casino.floor) as served:
        browser, path = served.browser("auditor"), "/reports?report=performance&format=html"
        assert eventually(lambda: browser.get(path).status_code == 200, 300)
        assert "best play, exact" in browser.get(path).text
        casino.approve_rules("third", load("ultimate-texas-holdem").rules)
        waiting = browser.get(path, headers={"accept": "text/html"})
        assert (waiting.status_code, waiting.headers["refresh"]) == (503, "2")
        assert "ultimate-texas-holdem are not yet known" in waiting.text and "% worked out" in waiting.text


def test_the_oldest_background_request_is_forgotten_and_a_failure_is_tried_again(monkeypatch):
    for name, fresh in {
        "_enabled": threading.Event(),
        "_jobs": {},
        "_changed": threading.Condition(),
    }.items():
        monkeypatch.setattr(background, name, fresh)
    background.enable()
    gate, attempts = threading.Event(), []

    def slow(progress):
        progress(1, 2)
        gate.wait()

    for key in range(background.MAX_BACKGROUND_ANALYSES + 3):
        with pytest.raises(background.NotYetKnown):
            background.attempt(key, slow)
    assert list(background._jobs) == list(range(3, background.MAX_BACKGROUND_ANALYSES + 3))
    gate.set()

    def failing_once(progress):
        progress(0, 1)
        attempts.append(1)
        return 1 // (len(attempts) - 1)

    with pytest.raises(ZeroDivisionError):
        background.attempt("fails", failing_once, 1e9)
    assert background.attempt("fails", failing_once, 1e9) == 1
