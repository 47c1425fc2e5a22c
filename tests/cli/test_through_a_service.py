"""What a command sends to whom, and what it says when the service does not answer."""

import json
import re
import shutil
import socket
from contextlib import ExitStack
from pathlib import Path

import msgspec
import pytest

from housebook.audit.log.entries import TESTER, TableStatusSet
from housebook.floor.floor import Floor
from housebook.floor.live_rollover import roll_over_live
from housebook.rules.finding import SentFile
from housebook.server import client
from housebook.server.commands import all_operations
from housebook.server.operations import remote, wire
from housebook.server.operations.base import Call, Spool, new_spool, reads
from support.casino import PASSWORD, Casino, entries_of, played
from support.commands import one_json, run
from support.forgery import tamper
from support.refusals import refused
from support.service import Served, refusal
from support.stand_ins import answering, losing, proxy_to

ENV = {"HOUSEBOOK_PASSWORD": PASSWORD}
SUSPEND = ("table", "suspend", "main", "--reason", "A check", "--user", "manager1")


@pytest.fixture
def served(live):
    with Served(live.floor) as served:
        yield served


@pytest.fixture(autouse=True)
def _brief_retries(monkeypatch):
    monkeypatch.setattr(remote, "RETRY_SECONDS", 0.1)


def error_of(*typed, status=2, env=ENV):
    return json.loads(run(*typed, "--json", env=env, status=status).stderr.splitlines()[-1])["error"]


def suspensions(path):
    return sum(isinstance(entry, TableStatusSet) for entry in entries_of(path))


def address_file(log):
    return Path(f"{log}.service")


def test_the_address_is_private_and_goes_with_the_service(live):
    with Served(live.floor):
        assert address_file(live.path).stat().st_mode & 0o777 == 0o600
    assert not address_file(live.path).exists()


def test_an_address_that_a_kill_left_is_not_even_tried(live):
    live.close()
    with answering(lambda *_: (200, {}, b"{}")) as (url, heard):
        address_file(live.path).write_text(json.dumps([url, "the secret"]))
        run(*SUSPEND, "--db", live.path, env=ENV)
    assert (heard, suspensions(live.path)) == ([], 1)


@pytest.mark.parametrize("reply", [(200, {}, b"{}"), (200, {}, b""), (401, {}, b"Sign in"), None])
def test_a_program_that_took_the_port_is_told_no_secret(live, reply):
    """The log is held by a writer that is no service, beside an address that an earlier one left."""
    _, token = live.floor.staff.create_token("admin", "manager1")
    with answering(lambda *_: reply) as (url, heard):
        address_file(live.path).write_text(json.dumps([url, "the secret"]))
        assert error_of(*SUSPEND, "--db", live.path)["code"] == "log_in_use"
    assert len(heard) == 1
    assert not any(secret in heard[0] for secret in (PASSWORD, token, "the secret", "manager1"))


def test_neither_another_casinos_service_nor_that_of_a_copy_is_taken_for_ones_own(
    live, served, tmp_path_factory
):
    with (
        Casino(tmp_path_factory.mktemp("other")) as other,
        proxy_to(served.url, lambda _, it: it) as (url, heard),
    ):
        # Even with the secret, which a copy of the whole folder would have.
        address_file(other.path).write_text(json.dumps([url, served.service.announcement.address.secret]))
        assert error_of(*SUSPEND, "--db", other.path)["code"] == "log_in_use"
    assert [request.split()[0] for request in heard] == ["GET"] and not suspensions(live.path)


def test_no_secret_goes_over_a_connection_that_was_not_proved(live, served):
    """Whoever listens after the proved connection closes may be another program."""

    def then_hang_up(_, reply):
        return reply[0], {"connection": "close"}, reply[2]

    with proxy_to(served.url, then_hang_up) as (url, heard):
        address_file(live.path).write_text(json.dumps([url, served.service.announcement.address.secret]))
        error = error_of(*SUSPEND, "--db", live.path)
    assert error["code"] == "service_unreachable" and "Nothing was changed" in error["message"]
    assert {request.split()[0] for request in heard} == {"GET"}


def test_a_test_log_needs_no_sign_in_beside_its_service_and_one_by_url(tmp_path):
    path = played(tmp_path / "test.db", rounds=1)
    with Floor(path) as floor, Served(floor) as served:
        assert error_of(*SUSPEND[:-2], "--url", served.url)["code"] == "sign_in_needed"
        guess = served.client().post(f"{wire.RUN}/list_users", json={}, headers={wire.LOCAL_HEADER: "guess"})
        assert refusal(guess) == (401, "sign_in_needed")
        run(*SUSPEND[:-2], "--db", path)
    assert entries_of(path)[-1].by == TESTER


def test_a_live_log_needs_a_sign_in_beside_its_service(live, served):
    error = error_of(*SUSPEND[:-2], "--db", live.path)
    assert error["code"] == "sign_in_needed" and "--user" in error["message"]


def test_a_command_signs_in_once_and_leaves_no_session(served):
    with proxy_to(served.url, lambda _, reply: reply) as (url, heard):
        run("table", "list", "--user", "auditor", env=ENV | {"HOUSEBOOK_URL": url})
    assert [PASSWORD in request for request in heard] == [True, False, False, False]
    assert not served.service.sessions._sessions


def test_every_operation_can_be_sent_and_is_closed_to_the_roles_that_it_does_not_name(live, served):
    live.floor.staff.add("admin", "till", "wallet", None)
    users = {user.role: name for name, user in live.floor.state.users.items()}
    for name, operation in all_operations().items():
        msgspec.json.Decoder(wire.request_type(operation)), msgspec.json.Decoder(wire.reply_type(operation))
        for role in users.keys() - operation.roles:
            reply = served.client(served.token(users[role])).post(f"{wire.RUN}/{name}", json={})
            assert refusal(reply) == (403, "wrong_role"), (name, role)


def test_reading_by_url_needs_a_role_and_a_dealer_sees_only_its_own_tables(live, served):
    live.approve_rules("vip")
    live.floor.staff.assign("admin", "dealer", ["vip"])
    env = {"HOUSEBOOK_URL": served.url, "HOUSEBOOK_TOKEN": served.token("dealer")}
    assert one_json("table", "list", env=env)["table"] == "vip"
    assert error_of("change", "list", env=env)["code"] == "wrong_role"


def test_a_lost_reply_is_asked_for_again_and_acts_once(live, served):
    with proxy_to(served.url, losing("set_table_status", 1)) as (url, _):
        assert one_json(*SUSPEND, "--url", url, env=ENV)["status"] == "suspended"
    assert suspensions(live.path) == 1


def test_a_write_in_doubt_names_the_id_with_which_to_repeat_it(live, served):
    with proxy_to(served.url, losing("set_table_status", 99)) as (url, _):
        error = error_of(*SUSPEND, "--url", url)
    assert error["code"] == "outcome_unknown" and "may have happened" in error["message"]
    again = re.search(r"--request-id [\w-]+", error["message"])[0].split()
    assert error_of(*SUSPEND, "--url", served.url)["code"] == "table_status"
    run(*SUSPEND, *again, "--url", served.url, env=ENV)
    served.stop()
    live.close()
    run(*SUSPEND, *again, "--db", live.path, env=ENV)
    assert suspensions(live.path) == 1


def test_a_write_that_was_done_says_so_if_the_rest_of_the_command_fails(live, served):
    with proxy_to(served.url, losing("log_calendar", 99)) as (url, _):
        live.play(1)
        typed = ("rounds", "adjust", "main-1", "--seat", "1", "--amount", "5", "--reason", "Why")
        error = error_of(*typed, "--user", "auditor", "--url", url)
    assert "The write itself was done" in error["message"] and "--request-id" in error["message"]


def test_a_service_that_cannot_be_reached_has_changed_nothing():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and not listening
        url = f"http://127.0.0.1:{ours.getsockname()[1]}"
        for error in (
            error_of(*SUSPEND, "--url", url),
            error_of(*SUSPEND[:-2], "--url", url, env={"HOUSEBOOK_TOKEN": "hb_any"}),
        ):
            assert error["code"] == "service_unreachable" and "Nothing was changed" in error["message"]


def test_plain_http_beyond_this_machine_is_warned_of_before_the_password_is_asked_for(served, monkeypatch):
    assert not run("key", "--url", served.url, "--user", "auditor", env=ENV).stderr
    monkeypatch.setattr(client, "is_loopback", lambda _: False)
    typed = ("key", "--url", served.url, "--user", "auditor")
    said = run(*typed, input=f"{PASSWORD}\n", env={"NO_PROXY": "*", "no_proxy": "*"}).stderr
    assert 0 <= said.find("not encrypted") < said.find("Password for")


def test_damage_is_a_finding_by_url_too(live):
    live.close()
    tamper(live.path, "UPDATE entries SET entry = replace(entry, 'As agreed', 'As argued')")
    alone = error_of("change", "list", "--db", live.path, status=1)
    live.reopen()
    with Served(live.floor) as served:
        assert error_of("change", "list", "--url", served.url, "--user", "auditor", status=1) == alone


def test_what_is_typed_wins_over_the_environment_and_a_tie_is_refused(live, served):
    run("key", "--db", live.path, env={"HOUSEBOOK_URL": "not an address"})
    run("key", "--url", served.url, "--user", "auditor", env=ENV | {"HOUSEBOOK_DB": "missing.db"})
    assert "not both" in run("key", "--db", live.path, "--url", served.url, status=2).stderr
    both = {"HOUSEBOOK_URL": served.url, "HOUSEBOOK_DB": str(live.path)}
    assert "both set" in run("key", env=both, status=2).stderr
    assert "--url" in run("key", status=2).stderr


def test_play_is_refused_while_a_service_deals(live, served):
    error = error_of("play", "--db", live.path, "--user", "dealer")
    assert error["code"] == "log_in_use" and "deal through its API" in error["message"]


def test_a_write_follows_a_rollover_as_the_service_does(live, served):
    old = live.path
    roll_over_live(live.floor, "admin")
    assert served.service.path != old and not address_file(old).exists()
    assert "its successor" in run(*SUSPEND, "--db", old, env=ENV).stderr
    assert (suspensions(old), suspensions(served.service.path)) == (0, 1)


def test_rules_that_are_sent_cannot_name_a_file_on_the_server(live, served, tmp_path):
    (base := tmp_path / "base.yaml").write_text("name: base\nextends: showdown-five\n")
    sent = SentFile("vip.yaml", f"name: vip\nextends: {base}\n".encode(), {})
    asked = {"rules": sent, "tables": ["vip"], "reason": "Why", "at": None, "request_id": None}
    reply = served.client(served.token("manager1")).post(
        f"{wire.RUN}/propose_change", content=wire.encode_request(asked, is_local=False)
    )
    assert refusal(reply) == (422, "invalid_rules") and "cannot name a file" in reply.text


@reads("auditor")
async def copy_twice(call: Call, file: Path) -> tuple[Spool, str, Spool]:
    first, second = call.spool(), call.spool()
    shutil.copy(file, first.path)
    second.path.write_text("\n")
    return first, str(first.path), second


def test_a_path_is_taken_only_from_this_machine_and_files_come_back_whole(
    live, served, monkeypatch, tmp_path
):
    monkeypatch.setitem(all_operations(), "copy_twice", copy_twice)
    (file := tmp_path / "large").write_bytes(bytes(range(256)) * 4000)
    token = served.token("auditor")
    reply = served.client(token).post(f"{wire.RUN}/copy_twice", json={"file": str(file)})
    assert refusal(reply) == (403, "local_only")
    with ExitStack() as cleanup:
        service = remote.LocalService(served.service.announcement.address, live.path)
        cleanup.callback(service.close)
        service.client.use_token(token)
        first, on_the_server, second = service.run(copy_twice, {"file": file}, lambda: new_spool(cleanup))
        assert (first.path.read_bytes(), second.path.read_text()) == (file.read_bytes(), "\n")
        with refused("local_only"):
            wire.encode_request({"file": file}, is_local=False)
        with pytest.raises(ValueError, match="cut short"):
            wire.decode_reply(copy_twice, iter([b'[3, "", 1]\nabc']), lambda: new_spool(cleanup))
    served.stop()
    assert not first.path.exists() and not Path(on_the_server).exists()
