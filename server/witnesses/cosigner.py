"""The background work: each witness has its own task, in a thread that the tables never wait for.

It reads the log as any reader does, so it sees committed heads only.
"""

import asyncio
import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path

from housebook.audit.log import cosigned_heads
from housebook.audit.log.policy import Policy
from housebook.audit.log.reader import read
from housebook.engine.errors import Refusal
from housebook.present.witnesses import WitnessStatus
from housebook.server.witnesses.client import Ahead, WitnessClient
from housebook.server.witnesses.offers import Offer, handovers
from housebook.server.witnesses.status import Coverage, Troubles, coverage_of, status_of

TICK_SECONDS = 2.0  # between looks at the log's head
RENEW_SECONDS = 30.0  # a head that has not moved is cosigned again, to show that it is still the largest
MAX_STOP_SECONDS = 8

_GRACE_SECONDS = 2  # at a stop, for the witnesses that the quorum can do without


class Cosigner:
    def __init__(self, policy: Policy, current_log: Callable[[], Path]) -> None:
        self.policy, self._current_log = policy, current_log
        self._clients = [WitnessClient(witness) for witness in policy.witnesses]
        self._troubles = Troubles()
        self._coverage: Coverage | None = None
        self._newest: Offer | None = None
        # Slow witnesses skip heads, and might never meet on one. So none may skip this head.
        self._shared: Offer | None = None
        self._handovers: list[Offer] = []
        self._handovers_of: Path | None = None
        self._search_due = math.inf  # when to look again for an earlier log that was not found
        self._unkept: set[Offer] = set()

    def status(self) -> WitnessStatus | None:
        """From memory, for any thread. None until the log has been read."""
        coverage = self._coverage
        return coverage and status_of(self.policy, coverage, self._troubles)

    @contextmanager
    def running(self) -> Iterator[None]:
        """On the way out, the last head is sent. So close the log first."""
        stop: Future[None] = Future()
        self._look()
        thread = threading.Thread(target=lambda: asyncio.run(self._run(stop)), name="witnesses", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set_result(None)
            thread.join(MAX_STOP_SECONDS + 2)  # a name look-up that hangs cannot be cancelled

    async def _run(self, stop: Future[None]) -> None:
        stopped = asyncio.wrap_future(stop)
        ticks = [asyncio.Event() for _ in self._clients]
        tasks = list(map(asyncio.create_task, map(self._follow, self._clients, ticks)))
        while not (await asyncio.wait([stopped], timeout=TICK_SECONDS))[0]:
            self._look()
            for tick in ticks:
                tick.set()
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks, timeout=1)
        await self._send_last()

    async def _send_last(self) -> None:
        self._look()
        self._shared = self._newest
        began, sending = time.monotonic(), {asyncio.create_task(self._send_due(it)) for it in self._clients}
        while sending and time.monotonic() - began < (
            _GRACE_SECONDS if self._is_covered else MAX_STOP_SECONDS
        ):
            _, sending = await asyncio.wait(sending, timeout=0.1)
            self._look()
        for task in sending:
            task.cancel()
        if not self._is_covered:
            message = "No quorum has cosigned the last head. It is sent again when the service next starts."
            self._troubles.report("", "stop", Refusal("last_head_not_witnessed", message))
        for client in self._clients:
            await client.close()

    @property
    def _is_covered(self) -> bool:
        return self._coverage is not None and self._coverage.uncovered_since is None

    def _look(self) -> None:
        with self._troubles.noting("reading"):
            self._keep()
            path = self._current_log()
            kept = cosigned_heads.load_if_sound(path)
            coverage = read(path, lambda log: coverage_of(log, kept, self.policy))
            self._offer(path, coverage)
            self._coverage = coverage
            if path != self._handovers_of or time.monotonic() >= self._search_due:
                self._find_handovers(path)

    def _offer(self, path: Path, coverage: Coverage) -> None:
        if coverage.misfit:  # a witness that is behind might cosign the second history
            self._newest = self._shared = None
            self._troubles.report("", "fit", Refusal("two_histories", coverage.misfit))
            return
        self._troubles.report("", "fit", None)
        head = coverage.signed.head
        if not self._newest or self._newest.signed.head != head:
            self._newest = Offer(coverage.signed, coverage.key, path)
        for client in self._clients:
            client.sizes.setdefault(head.origin, coverage.by_witness.get(client.witness.name, (0, 0))[0])
        shared, names = self._shared, [client.witness.name for client in self._clients]
        working = [name for name in names if not self._troubles.of(name, head.origin)]
        if not shared or shared.key != coverage.key or all(name in shared.due for name in working):
            self._shared = self._newest

    def _find_handovers(self, path: Path) -> None:
        self._handovers_of, self._search_due = path, time.monotonic() + RENEW_SECONDS
        self._handovers = list(handovers(path, self.policy))[::-1]
        if all(offer.log for offer in self._handovers):
            self._search_due = math.inf

    async def _follow(self, client: WitnessClient, tick: asyncio.Event) -> None:
        while True:
            await self._send_due(client)
            await tick.wait()
            tick.clear()

    async def _send_due(self, client: WitnessClient) -> None:
        """Handovers go first, so that a successor is never witnessed without them."""
        name = client.witness.name
        for offer in self._handovers:
            if offer.is_due(name):
                await self._send(client, offer)
        if self._shared and name not in self._shared.due:
            await self._send(client, self._shared)
        elif self._newest and self._newest.is_due(name):
            await self._send(client, self._newest)

    async def _send(self, client: WitnessClient, offer: Offer) -> None:
        name, origin = client.witness.name, offer.signed.head.origin
        again = RENEW_SECONDS
        fault: Refusal | None = None
        try:
            offer.cosignatures[name] = signature = await client.cosign(offer.signed, offer.prove)
            at = client.witness.key.time_of(signature, offer.signed.text, time.time())
            again = math.inf if offer.final_after is not None and at >= offer.final_after else again
            self._unkept.add(offer)
            # One write for answers that come together.
            asyncio.get_running_loop().call_later(0.02, self._keep)
        except Ahead as ahead:
            if self._log_has(offer, ahead.size):
                offer.due[name] = 0
                return
            again, fault = 0, ahead
        except Refusal as refusal:
            again, fault = 0, refusal
        except Exception as error:  # one witness's trouble must not end the work for the others
            again, fault = 0, Refusal("witness_failed", f"the exchange failed ({error!r:.200})")
        if fault and offer.successors and fault.code != "witness_failed":
            again = RENEW_SECONDS
        offer.due[name] = time.monotonic() + again
        # A policy that leaves an earlier log out is how an operator accepts what became of it.
        is_heeded = not offer.successors or self.policy.accepts(offer.key)
        self._troubles.report(name, origin, fault if is_heeded else None, offer.key)

    def _log_has(self, offer: Offer, size: int) -> bool:
        """Anyone may send a witness our heads, so it may be ahead of an offer and not of the log."""
        if offer.successors or not offer.log:
            return False
        with suppress(Refusal, OSError):
            return size <= read(offer.log, lambda log: log.head.size)
        return False

    def _keep(self) -> None:
        if not self._unkept:
            return
        with self._troubles.noting("keeping"):
            for offer in list(self._unkept):
                self._unkept.remove(offer)
                try:
                    offer.keep()
                except (OSError, Refusal):
                    # It is cosigned again if it still matters, so nothing piles up while the disk is full.
                    offer.due = dict.fromkeys(offer.due, 0)
                    raise
