"""The drivers fork, so each runs in a process of its own."""

import subprocess
import sys

import pytest

from support import crashes


def python(*arguments):
    return subprocess.run([sys.executable, "-P", *arguments], capture_output=True, text=True, check=False)


@pytest.mark.parametrize("fault", ["kill", "limit"])
def test_nothing_acknowledged_is_lost_and_nothing_is_paid_twice(fault):
    done = python(crashes.__file__, fault, "15")
    assert done.returncode == 0, done.stderr
    assert int(done.stdout.split()[2]) > 0


def test_a_writer_that_acknowledges_before_it_commits_is_found():
    planted = (
        "import runpy; from housebook.floor.store import Store; commit = Store.commit\n"
        "Store.commit = lambda store, state: commit(store, state) if store.size < 8 else None\n"
        f"runpy.run_path({crashes.__file__!r})['main']('kill', 15)"
    )
    assert "AssertionError" in python("-c", planted).stderr
