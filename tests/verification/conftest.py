"""A log of many short segments, and the kinds of damage on which all workers must agree."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from housebook.audit.controls import snapshots
from housebook.audit.log.reader import read
from support.casino import Casino
from support.forgery import forging, keys_of, tamper, unguarded


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    """About 1,000 entries in 10 segments. Rounds, a jackpot and a shift all span snapshots."""
    with pytest.MonkeyPatch.context() as patch, Casino(tmp_path_factory.mktemp("original")) as casino:
        patch.setattr(snapshots, "EVERY", 100)
        casino.approve_rules("main", "caribbean-stud-progressive")
        casino.approve_rules("side", "caribbean-exchange")
        for _ in range(10):
            slow = casino.start("side", seats=2)
            for _ in range(5):
                casino.play(6, every=400, side_bets={"jackpot": 100})
            casino.floor.tick()
            if "side" in casino.floor.state.open_rounds:
                casino.finish(slow)
        casino.floor.tables.void("manager1", casino.start(), "A card fell")
    return casino.path


@pytest.fixture
def log(original, tmp_path):
    shutil.copytree(original.parent, tmp_path / "log")
    return tmp_path / "log" / original.name


def _forge_snapshot(path, change, number=3):
    keys = keys_of(path)
    snapshot = read(path, lambda log: list(snapshots.stored(log.db))[number].open(log.verifier))
    change(snapshot)
    with unguarded(path) as db:
        db.execute("REPLACE INTO snapshots VALUES (?, ?, ?)", snapshots.sign(snapshot, keys.signer()))
    return snapshot.size


@pytest.fixture
def forge_snapshot():
    """Edit a snapshot, and sign it with the log's own key. Returns its size."""
    return _forge_snapshot


def _overpay(path):
    with forging(path) as entries:
        [entry for entry in entries if entry["kind"] == "round.settled"][200]["result"]["seats"][0][
            "net"
        ] += 1


def _wipe_a_page(path):
    with closing(sqlite3.connect(path)) as db:
        (text,) = db.execute("SELECT CAST(entry AS BLOB) FROM entries WHERE seq = 500").fetchone()
        (size,) = db.execute("PRAGMA page_size").fetchone()
    data = bytearray(path.read_bytes())
    start = data.rindex(text) // size * size
    data[start : start + size] = bytes(size)
    path.write_bytes(data)


def _sql(*statements):
    return lambda path: tamper(path, *statements)


_DAMAGE = {
    "entry_altered": _sql("UPDATE entries SET entry = replace(entry, 'p1', 'p2') WHERE seq % 300 < 3"),
    "entry_missing": _sql("DELETE FROM entries WHERE seq BETWEEN 290 AND 420"),
    "tail_cut": _sql("DELETE FROM entries WHERE seq > 700"),
    "unsigned_entries": _sql("INSERT INTO entries (seq, entry) VALUES (9223372036854775807, '{}')"),
    "head_missing": _sql("DELETE FROM head"),
    "bad_snapshot": _sql("UPDATE snapshots SET state = x'00' WHERE size BETWEEN 300 AND 600"),
    "schema_changed": _sql("DROP TABLE tree"),
    "index_mismatch": _sql("INSERT INTO players VALUES (5000, 'p1')"),
    "more_findings": _sql("UPDATE entries SET entry = 'x', leaf = NULL WHERE seq > 0"),
    "snapshot_mismatch": lambda path: _forge_snapshot(path, lambda snapshot: snapshot.state.rules.clear()),
    "payout_mismatch": _overpay,
    "file_damaged": _wipe_a_page,
}


@pytest.fixture(params=_DAMAGE)
def damaged(request, log):
    """A log, and a code that must be among its findings."""
    _DAMAGE[request.param](log)
    return log, request.param
