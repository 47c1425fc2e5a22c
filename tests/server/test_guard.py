"""What every request passes: sign-in, limits on its body, headers, and its line in the operational log."""

import json
import re
import socket
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from fastapi import APIRouter

from housebook.server import access, console, guard, serving
from housebook.server.app import create_app
from housebook.server.context import MAX_BODY_BYTES, MAX_OPEN_BODY_BYTES, MAX_UPLOAD_BYTES
from housebook.server.errors import CODES
from support.casino import Casino
from support.service import Served, eventually, ok, refusal

MANUAL = Path(__file__).parents[2] / "docs" / "reference" / "errors.md"
SUSPEND = "/api/v1/tables/main/suspend"
JSON = {"content-type": "application/json"}


@contextmanager
def headers_sent(served, path, length, token=None):
    """A request whose body is still to come. Yields the connection, and the reply to read."""
    lines = [f"POST {path} HTTP/1.1", "host: x", f"content-length: {length}", "expect: 100-continue"]
    kind = "multipart/form-data; boundary=x" if path.endswith("reconcile") else "application/json"
    lines += [f"content-type: {kind}", *([f"authorization: Bearer {token}"] if token else [])]
    with socket.create_connection(("127.0.0.1", urlsplit(served.url).port), 30) as connection:
        connection.sendall("\r\n".join([*lines, "", ""]).encode())
        with connection.makefile("rb") as reply:
            yield connection, reply


def next_status(reply):
    status = int(reply.readline().split()[1])
    while reply.readline().strip():
        pass
    return status


@pytest.mark.parametrize("mode", ["live", "test"])
def test_only_the_open_paths_answer_without_a_sign_in(tmp_path, mode):
    with Casino(tmp_path, mode=mode) as casino, Served(casino.floor) as served:
        nobody = served.client()
        for path in ("/healthz", "/openapi.json", "/login"):
            assert nobody.get(path).status_code == 200
        for path in (
            "/",
            "/docs",
            "/redoc",
            "/nowhere",
            "/api/v1/nowhere",
            "/healthz/",
            "/login/x",
            "/staticx",
        ):
            reply = nobody.get(path)
            assert refusal(reply) == (401, "sign_in_needed")
            assert reply.headers["www-authenticate"] == "Bearer"
        assert nobody.get("/static/%2e%2e/api/v1/me").status_code == 404
        for token in ("tester", "hb_", served.token("auditor")[:-1], served.token("auditor").upper()):
            assert refusal(served.client(token).get("/api/v1/me")) == (401, "sign_in_failed")


def test_a_browser_is_sent_to_sign_in_and_then_back(served):
    reply = served.client().get("/rounds?player=p 1", headers={"accept": "text/html"})
    assert (reply.status_code, reply.headers["location"]) == (303, "/login?next=%2Frounds%3Fplayer%3Dp%25201")


def test_a_body_is_not_asked_for_until_the_caller_and_its_size_are_accepted(served):
    manager, auditor = served.token("manager1"), served.token("auditor")
    for path, length, token, status in [
        (SUSPEND, 20, None, 401),
        ("/nowhere", 20, None, 401),
        (SUSPEND, 20, auditor, 403),
        ("/api/v1/tables/other/rounds", 20, served.token("dealer"), 403),
        (SUSPEND, MAX_BODY_BYTES + 1, manager, 413),
        ("/login", MAX_OPEN_BODY_BYTES + 1, None, 413),
        ("/api/v1/reconcile", MAX_UPLOAD_BYTES + 1, auditor, 413),
        ("/api/v1/reconcile", MAX_UPLOAD_BYTES, auditor, 100),
        (SUSPEND, MAX_BODY_BYTES, manager, 100),
    ]:
        with headers_sent(served, path, length, token) as (_, reply):
            assert next_status(reply) == status, (path, length)


def test_a_body_with_no_declared_length_is_limited_too(served):
    def chunks(size):
        yield b'{"reason": "Cleaning"}'
        yield from [b" " * 1024] * (size // 1024)

    manager = served.client(served.token("manager1"))
    too_large = manager.post(SUSPEND, content=chunks(MAX_BODY_BYTES), headers=JSON)
    assert refusal(too_large) == (413, "body_too_large")
    assert ok(manager.post(SUSPEND, content=chunks(MAX_BODY_BYTES - 1024), headers=JSON))


def test_a_body_that_stops_coming_is_given_up_on(served, monkeypatch):
    monkeypatch.setattr(guard, "BODY_SECONDS", 0.05)
    with headers_sent(served, SUSPEND, 20, served.token("manager1")) as (_, reply):
        assert [next_status(reply), next_status(reply)] == [100, 408]


def test_a_revoked_token_or_disabled_user_stops_working_at_once(served):
    admin, auditor, dealer = map(served.api, ("admin", "auditor", "dealer"))
    assert ok(auditor.get("/me"))["role"] == "auditor" and ok(dealer.get("/me"))["tables"] == ["main"]
    ok(admin.post(f"/tokens/{served.token('auditor')[3:15]}/revoke"))
    ok(admin.post("/users/dealer/disable"))
    assert refusal(auditor.get("/me")) == refusal(dealer.get("/me")) == (401, "sign_in_failed")


def test_a_request_that_began_before_its_token_was_revoked_does_nothing(casino, served):
    body, token = b'{"reason": "Cleaning"}', served.token("manager1")
    with headers_sent(served, SUSPEND, len(body), token) as (connection, reply):
        assert next_status(reply) == 100
        casino.floor.staff.revoke_token("admin", token)
        connection.sendall(body)
        assert next_status(reply) == 401
    assert casino.floor.state.tables["main"].status == "open"


def test_what_cannot_be_read_gets_a_code_and_the_place(served):
    manager = served.client(served.token("manager1"))
    for body in (b"{", b'{"reason": NaN}', b'{"reason": "\\ud800"}', b'{"reason": "\xff"}', b"[" * 100_000):
        assert refusal(manager.post(SUSPEND, content=body, headers=JSON)) == (400, "bad_json")
    assert refusal(manager.post(SUSPEND, data={"reason": "x"})) == (415, "not_json")
    mistyped = manager.post(SUSPEND, json={"raeson": "a private note"})
    assert refusal(mistyped) == (422, "invalid_request")
    assert "raeson" in mistyped.text and "private" not in mistyped.text
    assert refusal(manager.get("/api/v1/nowhere")) == (404, "not_found")
    wrong_method = manager.delete("/api/v1/changes")
    assert refusal(wrong_method) == (405, "method_not_allowed")
    assert wrong_method.headers["allow"] == "GET, POST"


def test_every_reply_has_the_protective_headers(served):
    nobody, auditor = served.client(), served.api("auditor")
    for reply in (nobody.get("/login"), nobody.get("/x"), auditor.get("/me"), auditor.get("/x")):
        policy = reply.headers["content-security-policy"]
        assert (
            "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        )
        assert (reply.headers["x-content-type-options"], reply.headers["cache-control"]) == (
            "nosniff",
            "no-store",
        )
        assert "strict-transport-security" not in reply.headers
    assert "strict-transport-security" in nobody.get("/login", headers={"x-forwarded-proto": "https"}).headers


def test_a_fault_is_a_500_that_names_its_request_and_nothing_else(casino, served, monkeypatch):
    def broken(*_):
        raise ZeroDivisionError("inner detail")

    dealer = served.api("dealer")
    with monkeypatch.context() as patch:
        patch.setattr(casino.floor.tables, "next_round", broken)
        reply = dealer.get("/tables/main/next")
    assert refusal(reply) == (500, "fault")
    assert reply.headers["x-request-id"] in json.dumps(reply.json()) and "inner" not in reply.text
    assert ok(dealer.get("/tables/main/next"))["round"] == "main-1"


def test_a_route_that_does_not_say_who_may_use_it_stops_the_start(served, monkeypatch):
    async def page() -> None: ...

    with pytest.raises(TypeError, match="needs @allow"):
        access.router().get("/page")(page)
    with pytest.raises(TypeError, match="needs @allow"):
        access.router().get("/page")(access.allow()(page))
    plain = APIRouter()
    plain.get("/page")(page)
    monkeypatch.setattr(console, "routes", lambda: plain.routes)
    with pytest.raises(TypeError, match="no check of roles"):
        create_app(served.service)


def test_only_so_many_uploads_are_taken_at_once(served, monkeypatch):
    monkeypatch.setattr(access, "MAX_UPLOADS", 1)
    auditor = served.api("auditor")
    with headers_sent(served, "/api/v1/reconcile", 1000, served.token("auditor")) as (_, reply):
        assert next_status(reply) == 100
        assert refusal(auditor.post("/reconcile")) == (429, "busy")
    eventually(lambda: auditor.post("/reconcile").status_code == 422)


def test_the_manual_lists_every_code_under_its_status():
    rows = re.findall(r"^\| ([0-9, ]+) \| (.*?) \|", MANUAL.read_text(), re.MULTILINE)
    for status, codes in CODES.items():
        listed = " ".join(cell for statuses, cell in rows if str(status) in statuses)
        assert [code for code in codes.split() if f"`{code}`" not in listed] == []


def test_a_connection_that_never_finishes_asking_is_closed_and_one_at_work_is_not(served, monkeypatch):
    monkeypatch.setattr(serving, "KEEP_ALIVE_SECONDS", 0.2)
    head = b"POST /login HTTP/1.1\r\nHost: x\r\nContent-Length: 1\r\n\r\n"
    with ExitStack() as held:
        address = "127.0.0.1", int(served.url.rpartition(":")[2])
        at_work, silent, halfway = (
            held.enter_context(socket.create_connection(address, 10)) for _ in range(3)
        )
        at_work.sendall(head)
        halfway.sendall(head[:20])
        assert silent.recv(1) == halfway.recv(1) == b""
        at_work.sendall(b"x")
        assert at_work.recv(12) == b"HTTP/1.1 401"
