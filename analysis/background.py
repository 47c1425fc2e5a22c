"""Analyses that nobody should have to wait for. In the service they go on after the answer is given."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from housebook.analysis.edge import Progress

T = TypeVar("T")

MAX_BACKGROUND_ANALYSES = 16  # waiting or finished; beyond that, the one asked for longest ago is forgotten


class NotYetKnown(Exception):
    def __init__(self, done: float | None = None) -> None:
        self.done = done  # the share of the work, or None if it does not go on

    def __str__(self) -> str:
        return "not yet known" if self.done is None else f"not yet known ({self.done:.0%} worked out)"


class _Job:
    def __init__(self, work: Callable[[Progress], Any], asker: str | None) -> None:
        self.work, self.future, self.done = work, Future[Any](), 0.0
        self.asker, self.is_wanted = asker, True

    def run(self) -> None:
        try:
            self.future.set_result(self.work(self._advance))
        except Exception as error:  # whoever asks next gets it
            self.future.set_exception(error)

    def _advance(self, done: int, total: int) -> None:
        if not self.is_wanted:
            raise NotYetKnown
        self.done = min(done / total, 0.99)


_jobs: dict[Hashable, _Job] = {}
_changed = threading.Condition()
_enabled = threading.Event()


def enable() -> None:
    """For a process that outlives its requests. Its one thread takes the newest request first."""

    def serve() -> None:
        while True:
            with _changed:
                waiting = _changed.wait_for(lambda: [job for job in _jobs.values() if not job.future.done()])
            waiting[-1].run()

    if not _enabled.is_set():
        _enabled.set()
        threading.Thread(target=serve, name="analysis", daemon=True).start()


def attempt(key: Hashable, work: Callable[[Progress], T], until: float = 0, asker: str | None = None) -> T:
    """The result, if it is cached or ready by `until` on the monotonic clock, and otherwise `NotYetKnown`.

    `work` must report progress before it does anything slow. An `asker` has one analysis at a time: an
    earlier one of theirs is dropped, and if it is under way it stops at its next report.
    """

    def give_up(done: int, total: int) -> None:
        if _enabled.is_set() or time.monotonic() >= until:
            raise NotYetKnown

    try:
        return work(give_up)
    except NotYetKnown:
        if not _enabled.is_set():
            raise
    with _changed:
        job = _jobs.pop(key) if key in _jobs else _Job(work, asker)
        for earlier in [it for it in _jobs if asker and _jobs[it].asker == asker]:
            _jobs.pop(earlier).is_wanted = False
        _jobs[key] = job  # the newest request is last
        if len(_jobs) > MAX_BACKGROUND_ANALYSES:
            del _jobs[next(iter(_jobs))]
        _changed.notify()
    if not wait([job.future], max(0, until - time.monotonic())).done:
        raise NotYetKnown(job.done)
    if job.future.exception():
        with _changed:
            _jobs.pop(key, None)  # so that the next request tries again
    result: T = job.future.result()
    return result
