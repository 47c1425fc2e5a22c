"""Jobs in another process, of lower priority, so that they take neither the GIL nor a core from a table."""

import asyncio
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection, wait
from typing import TypeVar

import structlog

from housebook.analysis import background
from housebook.engine.errors import Refusal
from housebook.server.errors import Wait

T = TypeVar("T")

MAX_JOBS = 16  # running or waiting, for each worker
NICENESS = 10


class Worker:
    """One job at a time. The process starts with the first job, and again if it has died."""

    def __init__(self, max_seconds: int) -> None:
        self.max_seconds = max_seconds
        self.jobs = 0
        self._turn = asyncio.Lock()
        self._process: _Process | None = None
        self._stopped = False

    async def run(self, job: Callable[[], T]) -> T:
        if self.jobs >= MAX_JOBS:
            raise Wait("busy", f"{MAX_JOBS} jobs are already running or waiting. Try again shortly.", 10)
        self.jobs += 1
        try:
            async with self._turn:
                return await self._run(job)
        finally:
            self.jobs -= 1

    async def _run(self, job: Callable[[], T]) -> T:
        if not self._stopped:
            self._process = self._process or _Process()
            try:
                async with asyncio.timeout(self.max_seconds):
                    return await asyncio.wrap_future(self._process.pool.submit(job))
            except TimeoutError:
                self._end()
                message = f"That took over {self.max_seconds} seconds. Ask for less, or use the command."
                raise Refusal("job_too_long", message) from None
            except BrokenProcessPool:
                self._end()
        if self._stopped:
            raise Wait("stopping", "The service is stopping. Try again when it is back.", 5)
        raise Refusal("job_failed", "The job's process ended early, perhaps for lack of memory. Try again.")

    def stop(self) -> None:
        """Jobs only read, so ending one halfway loses nothing."""
        self._stopped = True
        self._end()

    def _end(self) -> None:
        if process := self._process:
            self._process = None
            process.lifeline.close()
            process.pool.shutdown(wait=False)


class _Process:
    def __init__(self) -> None:
        # A forked child would inherit the writer's locks and keys.
        context = multiprocessing.get_context("spawn")
        watched, self.lifeline = context.Pipe(duplex=False)
        self.pool = ProcessPoolExecutor(1, context, _begin, (watched,))


def _begin(lifeline: Connection) -> None:
    os.setpgid(0, 0)  # a group of its own, which Ctrl-C does not reach and which holds what a job starts
    os.nice(NICENESS)
    background.enable()
    structlog.configure(
        processors=[structlog.processors.add_log_level, structlog.processors.JSONRenderer()],
        wrapper_class=structlog.make_filtering_bound_logger("warning"),
        logger_factory=structlog.PrintLoggerFactory(sys.stderr),
    )
    threading.Thread(target=_end_with, args=(lifeline,), daemon=True).start()


def _end_with(lifeline: Connection) -> None:
    """The other end closes when the service asks, and also if the service is killed."""
    wait([lifeline])
    os.killpg(os.getpid(), signal.SIGKILL)
