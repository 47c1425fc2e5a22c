"""A request should cost the same at 10,000 adjustments and 1,000 rule changes as at 10 of each.

Both logs have the same rounds. The adjustments are spread among them, and every change brings other rules to
the one table. Commands are whole processes, timed by their CPU. Requests go to a real `serve`, on loopback.
"""

import json
import os
import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from http.client import HTTPConnection
from itertools import count
from pathlib import Path
from urllib.parse import urlencode

from figures import Figure, command, fastest, show
from logs import scratch
from msgspec.structs import replace
from service import running

from housebook.audit.log.entries import TESTER
from housebook.engine.round import Stake
from housebook.floor import autoplay
from housebook.floor.create import create_log
from housebook.floor.floor import Floor
from housebook.rules.loader import load

ROUNDS, FEW, MANY = 10_000, 10, 10_000
PASSWORD = "only for this benchmark"

COMMANDS = {
    "`rounds adjust`": "rounds adjust main-2 --seat 1 --amount 1 --reason Why",
    "`replay`": "replay main-1",
    "`change list --last 10`": "change list --last 10",
    "`table list`": "table list",
    "`table history --last 10`": "table history main --last 10",
    "`rounds find --last 10`": "rounds find --last 10",
}
API = (
    "/rounds/main-1",
    "/changes?limit=10",
    "/changes?limit=10&status=approved",
    "/tables",
    "/tables/main/history?limit=10",
    "/rounds?limit=10&order=newest",
)
CONSOLE = ("/", "/changes", "/changes/A1", "/tables/main", "/rounds", "/rounds/main-1")


def log_with(adjustments: int) -> tuple[Path, str]:
    """Returns a manager's token too."""
    path, rules = scratch() / f"history-{adjustments}.db", load("caribbean-stud").rules
    changes = max(FEW, adjustments // 10)
    create_log(path, admin="admin", password=lambda _: PASSWORD)
    with Floor(path) as floor:
        office, stakes = floor.office, (Stake("p1", rules.ante.min),)
        floor.staff.add("admin", "manager", "manager", PASSWORD)

        def change_and_play(number: int) -> None:
            made = office.propose(TESTER, replace(rules, name=f"rules-{number}"), (), ["main"], "Why")
            office.approve("manager", made.proposal.change)
            first, rounds = floor.state.rounds.get("main", 0) + 1, ROUNDS // changes
            autoplay.play(floor, TESTER, "main", stakes, rounds)
            for round in range(first, first + rounds, ROUNDS // adjustments):
                made = office.adjust(TESTER, f"main-{round}", 1, "1", "Why")
                office.approve("manager", made.proposal.change)

        for number in range(changes):
            floor.journal.transact(partial(change_and_play, number))
        return path, floor.staff.create_token("admin", "manager")[1]


def least_cpu(*lines: list[str], repeats: int = 5) -> list[float]:
    def spent() -> float:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return used.ru_utime + used.ru_stime

    least = [float("inf")] * len(lines)
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    for _ in range(repeats):
        for index, line in enumerate(lines):
            began = spent()
            subprocess.run(line, check=True, capture_output=True, env=env)
            least[index] = min(least[index], spent() - began)
    return least


class Client:
    def __init__(self, port: int, token: str) -> None:
        self.connection, self.token = HTTPConnection("127.0.0.1", port), token
        form = urlencode({"user": "manager", "password": PASSWORD})
        self.connection.request("POST", "/login", form, {"content-type": "application/x-www-form-urlencoded"})
        reply = self.connection.getresponse()
        reply.read()
        self.cookie = "; ".join(it.partition(";")[0] for it in reply.headers.get_all("set-cookie", ()))
        self.rounds = count(3)

    def ask(self, path: str, body: object = None) -> bytes:
        headers = {"cookie": self.cookie, "accept": "text/html"}
        if path.startswith("/api/"):
            headers = {"authorization": f"Bearer {self.token}", "content-type": "application/json"}
        self.connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
        reply = self.connection.getresponse()
        if (content := reply.read()) and reply.status != 200:
            raise RuntimeError(f"{path}: {reply.status} {content[:300]!r}")
        return content

    def adjust(self) -> None:
        asked = {"seat": 1, "amount": "1.00", "reason": "Why"}
        self.ask(f"/api/v1/rounds/main-{next(self.rounds)}/adjustments", asked)

    def propose(self) -> None:
        asked = {"rules": {"shipped": "oasis"}, "tables": [f"t{next(self.rounds)}"], "reason": "Why"}
        self.ask("/api/v1/changes", asked)

    def close(self) -> None:
        self.connection.close()


def figure(work: str, few: float, many: float) -> Figure:
    detail = f"{many * 1000:.1f} ms against {few * 1000:.1f} ms"
    return Figure(work, f"The same at {FEW} of each", many / few, "lower", must=2, detail=detail)


def measure(many: int = MANY) -> Iterator[Figure]:
    logs = [log_with(FEW), log_with(many)]
    with ExitStack() as held:
        clients = []
        for path, token in logs:
            serve = command("serve", "--db", path, "--port", 0, "--json")
            port = held.enter_context(running([*serve], path.with_suffix(".errors")))
            clients.append(held.enter_context(closing(Client(port, token))))

        def timed(work: str, ask: Callable[[Client], object]) -> Figure:
            return figure(work, *fastest(*(partial(ask, client) for client in clients), repeats=25))

        for path in API:
            yield timed(f"`GET {path}`", partial(Client.ask, path=f"/api/v1{path}"))
        for path in CONSOLE:
            yield timed(f"The console's `{path}`", partial(Client.ask, path=path))
        yield timed("An adjustment, by the API", Client.adjust)
        yield timed("A rule change, by the API", Client.propose)
    for work, line in COMMANDS.items():
        yield figure(work, *least_cpu(*(command(*line.split(), "--db", path) for path, _ in logs)))


if __name__ == "__main__":
    show(measure(*map(int, sys.argv[1:2])))
