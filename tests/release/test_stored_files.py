"""What a release stored opens whole in this version. The files under tests/released/ are never rewritten."""

import json
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pyotp
import pytest

import housebook
from housebook.audit.disputes.standalone import check_dispute
from housebook.audit.log.versions import RELEASED_FORMAT
from support.commands import one_json, run, run_json
from support.forgery import documents, tamper
from support.mirrors import mirrored
from support.wallets import feed_of

RELEASES = sorted(path.parent for path in (Path(__file__).parents[1] / "released").glob("*/expected.json"))


def copied(release, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(release, tmp_path / "copy"))
    return json.loads(Path("expected.json").read_text())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def expected(request, tmp_path, monkeypatch):
    return copied(request.param, tmp_path, monkeypatch)


@pytest.fixture(params=RELEASES[1:], ids=lambda folder: folder.name)
def running(request, tmp_path, monkeypatch):
    """Release 1.0 had no witnesses, mirror, feed or live rollover."""
    facts = copied(request.param, tmp_path, monkeypatch)["running"]
    monkeypatch.chdir("running")
    return facts


def anchored(log):
    log = Path(log)
    return "--db", log, "--key", log.with_suffix(".pub"), "--checkpoint", log.with_suffix(".checkpoint")


@pytest.mark.parametrize("number", range(1, RELEASED_FORMAT + 1))
def test_each_format_has_a_release_with_every_kind_of_entry_and_every_game(number, tmp_path):
    schema = json.loads(files("housebook.audit.log").joinpath(f"formats/{number}.schema.json").read_bytes())

    def tags(field):
        tagged = [it for it in schema["$defs"].values() if it.get("required", [])[:1] == [field]]
        return {it["properties"][field]["enum"][0] for it in tagged}

    logs = shutil.copytree(RELEASES[number - 1], tmp_path / "copy").rglob("*.db")
    entries = [entry for log in logs for entry in documents(log)]
    assert {entry["kind"] for entry in entries} == tags("kind")
    rules = {it["rules"]: it["document"] for it in entries if it["kind"] == "rules.stored"}
    played = {rules[it["rules"]]["game"] for it in entries if it["kind"] == "round.started"}
    assert played == tags("game")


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


def test_the_dispute_files_pass_both_checkers(expected):
    for file, key in {"dispute.json": "casino.pub", **expected.get("disputes", {})}.items():
        assert one_json("dispute", "check", file, "--key", key)["ok"] is True, file
        assert check_dispute.main([file, "--key", key]) == 0, file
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


def test_a_banked_round_goes_on_in_the_successor_with_its_cards_and_request_ids(running):
    with housebook.open_log("next.db", token=running["token"]) as dealer:
        view = dealer.decide(running["round"], 1, "check", request_id="check")
        assert (view["seats"][0]["cards"], view["status"]) == (running["hand"], "open")
        assert (
            dealer.decide(running["round"], 1, "raise", multiple=2, request_id="raise")["status"] == "settled"
        )
    assert [it["ok"] for it in run_json("verify", "--db", "next.db", "--chain")] == [True, True]


def test_a_wallets_cursor_leads_to_the_same_movements(running):
    items, then = feed_of(Path("next.db"), running["cursor"])["items"], running["movements"]
    assert len(items) == len(then) > 2
    assert [{key: now[key] for key in old} for now, old in zip(items, then, strict=True)] == then


def test_cosignatures_still_meet_their_policy(running):
    policy = ("--policy", "witnesses.policy")
    assert one_json("dispute", "check", "cosigned.json", "--key", "casino.pub", *policy)["ok"]
    assert all(it["ok"] for it in run_json("verify", "--db", "next.db", "--chain", *policy))
    Path("next.db.cosigned").unlink()
    run("verify", "--db", "next.db", "--chain", *policy, status=1)


def test_a_mirror_goes_on_from_its_copy(running):
    old, new = mirrored(Path("next.db"), Path("mirror/copy.db"), Path("casino.db"))
    assert (old.ok, old.new_rounds, new.ok, new.new_rounds) == (True, 1, True, 1)


def test_a_second_factor_signs_in_and_the_kept_check_is_there(running):
    env = {"HOUSEBOOK_PASSWORD": running["password"]}
    verify = ("verify", "--db", "next.db", "--chain", "--user", "auditor")
    run(*verify, env=env, status=2)
    run(*verify, env=env | {"HOUSEBOOK_CODE": pyotp.TOTP(running["second_factor"]).now()})
    kept = run_json("check", "list", "--db", "next.db")
    assert sorted(it["by"] for it in kept) == ["auditor", "manager1"]
