"""What was typed outlives an ended sign-in and a failing disk."""

import re
import sqlite3
from html import unescape

import pytest

from housebook.audit.verification.verify import verify
from housebook.floor.store import Store
from housebook.server.access import GuardedRoute
from housebook.server.console import signed_out
from housebook.server.context import MAX_BODY_BYTES
from housebook.server.sessions import IDLE_SECONDS, SESSION_SECONDS
from support.casino import PASSWORD, Casino
from support.service import Served, eventually

STATUS = "/tables/main/status"
SUSPEND = {"status": "suspended", "reason": 'A "long" <b>story</b>\r\nin two lines'}


@pytest.fixture
def casino(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules()
        yield casino


@pytest.fixture
def served(casino):
    with Served(casino.floor) as served:
        served.service.sessions.clock = lambda: casino.clock() / 1000
        yield served


def typed(reply):
    return [
        unescape(text) for text in re.findall(r"<textarea[^>]*>\n(.*?)</textarea>", reply.text, re.DOTALL)
    ]


def sign_in_again(someone, reply, action, user="manager1", password=PASSWORD):
    return someone.send(reply, action, sign_in_user=user, sign_in_password=password)


def status(casino):
    return casino.floor.state.tables["main"].status


def test_an_idle_sign_in_ends_and_a_long_edit_is_still_saved_as_a_file(casino, person):
    manager, yaml = person("manager1"), "name: mine # Größe & <more>\n" + "# a long thought\n" * 5000
    editor = manager.get("/editor")
    casino.clock.advance(IDLE_SECONDS - 1)
    assert manager.send(editor, "/editor", yaml=yaml, do="save").text == yaml
    casino.clock.advance(IDLE_SECONDS)
    ended = manager.send(editor, "/editor", yaml=yaml, do="save")
    assert ended.status_code == 401 and "Your sign-in has ended" in ended.text and typed(ended) == [yaml]
    wrong = sign_in_again(manager, ended, "/editor", password="not this one")
    assert wrong.status_code == 401 and typed(wrong) == [yaml] and "not this one" not in wrong.text
    again = sign_in_again(manager, wrong, "/editor")
    assert PASSWORD not in again.text and manager.send(again, "/editor").text == yaml


def test_the_longest_sign_in_ends_in_use_and_nothing_is_done_until_the_form_is_sent_again(casino, person):
    manager = person("manager1")
    for _ in range(SESSION_SECONDS // 1200 - 1):
        casino.clock.advance(1200)
        fields = manager.hidden("/tables/main", STATUS) | SUSPEND
    casino.clock.advance(1200)
    again = sign_in_again(manager, manager.post(STATUS, fields), STATUS)
    assert status(casino) == "open"
    for _ in range(2):
        assert 'A "long" <b>story</b> in two lines' in manager.words(manager.send(again, STATUS))
    assert status(casino) == "suspended"


def test_every_form_keeps_what_was_typed_and_acts_on_nothing(casino, served, person):
    nobody, size = person(None), casino.floor.journal.store.size
    posts = [it.path for it in served.app.routes if isinstance(it, GuardedRoute) and "POST" in it.methods]
    paths = [
        re.sub("{.*?}", "main", path)
        for path in posts
        if not path.startswith(("/api", "/commands", "/login"))
    ]
    assert len(paths) > 15
    for path in paths:
        reply = nobody.post(path, SUSPEND)
        assert reply.status_code == 401 and nobody.hidden(reply, path) == SUSPEND, path
    assert casino.floor.journal.store.size == size


def test_a_form_from_before_a_sign_in_in_another_tab_can_be_sent_again(casino, person):
    manager = person("manager1")
    fields = manager.hidden("/tables/main", STATUS) | SUSPEND
    manager.post("/login", {"user": "manager1", "password": PASSWORD})
    stale = manager.post(STATUS, fields)
    assert stale.status_code == 403 and status(casino) == "open"
    assert manager.send(stale, STATUS).status_code == 200 and status(casino) == "suspended"


def test_a_password_or_a_file_is_asked_for_again_and_is_in_no_page(casino, person):
    nobody, secret = person(None), "a brand new secret"
    ended = nobody.post("/users", {"user": "new", "role": "auditor", "password": secret, "again": secret})
    again = nobody.post(
        "/users",
        nobody.hidden(ended, "/users")
        | {"ask_password": ["password", "again"], "sign_in_user": "admin", "sign_in_password": PASSWORD},
    )
    assert secret not in ended.text + again.text and ended.text.count('name="ask_password"') == 2
    assert len(re.findall('type="password" required', again.text)) == 2
    nobody = person(None)
    ended = nobody.post("/reconcile", {"rules": "oasis"}, {"file": ("a.csv", b"private")})
    again = sign_in_again(nobody, ended, "/reconcile")
    assert "private" not in ended.text and 'type="file"' in again.text and "multipart/form-data" in again.text
    assert nobody.hidden(again, "/reconcile")["rules"] == "oasis"


def test_a_form_that_cannot_be_read_now_is_left_with_the_browser(person, monkeypatch):
    nobody = person(None)
    assert "reload this page" in nobody.post("/editor", {"yaml": "x" * MAX_BODY_BYTES}).text
    monkeypatch.setattr(signed_out, "MAX_UPLOADS", 0)
    assert "reload this page" in nobody.post("/editor", {"yaml": "x"}).text


def test_another_sites_form_is_neither_kept_nor_signs_anyone_in(person):
    fields = SUSPEND | {"sign_in_user": "manager1", "sign_in_password": PASSWORD}
    for someone in (person(None), person("manager1")):
        reply = someone.client.post(STATUS, data=fields, headers={"sec-fetch-site": "cross-site"})
        assert reply.status_code in (303, 403) and "story" not in reply.text
        assert "set-cookie" not in reply.headers


def test_behind_a_tls_proxy_every_sign_in_gives_a_secure_cookie_that_works_only_there(served):
    proxy = {"x-forwarded-proto": "https", "accept": "text/html"}
    for path, fields in (
        ("/login", {"user": "auditor", "password": PASSWORD}),
        (STATUS, SUSPEND | {"sign_in_user": "auditor", "sign_in_password": PASSWORD}),
    ):
        reply = served.client().post(path, data=fields, headers=proxy)
        cookie, *flags = reply.headers["set-cookie"].split("; ")
        assert cookie.startswith("__Host-") and {"Secure", "HttpOnly", "SameSite=strict"} <= set(flags)
        assert "max-age" in reply.headers["strict-transport-security"]
        assert served.client().get("/rules", headers=proxy | {"cookie": cookie}).status_code == 200
        assert served.client().get("/rules", headers={"cookie": cookie}).status_code == 401


def test_a_failing_disk_during_a_save_loses_no_text_and_the_retry_acts_once(
    casino, served, person, monkeypatch
):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    manager = person("manager1")
    proposal = {"yaml": "name: a\nextends: showdown-five", "other_tables": "late", "reason": "Kept"}
    checked, table = manager.send("/editor", "/editor", **proposal), manager.get("/tables/main")
    with monkeypatch.context() as patch:
        patch.setattr(Store, "commit", full)
        suspending = manager.send(table, STATUS, **SUSPEND)
        proposing = manager.send(checked, "/editor", **proposal, do="propose")
    for reply in (suspending, proposing):
        assert reply.status_code == 503 and "disk is full" in reply.text and "is in the log" not in reply.text
    assert SUSPEND["reason"].replace("\r", "") in typed(suspending)
    assert proposal["yaml"] in typed(proposing) and "Kept" in proposing.text
    eventually(lambda: served.client().get("/healthz").status_code == 200)
    assert (status(casino), casino.floor.state.changes_made) == ("open", 1)
    for _ in range(2):
        assert manager.send(suspending, STATUS, **SUSPEND).status_code == 200
    assert status(casino) == "suspended" and verify(casino.path).ok
