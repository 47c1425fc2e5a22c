"""A new game needs its own parts and one line in the table of games, and no other edit.

Run as a script, this file is `housebook` with one more game: each seat and the dealer get five cards, the
dealer's first two face up, and a seat may `double` its Ante or `stand`. The higher hand wins at evens.
"""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from housebook.engine.deal_plan import DealPlan, Portion
from housebook.engine.errors import Refusal
from housebook.engine.game import Game
from housebook.engine.playable import deck_faults
from housebook.engine.round import DEALER, Move, Result, RoundState, Wager, ranked, seat_result
from housebook.engine.rules import Rules
from housebook.games.table import GAMES, GameParts
from housebook.language.narrator import Narrator, Term
from housebook.settings.rule_format import RuleFormat


class ToyRules(Rules, frozen=True, tag="toy"):
    cards: str  # a showdown means something else by this key


class Toy(Game):
    rules_type, noun = ToyRules, "a toy"
    actions = timeout_actions = ("stand", "double")
    wagers = ("ante", "double")

    def faults(self, rules):
        return deck_faults(rules, 5, 5, "")

    def plan(self, rules, seats, moves):
        return DealPlan(*(Portion(seat, 5) for seat in range(1, seats + 1)), Portion(DEALER, 5, (1, 2)))

    def options(self, rules, play):
        return self.actions

    def decide(self, rules, play, move):
        if move.action not in self.actions:
            raise Refusal("action_not_offered", f"A toy has no {move.action}.")
        return RoundState(
            play.stakes,
            (*play.moves, move),
            move.seat + 1 if move.seat < len(play.stakes) else None,
            play.dealt,
        )

    def settle(self, rules, play, deck, meter, void):
        plan, seats = self.plan(rules, len(play.stakes), ()), []
        dealer = ranked(plan.hand(DEALER, deck), ())
        for seat, stake in enumerate(play.stakes, 1):
            hand = ranked(plan.hand(seat, deck), ())
            outcome = "void" if void else "win" if hand.strength > dealer.strength else "lose"
            net, odds = {"void": (0, None), "win": (stake.ante, (1, 1)), "lose": (-stake.ante, None)}[outcome]
            names = self.wagers[: 1 + (Move(seat, "double") in play.moves)]
            seats.append(
                seat_result(hand, outcome, [Wager(name, stake.ante, net, odds) for name in names], True)
            )
        return Result(plan.deal(deck), tuple(seats), dealer)


class ToyFormat(RuleFormat):
    keys = {"cards": {"description": "The colour of their backs.", "type": "string", "default": "red"}}

    def build(self, builder):
        return ToyRules(**builder.shared_fields(), cards=builder.value("cards"))

    def written(self, rules):
        return {"cards": rules.cards}


class ToyNarrator(Narrator):
    wagers = {"double": "Double"}

    def title(self, rules):
        return "Toy poker"

    def terms(self, words, rules):
        return [Term("Ties", ["Lose"], ["The dealer wins a tie."])]

    def reasons(self, words, rules, result, seat):
        return ["The higher hand wins."]

    def told_to_player(self, words, move):
        return f"The player chose to {move.action}."

    def told_to_auditor(self, move):
        return f"{move.action}s"


def toy_strategy(name, rules, ante):
    return lambda play, cards, face_up: Move(play.turn, "double" if len(face_up) == 2 else "stand")


RULE_FILE = "name: toy-table\ngame: toy\ncards: blue\n"


def housebook(folder, *arguments, status=0, typed=""):
    command = [sys.executable, __file__, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, input=typed, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    Path(folder, "toy.yaml").write_text(RULE_FILE)
    housebook(
        folder, "play", "--db", "toy.db", "--rules", "toy.yaml", "--rounds", 30, "--seats", 2, "--seed", "s"
    )
    return lambda *arguments, **how: housebook(folder, *arguments, **how)


def test_it_is_dealt_verified_and_replayed(run):
    verdict = json.loads(run("verify", "--db", "toy.db", "--json"))
    assert (verdict["ok"], verdict["rounds"]) == (True, 30)
    told = json.loads(run("replay", "--db", "toy.db", "main-1", "--json"))
    assert (told["verified"], told["dealer"]["upcard"]) == (True, told["dealer"]["cards"][0])
    assert [wager["name"] for wager in told["seats"][1]["wagers"]] == ["ante", "double"]
    assert "Seat 2 doubles." in [step["text"] for step in told["steps"]]


def test_it_is_played_at_the_terminal(run):
    assert "The higher hand wins." in run("play", "--db", "own.db", "--rules", "toy.yaml", typed="s\nn\n")


def test_it_has_a_statement_and_a_dispute_file(run):
    page = run("dispute", "statement", "--db", "toy.db", "main-1", "--seat", 2, "-o", "/dev/stdout")
    for sentence in ("The player chose to double.", "The dealer wins a tie.", "Double 5.00 USD"):
        assert sentence in page
    run("dispute", "export", "--db", "toy.db", "main-1", "-o", "round.json")
    assert "OK: main-1 is signed" in run("dispute", "check", "round.json")


def test_it_is_reported_with_no_theoretical_return(run):
    sections = json.loads(run("report", "performance", "--db", "toy.db", "--json"))["sections"]
    assert [(row["rounds"], row["wagered"]) for row in sections["summary"]["rows"]] == [(30, "600.00")]
    assert [(row["return_per_wagered"], row["basis"]) for row in sections["theory"]["rows"]] == [
        (None, "not analysed")
    ]


def test_compliance_calls_its_return_not_analysed(run):
    result = json.loads(
        run("comply", "--db", "toy.db", "--profile", "gli-19", "--json", "--pack", "pack.zip", status=1)
    )
    checks = {check["id"]: check for check in result["checks"]}
    assert checks["integrity"]["status"] == "pass"
    for check in (checks["least_return"], checks["return_monitor"]):
        assert check["status"] == "warn" and "not analysed" in check["evidence"]
        assert "100" not in check["evidence"] + "".join(check["details"]).partition(")")[2]


def test_its_rule_file_is_checked_and_compared(run):
    assert "not analysed" in run("rules", "validate", "toy.yaml")
    assert "is not analysed" in run("analyze", "toy.yaml", status=2)
    compared = run("rules", "diff", "caribbean-stud", "toy.yaml")
    assert "is now blue" in compared and "after   not analysed" in compared
    assert "cards: 5" in run("rules", "show", "showdown-five")


if __name__ == "__main__":
    GAMES["toy"] = GameParts(Toy(), "__main__:ToyFormat", "__main__:ToyNarrator", "__main__:toy_strategy")
    from housebook.cli.main import main

    main()
