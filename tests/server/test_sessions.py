"""Signing in with a password, the cookie, and writes that a cookie alone must not allow."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from housebook.server import sessions
from housebook.server.sessions import FAILURE_SECONDS, IDLE_SECONDS, MAX_FAILURES, SESSION_SECONDS
from support.casino import PASSWORD
from support.service import eventually, ok, refusal

ME, SUSPEND = "/api/v1/me", "/api/v1/tables/main/suspend"
WHY = {"reason": "Cleaning"}


@pytest.fixture(autouse=True)
def clock(casino, served):
    served.service.sessions.clock = lambda: casino.clock() / 1000
    return casino.clock


def sign_in(client, user="manager1", password=PASSWORD, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return client.post("/login", data={"user": user, "password": password}, headers=named)


def csrf_of(served, browser):
    return served.service.sessions._sessions[browser.cookies["housebook"]].csrf


def test_the_cookie_is_hidden_from_scripts_and_other_sites_and_secure_behind_tls(served):
    plain = sign_in(served.client(), " Manager1 ").headers["set-cookie"]
    assert "HttpOnly" in plain and "SameSite=strict" in plain and "Secure" not in plain
    behind_tls = sign_in(served.client(), x_forwarded_proto="https").headers["set-cookie"]
    assert behind_tls.startswith("__Host-") and "Secure" in behind_tls and "HttpOnly" in behind_tls


def test_signing_in_again_ends_the_earlier_cookie(served):
    browser = served.browser("manager1")
    earlier = {"cookie": f"housebook={browser.cookies['housebook']}"}
    sign_in(browser, "auditor")
    assert ok(browser.get(ME))["user"] == "auditor"
    assert refusal(served.client().get(ME, headers=earlier)) == (401, "sign_in_needed")


def test_a_session_ends_when_left_idle(served, clock):
    browser = served.browser("manager1")
    clock.advance(IDLE_SECONDS - 1)
    assert ok(browser.get(ME))
    clock.advance(IDLE_SECONDS)
    assert refusal(browser.get(ME)) == (401, "sign_in_needed")


def test_a_session_in_use_still_ends(served, clock):
    browser = served.browser("manager1")
    for _ in range(SESSION_SECONDS // 1200 - 1):
        clock.advance(1200)
        assert ok(browser.get(ME))
    clock.advance(1200)
    assert refusal(browser.get(ME)) == (401, "sign_in_needed")


def test_disabling_or_a_new_password_ends_only_that_users_sessions_at_once(casino, served):
    first, second, auditor = map(served.browser, ("manager1", "manager2", "auditor"))
    casino.floor.staff.disable("admin", "manager1")
    casino.floor.staff.set_password("admin", "manager2", PASSWORD)
    assert [browser.get(ME).status_code for browser in (first, second, auditor)] == [401, 401, 200]


def test_a_users_oldest_session_gives_way(served, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_SESSIONS", 2)
    browsers = [served.browser(user) for user in ("auditor", "manager1", "manager1", "manager1")]
    assert [browser.get(ME).status_code for browser in browsers] == [200, 401, 200, 200]


def test_a_write_with_a_cookie_needs_that_sessions_csrf_token(casino, served):
    browser, other = served.browser("manager1"), served.browser("manager1")
    for headers in (
        {},
        {"x-csrf-token": ""},
        {"x-csrf-token": csrf_of(served, other)},
        {"x-csrf-token": b"\xe9"},
    ):
        assert refusal(browser.post(SUSPEND, json=WHY, headers=headers)) == (403, "bad_csrf_token")
    assert casino.floor.state.tables["main"].status == "open"
    assert ok(browser.post(SUSPEND, json=WHY, headers={"x-csrf-token": csrf_of(served, browser)}))


@pytest.mark.parametrize(
    "sent", [{"sec-fetch-site": "same-site"}, {"origin": "https://elsewhere.example"}, {"origin": "null"}]
)
def test_another_sites_page_can_neither_write_nor_sign_someone_in(served, sent):
    browser = served.browser("manager1")
    headers = {"x-csrf-token": csrf_of(served, browser)}
    assert refusal(browser.post(SUSPEND, json=WHY, headers=headers | sent)) == (403, "cross_site")
    assert refusal(sign_in(served.client(), **sent)) == (403, "cross_site")
    assert ok(browser.post(SUSPEND, json=WHY, headers=headers | {"origin": served.url}))


def test_guessing_locks_out_the_guesser_for_a_while_and_nobody_else(served, clock):
    client = served.client()
    for _ in range(MAX_FAILURES["name at address"]):
        assert sign_in(client, password="a wrong guess").status_code == 401
    clock.advance(60)
    locked = sign_in(client, "MANAGER1")
    assert locked.status_code == 429 and "set-cookie" not in locked.headers
    assert sign_in(client, "manager2").status_code == 303
    assert sign_in(client, x_forwarded_for="192.0.2.7").status_code == 303
    clock.advance(FAILURE_SECONDS - 60)
    assert sign_in(client).status_code == 303


def test_a_new_password_from_the_admin_ends_a_lock_out(casino, served, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_FAILURES", MAX_FAILURES | {"name at address": 1})
    client = served.client()
    assert [sign_in(client, password="forgotten").status_code for _ in range(2)] == [401, 429]
    casino.floor.staff.set_password("admin", "manager1", "one to remember")
    assert sign_in(client, password="one to remember").status_code == 303


def test_guesses_spread_over_names_or_addresses_are_limited_too(served, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_FAILURES", MAX_FAILURES | {"address": 3, "name": 3})
    client = served.client()
    assert [sign_in(client, f"user{n}").status_code for n in range(4)] == [401, 401, 401, 429]
    spread = [sign_in(client, password="wrong", x_forwarded_for=f"192.0.2.{n}") for n in range(4)]
    assert [reply.status_code for reply in spread] == [401, 401, 401, 429]


def test_signing_in_rightly_is_never_counted(served):
    client = served.client()
    assert {sign_in(client).status_code for _ in range(2 * MAX_FAILURES["name at address"])} == {303}


def test_slow_sign_ins_are_bounded_and_hold_up_no_table(casino, served, monkeypatch):
    release, hashing = threading.Event(), threading.Event()
    monkeypatch.setattr(sessions, "MAX_SIGN_INS_WAITING", 1)
    monkeypatch.setattr(
        casino.floor.staff, "admit", lambda given: (hashing.set(), release.wait(30), given.name)[-1]
    )
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(sign_in, served.client())
        eventually(hashing.is_set)
        assert sign_in(served.client(), "auditor").status_code == 429
        assert ok(served.api("dealer").get("/tables/main/next")) and not slow.done()
        release.set()
    assert slow.result().status_code == 303


def test_after_signing_in_a_browser_stays_on_this_site():
    assert sessions.local_path("/rounds?player=p%201") == "/rounds?player=p%201"
    for path in (
        "//elsewhere.example",
        "/\\elsewhere.example",
        "https://elsewhere.example",
        "/\t/x",
        "/x\n",
        "",
    ):
        assert sessions.local_path(path) == "/"
