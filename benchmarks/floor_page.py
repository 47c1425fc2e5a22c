"""Floor should cost the same with 1,000,000 rounds as with 10,000, when all fall in the last 30 days.

Requests go to a real `serve`, on loopback, once its running totals have caught up. Keeping them up to date
is timed too, since the page does not wait for that.
"""

import asyncio
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from figures import Figure, command, fastest, show
from history import PASSWORD, Client
from logs import scratch
from service import running

from housebook.audit.log.entries import TESTER
from housebook.engine.round import Stake
from housebook.floor import autoplay
from housebook.floor.create import create_log
from housebook.floor.floor import Floor
from housebook.floor.journal import system_clock
from housebook.rules.loader import load
from housebook.server.floor_totals import FloorTotals

FEW, MANY = 10_000, 1_000_000
TABLES, DAYS = ("main", "second", "third", "fourth", "fifth"), 25


def recent_log(rounds: int) -> Path:
    path, rules = scratch() / f"recent-{rounds}.db", load("caribbean-stud").rules
    today, days_ago = system_clock(), DAYS

    def clock() -> int:
        return today - days_ago * 86_400_000

    create_log(path, admin="admin", password=lambda _: PASSWORD, clock=clock)
    with Floor(path, clock=clock) as floor:
        floor.staff.add("admin", "manager", "manager", PASSWORD)
        stakes, each = (Stake("p1", rules.ante.min),), rounds // DAYS // len(TABLES)
        while days_ago:
            days_ago -= 1
            for table in TABLES:
                floor.office.set_rules(TESTER, table, rules, ())
                autoplay.play(floor, TESTER, table, stakes, each, "always-bet")
    return path


def wait_for_figures(client: Client) -> None:
    while any(words in client.ask("/") for words in (b"being caught up", b"not yet known")):
        time.sleep(0.5)


def play_and_update(runner: asyncio.Runner, floor: Floor, totals: FloorTotals) -> None:
    stakes = (Stake("p1", floor.state.rules[floor.state.tables["main"].tenure.rules].ante.min),)
    autoplay.play(floor, TESTER, "main", stakes, 1, "always-bet")
    runner.run(totals.refresh())
    if totals.trouble:
        raise RuntimeError(totals.trouble)


def update_seconds(logs: list[Path]) -> list[float]:
    with ExitStack() as held:
        runner, jobs = held.enter_context(asyncio.Runner()), []
        for path in logs:
            floor = held.enter_context(Floor(path))
            totals = FloorTotals(floor.journal, floor.calendar)
            held.callback(totals.stop)
            jobs.append(partial(play_and_update, runner, floor, totals))
        return fastest(*jobs, repeats=6)


def measure(many: int = MANY) -> Iterator[Figure]:
    logs, against = [recent_log(FEW), recent_log(many)], f"The same with {FEW:,}"
    with ExitStack() as held:
        clients = []
        for path in logs:
            serve = command("serve", "--db", path, "--port", 0, "--json")
            port = held.enter_context(running(serve, path.with_suffix(".errors")))
            clients.append(held.enter_context(closing(Client(port, ""))))
        began = time.perf_counter()
        for client in clients[::-1]:
            client.connection.close()  # the service drops one that lies idle
            wait_for_figures(client)
        caught_up = f". Adding up from nothing took {time.perf_counter() - began:.0f} s"
        for client in clients:
            client.connection.close()
        for name, page in (("Floor", "/"), ("A table's page", "/tables/main")):
            few, lots = fastest(*(partial(client.ask, page) for client in clients), repeats=25)
            detail = f"{lots * 1000:.1f} ms against {few * 1000:.1f} ms" + caught_up * (page == "/")
            yield Figure(
                f"{name}, with {many:,} rounds in 30 days", against, lots / few, "lower", 2, 1, detail
            )
    few, lots = update_seconds(logs)
    work = f"Updating Floor's figures after a round, with {many:,}"
    yield Figure(
        work, against, lots / few, "lower", None, 1, f"{lots * 1000:.0f} ms against {few * 1000:.0f} ms"
    )


if __name__ == "__main__":
    show(measure(*map(int, sys.argv[1:2])))
