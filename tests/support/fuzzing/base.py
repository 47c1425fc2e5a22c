"""What a target is, and the scratch folder that all of them work in."""

import secrets
import shutil
import tempfile
from collections.abc import Callable
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple
from unittest.mock import patch

from argon2 import PasswordHasher

from housebook.engine.errors import Refusal
from housebook.floor import credentials
from housebook.floor.keys import Keys
from support.fuzzing.mutations import Mutator

KEYS = Keys("keys/1", "housebook/fuzzing", "11" * 32, "22" * 32)  # fixed, so that a kept input runs again


class Target(NamedTuple):
    check: Callable[[bytes], None]
    seeds: Callable[[], list[bytes]]
    reshape: Callable[[Mutator, bytes], bytes]

    def run(self, data):
        with suppress(Refusal):
            self.check(data)


def grouped(**readers):
    """Several targets as one. An input's first line names its reader."""

    def check(data):
        name, _, rest = data.partition(b"\n")
        if reader := readers.get(name.decode(errors="replace")):
            reader.check(rest)

    def seeds():
        return [f"{name}\n".encode() + seed for name, reader in readers.items() for seed in reader.seeds()]

    def reshape(mutator, data):
        name, _, rest = data.partition(b"\n")
        return name + b"\n" + readers[name.decode()].reshape(mutator, rest)

    return Target(check, seeds, reshape)


def sure(work, *args):
    """A step that has no reason to refuse."""
    try:
        return work(*args)
    except Refusal as refusal:
        raise AssertionError(f"{getattr(work, '__name__', work)} refused: {refusal}") from None


@cache
def _scratch():
    return tempfile.TemporaryDirectory(prefix="housebook-fuzzing-")


def scratch():
    return Path(_scratch().name).resolve()


def saved(name, content):
    (scratch() / name).write_bytes(content)
    return scratch() / name


def fresh(name, copy_of=None):
    """A folder that holds nothing of an earlier run."""
    shutil.rmtree(folder := scratch() / name, ignore_errors=True)
    shutil.copytree(copy_of, folder) if copy_of else folder.mkdir()
    return folder


@contextmanager
def repeatable(seed):
    """Logs that are made in here get the same keys and cards each time, and cheap password hashes."""
    with (
        patch.object(secrets, "token_bytes", Random(seed).randbytes),
        patch.object(credentials, "_HASHER", PasswordHasher(time_cost=1, memory_cost=8, parallelism=1)),
    ):
        yield


def text_of(data):
    return data.decode(errors="surrogateescape")


def finished(coroutine):
    """The result of one that never waits."""
    try:
        coroutine.send(None)
    except StopIteration as stop:
        return stop.value
    raise AssertionError("it waited")
