"""The same tasks on a Dask cluster, whose workers read the logs from a shared file system."""

import logging
import re
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar

from sqlite_utils import Database

from housebook.audit.verification import tasks
from housebook.audit.verification.workers import Workers, worker_lost
from housebook.engine.errors import Refusal

T = TypeVar("T")

CONNECT_SECONDS = 10.0
MAX_SECONDS_WITHOUT_WORKERS = 60.0

_POLL_SECONDS = 1.0
_ADDRESS = re.compile(r"(?:[a-z]+://)?[^\s/]+:[0-9]{1,5}")


class Cluster(Workers):
    def __init__(self, address: str) -> None:
        if not _ADDRESS.fullmatch(address):  # Dask would fill in what is missing, and go somewhere else
            raise Refusal(
                "bad_address", f"{address[:200]!r} is no scheduler's address. Write tcp://HOST:PORT."
            )
        try:
            self._dask: Any = import_module("distributed")
        except ImportError:
            message = (
                "--scheduler needs Dask. Install Housebook with its extra `cluster`: housebook[cluster]."
            )
            raise Refusal("cluster_not_installed", message) from None
        # It would print a traceback for each failure that is told here in words.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        try:
            self._client = self._dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            message = f"No Dask scheduler answers at {address!r}: {error}"
            raise Refusal("no_scheduler", message) from None
        self._entry = _entry_point()
        self._counted = time.monotonic()
        self._deserted: float | None = None  # since when there has been no worker
        self.count = max(1, sum(self._client.nthreads().values()))

    def submit(self, db: Database, check: Callable[..., T], *values: object) -> Callable[[], T]:
        task = tasks.pack(tasks.LogFile.of(db), check, values)
        try:
            future = self._client.submit(self._entry, tasks.code_digest(), task, pure=False)
        except Exception as error:
            raise _failed(error) from None
        return lambda: tasks.unpack(self._wait(future))

    def _wait(self, future: Any) -> bytes:
        """Dask gives a dead worker's task to another, but would wait for ever if there were none."""
        try:
            while self._staffed():
                # Dask's timeout also cuts off the fetching of a result, which then starts afresh.
                seconds = MAX_SECONDS_WITHOUT_WORKERS if future.done() else _POLL_SECONDS
                try:
                    answer = future.result(timeout=seconds)
                    break
                except TimeoutError:
                    continue
            else:
                raise worker_lost(f"The cluster had no worker for {MAX_SECONDS_WITHOUT_WORKERS:g} seconds")
        except Refusal:
            raise
        except Exception as error:
            raise _failed(error) from None
        if isinstance(answer, str):
            raise Refusal("worker_version", f"{answer}. Install this very Housebook on every worker.")
        return bytes(answer)

    def _staffed(self) -> bool:
        """Also keeps count of the workers, which may come and go."""
        now = time.monotonic()
        if now - self._counted >= _POLL_SECONDS:
            self._counted = now
            count = sum(self._client.nthreads().values())
            self.count, self._deserted = max(1, count), None if count else self._deserted or now
        return now - (self._deserted or now) < MAX_SECONDS_WITHOUT_WORKERS

    def close(self) -> None:
        self._client.close()


def _failed(error: Exception) -> Refusal:
    first_line = str(error).partition("\n")[0][:300]
    return worker_lost(f"The cluster failed ({type(error).__name__}: {first_line})")


def _entry_point() -> Callable[[str, bytes], bytes | str]:
    """A nested function travels by value, so it can answer from a worker that has no Housebook."""

    def verify(digest: str, task: bytes) -> bytes | str:
        from socket import gethostname

        try:
            from housebook.audit.verification.tasks import code_digest, perform
        except ImportError as error:
            return f"A worker on {gethostname()} cannot load Housebook: {error}"
        if code_digest() != digest:
            return f"A worker on {gethostname()} runs another version of Housebook"
        return perform(task)

    return verify
