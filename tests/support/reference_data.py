"""Reference data that belongs to others, and so stays outside the repository."""

import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "data"


def path(name):
    if not (FOLDER / name).exists():
        pytest.skip(f"the reference file ../shared/data/{name} is not here")
    return FOLDER / name


def load(name):
    return json.loads(path(name).read_text(encoding="utf-8"))
