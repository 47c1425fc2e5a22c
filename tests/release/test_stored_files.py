"""What a release stored opens whole in this version. The files under tests/released/ are never rewritten."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import housebook
from support.commands import one_json, run, run_json
from support.forgery import documents, tamper

RELEASES = sorted(path.parent for path in (Path(__file__).parents[1] / "released").glob("*/expected.json"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def expected(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "copy"))
    return json.loads(Path("expected.json").read_text())


def anchored(log):
    log = Path(log)
    return "--db", log, "--key", log.with_suffix(".pub"), "--checkpoint", log.with_suffix(".checkpoint")


def test_the_first_release_is_there_with_all_25_kinds_of_entry():
    assert len({entry["kind"] for log in RELEASES[0].glob("*.db") for entry in documents(log)}) == 25


def test_each_log_verifies_and_pays_what_it_paid(expected):
    for log, facts in expected["logs"].items():
        verdict = one_json("verify", *anchored(log))
        assert (verdict["ok"], verdict["anchored"], verdict["entries"]) == (True, True, facts["entries"])
        for round_id, nets in facts["nets"].items():
            assert [seat["net"] for seat in housebook.replay(log, round_id)["seats"]] == nets


def test_an_altered_one_would_not(expected):
    tamper("casino.db", "UPDATE entries SET entry = replace(entry, 'Goodwill', 'Ill will')")
    assert one_json("verify", *anchored("casino.db"), status=1)["findings"]


def test_the_rollovers_verify_as_a_chain(expected):
    verdicts = run_json("verify", *anchored("last.db"), *anchored("casino.db"), *anchored("next.db"))
    assert [verdict["ok"] for verdict in verdicts] == [True] * 3
    assert verdicts[0]["follows"] == verdicts[2]["origin"]


def test_the_open_round_is_finished_with_the_old_key_and_token(expected):
    with housebook.open_log("open/casino.db", token=expected["open"]["token"]) as dealer:
        retried = dealer.decide("main-1", 1, "exchange", places=[2], request_id="draw")
        assert retried["seats"][0]["cards"] == expected["open"]["hands"][0]
        for seat in (1, 2):
            dealer.decide("main-1", seat, "bet", request_id=f"bet {seat}")
    told = housebook.replay("open/casino.db", "main-1")
    assert (told["verified"], [seat["final"] for seat in told["seats"]]) == (True, expected["open"]["hands"])
    env = {"HOUSEBOOK_PASSWORD": expected["open"]["password"]}
    run("rollover", "--db", "open/casino.db", "--to", "open/next.db", "--user", "admin", env=env)
    assert all(
        verdict["ok"] for verdict in run_json("verify", "--db", "open/casino.db", "--db", "open/next.db")
    )


def test_the_dispute_file_passes_both_checkers(expected):
    assert one_json("dispute", "check", "dispute.json", "--key", "casino.pub")["ok"] is True
    run("dispute", "checker", "-o", "checker.py")
    command = [sys.executable, "checker.py", "dispute.json", "--key", "casino.pub"]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 0


def test_rule_files_keep_their_hashes(expected):
    for name, digest in expected["rules"].items():
        if digest:
            assert one_json("rules", "show", f"rules/{name}")["hash"] == digest, name


def test_a_profile_and_a_digest_are_still_read(expected):
    result = one_json("comply", *anchored("variants.db"), "--profile", "profile.yaml", status=1)
    assert {check["id"]: check["status"] for check in result["checks"]}["integrity"] == "pass"
    compared = one_json("digest", "--db", "variants.db", "--against", "digest.json", status=1)
    assert compared["against"]["differences"]
