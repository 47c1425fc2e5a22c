import shutil

import pytest

from housebook.audit.log.reader import read
from support.casino import Casino, Clock, played
from support.commands import one_json, run, run_json
from support.forgery import first, forging, tamper


def anchors(path):
    key, checkpoint = path.with_suffix(".pub"), path.with_suffix(".checkpoint")
    key.write_text(f"{read(path, lambda log: log.verifier)}\n")
    checkpoint.write_text(read(path, lambda log: log.note), encoding="utf-8")
    return key, checkpoint


@pytest.fixture
def small(tmp_path):
    return played(tmp_path / "small.db", rounds=5)


def test_a_log_alone_is_only_consistent_with_itself_and_a_test_log_says_so(small):
    text = run("verify", "--db", small).stdout
    assert "verified (22 entries, 5 rounds)" in text and "only consistent with itself" in text
    assert "test log" in text and read(small, lambda log: log.verifier.fingerprint) in text


def test_json_has_the_promised_keys(small):
    promised = {"ok": True, "entries": 22, "rounds": 5, "unrevealed_rounds": 0, "anchored": False}
    assert one_json("verify", "--db", small).items() >= (promised | {"findings": []}).items()


def test_a_live_log_counts_shifts_voids_and_unrevealed_rounds(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules()
        casino.play(2)
        casino.reopen()
        casino.floor.tables.void("manager1", casino.start(), "A card fell")
        casino.play(2)
        text = run("verify", "--db", casino.path).stdout
    assert "Shifts: 2. Void rounds: 1." in text and "not yet revealed: 3." in text and "test log" not in text


def test_anchors_say_how_much_they_cover(small):
    key, checkpoint = anchors(small)
    played(small, rounds=1)
    text = run("verify", "--db", small, "--key", key, "--checkpoint", checkpoint).stdout
    assert "covers 22 of the 27 entries" in text and "only consistent" not in text
    assert "Without --checkpoint" in run("verify", "--db", small, "--key", key).stdout


def test_a_finding_names_its_entry_and_round_and_exits_with_1(small):
    with forging(small) as entries:
        entry = first(entries, "round.settled", round="main-2")
        entry["result"]["seats"][0]["net"] += 1
    text = run("verify", "--db", small, status=1).stdout
    assert "NOT VERIFIED" in text and f"payout_mismatch at entry {entry['seq']}, round main-2" in text
    (finding,) = one_json("verify", "--db", small, status=1)["findings"]
    assert finding.keys() == {"code", "seq", "round", "message"}


def test_another_logs_anchors_are_findings(small, tmp_path):
    key, checkpoint = anchors(played(tmp_path / "other.db", rounds=1))
    verdict = one_json("verify", "--db", small, "--key", key, "--checkpoint", checkpoint, status=1)
    assert [finding["code"] for finding in verdict["findings"]] == ["wrong_key", "checkpoint_mismatch"]
    assert not verdict["anchored"]


def test_each_of_many_logs_gets_its_own_anchors_and_verdict(small, tmp_path):
    other, absent = (played(tmp_path / name, rounds=1) for name in ("other.db", "absent.db"))
    given = "--db", small, "--db", other, "--key", anchors(other)[0], "--checkpoint", anchors(small)[1]
    verdicts = run_json("verify", *given)
    assert [(v["log"], v["key_checked"], v["checkpoint_entries"]) for v in verdicts] == [
        (str(small), False, 22),
        (str(other), True, 0),
    ]
    text = run("verify", *given, "--key", anchors(absent)[0], status=1).stdout
    assert "log_missing" in text and "At least one log is missing" in text
    tamper(other, "DELETE FROM head")
    assert "1 of 2 logs verified" in run("verify", *given, status=1).stdout


def test_jobs_give_the_same_answer(original):
    assert run_json("verify", "--db", original, "--jobs", 2) == run_json("verify", "--db", original)


def test_the_environment_names_one_log_whatever_its_path_holds(small):
    path = shutil.copy(small, small.with_name("12:00 log.db"))
    assert one_json("verify", env={"HOUSEBOOK_DB": str(path)})["log"] == str(path)


def test_a_clock_that_steps_back_is_a_warning_and_many_are_cut_short(tmp_path):
    clock = Clock()
    for _ in range(7):
        played(tmp_path / "log.db", rounds=1, clock=clock)
        clock.advance(-60)
    text = run("verify", "--db", tmp_path / "log.db").stdout
    assert text.count("Warning: clock_stepped_back") == 5 and "more often" in text


def test_what_cannot_be_verified_exits_with_2_and_names_the_cause(small, tmp_path):
    (text := tmp_path / "notes.txt").write_text("Not a log, a key or a checkpoint.\n")
    for options, cause in [
        (["--db", tmp_path / "absent.db"], "There is no log at"),
        (["--db", text], "not a Housebook log"),
        (["--key", text], "not a verifier key"),
        (["--key", small.with_suffix(".key")], "private"),
        (["--checkpoint", text], "not a signed note"),
        (["--jobs", 0], "--jobs"),
        (["--jobs", 2, "--scheduler", ""], "not both"),
        (["--scheduler", ""], "tcp://HOST:PORT"),
    ]:
        result = run("verify", "--db", small, *options, status=2)
        assert cause in result.stderr and not result.stdout
