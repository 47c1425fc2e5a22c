"""The service under 50 tables at once, against a bare FastAPI route that commits one SQLite row.

Both run as processes of their own on loopback, with the same server, client and durability. One write in ten
is sent twice, as after a lost reply. Only first sendings count as work done.
"""

import asyncio
import json
import sqlite3
import statistics
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from figures import Figure, show

from housebook.audit.log.entries import RoundDecided
from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify
from housebook.floor.create import create_log
from housebook.floor.floor import Floor
from housebook.rules.loader import load
from housebook.server.serving import address_of, listen

TABLES = [f"t{number}" for number in range(50)]
SECONDS, TURNS = 4, 3
RETRY_EVERY = 10


class Table:
    """A game server's connection. It is this bare so that the client is not what gets measured."""

    def __init__(self, name: str, token: str) -> None:
        self.name, self.token = name, token
        self.waits: list[float] = []
        self.decided: list[str] = []

    async def play(self, port: int, until: float) -> None:
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", port)
        while time.perf_counter() < until:
            seats = [{"player": f"{self.name}-player", "ante": "5.00"}]
            round = (await self.write(f"/api/v1/tables/{self.name}/rounds", seats=seats))["round"]
            await self.write(f"/api/v1/rounds/{round}/decisions", seat=1, action="bet")
            self.decided.append(round)
        self.writer.close()

    async def write(self, path: str, **fields: object) -> Any:
        body = json.dumps({**fields, "request_id": str(uuid.uuid4())})
        began = time.perf_counter()
        answer = await self.post(path, body)
        self.waits.append(time.perf_counter() - began)
        # An odd place and an even one, so that starts and decisions are both retried.
        if len(self.waits) % (2 * RETRY_EVERY) in (1, RETRY_EVERY) and await self.post(path, body) != answer:
            raise RuntimeError(f"a retry of {path} got another answer")
        return answer

    async def post(self, path: str, body: str) -> Any:
        self.writer.write(
            f"POST {path} HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {self.token}\r\n"
            f"content-type: application/json\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = await self.reader.readuntil(b"\r\n\r\n")
        content = await self.reader.readexactly(int(head.partition(b"content-length: ")[2].split()[0]))
        if not head.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(content.decode())
        return json.loads(content)


def bare(path: str) -> None:
    """The floor. It commits on the event loop, which is quicker than handing the row to a thread."""
    import uvicorn
    from fastapi import FastAPI, Request, Response

    app, db = FastAPI(), sqlite3.connect(path, isolation_level=None)
    db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE rows (body BLOB)")

    @app.post("/{path:path}")
    async def commit(request: Request) -> Response:
        db.execute("INSERT INTO rows VALUES (?)", [await request.body()])
        return Response(b'{"round": "t-1"}', media_type="application/json")

    listener = listen("127.0.0.1", 0)
    print(json.dumps({"url": address_of(listener)}), flush=True)
    uvicorn.Server(uvicorn.Config(app, access_log=False, log_level="warning")).run([listener])


@contextmanager
def running(command: list[str | Path], errors: Path) -> Iterator[int]:
    with errors.open("w") as file, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=file) as server:
        try:
            yield int(json.loads(next(iter(server.stdout or ())))["url"].rpartition(":")[2])
        finally:
            server.terminate()


def live_log(path: Path) -> tuple[str, str]:
    """Returns the tokens of a dealer who deals at every table, and of a manager."""
    create_log(path, mode="live", admin="admin", password=lambda _: uuid.uuid4().hex)
    with Floor(path) as floor:
        for manager in ("manager1", "manager2"):
            floor.staff.add("admin", manager, "manager", None)
        floor.office.propose("manager1", load("caribbean-stud").rules, (), TABLES, "A benchmark")
        floor.office.approve("manager2", "C1")
        floor.staff.add("admin", "dealer", "dealer", None, TABLES)
        dealer, manager = (floor.staff.create_token("admin", user)[1] for user in ("dealer", "manager1"))
        return dealer, manager


def rate(tables: list[Table], port: int, seconds: float) -> float:
    """Writes a second."""

    async def play() -> None:
        await asyncio.gather(*(table.play(port, began + seconds) for table in tables))

    before, began = sum(len(table.waits) for table in tables), time.perf_counter()
    asyncio.run(play())
    return (sum(len(table.waits) for table in tables) - before) / (time.perf_counter() - began)


@contextmanager
def verifying(port: int, token: str) -> Iterator[None]:
    """One verification after another, each of a log that is being written."""
    done = threading.Event()

    def verify_until_done() -> None:
        with closing(HTTPConnection("127.0.0.1", port)) as office:
            while not done.is_set():
                office.request("POST", "/api/v1/verify", headers={"authorization": f"Bearer {token}"})
                if not json.load(office.getresponse())["ok"]:
                    raise RuntimeError("the log did not verify while tables played")

    with ThreadPoolExecutor(1) as pool:
        checks = pool.submit(verify_until_done)
        try:
            yield
        finally:
            done.set()
    checks.result()


def summary(tables: list[Table], rates: list[float]) -> str:
    cuts = statistics.quantiles([1000 * wait for table in tables for wait in table.waits], n=100)
    typical = statistics.median(rates)
    return f"{typical:,.0f} a second, median {cuts[49]:.0f} ms, 99th percentile {cuts[98]:.0f} ms"


def check_log(path: Path, tables: list[Table]) -> None:
    logged = read(path, lambda log: [it.round for it in log.select("1") if isinstance(it, RoundDecided)])
    if sorted(logged) != sorted(round for table in tables for round in table.decided):
        raise RuntimeError("the decisions in the log are not those that were made, once each")
    if not verify(path).ok:
        raise RuntimeError("the log does not verify")


def measure() -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        path = folder / "casino.db"
        token, manager = live_log(path)
        ours, theirs, beside = ([Table(table, token) for table in TABLES] for _ in range(3))
        serve = [Path(sys.executable).with_name("housebook"), "serve", "--db", path, "--port", "0", "--json"]
        with (
            running(serve, folder / "service.log") as port,
            running([sys.executable, __file__, folder / "bare.db"], folder / "bare.log") as bare_port,
        ):
            turns = [(rate(ours, port, SECONDS), rate(theirs, bare_port, SECONDS)) for _ in range(TURNS)]
            with verifying(port, manager):
                beside_rates = [rate(beside, port, SECONDS) for _ in range(TURNS)]
        check_log(path, ours + beside)
    our_rates, bare_rates = map(list, zip(*turns, strict=True))
    yield Figure(
        f"Starts and decisions over HTTP, {len(TABLES)} tables at once, with retries",
        "a bare FastAPI route that commits one SQLite row",
        statistics.median(our_rates) / statistics.median(bare_rates),
        "higher",
        0.5,
        detail=f"{summary(ours, our_rates)}; bare: {summary(theirs, bare_rates)}",
    )
    yield Figure(
        "The same, while the service verifies its log without a pause",
        "the same with no verification",
        statistics.median(beside_rates) / statistics.median(our_rates),
        "higher",
        None,
        detail=summary(beside, beside_rates),
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        bare(sys.argv[1])
    else:
        show(measure())
