"""A real Dask cluster, on the loopback address only."""

import asyncio
import logging
import os
import signal
import socket
import sys
from contextlib import closing

import pytest
from distributed import Client, LocalCluster

from housebook.audit.verification import cluster as cluster_module
from housebook.audit.verification import tasks
from housebook.audit.verification.cluster import Cluster
from housebook.audit.verification.verify import verify, verify_logs
from housebook.engine.errors import Refusal
from support import other_versions
from support.casino import played
from support.commands import run, run_json
from support.forgery import tamper


def local_cluster(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        memory_limit=None,
        silence_logs=logging.CRITICAL,
    )


@pytest.fixture(scope="module")
def address():
    with local_cluster(2) as cluster:
        yield cluster.scheduler_address


@pytest.fixture(scope="module")
def workers(address):
    with closing(Cluster(address)) as workers:
        yield workers


@pytest.fixture
def client(address):
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=60)
        yield client


def test_the_command_gives_the_same_answers_on_a_cluster(original, tmp_path, address):
    logs = "--db", original, "--db", played(tmp_path / "other.db")
    verdicts = run_json("verify", *logs, "--scheduler", address)
    assert verdicts == run_json("verify", *logs)
    assert [verdict["rounds"] for verdict in verdicts] == [311, 20]


def test_a_cluster_finds_the_same_damage(damaged, workers):
    path, code = damaged
    (verdict,) = verify_logs([path], workers=workers)
    assert verdict == verify(path) and code in {finding.code for finding in verdict.findings}


def test_a_result_that_is_slow_to_arrive_is_waited_for(original, workers, monkeypatch):
    gather, tries = Client._gather, []

    async def over_a_slow_link(client, futures):
        tries.append(futures[0].key)
        assert tries.count(futures[0].key) < 5, "the transfer is cut off and begun again, for ever"
        await asyncio.sleep(0.1)
        return await gather(client, futures)

    monkeypatch.setattr(cluster_module, "_POLL_SECONDS", 0.05)
    monkeypatch.setattr(Client, "_gather", over_a_slow_link)
    assert verify_logs([original], workers=workers) == [verify(original)]


def test_workers_that_cannot_reach_the_file_are_named(log, workers, monkeypatch):
    here = tasks.LogFile.of
    monkeypatch.setattr(tasks.LogFile, "of", lambda db: here(db)._replace(path=f"{log}.not-mounted"))
    with pytest.raises(Refusal, match=r"A worker on .* cannot read .* shared file system") as refused:
        verify_logs([log], workers=workers)
    assert refused.value.code == "worker_cannot_read"


def test_workers_with_other_code_are_refused(original, address, monkeypatch):
    monkeypatch.setattr(tasks, "code_digest", lambda: "another")
    assert "another version" in run("verify", "--db", original, "--scheduler", address, status=2).stderr


def test_workers_without_housebook_are_refused(original, workers, client):
    def uninstall():
        sys.modules["kept"] = sys.modules.get("housebook.audit.verification.tasks")
        sys.modules["housebook.audit.verification.tasks"] = None

    def install():
        del sys.modules["housebook.audit.verification.tasks"]
        if kept := sys.modules.pop("kept"):
            sys.modules[kept.__name__] = kept

    client.run(uninstall)
    try:
        with pytest.raises(Refusal, match="cannot load Housebook"):
            verify_logs([original], workers=workers)
    finally:
        client.run(install)


def test_a_killed_worker_changes_no_finding(log, workers, client):
    tamper(log, "DELETE FROM entries WHERE seq = 950")
    victims = list(client.run(os.getpid).values())
    before = set(victims)

    def kill(done, total):
        while victims:
            os.kill(victims.pop(), signal.SIGKILL)

    assert verify_logs([log], progress=kill, workers=workers) == [verify(log)]
    assert not before & set(client.run(os.getpid).values())


def test_a_cluster_without_workers_is_given_up(original, monkeypatch):
    monkeypatch.setattr(cluster_module, "MAX_SECONDS_WITHOUT_WORKERS", 0.2)
    monkeypatch.setattr(cluster_module, "_POLL_SECONDS", 0.1)
    with local_cluster(0) as empty:
        result = run("verify", "--db", original, "--scheduler", empty.scheduler_address, status=2)
    assert "had no worker" in result.stderr


def test_a_scheduler_that_stops_gives_no_verdict(original, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 1)
    with local_cluster(0) as doomed, closing(Cluster(doomed.scheduler_address)) as workers:
        doomed.close()
        with pytest.raises(Refusal, match="no verdict"):
            verify_logs([original], workers=workers)


def test_a_scheduler_that_does_not_answer_is_named(original, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert address in run("verify", "--db", original, "--scheduler", address, status=2).stderr


def test_without_dask_the_extra_is_named(original, address, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "housebook[cluster]" in run("verify", "--db", original, "--scheduler", address, status=2).stderr


@pytest.mark.parametrize("file", ["games/caribbean/payouts.py", "audit/log/formats/1.schema.json"])
def test_a_workers_checksum_covers_the_games_and_the_formats(file, tmp_path):
    patched = other_versions.later(tmp_path, (file, "\n", "\n\n"))
    digest = patched.python(
        "-c", "from housebook.audit.verification.tasks import code_digest as d; print(d())"
    )
    assert len(digest.stdout.strip()) == 64 and digest.stdout.strip() != tasks.code_digest()
