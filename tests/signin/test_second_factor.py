"""Codes guard every use of a password, once each, and no token or cookie gets round them."""

import base64
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pyotp
import pytest

from housebook.audit.log.entries import FactorReset, LockedOut, SignedIn
from housebook.audit.verification.verify import verify
from housebook.engine.errors import Refusal
from housebook.floor import credentials, second_factor
from housebook.floor.credentials import Credentials
from housebook.floor.live_rollover import roll_over_live
from housebook.floor.rollover import rollover
from housebook.floor.sign_in import LOCK_SECONDS, MAX_GUESSES, MAX_LOCK_SECONDS, Attempt, sign_in
from support.casino import PASSWORD, Casino, entries_of
from support.commands import run
from support.compliance import answer
from support.layouts import born_in_layout_one
from support.phones import Phone
from support.refusals import refused, refused_unchanged
from support.service import eventually, ok, refusal

PAGE = {"accept": "text/html"}


def enter(casino, code, user="manager1"):
    return casino.floor.staff.sign_in(user, PASSWORD, code)


def logged(casino, kind):
    return [it for it in entries_of(casino.path) if isinstance(it, kind)]


def browser(served, user, code=""):
    client = served.client()
    assert client.post("/login", data={"user": user, "password": PASSWORD, "otp": code}).status_code == 303
    page = client.get("/second-factor", headers=PAGE).text
    client.headers["x-csrf-token"] = re.search('name="csrf" value="([^"]+)', page)[1]
    return client, re.search('name="otp_secret" value="([^"]+)', page)[1].replace(" ", "")


@pytest.mark.parametrize(("seconds", "code"), [(1111111109, "081804"), (2000000000, "279037")])
def test_the_vectors_of_rfc_6238_are_taken(seconds, code):
    secret = base64.b32encode(b"12345678901234567890").decode()
    assert second_factor.confirmed(secret, code, 1000 * seconds)[0].last_step == seconds // 30


def test_a_code_is_needed_and_works_once_within_one_step(casino):
    phone = Phone(casino, "manager1")
    casino.clock.advance(300)
    for code, why in [(None, "code_needed"), (phone.code(-60), "code_wrong"), (phone.code(60), "code_wrong")]:
        with refused_unchanged(casino, why):
            enter(casino, code)
    with refused("sign_in_failed"):
        casino.floor.staff.sign_in("manager1", "a wrong guess", phone.code())
    assert enter(casino, f" {phone.code()[:3]} {phone.code()[3:]}") == "manager1"
    casino.reopen()
    for code in (phone.code(), phone.code(-30)):
        with refused("code_used"):
            enter(casino, code)
    with refused("code_wrong"):
        enter(casino, "\ud800é\0")
    assert enter(casino, phone.code(30)) == "manager1"


def test_a_recovery_code_works_once_and_enrolling_again_ends_the_old_ones(casino):
    old = Phone(casino, "manager1")
    enter(casino, old.recovery[0].upper())
    assert logged(casino, SignedIn)[-1].factor == "recovery_code"
    with refused("code_wrong"):
        enter(casino, old.recovery[0])
    Phone(casino, "manager1")
    for code in (old.recovery[1], old.next()):
        with refused("code_wrong"):
            enter(casino, code)


def test_of_many_that_open_the_file_with_one_code_just_one_gets_in(casino):
    phone, staff = Phone(casino, "admin"), casino.floor.staff

    def attempt(_):
        own = Credentials(staff.credentials.path, staff.credentials.hashes.origin)
        with suppress(Refusal):
            return sign_in(own, casino.floor.state, Attempt("admin", PASSWORD, phone.code()), casino.clock())

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(attempt, range(6))).count("admin") == 1
    staff.create_token("admin", "dealer")  # the writer must not put back what it remembers
    with refused("code_used"):
        enter(casino, phone.code(), "admin")


def test_guesses_lock_for_longer_each_time_also_after_a_restart(casino):
    phone = Phone(casino, "manager1")
    lengths = [*(LOCK_SECONDS * 2**doubled for doubled in range(7)), MAX_LOCK_SECONDS, MAX_LOCK_SECONDS]
    for seconds in lengths:
        for _ in range(MAX_GUESSES):
            with refused("code_wrong"):
                enter(casino, "guess")
        casino.reopen()
        casino.clock.advance(seconds - 1)
        with refused("too_many_sign_ins"):
            enter(casino, phone.code())
        casino.clock.advance(1)
    assert enter(casino, phone.code())
    assert [it.cause for it in logged(casino, LockedOut)] == ["code"] * len(lengths)


def test_a_full_disk_refuses_a_code_and_not_a_lone_password(casino, monkeypatch):
    phone = Phone(casino, "manager1")

    def full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(credentials, "staged", full)
    with refused("write_failed"):
        enter(casino, phone.code())
    assert enter(casino, None, "manager2") == logged(casino, SignedIn)[-1].user


def test_a_password_file_from_before_the_enrolment_lets_nobody_in(casino):
    file = casino.path.with_suffix(".secrets")
    before = file.read_bytes()
    Phone(casino, "manager1")
    file.write_bytes(before)
    with refused("factor_missing"):
        enter(casino, None)


@pytest.mark.parametrize("way", ["alone", "beside", "url"])
def test_commands_ask_for_the_code_or_take_it_from_the_environment(casino, request, way):
    phone, where = Phone(casino, "admin"), ("--db", casino.path)
    if way == "alone":
        casino.close()
    else:
        served = request.getfixturevalue("served")
        where = ("--url", served.url) if way == "url" else where
    for command in (("token", "create", "dealer"), ("backup", "-o", casino.path.with_name("copy.db"))):
        typed, env = (*command, *where, "--user", "admin"), {"HOUSEBOOK_PASSWORD": PASSWORD}
        spent = phone.next()
        run("upgrade", *where, "--user", "admin", input=f"{PASSWORD}\n{spent}\n")
        assert "HOUSEBOOK_CODE" in run(*typed, env=env, input="", status=2).stderr
        assert "has been used" in run(*typed, env=env | {"HOUSEBOOK_CODE": spent}, status=2).stderr
        run(*typed, env=env | {"HOUSEBOOK_CODE": phone.next()})
    if way == "alone":
        casino.reopen()
        casino.floor.tick()
    eventually(lambda: len(logged(casino, SignedIn)) == 4)
    copy = casino.path.with_name("copy.db").read_bytes()
    assert not any(it.encode() in copy for it in (phone.secret, *phone.recovery))


def test_a_role_that_requires_it_can_only_enrol(casino, served):
    client, secret = browser(served, "manager1")
    casino.floor.staff.require_factor("admin", "manager", True)
    assert client.get("/changes", headers=PAGE).headers["location"] == "/second-factor"
    for reply in (
        client.get("/api/v1/tables"),
        client.post("/password"),
        client.post("/commands/run/list_users"),
    ):
        assert refusal(reply) == (403, "enrolment_needed")
    form = {
        "otp_secret": secret,
        "current": PASSWORD,
        "new_otp": pyotp.TOTP(secret).at(casino.clock() // 1000),
    }
    for slip in ({"new_otp": "12345"}, {"current": "a wrong guess"}):
        again = client.post("/second-factor", data=form | slip, headers=PAGE)
        assert again.status_code == 422 and secret in again.text.replace(" ", "")
    shown = client.post("/second-factor", data=form, headers=PAGE).text
    assert len(re.findall(r"\b(?:\w{4}-){3}\w{4}\b", shown.partition("<pre")[2])) == 10
    assert ok(client.get("/api/v1/tables"))


def test_a_cookie_alone_changes_neither_the_password_nor_the_factor(casino, served):
    phone = Phone(casino, "admin")
    client, secret = browser(served, "admin", phone.next())
    new = {"current": PASSWORD, "password": "another password", "again": "another password"}
    swap = {
        "current": PASSWORD,
        "otp_secret": secret,
        "new_otp": pyotp.TOTP(secret).at(casino.clock() // 1000),
    }
    assert refusal(client.post("/password", data=new))[1] == "code_needed"
    assert refusal(client.post("/second-factor", data=swap))[1] == "code_needed"
    assert refusal(client.post("/users/Admin/password", data=new))[1] == "password_needed"
    assert refusal(client.post("/users/admin/reset-second-factor", data={"reason": "x"}))[1] == "own_factor"
    assert client.post("/password", data=new | {"otp": phone.next()}).status_code == 303
    assert ok(client.get("/api/v1/users"))


def test_tokens_are_no_way_round_by_accident(casino, served):
    staff = casino.floor.staff
    staff.add("admin", "robot", "manager", None)
    person, robot, admin = map(served.api, ("manager1", "robot", "admin"))
    role = "/roles/manager/second-factor"
    assert refusal(admin.post(role, json={"required": True})) == (409, "tokens_exist")
    ok(admin.post(role, json={"required": True, "tokens": "keep"}))
    assert refusal(person.get("/tables")) == (403, "enrolment_needed") and ok(robot.get("/tables"))
    Phone(casino, "manager1")
    assert ok(person.get("/tables"))
    ok(admin.post(role, json={"required": False}))
    assert ok(admin.post(role, json={"required": True, "tokens": "revoke"}))["tokens"] == []
    assert refusal(person.get("/tables"))[0] == 401
    env = {"HOUSEBOOK_TOKEN": served.token("admin")}
    assert "password" in run("second-factor", "enrol", "--url", served.url, env=env, status=2).stderr
    Phone(casino, "admin")
    for path, body in {
        role: {"required": False},
        "/users/manager1/reset-second-factor": {"reason": "x"},
        "/users/manager1/password": {"password": PASSWORD},
        "/users": {"user": "admin2", "role": "admin"},
        "/tokens": {"user": "manager2"},
    }.items():
        assert refusal(admin.post(path, json=body)) == (403, "password_needed")


def test_a_reset_ends_sessions_and_counts_in_the_four_eyes_warning(casino, served):
    client, _ = browser(served, "manager1", Phone(casino, "manager1").next())
    casino.floor.staff.reset_factor("admin", "manager1", "Lost")
    assert refusal(client.get("/api/v1/tables"))[0] == 401
    Phone(casino, "manager1")
    casino.approve_rules()
    assert answer(casino.path, "approved_rules").status == "pass"
    casino.floor.staff.set_password("admin", "manager2", PASSWORD)
    casino.approve_rules("other")
    assert answer(casino.path, "approved_rules").status == "warn"


def test_the_only_admin_recovers_with_the_key_and_the_password(casino, tmp_path):
    Phone(casino, "admin")
    Phone(casino, "manager1")
    casino.close()
    pair = shutil.copytree(tmp_path, tmp_path.with_name(f"{tmp_path.name}-pair")) / "casino.db"

    def recover(user="admin", password=PASSWORD, status=2):
        typed = ("second-factor", "recover", "--db", casino.path, "--user", user, "--reason", "Lost")
        return run(*typed, env={"HOUSEBOOK_PASSWORD": password}, status=status).stderr

    assert "is wrong" in recover(password="a wrong guess") and "role admin" in recover("manager1")
    recover(status=0)
    assert [it.by for it in logged(casino, FactorReset)] == ["house"] and verify(casino.path).ok
    casino.reopen()
    assert enter(casino, None, "admin")
    casino.path = pair
    casino.reopen()
    casino.floor.staff.add("admin", "admin2", "admin", PASSWORD)
    casino.close()
    assert "Another admin must reset it: admin2" in recover()


def test_a_rollover_carries_factors_and_spent_codes_unless_the_file_is_lost(casino):
    phone = Phone(casino, "admin")
    casino.floor.staff.require_factor("admin", "admin", True)
    enter(casino, phone.next(), "admin")
    casino.path = roll_over_live(casino.floor, "admin").log
    with refused("code_used"):
        enter(casino, phone.code(), "admin")
    enter(casino, phone.next(), "admin")
    assert [it.number for it in logged(casino, SignedIn)] == [2]
    casino.close()
    old, casino.path = casino.path, casino.path.with_name("last.db")
    old.with_suffix(".secrets").unlink()
    rollover(old, casino.path, sign_in=None, recover=lambda *_: ("admin", PASSWORD), clock=casino.clock)
    casino.reopen()
    with refused("enrolment_needed"):
        enter(casino, None, "admin")


def test_a_log_in_layout_one_takes_nothing_that_release_one_cannot_read(tmp_path):
    with born_in_layout_one(), Casino(tmp_path) as casino:
        staff = casino.floor.staff
        enter(casino, None)
        staff.token_user(staff.create_token("admin", "dealer")[1])
        for new in (
            lambda: Phone(casino, "admin"),
            lambda: staff.require_factor("admin", "admin", True),
            lambda: staff.create_token("admin", "dealer", "Pit 1"),
        ):
            with refused("upgrade_needed"):
                new()
    assert {it.v for it in entries_of(casino.path)} == {1}


def test_a_wrong_code_is_marked_at_its_box(casino, served):
    phone = Phone(casino, "admin")
    client, secret = browser(served, "admin", phone.next())

    def marked(**codes):
        sent = {"current": PASSWORD, "otp_secret": secret, **codes}
        page = client.post("/second-factor", data=sent, headers={"accept": "text/html"})
        return re.findall(r'name="(\w+)" aria-invalid="true"', page.text)

    assert marked(otp=phone.next(), new_otp="12345") == ["new_otp"]
    assert marked(otp="12345", new_otp=pyotp.TOTP(secret).at(casino.clock() // 1000)) == ["otp"]
