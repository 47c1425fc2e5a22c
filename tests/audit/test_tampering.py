"""What someone without the key can do to a log, and what `verify` then says."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from housebook.audit.log.layout import PAGE_BYTES
from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify
from housebook.engine.errors import Damage
from housebook.floor.floor import Floor
from housebook.floor.keys import Keys
from support.casino import played
from support.commands import one_json, run
from support.forgery import codes, documents, sign_as, tamper, unguarded

SETTLED = "subject = 'main-3' AND kind = 'round.settled'"  # entry 14


@pytest.fixture
def log(tmp_path):
    return played(tmp_path / "t.db", rounds=30)


def findings(log):
    result = one_json("verify", "--db", log, status=1)
    assert result["ok"] is False
    return {(finding["code"], finding["seq"], finding["round"]) for finding in result["findings"]}


def test_an_untouched_log_verifies(log):
    result = one_json("verify", "--db", log)
    assert (result["ok"], result["rounds"], result["findings"], result["anchored"]) == (True, 30, [], False)


def test_an_edit_is_found_at_its_entry_and_round(log):
    tamper(log, f"UPDATE entries SET entry = json_set(entry, '$.result.seats[0].net', 1) WHERE {SETTLED}")
    assert findings(log) >= {("entry_altered", 14, "main-3"), ("payout_mismatch", 14, "main-3")}


def test_an_edit_that_replay_cannot_see_is_caught_by_the_head(log):
    tamper(log, "UPDATE entries SET entry = replace(entry, 'Test casino', 'Best casino') WHERE seq = 0")
    assert "root_mismatch" in codes(log)


def test_a_dropped_entry_is_named(log):
    tamper(log, f"DELETE FROM entries WHERE {SETTLED}")
    assert ("entry_missing", 14, "main-3") in findings(log)


def test_swapped_entries_are_named(log):
    tamper(
        log, *(f"UPDATE entries SET seq = {to} WHERE seq = {was}" for was, to in ((9, -1), (12, 9), (-1, 12)))
    )
    assert findings(log) >= {("out_of_place", 9, "main-3"), ("out_of_place", 12, "main-2")}


def test_an_appended_entry_is_unsigned(log):
    size = len(documents(log))
    tamper(log, f"INSERT INTO entries (seq, entry) SELECT {size}, entry FROM entries WHERE seq = 12")
    assert ("unsigned_entries", size, None) in findings(log)


def test_a_cut_tail_is_found(log):
    tamper(log, "DELETE FROM entries WHERE seq >= 40", "DELETE FROM snapshots")
    assert ("tail_cut", 40, None) in findings(log)


@pytest.mark.parametrize(
    ("statement", "code"),
    [
        ("DELETE FROM head", "head_missing"),
        ("DROP TABLE head", "head_missing"),
        ("INSERT INTO head SELECT * FROM head", "head_missing"),
        ("UPDATE head SET note = replace(note, char(10) || '97', char(10) || '96')", "bad_signature"),
        ("UPDATE head SET note = x'ff00'", "head_missing"),
        ("DELETE FROM entries", "bad_first_entry"),
        ("UPDATE entries SET entry = x'ff' WHERE seq = 10", "unreadable_entry"),
        ("UPDATE entries SET entry = '[' || entry WHERE seq = 10", "unreadable_entry"),
        ("UPDATE entries SET entry = CAST(entry AS BLOB) WHERE seq = 10", "not_text"),
        ("UPDATE entries SET subject = 'main-99' WHERE seq = 10", "index_mismatch"),
        ("UPDATE players SET player = 'nobody' WHERE seq = 6", "index_mismatch"),
        ("UPDATE tree SET hash = zeroblob(32)", "tree_mismatch"),
        ("UPDATE snapshots SET state = x'00'", "bad_snapshot"),
        ("DROP VIEW wagers", "schema_changed"),
        ("DROP INDEX entries_by_time", "schema_changed"),
    ],
)
def test_each_kind_of_damage_is_a_finding(log, statement, code):
    tamper(log, statement)
    assert code in {found for found, _, _ in findings(log)}


def test_a_doctored_index_is_found(log):
    with unguarded(log) as db:
        (sql,) = db.execute("SELECT sql FROM sqlite_master WHERE name = 'entries_by_subject'").fetchone()
        db.execute("DROP INDEX entries_by_subject")
        db.execute(f"{sql} AND subject <> 'main-3'")
        db.execute("PRAGMA writable_schema = ON")
        db.execute("UPDATE sqlite_master SET sql = ? WHERE name = 'entries_by_subject'", [sql])
    assert codes(log) == {"file_damaged"}


@pytest.mark.parametrize("page", range(1, 18))
def test_a_page_of_noise_never_gives_a_traceback_or_a_pass(log, page):
    content = bytearray(log.read_bytes())
    content[page * PAGE_BYTES : (page + 1) * PAGE_BYTES] = b"\xa5" * PAGE_BYTES
    log.write_bytes(content)
    assert findings(log)


def test_a_file_cut_in_half_is_a_finding(log):
    log.write_bytes(log.read_bytes()[: log.stat().st_size // 2])
    assert findings(log)


def test_a_log_signed_again_with_another_key_is_caught_only_by_the_real_key(log):
    real, keys, entries = read(log, lambda opened: opened.verifier), Keys.generate(), documents(log)
    entries[0] |= {"origin": keys.origin, "verifier_key": str(keys.signer().verifier)}
    sign_as(log, entries, keys)
    assert verify(log).ok
    assert codes(log, key=real) == {"wrong_key"}


def test_an_older_head_put_back_is_caught_only_by_a_checkpoint(log, tmp_path):
    older = shutil.copyfile(log, tmp_path / "older.db")
    played(log, rounds=5)
    (tmp_path / "head").write_text(run("checkpoint", "--db", log).stdout, encoding="utf-8")
    (tmp_path / "pub").write_text(run("key", "--db", log).stdout)
    anchors = ("--key", tmp_path / "pub", "--checkpoint", tmp_path / "head")
    assert one_json("verify", "--db", log, *anchors)["anchored"] is True
    assert one_json("verify", "--db", older)["ok"] is True
    assert one_json("verify", "--db", older, *anchors, status=1)["findings"][0]["code"] == "tail_cut"


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE entries SET entry = '{}' WHERE seq = 3",
        "DELETE FROM entries WHERE seq = 3",
        "INSERT OR REPLACE INTO entries (seq, entry) VALUES (3, '{}')",
        "INSERT INTO entries (seq, entry) VALUES (500, '{}')",
    ],
)
def test_the_triggers_stop_accidents(log, statement):
    with closing(sqlite3.connect(log)) as db, pytest.raises(sqlite3.IntegrityError, match="append-only"):
        db.execute(statement)


@pytest.mark.parametrize(
    "statements",
    [
        [
            "DELETE FROM snapshots",
            "UPDATE entries SET entry = replace(entry, '\"p1\"', '\"p2\"') WHERE seq = 6",
        ],
        ["DELETE FROM entries WHERE seq = (SELECT max(seq) FROM entries)"],
        ["DROP VIEW cards"],
    ],
)
def test_a_writer_does_not_sign_over_tampering(log, statements):
    tamper(log, *statements)
    before = log.read_bytes()
    with pytest.raises(Damage):
        Floor(log)
    assert log.read_bytes() == before


def test_tampering_behind_a_snapshot_stays_caught_after_more_play(log):
    tamper(log, "UPDATE entries SET entry = replace(entry, 'Zoo', 'x') || ' ' WHERE seq = 6")
    played(log, rounds=3)
    assert "root_mismatch" in codes(log)


@pytest.mark.parametrize("content", [b"", b"not a database" * 100, None])
@pytest.mark.parametrize("command", ["verify", "key", "checkpoint"])
def test_a_file_that_is_no_log_is_status_2(tmp_path, command, content):
    if content is not None:
        (tmp_path / "x.db").write_bytes(content)
    assert "x.db" in run(command, "--db", tmp_path / "x.db", status=2).stderr
