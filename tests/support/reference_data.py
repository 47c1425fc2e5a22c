"""Whole sets of vectors that belong to others, and so stay outside the repository.

A few of each are written into tests/engine/test_published_vectors.py, which never skips.
"""

import json
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"
FOLDER = SHARED / "data"


def path(name):
    """Only a clone with nothing beside it skips. Where ../shared is laid, a missing file is a failure."""
    if not SHARED.exists():
        pytest.skip("there is no ../shared beside this clone, so only the vectors in the tests were checked")
    if not (FOLDER / name).exists():
        pytest.fail(f"the reference file ../shared/data/{name} is missing")
    return FOLDER / name


def load(name):
    return json.loads(path(name).read_text(encoding="utf-8"))
