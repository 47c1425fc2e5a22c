"""The table of docs/reference/limits.md, and a process with caps in which to try its rows."""

import ast
import importlib
import io
import os
import re
import resource
import signal
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from support import source

ROOT = Path(__file__).parents[2]
_UNITS = {"KiB": 2**10, "MiB": 2**20}


class Row(NamedTuple):
    section: str
    what: str
    written: str
    figure: int
    constants: list[str]


class Trial(NamedTuple):
    """`attempt(n)` does something of size n. It returns None if that works, or else what the user is told."""

    attempt: Callable[[int], str | None]
    far: int = 100  # times the figure
    inside: int | None = None  # where another limit bites first
    lowered: int | None = None  # the figure for a quick run
    says: str = ""  # where the message names the limit otherwise than by its figure
    exact: bool = True  # whether one more is already too many


def rows(text):
    section = None
    for line in re.findall(r"^\| (.*)\|$", text, re.M)[1:]:
        what, written, _, code = (cell.strip() for cell in line.split("|"))
        if what.startswith("**"):
            section = what.strip("*")
        else:
            number, _, unit = written.partition(" ")
            figure = int(number.replace(",", "")) * _UNITS.get(unit, 1)
            yield Row(section, what, written, figure, re.findall("`(.+?)`", code))


def value_of(constant):
    module, name, key = re.fullmatch(r'([\w.]+)\.(\w+)(?:\["(.+)"\])?', constant).groups()
    value = getattr(importlib.import_module(f"housebook.{module}"), name)
    return value[key] if key else value[-1] if isinstance(value, range) else value


def constants_in_the_code():
    for module, tree in source.modules().items():
        assigned = [node for node in tree.body if isinstance(node, ast.Assign | ast.AnnAssign)]
        names = (
            ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target) for node in assigned
        )
        yield from (f"{module.partition('.')[2]}.{name}" for name in names if name.startswith("MAX_"))


@contextmanager
def _lowered(row, figure):
    """In the constant's own module, and in those that imported it."""
    name = row.constants[0].rpartition(".")[2]
    value = value_of(row.constants[0])
    with ExitStack() as undo:
        for module in [each for key, each in sys.modules.items() if key.startswith("housebook.")]:
            if vars(module).get(name) is value:
                undo.enter_context(patch.object(module, name, figure))
        yield row._replace(figure=figure, written=f"{figure >> 20} MiB" if figure >> 20 else str(figure))


def try_row(row, trial, *, lower=True):
    if lower and trial.lowered:
        with _lowered(row, trial.lowered) as low:
            try_row(low, trial, lower=False)
        return
    told = trial.attempt(trial.inside or row.figure)
    assert told is None, f"refused inside the limit: {told[:500]}"
    assert not trial.exact or trial.attempt(row.figure + 1), "one more is let through"
    told = trial.attempt(row.figure * trial.far)
    assert told, "far more is let through"
    figures = "|".join(map(re.escape, (row.written, str(row.figure), f"{row.figure:,}")))
    assert re.search(trial.says or rf"(?<![\d,])({figures})(?!,?\d)", told), f"no limit named: {told[:500]}"
    assert len(told) < 2000, f"the message is {len(told)} characters long"


def _cap(kind, most):
    resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))


def failures(jobs, folder, *, seconds, megabytes):
    """Run each named job in one forked process, with so much more CPU time and memory for each.

    CPU time, unlike the clock's, does not depend on what else the machine is doing.
    """
    notes = folder / "failures.txt"
    if not (child := os.fork()):
        try:
            _cap(resource.RLIMIT_CORE, 0)
            sys.stderr = io.StringIO()  # the service's own lines would bury a failure
            for number, (name, job) in enumerate(jobs.items()):
                (folder / "running.txt").write_text(name)
                (folder / str(number)).mkdir()
                os.chdir(folder / str(number))
                held = int(re.search(r"VmData:\s*(\d+)", Path("/proc/self/status").read_text())[1])
                _cap(resource.RLIMIT_DATA, (held << 10) + (megabytes << 20))
                _cap(resource.RLIMIT_CPU, int(time.process_time()) + 1 + seconds)
                try:
                    job()
                except Exception:
                    with notes.open("a") as file:
                        file.write(f"{name}: {traceback.format_exc(-3)[-1500:]}\0")
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    found = notes.read_text().split("\0")[:-1] if notes.exists() else []
    why = "out of CPU time" if status == -signal.SIGXCPU else f"ended with status {status}"
    return found + [f"{(folder / 'running.txt').read_text()}: {why}"] * bool(status)
