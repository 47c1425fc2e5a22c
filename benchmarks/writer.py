"""What writing costs: automatic play, one durable decision, opening a log, disk, memory and start-up."""

import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path
from statistics import median
from uuid import uuid4

from figures import Figure, command, fastest, memory, run, show, sustained
from logs import log_of, scratch

import housebook
from housebook.audit.log import layout
from housebook.audit.log.entries import TESTER
from housebook.audit.log.merkle import Frontier, leaf_hash
from housebook.audit.log.reader import read
from housebook.engine.round import Stake
from housebook.floor import autoplay
from housebook.floor.create import create_log
from housebook.floor.floor import Floor
from housebook.rules.loader import load

PLAYED = 30_000
DECISIONS = 1500

_names = (scratch() / f"writer-{number}.db" for number in count())


def bare_table() -> sqlite3.Connection:
    db = sqlite3.connect(next(_names), isolation_level=None)
    db.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; "
        "CREATE TABLE entries (seq INTEGER PRIMARY KEY, entry TEXT)"
    )
    return db


def log_table() -> sqlite3.Connection:
    layout.create(db := layout.connect(next(_names).as_uri()), 1)
    db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
    return db.conn


def new_table() -> Path:
    create_log(path := next(_names))
    with Floor(path) as floor:
        floor.office.set_rules(TESTER, "main", load("caribbean-stud").rules, ())
    return path


def play() -> Path:
    with Floor(path := new_table()) as floor:
        autoplay.play(floor, TESTER, "main", (Stake("p1", 500),), PLAYED)
    return path


def insert_and_hash(rows: list[tuple], indexed: bool) -> None:
    """Ready-made rows, in commits as large as those of `play`: into a log's own table, or a bare one."""
    frontier = Frontier()
    with closing(log_table() if indexed else bare_table()) as db:
        for start in range(0, len(rows), 3000):
            batch = rows[start : start + 3000]
            frontier.extend([leaf_hash(row[1].encode()) for row in batch])
            db.execute("BEGIN IMMEDIATE")
            db.executemany(f"INSERT INTO entries VALUES ({', '.join('?' * len(batch[0]))})", batch)
            db.execute("COMMIT")


def decision_and_commit() -> tuple[float, float]:
    """Mean seconds, taking turns. Each decision has a request id and also settles its round."""
    ours = theirs = 0.0
    with housebook.open_log(new_table()) as dealer, closing(bare_table()) as db:
        for _ in range(DECISIONS):
            view = dealer.start_round("main", [{"player": "p1", "ante": "5"}], request_id=str(uuid4()))
            request_id, began = str(uuid4()), time.perf_counter()
            dealer.decide(view["round"], 1, "bet", request_id=request_id)
            between = time.perf_counter()
            db.execute("INSERT INTO entries (entry) VALUES (?)", ["x" * 300])
            ours, theirs = ours + between - began, theirs + time.perf_counter() - between
    return ours / DECISIONS, theirs / DECISIONS


def start_up(*commands: list[str]) -> list[float]:
    def once(arguments: list[str]) -> float:
        began = time.perf_counter()
        subprocess.run(arguments, check=True, capture_output=True)
        return time.perf_counter() - began

    return [median(times) for times in zip(*([*map(once, commands)] for _ in range(21)), strict=True)]


def measure() -> Iterator[Figure]:
    path = play()
    rows = read(path, lambda log: log.db.execute("SELECT * FROM entries").fetchall())
    texts = [row[:2] for row in rows]
    ours, *floors = sustained(
        play, lambda: insert_and_hash(rows, True), lambda: insert_and_hash(texts, False), seconds=3
    )
    for floor, against, must, aim in (
        (floors[0], "Inserting and hashing the same rows, with their columns and indexes", 8, 5),
        (floors[1], "The same with only the entries' text, in a table with no index", None, None),
    ):
        detail = f"{ours:.2f} s against {floor:.2f} s, for {PLAYED:,} rounds"
        yield Figure("Automatic `play`", against, ours / floor, "lower", must, aim, detail)

    size = path.stat().st_size / PLAYED
    yield Figure("Disk for a single-seat round", "1 KB", size / 1000, "lower", 2.5, 1.5, f"{size:,.0f} bytes")

    ours, floor = decision_and_commit()
    detail = f"{1 / ours:,.0f} against {1 / floor:,.0f} a second"
    yield Figure(
        "A durable decision", "The rate of a bare SQLite commit", floor / ours, "higher", 0.5, 0.7, detail
    )

    logs = log_of(10_000), log_of(100_000)
    small, large = fastest(*(lambda log=log: Floor(log).close() for log in logs), repeats=15)
    work, detail = "A writer opening 100,000 rounds", f"{large * 1000:.1f} ms against {small * 1000:.1f} ms"
    yield Figure(work, "Opening 10,000", large / small, "lower", 2, 1, detail)

    playing = ("play", "--rules", "caribbean-stud", "--rounds")
    yield memory("`play`", *(run(*playing, rounds, "--db", next(_names)) for rounds in (10_000, 100_000)))

    ours, floor = start_up(command("--help"), [sys.executable, "-c", "import click"])
    detail = f"{ours * 1000:.0f} ms against {floor * 1000:.0f} ms"
    yield Figure(
        "Start of `housebook --help`", "Python importing click", ours / floor, "lower", 2, 1.3, detail
    )


if __name__ == "__main__":
    show(measure())
