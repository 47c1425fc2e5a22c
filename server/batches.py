"""The tables' way to the floor: whatever arrives during one commit shares the next.

The journal does the same for threads. Doing it here costs one hand-over to a thread for each commit, and
not one for each request.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from housebook.engine.errors import Refusal
from housebook.floor.journal import Journal

T = TypeVar("T")
_Waiting = list[tuple[Callable[[], Any], asyncio.Future[Any]]]


class Batches:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._thread = ThreadPoolExecutor(1, "tables")
        self._waiting: _Waiting = []
        self._draining: asyncio.Task[None] | None = None

    def run(self, work: Callable[[], T]) -> asyncio.Future[T]:
        answer: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append((work, answer))
        if self._draining is None:
            self._draining = asyncio.create_task(self._drain())
        return answer

    async def _drain(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            while self._waiting:
                batch, self._waiting = self._waiting, []
                try:
                    outcomes = await loop.run_in_executor(self._thread, self._commit, batch)
                except Exception as error:  # nothing was committed, so nobody is told that it was
                    outcomes = [error] * len(batch)
                for (_, answer), outcome in zip(batch, outcomes, strict=True):
                    if answer.cancelled():
                        continue
                    if isinstance(outcome, Exception):
                        answer.set_exception(outcome)
                    else:
                        answer.set_result(outcome)
        finally:
            self._draining = None

    def _commit(self, batch: _Waiting) -> list[object]:
        return self._journal.transact(lambda: [_outcome(work) for work, _ in batch])

    def close(self) -> None:
        self._thread.shutdown()


def _outcome(work: Callable[[], object]) -> object:
    try:
        return work()
    except Refusal as refusal:  # a refused entry changed nothing, so the others stand
        return refusal
