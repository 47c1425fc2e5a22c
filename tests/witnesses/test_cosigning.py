"""The service and its witnesses, good and bad."""

import re
import time
from contextlib import ExitStack
from queue import Queue
from threading import Event

import pytest

from housebook.audit.log import cosigned_heads, times
from housebook.audit.log.policy import policy_from
from housebook.audit.log.reader import read
from housebook.floor.live_rollover import roll_over_live
from housebook.server.witnesses import client, cosigner
from support.casino import Casino, Clock, played
from support.commands import one_json, run, run_json
from support.service import Served, ServerProcess, eventually, ok, refusal, scraped
from support.witness import Cosigning, Witness, cosign, policy_file, policy_text


class Witnessed:
    """A casino that is served, with as many witnesses as are asked for."""

    def __init__(self, stack, folder):
        self.stack, self.folder = stack, folder
        self.casino = stack.enter_context(Casino(folder, clock=Clock(times.now())))
        self.casino.approve_rules()

    def witnesses(self, count):
        return [self.stack.enter_context(Witness(f"w{n}", self.casino.path)) for n in range(count)]

    def serve(self, *witnesses, need="all"):
        self.policy = policy_file(self.folder, *witnesses, need=need)
        self.served = self.stack.enter_context(Served(self.casino.floor))
        self.stack.enter_context(self.served.service.witnessed_by(policy_from(self.policy.read_text())))

    @property
    def status(self):
        return self.served.service.cosigner.status()

    def play(self):
        self.casino.play(every=0)
        return self.casino.floor.journal.store.size

    def play_and_wait(self):
        size = self.play()
        eventually(lambda: self.status.witnessed_entries >= size, 10)

    def floor_page(self):
        return self.served.browser("manager1").get("/").text


@pytest.fixture
def house(tmp_path, monkeypatch):
    monkeypatch.setattr(cosigner, "MAX_STOP_SECONDS", 0.3)
    monkeypatch.setattr(cosigner, "_GRACE_SECONDS", 0.1)
    with ExitStack() as stack:
        yield Witnessed(stack, tmp_path)


def test_serve_gets_its_head_cosigned_at_the_start_and_its_last_on_a_clean_stop(tmp_path):
    with Casino(tmp_path, clock=Clock(times.now())) as casino:
        casino.approve_rules()
        token = casino.floor.staff.create_token("admin", "dealer")[1]
    with Witness("w", casino.path) as witness:
        policy = policy_file(tmp_path, witness)
        with ServerProcess(casino.path, "--witnesses", policy) as server:
            eventually(lambda: witness.size_of(casino.path), 10)
            body = {"request_id": "r", "seats": [{"player": "p", "ante": "10"}]}
            assert server.client(token).post("/api/v1/tables/main/rounds", json=body).is_success
            assert server.stop() == 0
    verdict = one_json("verify", "--db", casino.path, "--policy", policy, "--max-lag", 0)
    assert verdict["witnessed_entries"] == verdict["entries"] == witness.size_of(casino.path)
    assert {status for _, status in witness.answers} == {200}


def test_serve_refuses_a_policy_that_does_not_say_where_its_witnesses_are(tmp_path):
    log, (a, b) = played(tmp_path / "t.db", rounds=1), map(Cosigning, "ab")
    b.url = "ftp://127.0.0.1/"
    refused = run("serve", "--db", log, "--port", 0, "--witnesses", policy_file(tmp_path, a, b), status=2)
    assert "witnesses.policy:1: " in refused.stderr and "witnesses.policy:2: " in refused.stderr


def endless(handler, _):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
    while True:
        handler.wfile.write(b"x" * 4096)


def dripping(handler, _):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
    while True:
        handler.wfile.write(b"x")
        time.sleep(0.02)


def hanging_up(handler, _):
    handler.close_connection = True


def note_in(body):
    return body.partition("\n\n")[2]


LIAR = Cosigning("w1")
LIES = {
    f"is over {client.MAX_REPLY_BYTES // 1024} KiB": endless,
    "did not answer in": dripping,
    "cannot be reached": hanging_up,
    "redirect is never followed": lambda handler, _: handler.reply(307, "", location="/moved"),
    "HTTP 500": lambda handler, _: handler.reply(500, "\x1b[2J"),
    "HTTP 409": lambda handler, _: handler.reply(409, "-1\n"),
    "keeps changing": lambda handler, body: handler.reply(409, f"{int(body.split()[1]) % 2 + 1}\n"),
    "a head of 99,999,999,999,999,999,999": lambda handler, _: handler.reply(409, "9" * 20 + "\n"),
    "no cosignature by the key": lambda handler, body: handler.reply(
        200, Cosigning("w0").line(note_in(body))
    ),
    "has no cosignature": lambda handler, _: handler.reply(200, ""),
    "does not match": lambda handler, _: handler.reply(200, LIAR.line("another\n1\nroot\n")),
    "in the future": lambda handler, body: handler.reply(200, LIAR.line(note_in(body), 2**63)),
    "has no time": lambda handler, body: handler.reply(200, LIAR.line(note_in(body), 0)),
}


def test_a_lying_witness_is_never_counted_and_holds_up_no_other(house, monkeypatch):
    monkeypatch.setattr(client, "MAX_REPLY_SECONDS", 0.5)
    good, liar = house.witnesses(2)
    liar.misbehave = hanging_up
    house.serve(good, liar, need="any")
    # The lie that raises an alarm goes last, since nothing but a good cosignature replaces an alarm.
    for words in sorted(LIES, key=lambda words: "a head of" in words):
        liar.misbehave = LIES[words]
        house.play_and_wait()
        eventually(lambda: words in (house.status.witnesses[1].problem or ""), 10)  # noqa: B023
        assert house.status.witnesses[1].entries == 0
    assert all(len(kept.signatures) == 2 for kept in cosigned_heads.load(house.casino.path))
    assert "/moved" not in {path for path, _ in liar.answers}
    liar.misbehave = None
    eventually(lambda: house.status.witnesses[1].entries == house.status.entries and not house.status.alarms)


def test_a_witness_that_never_answers_holds_up_neither_the_others_nor_the_stop(house):
    good, silent = house.witnesses(2)
    silent.delay = 3600
    house.serve(silent, good, need="any")
    for _ in range(3):
        house.play_and_wait()
    assert not silent.answers


def test_slow_witnesses_meet_on_one_head_although_the_log_keeps_growing(house):
    """They answer in turn, and the head moves before each answer. So they never share the newest."""
    witnesses, asked = house.witnesses(2), [Queue(), Queue()]
    for witness, queue in zip(witnesses, asked, strict=True):

        def held(handler, body, witness=witness, queue=queue):
            queue.put(go_on := Event())
            go_on.wait(5)
            handler.reply(*witness.add_checkpoint(body))

        witness.misbehave = held
    house.serve(*witnesses)
    first, waiting = house.status.entries, [queue.get(timeout=10) for queue in asked]
    for turn in (0, 1) * 4:
        size = house.play()
        eventually(lambda: house.status.entries == size)  # noqa: B023
        waiting[turn].set()
        waiting[turn] = asked[turn].get(timeout=10)
    assert house.status.witnessed_entries > first


def test_an_entry_is_not_sent_until_it_is_committed(house):
    (witness,) = house.witnesses(1)
    house.serve(witness)
    house.play_and_wait()
    journal, before = house.casino.floor.journal, witness.size_of(house.casino.path)

    def slow_commit():
        house.play()
        journal.store.log()  # writes the rows, within the transaction
        time.sleep(0.3)
        return witness.size_of(house.casino.path)

    assert journal.transact(slow_commit) == before
    eventually(lambda: witness.size_of(house.casino.path) > before)


def test_a_head_that_stands_still_is_cosigned_again(house, monkeypatch):
    monkeypatch.setattr(cosigner, "RENEW_SECONDS", 0.1)
    (witness,) = house.witnesses(1)
    witness.clock = lambda: 1000
    house.serve(witness)
    eventually(lambda: (house.status.witnesses[0].cosigned_at or "").startswith("1970"))
    witness.clock = time.time
    eventually(lambda: house.status.witnesses[0].cosigned_at.startswith("2"))
    assert [len(kept.signatures) for kept in cosigned_heads.load(house.casino.path)] == [2]


@pytest.mark.parametrize("ahead", [-1, 0, 5])
def test_a_witness_that_knows_another_tree_is_an_alarm_on_floor_and_in_the_metrics(house, ahead):
    (witness,) = house.witnesses(1)
    origin, size, _ = read(house.casino.path, lambda log: log.head)
    witness.heads[origin] = size + ahead, bytes(32)
    house.serve(witness)
    eventually(lambda: house.status.alarms)
    assert "This may be a second history" in house.floor_page()
    assert scraped(house.served)["witness_alarms"] == 1


def test_floor_and_the_metrics_show_how_far_behind_the_quorum_is(house):
    (witness,) = house.witnesses(1)
    house.serve(witness)
    house.served.token("auditor")
    manager = house.served.browser("manager1")  # now, since a sign-in is an entry too
    house.play_and_wait()
    assert [scraped(house.served)[f"witness_lag_{unit}"] for unit in ("entries", "seconds")] == [0, 0]
    assert "quorum is" not in manager.get("/").text
    witness.misbehave, covered = hanging_up, house.status.entries
    house.casino.clock.advance(-120)
    size = house.play()
    eventually(lambda: house.status.entries == size)
    figures = scraped(house.served)
    assert (figures["witness_lag_entries"], figures["witness_entries", "w0"]) == (size - covered, covered)
    assert figures["witness_lag_seconds"] >= 120
    assert f"quorum is {size - covered} entries and 2 minutes behind" in manager.get("/").text


def test_after_a_rollover_the_operator_is_told_to_give_each_witness_the_new_key(house):
    (witness,) = house.witnesses(1)
    house.serve(witness)
    house.play_and_wait()
    old, new = house.casino.path, house.folder / "next.db"
    roll_over_live(house.casino.floor, "admin", new)
    eventually(lambda: house.status.not_told == ["w0"])
    assert house.status.key == one_json("key", "--db", new)["key"]
    assert house.status.key in house.floor_page()
    witness.trust(new)
    house.play_and_wait()
    verdicts = run_json("verify", "--db", old, "--db", new, "--policy", house.policy, "--max-lag", 0)
    assert [it["witnessed_entries"] for it in verdicts] == [it["entries"] for it in verdicts]


def test_a_witness_that_someone_else_gave_a_newer_head_is_no_alarm(tmp_path):
    log = played(tmp_path / "t.db", rounds=1)
    with Witness("w", log) as witness:
        policy = policy_file(tmp_path, witness)

        def overtaken(handler, body):
            witness.misbehave = None
            witness.add_checkpoint("old 0\n\n" + read(played(log, rounds=1), lambda it: it.note))
            handler.reply(*witness.add_checkpoint(body))

        witness.misbehave = overtaken
        running = cosigner.Cosigner(policy_from(policy.read_text()), lambda: log)
        with running.running():
            eventually(lambda: running.status().alarms or running.status().witnessed_entries)
            assert not running.status().alarms


def test_cosigning_goes_on_if_the_kept_heads_are_damaged_or_lost(tmp_path):
    log = played(tmp_path / "t.db", rounds=1)
    with Witness("w", log) as witness:
        policy = policy_file(tmp_path, witness)
        cosign(log, policy)
        cosigned_heads.file_of(log).write_text("{")
        verdict = one_json("verify", "--db", log, "--policy", policy, status=1)
        assert [it["code"] for it in verdict["warnings"]] == ["cosignatures_damaged"]
        status = cosign(played(log, rounds=1), policy)
    assert status.witnessed_entries == status.entries
    assert (tmp_path / "t.db.cosigned.damaged").read_text() == "{"


def test_the_api_and_the_console_hold_evidence_to_a_policy(house):
    (witness,) = house.witnesses(1)
    witness.misbehave = hanging_up
    house.serve(witness)
    api, browser = house.served.api("auditor"), house.served.browser("auditor")
    assert refusal(api.get("/checkpoint?witnessed=true")) == (404, "not_witnessed")
    witness.misbehave = None
    house.play_and_wait()
    ours, others = house.policy.read_text(), policy_text(Cosigning("x"))
    head = ok(api.get("/checkpoint?witnessed=true"))
    assert "— w0.example " in head["checkpoint"]
    assert browser.get("/evidence/checkpoint?witnessed=true").text == head["checkpoint"]
    assert (
        ok(api.post("/verify", json={"policy": ours, "max_lag": 0}))["witnessed_entries"] == head["entries"]
    )
    assert refusal(api.post("/verify", json={"policy": "quorum x"})) == (422, "bad_policy")
    assert refusal(api.post("/verify", json={"max_lag": 5})) == (422, "bad_value")

    def sent(action, policy, **files):
        csrf = re.search(r'name="csrf" value="([^"]+)"', browser.get("/evidence").text)[1]
        files["policy"] = ("w.policy", policy)
        return browser.post(action, data={"csrf": csrf}, files=files, follow_redirects=True).text

    assert "no_quorum" in sent("/evidence/verify", others)
    assert "no_quorum" in sent("/evidence/verify", ours)  # a pass under another policy clears nothing
    assert "w.policy:1: " in sent("/evidence/verify", "nonsense")
    file = ("round.json", api.get("/rounds/main-1/dispute-file").content)
    assert "It has the quorum" in sent("/evidence/dispute-file", ours, file=file)
    assert "no_quorum" in sent("/evidence/dispute-file", others, file=file)
    assert f"The quorum covers {head['entries']} of" in browser.get("/evidence").text
