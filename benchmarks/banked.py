"""What a round of hold'em costs to verify and to keep, beside one of Caribbean stud."""

import time
from collections.abc import Iterator
from pathlib import Path

from figures import Figure, show
from logs import log_of

from housebook.audit.verification.verify import verify
from housebook.engine import ranking

ROUNDS = 50_000
GAMES = ("casino-holdem", "ultimate-texas-holdem")


def microseconds_an_entry(path: Path) -> float:
    """Processor time, with the ranking's caches as empty as they are when the command starts."""
    ranking.forget()
    began = time.process_time()
    verdict = verify(path)
    spent = time.process_time() - began
    if not verdict.ok:
        raise RuntimeError(f"the log was not verified: {verdict}")
    return 1e6 * spent / verdict.entries


def measure() -> Iterator[Figure]:
    logs = [log_of(ROUNDS), *(log_of(ROUNDS, game, "always-bet") for game in GAMES)]
    turns = [[microseconds_an_entry(path) for path in logs] for _ in range(5)]
    stud, *others = map(min, zip(*turns, strict=True))
    for game, path, ours in zip(GAMES, logs[1:], others, strict=True):
        detail = f"{ours:.1f} µs against {stud:.1f} µs, over {ROUNDS:,} single-seat rounds"
        yield Figure(
            f"`verify` of {game}, for each entry", "caribbean-stud", ours / stud, "lower", 1.3, 1, detail
        )
        size = path.stat().st_size / ROUNDS
        yield Figure(
            f"A round of {game} on disk", "3 KB", size / 3000, "lower", 1, None, f"{size:,.0f} bytes"
        )


if __name__ == "__main__":
    show(measure())
