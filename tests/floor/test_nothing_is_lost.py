"""What was acknowledged stays, whatever else is done to a log's files, and is done only once."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from msgspec.structs import replace

import housebook
from housebook.audit.log.times import milliseconds
from housebook.audit.verification.verify import verify
from housebook.engine.round import Stake
from housebook.floor import recent_requests
from housebook.floor.store import Store
from support.casino import entries_of, played, signed_in
from support.commands import run
from support.forgery import tamper
from support.refusals import refused

ADMIN, ENV = signed_in("admin")
ONE_SEAT = [Stake("p1", 1000)]
BESIDE = ["db-wal", "db-shm", "db-journal", "db.lock", "head", "secrets", "retired"]


def rounds_after_a_kill(log):
    """Another process makes the copy, so that it does not touch this one's locks."""
    (folder := log.parent / "killed").mkdir()
    subprocess.run(["cp", *log.parent.glob(f"{log.name}*"), folder], check=True)
    verdict = verify(folder / log.name)
    assert verdict.ok
    return verdict.rounds


def opened_and_closed_elsewhere(log):
    code = (
        "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('SELECT * FROM head'); db.close()"
    )
    subprocess.run([sys.executable, "-I", "-S", "-c", code, log], check=True)


@pytest.mark.parametrize("running", [True, False])
def test_no_command_puts_its_output_in_the_place_of_a_logs_file(live, tmp_path, running):
    live.play(2)
    if not running:
        live.close()
    (tmp_path / "link").symlink_to("casino.db-wal")
    other = played(tmp_path / "other.db", rounds=1)
    for name in ["link", "casino.db", "casino.key", *(f"casino.{ending}" for ending in BESIDE)]:
        for command in (
            ("digest", "-o"),
            ("backup", "--db", other, "-o"),
            ("rollover", "--db", other, "--to"),
            ("rollover", "--db", other, "--to", tmp_path / "new.db", "--new-key-file"),
        ):
            assert "name" in run(*command, tmp_path / name, status=2).stderr.lower()
    if not running:
        live.reopen()
    live.play(1)
    assert rounds_after_a_kill(live.path) == 3


def test_an_output_may_have_such_an_ending_away_from_a_log(live, tmp_path):
    for name in ("casino.json", "casino.json", "report.head", "report.head", "notes-wal", "notes.lock"):
        run("digest", "-o", tmp_path / name)


def test_the_head_copy_is_kept_even_when_its_key_is_lost(tmp_path):
    played(tmp_path / "t.db", rounds=1).rename(tmp_path / "moved.db")
    (tmp_path / "t.key").unlink()
    run("digest", "-o", tmp_path / "t.head", status=2)


@pytest.mark.parametrize("mishap", ["its bytes are read", "the -wal is deleted"])
def test_nothing_is_acknowledged_into_a_wal_that_is_gone(live, mishap):
    live.play(2)
    if mishap == "its bytes are read":
        live.path.read_bytes()
        opened_and_closed_elsewhere(live.path)
    else:
        os.unlink(f"{live.path}-wal")  # noqa: PTH108
    live.play(3)
    assert rounds_after_a_kill(live.path) == 5


def test_a_commit_during_which_the_wal_goes_is_refused_and_its_retry_is_done_once(live, monkeypatch):
    commit = Store.commit

    def robbed(store, state):
        os.unlink(f"{live.path}-wal")  # noqa: PTH108
        return commit(store, state)

    with monkeypatch.context() as patch, refused("write_failed"):
        patch.setattr(Store, "commit", robbed)
        live.floor.tables.start("dealer", "main", ONE_SEAT, request_id="a")
    assert live.floor.tables.start("dealer", "main", ONE_SEAT, request_id="a").round == "main-1"
    assert rounds_after_a_kill(live.path) == 1


def test_a_backup_moved_over_a_running_log_takes_no_entries(live, tmp_path):
    run("backup", "--db", live.path, "-o", tmp_path / "backup.db", *ADMIN, env=ENV)
    live.play(2)
    (tmp_path / "backup.db").replace(live.path)
    with refused("log_behind"):
        live.play(1)


def test_reading_in_the_writers_process_keeps_its_locks_even_without_the_lock_file(live, tmp_path):
    live.play(2)
    (tmp_path / "casino.db.lock").unlink()
    assert housebook.replay(live.path, "main-1")["verified"] and housebook.verify(live.path)["ok"]
    run("digest", "-o", live.path, status=2)
    with refused("log_in_use"):
        housebook.open_log(live.path)
    opened_and_closed_elsewhere(live.path)
    assert (tmp_path / "casino.db-wal").exists()


def test_a_stop_beside_a_reader_names_the_wal_that_has_the_newest_entries(tmp_path):
    log = played(tmp_path / "t.db", rounds=1)
    play = ("play", "--db", log, "--rounds", 3)
    with closing(sqlite3.connect(log, isolation_level=None)) as reader:
        reader.execute("SELECT * FROM head").fetchall()
        assert "-wal" not in run(*play).stderr
        assert verify(shutil.copyfile(log, tmp_path / "whole.db")).rounds == 4
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM head").fetchall()
        assert "t.db-wal" in run(*play).stderr
        assert verify(log).rounds == 7


class TestARetry:
    @pytest.fixture
    def first(self, live):
        live.play(1)
        answer = live.floor.tables.start("dealer", "main", ONE_SEAT, request_id="a")
        live.finish(answer.round)
        live.play(30)  # so that it is not among the last entries, which are checked on opening
        live.close()
        return replace(answer, deadline=None)  # which a restart moves

    def retry(self, live, *damage):
        tamper(live.path, *damage)
        live.reopen()
        return replace(live.floor.tables.start("dealer", "main", ONE_SEAT, request_id="a"), deadline=None)

    @pytest.mark.parametrize("column", ["NULL", "'b'", "CAST('a' AS BLOB)", "iif(seq = 3, 'a', NULL)"])
    def test_is_recognised_whatever_the_look_up_column_says(self, live, first, column):
        assert self.retry(live, f"UPDATE entries SET request = {column}") == first

    @pytest.mark.parametrize(
        "damage",
        [
            "DELETE FROM entries WHERE request = 'a'",
            """UPDATE entries SET request = 'b', entry = replace(entry, '"id":"a"', '"id":"b"')"""
            " WHERE request = 'a'",
        ],
    )
    def test_is_refused_if_a_recent_entry_is_altered_or_missing(self, live, first, damage):
        with refused("not_signed"):
            self.retry(live, damage)
        assert live.floor.state.rounds == {"main": 32}

    def test_is_proved_within_the_window_and_found_by_its_column_beyond(self, live, first, monkeypatch):
        age = next(age for age, entry in enumerate(reversed(entries_of(live.path)), 1) if entry.request)
        monkeypatch.setattr(recent_requests, "MAX_RECENT_ENTRIES", age - 1)
        assert self.retry(live) == first
        live.close()
        monkeypatch.setattr(recent_requests, "MAX_RECENT_ENTRIES", age)
        assert self.retry(live, "UPDATE entries SET request = NULL") == first


@pytest.mark.parametrize("open_before_the_start", [False, True])
def test_a_clock_that_was_fast_at_the_start_does_not_put_off_a_timeout(live, open_before_the_start):
    round_id = live.start() if open_before_the_start else None
    live.clock.advance(3600)
    live.reopen()
    live.clock.advance(-3600)
    round_id = round_id or live.start()
    assert milliseconds(live.floor.tables.view("dealer", round_id).deadline) == live.clock() + 60_000
    live.clock.advance(60)
    assert live.floor.tables.open_round("dealer", "main") is None
    assert verify(live.path).ok
