"""Snapshots are a cache: a forged one is a finding, and never changes what else is found."""

import pytest
from msgspec.structs import replace

from housebook.audit.controls import snapshots
from housebook.audit.log.entries import User
from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify
from housebook.engine.round import Meter
from support.casino import Casino
from support.forgery import codes, documents, forging, tamper, unguarded


def found(path, **anchors):
    return [(finding.code, finding.seq) for finding in verify(path, **anchors).findings]


def more_in_the_meter(snapshot):
    snapshot.state.meters = dict.fromkeys(snapshot.state.meters, Meter(10**9, 0))


def another_manager(snapshot):
    snapshot.state.users["manager3"] = User("manager")


def an_endless_deck(snapshot):
    for digest, rules in snapshot.state.rules.items():
        snapshot.state.rules[digest] = replace(rules, deck=replace(rules.deck, decks=10**12))


def no_rules(snapshot):
    snapshot.state.rules.clear()


def other_hashes(snapshot):
    snapshot.peaks[0] = bytes(32)


@pytest.mark.parametrize(
    "change", [more_in_the_meter, another_manager, an_endless_deck, no_rules, other_hashes]
)
def test_a_forged_snapshot_is_the_only_finding(log, forge_snapshot, change):
    checkpoint = read(log, lambda log: log.note)
    size = forge_snapshot(log, change)
    assert found(log, checkpoints=[checkpoint]) == [("snapshot_mismatch", size - 1)]


def test_the_last_snapshot_is_checked_too(log, forge_snapshot):
    size = forge_snapshot(log, more_in_the_meter, -1)
    assert found(log) == [("snapshot_mismatch", size - 1)] and size == len(documents(log))


def test_play_from_a_forged_snapshot_is_judged_by_the_entries(tmp_path, forge_snapshot):
    with Casino(tmp_path) as casino:
        casino.approve_rules(rules="caribbean-stud-progressive")
        casino.play(2, side_bets={"jackpot": 100})
        casino.close()
        forge_snapshot(casino.path, more_in_the_meter, -1)
        casino.reopen()
        casino.play(1, side_bets={"jackpot": 100})
    assert codes(casino.path) == {"snapshot_mismatch", "meter_mismatch"}


def test_an_unworkable_snapshot_after_damaged_entries_is_a_finding(log, forge_snapshot):
    size = forge_snapshot(log, an_endless_deck)
    tamper(log, f"DELETE FROM entries WHERE seq = {size - 5}")
    assert {("entry_missing", size - 5), ("bad_snapshot", size)} < set(found(log))


def test_damage_stays_within_its_segment(log):
    tamper(log, "DELETE FROM entries WHERE seq = 450")
    after = read(log, lambda log: min(s.size for s in snapshots.stored(log.db) if s.size > 450))
    assert all(450 <= seq < after for _, seq in found(log) if seq is not None)


def test_snapshots_of_the_true_history_expose_a_rewrite_by_the_key_holder(log):
    kept = read(log, lambda log: list(snapshots.stored(log.db)))
    with forging(log) as entries:
        next(entry for entry in entries[450:] if entry["kind"] == "round.started")["seats"][0]["player"] = (
            "p9"
        )
    assert verify(log).ok
    with unguarded(log) as db:
        db.executemany("INSERT INTO snapshots VALUES (?, ?, ?)", kept)
    assert codes(log) == {"snapshot_mismatch"}


def test_a_snapshot_filed_under_another_size_is_a_finding(log):
    tamper(log, "UPDATE snapshots SET size = size + 1 WHERE size BETWEEN 300 AND 399")
    assert found(log) == [("bad_snapshot", None)]


def test_a_log_without_snapshots_gets_the_same_verdict(log):
    before = verify(log)
    tamper(log, "DELETE FROM snapshots")
    assert verify(log) == before and before.ok


def test_findings_on_entries_never_crowd_out_those_on_the_whole_log(log):
    tamper(log, "UPDATE entries SET entry = 'x' WHERE seq > 0", "DROP VIEW wagers")
    assert [code for code, _ in found(log)[-2:]] == ["schema_changed", "more_findings"]


@pytest.mark.parametrize("seq", ["-1", "511.5", "100000", "'x'"])
def test_no_stray_row_hides_in_the_index_of_players(log, seq):
    tamper(log, "DELETE FROM snapshots", f"INSERT INTO players VALUES ({seq}, 'p9')")
    assert codes(log) == {"index_mismatch"}
