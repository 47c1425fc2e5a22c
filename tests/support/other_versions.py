"""Housebook as a release had it, and as a later one might, each run in a process of its own."""

import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from support import source

RELEASE_1_0 = "35d651b"
_MAIN = "from housebook.cli.main import main; main()"


class Version:
    def __init__(self, site):
        self.site = site

    def python(self, *arguments, cwd=None):
        env = os.environ | {"PYTHONPATH": str(self.site)}
        command = [sys.executable, "-P", *map(str, arguments)]
        return subprocess.run(command, env=env, cwd=cwd, capture_output=True, text=True, check=False)

    def run(self, *arguments, cwd=None):
        """The exit status, and the first line of JSON."""
        done = self.python("-c", _MAIN, *arguments, "--json", cwd=cwd)
        return done.returncode, json.loads((done.stdout or done.stderr).splitlines()[0])

    def must(self, *arguments, cwd=None):
        status, reply = self.run(*arguments, cwd=cwd)
        assert status == 0, reply
        return reply


def released(site, commit=RELEASE_1_0):
    """From git. A clone without that history skips, except in CI."""
    archive = subprocess.run(
        ["git", "archive", commit], cwd=Path(__file__).parents[2], capture_output=True, check=False
    )
    if archive.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this clone lacks the commit {commit}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(site / "tree", filter="data")
    (site / "tree" / "housebook").rename(site / "housebook")
    for package in (site / "tree").glob("*/__init__.py"):
        package.parent.rename(site / "housebook" / package.parent.name)
    version = Version(site)
    assert str(site) in version.python("-c", "import housebook.engine as e; print(e.__file__)").stdout
    return version


def later(site, *edits):
    """Today's source with edits, each a file, a text in it, and what takes that text's place."""
    source.copy_to(site)
    for name, old, new in edits:
        file = site / "housebook" / name
        text = file.read_text(encoding="utf-8") if old else ""
        assert old in text, (name, old)
        file.write_text(text.replace(old, new, 1), encoding="utf-8")
    return Version(site)
