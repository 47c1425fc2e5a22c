"""A page of the feed within one log."""

from typing import NamedTuple

from housebook.audit.feed.cursor import ALL, DIGEST_BYTES, Cursor, digest
from housebook.audit.feed.movements import Entries, Gap, Movement, Movements
from housebook.audit.log.times import milliseconds

ENTRIES_PER_PAGE = 5000  # so that a long run of entries that move no money costs no more than a full page


class Page(NamedTuple):
    items: list[Movement | Gap]
    cursor: Cursor
    more: bool  # whether entries that are already logged lie beyond the cursor


def cursor_at(entries: Entries, casino: bytes, seq: int, taken: int = ALL) -> Cursor:
    leaf, time = entries.leaf(seq)[:DIGEST_BYTES], entries.entry(seq).time
    return Cursor(casino, digest(entries.origin), seq, taken, leaf, milliseconds(time))


def holds(entries: Entries, cursor: Cursor) -> bool:
    """Whether this log has the very entry that the cursor stands at."""
    is_here = cursor.log == digest(entries.origin) and cursor.seq < entries.size
    return is_here and entries.leaf(cursor.seq).startswith(cursor.leaf)


def page_after(entries: Entries, cursor: Cursor, limit: int) -> Page:
    movements, items = Movements(entries), list[Movement | Gap]()
    seq, taken = cursor.seq, cursor.taken
    last = min(entries.size - 1, seq + ENTRIES_PER_PAGE)
    while len(items) < limit and (taken != ALL or seq < last):
        if taken == ALL:
            seq, taken = seq + 1, 0
        found, room = movements.of(seq)[taken:], limit - len(items)
        items += found[:room]
        taken = ALL if len(found) <= room else taken + room
    more = taken != ALL or seq < entries.size - 1
    return Page(items, cursor_at(entries, cursor.casino, seq, taken), more)
