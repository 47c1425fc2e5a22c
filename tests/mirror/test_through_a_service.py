"""`housebook mirror` against a running service, and against replies that are cut short or are no replies."""

import json
import os
import re
import shutil
import signal
import subprocess
import threading
import time
from contextlib import closing
from random import Random

import pytest
from structlog.testing import capture_logs

from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify
from housebook.engine.errors import Refusal
from housebook.engine.shuffle import round_seed
from housebook.floor.floor import Floor
from housebook.floor.mirror import excerpts
from housebook.floor.mirror.excerpts import Excerpt
from housebook.server import mirror_source
from support.casino import played, signed_in
from support.commands import one_json, run, run_json
from support.mirrors import answering, contents, key_file, key_of, mirrored
from support.service import HOUSEBOOK, Served, eventually, ok, refusal


def arguments(url, copy, *keys):
    return ["mirror", "--url", url, "--db", copy, *(part for key in keys for part in ("--key", key))]


def once(url, copy, *keys, token="any", status=0):
    return run(
        *arguments(url, copy, *keys), "--once", "--json", env={"HOUSEBOOK_TOKEN": token}, status=status
    )


def error_of(result):
    return json.loads(result.stderr.splitlines()[-1])["error"]["code"]


def size_of(path):
    return read(path, lambda log: log.head.size) if path.exists() else 0


def test_the_copy_is_an_ordinary_log_that_only_the_mirror_writes(live, copy):
    live.play(5)
    key = key_file(live.path)
    with Served(live.floor) as served:
        env = {"HOUSEBOOK_TOKEN": served.token("auditor")}
        assert "new, with 5 rounds" in run(*arguments(served.url, copy, key), "--once", env=env).stdout
        live.play(2)
        status = one_json(*arguments(served.url, copy, key), "--once", env=env)
        assert (status["ok"], status["new_rounds"], status["entries"]) == (True, 2, size_of(live.path))
        assert error_of(once(served.url, copy, key, token=served.token("dealer"), status=2)) == "wrong_role"
    assert one_json("verify", "--db", copy, "--key", key)["rounds"] == 7
    assert run_json("replay", "--db", copy, "main-7") == run_json("replay", "--db", live.path, "main-7")
    run("report", "performance", "--db", copy, "--day", "2026-03-01")
    live.close()
    before, private = copy.read_bytes(), ("--db", copy, "--key-file", live.path.with_suffix(".key"))
    user, env = signed_in("admin")
    for command in (["serve", "--port", "0"], ["play", "--rules", "oasis"], ["upgrade", *user]):
        assert error_of(run(*command, *private, "--json", env=env, status=2)) == "mirror_copy"
    assert copy.read_bytes() == before
    assert sorted(file.name for file in copy.parent.iterdir()) == ["copy.db", "copy.db.mirror"]


@pytest.mark.parametrize("key_survives", [True, False])
def test_a_casino_that_lost_its_disk_is_restored_from_the_copy(live, copy, tmp_path, key_survives):
    key, restored, keys = key_file(live.path), tmp_path / "new" / "casino.db", tmp_path / "keys"
    with Served(live.floor) as served:
        token = served.token("auditor")
        live.play(3)
        left_open = live.start()
        once(served.url, copy, key, token=token)
    live.floor.journal.close()  # with no end to its shift
    for folder in (restored.parent, keys):
        folder.mkdir()
    for file in [live.path.with_suffix(ending) for ending in (".key", ".head", ".secrets")] * key_survives:
        shutil.move(file, keys)
    live.path.unlink()
    before, (user, env) = copy.read_bytes(), signed_in("admin")
    new_key = restored.with_suffix(".key")
    files = ("--key-file", keys / "casino.key", "--to", restored, "--new-key-file", new_key)
    run("rollover", "--db", copy, *files, *user, env=env)
    assert copy.read_bytes() == before
    assert [it.round for it in read(restored, lambda log: log.carried.left_open)] == [left_open]

    live.path, live.floor = restored, Floor(restored, clock=live.clock)
    live.play(2)
    with Served(live.floor) as served:
        token = token if key_survives else served.token("auditor")
        assert error_of(once(served.url, copy, key, token=token, status=1)) == "successor_not_named"
        once(served.url, copy, key, key_file(restored), token=token)
    old, new = run_json("verify", "--db", copy, "--db", copy.with_name("copy.2.db"), "--key", key)
    assert (old["rounds"], new["rounds"]) == (4, 2)
    assert old["unrevealed_rounds"] == (0 if key_survives else 4)  # the sealed key proved the last shift


def test_no_hidden_card_open_key_or_credential_is_sent(live):
    round_id = live.start()
    shift_key = live.floor.dealing.shifts.key(1)
    cards = live.floor.tables.view("dealer", round_id, 1).seats[0].hand.cards
    with Served(live.floor) as served:
        auditor = served.api("auditor")
        hidden = auditor.get("/entries").content
        live.finish(round_id)
        live.floor.journal.transact(live.floor.dealing.shifts.end)
        shown = auditor.get("/entries").content
    for secret in (shift_key.hex(), round_seed(shift_key, round_id).hex(), *(f'"{card}"' for card in cards)):
        assert secret.encode() in shown and secret.encode() not in hidden
    private = "".join(live.path.with_suffix(ending).read_text() for ending in (".key", ".secrets"))
    stored = set(re.findall(r"[\w+/=]{22,}", private)) - {key_of(live.path).name}
    assert len(stored) > 2 and not [secret for secret in stored if secret.encode() in shown]
    sealed = Excerpt.parse(hidden).cover.sealed[1]
    assert shift_key not in sealed and live.floor.journal.keys.unseal(1, sealed) == shift_key


def test_a_long_poll_ends_with_the_next_entry_or_the_service(live):
    with Served(live.floor) as served:
        auditor, began = served.api("auditor"), time.monotonic()

        def lengths_after(act):
            (timer := threading.Timer(0.3, act)).start()
            reply = auditor.get("/entries", params={"start": size_of(live.path), "wait": 60})
            timer.join()
            return Excerpt.parse(reply.content).cover.lengths

        assert refusal(auditor.get("/entries", params={"wait": 61})) == (422, "invalid_request")
        assert lengths_after(live.play)
        assert not lengths_after(served.stop)
        assert time.monotonic() - began < 50


def test_a_running_mirror_follows_a_live_rollover_and_ends_on_sigterm(live, copy):
    with Served(live.floor) as served:
        command = [HOUSEBOOK, *arguments(served.url, copy, key_file(live.path)), "--json"]
        admin, env = served.api("admin"), os.environ | {"HOUSEBOOK_TOKEN": served.token("auditor")}
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as mirror:
            try:
                eventually(lambda: size_of(copy) == size_of(live.path))
                live.play(2)
                ok(admin.post("/rollovers"))
                live.play(3)
                second = copy.with_name("copy.2.db")
                eventually(lambda: size_of(second) == size_of(served.service.path))
                assert [it["rounds"] for it in run_json("verify", "--db", copy, "--db", second)] == [2, 3]
            finally:
                mirror.terminate()
            assert all(json.loads(line)["ok"] for line in mirror.stdout)
        assert mirror.returncode == 0


BROKEN = {
    "cut short": lambda to, body: to.reply(body[:-9], len(body)),
    "cut short, with no length": lambda to, body: to.reply(body[:-9]),
    "cut after a line": lambda to, body: to.reply(body[: body.rindex(b"\n", 0, -1) + 1]),
    "empty": lambda to, body: to.reply(b""),
    "a page": lambda to, body: to.reply(b"<html>Sign in</html>"),
    "nested": lambda to, body: to.reply(b'{"x":' + b"[" * 40_000),
    "oversized": lambda to, body: to.reply(b" " * 60_000 + body),
    "a negative length": lambda to, body: to.reply(body.replace(b'"lengths":[', b'"lengths":[-1,')),
    "another start": lambda to, body: to.reply(body.replace(b'"start":', b'"start":1')),
}


def test_a_broken_reply_changes_nothing_and_the_next_run_goes_on(tmp_path, copy, monkeypatch):
    monkeypatch.setattr(mirror_source, "RETRY_SECONDS", 0)
    monkeypatch.setattr(mirror_source, "MAX_REPLY_BYTES", 50_000)
    path = played(tmp_path / "casino.db", rounds=2)
    mirrored(path, copy)
    played(path, rounds=2)
    before, key, send = contents(copy), key_file(path), []
    with answering(path, lambda to, body: send[-1](to, body)) as url:
        for name, broken in BROKEN.items():
            send.append(broken)
            assert error_of(once(url, copy, key, status=2)) in ("bad_reply", "service_unreachable"), name
            assert contents(copy) == before, name
        send.append(lambda to, body: to.reply(body))
        once(url, copy, key)
    assert contents(copy) == contents(path)


def test_each_limit_on_a_reply_holds_and_is_named(tmp_path, copy, monkeypatch):
    path = played(tmp_path / "casino.db", rounds=2)
    key, size = key_file(path), len(excerpts.excerpt_of(path, None, 0).encoded())
    with answering(path, lambda to, body: to.reply(body)) as url:
        for name, figure, told in (
            ("MAX_REPLY_BYTES", size - 1, "MiB"),
            ("MAX_REPLY_SECONDS", -1, "seconds"),
        ):
            with monkeypatch.context() as patch:
                patch.setattr(mirror_source, name, figure)
                assert told in once(url, copy, key, status=2).stderr
        monkeypatch.setattr(mirror_source, "MAX_REPLY_BYTES", size)
        once(url, copy, key)
    monkeypatch.setattr(excerpts, "MAX_EXCERPT_ENTRIES", 3)
    assert len(excerpts.excerpt_of(path, None, 0, 10**9).texts()) == 3


def test_a_running_mirror_waits_out_broken_replies(tmp_path, monkeypatch):
    monkeypatch.setattr(mirror_source, "RETRY_SECONDS", 0)
    monkeypatch.setattr(mirror_source, "PAUSE_SECONDS", 0)
    path, send = played(tmp_path / "casino.db", rounds=1), list(BROKEN.values())[:5]
    with answering(path, lambda to, body: send.pop()(to, body) if send else to.reply(body)) as url:
        source = mirror_source.ServiceSource(url, "any", once=False)
        with capture_logs() as logged:
            assert len(source.excerpt(None, 0, None, False).texts()) == size_of(path)
        source.close()
    assert (logged[0]["event"], logged[-1]["event"]) == ("mirror_waiting", "mirror_resumed")


@pytest.mark.parametrize(("status", "code"), [(401, "token_expired"), (403, "enrolment_needed")])
def test_a_running_mirror_stops_once_its_token_is_refused(tmp_path, monkeypatch, status, code):
    monkeypatch.setattr(mirror_source, "PAUSE_SECONDS", 0)
    errors = [json.dumps({"error": {"code": code, "message": "No."}}).encode()]

    def refuse_once(to, body):
        to.reply(errors.pop(), status=status) if errors else to.reply(body)

    with (
        answering(played(tmp_path / "casino.db", rounds=1), refuse_once) as url,
        closing(mirror_source.ServiceSource(url, "any", once=False)) as source,
        pytest.raises(Refusal) as refused,
    ):
        source.excerpt(None, 0, None, False)
    assert refused.value.code == code


@pytest.mark.parametrize("kills", [2, pytest.param(40, marks=pytest.mark.slow)])
def test_a_kill_at_any_point_leaves_a_copy_that_verifies(tmp_path, copy, short_excerpts, kills):
    path, chance = played(tmp_path / "casino.db", rounds=10), Random(kills)
    key, left, running = key_file(path), [0], []

    def send(to, body):
        to.reply(body)
        left[0] -= 1
        if not left[0]:
            time.sleep(chance.random() / 200)
            running[0].kill()

    with answering(path, send) as url:
        for turn in range(kills):
            missing = -(-(size_of(path) - size_of(copy)) // 7)
            left[0] = chance.choice([1, missing - 1, missing, missing + 1]) if turn > 1 else 3
            command = [HOUSEBOOK, *arguments(url, copy, key), "--once"]
            running[:] = [subprocess.Popen(command, env=os.environ | {"HOUSEBOOK_TOKEN": "any"})]
            assert running[0].wait() in (0, -signal.SIGKILL)
            assert not copy.exists() or verify(copy, key_of(path)).ok
            assert mirrored(path, copy)[-1].ok and contents(copy) == contents(path)
            played(path, rounds=10)
    assert sorted(file.name for file in copy.parent.iterdir()) == ["copy.db", "copy.db.mirror"]
