"""Altering a log: crudely with SQL, or as a forger who holds the real key and signs again."""

import json
import sqlite3
from contextlib import closing, contextmanager

from housebook.audit.controls.state import State
from housebook.audit.log.encoding import decode
from housebook.audit.log.entries import ShiftStarted
from housebook.audit.log.merkle import Frontier
from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify
from housebook.engine.errors import Refusal
from housebook.floor.keys import Keys
from housebook.floor.store import Store


@contextmanager
def unguarded(path):
    """A connection with the triggers out of the way. They are put back, so that the schema looks whole."""
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        triggers = db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").fetchall()
        for name, _ in triggers:
            db.execute(f"DROP TRIGGER {name}")
        yield db
        for _, sql in triggers:
            db.execute(sql)


def tamper(path, *statements):
    with unguarded(path) as db:
        for statement in statements:
            db.execute(statement)


def spelled(entry):
    return json.dumps(entry, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def documents(path):
    return read(path, lambda log: [json.loads(row.text) for row in log.rows("1")])


def sign_as(path, entries, keys):
    """Write a log of these entries (dicts or bytes), with sound look-up columns, tree and head."""
    path.write_bytes(b"")
    with closing(Store(path, keys.signer(), Frontier())) as store:
        store.db.execute("PRAGMA synchronous = OFF")
        entry = None
        for given in entries:
            text = given if isinstance(given, bytes) else spelled(given)
            try:
                entry = decode(text)
            except Refusal:
                entry = entry or ShiftStarted(seq=0, time="", by="", v=1, shift=0, commitment="")
            store.append(entry, text)
        store.commit(State())
        store.db.execute("DELETE FROM snapshots")
        store.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def keys_of(path):
    return Keys.load(path.with_suffix(".key"), read(path, lambda log: log.verifier))


@contextmanager
def forging(path, *, renumber=False):
    """Yields the entries as dicts. Once they are edited, the log is rewritten and signed with its own key.

    With `renumber`, each `seq` and `prev` is mended after entries were added or dropped.
    """
    keys, entries = keys_of(path), documents(path)
    yield entries
    if renumber:
        last = {}
        for seq, entry in enumerate(entries):
            entry["seq"] = seq
            if entry["kind"].startswith("round."):
                if "prev" in entry:
                    entry["prev"] = last.get(entry["round"], 0)
                last[entry["round"]] = seq
    sign_as(path, entries, keys)


def first(entries, kind, **fields):
    return next(e for e in entries if e["kind"] == kind and fields.items() <= e.items())


def codes(path, **anchors):
    """The codes of what `verify` finds."""
    return {finding.code for finding in verify(path, **anchors).findings}
