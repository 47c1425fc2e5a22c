"""Status 1 is a finding and nothing else, and a service that did not start does not exit with 0."""

import os
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest
import uvicorn
from fastapi import FastAPI

from support.casino import played
from support.commands import run

HOUSEBOOK = [sys.executable, "-c", "from housebook.cli.main import main; main()"]


@pytest.mark.parametrize(
    "arguments", [("verify", "--db", "t.db"), ("--help",), ("verify", "--db", "none.db"), ("--no-such-flag",)]
)
def test_output_that_nobody_reads_is_not_a_finding(tmp_path, arguments):
    played(tmp_path / "t.db", rounds=1)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*HOUSEBOOK, *arguments], cwd=tmp_path, stdout=writer, stderr=writer, check=False)
    os.close(writer)
    assert done.returncode == 2


@pytest.mark.parametrize("uvicorn_exits", [True, False])
def test_a_service_that_cannot_start_says_so_and_closes_its_log(tmp_path, monkeypatch, uvicorn_exits):
    @asynccontextmanager
    async def failing(_):
        raise RuntimeError("no start")
        yield

    async def give_up(server, sockets):  # as its earlier versions do
        server.should_exit = True

    monkeypatch.setattr("housebook.server.serving.create_app", lambda _: FastAPI(lifespan=failing))
    if not uvicorn_exits:
        monkeypatch.setattr(uvicorn.Server, "startup", give_up)
    result = run("serve", "--db", played(tmp_path / "t.db", rounds=1), "--port", 0, status=2)
    assert "could not start" in result.stderr and "Listening" not in result.stdout
    assert not list(tmp_path.glob("t.db?*"))
