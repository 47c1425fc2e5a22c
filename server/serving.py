"""Running the service until it is told to stop."""

import gc
import ipaddress
import logging
import signal
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import uvicorn

from housebook.engine.errors import Refusal
from housebook.floor.floor import Floor
from housebook.floor.live_rollover import open_newest
from housebook.floor.logging import logger
from housebook.server.announcement import http_url
from housebook.server.app import create_app
from housebook.server.nightly.schedule import Nightly
from housebook.server.nightly.settings import NightlySettings
from housebook.server.service import Service
from housebook.server.witnesses.client import read_policy_to_serve

LOOPBACK = "127.0.0.1"
STOP_SECONDS = 10  # for requests under way to finish
KEEP_ALIVE_SECONDS = 75  # longer than a proxy keeps an idle connection, so it is never the one surprised

Ready = Callable[[str, list[str]], None]


def serve(
    path: Path,
    key_file: Path | None,
    host: str,
    port: int,
    *,
    ready: Ready,
    witnesses: Path | None = None,
    backups: Path | None = None,
    nightly: NightlySettings | None = None,
) -> None:
    """Returns after SIGTERM or SIGINT, with the log closed. `ready` gets the address, and any warnings."""
    policy = read_policy_to_serve(witnesses) if witnesses else None
    with (
        ExitStack() as signals,
        open_newest(path, key_file) as floor,
        listen(host, port) as listener,
        closing(Service(floor)) as service,
    ):
        service.backups = backups or service.backups
        service.nightly = Nightly(service, nightly) if nightly else None
        server = Server(service, lambda: ready(address_of(listener), _warnings(floor, listener)))
        signals.enter_context(_stopping_on_signals(server))  # until the log is closed
        if policy:
            signals.enter_context(service.witnessed_by(policy))  # the last head is sent once it is closed
        gc.collect()
        gc.freeze()  # or each full collection would walk the whole program, and stop every table meanwhile
        with suppress(SystemExit):  # how later versions of uvicorn give up, where earlier ones return
            server.run([listener])
        if not server.started:
            raise Refusal("cannot_start", "The service could not start. The lines above say why.")
    logger().info("stopped")


class Server(uvicorn.Server):
    def __init__(self, service: Service, ready: Callable[[], None]) -> None:
        config = uvicorn.Config(
            create_app(service),
            lifespan="on",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=STOP_SECONDS,
        )
        super().__init__(config)
        logging.getLogger("uvicorn").handlers = [_ToStructlog(logging.WARNING)]
        self._service, self._ready = service, ready
        self._idle_since: dict[tuple[object, object], float] = {}

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            self._service.announcement.listening_at(*self.servers[0].sockets[0].getsockname()[:2])
            self._service.announcement.publish(self._service.path)
            self._ready()

    async def on_tick(self, counter: int) -> bool:
        if counter % 10 == 0:  # once a second
            self._close_idle()
        return await super().on_tick(counter)

    def _close_idle(self) -> None:
        """uvicorn's own timer starts only after a reply, and any byte stops it.

        So connections that never finish a request's headers would pile up, until no table could connect.
        """
        now, before, self._idle_since = time.monotonic(), self._idle_since, {}
        connections: list[Any] = list(self.server_state.connections)
        for connection in connections:
            if connection.cycle is None or connection.cycle.response_complete:
                spell = connection, connection.cycle
                self._idle_since[spell] = before.get(spell, now)
                if now - self._idle_since[spell] > KEEP_ALIVE_SECONDS:
                    connection.transport.close()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.stop_jobs()  # or the tables would be down for as long as a check takes
        self._service.feed.stop_waiting()
        await super().shutdown(sockets)


class _ToStructlog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        logger().warning("http_server", message=self.format(record))


@contextmanager
def _stopping_on_signals(server: Server) -> Iterator[None]:
    """uvicorn raises a signal again once it has stopped, which would end us before the log is closed."""

    def stop(*_: object) -> None:
        server.should_exit = True

    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host or LOOPBACK, port), family=family)
    except OSError as error:
        raise Refusal(
            "cannot_listen", f"Cannot listen on {host} port {port}: {error.strerror}. See --host and --port."
        ) from None
    # Connections inherit this. Without it, a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    return http_url(*listener.getsockname()[:2])


def _warnings(floor: Floor, listener: socket.socket) -> list[str]:
    warnings = []
    if all(user.disabled for user in floor.state.users.values()):
        warnings.append(
            "This test log has no users, so nobody can sign in. Add one, which on a test log needs no "
            f"sign-in: housebook user add manager1 --role manager --db {floor.journal.path}"
        )
    if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
        warnings.append("Passwords and tokens cross the network unencrypted unless a TLS proxy is in front.")
    return warnings
