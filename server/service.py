"""What routes work through. Each method says where the work runs, and none runs it on the event loop."""

import asyncio
import threading
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import ParamSpec, TypeVar

from housebook.audit.controls.history import History
from housebook.audit.log import times
from housebook.audit.log.policy import Policy
from housebook.audit.log.reader import Log, read
from housebook.audit.verification.verdict import Verdict
from housebook.engine.errors import Refusal
from housebook.floor.backup import backup_name, verified_copy
from housebook.floor.check_register import register_of
from housebook.floor.credentials import Credentials
from housebook.floor.floor import Floor
from housebook.floor.journal import Held
from housebook.floor.live_rollover import HOLD_SECONDS, roll_over_live
from housebook.floor.logging import logger
from housebook.floor.rollover import RolledOver
from housebook.floor.succession import merge_wal
from housebook.server import gauges, service_alerts
from housebook.server.alerts import AlertSource
from housebook.server.announcement import Announcement
from housebook.server.errors import Wait
from housebook.server.feed import Feed
from housebook.server.floor_totals import FloorTotals
from housebook.server.metrics import Metrics
from housebook.server.nightly.progress import NightlyProgress
from housebook.server.nightly.schedule import Nightly
from housebook.server.sessions import Sessions
from housebook.server.token_alerts import token_alerts
from housebook.server.witnesses import monitoring as witness_monitoring
from housebook.server.witnesses.cosigner import Cosigner
from housebook.server.workers import Worker

T = TypeVar("T")
P = ParamSpec("P")

TICK_SECONDS = 0.25
REGISTER_SECONDS = 1  # between looks for checks that another process kept
RETRY_SECONDS = 2  # between ticks while the log cannot be written
MAX_JOB_SECONDS = 3600
MAX_SHORT_JOB_SECONDS = 120


class Service:
    """`floor.state` is safe to look a key up in. To walk it, use `transact`."""

    def __init__(self, floor: Floor) -> None:
        self.floor = floor
        self.backups = floor.journal.path.parent / "backups"
        self.calendar = floor.calendar
        self.sessions = Sessions(floor)
        self.announcement = Announcement()
        self.feed = Feed(floor.journal)
        self.metrics, self.alerts = Metrics(floor.journal), list[AlertSource]()
        self.checks = register_of(floor.journal)
        self.progress = NightlyProgress(self.checks.files.folder / "nightly.json")
        self.nightly: Nightly | None = None
        self.alerts.append(partial(service_alerts.alerts, self))
        self.alerts.append(partial(token_alerts, floor))
        self.alerts.append(partial(service_alerts.missing_logs, self.progress))
        gauges.add_gauges(self)
        self.totals = FloorTotals(floor.journal, self.calendar)
        self.alerts.append(self.totals.alerts)
        self.cosigner: Cosigner | None = None
        self.trouble: Refusal | None = None  # why the last tick failed
        self._committer = ThreadPoolExecutor(1, "tables")
        self._writers = ThreadPoolExecutor(2, "office")
        self._readers = ThreadPoolExecutor(2, "reader")
        self._long, self._short = Worker(MAX_JOB_SECONDS), Worker(MAX_SHORT_JOB_SECONDS)
        self._rollovers = ThreadPoolExecutor(2, "rollover")  # one may be waiting for open rounds
        self._stopping = threading.Event()
        self._closed_log: Path | None = None
        floor.journal.on_rollover.append(self._rolled_over)

    @property
    def path(self) -> Path:
        """The current log. A rollover changes it."""
        return self.floor.journal.path

    def _rolled_over(self, closed: Path, _origin: str) -> None:
        self._closed_log = closed
        self.announcement.publish(self.path)

    @property
    def is_stopping(self) -> bool:
        return self._stopping.is_set()

    @property
    def credentials(self) -> Credentials:
        return self.floor.staff.credentials

    @property
    def now(self) -> str:
        return self.floor.journal.now

    @property
    def paths(self) -> Sequence[Path]:
        return [self.path]

    async def transact(self, work: Callable[[], T]) -> T:
        """Brief work alone on the state, in the tables' next commit: a deal, or a look at `floor.state`."""
        journal = self.floor.journal
        while True:
            answer = asyncio.wrap_future(journal.enqueue(work))
            # After this turn of the loop, so that the requests that arrived together share one commit.
            asyncio.get_running_loop().call_soon(self._committer.submit, journal.flush)
            try:
                return await answer
            except Held as held:
                await asyncio.wrap_future(held.over)

    async def write(self, act: Callable[P, T], *args: P.args, **named: P.kwargs) -> T:
        """A method of `floor.office` or `floor.staff`, which may hash a password before it takes its turn."""
        return await asyncio.wrap_future(self._writers.submit(act, *args, **named))

    async def read(self, look: Callable[[Log], T]) -> T:
        """A look-up in the committed log, in a thread. Work that grows with the rounds is a job instead."""
        return await asyncio.wrap_future(self._readers.submit(read, self.path, look))

    async def in_reader(self, work: Callable[P, T], *args: P.args, **named: P.kwargs) -> T:
        """Like `read`, for a look-up that opens its own logs, as one in the whole chain does."""
        return await asyncio.wrap_future(self._readers.submit(work, *args, **named))

    async def history(self, look: Callable[[History], T]) -> T:
        """A look-up in the changes and tables, as they stand by the floor's clock."""
        return await self.read(lambda log: look(History(log, self.floor.journal.now)))

    async def look_up(self, look: Callable[[History], T]) -> T:
        """Like `history`, for a round that a live rollover may just have left in the log before."""
        try:
            return await self.history(look)
        except Refusal as refusal:
            earlier = self.floor.journal.continued
            return await asyncio.wrap_future(self._readers.submit(earlier.look_up, look, refusal))

    async def job(self, work: Callable[P, T], *args: P.args, **named: P.kwargs) -> T:
        """Checks, reports, analyses and uploads, in another process.

        `work` is a module's own function, and its arguments and result can be pickled. To read the log,
        pass it `self.path`.
        """
        return await self._long.run(partial(work, *args, **named))

    async def short_job(self, work: Callable[P, T], *args: P.args, **named: P.kwargs) -> T:
        """Like `job`, for what takes seconds and should not wait behind one: a search, or parsing rules."""
        return await self._short.run(partial(work, *args, **named))

    async def backup(self, to: Path | None = None) -> Verdict:
        """A verified copy of the current log, by default in the folder `backups`."""
        began = times.now()
        try:
            made = await self.job(verified_copy, self.path, to or backup_name(self.backups, self.path))
        except Refusal as refusal:
            logger().error("backup_failed", code=refusal.code, message=refusal.message)
            await asyncio.to_thread(self.progress.note_backup, began, refusal)
            raise
        await asyncio.to_thread(self.progress.note_backup, began, None)
        return made

    async def roll_over(
        self,
        by: str,
        to: Path | None = None,
        new_key_file: Path | None = None,
        wait: float = HOLD_SECONDS,
        request_id: str | None = None,
    ) -> RolledOver:
        work = partial(
            roll_over_live,
            self.floor,
            by,
            to,
            new_key_file,
            wait=wait,
            request_id=request_id,
            give_up=self._stopping,
        )
        if self.floor.journal.rolling_over.locked():
            raise Wait("busy", "A rollover is already under way. Try again shortly.", HOLD_SECONDS)
        return await asyncio.wrap_future(self._rollovers.submit(work))

    def witnessed_by(self, policy: Policy) -> AbstractContextManager[None]:
        """Within it, heads are cosigned in the background."""
        self.cosigner = Cosigner(policy, lambda: self.path)
        self.alerts.append(partial(witness_monitoring.alerts, self.cosigner))
        witness_monitoring.add_gauges(self.cosigner, self.metrics)
        return self.cosigner.running()

    async def keep_time(self) -> None:
        """Log timeouts, scheduled changes and the end of a shift when they are due, until cancelled."""
        while True:
            try:
                await self.transact(self.floor.tick)
                self.trouble = None
            except Exception as error:
                where = None if isinstance(error, Refusal) else traceback.format_exc()
                logger().error("tick_failed", error=str(error), exception=where)
                self.trouble = error if isinstance(error, Refusal) else Refusal("fault", repr(error))
            if self._closed_log:
                await asyncio.wrap_future(self._rollovers.submit(merge_wal, self._closed_log))
            await asyncio.sleep(RETRY_SECONDS if self.trouble else TICK_SECONDS)

    async def follow_register(self) -> None:
        """Until cancelled. Floor and the metrics read only memory, and a command may keep a check too."""
        while True:
            await asyncio.sleep(REGISTER_SECONDS)
            await asyncio.to_thread(self.checks.catch_up)

    async def run_in_background(self) -> None:
        """Until cancelled."""
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self.keep_time())
            tasks.create_task(self.follow_register())
            tasks.create_task(self.totals.keep_running())
            if self.nightly:
                tasks.create_task(self.nightly.keep_running())

    def stop_jobs(self) -> None:
        self._stopping.set()
        self._long.stop()
        self._short.stop()
        self.totals.stop()

    def close(self) -> None:
        """Finish the writes that have begun. The floor is closed by whoever opened it."""
        self.announcement.withdraw()
        self.stop_jobs()
        self._rollovers.shutdown(cancel_futures=True)
        self.floor.journal.on_rollover.remove(self._rolled_over)
        self.sessions.close()
        self.feed.close()
        self._committer.shutdown()
        self._writers.shutdown(cancel_futures=True)
        self._readers.shutdown(cancel_futures=True)
        self.checks.flush()
