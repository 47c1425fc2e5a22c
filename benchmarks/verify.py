"""How fast `verify` is, in how much memory, and what that means for ten years of play.

The floor is the least that any verifier must do: SQLite reads each entry's bytes, and they are hashed
into the RFC 6962 root that the head signs. It parses nothing, and reads no other column.
"""

import random
import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from math import ceil
from pathlib import Path

from figures import Figure, command, fastest, memory, run, show, sustained
from logs import log_of
from pokerkit import Automation, FixedLimitTexasHoldem, HandHistory

from housebook.audit.log.merkle import Frontier, leaf_hash
from housebook.audit.log.reader import read
from housebook.audit.verification.file_checks import check_file
from housebook.audit.verification.verify import verify_logs
from housebook.audit.verification.workers import Processes, Workers

ROUNDS = 100_000
POKERKIT_HANDS = 300

# The estimate's assumptions, as docs/verification.md explains them.
TABLES, YEARS, ROUNDS_AN_HOUR = 500, 10, 60
NIGHT_HOURS = 12


def read_and_hash(path: Path) -> bytes:
    frontier = Frontier()
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as db:
        cursor = db.execute("SELECT CAST(entry AS BLOB) FROM entries ORDER BY seq")
        while rows := cursor.fetchmany(512):
            frontier.extend([leaf_hash(text) for (text,) in rows])
    return frontier.root()


def verify(path: Path, jobs: int) -> None:
    """Starting and stopping the processes is part of the time."""
    with closing(Processes(jobs) if jobs > 1 else Workers()) as workers:
        (verdict,) = verify_logs([path], workers=workers)
    if not verdict.ok or verdict.unrevealed_rounds:
        raise RuntimeError(f"the log was not verified in full: {verdict}")


def side_by_side(path: Path, count: int) -> None:
    verifying = command("verify", "--db", path)
    for process in [subprocess.Popen(verifying, stdout=subprocess.DEVNULL) for _ in range(count)]:
        process.wait()


def two_core_gain() -> float:
    """What this machine gives two commands that share nothing. Two threads of one core give far below 2."""
    path = log_of(ROUNDS // 10)
    alone, together = fastest(lambda: side_by_side(path, 1), lambda: side_by_side(path, 2))
    return 2 * alone / together


def pokerkit_histories() -> list[str]:
    """Heads-up fixed-limit hold'em, its game that is nearest in length: fold, or call to the showdown."""
    random.seed(1)
    game, histories = FixedLimitTexasHoldem(tuple(Automation), True, 0, (1, 2), 2, 4), []
    for _ in range(POKERKIT_HANDS):
        state = game(200, 2)
        if random.random() < 0.48:  # as often as the basic player folds
            state.fold()
        while state.status:
            state.check_or_call()
        history = HandHistory.from_game_state(game, state, finishing_stacks=list(state.stacks))
        histories.append(history.dumps())
    return histories


def pokerkit_replay(histories: list[str]) -> None:
    """From the text of each hand's history, as `verify` starts from the text of each entry."""
    for history in map(HandHistory.loads, histories):
        *_, state = history
        if list(state.stacks) != history.finishing_stacks:
            raise RuntimeError("PokerKit's replay did not give the recorded stacks")


@cache
def seconds() -> list[float]:
    path, histories = log_of(ROUNDS), pokerkit_histories()
    if read_and_hash(path) != read(path, lambda log: log.head.root):
        raise RuntimeError("the floor did not reach the signed root")
    times = sustained(
        lambda: read_and_hash(path),
        lambda: verify(path, 1),
        lambda: verify(path, 2),
        lambda: pokerkit_replay(histories),
        seconds=5,
        turns=5,
    )
    return times + fastest(lambda: read(path, lambda log: check_file(log.db)))


def measure() -> Iterator[Figure]:
    floor, one, two, pokerkit, _ = seconds()
    rate, theirs = ROUNDS / one, POKERKIT_HANDS / pokerkit
    detail = f"{one:.2f} s against {floor:.2f} s, for {ROUNDS:,} rounds"
    yield Figure("`verify`, one job", "Reading and hashing the same rows", one / floor, "lower", 9, 7, detail)
    ceiling = f"two separate commands gain {two_core_gain():.2f} on this machine"
    detail = f"{ROUNDS / two:,.0f} against {rate:,.0f} rounds a second; {ceiling}"
    yield Figure("`verify --jobs 2`", "The rate of one job", one / two, "higher", 1.6, 1.9, detail)
    against = "PokerKit replaying its own hands (another game: heads-up limit hold'em)"
    detail = f"{rate:,.0f} rounds against {theirs:,.0f} hands a second"
    yield Figure("`verify`, rounds a second", against, rate / theirs, "higher", 20, 40, detail)
    yield memory("`verify`", *(run("verify", "--db", log_of(rounds)) for rounds in (ROUNDS // 10, ROUNDS)))


def ten_years() -> str:
    _, one, two, _, file_check = seconds()
    rounds = TABLES * YEARS * 365.25 * 24 * ROUNDS_AN_HOUR
    hours, efficiency = rounds / (ROUNDS / one) / 3600, min(1, one / two / 2)
    cores = hours / efficiency / NIGHT_HOURS
    terabytes = rounds * log_of(ROUNDS).stat().st_size / ROUNDS / 1e12
    return (
        f"{YEARS} years of {TABLES} tables, at {ROUNDS_AN_HOUR} single-seat rounds an hour, are "
        f"{rounds / 1e9:.2f} billion rounds in {terabytes:.1f} TB. At {ROUNDS / one:,.0f} rounds a second "
        f"they take {hours:.0f} hours on one core. At the efficiency of two jobs ({efficiency:.0%}), "
        f"{ceil(cores)} cores would finish in {NIGHT_HOURS} hours, reading "
        f"{terabytes * 1e6 / NIGHT_HOURS / 3600:.0f} MB a second for the entries and as much again for the "
        f"file checks. Those are {file_check / one:.0%} of the work, and take one core for each log."
    )


if __name__ == "__main__":
    show(measure())
    print(f"\n{ten_years()}")
