"""The logs that were rolled over while tables played. A late request may still be about one of them."""

from collections.abc import Callable
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TypeVar

from housebook.audit.chain.earlier_logs import EarlierLog, EarlierLogs
from housebook.audit.controls.history import History
from housebook.audit.log.entries import AnyEntry
from housebook.audit.log.layout import IS_EVENT
from housebook.audit.log.reader import Log
from housebook.engine.errors import Refusal
from housebook.floor.logging import logger

T = TypeVar("T")

MAX_CONTINUED_LOGS = 10
MAX_CONTINUED_ENTRIES = 100_000  # of rounds, whose request ids are remembered. The office's all are

_NOT_IN_THIS_LOG = ("no_such_round", "no_such_change", "no_such_complaint")


def _continues(log: Log) -> bool:
    return log.carried is not None and log.carried.last_rounds is not None


class ContinuedLogs:
    """Newest first, back to the last rollover at which the service was stopped. Each is read when needed."""

    def __init__(self, path: Path, log: Log) -> None:
        self._path, self._continues = path, _continues(log)
        self.created, self.carried = log.created, log.carried  # how the current log began

    @cached_property
    def _logs(self) -> list[EarlierLog]:
        logs: list[EarlierLog] = []
        if not self._continues:
            return logs
        reason = "The log before this one was not found."
        try:
            for earlier in islice(EarlierLogs(self._path).back_from(self.created), MAX_CONTINUED_LOGS):
                logs.append(earlier)
                if not earlier.read(_continues):
                    break
        except Refusal as refusal:
            reason = refusal.message
        if not logs:
            _warn_of_retries(reason)
        return logs

    @cached_property
    def _requests(self) -> dict[str, tuple[EarlierLog, int]]:
        found, room = dict[str, tuple[EarlierLog, int]](), MAX_CONTINUED_ENTRIES
        for earlier in self._logs:
            try:
                found |= {name: (earlier, seq) for name, seq in _request_ids(earlier, room)}
            except Refusal as refusal:  # a damaged archive must not stop the tables
                _warn_of_retries(refusal.message)
            room = max(room - earlier.head.size, 0)
        return found

    def entry_of(self, request_id: str) -> AnyEntry | None:
        if request_id not in self._requests:
            return None
        earlier, seq = self._requests[request_id]
        return earlier.read(lambda log: log.entry(seq))

    def look_up(self, look: Callable[[History], T], refusal: Refusal) -> T:
        """Answer what the current log refused, if that was only for a round or a proposal that it lacks."""
        for earlier in self._logs if refusal.code in _NOT_IN_THIS_LOG else ():
            try:
                return earlier.read(lambda log: look(History(log)))
            except Refusal as again:
                if again.code not in (*_NOT_IN_THIS_LOG, "no_log"):
                    raise
        raise refusal


def _request_ids(earlier: EarlierLog, last: int) -> list[tuple[str, int]]:
    query = f"""
        SELECT request, seq FROM entries NOT INDEXED WHERE seq >= ? AND request IS NOT NULL UNION ALL
        SELECT request, seq FROM entries INDEXED BY events_by_kind WHERE {IS_EVENT} AND request IS NOT NULL"""
    return earlier.read(lambda log: log.db.execute(query, [earlier.head.size - last]).fetchall())


def _warn_of_retries(reason: str) -> None:
    message = f"A retry of a request to an earlier log will not be recognised. {reason}"
    logger().warning("earlier_log_not_read", message=message)
