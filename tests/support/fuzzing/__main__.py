"""Fuzz the product's own readers with atheris.

    pip install '.[fuzzing]'
    cd tests && python -m support.fuzzing [TARGET...] [--seconds 60] [--seed 1] [--keep FOLDER]

A target may refuse its input, or make findings. Anything else that it raises is a fault, and the input is
kept: `--again FILE` runs it once more.
Seeds are the product's own output, and most mutations keep to the structure, to get past the parser.
"""

import argparse
import gc
import logging
import os
import re
import sys
import tempfile
import traceback
from hashlib import sha256
from pathlib import Path
from types import FunctionType

from support.fuzzing.base import scratch
from support.fuzzing.mutations import Mutator, reshaped
from support.fuzzing.targets import TARGETS


def cpu_seconds():
    """With those of the processes that read workbooks."""
    return sum(os.times()[:4])


def fuzz(name, seconds, seed, keep):
    """Goes on past a fault, keeping one input for each place that raises. It ends the process."""
    import atheris

    target, mutator, corpus = TARGETS[name], Mutator(seed), Path(tempfile.mkdtemp(dir=scratch()))
    for number, data in enumerate(target.seeds()):
        (corpus / str(number)).write_bytes(data)
        target.run(data)
    for function in [each for each in gc.get_objects() if type(each) is FunctionType]:
        if str(function.__module__).startswith("housebook."):
            atheris.instrument_func(function)
    runs, found, end = 0, set(), cpu_seconds() + seconds

    def mutate(data, most, _):
        changed = reshaped(target, mutator, data) if mutator.random.random() < 0.8 else None
        return changed[:most] if changed else atheris.Mutate(data, most)

    def run(data):
        nonlocal runs
        runs += 1
        try:
            target.run(data)
        except Exception as error:
            told = traceback.format_exc()
            place = (type(error), *re.findall(r'\.py", line \d+, in \w+', told)[-2:])
            if place not in found:
                found.add(place)
                keep.mkdir(parents=True, exist_ok=True)
                (kept := keep / f"{name}-{sha256(data).hexdigest()[:8]}").write_bytes(data)
                print(f"{kept}: {told[-1500:]}".encode(errors="replace").decode(), flush=True)
        if cpu_seconds() > end:
            print(f"{name}: {runs:,} runs in {seconds} s of CPU, {len(found)} faults", flush=True)
            os._exit(bool(found))

    flags = [
        f"-seed={seed}",
        "-max_len=524288",
        "-len_control=0",
        "-verbosity=0",
        f"-artifact_prefix={keep}-",
    ]
    atheris.Setup([sys.argv[0], str(corpus), *flags], run, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, default=60, help="of CPU, for each target")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, default=Path(tempfile.gettempdir(), "housebook-faults"))
    parser.add_argument("--again", type=Path, metavar="FILE", help="run one kept input, and nothing else")
    options, statuses = parser.parse_args(), []
    if options.again:
        sys.exit(TARGETS[options.again.name.partition("-")[0]].run(options.again.read_bytes()))
    logging.disable()  # the product warns of many an input
    scratch()  # made here, so that it is removed here
    for name in options.targets or TARGETS:
        TARGETS[name].seeds()
        if not (child := os.fork()):  # libFuzzer runs once in a process
            try:
                fuzz(name, options.seconds, options.seed, options.keep)
            finally:  # a seed failed; an ordinary exit would remove the folder that later targets need
                traceback.print_exc()
                os._exit(1)
        statuses.append(os.waitpid(child, 0)[1])
    sys.exit(any(statuses))
