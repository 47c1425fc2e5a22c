"""Game servers and the example wallet at work against `housebook serve`, which is killed under them."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path
from random import Random

import httpx

from housebook import games
from housebook.games.rounds import min_seats
from support.by_hand import JACKPOT, seat
from support.service import ServerProcess, eventually, ok

WALLET = Path(__file__).parents[2] / "examples" / "wallet.py"


class GameServer:
    """One table. It keeps a request until it has the answer, and sends it again after a kill."""

    def __init__(self, table, rules):
        self.table, self.rules, self.random = table, rules, Random(table)
        self.view = self.unanswered = None
        self.rounds = self.wanted = 0

    def step(self, client):
        self.unanswered = self.unanswered or self._next_request()
        view = ok(client.post(self.unanswered[0], json=self.unanswered[1]))
        self.view, self.unanswered = view if self._goes_on(view) else None, None
        self.rounds += self.view is None

    def _goes_on(self, view):
        return view["status"] == "open"

    def _next_request(self):
        random, view, body = self.random, self.view, {"request_id": str(uuid.uuid4())}
        if view is None:
            text, offers = self.rules.currency.text, games.side_bets(self.rules).items()
            seats = [
                {
                    "player": f"p{number}",
                    "ante": text(self.rules.ante.min),
                    "side_bets": {name: text(it.limits.min) for name, it in offers if random.random() < 0.5},
                }
                for number in random.sample(range(40), max(min_seats(self.rules), random.randint(1, 2)))
            ]
            return f"/tables/{self.table}/rounds", body | {"seats": seats}
        body |= {"seat": view["turn"], "action": random.choice(view["options"])}
        if body["action"] == "raise":
            body["multiple"] = random.choice(view["multiples"])
        elif body["action"] == "exchange":
            body["places"] = list(range(1, random.choice(view["exchange_sizes"]) + 1))
        return f"/rounds/{view['round']}/decisions", body


class HandDealtTable(GameServer):
    """Caribbean stud with physical cards. It records a round, and then says what one seat really got."""

    def _goes_on(self, view):
        return view["status"] == "settled" and view["seats"][0]["paid"] is None

    def _next_request(self):
        random, body = self.random, {"request_id": str(uuid.uuid4())}
        if self.view:
            paid = Decimal(self.view["seats"][0]["due"]) + random.choice([-2, 3])
            return f"/rounds/{self.view['round']}/paid", body | {"seats": [{"seat": 1, "paid": str(paid)}]}
        cards = random.sample([rank + suit for rank in "23456789TJQKA" for suit in "cdhs"], 15)
        seats = [
            seat(hand, [random.choice(["bet", "fold"])], f"p{random.randrange(40)}", side_bets=JACKPOT)
            for hand in (cards[:5], cards[5:10])
        ]
        body |= {"seats": seats, "dealer": cards[10:], "number": body["request_id"]}
        body |= {"misdeal": "exposed_card"} if random.random() < 0.15 else {}
        return f"/tables/{self.table}/recorded-rounds", body


class Wallet:
    def __init__(self, file, token):
        self.file, self.kills = file, 0
        self._env = os.environ | {"HOUSEBOOK_TOKEN": token, "no_proxy": "127.0.0.1"}

    def follow(self, url, random, stop):
        while not stop.is_set():
            command = [sys.executable, "-S", WALLET, url, self.file]
            with subprocess.Popen(command, env=self._env, stderr=subprocess.DEVNULL) as process:
                stop.wait(random.uniform(0.1, 1.5))
                assert process.poll() is None, "the wallet gave up"
                process.kill()
            self.kills += 1

    def catch_up(self, url):
        """Returns each player's balances."""
        command = [sys.executable, WALLET, url, self.file, "--once"]
        done = subprocess.run(command, env=self._env, capture_output=True, check=False)
        assert done.returncode == any(it["kind"] == "gap" for it in self.movements()), done.stderr
        return list(map(json.loads, done.stdout.splitlines()))

    def movements(self):
        with closing(sqlite3.connect(self.file)) as db:
            return [json.loads(text) for (text,) in db.execute("SELECT json FROM movements ORDER BY rowid")]


class BusyFloor:
    def __init__(self, path, tables, dealer_token, wallet, seed):
        self.path, self.tables, self.wallet = path, tables, wallet
        self._token, self._random, self._threads = dealer_token, Random(seed), []

    @contextmanager
    def until_killed(self):
        """Always by the same command line. Any refusal fails the test."""
        stop = threading.Event()
        with ServerProcess(self.path) as server, ThreadPoolExecutor(len(self.tables) + 1) as pool:
            self._threads = [
                pool.submit(self._play, table, server.client(self._token, "/api/v1"), stop)
                for table in self.tables
            ]
            self._threads.append(pool.submit(self.wallet.follow, server.url, self._random, stop))
            try:
                yield server
            finally:
                stop.set()  # first, so that nothing new is sent to a port that is no longer ours
                server.stop(signal.SIGKILL)
        for thread in self._threads:
            thread.result()

    def _play(self, table, client, stop):
        try:
            while not stop.is_set():
                if table.view or table.unanswered or table.rounds < table.wanted:
                    table.step(client)
                else:
                    stop.wait(0.2)
        except httpx.TransportError:
            if not stop.is_set():
                raise

    def play(self, rounds):
        """Until the tables have ended that many more each, on average. They are then still playing."""
        goal = sum(table.rounds + rounds for table in self.tables)
        for table in self.tables:
            table.wanted = table.rounds + rounds + 2

        def reached():
            for thread in self._threads:
                assert not thread.done(), thread.exception()
            return sum(table.rounds for table in self.tables) >= goal

        eventually(reached, 300)
