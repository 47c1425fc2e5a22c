"""Where a command's operations run: on the log itself, in the service that holds it, or at --url.

Imports wait until they are needed, since a command with these options may use neither a log nor a service.
"""

from __future__ import annotations

import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import click

from housebook.cli import auth, output
from housebook.cli.output import emit, say, warn
from housebook.engine.errors import Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.language.text import printable
from housebook.server.errors import OutcomeUnknown

if TYPE_CHECKING:
    from housebook.audit.controls.state import State
    from housebook.audit.log.times import Calendar
    from housebook.floor.credentials import Credentials
    from housebook.server.operations.base import Operation
    from housebook.server.operations.remote import RemoteService
    from housebook.server.operations.wire import AnyOperation

T = TypeVar("T")
P = ParamSpec("P")


class Office:
    """A command's first argument. Either `paths` or `url` is given."""

    def __init__(
        self,
        paths: Sequence[Path],
        url: str | None = None,
        *,
        user: str | None = None,
        key_file: Path | None = None,
        request_id: str | None = None,
        as_json: bool = False,
    ) -> None:
        self.paths, self.url, self.user, self.key_file = paths, url, user, key_file
        self.request_id, self.as_json = request_id, as_json
        self.cleanup = ExitStack()
        self._service: RemoteService | None = None
        self._by: str | None = None
        self._progress: Callable[[int, int], None] | None = None
        self._written: str | None = None  # the request id of a write that a service has acknowledged

    @property
    def has_log(self) -> bool:
        return bool(self.paths) or self.url is not None

    @property
    def log_name(self) -> str:
        return self.url or str(self.paths[0])

    @cached_property
    def calendar(self) -> Calendar:
        from housebook.audit.log.times import Calendar
        from housebook.server.operations import about

        return Calendar(*self.run(about.log_calendar))

    def follow_rollovers(self) -> None:
        """As `serve` does, so that a script's --db goes on working after a rollover while tables played."""
        from housebook.floor.succession import newest

        reached = newest(self.paths[0], self.key_file)
        if reached.log != self.paths[0]:
            self._warn(f"{self.paths[0]} was rolled over, so this works on its successor, {reached.log}.")
            self.paths, self.key_file = [reached.log], reached.key_file

    def warn_if_closed(self) -> None:
        """A service moves on without a new command line, so a person may not know that this log is old."""
        from housebook.audit.log.entries import LogClosed
        from housebook.audit.log.notes import origin_of_key
        from housebook.audit.log.reader import read

        with suppress(Refusal, OSError):  # the command itself says what is wrong with the log
            if isinstance(last := read(self.paths[0], lambda log: log.entry(log.head.size - 1)), LogClosed):
                successor = origin_of_key(last.successor_key)
                self._warn(f"{self.paths[0]} was rolled over. What happened since is in {successor}.")

    def note_earlier_logs(self) -> None:
        """After a list that holds only this log's part of the casino's history."""
        from housebook.server.operations import about

        if not self.as_json and (began := self.run(about.rolled_over_at)):
            note = (
                f"What was decided before the rollover at {self.calendar.shown(began)} is in earlier logs. "
            )
            say(Hinted(note, Hint.REPORT_EVENTS), err=True)

    def _warn(self, warning: str) -> None:
        if self.as_json:
            emit({"warning": warning}, err=True)
        else:
            warn(warning, err=True)

    def run(self, operation: Operation[P, T], /, *args: P.args, **named: P.kwargs) -> T:
        from housebook.server.operations import base, local, wire

        if service := self._service_for(operation):
            reply: T = self._send(service, operation, wire.arguments_by_name(operation, *args, **named))
            return reply
        with ExitStack() as opened:
            floor, by = None, ""
            sign_in = partial(self._sign_in, operation.before_enrolment)
            if operation.kind == "writes":
                from housebook.floor.floor import Floor

                # The lock is held for one operation, so that a forgotten prompt cannot block a suspension.
                floor = opened.enter_context(Floor(self.paths[0], self.key_file))
                by = auth.sign_in_as_writer(floor, sign_in)
            host = local.LocalHost(self.paths, self.key_file, sign_in, floor)
            call = base.Call(
                host, by, True, self._progress, self.cleanup, "password" if self.user else "token"
            )
            return local.finish(operation(call, *args, **named))

    def _sign_in(self, may_enrol: bool, credentials: Credentials, state: State) -> str:
        self._by = self._by or auth.sign_in(self.user, credentials, state, may_enrol)
        return self._by

    def _service_for(self, operation: AnyOperation) -> RemoteService | None:
        if self.url is None and operation.kind == "reads":
            return None
        if self._service is None:
            service = _service_of(self.paths[0]) if self.url is None else self._service_at(self.url)
            if service:
                self.cleanup.callback(service.close)
                with self._explaining_failure(operation):
                    auth.sign_in_to(service, self.user)
                self._service = service
        return self._service

    def _service_at(self, url: str) -> RemoteService:
        from housebook.server.operations.remote import RemoteService

        service = RemoteService(url)
        if service.client.is_exposed:
            self._warn(f"Passwords and tokens sent to {service.client.url} are not encrypted. Use https.")
        return service

    def _send(self, service: RemoteService, operation: AnyOperation, arguments: dict[str, Any]) -> Any:
        import uuid

        from housebook.server.operations.base import new_spool

        if arguments.get("request_id", "") is None:
            arguments["request_id"] = str(uuid.uuid4())
        request_id = arguments.get("request_id")
        with self._explaining_failure(operation, request_id, is_sent=True):
            reply = service.run(operation, arguments, lambda: new_spool(self.cleanup))
        self._written = request_id or self._written
        return reply

    @contextmanager
    def _explaining_failure(
        self, operation: AnyOperation, request_id: str | None = None, *, is_sent: bool = False
    ) -> Iterator[None]:
        writes = operation.kind != "reads"
        try:
            yield
        except KeyboardInterrupt:
            if not (writes and is_sent):
                raise
            raise Refusal(
                "interrupted", f"Stopped before the answer came. {_in_doubt(operation, request_id)}"
            ) from None
        except Refusal as refusal:
            if isinstance(refusal, OutcomeUnknown):
                outcome = _in_doubt(operation, request_id)
            elif self._written:
                outcome = f"The write itself was done. To see its result, {_repeat(self._written)}."
            elif refusal.code == "service_unreachable" and writes:
                outcome = f"Nothing was changed, so it is safe to {_repeat(request_id or self.request_id)}."
            else:
                raise
            raise Refusal(refusal.code, f"{refusal.message} {outcome}") from None

    @contextmanager
    def progress(self, label: str) -> Iterator[None]:
        """A bar while operations run. A service does not say how far it is, so then the bar only pulses."""
        from housebook.analysis.announcing import slow_work_announced

        def tell(game: str) -> None:
            if sys.stderr.isatty():  # through `sys.stderr` itself, which the bar makes room for
                said = f"Working out the exact figures of {printable(game)}."
                sys.stderr.write(f"{said} Later runs take them from the cache.\n")

        try:
            with output.progress(label) as self._progress, slow_work_announced(tell):
                yield
        finally:
            self._progress = None

    @property
    def is_at_terminal(self) -> bool:
        """A person can be asked. A script cannot."""
        return sys.stdin.isatty() and not self.as_json

    def confirm(self, question: str) -> None:
        if self.is_at_terminal and not click.confirm(question, err=True):
            raise Refusal("not_confirmed", "Nothing was changed.")

    def done(self, result: object, line: str, reason: str | None = None) -> None:
        from housebook.floor.inputs import REASON_NOTICE

        if self.as_json:
            emit(result)
            return
        say(line)
        if reason:
            say(f"Your reason is in the log. {REASON_NOTICE}", err=True)


def _repeat(request_id: str | None) -> str:
    return "run the same command again" + (
        f" with --request-id {shlex.quote(request_id)}" if request_id else ""
    )


def _in_doubt(operation: AnyOperation, request_id: str | None) -> str:
    if request_id is None and not operation.repeatable:
        return "It may have been done. Look at the console's Floor page before you run the command again."
    return f"The write may have happened. To have it done just once, {_repeat(request_id)}."


def _service_of(log: Path) -> RemoteService | None:
    """The service on this machine that proves that it holds the log."""
    from housebook.server.announcement import announced

    if (address := announced(log)) is None:
        return None
    from housebook.server.operations.remote import LocalService

    service = LocalService(address, log)
    if service.holds_the_log():
        return service
    service.close()
    return None
