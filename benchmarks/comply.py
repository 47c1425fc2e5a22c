"""`housebook comply` beside `housebook verify`, and its memory as the log grows.

Each is the whole command in a new process, start-up included, with the analysis already in the cache.
"""

from collections.abc import Iterator

from figures import Figure, Run, memory, run, show
from logs import log_of, scratch

ROUNDS = 100_000


def checked(rounds: int, *arguments: str) -> Run:
    done = run(*arguments, "--db", log_of(rounds), "--json", cache=scratch() / "cache")
    if f'"rounds": {rounds},'.encode() not in done.output or b"could not run" in done.output:
        raise RuntimeError(f"{arguments[0]} did not check every round: {done.output[:500]!r}")
    return done


def measure() -> Iterator[Figure]:
    comply = ("comply", "--profile", "gli-19")
    checked(ROUNDS // 10, *comply)  # fills the cache
    turns = [(checked(ROUNDS, *comply), checked(ROUNDS, "verify")) for _ in range(2)]
    ours, floor = map(min, zip(*turns, strict=True))
    detail = f"{ours.seconds:.1f} s against {floor.seconds:.1f} s"
    yield Figure(
        f"`comply` on {ROUNDS:,} rounds", "`verify`", ours.seconds / floor.seconds, "lower", 2, None, detail
    )
    yield memory("`comply`", checked(ROUNDS // 10, *comply), ours)


if __name__ == "__main__":
    show(measure())
