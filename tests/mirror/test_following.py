"""A mirror's copies are the casino's logs, row for row, through all that a casino may do with them."""

import shutil
from pathlib import Path

import pytest

from housebook.audit.controls import snapshots
from housebook.audit.log import layout
from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify, verify_logs
from housebook.audit.verification.witnessing import Witnessing
from housebook.engine.errors import Damage, Refusal
from housebook.floor.floor import Floor
from housebook.floor.live_rollover import roll_over_live
from housebook.floor.mirror import excerpts
from housebook.floor.mirror.copy import opened
from housebook.floor.sample_fork import write_fork
from support.by_hand import by_hand, pay, record, seat
from support.casino import played
from support.chains import back_up, out_of_sight, roll
from support.every_kind import every_kind
from support.forgery import first, forging, tamper
from support.mirrors import Files, codes, contents, key_of, mirrored

RELEASED = Path(__file__).parents[1] / "released" / "1.0"


def copies_of(statuses):
    assert all(status.ok for status in statuses), statuses[-1].findings
    return [Path(status.log) for status in statuses]


def snapshot_sizes(path):
    return read(path, lambda log: [it.size for it in snapshots.stored(log.db)])


@pytest.mark.parametrize("at_a_time", [pytest.param(1, marks=pytest.mark.slow), 5000])
def test_every_kind_of_entry_and_rollover_is_copied(tmp_path, copy, monkeypatch, at_a_time):
    monkeypatch.setattr(excerpts, "EXCERPT_BYTES", at_a_time * 400)
    logs, _ = every_kind(tmp_path)
    statuses = mirrored(logs[-1], copy, logs[0], logs[-1])
    copies = copies_of(statuses)
    assert [it.name for it in copies] == ["copy.db", "copy.2.db", "copy.3.db"]
    assert list(map(contents, copies)) == list(map(contents, logs))
    assert all(verdict.ok for verdict in verify_logs(copies))
    assert "gap" in {warning.code for warning in statuses[-1].warnings}


def test_the_logs_of_release_1_0_are_copied(tmp_path, copy):
    logs = [Path(shutil.copy(RELEASED / f"{name}.db", tmp_path)) for name in ("casino", "next", "last")]
    copies = copies_of(mirrored(logs[-1], copy, *logs))
    assert list(map(contents, copies)) == list(map(contents, logs))
    assert all(verdict.ok for verdict in verify_logs(copies))


def test_a_log_of_release_1_0_is_followed_through_its_upgrade(tmp_path, copy):
    path = shutil.copytree(RELEASED / "open", tmp_path / "casino") / "casino.db"
    mirrored(path, copy)
    assert contents(copy) == contents(path) and read(copy, lambda log: layout.number_of(log.db)) == 1
    with Floor(path) as floor:
        floor.upgrade(next(name for name, user in floor.state.users.items() if user.role == "admin"))
    mirrored(path, copy)
    assert contents(copy) == contents(path) and verify(copy).ok
    assert read(copy, lambda log: layout.number_of(log.db)) == 2


def test_named_successors_need_no_key_and_old_copies_may_be_archived(live, copy):
    old = live.path
    mirrored(old, copy)
    live.play(2)
    roll(live, old.with_name("stopped.db"))
    live.play(1)
    roll_over_live(live.floor, "admin")
    live.play(1)
    newest = live.floor.journal.path
    assert [it.new_rounds for it in mirrored(newest, copy, old)] == [2, 1, 1]
    live.play(3)
    with out_of_sight(copy), out_of_sight(copy.with_name("copy.2.db")):
        (status,) = mirrored(newest, copy, old)
    assert (status.new_rounds, contents(copy.with_name("copy.3.db"))) == (3, contents(newest))


def test_a_tail_that_the_service_has_archived_is_never_skipped(live, copy):
    old = live.path
    mirrored(old, copy)
    live.play(2)
    new = roll(live, old.with_name("next.db"))
    with out_of_sight(old), pytest.raises(Refusal, match="cannot find its earlier log"):
        mirrored(new, copy, copy)
    assert len(copies_of(mirrored(new, copy, copy))) == 2


def test_a_late_payment_is_checked_against_its_round_in_the_log_before(live, copy):
    live.approve_rules("pit", by_hand("caribbean-stud"))
    record(live, seat(), table="pit")
    old = live.path
    roll_over_live(live.floor, "admin")
    new = live.floor.journal.path
    mirrored(new, copy, old)
    pay(live, "pit-1", "1000")
    assert len(copies_of(mirrored(new, copy.with_name("honest.db"), old))) == 2
    live.close()
    with forging(new) as entries:
        first(entries, "round.paid")["round"] = "pit-7"
    assert "no_such_round" in codes(mirrored(new, copy, old))


def test_a_complaint_about_the_log_before_gets_the_warning_of_verify(live, copy):
    live.play(1)
    old, origin = live.path, key_of(live.path).name
    roll(live, old.with_name("next.db"))
    mirrored(live.path, copy, old)
    with out_of_sight(old):
        live.floor.complaints.open("auditor", "main-1", 5, "payout", origin=origin)
    (status,) = mirrored(live.path, copy, old)
    assert [it.code for it in status.warnings] == ["no_such_seat"]


def test_resuming_starts_from_a_snapshot_and_asks_only_for_what_is_new(tmp_path, copy, monkeypatch):
    monkeypatch.setattr(snapshots, "EVERY", 50)
    path, starts = tmp_path / "casino.db", []
    for _ in range(8):
        (status,) = mirrored(played(path, rounds=7), copy)
    assert snapshot_sizes(copy) == snapshot_sizes(path) and len(snapshot_sizes(copy)) > 3
    source = Files(played(path, rounds=1), lambda it: starts.append(it.cover.start) or it)
    mirrored(path, copy, source=source)
    assert min(starts) == status.entries and verify(copy).ok


def test_a_mirror_can_start_from_a_backup_but_not_from_a_log_in_use(live, copy):
    back_up(live, copy)
    live.play(2)
    (status,) = mirrored(live.path, copy)
    assert (status.new_rounds, contents(copy)) == (2, contents(live.path))
    damaged = back_up(live, copy.with_name("damaged.db"))
    tamper(damaged, "UPDATE entries SET entry = replace(entry, 'auditor', 'auditer') WHERE seq < 9")
    with pytest.raises(Damage, match="does not verify"):
        mirrored(live.path, damaged)
    with pytest.raises(Refusal, match="private key beside it"):
        mirrored(live.path, live.path)
    assert not list(live.path.parent.glob("*.mirror"))


def test_two_mirrors_cannot_share_a_copy(live, copy):
    mirrored(live.path, copy)
    with opened(copy), pytest.raises(Refusal, match="A running `housebook mirror`"):
        mirrored(live.path, copy)


def test_a_sealed_key_is_never_replaced_and_its_absence_is_told(live, copy):
    def sending(sealed):
        live.play(1)
        source = Files(live.path, lambda it: setattr(it.cover, "sealed", sealed) or it)
        return [warning.code for warning in mirrored(live.path, copy, source=source)[0].warnings]

    assert sending({}) == ["sealed_key_missing"]
    assert sending({1: b"first", 2: b"of no shift"}) == sending({1: b"second"}) == []
    assert contents(copy)["shift_keys"] == [(1, b"first")]


def test_the_copy_can_be_held_to_a_witness_policy(tmp_path, copy):
    fork = write_fork(tmp_path)
    mirrored(fork.real, copy)
    verdict = verify(copy, key_of(fork.real), witnessing=Witnessing.of(fork.policy.read_text(), None))
    assert verdict.ok and verdict.witnessed_entries == verdict.entries
