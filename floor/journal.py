"""Making entries: each passes the controls, and nobody is answered until theirs is on disk."""

import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from housebook.audit.controls import apply, snapshots
from housebook.audit.controls.history import History
from housebook.audit.controls.snapshots import Snapshot
from housebook.audit.controls.state import State
from housebook.audit.log.access import beside
from housebook.audit.log.encoding import encode
from housebook.audit.log.entries import (
    HOUSE,
    MAX_REQUEST_CHARACTERS,
    AnyEntry,
    Header,
    ReleaseStarted,
    Request,
    RoundStarted,
)
from housebook.audit.log.reader import Log, read
from housebook.audit.log.times import stamp_ms
from housebook.engine.errors import Damage, Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.engine.rules import canonical_json
from housebook.floor.continued_logs import ContinuedLogs
from housebook.floor.head_copy import HeadCopy, require_whole
from housebook.floor.keys import Keys, PrivateFiles
from housebook.floor.locks import sole_writer
from housebook.floor.logging import logger
from housebook.floor.mirror.places import require_not_a_copy
from housebook.floor.release import this_release
from housebook.floor.retirement import Retirement
from housebook.floor.store import Store
from housebook.floor.succession import successor_named

T = TypeVar("T")
Clock = Callable[[], int]  # milliseconds since 1970
IdempotencyInput = tuple[Any, ...]  # a request id, who asks, and what
Added = tuple[AnyEntry, bytes]  # with its text


def system_clock() -> int:
    return time.time_ns() // 1_000_000


class _OwnAnswer(Generic[T]):
    """For a caller who makes the commit itself. Nobody waits for it, so it needs none of a Future's locks."""

    _result: T
    _failure: BaseException | None = None

    def set_result(self, result: T) -> None:
        self._result = result

    def set_exception(self, failure: BaseException) -> None:
        self._failure = failure

    def result(self) -> T:
        if self._failure:
            raise self._failure
        return self._result


_Job = tuple[Callable[[], Any], Future[Any] | _OwnAnswer[Any]]

# What a journal holds of one log, and gives up for its successor's.
_OF_ONE_LOG = (
    "path",
    "files",
    "keys",
    "state",
    "continued",
    "_store",
    "_head_copy",
    "_held",
    "_size_at_load",
)


class Held(Refusal):
    """No round may start until `over` is done. Whoever then runs the same work again loses nothing."""

    def __init__(self, over: Future[None]) -> None:
        super().__init__("busy", "New rounds are held for a rollover. Try again shortly.")
        self.over = over


class Journal:
    """After a live rollover the same journal writes the successor, so keep no copy of its attributes."""

    state: State
    keys: Keys
    continued: ContinuedLogs

    def __init__(self, path: Path, files: PrivateFiles, clock: Clock = system_clock) -> None:
        self.path, self.files, self.clock = path, files, clock
        self.now_ms, self.now = -1, ""
        self._store: Store | None = None
        self._closed = False
        self._waiting: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._turn = threading.Lock()
        self._worker: int | None = None
        # Told of the entries that are now durable, and of the log's size. It must not block or raise.
        self.on_commit: Callable[[list[Added], int], None] | None = None
        self.on_commit_timed: Callable[[float], None] = lambda seconds: None
        self._added: list[Added] = []
        # Each is told the old log's path and origin, before any work runs on the successor. None may block.
        self.on_rollover: list[Callable[[Path, str], None]] = []
        self.rolling_over = threading.Lock()
        self.hold: Future[None] | None = None
        self.when_closed: Callable[[], None] | None = None  # runs before any work on a closed log
        require_not_a_copy(path)
        try:
            with ExitStack() as held:
                # The lock comes first: without it, a log that crashed would be copied to be read.
                held.enter_context(sole_writer(path))
                self.keys = Keys.load(files.key, read(path, lambda log: log.verifier))
                self._head_copy = HeadCopy(files)
                held.callback(self._head_copy.close)
                self._load()
                self._held = held.pop_all()
        except (sqlite3.Error, OSError) as error:
            raise self._failure(error) from error

    def _load(self) -> None:
        """The file is checked as a reader would check it, so a log that is refused is not touched."""
        snapshot, note, self.continued = read(
            self.path, lambda log: (self._checked(log), log.note, ContinuedLogs(self.path, log))
        )
        self._store = Store(self.path, self.keys.signer(), snapshot.frontier)
        self._head_copy.write(note)
        self.state = snapshot.state
        self._size_at_load = snapshot.size
        self._read_clock()

    def _checked(self, log: Log) -> Snapshot:
        snapshot = snapshots.to_write_from(log, self.path)
        if not snapshot.state.successor_key:  # a closed log can be opened, and refuses each entry itself
            Retirement(self.path, self.files, self.keys.origin).require_none()
        require_whole(log, self.path, self.files, self._head_copy.read())
        return snapshot

    @property
    def store(self) -> Store:
        if self._store is None:
            raise Refusal("log_not_open", "The log is not open for writing.")
        return self._store

    def transact(self, work: Callable[[], T]) -> T:
        """Run `work` alone on the state, and return once what it added is durable.

        Work that is started from inside other work joins its transaction.
        """
        if self._worker == threading.get_ident():
            self._read_clock()
            return work()
        while True:
            try:
                is_busy = self._waiting or self._turn.locked()
                return self._transact_with_others(work) if is_busy else self.transact_alone(work)
            except Held as held:
                held.over.result()

    def _transact_with_others(self, work: Callable[[], T]) -> T:
        answer = self.enqueue(work)
        with self._turn:
            if not answer.done():
                self._commit_waiting()
        return answer.result()

    def transact_alone(self, work: Callable[[], T]) -> T:
        """In a commit that no other work shares."""
        answer: _OwnAnswer[T] = _OwnAnswer()
        with self._turn:
            self._commit([(work, answer)])
        return answer.result()

    def enqueue(self, work: Callable[[], T]) -> Future[T]:
        """For the next commit, which `flush` or any `transact` makes. All who wait then share it."""
        answer: Future[T] = Future()
        self._waiting.append((work, answer))
        return answer

    def flush(self) -> None:
        with self._turn:
            if self._waiting:
                self._commit_waiting()

    def _commit_waiting(self) -> None:
        jobs = [self._waiting.popleft() for _ in range(len(self._waiting))]
        self._commit([(work, answer) for work, answer in jobs if answer.set_running_or_notify_cancel()])

    def _commit(self, jobs: list[_Job]) -> None:
        outcomes: list[tuple[Any, BaseException | None]] = []
        self._worker = threading.get_ident()
        try:
            if self._store and self._store.is_detached:
                logger().warning("log_reopened", log=str(self.path), reason="a file was deleted or replaced")
                self._drop_store()
            if self._store is None and not self._closed:
                self._load()
            if self.when_closed and self.state.successor_key and not self._closed:
                self.when_closed()
            store = self.store
            self.note_release()
            for work, _ in jobs:
                self._read_clock()
                try:
                    outcomes.append((work(), None))
                except Refusal as refusal:  # a refused entry changed nothing, so the others stand
                    outcomes.append((None, self._naming_successor(refusal)))
            began = time.perf_counter()
            if note := store.commit(self.state):
                self.on_commit_timed(time.perf_counter() - began)
                self._head_copy.write(note)
            if on_commit := self.on_commit:
                on_commit(self._added, store.size)
        except BaseException as error:
            outcomes = [(None, error)] * len(jobs)  # first, since closing or saying why may fail too
            # Memory may now be ahead of the file. It is dropped, and read again at the next write.
            with suppress(Exception):
                self._drop_store()
                outcomes = [(None, self._failure(error)) for _ in jobs]
        finally:
            self._worker, self._added = None, []
            for (_, answer), (result, failure) in zip(jobs, outcomes, strict=True):
                if failure:
                    answer.set_exception(failure)
                else:
                    answer.set_result(result)

    def note_release(self) -> None:
        """Ahead of this code's first entry. Layout 1 is left as release 1.0 can read it."""
        state = self.state
        if state.layout > 1 and state.release != this_release() and not state.successor_key:
            self._read_clock()
            self.add(ReleaseStarted(**self.header(), release=this_release()))

    def move_to(self, path: Path, files: PrivateFiles) -> None:
        """For `when_closed`: write the successor from now on. If it cannot be opened, nothing changes."""
        other = Journal(path, files, self.clock)
        try:
            if str(other.keys.signer().verifier) != self.state.successor_key:
                raise Refusal("wrong_key", f"{path} is not the successor that {self.path} names.")
            old, new = ({name: vars(it)[name] for name in _OF_ONE_LOG} for it in (self, other))
            vars(self).update(new, when_closed=None)  # in one step, since other threads read these
            vars(other).update(old)
            for listener in self.on_rollover:
                try:
                    listener(other.path, other.keys.origin)
                except Exception as error:  # the move is made, and the others must still hear of it
                    logger().error("rollover_listener_failed", error=repr(error))
        finally:
            with suppress(sqlite3.Error, OSError):
                other.close()

    def _naming_successor(self, refusal: Refusal) -> Refusal:
        """The log knows its successor's origin, and only the note beside its key knows the file."""
        if (
            refusal.code == "log_closed"
            and self.state.successor_key
            and (named := successor_named(self.path, self.files, self.keys.origin))
        ):
            return Refusal(
                "log_closed",
                f"This log was rolled over and takes no more entries. Use its successor, {named}.",
            )
        return refusal

    def _failure(self, error: BaseException) -> BaseException:
        if not isinstance(error, (sqlite3.Error, OSError)):
            return error
        logger().error("write_failed", log=str(self.path), error=str(error))
        message = (
            f"{self.path} could not be written: {error}. Nothing was acknowledged. Mend that, then retry."
        )
        return Refusal("write_failed", message)

    def _read_clock(self) -> None:
        if (now_ms := self.clock()) != self.now_ms:
            self.now_ms, self.now = now_ms, stamp_ms(now_ms)

    def header(self, by: str = HOUSE, request: Request | None = None) -> Header:
        return {"seq": self.store.size, "time": self.now, "by": by, "v": 1, "request": request}

    def add(self, entry: AnyEntry) -> None:
        # A round that was dealt by hand is never left open.
        if (hold := self.hold) and type(entry) is RoundStarted and not entry.by_hand:
            raise Held(hold)
        entry = self.state.versioned(entry)
        text = encode(entry)
        apply(self.state, entry)
        self.store.append(entry, text)
        if self.on_commit:
            self._added.append((entry, text))

    def require_layout(self, number: int, what: str) -> None:
        if self.state.layout < number:
            needs = f"{what} needs layout {number}, and {self.path} has layout {self.state.layout}. "
            raise Refusal("upgrade_needed", Hinted(needs, Hint.UPGRADE_LOG))

    def rehearse(self, *entries: AnyEntry) -> list[AnyEntry]:
        """Number entries that belong together, and refuse them all if any one would be refused."""
        numbered = [
            msgspec.structs.replace(entry, seq=seq) for seq, entry in enumerate(entries, self.store.size)
        ]
        trial = msgspec.structs.replace(self.state, index=None).copy()
        for entry in map(trial.versioned, numbered):
            encode(entry)
            apply(trial, entry)
        return numbered

    def add_together(self, *entries: AnyEntry) -> None:
        for entry in self.rehearse(*entries):
            self.add(entry)

    def request(self, request_id: str | None, *arguments: object) -> tuple[Request | None, AnyEntry | None]:
        """What to log of a request, and the entry that it already made if this is a retry."""
        if request_id is None:
            return None, None
        if not (0 < len(request_id) <= MAX_REQUEST_CHARACTERS and request_id.isprintable()):
            limit = MAX_REQUEST_CHARACTERS
            raise Refusal(
                "bad_request_id", f"A request id is 1 to {limit} printable characters, such as a UUID."
            )
        try:
            request = Request(request_id, sha256(canonical_json(arguments)).hexdigest())
        except (UnicodeEncodeError, TypeError) as error:
            raise Refusal("bad_value", f"That cannot be logged: {error}.") from None
        seq = self.store.seq_of_request(request_id)
        earlier = self.continued.entry_of(request_id) if seq is None else self.store.log().entry(seq)
        if earlier is None:
            return request, None
        if not earlier.request or earlier.request.id != request_id:
            message = f"Entry {earlier.seq} is filed under a request id that it does not have. "
            raise Damage("index_mismatch", Hinted(message, Hint.VERIFY))
        if earlier.request != request:
            raise Refusal(
                "request_conflict", f"The request id {request_id!r} was used for a different request."
            )
        return request, earlier

    def history(self) -> History:
        """Only inside a transaction, and only until the next entry is added."""
        return History(self.store.log(self.state.rules), self.now, self.state)

    def look_up(self, look: Callable[[History], T]) -> T:
        """A round or a proposal, in this log or in one that a live rollover closed. Inside a transaction."""
        try:
            return look(self.history())
        except Refusal as refusal:
            return self.continued.look_up(look, refusal)

    def close(self) -> None:
        with self._turn:
            if self._closed:
                return
            self._closed = True
            with self._held:
                if self._store and self._store.size != self._size_at_load:
                    self._store.save_snapshot(self.state)
                wal = beside(self.path, "-wal")
                if not self._drop_store() and wal.exists():
                    message = (
                        f"The newest entries of {self.path} are still in {wal}, perhaps because a reader has "
                        "it open. Keep the two files together, or make one with `housebook backup`."
                    )
                    logger().warning("wal_not_merged", wal=str(wal), message=message)

    def _drop_store(self) -> bool:
        """Returns whether the main file is known to hold every entry."""
        store, self._store = self._store, None
        return store is not None and store.close()
