"""`init`, `backup`, `rollover` and `upgrade` fail or are killed at each step, and are then repeated."""

import errno
import os
import shutil
from contextlib import suppress
from itertools import count

import pytest

from housebook.audit.log import layout, versions
from housebook.audit.log.entries import LogClosed, RoundSettled
from housebook.audit.log.layouts import layout_scripts, newest_layout
from housebook.audit.verification.verify import verify, verify_logs
from housebook.engine.errors import Refusal
from housebook.floor.backup import backup
from housebook.floor.create import create_log
from housebook.floor.floor import Floor
from housebook.floor.live_rollover import roll_over_live
from housebook.floor.rollover import rollover
from support.casino import PASSWORD, Casino, entries_of
from support.failing_steps import failing_at, files_in, folder_in_memory
from support.refusals import refused

FAULTS = pytest.mark.parametrize("kill", [False, True], ids=["fails", "killed"])


def as_admin(*_):
    return "admin"


def roll(folder, to="next.db"):
    return rollover(
        folder / "casino.db", folder / to, sign_in=as_admin, recover=lambda *_: ("admin", PASSWORD)
    )


def interrupted(start, command, kill):
    """For each step: a copy of the folder `start` after that step failed, and whether the command said so."""
    for number in count():
        folder = shutil.copytree(start, start.with_name(f"step{number}"))
        failed = True
        with failing_at(number, folder, kill=kill) as fault, suppress(Refusal, OSError):
            command(folder)
            failed = False
        if fault.step is None:
            assert not failed and number > 10
            return
        yield folder, failed
        shutil.rmtree(folder)


def is_writable(path):
    try:
        with Floor(path) as floor:
            assert floor.staff.sign_in("admin", PASSWORD)
            floor.staff.create_token("admin", "admin")
    except Refusal as refusal:
        assert refusal.code in ("no_log", "log_closed", "log_behind", "key_missing", "credentials_missing")
        return False
    return True


def drafts_in(folder):
    return [path.name for path in folder.rglob(".*")]


@pytest.fixture
def tmp_path():
    with folder_in_memory() as folder:
        yield folder


@pytest.fixture
def start(tmp_path):
    """A folder with a casino in it, and a backup that lacks its last round."""
    (folder := tmp_path / "start").mkdir()
    with Casino(folder) as casino:
        casino.approve_rules("main", "caribbean-stud-progressive")
        casino.play(1, side_bets={"jackpot": 100})
        backup(casino.path, folder / "backup.db", None, as_admin)
        casino.play(1, side_bets={"jackpot": 100})
    return folder


@FAULTS
def test_init_leaves_a_whole_log_or_can_be_repeated(tmp_path, kill):
    def init(folder):
        create_log(
            folder / "c.db", folder / "keys/c.key", mode="live", admin="admin", password=lambda _: PASSWORD
        )

    (empty := tmp_path / "empty").mkdir()
    for folder, failed in interrupted(empty, init, kill):
        if failed and not kill:
            assert files_in(folder).keys() <= {folder / "c.db.lock"}
        if not (folder / "c.db").exists():
            init(folder)
            assert drafts_in(folder) == []
        with Floor(folder / "c.db", folder / "keys/c.key") as floor:
            assert floor.staff.sign_in("admin", PASSWORD)


@FAULTS
def test_a_backup_is_whole_or_absent_and_can_be_repeated(start, kill):
    def back_up(folder):
        backup(folder / "casino.db", folder / "copy.db", None, as_admin)

    for folder, failed in interrupted(start, back_up, kill):
        assert kill or (folder / "copy.db").exists() != failed
        if not (folder / "copy.db").exists():
            back_up(folder)
            assert drafts_in(folder) == []
        assert entries_of(folder / "copy.db") == entries_of(start / "casino.db")
        assert (folder / "casino.db").read_bytes() == (start / "casino.db").read_bytes()


@FAULTS
@pytest.mark.parametrize(
    "lost",
    [
        "nothing",
        "tail",
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("casino.key", "casino.secrets")),
    ],
)
def test_a_rollover_can_be_repeated_and_leaves_one_writable_log(start, lost, kill):
    if lost == "tail":
        (start / "backup.db").replace(start / "casino.db")
    elif lost != "nothing":
        (start / lost).unlink()
    last = [entry for entry in entries_of(start / "casino.db") if isinstance(entry, RoundSettled)][-1]
    for folder, _ in interrupted(start, roll, kill):
        old, new = folder / "casino.db", folder / "next.db"
        if not new.exists():
            roll(folder)
            assert [name for name in drafts_in(folder) if "next.db" in name] == []
        assert (is_writable(old), is_writable(new)) == (False, True)
        assert [verdict.ok for verdict in verify_logs([old, new])] == [True, True]
        assert entries_of(new)[1].carried.meters == {"main/USD": last.result.meter.after}
        with refused("log_closed"):
            roll(folder, "third.db")


@FAULTS
def test_an_upgrade_is_whole_or_absent_and_can_be_repeated(start, monkeypatch, request, kill):
    def upgrade(folder):
        with Floor(folder / "casino.db") as floor:
            floor.upgrade("admin")

    newer = newest_layout() + 1
    monkeypatch.setitem(layout_scripts(), newer, layout_scripts()[newer - 1] + "CREATE TABLE more (it);")
    monkeypatch.setattr(versions, "_has_grown", lambda: True)
    request.addfinalizer(layout._expected_schema.cache_clear)
    for folder, _ in interrupted(start, upgrade, kill):
        assert verify(folder / "casino.db").ok
        upgrade(folder)
        added = entries_of(folder / "casino.db")[len(entries_of(start / "casino.db")) :]
        assert [entry.layout for entry in added] == [newer] and verify(folder / "casino.db").ok


def test_the_old_log_is_closed_only_when_a_rename_is_all_that_is_left(start):
    closed_without_successor = 0
    for folder, _ in interrupted(start, roll, kill=False):
        if not (folder / "next.db").exists() and not is_writable(folder / "casino.db"):
            (draft,) = folder.glob(".next.db.*")
            assert [verdict.ok for verdict in verify_logs([folder / "casino.db", draft])] == [True, True]
            closed_without_successor += 1
    # The commit that reports a failure although it was made, the rename, and the two steps of its sync.
    assert closed_without_successor == 4


def test_a_rollover_killed_again_while_it_is_repeated_still_finishes(start):
    for folder, _ in interrupted(start, roll, kill=True):
        if isinstance(entries_of(folder / "casino.db")[-1], LogClosed):
            (start.parent / "again").mkdir()
            closed = shutil.copytree(folder, start.parent / "again/start")
            break
    for folder, _ in interrupted(closed, roll, kill=True):
        if not (folder / "next.db").exists():
            roll(folder)
        assert is_writable(folder / "next.db")


def test_no_other_command_clears_away_the_key_that_a_closed_log_names(start, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, refused("write_failed", "repeat this rollover"):
        patch.setattr("housebook.floor.new_log.NewLog.publish", full)
        roll(start)
    with refused("file_exists", "did not finish"):
        create_log(start / "next.db")
    with refused("log_closed", "next.key"):
        roll(start, "third.db")
    roll(start)
    assert is_writable(start / "next.db")


def test_play_goes_on_after_a_running_writer_could_not_roll_over(live, tmp_path):
    (tmp_path / "a file").touch()
    with refused("write_failed", "Nothing was changed"):
        roll_over_live(live.floor, "admin", tmp_path / "next.db", tmp_path / "a file/next.key")
    with refused("wrong_role"):
        roll_over_live(live.floor, "manager1", tmp_path / "next.db", tmp_path / "next.key")
    assert live.play(1).status == "settled"
    roll_over_live(live.floor, "admin", tmp_path / "next.db", tmp_path / "next.key")
    assert live.play(1).round == "main-2"
    live.close()
    assert is_writable(tmp_path / "next.db")
    assert [verdict.ok for verdict in verify_logs([live.path, tmp_path / "next.db"])] == [True, True]


def test_a_new_password_is_not_logged_unless_its_file_can_be_written(live, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = entries_of(live.path)
    with monkeypatch.context() as patch, refused("write_failed"):
        patch.setattr(os, "replace", full)
        live.floor.staff.set_password("admin", "manager1", "another password")
    assert entries_of(live.path) == before


def test_all_three_work_without_hard_links_or_a_way_to_sync_a_folder(tmp_path, monkeypatch):
    def link(*_, **__):
        raise OSError(errno.EPERM, "Operation not permitted")

    def fsync(descriptor):
        if os.path.isdir(descriptor):  # noqa: PTH112
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(os, "link", link)
    monkeypatch.setattr(os, "fsync", fsync)
    Casino(tmp_path).close()
    backup(tmp_path / "casino.db", tmp_path / "copy.db", None, as_admin)
    roll(tmp_path)
    assert verify(tmp_path / "copy.db").ok and is_writable(tmp_path / "next.db")
