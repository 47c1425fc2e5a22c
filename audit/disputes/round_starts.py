"""Three ways to list the starts of rounds. The first two notice a round that was deleted or hidden."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from housebook.audit.controls.history import History
from housebook.audit.log.entries import RoundStarted
from housebook.audit.log.findings import Finding
from housebook.audit.log.layout import BLOCK_LEVEL
from housebook.audit.log.reader import Log, Row
from housebook.engine.errors import Damage
from housebook.engine.hints import Hint, Hinted

_BLOCK = 1 << BLOCK_LEVEL
_STARTED = b'"kind":"round.started"'  # an entry has one spelling


class Start(NamedTuple):
    """A row that is said to start a round, and is not yet proved."""

    row: Row
    round: str | None = None  # which one it must be, if that is known


def ranges_with_rounds(history: History, span: range) -> list[range]:
    """`span`, less the long runs of the office's entries."""
    edges = [span.start, *(edge for run in history.index.runs for edge in run), span.stop]
    ranges = (
        range(max(first, span.start), min(end, span.stop))
        for first, end in zip(edges[::2], edges[1::2], strict=True)
    )
    return [seqs for seqs in ranges if seqs]


def by_reading(log: Log, ranges: Sequence[range], newest_first: bool) -> Iterator[Start | Finding]:
    """Every entry is hashed, and no look-up column is used."""
    step = -1 if newest_first else 1
    for seqs in ranges[::step]:
        for first in range(seqs.start - seqs.start % _BLOCK, seqs.stop, _BLOCK)[::step]:
            block = range(max(first, seqs.start), min(first + _BLOCK, seqs.stop))
            rows = list(log.rows("seq >= ? AND seq < ?", [block.start, block.stop]))
            known = {row.seq for row in rows if _STARTED in row.text or log.is_signed(row)}
            if unknown := [seq for seq in block if seq not in known]:
                yield _not_proved(unknown[0], unknown[-1])
            yield from (Start(row) for row in rows[::step] if _STARTED in row.text)


def _not_proved(first: int, last: int) -> Finding:
    which = f"Entry {first} is" if first == last else f"Entries from {first} to {last} are"
    message = Hinted(f"{which} missing, or not as signed. ", Hint.VERIFY_TO_SEE_ALL)
    return Finding("not_signed", first, None, message)


def by_number(history: History, table: str, span: range, newest_first: bool) -> Iterator[Start | Finding]:
    """A table's rounds are numbered without a gap, and the signed state says how many there are."""
    log, numbers = history.log, history.round_numbers(table)

    def seq_of(number: int) -> int:
        found = _named(log, f"{table}-{number}")
        if isinstance(found, Finding):
            raise Damage(found.code, found.message)
        return proved_start(log, found).seq

    first = bisect_left(numbers, span.start, key=seq_of) if span.start else 0
    end = bisect_left(numbers, span.stop, key=seq_of) if span.stop < log.head.size else len(numbers)
    for number in numbers[first:end][:: -1 if newest_first else 1]:
        yield _named(log, f"{table}-{number}")


def _named(log: Log, round_id: str) -> Start | Finding:
    for row in log.rows("subject = ? AND +kind = 'round.started'", [round_id]):
        return Start(row, round_id)
    message = Hinted(f"The start of {round_id} is missing. ", Hint.VERIFY)
    return Finding("entry_missing", None, round_id, message)


def by_player(log: Log, player: str, span: range, newest_first: bool) -> Iterator[Start]:
    """By the index of players, of which only `verify` can say that it leaves none out."""
    rows = log.db.execute(
        f"""SELECT seq, coalesce(CAST(entry AS BLOB), x'')
            FROM players INDEXED BY players_by_name CROSS JOIN entries USING (seq)
            WHERE player = ? AND players.seq >= ? AND players.seq < ?
            ORDER BY players.seq {"DESC" if newest_first else ""}""",
        [player, span.start, span.stop],
    )
    return (Start(Row(*row)) for row in rows)


def proved_start(log: Log, start: Start) -> RoundStarted:
    entry = log.proved(start.row)
    if not isinstance(entry, RoundStarted) or start.round not in (None, entry.round):
        message = f"Entry {start.row.seq} does not start the round that it is filed under. "
        raise Damage("misplaced_entry", Hinted(message, Hint.VERIFY))
    return entry
