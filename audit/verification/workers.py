"""Who does the checking: this process, or a pool of others on this machine."""

import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from threading import Lock
from typing import TypeVar

from sqlite_utils import Database

from housebook.audit.verification import tasks
from housebook.engine.errors import Refusal

T = TypeVar("T")

MAX_JOBS = 256
MAX_ATTEMPTS = 3  # at one task, whose worker dies each time


class Workers:
    """This process alone. A task is done only when its result is asked for."""

    count = 1

    def submit(self, db: Database, check: Callable[..., T], *values: object) -> Callable[[], T]:
        """Start `check(db, *values)`. Returns a function that waits for its result."""
        return partial(check, db, *values)

    def close(self) -> None:
        """Whatever is unfinished is dropped."""


def worker_lost(how: str) -> Refusal:
    return Refusal(
        "worker_lost", f"{how}, so there is no verdict. Check the workers and their memory, then try again."
    )


class Processes(Workers):
    """Each worker has pipes of its own, so its death is seen at once, and costs only the task in hand.

    A ProcessPoolExecutor would wait for ever on a worker that is killed half-way through an answer.
    """

    def __init__(self, count: int) -> None:
        self.count = count
        self._threads = ThreadPoolExecutor(count)
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        self._started: list[subprocess.Popen[bytes]] = []
        self._closing = False
        self._lock = Lock()
        for _ in range(count):
            self._idle.put(self._start())

    @property
    def pids(self) -> list[int]:
        return [process.pid for process in self._started if process.poll() is None]

    def _start(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closing:
                raise worker_lost("The workers were stopped")
            # Not a fork, which SQLite's connections do not survive. Ctrl-C is for the command alone.
            command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
            self._started.append(subprocess.Popen(command, stdin=pipe, stdout=pipe, process_group=0))
            return self._started[-1]

    def submit(self, db: Database, check: Callable[..., T], *values: object) -> Callable[[], T]:
        answer = self._threads.submit(self._perform, tasks.pack(tasks.LogFile.of(db), check, values))
        return lambda: tasks.unpack(answer.result())

    def _perform(self, task: bytes) -> bytes:
        process = self._idle.get()
        try:
            for _ in range(MAX_ATTEMPTS):
                with suppress(OSError, EOFError, pickle.UnpicklingError):
                    if process.stdin and process.stdout:
                        pickle.dump(task, process.stdin)
                        process.stdin.flush()
                        return bytes(pickle.load(process.stdout))
                process.kill()
                process = self._start()
            raise worker_lost(f"A worker died {MAX_ATTEMPTS} times over one segment of the log")
        finally:
            self._idle.put(process)

    def close(self) -> None:
        with self._lock:
            self._closing = True
        for process in self._started:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._started:
            with suppress(BrokenPipeError), process:  # closes its pipes
                process.wait()


def _serve() -> None:
    """Until the command closes the pipe, or dies."""
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), open(1, "wb") as answers:
        while True:
            pickle.dump(tasks.perform(pickle.load(sys.stdin.buffer)), answers)
            answers.flush()


if __name__ == "__main__":
    _serve()
