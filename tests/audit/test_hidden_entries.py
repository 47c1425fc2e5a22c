"""Rows are deleted, or their look-up columns altered. No reader then gives a wrong answer as right."""

import shutil

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from housebook.audit.chain.reader import read_chain
from housebook.audit.controls import signed_state, snapshots
from housebook.audit.disputes import chain_search, search
from housebook.audit.log.entries import TESTER
from housebook.audit.log.reader import Log, read
from housebook.audit.verification.verify import verify
from housebook.cli.main import main
from housebook.engine.errors import Damage
from housebook.floor.floor import Floor
from support.casino import Casino, as_rules, played
from support.commands import one_json, run, run_json
from support.forgery import codes, documents, keys_of, tamper, unguarded
from support.other_versions import released

HIDINGS = {
    "deleted": "DELETE FROM entries WHERE {}",
    "nulled": "UPDATE entries SET kind = NULL, subject = NULL, time = NULL WHERE {}",
    "refiled": "UPDATE entries SET subject = 'main-9' WHERE {}",
}
QUESTIONS = [
    "rules show --table main",
    "rules show --table main --at 2026-03-01T12:00:35Z",
    "table list",
    "table history main",
    "change list",
    "replay main-1",
    "rounds find --player p1 --to 2026-03-01T12:00:03Z",
]


@pytest.fixture(autouse=True)
def _each_read_as_a_new_process(monkeypatch):
    monkeypatch.setattr(signed_state, "_LOGS_REMEMBERED", 0)
    signed_state.remembered.clear()


@pytest.fixture(scope="module")
def _original(tmp_path_factory):
    """Each act has a block of entries to itself, so that deleting one spoils the proof of no other."""
    with Casino(tmp_path_factory.mktemp("original"), mode="test") as casino:
        casino.approve_rules("main")
        office = casino.floor.office
        for act in (
            lambda: office.set_rules(TESTER, "main", as_rules("oasis"), ()),
            lambda: office.set_rules(TESTER, "main", as_rules("caribbean-exchange"), ()),
            lambda: office.adjust("auditor", "main-1", 1, "25", "A complaint"),
            lambda: office.approve("manager1", "A1"),
            lambda: [office.set_status("manager1", "main", it, "A check") for it in ("suspended", "open")],
            lambda: office.set_rules(TESTER, "main", as_rules("caribbean-stud"), ()),
            lambda: office.set_status("manager1", "main", "suspended", "For the night"),
        ):
            casino.play(22, player="always-bet")
            act()
        casino.approve_rules("side")
        casino.play(22, "side", player="always-bet")
    return casino.path


def copy_of(path, folder):
    return shutil.copytree(path.parent, folder) / path.name


@pytest.fixture
def log(_original, tmp_path):
    return copy_of(_original, tmp_path / "copy")


def resign_snapshots(path, change):
    signer = keys_of(path).signer()
    opened = read(path, lambda log: [it.open(log.verifier) for it in snapshots.stored(log.db)])
    with unguarded(path) as db:
        for snapshot in opened:
            change(snapshot.state)
            db.execute("INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?)", snapshots.sign(snapshot, signer))


def as_release_one_left_it(path):
    resign_snapshots(path, lambda state: setattr(state, "index", None))


def answer(path, question):
    result = CliRunner().invoke(main, [*question.split(), "--db", str(path), "--json"])
    assert "A fault in Housebook" not in result.stderr
    return result


def where(path, kind):
    return [entry["seq"] for entry in documents(path) if entry["kind"].startswith(kind) and entry["seq"] > 20]


@pytest.mark.parametrize("hiding", HIDINGS)
@pytest.mark.parametrize("age", ["new", "old and short", "old and long"])
def test_each_answer_is_true_or_says_that_it_is_not_proved(log, tmp_path, monkeypatch, hiding, age):
    if age != "new":
        as_release_one_left_it(log)
    if age == "old and long":
        monkeypatch.setattr(signed_state, "READ_WHOLE_UP_TO", 0)
    truth = {question: answer(log, question) for question in QUESTIONS}
    assert {result.exit_code for result in truth.values()} == {0}
    statuses = where(log, "table.status_set")
    rows = [f"seq = {seq}" for kind in ("table.", "adjustment.", "change.a") for seq in where(log, kind)]
    rows += [f"seq IN {tuple(statuses[:2])}", "seq BETWEEN 64 AND 255"]
    for number, row in enumerate(rows):
        copy = copy_of(log, tmp_path / str(number))
        tamper(copy, HIDINGS[hiding].format(row))
        for question in QUESTIONS:
            got = answer(copy, question)
            may_be_unproved = age != "new" and ("history" in question or "--at" in question)
            assert (
                got.stdout == truth[question].stdout
                or got.exit_code == 1
                or (may_be_unproved and "Unproved" in got.stderr)
            ), (row, question)
            if age == "new" and hiding != "deleted" and "BETWEEN" not in row:
                assert (got.exit_code, got.stdout) == (0, truth[question].stdout), (row, question)


def test_only_what_a_long_old_log_cannot_prove_is_called_unproved(log, monkeypatch):
    def unproved():
        return [question for question in QUESTIONS if "nproved" in answer(log, question).stderr]

    monkeypatch.setattr(signed_state, "READ_WHOLE_UP_TO", 0)
    assert unproved() == []
    as_release_one_left_it(log)
    assert unproved() == [QUESTIONS[1], QUESTIONS[3]]
    assert {row["proved"] for row in run_json("table", "history", "--db", log)} == {False}


@pytest.mark.parametrize("old", [False, True])
@pytest.mark.parametrize("question", QUESTIONS[:-1])
def test_no_answer_about_rules_status_or_adjustments_reads_the_rounds(log, monkeypatch, question, old):
    if old:
        as_release_one_left_it(log)
    monkeypatch.setattr(signed_state, "READ_WHOLE_UP_TO", 0)
    rows, seen = Log.rows, set()
    monkeypatch.setattr(Log, "rows", lambda *a, **k: (seen.add(it.seq) or it for it in rows(*a, **k)))
    assert answer(log, question).exit_code == 0
    assert 0 < len(seen) < 40 < 500 < read(log, lambda log: log.head.size)


@pytest.mark.parametrize("facts", ["", "--player p1", "--table main", "--day 2026-03-01", "--last 500"])
@pytest.mark.parametrize("hiding", HIDINGS)
@pytest.mark.parametrize("rows", ["seq BETWEEN 64 AND 255", "subject = 'main-50'", "subject = 'main-154'"])
def test_a_search_lists_every_round_or_says_that_it_could_not(log, facts, hiding, rows):
    truth = answer(log, f"rounds find {facts}")
    tamper(log, f"DELETE FROM players WHERE seq IN (SELECT seq FROM entries WHERE {rows})")
    tamper(log, HIDINGS[hiding].format(rows))
    assert answer(log, f"rounds find {facts}").exit_code == 1
    assert truth.exit_code == 0 and '"main-154"' in truth.stdout


def test_a_search_that_rests_on_the_index_of_players_says_so(log, monkeypatch):
    truth = answer(log, "rounds find --player p1")
    tamper(log, "DELETE FROM players")
    assert (answer(log, "rounds find --player p1").stdout, truth.stderr) == (truth.stdout, "")
    assert (
        "No player" not in run("rounds", "find", "--db", log, "--player", "p1", "--day", "2020-01-01").stdout
    )
    monkeypatch.setattr(search, "READ_FOR_A_PLAYER_UP_TO", 100)
    assert "unproved" in answer(log, "rounds find --player p1").stderr
    run("rounds", "find", "--db", log, "--player", "p1", "--csv", sheet := log.with_name("found.csv"))
    assert "UNPROVED" in sheet.read_text("utf-8")
    assert not read_chain(log, lambda chain: chain_search.page(chain, search.Query(player="p1"), 5)).proved


@pytest.mark.parametrize("hiding", ["deleted", "nulled"])
@pytest.mark.parametrize(
    "rows",
    ["subject = 'side-22'", "subject = 'side-22' AND kind <> 'round.started'", "kind = 'shift.revealed'"],
)
def test_a_hidden_round_is_not_absent_nor_open_and_its_key_is_not_unrevealed(log, hiding, rows):
    assert "no_such_round" in answer(log, "replay side-23").stderr
    tamper(log, HIDINGS[hiding].format(rows))
    assert answer(log, "replay side-22").exit_code == 1


def test_a_hidden_decision_of_an_open_round_is_noticed(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules()
        casino.bet(casino.start(seats=2))
    tamper(casino.path, HIDINGS["nulled"].format("kind = 'round.decided'"))
    assert (
        one_json("replay", "--db", casino.path, "main-1", status=1)["findings"][0]["code"] == "entry_missing"
    )


def test_the_writer_refuses_to_act_on_what_is_hidden_and_can_still_stop_a_table(log):
    as_release_one_left_it(log)
    tamper(log, f"DELETE FROM entries WHERE seq = {where(log, 'adjustment.')[0]} OR subject = 'main-100'")
    with Floor(log) as floor:
        size = floor.journal.store.size
        for round_id in ("main-1", "main-100"):
            with pytest.raises(Damage):
                floor.office.adjust("auditor", round_id, 1, "25", "The same complaint")
        assert floor.journal.store.size == size
    run("table", "suspend", "side", "--db", log)


def test_a_state_that_a_process_remembers_is_not_used_for_another_history(log, tmp_path, monkeypatch):
    monkeypatch.setattr(signed_state, "_LOGS_REMEMBERED", 4)
    fork = copy_of(log, tmp_path / "fork")
    run("table", "suspend", "side", "--db", log)
    run("table", "close", "side", "--db", fork)
    for path, status in [(log, "suspended"), (fork, "closed")] * 2:
        assert run_json("table", "list", "--db", path)[1]["status"] == status


@pytest.mark.parametrize("old", [False, True])
def test_verify_finds_an_index_that_the_key_holder_has_forged(log, old):
    if old:
        as_release_one_left_it(log)
        run("rounds", "adjust", "main-2", "--seat", 1, "--amount", 1, "--reason", "Why", "--db", log)
    assert verify(log).ok

    def forget(state):
        state.index = state.index and replace(state.index, adjustments={})

    resign_snapshots(log, forget)
    assert codes(log) == {"snapshot_mismatch"}


def test_release_one_and_this_version_can_take_turns_at_one_log(tmp_path):
    old, log = released(tmp_path / "site"), tmp_path / "t.db"
    adjust = ("rounds", "adjust", "main-1", "--seat", 1, "--amount", 1, "--reason", "Why", "--db", log)
    old.must("play", "--db", log, "--rules", "oasis", "--rounds", 2)
    for write in (old.must, run, old.must, run):
        write(*adjust)
    played(log, "oasis", 1, seed="another")
    assert old.must("verify", "--db", log)["ok"] and verify(log).ok
    assert [it["id"] for it in one_json("replay", "--db", log, "main-1")["adjustments"]] == [
        "A1",
        "A2",
        "A3",
        "A4",
    ]
