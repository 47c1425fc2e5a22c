"""A log is evidence: reading it changes nothing, and plain SQL sees what Housebook sees."""

import os
import shutil
import sqlite3
from contextlib import closing

import jsonschema
import pytest

from housebook.audit.log.access import read_file
from housebook.audit.log.versions import schemas
from housebook.audit.verification.verify import verify
from housebook.engine.round import Move
from support.casino import played
from support.commands import run, run_json
from support.forgery import documents

READERS = [
    ("verify",),
    ("key",),
    ("checkpoint",),
    ("replay", "main-1"),
    ("table", "list"),
    ("change", "list"),
]


def contents(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


def query(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


@pytest.mark.parametrize("command", READERS)
def test_reading_needs_no_key_and_leaves_the_folder_as_it_was(tmp_path, command):
    (evidence := tmp_path / "evidence 100%?#").mkdir()
    log = shutil.copyfile(played(tmp_path / "t.db"), evidence / "t.db")
    before = contents(evidence)
    run(*command, "--db", log)
    assert contents(evidence) == before


def test_what_a_crash_left_in_the_wal_is_read_but_not_touched(live, tmp_path):
    live.play(3)
    (crashed := tmp_path / "crashed").mkdir()
    for name in ("casino.db", "casino.db-wal"):
        shutil.copyfile(tmp_path / name, crashed / name)
    before = contents(crashed)
    verdict = verify(crashed / "casino.db")
    assert (verdict.ok, verdict.rounds) == (True, 3)
    assert contents(crashed) == before


def test_a_log_is_read_beside_its_writer(live):
    live.play(3)
    assert verify(live.path).rounds == 3
    live.play(1)
    assert verify(live.path).unrevealed_rounds == 4


def test_a_read_is_done_again_if_a_writer_came_meanwhile(tmp_path):
    log, seen = played(tmp_path / "t.db", rounds=1), []

    def count(db):
        seen.append(db.execute("SELECT count(*) FROM rounds").fetchone()[0])
        if len(seen) == 1:
            played(log, rounds=2)
        return seen[-1]

    assert (read_file(log, count), seen) == (3, [1, 3])


def test_a_closed_log_is_one_file_and_its_key_is_private(tmp_path):
    played(tmp_path / "t.db")
    assert sorted(os.listdir(tmp_path)) == ["t.db", "t.head", "t.key"]  # noqa: PTH208
    assert (tmp_path / "t.key").stat().st_mode & 0o777 == 0o600


def test_the_views_agree_with_replay(tmp_path):
    log = played(tmp_path / "t.db", "caribbean-exchange", 40, seats=2, table="room-2")
    replays = run_json("replay", "--db", log, *(f"room-2-{n}" for n in range(1, 41)))
    seats = [(told["round"], seat) for told in replays for seat in told["seats"]]
    assert query(log, "SELECT round, table_name, status, seed FROM rounds ORDER BY started_seq") == [
        (told["round"], "room-2", "settled", told["seed"]) for told in replays
    ]
    assert sorted(query(log, "SELECT round, seat, name, net_units FROM wagers")) == sorted(
        (round_id, seat["seat"], wager["name"], int(wager["net"].replace(".", "")))
        for round_id, seat in seats
        for wager in seat["wagers"]
    )
    decisions = query(log, "SELECT round, seat, action FROM decisions ORDER BY seq")
    assert decisions == [
        (round_id, seat["seat"], made) for round_id, seat in seats for made in seat["decisions"]
    ]
    assert "exchange" in {action for _, _, action in decisions}
    dealer = query(log, "SELECT card FROM cards WHERE holder = 'dealer' ORDER BY seq, position")
    assert [card for (card,) in dealer] == [card for told in replays for card in told["dealer"]["cards"]]


def test_no_hidden_card_or_seed_of_an_open_round_is_anywhere_in_the_files(live, tmp_path):
    round_id = live.start(seats=2)
    live.floor.tables.decide("dealer", round_id, Move(1, "exchange", (1, 2, 3, 4, 5)))
    deal = live.floor.dealing.deal_of(round_id)
    secrets = [deal.seed, live.floor.dealing.shifts.key(1)]
    hidden = [card for card in deal.deck if card != deal.round.started.upcard]
    assert len(hidden) == 19

    def check():
        stored = b"".join(path.read_bytes() for path in tmp_path.glob("casino.db*"))
        stored += run("replay", "--db", live.path, round_id, "--json").stdout_bytes
        assert f'"{deal.round.started.upcard}"'.encode() in stored
        assert not [card for card in hidden if f'"{card}"'.encode() in stored]
        assert not [secret for secret in secrets if secret in stored or secret.hex().encode() in stored]

    check()
    live.close()
    check()
    assert query(live.path, "SELECT count(*) FROM cards") == [(0,)]
    assert query(live.path, "SELECT status, seed FROM rounds") == [("open", None)]


def test_entries_meet_the_published_schema_and_a_wrong_one_does_not(live):
    live.play(3)
    validator, entries = jsonschema.Draft202012Validator(schemas()), documents(live.path)
    assert all(map(validator.is_valid, entries))
    assert not validator.is_valid(entries[-1] | {"seed": "xyz"})
