"""A rollover while tables play. The same `Floor` goes on in the successor, and so do the round numbers.

1. New rounds are held until the open ones have ended.
2. The successor is written in full, as a hidden draft, and a file beside the old key says where it will be.
3. The old log is closed. Only this step cannot be undone.
4. The draft is renamed and opened. If that fails, each later write tries again, and so does a restart.

So after a failure or a kill, the old log alone says which way to go: on if it is closed, and otherwise back.
"""

import re
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import cast

from housebook.audit.controls.authority import check_role
from housebook.audit.controls.state import refuse
from housebook.audit.log.entries import AnyEntry, Follows, LogCarried, LogClosed, Request
from housebook.audit.log.notes import Verifier
from housebook.engine.errors import Refusal
from housebook.floor.credentials import Credentials
from housebook.floor.floor import Floor
from housebook.floor.journal import Clock, Journal, system_clock
from housebook.floor.keys import Keys, PrivateFiles
from housebook.floor.logging import logger
from housebook.floor.new_log import NewLog, claiming
from housebook.floor.retirement import Retirement
from housebook.floor.rollover import RolledOver, add_last_entry
from housebook.floor.succession import newest

HOLD_SECONDS = 10
MAX_HOLD_SECONDS = 120
_POLL_SECONDS = 0.005


def roll_over_live(
    floor: Floor,
    by: str,
    to: Path | None = None,
    new_key_file: Path | None = None,
    *,
    wait: float = HOLD_SECONDS,
    request_id: str | None = None,
    give_up: threading.Event | None = None,
) -> RolledOver:
    """It blocks for up to `wait` seconds, while other threads finish the open rounds."""
    journal = floor.journal
    if not 0 <= wait <= MAX_HOLD_SECONDS:
        raise Refusal("bad_value", f"A rollover can hold new rounds for 0 to {MAX_HOLD_SECONDS} seconds.")

    def admit() -> tuple[Request | None, AnyEntry | None]:
        check_role(journal.state, by, ("admin",), refuse)
        return journal.request(request_id, by, "rollover", to and to.name)

    with _one_at_a_time(journal):
        request, earlier = journal.transact(admit)
        if isinstance(earlier, LogClosed):
            return _as_first_answered(journal, earlier)
        new = _successor(journal, to, new_key_file)
        with _holding_new_rounds(journal):
            _wait_for_open_rounds(journal, wait, give_up or threading.Event())
            _close_and_go_on(floor, by, new, request)
        return _beginning(journal)


def open_newest(path: Path, key_file: Path | None = None, *, clock: Clock = system_clock) -> Floor:
    """The log that a service which was started on `path` had reached, whenever it was stopped or killed."""
    reached = newest(path, key_file)
    floor = Floor(reached.log, reached.key_file, clock=clock)
    try:
        if pending := reached.pending:
            new = NewLog(pending.log, PrivateFiles.of(pending.log, pending.key_file))
            floor.journal.when_closed = lambda: _go_on(floor, new)
            _settle(floor, new, pending.origin)
    except BaseException:
        floor.close()
        raise
    return floor


@contextmanager
def _one_at_a_time(journal: Journal) -> Iterator[None]:
    if not journal.rolling_over.acquire(blocking=False):
        raise Refusal("busy", "A rollover is already under way.")
    try:
        yield
    finally:
        journal.rolling_over.release()


def _successor(journal: Journal, to: Path | None, key_file: Path | None) -> NewLog:
    """Unless it is named, casino.db is followed by casino.2.db, and that by casino.3.db."""
    stem, number = re.sub(r"\.[0-9]+$", "", journal.path.stem), len(journal.state.earlier_logs) + 2
    key = journal.files.key
    is_beside_log = key == PrivateFiles.of(journal.path).key
    while True:
        path = to or journal.path.with_name(f"{stem}.{number}.db")
        new = NewLog(
            path,
            PrivateFiles.of(path, key_file or (None if is_beside_log else key.with_name(f"{path.stem}.key"))),
        )
        try:
            with claiming(path):  # a name that is taken is refused before any table waits
                new.check_way()
            return new
        except Refusal as refusal:
            if to or key_file or refusal.code != "file_exists":
                raise
        except OSError as error:
            raise _not_made(path, error) from None
        number += 1


def _not_made(path: Path, error: OSError) -> Refusal:
    return Refusal("write_failed", f"{path} could not be made: {error}. Nothing was changed.")


@contextmanager
def _holding_new_rounds(journal: Journal) -> Iterator[None]:
    over = Future[None]()
    over.set_running_or_notify_cancel()  # so that one request which stops waiting cannot cancel it for all

    def hold() -> None:
        journal.hold = over

    try:
        journal.transact(hold)
        yield
    finally:
        journal.hold = None
        over.set_result(None)


def _wait_for_open_rounds(journal: Journal, seconds: float, give_up: threading.Event) -> None:
    deadline = time.monotonic() + seconds
    while journal.state.open_rounds and time.monotonic() < deadline:
        if give_up.wait(_POLL_SECONDS):
            raise Refusal(
                "stopping", "The service is stopping, so the rollover gave up. Nothing was changed."
            )
    if still := journal.transact(
        lambda: {t: it.started.round for t, it in journal.state.open_rounds.items()}
    ):
        tables = ", ".join(f"{table} ({round_id})" for table, round_id in sorted(still.items()))
        raise Refusal(
            "round_open",
            f"The rollover gave up after {seconds:g} seconds, since a round is still open at: {tables}. "
            "Nothing was changed, and play goes on. Wait longer, or have a manager void what is abandoned.",
        )


def _close_and_go_on(floor: Floor, by: str, new: NewLog, request: Request | None) -> None:
    journal, keys, failure = floor.journal, Keys.generate(made_live=True), None
    floor.staff.save_last_uses(closing=True)

    def close() -> None:
        journal.when_closed = lambda: _go_on(floor, new)
        add_last_entry(floor, by, new, keys, request)

    try:
        with claiming(new.path):
            journal.transact_alone(close)
    except (Refusal, OSError) as error:  # a commit that failed may still be on the disk
        failure = error
    try:
        moved = _settle(floor, new, keys.origin)
    except Refusal as refusal:
        raise Refusal(
            "write_failed",
            f"The rollover to {new.path} did not finish. {refusal} "
            "The service then finishes or undoes it by itself, and so does a restart.",
        ) from None
    if failure and not moved:
        raise failure if isinstance(failure, Refusal) else _not_made(new.path, failure)


def _settle(floor: Floor, new: NewLog, origin: str) -> bool:
    """Whether the floor is now on the successor. If not, what was prepared for it is taken away."""
    journal = floor.journal

    def work() -> bool:  # the journal has just called `when_closed`, if the log is closed
        if journal.keys.origin == origin:
            return True
        journal.when_closed = None
        with suppress(OSError, Refusal), claiming(new.path):  # what is left stops nothing
            if (left := new.drafted()) and left.origin == origin:
                new.discard()
            Retirement(journal.path, journal.files, journal.keys.origin).withdraw(origin)
        return False

    return journal.transact(work)


def _go_on(floor: Floor, new: NewLog) -> None:
    journal = floor.journal
    old, origin = journal.path, Verifier.parse(journal.state.successor_key or "").name
    credentials = Credentials(new.files.credentials, origin)
    if (draft := new.drafted()) and draft.origin == origin:
        with claiming(new.path):
            new.publish()
    with suppress(OSError, Refusal):  # the earlier note holds too, for as long as the successor is in place
        Retirement(old, journal.files, journal.keys.origin).record(origin, new.path, new.files.key, "live")
    journal.move_to(new.path, new.files)
    floor.staff.credentials = credentials
    logger().info("rolled_over", log=str(new.path), origin=origin, follows=str(old))


def _beginning(journal: Journal) -> RolledOver:
    """From memory, so that a rollover which is done cannot be reported as failed."""
    created, carried = journal.continued.created, cast(LogCarried, journal.continued.carried)
    return RolledOver(created, cast(Follows, created.follows), carried, journal.path, journal.files.key)


def _as_first_answered(journal: Journal, closed: LogClosed) -> RolledOver:
    if str(journal.keys.signer().verifier) == closed.successor_key:
        return _beginning(journal)
    origin = Verifier.parse(closed.successor_key).name
    message = (
        f"That request made the log {origin}, which has since been rolled over too. Nothing was changed."
    )
    raise Refusal("log_closed", message)
