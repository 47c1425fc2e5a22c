"""A log has one successor, and its key signs one history, however its files are moved about."""

import shutil

import pytest

from housebook.audit.log.encoding import MAX_ENTRY_BYTES
from housebook.audit.verification.verify import verify_logs
from housebook.floor.floor import Floor
from housebook.floor.meter_requests import MeterRequest
from support import other_versions
from support.casino import Casino, acts_of, as_rules, entries_of, signed_in
from support.commands import one_json, run
from support.layouts import born_in_layout_one
from support.refusals import refused

ADMIN, ENV = signed_in("admin")


def roll(old, new, *more, status=0):
    return run("rollover", "--db", old, "--to", new, *more, *ADMIN, env=ENV, status=status)


def write(log, *more, status=0):
    return run("token", "create", "admin", "--db", log, *more, *ADMIN, env=ENV, status=status)


@pytest.fixture
def log(live, tmp_path):
    """A closed writer's log, with backup.db, which lacks its last round."""
    live.play(1)
    run("backup", "--db", live.path, "-o", tmp_path / "backup.db", *ADMIN, env=ENV)
    live.play(1)
    live.close()
    return live.path


def test_a_restored_log_gets_one_successor_and_the_whole_log_takes_nothing_more(log, tmp_path):
    whole = log.read_bytes()
    shutil.copyfile(tmp_path / "backup.db", log)
    roll(log, tmp_path / "b.db")
    assert "b.db" in roll(log, tmp_path / "c.db", status=2).stderr
    log.write_bytes(whole)
    assert "rolled over" in write(log, status=2).stderr
    assert "rolled over" in roll(log, tmp_path / "c.db", status=2).stderr
    assert not list(tmp_path.glob("c.*"))


@pytest.mark.parametrize("first", ["casino.db", "backup.db"])
def test_a_backup_under_its_own_name_shares_the_one_successor(log, tmp_path, first):
    env = ENV | {"HOUSEBOOK_NEW_PASSWORD": "only an example"}  # without its key, an admin is recovered
    (second,) = {"casino.db", "backup.db"} - {first}
    run("rollover", "--db", tmp_path / first, "--to", tmp_path / "b.db", *ADMIN, env=env)
    again = run("rollover", "--db", tmp_path / second, "--to", tmp_path / "c.db", *ADMIN, env=env, status=2)
    assert "b.db" in again.stderr and "rolled over" in write(log, status=2).stderr


def test_an_older_note_of_another_log_retires_only_that_log(log, tmp_path):
    (tmp_path / "other.retired").write_text("housebook/0123\n")
    write(log)


def test_a_backup_from_before_a_planned_rollover_gets_no_second_successor(log, tmp_path):
    roll(log, tmp_path / "b.db")
    shutil.copyfile(tmp_path / "backup.db", log)
    assert "b.db" in roll(log, tmp_path / "c.db", status=2).stderr


def test_a_key_that_turns_up_after_the_rollover_does_not_reopen_the_log(log, tmp_path):
    (keys := tmp_path / "keys").mkdir()
    for ending in (".key", ".head", ".secrets"):
        shutil.move(log.with_suffix(ending), keys)
    roll(log, tmp_path / "b.db")
    found = ("--key-file", keys / "casino.key")
    assert "rolled over" in write(log, *found, status=2).stderr
    assert "rolled over" in roll(log, tmp_path / "c.db", *found, status=2).stderr


def test_a_successor_can_take_its_predecessors_names_and_be_rolled_over_in_turn(log, tmp_path):
    for year in ("2025", "2026"):
        roll(log, tmp_path / "next.db")
        for ending in (".db", ".key", ".head", ".secrets"):
            log.with_suffix(ending).rename(tmp_path / f"{year}{ending}")
            (tmp_path / f"next{ending}").rename(log.with_suffix(ending))
        write(log)


def test_the_marker_that_release_1_0_wrote_still_stops_a_writer(log, tmp_path):
    log.with_suffix(".retired").write_text("housebook/0123\n")
    assert "housebook/0123" in write(log, status=2).stderr
    assert "housebook/0123" in roll(log, tmp_path / "b.db", status=2).stderr


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_a_backup_restored_elsewhere_with_a_link_to_the_key_is_behind(log, tmp_path, link):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    getattr(elsewhere / "casino.key", link)(log.with_suffix(".key"))
    with refused("log_behind"):
        Floor(shutil.copyfile(tmp_path / "backup.db", elsewhere / "casino.db"))
    write(log)


def test_a_rollover_through_a_link_to_the_key_knows_the_gap_and_retires_the_whole_log(log, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (elsewhere / "casino.key").symlink_to(log.with_suffix(".key"))
    restored = shutil.copyfile(tmp_path / "backup.db", elsewhere / "casino.db")
    done = one_json("rollover", "--db", restored, "--to", elsewhere / "b.db", *ADMIN, env=ENV)
    assert (done["gap"], done["recovered_admin"]) == ("known", None)
    assert "rolled over" in write(log, status=2).stderr


def test_files_kept_beside_a_link_to_the_key_still_count(log, tmp_path):
    (vault := tmp_path / "vault").mkdir()
    log.with_suffix(".key").symlink_to(log.with_suffix(".key").rename(vault / "secret"))
    whole = log.read_bytes()
    shutil.copyfile(tmp_path / "backup.db", log)
    assert "is behind" in write(log, status=2).stderr
    log.write_bytes(whole)
    write(log)
    with refused("log_behind"):
        Floor(tmp_path / "backup.db", vault / "secret")


def test_a_writer_says_when_it_has_no_head_to_recognise_a_restore_by(log):
    log.with_suffix(".head").unlink()
    assert "head_copy_missing" in write(log).stderr
    assert "head_copy_missing" not in write(log).stderr


def test_a_rollover_states_the_reserve_that_it_carries(live, tmp_path):
    opening = MeterRequest("open", "main", "100", "5", currency="USD")
    live.floor.office.approve(
        "manager2", live.floor.office.change_meter("manager1", opening, "New").proposal.change
    )
    live.close()
    assert "at 100.00, with a reserve of 5.00." in roll(live.path, tmp_path / "next.db").stdout


@pytest.fixture
def large(tmp_path):
    """A test log, which needs no sign-in, with more to carry over than an ordinary entry holds."""
    with born_in_layout_one(), Casino(tmp_path, mode="test") as casino:
        for prefix in "ab":
            tables = [f"{prefix}{number}" for number in range(700)]
            made = casino.floor.office.propose("manager1", as_rules("oasis"), (), tables, "賭" * 2000)
            casino.floor.office.approve("manager2", made.proposal.change)
    return casino.path


def test_more_is_carried_than_an_entry_holds_and_a_log_that_1_0_left_stuck_is_rescued(large, tmp_path):
    released, new = other_versions.released(tmp_path / "1.0"), tmp_path / "next.db"
    status, reply = released.run("rollover", "--db", large, "--to", new)
    assert (status, reply["error"]["code"], new.exists()) == (2, "bad_value", False)
    assert "next.key" in roll(large, tmp_path / "other.db", status=2).stderr
    roll(large, new)
    assert (entries_of(new)[1].v, len(entries_of(new)[1].carried.tables)) == (2, 1400)
    assert new.stat().st_size > MAX_ENTRY_BYTES
    assert released.run("verify", "--db", new)[1]["error"]["code"] == "newer_format"
    run("play", "--db", new, "--table", "b7", "--rounds", 2)
    roll(new, tmp_path / "third.db")
    assert [verdict.ok for verdict in verify_logs([large, new, tmp_path / "third.db"])] == [True] * 3


def test_too_much_to_carry_is_refused_before_anything_is_changed(log, tmp_path, monkeypatch):
    monkeypatch.setattr("housebook.floor.successor.MAX_CARRIED_BYTES", 1000)
    before = sorted(tmp_path.iterdir()), acts_of(log)
    assert "over the limit" in roll(log, tmp_path / "next.db", status=2).stderr
    assert (sorted(tmp_path.iterdir()), acts_of(log)) == before
    write(log)
