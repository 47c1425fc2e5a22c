"""`housebook serve` as a process: its start, its stop, a restart, and what it writes for operations."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from housebook.audit.log.entries import RoundDecided, ShiftRevealed
from housebook.audit.verification.verify import verify
from housebook.floor.journal import system_clock
from support.casino import PASSWORD, Casino, entries_of, played
from support.commands import run
from support.rule_files import rules_of
from support.service import ServerProcess, eventually, ok, refusal

TWO_SEATS = {"seats": [{"player": f"p{n}", "ante": "5"} for n in (1, 2)], "request_id": "start"}
CLIENT = Path(__file__).parents[2] / "examples" / "client.py"


@pytest.fixture
def closed(tmp_path):
    """A live log on the real clock, and a dealer's token."""
    with Casino(tmp_path, clock=system_clock) as casino:
        casino.approve_rules("main")
        casino.approve_rules("fast", rules_of("timeout: {seconds: 1, action: fold}"))
        return casino.path, casino.floor.staff.create_token("admin", "dealer")[1]


def test_an_open_round_goes_on_after_a_stop_and_after_a_kill(closed):
    path, token = closed
    with ServerProcess(path) as server:
        dealer = server.client(token, "/api/v1")
        started = ok(dealer.post("/tables/main/rounds", json=TWO_SEATS))
        hand = ok(dealer.get("/rounds/main-1/seats/2"))["seats"][1]["cards"]
        assert server.stop(signal.SIGTERM) == 0
    assert not [*path.parent.glob("casino.db?*")], "a clean stop leaves the log as one file"
    bet = {"seat": 1, "action": "bet", "request_id": "bet"}
    with ServerProcess(path) as server:
        dealer = server.client(token, "/api/v1")
        assert ok(dealer.get("/tables/main/open-round"))["view"]["commitment"] == started["commitment"]
        ok(dealer.post("/rounds/main-1/decisions", json=bet))
        server.stop(signal.SIGKILL)
    with ServerProcess(path) as server:
        dealer = server.client(token, "/api/v1")
        assert ok(dealer.post("/rounds/main-1/decisions", json=bet))["turn"] == 2
        ended = ok(dealer.post("/rounds/main-1/decisions", json={"seat": 2, "action": "bet"}))
        assert (ended["status"], ended["seats"][1]["cards"]) == ("settled", hand)
        ok(dealer.post("/tables/fast/rounds", json=TWO_SEATS | {"request_id": "fast"}))
        eventually(lambda: sum(isinstance(it, RoundDecided) and it.automatic for it in entries_of(path)) == 2)
        assert server.stop(signal.SIGINT) == 0
    verdict = verify(path)
    assert (verdict.ok, verdict.rounds, verdict.unrevealed_rounds) == (True, 2, 0)
    assert isinstance(entries_of(path)[-1], ShiftRevealed)


def test_each_request_is_one_line_with_its_id_and_no_secret(closed):
    path, token = closed
    with ServerProcess(path) as server:
        assert server.url.startswith("http://127.0.0.1:") and server.announced["warnings"] == []
        dealer, nobody = server.client(token, "/api/v1"), server.client()
        replies = [
            dealer.get("/tables/main/next"),
            dealer.post(f"/tokens/{token}/revoke"),
            nobody.get("/api/v1/rounds?player=a-private-reference"),
            nobody.post("/login", data={"user": PASSWORD, "password": "manager1"}),
            nobody.post("/login", data={"user": "manager1", "password": PASSWORD}),
        ]
        server.stop()
        lines = [line for line in server.logged() if line["event"] == "request"]
        assert [(line["id"], line["status"]) for line in lines] == [
            (reply.headers["x-request-id"], reply.status_code) for reply in replies
        ]
        assert (lines[1]["user"], lines[1]["code"]) == ("dealer", "wrong_role")
        for secret in (token[16:], PASSWORD, nobody.cookies["housebook"], "a-private-reference"):
            assert secret not in str(server.logged())


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="There is no /dev/full.")
def test_play_and_the_stop_go_on_when_the_operational_lines_cannot_be_written(closed):
    path, token = closed
    with ServerProcess(path, errors=Path("/dev/full")) as server:
        dealer = server.client(token, "/api/v1")
        ok(dealer.post("/tables/main/rounds", json=TWO_SEATS))
        ok(server.browser("manager1").get("/api/v1/me"))
        server.stop()
    assert not [*path.parent.glob("casino.db?*")], "a clean stop leaves the log as one file"


def test_a_test_log_with_no_users_says_how_to_get_in(tmp_path):
    with ServerProcess(played(tmp_path / "demo.db", rounds=1)) as server:
        (warning,) = server.announced["warnings"]
        assert refusal(server.client().get("/api/v1/rounds/main-1")) == (401, "sign_in_needed")
    advice = warning.partition(": housebook ")[2].split()
    run(*advice, env={"HOUSEBOOK_NEW_PASSWORD": PASSWORD})


def test_a_port_in_use_or_a_missing_log_is_a_plain_message(closed, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in run("serve", "--db", closed[0], "--port", port, status=2).stderr
    assert "There is no log" in run("serve", "--db", tmp_path / "none.db", "--port", 0, status=2).stderr


def example(served):
    environment = {**os.environ, "HOUSEBOOK_TOKEN": served.token("dealer"), "no_proxy": "127.0.0.1"}
    command = [sys.executable, "-I", "-S", CLIENT, served.url, "main"]  # with no installed package
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("rules", ["caribbean-stud", "caribbean-joker"])
def test_the_example_client_plays_with_its_own_seed_and_checks_the_deal(casino, served, rules):
    casino.approve_rules("main", rules_of(extends=rules))
    result = example(served)
    assert (result.returncode, result.stdout.count("Checked: ")) == (0, 2), result.stderr
    assert next(entry.client_seed for entry in entries_of(casino.path) if hasattr(entry, "client_seed"))


@pytest.mark.parametrize(
    ("cheat", "caught"),
    [({"client_seed": ""}, "give these cards"), ({"client_seed": "", "commitment": None}, "committed to")],
)
def test_the_example_client_catches_a_house_that_cheats(casino, served, monkeypatch, cheat, caught):
    start = casino.floor.tables.start

    def cheating(*args, **named):
        if "commitment" in cheat:
            casino.floor.dealing.shifts.end()
        return start(*args, **named | cheat)

    monkeypatch.setattr(casino.floor.tables, "start", cheating)
    result = example(served)
    assert result.returncode == 1 and "NOT FAIR" in result.stderr and caught in result.stderr
