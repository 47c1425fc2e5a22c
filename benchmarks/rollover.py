"""What a rollover costs 50 tables that play without a pause. The tables are those of service.py.

They retry one write in ten, and compare the answers. Any refusal is counted, and ends that table's play.
"""

import asyncio
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from figures import Figure, command, show
from service import TABLES, Table, live_log, running

from housebook.audit.log.entries import RoundDecided
from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify_logs
from housebook.floor.floor import Floor

SECONDS, ROLLOVERS = 4, 5


async def turn(tables: list[Table], admin: Table, port: int, seconds: float) -> list[BaseException]:
    """Play with a rollover halfway. Returns the refusals."""

    async def roll_over() -> None:
        await asyncio.sleep(seconds / 2)
        admin.reader, admin.writer = await asyncio.open_connection("127.0.0.1", port)
        await admin.write("/api/v1/rollovers")
        admin.writer.close()

    until = time.perf_counter() + seconds
    playing = asyncio.gather(*(table.play(port, until) for table in tables), return_exceptions=True)
    await roll_over()
    return [error for error in await playing if error]


def measure(seconds: float = SECONDS, rollovers: int = ROLLOVERS) -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        path = Path(name) / "casino.db"
        token, _ = live_log(path)
        with Floor(path) as floor:
            admin = Table("admin", floor.staff.create_token("admin", "admin")[1])
        tables = [Table(table, token) for table in TABLES]
        serve = command("serve", "--db", path, "--port", 0, "--json")
        with running([*serve], Path(name) / "service.log") as port:
            refused = [it for _ in range(rollovers) for it in asyncio.run(turn(tables, admin, port, seconds))]
        logs = list(Path(name).glob("*.db"))
        entries = (entry for log in logs for entry in read(log, lambda opened: list(opened.select("1"))))
        logged = sorted(entry.round for entry in entries if isinstance(entry, RoundDecided))
        if logged != sorted(round for table in tables for round in table.decided) and not refused:
            raise RuntimeError("the decisions in the logs are not those that were made, once each")
        if len(logs) != rollovers + 1 or not all(verdict.ok for verdict in verify_logs(logs)):
            raise RuntimeError("the chain is not whole")
    waits = [wait for table in tables for wait in table.waits]
    yield Figure(
        f"Requests refused during {rollovers} rollovers, with {len(TABLES)} tables at full speed",
        "a million requests",
        1e6 * len(refused) / len(waits),
        "lower",
        0,
        detail=f"{len(refused)} of {len(waits):,}" + "".join(f"; {error}" for error in refused[:1]),
    )
    yield Figure(
        "The longest that any of those requests waited",
        "their median time",
        max(waits) / statistics.median(waits),
        "lower",
        None,
        detail=f"{1000 * max(waits):.0f} ms against {1000 * statistics.median(waits):.0f}; "
        f"a rollover took {1000 * statistics.median(admin.waits):.0f} ms",
    )


if __name__ == "__main__":
    show(measure(1, 2) if sys.argv[1:] == ["--quick"] else measure())
