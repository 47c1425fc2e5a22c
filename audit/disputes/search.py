"""Finding rounds from vague facts. Each entry is proved against the signed head, but none is replayed."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, Literal

from msgspec import Struct

from housebook.audit.controls.history import History
from housebook.audit.disputes.owed import Adjustment
from housebook.audit.disputes.replay import require_latest
from housebook.audit.disputes.time_window import TimeWindow
from housebook.audit.log.entries import (
    AdjustmentProposed,
    RoundEnded,
    RoundSettled,
    RoundStarted,
    RoundVoided,
    table_of,
)
from housebook.audit.log.findings import Finding
from housebook.audit.log.reader import Log, Row
from housebook.audit.log.times import Period
from housebook.engine.errors import Damage, Refusal, message_of
from housebook.engine.hints import Hint, Hinted
from housebook.engine.ranking import Category
from housebook.engine.round import Outcome, SeatResult
from housebook.engine.rules import Rules

MAX_DAMAGED = 100  # rounds that a search passes over before it gives up


_SUGGESTED = 5  # references
_QUIET_ENTRIES = 10_000
_OF_TABLE = """SELECT seq FROM entries INDEXED BY entries_by_subject
               WHERE subject BETWEEN :table || '-1' AND :table || '-:'"""
_CURSOR = re.compile(r"([0-9]{1,16})\.([1-9])")


class Query(Struct, frozen=True, kw_only=True):
    """A seat matches if it meets every fact that is given."""

    player: str | None = None  # exactly as it was logged
    table: str | None = None
    period: Period = Period()  # when the round started
    window: TimeWindow | None = None  # likewise, by weekday and hour
    hand: Category | None = None  # after any exchange
    outcome: Outcome | Literal["open"] | None = None


class Match(Struct, gc=False):
    """One seat of one round, as it was recorded."""

    rules: Rules
    started: RoundStarted
    ended: RoundEnded | None
    seat: int
    settled: SeatResult | None
    adjustments: list[Adjustment]

    @property
    def cursor(self) -> str:
        """Give this as `after` to go on from here. It stays good as the log grows."""
        return f"{self.started.seq}.{self.seat}"


class Page(Struct):
    matches: list[Match]
    next: str | None  # the cursor of the following page, if there is one
    findings: list[Finding]  # damaged rounds that were passed over, and might have matched


def page(log: Log, query: Query, limit: int, after: str | None = None, *, newest_first: bool = False) -> Page:
    findings: list[Finding] = []
    matches = list(islice(search(log, query, findings, after, newest_first=newest_first), limit + 1))
    return Page(matches[:limit], matches[limit - 1].cursor if len(matches) > limit else None, findings)


def search(
    log: Log, query: Query, findings: list[Finding], after: str | None = None, *, newest_first: bool = False
) -> Iterator[Match]:
    """Matching seats, in the order in which their rounds started. Damaged rounds go into `findings`."""
    history = History(log)
    if query.table is not None:
        history.of_table(query.table)  # a mistyped table is refused, and not just found empty
    adjustments: dict[tuple[str, int], list[Adjustment]] = defaultdict(list)
    for record in history.changes.values():
        if isinstance(made := record.proposal, AdjustmentProposed) and made.origin is None:
            adjustments[made.round, made.seat].append((made, record))
    from_seq, from_seat = _read_cursor(after) if after is not None else (None, 0)
    may_match = _sieve(query)
    for subject, first, last in _candidates(log, query, from_seq, newest_first):
        try:
            if last and not may_match(last.text) and log.is_signed(last):
                continue
            started, ended = _proved(log, first, last)
            rules = log.rules(started.rules)
        except Damage as damage:
            if len(findings) == MAX_DAMAGED:
                raise
            seq = last.seq if last and log.is_signed(first) else first.seq
            findings.append(Finding(damage.code, seq, str(subject), message_of(damage)))
            continue
        if not query.period.holds(started.time) or query.table not in (None, table_of(started.round)):
            continue
        if query.window and not query.window.holds(log.calendar, started.time):
            continue
        for seat in range(from_seat + 1 if started.seq == from_seq else 1, len(started.seats) + 1):
            settled = ended.result.seats[seat - 1] if ended else None
            if (
                query.player in (None, started.seats[seat - 1].player)
                and query.hand in (None, settled.hand.category if settled else None)
                and query.outcome in (None, settled.outcome if settled else "open")
            ):
                yield Match(rules, started, ended, seat, settled, adjustments.get((started.round, seat), []))


def has_played(log: Log, player: str) -> bool:
    return bool(log.db.execute("SELECT 1 FROM players WHERE player = ? LIMIT 1", [player]).fetchone())


def similar_players(log: Log, player: str) -> list[str]:
    """For a reference that never played: a few that hold it in any letter case, the shortest first."""
    similar, wanted, name = [], player.strip().casefold(), ""
    if not wanted or has_played(log, player):
        return []
    # From one reference to the next, so that the cost does not grow with their rounds.
    while name := log.db.execute("SELECT min(player) FROM players WHERE player > ?", [name]).fetchone()[0]:
        if wanted in str(name).casefold():
            similar.append(str(name))
    return sorted(similar, key=len)[:_SUGGESTED]


def _read_cursor(cursor: str) -> tuple[int, int]:
    match = _CURSOR.fullmatch(cursor)
    if not match:
        raise Refusal("bad_cursor", f"{cursor[:40]!r} is not a cursor. Use the one from the page before.")
    return int(match[1]), int(match[2])


def _sieve(query: Query) -> Callable[[bytes], bool]:
    """An entry has one spelling, so most settlements can be passed over without being decoded."""
    facts = {"category": query.hand, "outcome": query.outcome}
    needed = [f'"{key}":"{value}"'.encode() for key, value in facts.items() if value]
    return lambda text: all(map(text.__contains__, needed))


def _candidates(
    log: Log, query: Query, from_seq: int | None, newest_first: bool
) -> Iterator[tuple[Any, Row, Row | None]]:
    """Each round's id, start and end by the look-up columns, which `verify` checks."""
    low, high = 0, log.head.size
    if query.period != Period():
        # A clock can step back, so the period's entries need not be next to each other.
        span = (
            "SELECT min(seq), max(seq) FROM entries INDEXED BY entries_by_time WHERE time >= ? AND time < ?"
        )
        low, high = log.db.execute(span, query.period.bounds).fetchone()
        if low is None:
            return
    if from_seq is not None:
        low, high = (low, min(high, from_seq)) if newest_first else (max(low, from_seq), high)
    source, order, where = "entries AS started", "started.seq", ["+started.kind = 'round.started'"]
    if query.player is not None:
        source = "players INDEXED BY players_by_name CROSS JOIN entries AS started USING (seq)"
        order = "players.seq"
        where.append("players.player = :player")
    if query.table is not None:
        where.append("rtrim(started.subject, '0123456789') = :table || '-'")
        # A quiet table's rounds are best fetched by name. A busy one's come sooner by reading in order.
        crowded = f"{_OF_TABLE} LIMIT 1 OFFSET {_QUIET_ENTRIES}"
        if not log.db.execute(crowded, {"table": query.table}).fetchone():
            where.append(f"{order} IN ({_OF_TABLE})")
    rows = log.db.execute(
        f"""SELECT started.subject, started.seq, coalesce(CAST(started.entry AS BLOB), x''),
                   ended.seq, coalesce(CAST(ended.entry AS BLOB), x'')
            FROM {source} LEFT JOIN entries AS ended INDEXED BY entries_by_subject
              ON ended.subject = started.subject AND ended.kind IN ('round.settled', 'round.voided')
            WHERE {order} BETWEEN :low AND :high AND {" AND ".join(where)}
            ORDER BY {order} {"DESC" if newest_first else ""}""",
        {"low": low, "high": high, "player": query.player, "table": query.table},
    )
    for subject, seq, text, ended_seq, ended_text in rows:
        yield subject, Row(seq, text), None if ended_seq is None else Row(ended_seq, ended_text)


def _proved(log: Log, first: Row, last: Row | None) -> tuple[RoundStarted, RoundEnded | None]:
    started, ended = log.proved(first), log.proved(last) if last else None
    if isinstance(started, RoundStarted):
        if ended is None:
            require_latest(log, started)
            return started, None
        if (
            isinstance(ended, (RoundSettled, RoundVoided))
            and ended.round == started.round
            and len(ended.result.seats) == len(started.seats)
        ):
            return started, ended
    raise Damage(
        "misplaced_entry", Hinted(f"The round at entry {first.seq} does not fit together. ", Hint.VERIFY)
    )
