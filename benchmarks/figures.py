"""What every benchmark reports: a ratio between our work and a peer or a floor, from one run."""

import os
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


def sustained(*jobs: Callable[[], object], seconds: float, turns: int = 4) -> list[float]:
    """Each job's mean time, for jobs of very different lengths. Each is repeated for `seconds` a turn.

    A machine's speed drifts, and the least time of a short job would catch a fast spell that no long one can.
    """
    spent, runs = [0.0] * len(jobs), [0] * len(jobs)
    for _ in range(turns):
        for index, job in enumerate(jobs):
            began = time.perf_counter()
            while (elapsed := time.perf_counter() - began) < seconds:
                job()
                runs[index] += 1
            spent[index] += elapsed
    return [total / count for total, count in zip(spent, runs, strict=True)]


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


class Run(NamedTuple):
    seconds: float
    megabytes: float  # at its peak
    output: bytes


# A small process starts the command, since a child's peak begins at its parent's size.
_METER = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.call(sys.argv[1:])
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status > 1)
"""


def run(*arguments: object, cache: Path | None = None) -> Run:
    """A whole command in a new process, start-up included."""
    env = os.environ | ({"HOUSEBOOK_CACHE": str(cache)} if cache else {})
    printed = subprocess.check_output([sys.executable, "-I", "-c", _METER, *command(*arguments)], env=env)
    output, seconds, peak = printed.rsplit(None, 2)
    return Run(float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6, output)


def memory(work: str, small: Run, large: Run) -> Figure:
    detail = f"{large.megabytes:.0f} MB against {small.megabytes:.0f} MB"
    work = f"Memory of {work} at ten times the rounds"
    return Figure(work, "The smaller run", large.megabytes / small.megabytes, "lower", 1.2, 1, detail)
