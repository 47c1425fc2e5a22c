"""`housebook comply` beside `housebook verify`, and its memory as the log grows.

Each is the whole command in a new process, start-up included, with the analysis already in the cache.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator

from figures import Figure, show
from logs import log_of, scratch

ROUNDS = 100_000
FEWER_ROUNDS = 20_000

# The process reports its own peak. The system's count for a child starts from its parent's size.
_COMMAND = """
import pathlib, re
from housebook.cli.main import main
main(standalone_mode=False)
print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""


def _run(rounds: int, *args: str) -> tuple[float, float]:
    """Seconds, and the peak of memory in MiB."""
    command = [sys.executable, "-P", "-c", _COMMAND, *args, "--db", str(log_of(rounds)), "--json"]
    began = time.perf_counter()
    output = subprocess.check_output(command, env=os.environ | {"HOUSEBOOK_CACHE": str(scratch() / "cache")})
    seconds = time.perf_counter() - began
    if f'"rounds": {rounds},'.encode() not in output or b"could not run" in output:
        raise RuntimeError(f"{args[0]} did not check every round: {output[:500]!r}")
    return seconds, int(output.split()[-1]) / 1024


def measure() -> Iterator[Figure]:
    comply = ("comply", "--profile", "gli-19")
    _run(FEWER_ROUNDS, *comply)  # fills the cache
    _, small_peak = _run(FEWER_ROUNDS, *comply)
    turns = [(_run(ROUNDS, *comply), _run(ROUNDS, "verify")) for _ in range(2)]
    (seconds, peak), (floor, _) = map(min, zip(*turns, strict=True))
    yield Figure(
        f"`comply` on {ROUNDS:,} rounds",
        "`verify`",
        seconds / floor,
        "lower",
        must=2,
        detail=f"{seconds:.1f} s and {floor:.1f} s",
    )
    yield Figure(
        f"Peak memory of `comply` on {ROUNDS:,} rounds",
        f"on {FEWER_ROUNDS:,}",
        peak / small_peak,
        "lower",
        must=1.2,
        detail=f"{peak:.0f} MiB and {small_peak:.0f} MiB",
    )


if __name__ == "__main__":
    show(measure())
