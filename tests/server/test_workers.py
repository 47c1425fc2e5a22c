"""Long jobs: in another process, bounded, and never in a table's way."""

import asyncio
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from housebook.engine.errors import Refusal
from housebook.server import workers
from housebook.server.workers import NICENESS, Worker
from support.service import eventually, ok, refusal


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def test_a_worker_has_lower_priority_and_recovers_from_death_and_from_a_job_without_end():
    async def scenario():
        worker = Worker(60)
        try:
            first = await worker.run(os.getpid)
            assert await worker.run(partial(os.nice, 0)) == min(19, os.nice(0) + NICENESS)
            with pytest.raises(Refusal, match="ended early"):
                await worker.run(partial(signal.raise_signal, signal.SIGKILL))
            second = await worker.run(os.getpid)
            worker.max_seconds = 0.05
            with pytest.raises(Refusal, match="took over"):
                await worker.run(partial(time.sleep, 600))
            return first, second
        finally:
            worker.stop()

    first, second = asyncio.run(scenario())
    assert len({first, second, os.getpid()}) == 3
    eventually(lambda: not is_running(second))


def test_tables_play_on_during_a_long_job_whose_queue_is_bounded_and_ended_by_a_stop(served, monkeypatch):
    job = served.service.job
    monkeypatch.setattr(served.service, "job", lambda *_: job(time.sleep, 600))
    monkeypatch.setattr(workers, "MAX_JOBS", 2)
    auditor, dealer = served.api("auditor"), served.api("dealer")
    with ThreadPoolExecutor() as pool:
        waiting = [pool.submit(auditor.post, "/verify") for _ in range(2)]
        eventually(lambda: served.service._long.jobs == 2)
        third = auditor.post("/verify")
        assert refusal(third) == (429, "busy") and int(third.headers["retry-after"])
        ok(dealer.post("/tables/main/rounds", json={"seats": [{"player": "p1", "ante": "5"}]}))
        assert ok(auditor.get("/rounds/main-1"))["status"] == "open"
        assert not any(reply.done() for reply in waiting)
        served.stop()
    assert [refusal(reply.result()) for reply in waiting] == [(503, "stopping")] * 2
