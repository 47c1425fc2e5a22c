"""Serving the feed of movements. The writer never waits for a wallet, and keeps nothing for any one."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NoReturn

from housebook.audit.feed.chain import Chain
from housebook.audit.feed.cursor import Cursor
from housebook.audit.feed.pages import Page, holds, page_after
from housebook.audit.log.entries import AnyEntry, RoundDecided, RoundEnded, RoundPaid, RoundStarted
from housebook.audit.log.merkle import leaf_hash
from housebook.engine.rules import Rules
from housebook.floor.journal import Added, Journal

RECENT_ENTRIES = 4096
_BUSY_ENTRIES, _GATHER_SECONDS_EACH, _GATHER_SECONDS = 8, 0.002, 0.05
_OF_ROUNDS = RoundStarted | RoundDecided | RoundEnded | RoundPaid  # the rest are rare, and can be large


class _NotRecent(Exception):
    """The page must be read from the file."""


class _RecentEntries:
    """The last entries of rounds that this process committed, so a wallet that keeps up costs no read."""

    def __init__(self, journal: Journal) -> None:
        self.origin, self.size, self._journal = journal.keys.origin, 0, journal
        self._ring: list[Added | None] = [None] * RECENT_ENTRIES

    def extend(self, committed: list[Added], size: int) -> None:
        for added in committed:
            if isinstance(added[0], _OF_ROUNDS):
                self._ring[added[0].seq % RECENT_ENTRIES] = added
        self.size = size  # last, since another thread reads up to it

    def _held(self, seq: int) -> Added:
        added = self._ring[seq % RECENT_ENTRIES]
        if added is None or added[0].seq != seq:
            raise _NotRecent
        return added

    def entry(self, seq: int) -> AnyEntry:
        return self._held(seq)[0]

    def leaf(self, seq: int) -> bytes:
        return leaf_hash(self._held(seq)[1])

    def rules(self, digest: str) -> Rules:
        if rules := self._journal.state.rules.get(digest):
            return rules
        raise _NotRecent  # a rollover has just left them behind

    def proposal(self, _: object) -> NoReturn:
        raise _NotRecent

    start_of = proposal


class Feed:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._reader = ThreadPoolExecutor(1, "feed")  # its own, so a wallet far behind delays only wallets
        self._waiting: set[asyncio.Event] = set()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._stopping = False
        self._follow()
        journal.on_rollover.append(self._follow)

    def _follow(self, *_: object) -> None:
        """Take up the journal's present log. After a rollover, this is in the writer's thread."""
        journal = self._journal
        self._chain = Chain(journal.path, (*journal.state.earlier_logs, journal.keys.origin))
        self._recent = _RecentEntries(journal)  # last, so whoever sees it also sees the longer chain
        self._wake_soon()

    async def page(self, after: str | None, limit: int, wait: float) -> Page:
        """The movements after a cursor. If there are none, it waits up to `wait` seconds for the first."""
        cursor = None if after is None else self._chain.parse(after)
        # Until a wallet first asks, the writer does nothing for the feed.
        self._loop, self._journal.on_commit = asyncio.get_running_loop(), self._committed
        deadline = self._loop.time() + wait
        while True:
            if (pause := min(self._time_to_gather(cursor, limit), deadline - self._loop.time())) > 0:
                await asyncio.sleep(pause)
            recent = self._recent
            page = await self._read(recent, cursor, limit)
            if page.items or self._stopping or self._loop.time() >= deadline:
                return page
            cursor = page.cursor
            if not page.more and not await self._grows_past(recent, cursor.seq, deadline):
                return page

    def _time_to_gather(self, cursor: Cursor | None, limit: int) -> float:
        """An answer costs as much as a decision, so while many tables play, one carries several commits.

        A wallet at a quiet casino is answered at once, and so is one that has a full page to read.
        """
        unread = self._recent.size - 1 - cursor.seq if cursor else 0
        return min(unread * _GATHER_SECONDS_EACH, _GATHER_SECONDS) if _BUSY_ENTRIES <= unread < limit else 0

    async def _read(self, recent: _RecentEntries, cursor: Cursor | None, limit: int) -> Page:
        with suppress(_NotRecent):
            if cursor and holds(recent, cursor):
                return page_after(recent, cursor, limit)
        return await asyncio.wrap_future(self._reader.submit(self._chain.page, cursor, limit))

    async def _grows_past(self, recent: _RecentEntries, seq: int, deadline: float) -> bool:
        woken = asyncio.Event()
        self._waiting.add(woken)  # before the size is looked at, or a commit could slip between
        try:
            async with asyncio.timeout_at(deadline):
                while recent is self._recent and recent.size <= seq + 1 and not self._stopping:
                    await woken.wait()
                    woken.clear()
        except TimeoutError:
            return False
        finally:
            self._waiting.discard(woken)
        return True

    def _committed(self, entries: list[Added], size: int) -> None:
        """In the writer's thread."""
        if size != self._recent.size:
            self._recent.extend(entries, size)
            self._wake_soon()

    def _wake_soon(self) -> None:
        if self._waiting and self._loop:
            with suppress(RuntimeError):  # the loop has closed
                self._loop.call_soon_threadsafe(self._wake)

    def _wake(self) -> None:
        for woken in self._waiting:
            woken.set()

    def stop_waiting(self) -> None:
        """On the event loop. Those who wait are answered now, so that they do not delay a stop."""
        self._stopping = True
        self._wake()

    def close(self) -> None:
        self._journal.on_commit = None
        self._journal.on_rollover.remove(self._follow)
        self._reader.shutdown(cancel_futures=True)
