"""The state at a log's signed head, for readers: what their answers, and any "there is none", rest on."""

import re
from collections import OrderedDict
from contextlib import suppress

from msgspec.structs import replace
from sqlite_utils import Database

from housebook.audit.controls import apply, snapshots
from housebook.audit.controls.office_index import OFFICE_KINDS, OfficeIndex
from housebook.audit.controls.snapshots import Snapshot
from housebook.audit.controls.state import State, ignore
from housebook.audit.log import merkle
from housebook.audit.log.entries import KINDS, AnyEntry
from housebook.audit.log.notes import Head
from housebook.audit.log.reader import Log
from housebook.engine.errors import Damage, Refusal
from housebook.engine.hints import Hint, Hinted

READ_WHOLE_UP_TO = 20_000  # entries, in a log that has no index yet

# The state that this process last reached in each of a few logs. It is used only if, with the entries after
# it, it leads to the signed root, so it can be of another copy or out of date and still never mislead.
remembered: OrderedDict[str, Snapshot] = OrderedDict()
_LOGS_REMEMBERED = 4

_OF_THE_OFFICE = re.compile(f'"kind":"(?:{"|".join(re.escape(KINDS[it]) for it in OFFICE_KINDS)})"'.encode())


def signed_state(log: Log) -> State:
    """Other threads may hold the same object, so do not change it. Judging the controls is for `verify`."""
    key, reached = str(log.verifier), None
    if (known := remembered.get(key)) and 0 <= log.head.size - known.size <= snapshots.EVERY:
        with suppress(Damage):
            start = known if known.size == log.head.size else replace(known, state=known.state.copy())
            reached = snapshots.advance(log, start, ignore)
    remembered[key] = reached = reached or snapshots.advance(log, snapshots.latest(log), ignore)
    if len(remembered) > _LOGS_REMEMBERED:
        remembered.popitem(last=False)
    return reached.state


def index_of(log: Log, state: State) -> OfficeIndex:
    """`state` is that at the head. If it came from a snapshot of release 1.0, it gets its index now."""
    if state.index is None:
        state.index = _rebuilt(log, state)
    return state.index


def _rebuilt(log: Log, signed: State) -> OfficeIndex:
    """Proposals are numbered and the state says which wait, so none of their entries can hide from this."""
    entries = _all_office_entries(log) if log.head.size <= READ_WHOLE_UP_TO else None
    state = State()
    for entry in entries or log.events(*OFFICE_KINDS):
        apply(state, entry, ignore)
    if state.index is None or _office(state) != _office(signed):
        message = "An entry about rules, tables or adjustments is missing, or hidden from look-ups. "
        raise Damage("entry_missing", Hinted(message, Hint.VERIFY_TO_SEE_ALL))
    return replace(state.index, unproved_before=0 if entries else log.head.size)


def _office(state: State) -> tuple[object, ...]:
    made = state.changes_made, state.adjustments_made, state.complaints_made
    return state.tables, state.changes, state.complaints, made, state.successor_key


def _all_office_entries(log: Log) -> list[AnyEntry] | None:
    """By their own text, and no look-up column. None unless every entry is as it was signed."""
    leaves, found = [], []
    for row in log.rows("seq >= 0 AND seq < ?", [log.head.size]):
        leaves.append(merkle.leaf_hash(row.text))
        if _OF_THE_OFFICE.search(row.text):
            found.append(row)
    tree = merkle.Frontier()
    tree.extend(leaves)
    return list(map(log.decoded, found)) if tree.root() == log.head.root else None


def holds_what_was_reached(db: Database, stored: Snapshot, reached: Snapshot) -> bool:
    """For `verify`. Either may lack an index, in a log that release 1.0 has written to."""
    bare = [replace(it, state=replace(it.state, index=None)) for it in (stored, reached)]
    if bare[0] != bare[1] or stored.state.index is None:
        return bare[0] == bare[1]
    try:
        worked = index_of(Log(db, Head("", reached.size, reached.frontier.root())), reached.state)
    except Refusal:  # damage in the segments before, which is their finding
        return True
    return replace(worked, unproved_before=0) == replace(stored.state.index, unproved_before=0)
