"""Logs to measure on. Each is played once, and kept for the rest of the run."""

import atexit
import shutil
import tempfile
from functools import cache
from itertools import count
from pathlib import Path

from housebook.audit.log.entries import TESTER
from housebook.audit.log.times import milliseconds
from housebook.engine.round import Stake
from housebook.floor import autoplay
from housebook.floor.create import create_log
from housebook.floor.floor import Floor
from housebook.rules.loader import load

FIRST_DAY = "2026-01-01"
ROUNDS_A_DAY = 2000


@cache
def scratch() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="housebook-benchmarks-"))
    atexit.register(shutil.rmtree, folder)
    return folder


@cache
def log_of(rounds: int, variant: str = "caribbean-stud", strategy: str = "basic") -> Path:
    """Single-seat rounds at the table `main`, by the player `p1`, over many days."""
    path, rules = scratch() / f"{variant}-{strategy}-{rounds}.db", load(variant).rules
    ticks = count(milliseconds(f"{FIRST_DAY}T00:00:00.000Z"), 86_400_000 // ROUNDS_A_DAY)
    create_log(path, clock=ticks.__next__)
    with Floor(path, clock=ticks.__next__) as floor:
        floor.office.set_rules(TESTER, "main", rules, ())
        autoplay.play(floor, TESTER, "main", (Stake("p1", rules.ante.min),), rounds, strategy)
    return path
