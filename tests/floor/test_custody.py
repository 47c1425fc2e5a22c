"""Keys, locks, backups, restores and rollovers, as an admin meets them."""

import shutil

import pytest

from housebook.audit.controls.history import History
from housebook.audit.log.reader import read
from housebook.engine.errors import Refusal
from housebook.floor.floor import Floor
from support.casino import PASSWORD, entries_of, played
from support.commands import one_json, run, run_json

ENV = {"HOUSEBOOK_PASSWORD": PASSWORD, "HOUSEBOOK_NEW_PASSWORD": PASSWORD}
INIT = ("init", "--operator", "Harbour", "--timezone", "Europe/Malta", "--admin", "admin")
SUSPEND = ("table", "suspend", "main", "--reason", "A check", "--user", "manager1")
JACKPOT = {"side_bets": {"jackpot": 100}}


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def as_admin(*args, **more):
    return one_json(*args, "--user", "admin", env=ENV, **more)


def refusal(*args, env=ENV):
    return run(*args, env=env, status=2).stderr


@pytest.fixture
def jackpot(live):
    live.approve_rules("main", "caribbean-stud-progressive")
    live.play(5, **JACKPOT)
    return live


@pytest.mark.parametrize("taken", ["c.db", "c.key", "c.secrets", "c.db-wal"])
def test_init_never_overwrites_a_file(tmp_path, taken):
    (tmp_path / taken).write_text("precious")
    assert "never overwritten" in refusal(*INIT, "--db", tmp_path / "c.db")
    assert files(tmp_path) == {taken: b"precious"}


@pytest.mark.parametrize(
    ("wrong", "password", "says"),
    [
        (("--timezone", "Mars/Olympus"), PASSWORD, "not a time zone"),
        (("--day-starts", "25:00"), PASSWORD, "not a time of day"),
        (("--admin", "house"), PASSWORD, "taken"),
        (("--operator", " "), PASSWORD, "operator's name"),
        ((), "short", "8 to 1024"),
        ((), "", "HOUSEBOOK_NEW_PASSWORD"),
    ],
)
def test_a_refused_init_leaves_nothing(tmp_path, wrong, password, says):
    given = dict(zip(INIT[1::2], INIT[2::2], strict=True)) | dict(zip(wrong[::2], wrong[1::2], strict=True))
    words = [word for option in given.items() for word in option]
    assert says in refusal(
        "init", *words, "--db", tmp_path / "c.db", env={"HOUSEBOOK_NEW_PASSWORD": password}
    )
    assert files(tmp_path) == {}


def test_a_second_writer_is_told_where_to_go(live):
    assert "through its API" in refusal(*SUSPEND, "--db", live.path)
    assert live.play(1).status == "settled"


def test_a_missing_or_wrong_key_says_what_to_do(live, tmp_path):
    live.close()
    played(tmp_path / "other.db", rounds=1)
    before = live.path.read_bytes()
    assert "not of this log" in refusal(*SUSPEND, "--db", live.path, "--key-file", tmp_path / "other.key")
    assert "housebook rollover" in refusal(*SUSPEND, "--db", live.path, "--key-file", tmp_path / "none.key")
    assert live.path.read_bytes() == before


def test_a_backup_is_whole_while_the_writer_runs_and_never_overwrites(jackpot, tmp_path):
    copy = tmp_path / "copy.db"
    result = as_admin("backup", "--db", jackpot.path, "-o", copy)
    assert (result["ok"], result["rounds"]) == (True, 5)
    assert entries_of(copy) == entries_of(jackpot.path)
    assert "never overwritten" in refusal("backup", "--db", jackpot.path, "-o", copy, "--user", "admin")


def test_a_backup_that_does_not_verify_is_not_kept(tmp_path):
    from support.forgery import tamper

    log = played(tmp_path / "t.db")
    tamper(log, "UPDATE entries SET entry = entry || ' ' WHERE seq = 5")
    before = files(tmp_path)
    assert "not kept" in run("backup", "--db", log, "-o", tmp_path / "copy.db", status=1).stderr
    assert files(tmp_path) == before


def test_a_planned_rollover_closes_the_old_log_and_carries_everything(jackpot, tmp_path):
    _, token = jackpot.floor.staff.create_token("admin", "manager1")
    jackpot.floor.office.roll_back("manager1", "main")
    jackpot.close()
    new = tmp_path / "next.db"
    before = [one_json("table", "list", "--db", jackpot.path), run_json("user", "list", "--db", jackpot.path)]
    assert as_admin("rollover", "--db", jackpot.path, "--to", new)["gap"] == "none"
    assert one_json("table", "list", "--db", new) == before[0] | {"rounds": 0}
    assert run_json("user", "list", "--db", new) == before[1]
    assert "rolled over" in refusal(*SUSPEND, "--db", jackpot.path)
    assert "already rolled over" in refusal(
        "rollover", "--db", jackpot.path, "--to", tmp_path / "3.db", "--user", "admin"
    )
    assert (
        one_json("change", "approve", "C3", "--db", new, "--user", "manager2", env=ENV)["status"] == "applied"
    )
    run(*SUSPEND[:-2], "--db", new, env={"HOUSEBOOK_TOKEN": token})
    assert [verdict["ok"] for verdict in run_json("verify", "--db", jackpot.path, "--db", new)] == [
        True,
        True,
    ]


def test_a_planned_rollover_waits_for_open_rounds(jackpot, tmp_path):
    jackpot.start()
    jackpot.close()
    assert "main-6" in refusal(
        "rollover", "--db", jackpot.path, "--to", tmp_path / "next.db", "--user", "admin"
    )
    assert not list(tmp_path.glob("next*"))


def test_after_a_lost_disk_both_logs_verify_the_gap_is_stated_and_the_meter_carries(jackpot, tmp_path):
    left_open = jackpot.start(**JACKPOT)
    backup, new = tmp_path / "backup.db", tmp_path / "next.db"
    as_admin("backup", "--db", jackpot.path, "-o", backup)
    meter = jackpot.floor.state.meters["main/USD"]
    jackpot.finish(left_open)
    jackpot.play(3, **JACKPOT)
    jackpot.close()
    signed, origin = read(jackpot.path, lambda log: (log.head.size, log.head.origin))
    shutil.copyfile(backup, jackpot.path)

    assert "housebook rollover" in refusal(*SUSPEND, "--db", jackpot.path)
    done = as_admin("rollover", "--db", jackpot.path, "--to", new)
    assert (done["gap"], done["entries_signed"], done["left_open"]) == ("known", signed, [left_open])
    assert done["entries_kept"] == len(entries_of(backup)) < signed
    assert jackpot.path.read_bytes() == backup.read_bytes()

    jackpot.path = new
    jackpot.reopen()
    jackpot.play(1, **JACKPOT)
    assert entries_of(new)[-1].result.meter.before == meter
    jackpot.close()
    adjust = (
        "rounds",
        "adjust",
        left_open,
        "--seat",
        1,
        "--amount",
        6,
        "--reason",
        "Left open",
        "--origin",
        origin,
    )
    assert one_json(*adjust, "--db", new, "--user", "auditor", env=ENV)["id"] == "A1"
    assert (
        one_json("change", "approve", "A1", "--db", new, "--user", "manager1", env=ENV)["status"]
        == "approved"
    )
    assert [verdict["ok"] for verdict in run_json("verify", "--db", backup, "--db", new)] == [True, True]


def test_with_the_keys_folder_lost_too_the_casino_still_reopens(jackpot, tmp_path):
    jackpot.close()
    (rescue := tmp_path / "rescue").mkdir()
    restored, new = shutil.copyfile(jackpot.path, rescue / "casino.db"), rescue / "next.db"
    fresh = {"HOUSEBOOK_NEW_PASSWORD": "a fresh password"}
    done = one_json("rollover", "--db", restored, "--to", new, env=fresh)
    assert (done["gap"], done["recovered_admin"]) == ("unknown", "admin")
    assert entries_of(new)[1].by == "house"
    assert "password is wrong" in refusal(*SUSPEND, "--db", new)
    env = {"HOUSEBOOK_PASSWORD": "a fresh password", "HOUSEBOOK_NEW_PASSWORD": PASSWORD}
    run("user", "password", "manager1", "--db", new, "--user", "admin", env=env)
    with Floor(new) as floor:
        assert floor.staff.sign_in("manager1", PASSWORD) == "manager1"
    jackpot.path = new
    jackpot.reopen()
    assert jackpot.play(1, **JACKPOT).status == "settled"
    jackpot.close()
    assert [verdict["ok"] for verdict in run_json("verify", "--db", restored, "--db", new)] == [True, True]


def test_a_lost_key_alone_still_needs_the_admins_password(jackpot, tmp_path):
    jackpot.close()
    jackpot.path.with_suffix(".key").unlink()
    rollover = ("rollover", "--db", jackpot.path, "--to", tmp_path / "next.db")
    assert "password is wrong" in refusal(
        *rollover, "--user", "admin", env={"HOUSEBOOK_PASSWORD": "a guess!"}
    )
    done = as_admin(*rollover)
    assert (done["gap"], done["recovered_admin"]) == ("none", None)


def test_a_log_that_was_never_written_to_rolls_over_with_no_gap(tmp_path):
    run(*INIT, "--db", tmp_path / "1.db", env=ENV)
    for old, new in ("12", "23"):
        done = as_admin("rollover", "--db", tmp_path / f"{old}.db", "--to", tmp_path / f"{new}.db")
        assert done["gap"] == "none"
        assert entries_of(tmp_path / f"{old}.db")[-1].successor_key == done["key"]


def test_a_rollover_that_is_repeated_signs_no_second_history(jackpot, tmp_path):
    jackpot.floor.staff.add("admin", "admin2", "admin", PASSWORD)
    jackpot.close()
    (tmp_path / "elsewhere").mkdir()
    first, second = tmp_path / "next.db", tmp_path / "elsewhere" / "next.db"
    for to, admin in ((first, "admin"), (second, "admin2")):
        key = ("--new-key-file", tmp_path / "next.key")
        run("rollover", "--db", jackpot.path, "--to", to, *key, "--user", admin, env=ENV)
    assert entries_of(first) == entries_of(second)


def test_a_successor_that_is_lost_before_its_first_backup_can_be_followed(jackpot, tmp_path):
    jackpot.close()
    lost, third = tmp_path / "next.db", tmp_path / "third.db"
    as_admin("rollover", "--db", jackpot.path, "--to", lost)
    as_admin("user", "disable", "manager2", "--db", lost)
    lost.unlink()
    as_admin("rollover", "--db", jackpot.path, "--to", lost)
    assert "is behind" in refusal(*SUSPEND, "--db", lost)
    assert as_admin("rollover", "--db", lost, "--to", third)["gap"] == "known"
    run(*SUSPEND, "--db", third, env=ENV)
    assert "password is wrong" in refusal("change", "cancel", "C1", "--db", third, "--user", "manager2")
    run("verify", "--db", jackpot.path, "--db", lost, "--db", third)


@pytest.mark.parametrize("lost", [".head", ".secrets"])
def test_a_log_that_could_not_be_closed_is_not_played_on_beside_its_successor(jackpot, tmp_path, lost):
    jackpot.start(**JACKPOT)
    jackpot.close()
    jackpot.path.with_suffix(lost).unlink()
    origin = as_admin("rollover", "--db", jackpot.path, "--to", tmp_path / "next.db")["origin"]
    with pytest.raises(Refusal, match=origin):
        Floor(jackpot.path)


def test_a_closed_log_does_not_say_what_was_in_force_after_it(jackpot, tmp_path):
    scheduled = jackpot.approve_rules("main", "caribbean-stud", "2090-01-01T00:00:00.000Z")
    jackpot.close()
    as_admin("rollover", "--db", jackpot.path, "--to", tmp_path / "next.db")
    show = ("rules", "show", "--db", jackpot.path, "--table", "main", "--at", "2091-01-01")
    assert "rolled over" in refusal(*show)
    later = read(jackpot.path, lambda log: History(log, "2091-01-01T00:00:00.000Z").change(scheduled))
    assert later.status == "scheduled"


def test_after_a_gap_nothing_that_the_lost_entries_may_have_changed_passes_as_certain(jackpot, tmp_path):
    jackpot.floor.office.adjust("auditor", "main-1", 1, "50", "A complaint")
    backup, new = tmp_path / "backup.db", tmp_path / "next.db"
    as_admin("backup", "--db", jackpot.path, "-o", backup)
    jackpot.floor.office.approve("manager1", "A1")
    jackpot.approve_rules("main", "oasis")
    jackpot.close()
    shutil.copyfile(backup, jackpot.path)
    told = run("rollover", "--db", jackpot.path, "--to", new, "--user", "admin", env=ENV).stdout
    assert "Still waiting: A1" in told
    assert "may have been paid already" in run("change", "show", "A1", "--db", new).stdout
    assert "gap" in refusal("rules", "show", "--db", new, "--table", "main", "--at", "2026-03-02")
