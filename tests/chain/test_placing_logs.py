"""Which files make a chain, how they are found, and which are refused."""

import shutil
import sqlite3
from contextlib import closing
from itertools import permutations

import pytest

from housebook.audit.chain.places import LIST_NAME, candidates
from housebook.audit.chain.reader import Logs, read_chain
from housebook.audit.log.times import Period
from support.casino import Casino, played
from support.chains import back_up, copied, dbs, origin_of, roll
from support.commands import one_json, run, run_json
from support.refusals import refused


def placed(*paths, whole=False):
    return read_chain(
        Logs(paths, whole),
        lambda chain: ([it.origin for it in chain.links], [it.kind for it in chain.gaps()]),
    )


def test_logs_in_any_order_with_repeats_and_a_backup_are_each_read_once(three, tmp_path):
    again = copied(tmp_path, three.paths[0])
    for paths in permutations([*three.paths, three.backup]):
        assert placed(*paths, *again, paths[0]) == (three.origins, [])


def test_the_rest_are_found_from_any_one_log(three):
    for path in three.paths:
        assert placed(path, whole=True) == (three.origins, [])


def test_a_missing_log_is_a_gap_only_in_its_own_period(three):
    def missing(chain):
        days = (Period(f"2026-03-0{day}T06:00", f"2026-03-0{day}T11:00") for day in (1, 2, 4))
        return [[gap.origin for gap in chain.gaps(day)] for day in days]

    assert read_chain(Logs(tuple(three.paths[::2])), missing) == [[], [three.origins[1]], []]


def test_logs_beyond_a_missing_one_are_still_found(three, tmp_path):
    _, newest = copied(tmp_path, *three.paths[::2])
    assert placed(newest, whole=True) == (three.origins[::2], ["log_missing"])


def test_a_backup_in_place_of_its_log_is_said_to_end_early(three):
    assert placed(three.paths[0], three.backup, three.paths[2]) == (three.origins, ["entries_missing"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_archive_is_found_through_the_list_as_people_save_it(three, tmp_path, encoding):
    (archive := tmp_path / "Archiv für 2026").mkdir()
    (live := tmp_path / "live").mkdir()
    copied(archive, three.paths[0])
    shutil.copyfile(three.paths[1], tmp_path / "second.bak")
    (newest,) = copied(live, three.paths[2])
    assert placed(newest, whole=True) == (three.origins[2:], ["log_missing"] * 2)
    lines = ["# Old logs", "", f' "{archive}" ', "../second.bak", "/not/mounted", "x" * 5000, str(live)]
    (live / LIST_NAME).write_bytes("\r\n".join(lines).encode(encoding))
    assert placed(newest, whole=True) == (three.origins, [])


def test_a_short_list_is_never_misread_and_one_in_a_code_page_is_refused(tmp_path):
    (listed := tmp_path / "№5").touch()
    (tmp_path / LIST_NAME).write_text("№5", encoding="utf-8")
    assert list(candidates(tmp_path / "casino.db")) == [listed]
    (tmp_path / LIST_NAME).write_text("Archiv für 2026", encoding="cp1252")
    with refused("cannot_read", "save it as UTF-8"):
        list(candidates(tmp_path / "casino.db"))


def test_a_restore_finds_the_backup_that_it_was_made_from(restored):
    assert placed(restored.new, whole=True) == ([restored.old, origin_of(restored.new)], ["entries_lost"])
    recovered = restored.whole.rename(restored.new.with_name("recovered.db"))
    assert placed(recovered, whole=True) == placed(restored.new, whole=True)


@pytest.mark.parametrize("command", ["rounds find", "replay main-1", "report voids", "rng test"])
def test_a_log_of_another_casino_is_refused_by_name(three, tmp_path, command):
    other = played(tmp_path / "other.db", rounds=1)
    said = run(*command.split(), *dbs(*three.paths, other), status=2).stderr
    assert "two casinos" in said and "other.db" in said


def test_two_successors_of_one_log_are_refused_by_name(tmp_path):
    (one := tmp_path / "one").mkdir()
    with Casino(one) as casino:
        casino.close()
        two = shutil.copytree(one, tmp_path / "two")
        first = roll(casino, one / "a.db")
        third = roll(casino, one / "aa.db")
        casino.close()
        casino.path = two / "casino.db"
        second = roll(casino, two / "b.db")
    for paths in [(first, second), (second, third), (one / "casino.db", second)]:
        said = run("report", "performance", *dbs(*paths), status=2).stderr
        assert "two successors" in said and "b.db" in said


def test_two_copies_of_one_log_that_went_apart_are_refused(tmp_path):
    (one := tmp_path / "one").mkdir()
    played(one / "a.db", rounds=1)
    two = shutil.copytree(one, tmp_path / "two")
    paths = played(one / "a.db", rounds=1), played(two / "a.db", rounds=2, table="other")
    for command in ("rounds find", "report performance"):
        assert "have other entries" in run(*command.split(), *dbs(*paths), status=1).stderr


def damaged(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("DROP TRIGGER entries_never_change")
        db.execute(statement)


def test_a_log_too_damaged_to_place_is_named_and_the_rest_are_read(three, tmp_path):
    paths = copied(tmp_path, *three.paths)
    assert len(run_json("rounds", "find", *dbs(*paths))) == 18
    damaged(paths[1], "UPDATE head SET note = 'nonsense'")
    found = run_json("rounds", "find", *dbs(*paths), status=1)
    assert len(found) == 12 and [gap["kind"] for gap in found[0]["gaps"]] == ["log_damaged", "log_missing"]
    report = one_json("report", "performance", *dbs(*paths), status=1)
    assert "log2.db is too damaged" in report["findings"][0]["message"]


def test_damage_in_one_log_is_reported_under_its_origin(three, tmp_path):
    paths = copied(tmp_path, *three.paths)
    damaged(paths[1], "UPDATE entries SET entry = entry || ' ' WHERE subject = 'main-2'")
    for finding in one_json("report", "performance", *dbs(*paths), status=1)["findings"]:
        assert finding["message"].startswith(f"In the log {three.origins[1]}: ")
    assert three.origins[1] in run("rounds", "find", *dbs(*paths), status=1).stderr


def test_a_log_in_play_is_read_once_beside_its_backup(tmp_path):
    with Casino(tmp_path) as casino:
        backup = back_up(casino, tmp_path / "backups" / "b.db")
        assert placed(backup, casino.path) == ([origin_of(backup)], [])


def test_a_log_that_cannot_say_what_it_follows_does_not_pass_for_the_whole_chain(three, tmp_path):
    paths = copied(tmp_path, *three.paths)
    damaged(paths[2], "UPDATE entries SET entry = entry || ' ' WHERE seq = 1")
    for command in ("rounds find", "report voids"):
        told = run(*command.split(), "--db", paths[2], "--chain", "--day", "2026-03-04", status=1)
        assert "no other log was looked for" in told.stderr


def test_a_restored_log_that_is_read_alone_says_that_the_casino_went_on(restored):
    def later(path):
        return [gap.origin for gap in read_chain(path, lambda chain: chain.gaps()) if gap.end is None]

    restored.casino.close()
    (beside,) = copied(restored.new.parent, restored.backup)
    assert later(beside) == [origin_of(restored.new)] and later(restored.new) == []
    assert origin_of(restored.new) in run("report", "voids", "--db", beside).stdout
