"""What every benchmark reports: a ratio between our work and a peer or a floor, from one run."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal, NamedTuple


class Figure(NamedTuple):
    work: str
    against: str
    ratio: float
    better: Literal["higher", "lower"]
    must: float | None
    aim: float | None = None
    detail: str = ""  # the two measurements behind the ratio

    @property
    def holds(self) -> bool:
        if self.must is None:
            return True
        return self.ratio >= self.must if self.better == "higher" else self.ratio <= self.must


def fastest(*jobs: Callable[[], object], repeats: int = 3) -> list[float]:
    """Each job's least time in seconds. They take turns, so that a slow spell touches them all."""
    times = [float("inf")] * len(jobs)
    for _ in range(repeats):
        for index, job in enumerate(jobs):
            began = time.perf_counter()
            job()
            times[index] = min(times[index], time.perf_counter() - began)
    return times


def show(figures: Iterable[Figure]) -> None:
    """As rows of a Markdown table, the form in which docs/performance.md keeps them."""
    print("| Work | Against | Ratio | Must | Aim | Measured |\n|---|---|---|---|---|---|")
    for figure in figures:
        sign = "≥" if figure.better == "higher" else "≤"
        must, aim = ("" if bound is None else f"{sign} {bound:g}" for bound in (figure.must, figure.aim))
        ratio = f"{figure.ratio:.2f}" + ("" if figure.holds else " (missed)")
        print(
            f"| {figure.work} | {figure.against} | {ratio} | {must} | {aim} | {figure.detail} |", flush=True
        )


def command(*arguments: object) -> list[str]:
    return [str(Path(sys.executable).with_name("housebook")), *map(str, arguments)]


def peak_megabytes(*arguments: object) -> float:
    """Of a whole command. A small process starts it, since a child's peak begins at its parent's size."""
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(subprocess.check_output([sys.executable, "-I", "-c", script, *command(*arguments)]))
    return peak / (2**20 if sys.platform == "darwin" else 2**10)
