"""Replay, what is owed, search, the SQL views and dispute files, for shipped and made-up banked games."""

import json
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from housebook.audit.disputes import dispute_file
from housebook.audit.disputes.replay import replay
from housebook.audit.log.entries import TESTER
from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify
from housebook.engine.round import Move, Stake
from housebook.floor.create import create_log
from housebook.floor.floor import Floor
from support import banked, other_versions
from support.casino import Clock, as_rules, played
from support.commands import one_json, run, run_json
from support.forgery import first, forging
from support.refusals import refused

ROUNDS = 8
NAMES = [f"main-{number}" for number in range(1, ROUNDS + 1)]


def play(path, rules, chance):
    """Random decisions. The last round is voided half way, if it has a decision to wait for."""
    create_log(path, clock=Clock())
    with Floor(path, seed="s", clock=Clock()) as floor:
        floor.office.set_rules(TESTER, "main", rules, ())
        for name in NAMES:
            floor.tables.start(TESTER, "main", banked.random_stakes(chance, rules, 3))
            while round := floor.state.open_rounds.get("main"):
                if name == NAMES[-1] and len(round.play.moves) == 2:
                    floor.tables.void(TESTER, name, "It hung")
                else:
                    floor.tables.decide(TESTER, name, banked.random_move(chance, rules, round.play))
    return path


@pytest.fixture(scope="module", params=[*banked.SHIPPED, *range(8)])
def _log(request, tmp_path_factory):
    chance, game = random.Random(request.param), request.param
    rules = as_rules(game) if isinstance(game, str) else banked.rules_from(banked.describe(chance))
    return play(tmp_path_factory.mktemp("banked") / "t.db", rules, chance)


@pytest.fixture
def log(_log, tmp_path):
    return shutil.copytree(_log.parent, tmp_path / "copy") / _log.name


def query(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def units(amount):
    return int(amount.replace(".", ""))


def test_the_views_hold_each_card_decision_and_wager_as_replay_tells_it(log):
    told = run_json("replay", "--db", log, *NAMES)
    assert all(it["verified"] for it in told) and verify(log).ok
    for round in told:
        here = f"WHERE round = '{round['round']}'"
        held = {}
        for holder, seat, card in query(
            log, f"SELECT holder, seat, card FROM cards {here} ORDER BY position"
        ):
            held.setdefault((holder, seat), []).append(card)
        board = held.pop(("board", None), [])
        assert query(log, f"SELECT board FROM rounds {here}") == [(" ".join(board) or None,)]
        assert round["board"] == (board if round["status"] == "settled" else board[: len(round["board"])])
        assert held.pop(("dealer", None), None) == (round["dealer"] and round["dealer"]["cards"])
        assert held == {("seat", seat["seat"]): seat["dealt"] for seat in round["seats"]}
        for seat in round["seats"]:
            own = f"{here} AND seat = {seat['seat']}"
            words = query(
                log, f"SELECT action || coalesce(':' || multiple, '') FROM decisions {own} ORDER BY seq"
            )
            assert [word for (word,) in words] == seat["decisions"]
            assert query(log, f"SELECT name, stake_units, net_units FROM wagers {own}") == [
                (wager["name"], units(wager["stake"]), units(wager["net"])) for wager in seat["wagers"]
            ]
        total = sum(units(seat["net"]) for seat in round["seats"])
        assert query(log, f"SELECT net_units FROM rounds {here}") == [(total,)]


def test_a_search_finds_each_seat_by_its_hand_and_outcome(log):
    told = run_json("replay", "--db", log, *NAMES)
    seats = [
        (it["round"], s["seat"], s["category"], s["outcome"], s["net"]) for it in told for s in it["seats"]
    ]
    for hand, outcome in {seat[2:4] for seat in seats}:
        found = run_json("rounds", "find", "--db", log, "--hand", hand, "--outcome", outcome)
        assert [(it["round"], it["seat"], it["category"], it["outcome"], it["net"]) for it in found] == [
            seat for seat in seats if seat[2:4] == (hand, outcome)
        ]


def test_a_dispute_file_tells_the_same_round_without_the_log(log, tmp_path):
    for name in (NAMES[0], NAMES[-1]):
        run("dispute", "export", "--db", log, name, "-o", file := tmp_path / f"{name}.json")
        checked, told = one_json("dispute", "check", file), one_json("replay", "--db", log, name)
        assert checked["ok"] and "OK" in run("dispute", "check", file).stdout
        assert [checked["replay"][key] for key in ("seats", "board", "dealer")] == [
            told[key] for key in ("seats", "board", "dealer")
        ]


def test_a_short_payment_is_owed_in_replay_in_the_file_and_to_the_approver(log, tmp_path):
    run("rounds", "adjust", "main-2", "--seat", 2, "--amount", 3, "--reason", "Short", "--db", log)
    with forging(log) as entries:
        seat = first(entries, "round.settled", round="main-2")["result"]["seats"][1]
        seat["net"] -= 300
        next(iter(seat["wagers"]), {"net": 0})["net"] -= 300
    assert [it["owed"] for it in one_json("replay", "--db", log, "main-2", status=1)["seats"]] == [
        "0.00",
        "3.00",
        "0.00",
    ]
    assert "The player is owed 3.00" in run("replay", "--db", log, "main-2", status=1).stdout
    proposal = one_json("change", "show", "A1", "--db", log)
    assert (proposal["account"]["owed"], proposal["warnings"]) == ("3.00", [])
    checked = read(log, lambda log: dispute_file.check(dispute_file.export(log, replay(log, "main-2"))))
    assert [finding.code for finding in checked.findings] == ["payout_mismatch"]


@pytest.mark.parametrize("forged", ["board", "multiple", "no multiple"])
def test_a_forged_board_or_raise_fails_the_check_of_the_file(tmp_path, forged):
    log = tmp_path / "t.db"
    run(
        "play",
        "--db",
        log,
        "--rules",
        "mississippi-stud",
        "--rounds",
        1,
        "--strategy",
        "always-bet",
        "--seed",
        "s",
    )
    with forging(log) as entries:
        if forged == "board":
            first(entries, "round.settled")["result"]["deal"][-1]["cards"].reverse()
        elif forged == "multiple":
            first(entries, "round.decided")["multiple"] = 3
        else:
            del first(entries, "round.decided")["multiple"]
    checked = read(log, lambda log: dispute_file.check(dispute_file.export(log, replay(log, "main-1"))))
    assert checked.findings and not checked.ok
    assert "NOT VERIFIED" in run("replay", "--db", log, "main-1", status=1).stdout


def test_the_longest_round_fits_a_dispute_file(tmp_path):
    raised = {f"w{number}": {"pays": "1 to 1"} for number in range(8)}
    description = {
        "name": "long",
        "game": "banked",
        "ante": {"min": 1, "max": 100},
        "cards": {"seat": 2, "dealer": 0, "board": 3},
        "wagers": {"ante": {"stake": 1, "pays": "1 to 1"}, **raised},
        "streets": [{"board": 0, "wager": name, "raise": [1], "otherwise": "fold"} for name in raised],
    }
    create_log(log := tmp_path / "t.db")
    with Floor(log) as floor:
        floor.office.set_rules(TESTER, "main", banked.rules_from(description), ())
        view = floor.tables.start(TESTER, "main", [Stake(f"p{seat}", 100) for seat in range(7)])
        while view.turn:
            view = floor.tables.decide(TESTER, "main-1", Move(view.turn, "raise", multiple=1))
    run("dispute", "export", "--db", log, "main-1", "-o", file := tmp_path / "round.json")
    assert len(json.loads(file.read_text())["entries"]) == 59 and one_json("dispute", "check", file)["ok"]


def test_a_log_of_release_one_takes_a_banked_game_once_it_is_upgraded(tmp_path):
    log = shutil.copytree(Path(__file__).parents[1] / "released/1.0/open", tmp_path / "open") / "casino.db"
    with Floor(log) as floor:
        active = {name: it.role for name, it in floor.state.users.items() if not it.disabled}
        proposer, approver, *_ = (name for name, role in active.items() if role == "manager")
        size, asked = floor.journal.store.size, (proposer, as_rules("let-it-ride"), (), ["pit"], "A new game")
        with refused("upgrade_needed", "`housebook upgrade`"):
            floor.office.propose(*asked)
        assert floor.journal.store.size == size
        floor.upgrade(next(name for name, role in active.items() if role == "admin"))
        assert (
            floor.office.approve(approver, floor.office.propose(*asked).proposal.change).status == "applied"
        )
    assert verify(log).ok
    assert query(log, "SELECT count(multiple), count(board) FROM decisions, rounds") == [(0, 0)]


def test_a_successor_has_the_layout_of_the_log_before_it(tmp_path):
    old = other_versions.released(tmp_path / "site")
    old.must("play", "--db", tmp_path / "1.db", "--rules", "oasis", "--rounds", 1)
    played(tmp_path / "2.db", "casino-holdem", 1)
    for layout in (1, 2):
        run("rollover", "--db", tmp_path / f"{layout}.db", "--to", later := tmp_path / f"after-{layout}.db")
        assert query(later, "PRAGMA user_version") == [(layout,)] and verify(later).ok
    assert old.must("verify", "--db", tmp_path / "after-1.db")["ok"]
