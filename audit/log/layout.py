"""The SQLite file around the entries: its schema, and the rows derived from each entry for look-up."""

import json
import sqlite3
from collections.abc import Sequence
from functools import cache, partial

from sqlite_utils import Database

from housebook import games
from housebook.audit.log import entries as kinds
from housebook.audit.log.encoding import MAX_ENTRY_BYTES
from housebook.audit.log.entries import KINDS, AnyEntry
from housebook.audit.log.layouts import layout_scripts
from housebook.engine.rules import Rules
from housebook.games.table import game_of

APPLICATION_ID = int.from_bytes(b"HsBk")
PAGE_BYTES = 4096

# The `tree` table holds the Merkle nodes from this level up. Lower ones come from a block's leaves.
BLOCK_LEVEL = 6

# SQLite uses a partial index only for a query that repeats its condition.
IS_EVENT = "kind <> 'round.started' AND kind <> 'round.decided' AND kind <> 'round.settled'"

# The rounds that have a table's own number.
_NUMBERED = """SELECT seq, subject FROM entries INDEXED BY rounds_by_number
    WHERE kind = 'round.started' AND instr(entry, ',"by_hand":{') AND json_valid(entry)
    AND rtrim(subject, '0123456789') = ? AND json_extract(entry, '$.by_hand.number') = ?
    ORDER BY seq LIMIT 1"""
_ANY_NUMBERED = """SELECT value FROM json_each(?2) WHERE EXISTS (
    SELECT 1 FROM entries INDEXED BY rounds_by_number
    WHERE kind = 'round.started' AND instr(entry, ',"by_hand":{') AND json_valid(entry)
    AND rtrim(subject, '0123456789') = ?1 AND json_extract(entry, '$.by_hand.number') = value)"""

Columns = tuple[str, str | None, str | None, str | None]  # kind, subject, time, request

_SUBJECT: dict[type, str] = {
    kind: field
    for field, some_kinds in {
        "round": (
            kinds.RoundStarted,
            kinds.RoundSettled,
            kinds.RoundVoided,
            kinds.AdjustmentProposed,
            kinds.RoundPaid,
            kinds.PrizeProposed,
            kinds.CorrectionProposed,
        ),
        "rules": (kinds.RulesStored, kinds.RulesSource),
        "change": (
            kinds.ChangeProposed,
            kinds.ChangeApproved,
            kinds.ChangeRejected,
            kinds.ChangeCancelled,
            kinds.ChangeApplied,
        ),
    }.items()
    for kind in some_kinds
}


def columns(entry: AnyEntry) -> Columns:
    """The look-up columns of an entry's row. The writer stores them, and the verifier checks them."""
    request = entry.request.id if entry.request else None
    if type(entry) is kinds.RoundDecided:
        return "round.decided", entry.round, None, request
    if field := _SUBJECT.get(type(entry)):
        subject = getattr(entry, field)
    elif isinstance(entry, (kinds.ShiftStarted, kinds.ShiftRevealed)):
        subject = shift_subject(entry.shift)
    else:
        subject = None
    return KINDS[type(entry)], subject, entry.time, request


def shift_subject(shift: int) -> str:
    return f"S{shift}"


def player_rows(entry: kinds.RoundStarted) -> list[tuple[int, str]]:
    if len(entry.seats) == 1:  # the usual case, spelled out for speed
        return [(entry.seq, entry.seats[0].player)]
    return sorted({(entry.seq, stake.player) for stake in entry.seats})


def first_with_number(connection: sqlite3.Connection, table: str, number: str) -> tuple[int, str] | None:
    """The seq and id of the round that was recorded under a table's own number. It needs layout 2."""
    found: tuple[int, str] | None = connection.execute(_NUMBERED, (f"{table}-", number)).fetchone()
    return found


def numbers_in_use(connection: sqlite3.Connection, table: str, numbers: Sequence[str]) -> list[str]:
    """Those for which `first_with_number` finds a round, in one query."""
    return [row[0] for row in connection.execute(_ANY_NUMBERED, (f"{table}-", json.dumps(numbers)))]


def connect(uri: str) -> Database:
    connection = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False, timeout=10)
    # A damaged column must come back as a wrong value, and not as an exception that hides its row.
    connection.text_factory = partial(str, encoding="utf-8", errors="surrogateescape")
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 8 * MAX_ENTRY_BYTES)
    return Database(connection, execute_plugins=False, recursive_triggers=False)


def create(db: Database, number: int) -> None:
    db.execute(f"PRAGMA page_size = {PAGE_BYTES}")
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {number}")
    db.executescript(f"BEGIN;\n{layout_scripts()[number]}\nCOMMIT;")


def layout_for(rules: Rules) -> int:
    """The oldest layout whose views hold their rounds whole. Layout 1 has no board, multiple or croupier."""
    return 2 if rules.by_hand or games.board_size(rules) or game_of(rules).raise_action else 1


def number_of(db: Database) -> int:
    """A log that was restored from a text dump has lost its `user_version`."""
    return max(1, int(db.execute("PRAGMA user_version").fetchone()[0]))


def upgrade_statements(before: int, after: int) -> list[str]:
    """A later layout may add tables, and add, change or drop anything else. So no stored row changes."""
    old, new = _expected_schema(before), _expected_schema(after)
    dropped = [name for name in reversed(old) if old[name] != new.get(name)]
    if any(name.startswith("table ") for name in dropped):
        raise ValueError(f"layout {after} changes a table of layout {before}")
    created = [sql for name, sql in new.items() if sql and sql != old.get(name)]
    return [*(f"DROP {name}" for name in dropped), *created, f"PRAGMA user_version = {after}"]


def schema(db: Database) -> dict[str, str]:
    """The statement behind each table, index, trigger and view. ANALYZE's statistics are harmless."""
    rows = db.execute(
        "SELECT type, name, sql FROM sqlite_master WHERE name NOT IN ('sqlite_stat1', 'sqlite_stat4')"
    )
    return {f"{kind} {name}": sql for kind, name, sql in rows}


@cache
def _expected_schema(number: int) -> dict[str, str]:
    db = connect("file::memory:")
    try:
        create(db, number)
        return schema(db)
    finally:
        db.close()


def schema_differences(db: Database, number: int | None = None) -> list[str]:
    """From the layout `number`, which is by default the one that the file names."""
    found, expected = schema(db), _expected_schema(number or number_of(db))
    return [
        f"the {name} is {'missing' if name not in found else 'altered' if name in expected else 'not ours'}"
        for name in sorted(found.keys() | expected.keys())
        if found.get(name, "") != expected.get(name, "")
    ]
