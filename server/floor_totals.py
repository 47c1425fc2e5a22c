"""Floor's figures. A process of their own keeps them up to date, so a page only reads memory."""

import asyncio
import traceback
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import msgspec

from housebook.analysis import cache
from housebook.audit.chain.reader import Chain, Logs, read_chain
from housebook.audit.log.times import Calendar
from housebook.compliance.monitor import running
from housebook.compliance.monitor.earnings import Overview, Theory, overview
from housebook.engine.errors import Refusal, message_of
from housebook.engine.hints import Hinted
from housebook.engine.rules import Rules
from housebook.floor.journal import Journal
from housebook.floor.logging import logger
from housebook.games.returns import TheoreticalReturn, require_known_returns, theoretical_returns
from housebook.server.alerts import Alert
from housebook.server.workers import Worker

FIRST_SECONDS = 5  # so that starting the service has the machine to itself
EVERY_SECONDS = 10
RETRY_SECONDS = 60
MAX_STEP_SECONDS = 600


class CatchUpResult(NamedTuple):
    packed: bytes  # the running totals
    done: float  # the share of what there was to catch up
    overview: Overview | None  # once all of it is
    is_sound: bool


def count_more(path: Path, packed: bytes | None, theory: Theory, now: str, most: int) -> CatchUpResult:
    def job(chain: Chain) -> CatchUpResult:
        before = msgspec.json.decode(packed, type=running.RunningTotals) if packed else None
        totals = running.catch_up(chain, before, now, most)
        gaps = chain.gaps(running.last_days(chain, now)[1])
        found = None if totals.left else overview(totals, theory, gaps, now)
        done = totals.counted / (totals.counted + totals.left) if totals.left else 1
        return CatchUpResult(msgspec.json.encode(totals), done, found, not totals.damage)

    return read_chain(Logs.of(path, whole=True), job, now)


def known_theory(rules: dict[str, Rules]) -> Theory:
    """A slow analysis is left out, and goes on in the background."""
    found = {}
    for digest, one in rules.items():
        try:
            require_known_returns(one)
            found[digest] = list(theoretical_returns(one))
        except Refusal as refusal:
            if refusal.code != "analysis_running":
                found[digest] = []
    return found


class FloorTotals:
    """The totals outlast a restart in the cache, signed with the log's key. Losing them loses only time."""

    def __init__(self, journal: Journal, calendar: Calendar) -> None:
        self._journal, self._calendar = journal, calendar
        self._worker, self._turn = Worker(MAX_STEP_SECONDS), asyncio.Lock()
        self._packed: bytes | None = None
        self._theory: dict[str, list[TheoreticalReturn]] = {}
        self._latest: Overview | None = None
        self._seen: object = None  # how the log stood when `_latest` was made
        self.catching_up: float | None = 0  # the share that is done
        self.trouble: str | None = None

    @property
    def overview(self) -> Overview | None:
        """Never of half the rounds, and never with an earlier day as today."""
        latest, today = self._latest, self._calendar.gaming_day(self._journal.now)
        return latest if latest and latest.days[-1] == today else None

    async def keep_running(self) -> None:
        """Until cancelled."""
        await asyncio.sleep(FIRST_SECONDS)
        while True:
            await self.refresh()
            await asyncio.sleep(RETRY_SECONDS if self.trouble else EVERY_SECONDS)

    async def refresh(self) -> None:
        async with self._turn:
            try:
                await self._catch_up()
                if self._latest and (unknown := self._latest.unknown_edges):
                    self._theory |= await self._worker.run(partial(known_theory, unknown))
                    await self._catch_up()
                self.trouble = None
            except Exception as error:
                where = None if isinstance(error, Refusal) else traceback.format_exc()
                logger().error("floor_totals_failed", error=str(error), exception=where)
                self.trouble = message_of(error) if isinstance(error, Refusal) else "See the service's log."

    def _log_stands(self) -> object:
        journal = self._journal
        return journal.path, journal.store.size, self._calendar.gaming_day(journal.now), len(self._theory)

    async def _catch_up(self) -> None:
        # In the writer's turn, so that every entry up to this time is committed before it is looked for.
        stands, now = await asyncio.to_thread(
            self._journal.transact, lambda: (self._log_stands(), self._journal.now)
        )
        if self._latest and stands == self._seen:
            self._latest.time = now
            return
        self._packed = self._packed or await asyncio.to_thread(self._load)
        while True:
            most = running.ENTRIES_AT_A_TIME
            job = partial(count_more, self._journal.path, self._packed, self._theory, now, most)
            step = await self._worker.run(job)
            self._packed, self.catching_up = step.packed, None if step.overview else step.done
            if step.is_sound:  # otherwise a restart counts again, since the log may have been mended
                await asyncio.to_thread(self._save, step.packed)
            if step.overview:
                self._latest, self._seen = step.overview, stands
                return

    def _statement(self, packed: bytes) -> str:
        return f"housebook/floor-totals/{version('housebook')}\n{sha256(packed).hexdigest()}\n"

    @property
    def _cache_key(self) -> str:
        return f"floor totals of {(*self._journal.state.earlier_logs, self._journal.keys.origin)[0]}"

    def _save(self, packed: bytes) -> None:
        note = self._journal.keys.signer().sign(self._statement(packed))
        cache.write(self._cache_key, packed + b"\n" + note.encode())

    def _load(self) -> bytes | None:
        packed, _, note = (cache.read(self._cache_key) or b"").partition(b"\n")
        with suppress(Refusal, UnicodeError):
            if self._journal.keys.signer().verifier.open(note.decode()) == self._statement(packed):
                return packed
        return None

    def alerts(self) -> Iterator[Alert]:
        if self.trouble:
            stale = Hinted("Floor's figures could not be brought up to date. ", self.trouble)
            yield Alert("warn", stale, "Verify the log.", "/evidence")
        if (found := self.overview) is None:
            return
        if found.damage:
            problem = f"Damage was met in adding up Floor's figures. {found.damage}"
            yield Alert("fail", problem, "Verify the log to see all of it.", "/evidence")
        # A return is looked at all day, so sooner or later luck takes it out of its band. That is no alert.
        for row in (row for rows in found.returns.values() for row in rows if row.grave):
            problem = (
                f"At {row.table}, the return of the {row.wager_label} is further out than luck explains."
            )
            step = "Suspend the table, and run a compliance check."
            yield Alert("fail", problem, step, f"/tables/{row.table}#return")

    def stop(self) -> None:
        self._worker.stop()
