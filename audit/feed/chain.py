"""The feed as it is read from the files of a chain of logs."""

from bisect import bisect_right
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

from housebook.audit.chain.earlier_logs import EarlierLog, EarlierLogs
from housebook.audit.controls.history import History
from housebook.audit.feed.cursor import Cursor, digest
from housebook.audit.feed.movements import Gap, GapReason, Movement, new_id
from housebook.audit.feed.pages import Page, cursor_at, holds, page_after
from housebook.audit.log.entries import AdjustmentProposed, AnyEntry, LogClosed, Proposal, RoundStarted
from housebook.audit.log.merkle import leaf_hash
from housebook.audit.log.reader import Log, read
from housebook.audit.log.records import record_of
from housebook.audit.log.times import milliseconds, stamp_ms
from housebook.engine.errors import Damage, Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.engine.rules import Rules


class _ProvedEntries:
    def __init__(self, log: Log, size: int, earlier: EarlierLogs) -> None:
        self.origin, self.size, self._log, self._earlier = log.created.origin, size, log, earlier
        self._history = History(log)
        self._proved = lru_cache(maxsize=1024)(self._prove)

    def _prove(self, seq: int) -> tuple[AnyEntry, bytes]:
        for row in self._log.rows("seq = ?", [seq]):
            return self._log.proved(row), leaf_hash(row.text)
        raise Damage("entry_missing", Hinted(f"Entry {seq} is missing. ", Hint.VERIFY))

    def entry(self, seq: int) -> AnyEntry:
        return self._proved(seq)[0]

    def leaf(self, seq: int) -> bytes:
        return self._proved(seq)[1]

    def rules(self, digest: str) -> Rules:
        return self._log.rules(digest)

    def proposal(self, change: str) -> Proposal:
        return self._history.change(change).proposal

    def start_of(self, made: AdjustmentProposed) -> RoundStarted | None:
        if made.origin is None:
            return self._history.round(made.round).started
        follows, carried = self._log.created.follows, self._log.carried
        if follows and carried and follows.origin == made.origin:
            for started in carried.left_open:
                if started.round == made.round:
                    return started
        for earlier in self._earlier.back_from(self._log.created):
            if earlier.created.origin == made.origin:
                record = earlier.read(lambda log: record_of(log, made.round))
                return record.started if record else None
        return None


class Chain:
    """`origins` are those of the casino's logs, oldest first, and the last is the log at `path`."""

    def __init__(self, path: Path, origins: tuple[str, ...]) -> None:
        self._path, self._earlier = path, EarlierLogs(path)
        self._logs = list(map(digest, origins))

    def parse(self, text: str) -> Cursor:
        cursor = Cursor.parse(text)
        if cursor.casino != self._logs[0]:
            raise Refusal("bad_cursor", "That cursor is from another casino's feed. Check the address.")
        return cursor

    def page(self, cursor: Cursor | None, limit: int) -> Page:
        """With no cursor, from the casino's first entry."""
        wanted = cursor.log if cursor else self._logs[0]
        behind = self._logs[::-1].index(wanted) if wanted in self._logs else 0
        logs: list[EarlierLog | None] = [None]  # the current one
        if behind:
            created = read(self._path, lambda log: log.created)
            logs += islice(self._earlier.back_from(created), behind)
        items, is_missing = list[Movement | Gap](), len(logs) <= behind
        while True:
            earlier = logs.pop()
            job = partial(self._page_in, earlier, cursor, limit - len(items), is_missing)
            page = earlier.read(job) if earlier else read(self._path, job)
            items += page.items
            if page.more or not logs or len(items) == limit:
                return Page(items, page.cursor, page.more or bool(logs))
            cursor, is_missing = page.cursor, False

    def _page_in(
        self, earlier: EarlierLog | None, cursor: Cursor | None, limit: int, is_missing: bool, log: Log
    ) -> Page:
        entries = _ProvedEntries(log, (earlier or log).head.size, self._earlier)
        if cursor and holds(entries, cursor):
            return page_after(entries, cursor, limit)
        here, follows = digest(entries.origin), log.created.follows
        reason: GapReason | None = None
        seq, since = 0, None
        if cursor and (cursor.log == here or cursor.log not in self._logs):
            if not earlier and cursor.log != here and isinstance(entries.entry(entries.size - 1), LogClosed):
                raise Refusal("log_closed", "This log was rolled over, and that cursor is of a later one.")
            # The wallet has read entries that this log lacks. Those with later times are new to it.
            times = partial(_time_ms, entries)
            seq = max(bisect_right(range(entries.size), cursor.time_ms, key=times) - 1, 0)
            if earlier and earlier.is_cut and entries.size - 1 == seq < cursor.seq:
                # Restored by a rollover, so the next log says so.
                return Page([], cursor_at(entries, self._logs[0], seq), more=False)
            reason = "restored"
        elif is_missing:
            reason = "log_missing"
        elif follows and follows.gap != "none":
            reason, since = "restored", stamp_ms(cursor.time_ms) if cursor else None
        start = cursor_at(entries, self._logs[0], seq)
        if reason is None:
            return page_after(entries, start, limit)
        name = new_id(entries.origin, f"gap {cursor}".encode())
        never_ended = log.carried.left_open if log.carried and seq == 0 else ()
        left_open = tuple((follows.origin, started.round) for started in never_ended if follows)
        gap = Gap(name, reason, entries.origin, since, entries.entry(seq).time, left_open)
        page = page_after(entries, start, limit - 1)
        return page._replace(items=[gap, *page.items])


def _time_ms(entries: _ProvedEntries, seq: int) -> int:
    return milliseconds(entries.entry(seq).time)
