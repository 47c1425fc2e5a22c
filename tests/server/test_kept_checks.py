"""Every check is kept, outlasts a restart and a rollover, and cannot be changed without that showing."""

import hashlib
import json
import shutil
from io import BytesIO
from zipfile import ZipFile

import pytest
from msgspec.structs import replace

from housebook.audit.log.times import Period
from housebook.audit.verification.verdict import Verdict
from housebook.compliance.register import files
from housebook.floor.check_register import register_beside, register_of
from housebook.floor.live_rollover import roll_over_live
from support.casino import Casino, signed_in
from support.commands import one_json, run
from support.compliance import checked
from support.forgery import tamper
from support.service import Served, eventually, ok, refusal, scraped

ALTER = "UPDATE entries SET entry = replace(entry, '\"p1\"', '\"p9\"') WHERE kind = 'round.started'"
NOW = "2026-03-01T12:00:00.000Z"


def keep(register, passes=True, anchors=(), origin=None):
    return register.keep_verification("auditor", NOW, anchors, [Verdict(log="a", ok=passes, origin=origin)])


def as_user(user, *args, status=0):
    options, env = signed_in(user)
    return run(*args, *options, env=env, status=status)


def test_checks_with_their_packs_and_sign_offs_outlast_a_rollover_and_a_restart(casino):
    casino.play(3)
    first_origin = casino.floor.journal.keys.origin
    with Served(casino.floor) as served:
        auditor, manager = served.api("auditor"), served.api("manager1")
        size = casino.floor.journal.store.size
        verdict = ok(auditor.post("/verify"))
        pack = manager.post("/comply/pack", json={"profile": "malta", "day": "2026-03-01"}).content
        signing = {"requirement": "rng_review", "note": "Lab report 26-114", "request_id": "once"}
        assert ok(auditor.post("/checks/2/sign-offs", json=signing)) == ok(
            auditor.post("/checks/2/sign-offs", json=signing)
        )
        assert refusal(manager.post("/checks/2/sign-offs", json=signing)) == (409, "request_conflict")
        automatic = {"requirement": "integrity", "note": "Fine"}
        assert refusal(auditor.post("/checks/2/sign-offs", json=automatic)) == (422, "not_manual")
        assert casino.floor.journal.store.size == size  # so release 1.0 can read whatever log it could
        roll_over_live(casino.floor, "admin")
        ok(auditor.post("/comply", json={"profile": "ukgc"}))
        casino.path = served.service.path
    casino.reopen()
    with Served(casino.floor) as served:
        auditor = served.api("auditor")
        listed = ok(auditor.get("/checks"))
        assert (listed["damage"], listed["next"]) == ([], None)
        assert [(it["id"], it["kind"], it["by"], it["ok"]) for it in listed["items"]] == [
            (4, "comply", "auditor", True),
            (2, "comply", "manager1", True),
            (1, "verify", "auditor", True),
        ]
        _, malta, first = listed["items"]
        assert (first["origin"], first["entries"], first["root"]) == (first_origin, size, verdict["root"])
        assert malta["period"] == {"from": "2026-03-01T05:00:00.000Z", "to": "2026-03-02T05:00:00.000Z"}
        assert auditor.get("/checks/2/pack").content == pack
        assert malta["pack_sha256"] == hashlib.sha256(pack).hexdigest()
        assert ok(auditor.get("/checks/1"))["verdicts"] == [verdict]
        assert refusal(auditor.get("/checks/1/pack")) == (404, "no_pack")
        assert refusal(auditor.get("/checks/3")) == (404, "no_such_check")
        page = ok(auditor.get("/checks", params={"limit": 1, "kind": "comply"}))
        assert ok(auditor.get("/checks", params={"after": page["next"], "profile": "malta"}))["items"] == [
            malta
        ]
        figures = scraped(served)
        assert figures["check_ok", "malta"] == figures["check_ok", "ukgc"] == figures["verification_ok"] == 1

        def front(**asked):
            reply = auditor.post("/comply/pack", json={"profile": "malta", "chain": True, **asked})
            return " ".join(ZipFile(BytesIO(reply.content)).read("README.txt").decode().split())

        assert "Signed off by auditor" in (said := front(day="2026-03-01")) and "only a part" not in said
        assert "only a part of this period: Lab report 26-114" in front()
        assert "Signed off" not in front(day="2026-03-02")


def test_a_result_is_read_back_as_it_was_with_the_hints_in_its_messages(casino):
    casino.play(3)
    tamper(casino.path, ALTER)
    result = checked(casino.path)
    register_of(casino.floor.journal).keep_compliance_check("auditor", NOW, (), result, None)
    register = register_beside(casino.path, None)
    again = register.result(register.check(1))
    assert again == result
    hints = [[getattr(it.answer.evidence, "parts", None) for it in one.checks] for one in (again, result)]
    assert hints[0] == hints[1] and any(hints[0])


def test_a_failure_is_cleared_only_by_a_pass_that_was_held_to_as_much(casino):
    register = register_of(casino.floor.journal)

    def stands_after(*how):
        keep(register, *how)
        return len(register_of(casino.floor.journal).standing.failed_verifications)

    assert [stands_after(False, "kc"), stands_after(False, "kc"), stands_after(False, "")] == [1, 1, 2]
    assert stands_after(True, "kcd", "another log") == 2
    assert stands_after(True, "k") == 1
    assert stands_after(True, "kcd") == 0


def test_only_the_same_profile_over_as_long_a_period_clears_a_failed_check(casino):
    for _ in range(10):
        casino.floor.tables.void("manager1", casino.start(), "The cards fell")
    register, failed = register_of(casino.floor.journal), checked(casino.path, "ukgc", day="2026-03-01")

    def stands_after(**changes):
        register.keep_compliance_check("auditor", NOW, (), replace(failed, **changes), None)
        return not register.standing.passes("ukgc")

    assert stands_after()
    assert stands_after(checks=[], profile=replace(failed.profile, name="malta"))
    assert stands_after(checks=[], profile=replace(failed.profile, shipped=False))
    assert stands_after(checks=[], period=Period("2026-03-01T06"))
    assert not stands_after(checks=[], period=Period())


def edit(path):
    path.write_bytes(path.read_bytes().replace(b"false", b"true"))


def remove_the_last(folder):
    for name in ("000003.note", "000003.json", "head"):
        (folder / name).unlink()


def remove_the_last_and_both_heads(folder):
    remove_the_last(folder)
    folder.with_suffix(".head").unlink()


@pytest.mark.parametrize(
    ("harm", "said"),
    [
        (lambda folder: edit(folder / "000002.note"), "Record 2 is not as it was signed"),
        (lambda folder: edit(folder / "000003.note"), "Record 3 is not as it was signed"),
        (lambda folder: edit(folder / "000002.json"), "000002.json of check 2 is missing or altered"),
        (lambda folder: shutil.copy(folder / "000001.note", folder / "000002.note"), "Record 2 is not as"),
        (lambda folder: (folder / "000001.note").unlink(), "Record 1 is missing"),
        (remove_the_last, "Record 3 is missing"),
        (shutil.rmtree, "Records 1 to 3 are missing"),
        (remove_the_last_and_both_heads, "No signed head was found after record 2"),
    ],
)
def test_an_altered_or_removed_check_shows_and_goes_on_showing_after_later_ones(casino, harm, said):
    register = register_of(casino.floor.journal)
    for passes in (True, False, False):
        keep(register, passes)
    run("check", "list", "--db", casino.path)
    harm(register.files.folder)
    for _ in range(2):
        assert said in run("check", "list", "--db", casino.path, status=1).stderr
        keep(register_of(casino.floor.journal))
    register_of(casino.floor.journal).acknowledge("manager1", None, "The disk failed", None)
    assert said in run("check", "list", "--db", casino.path).stderr


def test_damage_while_the_service_runs_reaches_the_list_floor_and_the_metrics(casino, served):
    auditor = served.api("auditor")
    edit(served.service.checks.files.path(keep(served.service.checks, False).id, "note"))
    listed = ok(auditor.get("/checks"))
    assert (listed["items"][0]["ok"], listed["intact"]) == (False, False)
    assert "Kept checks were altered or removed" in served.browser("auditor").get("/").text
    assert scraped(served)["register_ok"] == scraped(served)["verification_ok"] == 0
    reason = {"reason": "An editor was left open"}
    assert refusal(auditor.post("/checks/1/acknowledge", json=reason)) == (403, "wrong_role")
    for path in ("/register/acknowledge", "/checks/1/acknowledge"):
        ok(served.api("manager1").post(path, json=reason))
        assert refusal(served.api("manager1").post(path, json=reason)) == (409, "nothing_to_acknowledge")
    assert 'aria-label="Alerts"' not in served.browser("auditor").get("/").text
    (item,) = ok(auditor.get("/checks"))["items"]
    assert (item["ok"], item["stands"], item["acknowledged"]["by"]) == (False, False, "manager1")
    pack = ZipFile(BytesIO(auditor.post("/comply/pack", json={"profile": "malta"}).content))
    assert json.loads(pack.read("earlier-checks.json"))["failures"] == [item]


def test_a_full_disk_hides_no_failure_and_it_is_written_once_there_is_room(casino, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    register = register_of(casino.floor.journal)
    with monkeypatch.context() as patch:
        patch.setattr(files, "_write", full)
        failed = keep(register, False)
        assert "No space left" in register.trouble and register.standing.failed_verifications == [failed]
        with pytest.raises(Exception, match="Nothing was changed"):
            register.acknowledge("manager1", failed.id, "Seen", None)
    register.flush()
    again = register_of(casino.floor.journal)
    assert (register.trouble, again.damage, again.standing.failed_verifications) == (None, [], [failed])


@pytest.mark.parametrize("writes", [1, 2, 3])
def test_a_kill_between_any_two_writes_leaves_a_sound_register(casino, monkeypatch, writes):
    register, write, allowed = register_of(casino.floor.journal), files._write, iter(range(writes))
    keep(register)
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(files, "_write", lambda *args: (next(allowed), write(*args)))
        keep(register)
    keep(register_of(casino.floor.journal))
    assert register_of(casino.floor.journal).damage == []


@pytest.mark.parametrize(
    ("harm", "status"),
    [(lambda path: tamper(path, ALTER), 1), (lambda path: path.write_bytes(b"x" * 9000), 2)],
)
def test_with_no_service_a_named_verification_of_a_damaged_log_is_kept(casino, harm, status):
    casino.play(3)
    casino.close()
    as_user("auditor", "verify", "--db", casino.path)
    assert "role" in as_user("dealer", "verify", "--db", casino.path, status=2).stderr
    harm(casino.path)
    as_user("auditor", "verify", "--db", casino.path, status=status)
    failed = one_json("check", "list", "--db", casino.path, "--last", "1")
    assert (failed["id"], failed["ok"], failed["by"], failed["stands"]) == (2, False, "auditor", True)


def test_without_a_name_a_copy_is_checked_with_no_key_and_nothing_is_left_beside_it(casino, tmp_path):
    token = casino.floor.staff.create_token("admin", "auditor")[1]
    casino.close()
    (folder := tmp_path / "evidence").mkdir()
    copy = shutil.copy(casino.path, folder)
    for command in (["verify"], ["comply", "--profile", "malta"], ["check", "list"]):
        run(*command, "--db", copy, env={"HOUSEBOOK_TOKEN": token})
    assert [path.name for path in folder.iterdir()] == ["casino.db"]


def test_a_token_keeps_a_check_in_the_service_and_one_that_may_not_still_verifies(casino, served, tmp_path):
    def verify(user, *more, status=0):
        return run(
            "verify", "--db", casino.path, *more, env={"HOUSEBOOK_TOKEN": served.token(user)}, status=status
        )

    verify("auditor")
    assert "not kept" in verify("dealer").stderr
    (tmp_path / "other").mkdir()
    with Casino(tmp_path / "other") as other:
        (tmp_path / "other.pub").write_text(str(other.floor.journal.keys.signer().verifier))
    verify("manager1", "--key", tmp_path / "other.pub", status=1)
    items = ok(served.api("auditor").get("/checks"))["items"]
    assert [(it["by"], it["ok"]) for it in items] == [("manager1", False), ("auditor", True)]


def test_neither_a_shorter_backup_nor_one_side_of_a_rollover_clears_a_failure(casino):
    register = register_of(casino.floor.journal)

    def stand_after(*logs):
        verdicts = [Verdict(log="a", origin=origin, entries=size, ok=ok) for origin, size, ok in logs]
        register.keep_verification("auditor", NOW, (), verdicts)
        return len(register.standing.failed_verifications)

    assert [stand_after(("old", 9, True), ("new", size, False)) for size in (5, 7)] == [1, 1]
    assert stand_after(("new", 7, True)) == 1
    assert stand_after(("old", 9, True), ("new", 6, True)) == 1
    assert stand_after(("old", 9, True), ("new", 8, True)) == 0


def test_an_earlier_log_that_cannot_name_itself_is_not_cleared_by_the_current_one(casino):
    register, own = register_of(casino.floor.journal), casino.floor.journal.keys.origin
    current = Verdict(log="b", origin=own, follows="old", ok=True)
    for verdicts in [Verdict(log="a"), current], [current]:
        register.keep_verification("auditor", NOW, (), verdicts)
        assert len(register.standing.failed_verifications) == 1
    register.keep_verification("auditor", NOW, (), [Verdict(log="a", origin="old", ok=True), current])
    assert register.standing.failed_verifications == []


def test_a_sound_copy_clears_a_failure_only_once_it_has_taken_the_damaged_files_place(casino):
    casino.play(3)
    casino.close()
    copy = shutil.copy(casino.path, casino.path.with_name("copy.db"))
    tamper(casino.path, ALTER)

    def stands_after_verifying(path, status=0):
        as_user(
            "auditor", "verify", "--db", path, "--key-file", casino.path.with_suffix(".key"), status=status
        )
        return register_beside(casino.path, None).standing.stands(1)

    assert stands_after_verifying(casino.path, status=1)
    assert stands_after_verifying(copy)
    casino.path.rename(casino.path.with_name("damaged"))
    assert not stands_after_verifying(shutil.copy(copy, casino.path))


def test_a_damaged_copy_that_is_gone_is_cleared_by_the_log_itself(casino, tmp_path):
    register, copy = register_of(casino.floor.journal), tmp_path / "copy.db"
    copy.touch()
    register.keep_verification("auditor", NOW, (), [Verdict(log=str(copy))])
    keep(register)
    assert register.standing.stands(1)
    copy.unlink()
    keep(register)
    assert not register.standing.stands(1)


def test_a_backup_from_before_the_voids_does_not_clear_the_check_that_they_failed(casino):
    casino.play(3)
    register, before = register_of(casino.floor.journal), checked(casino.path, "ukgc")
    for _ in range(10):
        casino.floor.tables.void("manager1", casino.start(), "The cards fell")
    for result in (checked(casino.path, "ukgc"), before):
        register.keep_compliance_check("auditor", NOW, (), result, None)
    assert before.ok and register.standing.stands(1)


def test_a_check_that_names_a_rolled_over_log_is_kept_by_the_service_under_the_newest_head(casino, served):
    old, keys = casino.path, casino.path.with_suffix(".key")
    roll_over_live(casino.floor, "admin")
    as_user("auditor", "verify", "--db", old, "--chain")
    assert [it.by for it in served.service.checks.standing.checks] == ["auditor"]
    verdicts = served.service.checks.verdicts(served.service.checks.check(1))
    run = register_beside(old, keys).keep_verification("auditor", NOW, (), verdicts)  # as with no service
    assert run.logs[-1].origin == casino.floor.journal.keys.origin


@pytest.mark.slow
def test_the_service_learns_of_a_failure_that_a_command_kept_beside_it(casino, served):
    beside, auditor = register_beside(casino.path, None), served.api("auditor")
    keep(beside, False, "k")
    pack = ZipFile(BytesIO(auditor.post("/comply/pack", json={"profile": "malta"}).content))
    assert [it["id"] for it in json.loads(pack.read("earlier-checks.json"))["failures"]] == [1]
    failed = keep(beside, False, "d")
    eventually(lambda: served.service.checks.standing.stands(failed.id))


def test_a_sign_off_covers_no_play_that_is_still_to_come_and_an_older_pack_says_it_lacks_it(casino, tmp_path):
    casino.close()
    as_user("auditor", "comply", "--db", casino.path, "--profile", "malta", "--to", "2099-01-01")
    signing = ("check", "sign-off", "1", "rng_review", "--note", "Lab", "--db", casino.path, "--json")
    signed = json.loads(as_user("auditor", *signing).stdout)
    assert signed["period"]["to"] == signed["time"]
    assert one_json("check", "show", "1", "--db", casino.path)["sign_offs"][0]["covers_period"]
    fetched = run("check", "pack", "1", "--db", casino.path, "-o", tmp_path / "pack.zip")
    assert "made before the sign-off of rng_review" in fetched.stderr


def test_floor_names_the_profile_whose_limit_was_missed(casino, served):
    casino.approve_rules("main", "caribbean-stud-progressive")
    served.service.checks.keep_compliance_check("auditor", NOW, (), checked(casino.path, "malta"), None)
    assert "Profile: Malta." in served.browser("auditor").get("/").text
