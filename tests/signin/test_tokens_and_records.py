"""Tokens' terms, and the log's record of sign-ins, lock-outs and releases."""

from unittest.mock import patch

import housebook
from housebook.audit.log.entries import LockedOut, Release, ReleaseStarted, SignedIn
from housebook.compliance.digest import take
from housebook.floor import credentials
from housebook.floor.live_rollover import roll_over_live
from housebook.floor.sign_in import LOCK_SECONDS, MAX_GUESSES, QUIET_SECONDS
from housebook.floor.staff import MAX_LABEL_CHARACTERS
from housebook.server.sessions import FAILURE_SECONDS
from housebook.server.token_alerts import token_alerts
from support.casino import PASSWORD, Casino, entries_of
from support.commands import one_json, run
from support.compliance import answer, profile_file
from support.layouts import born_in_layout_one
from support.refusals import refused
from support.service import eventually, ok, refusal

DAY = 24 * 3600


def logged(casino, kind):
    return [it for it in entries_of(casino.path) if isinstance(it, kind)]


def test_a_token_is_warned_of_and_then_refused_by_name(casino, served):
    admin, terms = served.api("admin"), {"user": "dealer", "label": "Pit 1"}
    assert refusal(admin.post("/tokens", json=terms | {"expires": "2026-02-01"}))[1] == "bad_time"
    assert refusal(admin.post("/tokens", json=terms | {"label": "two\nlines"}))[1] == "bad_label"
    assert refusal(admin.post("/tokens", json=terms | {"label": "x" * (MAX_LABEL_CHARACTERS + 1)}))[0] == 422
    made = ok(admin.post("/tokens", json=terms | {"expires": casino.clock.after(15 * DAY)}))
    dealer = served.client(made["token"], "/api/v1")
    for status, seconds in (("active", 0), ("expiring", 15 * DAY - 1), ("expired", 1)):
        casino.clock.advance(seconds)
        casino.floor.tick()
        reply = dealer.get("/me")
        (listed,) = (it for it in ok(admin.get("/tokens"))["items"] if it["label"])
        assert (listed["status"], reply.is_success) == (status, status != "expired")
        assert len(list(token_alerts(casino.floor))) == (status != "active")
    assert refusal(reply) == (401, "token_expired") and f"{made['id']} (Pit 1)" in reply.text
    assert listed["last_used"] == casino.clock.after(-1)
    assert "(Pit 1) of dealer expired" in served.browser("manager1").get("/").text
    ok(admin.post(f"/tokens/{made['id']}/revoke"))
    assert not list(token_alerts(casino.floor))


def test_a_token_expires_under_a_program_that_has_the_log_open(casino):
    casino.approve_rules()
    token = casino.floor.staff.create_token("admin", "dealer", None, "2089-01-01T00:00:00.000Z")[1]
    casino.close()
    with housebook.open_log(casino.path, token=token) as dealer:
        assert dealer.open_round("main") is None
        dealer._backend.floor.journal.clock = lambda: 4 * 10**12
        with refused("token_expired"):
            dealer.open_round("main")


def test_last_use_is_written_seldom_and_outlives_the_writer(casino):
    token = casino.floor.staff.create_token("admin", "dealer")[1]
    with patch.object(credentials, "staged", wraps=credentials.staged) as written:
        for _ in range(601):
            casino.clock.advance(1)
            casino.floor.staff.token_user(token)
            casino.floor.tick()
    assert written.call_count == 2
    casino.close()
    assert one_json("token", "list", "--db", casino.path)["last_used"] == casino.clock.after(0)


def test_a_rollover_carries_a_tokens_terms_and_the_old_list_says_that_it_is_old(casino):
    staff = casino.floor.staff
    staff.token_user(staff.create_token("admin", "dealer", "Pit 1", casino.clock.after(3600))[1])
    before = casino.floor.staff.credentials.last_uses()
    successor = roll_over_live(casino.floor, "admin").log
    casino.close()
    listed = one_json("token", "list", "--db", successor)
    assert listed["label"] == "Pit 1" and listed["expires"] and {listed["id"]: listed["last_used"]} == before
    assert "was rolled over" in run("token", "list", "--db", casino.path).stderr


def test_a_stranger_adds_one_entry_a_day_for_a_user_and_none_for_another_name(casino, served):
    served.service.sessions.clock = lambda: casino.clock() / 1000
    client, size = served.client(), len(entries_of(casino.path))

    def guess():
        for name in ("manager1", "my-secret-word"):
            for _ in range(7):
                reply = client.post("/login", data={"user": name, "password": "a wrong guess"})
            assert reply.status_code == 429

    for seconds in (FAILURE_SECONDS, FAILURE_SECONDS, QUIET_SECONDS, FAILURE_SECONDS, FAILURE_SECONDS):
        guess()
        casino.clock.advance(seconds)
    served.browser("manager1")
    added = entries_of(casino.path)[size:]
    assert [(type(it), it.unlisted) for it in added] == [(LockedOut, 0), (LockedOut, 2), (SignedIn, 1)]
    assert {it.address for it in added} == {"127.0.0.1"}
    assert b"my-secret" not in casino.path.with_suffix(".secrets").read_bytes()
    found = answer(casino.path, "sign_ins")
    assert found.status == "warn" and "manager1 was locked out 5 times." in found.details
    assert "for wrong passwords" in run("report", "events", "--db", casino.path, "--json").stdout


def test_padding_a_name_gives_no_more_guesses(served):
    client = served.client()
    names = (f"admin{' ' * spaces}{chr(9) * (95 - spaces)}x" for spaces in range(6))
    replies = [client.post("/login", data={"user": name, "password": "a wrong guess"}) for name in names]
    assert [it.status_code == 429 for it in replies] == [False] * 5 + [True]


def test_only_an_address_enters_the_log_as_one(casino, served):
    form = {"user": "auditor", "password": PASSWORD}
    served.client().post("/login", data=form, headers={"x-forwarded-for": "any words"})
    assert eventually(lambda: logged(casino, SignedIn))[0].address is None
    assert answer(casino.path, "sign_ins").status == "pass"


def test_commands_on_the_files_have_a_limit_of_guesses(casino):
    casino.close()

    def said(password, status=2):
        env = {"HOUSEBOOK_PASSWORD": password}
        return run("upgrade", "--db", casino.path, "--user", "admin", env=env, status=status).stderr

    assert all("is wrong" in said("a wrong guess") for _ in range(MAX_GUESSES))
    assert "Try again in 15 min" in said(PASSWORD) == said("a wrong guess")
    assert [it.way for it in logged(casino, LockedOut)] == ["files"]
    casino.clock.advance(LOCK_SECONDS)
    said(PASSWORD, 0)


def test_each_release_is_logged_once_and_ahead_of_its_entries(casino, tmp_path):
    ours, other = Release(take().version, take().code), Release("9.0", "f" * 64)
    casino.reopen()
    casino.approve_rules()
    assert answer(casino.path, "releases").status == "pass"
    casino.clock.advance(DAY)
    with patch("housebook.floor.journal.this_release", lambda: other):
        casino.reopen()
        casino.play(1)
        casino.close()
    first, second = logged(casino, ReleaseStarted)
    assert (first.release, second.release) == (ours, other)
    assert entries_of(casino.path)[second.seq - 1].time == first.time
    assert answer(casino.path, "releases").status == "warn"
    listing = profile_file(tmp_path, "releases", f"digests: ['{ours.digest}']")
    for day, status in (("2026-03-01", "pass"), ("2026-03-02", "fail")):
        assert answer(casino.path, "releases", listing, day=day).status == status


def test_an_upgrade_begins_the_record_and_no_check_passes_what_came_before(tmp_path):
    with born_in_layout_one(), Casino(tmp_path) as casino:
        assert not answer(casino.path, "releases").measured
        casino.floor.upgrade("admin")
        assert isinstance(entries_of(casino.path)[-1], ReleaseStarted)
        assert not answer(casino.path, "sign_ins").measured
