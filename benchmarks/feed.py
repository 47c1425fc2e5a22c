"""What a waiting wallet costs the service under 50 tables, and how soon it learns of a movement.

The tables are those of service.py. The wallet shares their process, and so their clock. A movement's time
runs from when its request was sent, so it includes the whole of that request.
"""

import asyncio
import json
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from figures import Figure, command, show
from service import TABLES, Table, live_log, running

from housebook.floor.floor import Floor

SECONDS, TURNS = 2, 15  # many short turns, since a machine's speed drifts


class TimedTable(Table):
    def __init__(self, name: str, token: str) -> None:
        super().__init__(name, token)
        self.sent: dict[str, list[float]] = {}  # by round: when its start was sent, and its decision

    async def write(self, path: str, **fields: object) -> Any:
        began = time.perf_counter()
        answer = await super().write(path, **fields)
        self.sent.setdefault(answer["round"], []).append(began)
        return answer


class Wallet:
    def __init__(self, token: str) -> None:
        self.token, self.after = token, ""
        self.arrived: dict[str, list[float]] = {}  # by round: when its Ante came, and its Bet

    async def follow(self, port: int, wait: int) -> None:
        """With no `wait`, until it has caught up."""
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        try:
            while True:
                writer.write(
                    f"GET /api/v1/movements?limit=1000&wait={wait}{self.after} HTTP/1.1\r\n"
                    f"host: localhost\r\nauthorization: Bearer {self.token}\r\n\r\n".encode()
                )
                head = await reader.readuntil(b"\r\n\r\n")
                size = int(head.partition(b"content-length: ")[2].split()[0])
                page, now = json.loads(await reader.readexactly(size)), time.perf_counter()
                self.after = f"&after={page['cursor']}"
                for item in page["items"]:
                    if item["kind"] == "stake":
                        self.arrived.setdefault(item["round"], []).append(now)
                if not (wait or page["more"]):
                    return
        finally:
            writer.close()


async def turn(tables: list[TimedTable], port: int, seconds: float, wallet: Wallet | None) -> float:
    """Writes a second."""
    if wallet:
        await wallet.follow(port, 0)
    following = wallet and asyncio.create_task(wallet.follow(port, 1))
    before, began = sum(len(table.waits) for table in tables), time.perf_counter()
    await asyncio.gather(*(table.play(port, began + seconds) for table in tables))
    rate = (sum(len(table.waits) for table in tables) - before) / (time.perf_counter() - began)
    if wallet and following:
        following.cancel()
        await wallet.follow(port, 0)
    return rate


def measure(seconds: float = SECONDS, turns: int = TURNS) -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        path = Path(name) / "casino.db"
        token, _ = live_log(path)
        with Floor(path) as floor:
            floor.staff.add("admin", "wallet", "wallet", None)
            wallet = Wallet(floor.staff.create_token("admin", "wallet")[1])
        alone, followed = ([TimedTable(table, token) for table in TABLES] for _ in range(2))
        serve = command("serve", "--db", path, "--port", 0, "--json")
        with running([*serve], Path(name) / "service.log") as port:
            rates = [
                (
                    asyncio.run(turn(alone, port, seconds, None)),
                    asyncio.run(turn(followed, port, seconds, wallet)),
                )
                for _ in range(turns)
            ]
    without, beside = map(statistics.median, zip(*rates, strict=True))
    delays = [
        arrived - sent
        for table in followed
        for round, times in table.sent.items()
        for sent, arrived in zip(times, wallet.arrived[round], strict=True)  # each came, and came once
    ]
    decision = statistics.median(wait for table in followed for wait in table.waits[1::2])
    cuts = statistics.quantiles(delays, n=100)
    yield Figure(
        f"Starts and decisions over HTTP, {len(TABLES)} tables at once, with a wallet waiting on the feed",
        "the same with no wallet",
        statistics.median(second / first for first, second in rates),
        "higher",
        0.9,
        detail=f"{beside:,.0f} a second against {without:,.0f}",
    )
    yield Figure(
        "From sending a stake until the wallet has its movement, at the median",
        "a decision's median time",
        cuts[49] / decision,
        "lower",
        5,
        detail=f"{1000 * cuts[49]:.0f} ms against {1000 * decision:.0f}; "
        f"99th percentile {1000 * cuts[98]:.0f}",
    )


if __name__ == "__main__":
    show(measure(0.5, 2) if sys.argv[1:] == ["--quick"] else measure())
