"""Casinos of several logs."""

import shutil
from contextlib import contextmanager

from housebook.audit.log.reader import read
from housebook.floor.backup import verified_copy
from housebook.floor.rollover import rollover


def origin_of(path):
    return read(path, lambda log: log.created.origin)


@contextmanager
def out_of_sight(path):
    """As if the log had been taken to an archive that nobody has named."""
    hidden = path.rename(path.with_suffix(".away"))
    try:
        yield
    finally:
        hidden.rename(path)


def roll(casino, to, *, source=None):
    """Stop, roll over from the casino's log or from a backup of it, and go on in the new log."""
    casino.close()
    key_file = casino.path.with_suffix(".key")
    rollover(
        source or casino.path,
        to,
        key_file=key_file,
        new_key_file=to.with_suffix(".key"),
        sign_in=lambda *_: "admin",
        recover=None,
        clock=casino.clock,
    )
    casino.path = to
    casino.reopen()
    return to


def back_up(casino, to):
    to.parent.mkdir(exist_ok=True)
    verified_copy(casino.path, to)
    return to


def copied(folder, *paths):
    return [shutil.copyfile(path, folder / path.name) for path in paths]


def dbs(*paths):
    return [part for path in paths for part in ("--db", path)]
