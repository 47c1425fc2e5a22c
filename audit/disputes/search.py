"""Finding rounds from vague facts. Each entry is proved against the signed head, but none is replayed."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from msgspec import Struct

from housebook.audit.controls.history import History
from housebook.audit.controls.payments import paid_at_once
from housebook.audit.controls.proposals import Adjustment, adjustments_among
from housebook.audit.disputes import round_starts, table_numbers
from housebook.audit.disputes.recorded_view import sound_standing
from housebook.audit.disputes.replay import replay_alone
from housebook.audit.disputes.round_starts import Start, proved_start
from housebook.audit.disputes.time_window import TimeWindow
from housebook.audit.log.encoding import loosely
from housebook.audit.log.entries import RoundEnded, RoundStarted, table_of
from housebook.audit.log.findings import Finding
from housebook.audit.log.periods import entries_of_period
from housebook.audit.log.reader import Log, Row
from housebook.audit.log.times import Period, later
from housebook.engine.errors import Damage, Refusal, message_of
from housebook.engine.hints import Hint, Hinted
from housebook.engine.ranking import Category
from housebook.engine.round import Outcome, SeatResult
from housebook.engine.rules import Rules, canonical_json

MAX_DAMAGED = 100  # rounds that a search passes over before it gives up

# A search for a player reads up to this many entries. Beyond that it uses the index of players, and says so.
READ_FOR_A_PLAYER_UP_TO = 100_000

_BY_HAND = b'"by_hand":{'
_SUGGESTED = 5  # references
_CURSOR = re.compile(r"([0-9]{1,16})\.([1-9])")


class Query(Struct, frozen=True, kw_only=True):
    """A seat matches if it meets every fact that is given."""

    player: str | None = None  # exactly as it was logged
    table: str | None = None
    number: str | None = None  # a table's own, for a round that it dealt by hand
    period: Period = Period()  # when the round started, or was dealt by hand
    window: TimeWindow | None = None  # likewise, by weekday and hour
    hand: Category | None = None  # after any exchange
    outcome: Outcome | Literal["open"] | None = None
    among: frozenset[str] | None = None  # the only tables that the asker may see
    by_index: bool = False  # find a player's rounds at once, however short the log, and forgo `is_proved`


class Match(Struct, gc=False):
    """One seat of one round, as it was recorded."""

    rules: Rules
    started: RoundStarted
    ended: RoundEnded | None
    seat: int
    settled: SeatResult | None
    adjustments: list[Adjustment]
    origin: str
    carried_over: bool = True  # False if a restore lost it, and the casino went on without it
    paid: int | None = None  # if it was dealt by hand: the net as the books have it

    @property
    def cursor(self) -> str:
        """Give this as `after` to go on from here. It stays good as the log grows."""
        return f"{self.started.seq}.{self.seat}"


def is_proved(log: Log, query: Query) -> bool:
    """Whether the search would notice a round that was hidden from it. What it does list is always proved."""
    if query.player is None:
        return True
    if query.by_index:
        return False
    history = History(log)
    ranges = round_starts.ranges_with_rounds(history, _span(history, query))
    return sum(map(len, ranges)) <= READ_FOR_A_PLAYER_UP_TO


def search(
    log: Log, query: Query, findings: list[Finding], after: str | None = None, *, newest_first: bool = False
) -> Iterator[Match]:
    """Matching seats, in the order in which their rounds started. Damaged rounds go into `findings`."""
    history = History(log)
    from_seq, from_seat = _read_cursor(after) if after is not None else (None, 0)
    may_start = _sieve(player=query.player, holding=_BY_HAND if query.number is not None else b"")
    for start in _starts(history, query, from_seq, newest_first):
        if isinstance(start, Finding):
            _note(findings, start)
        elif may_start(start.row.text) or start.round or not log.is_signed(start.row):
            try:
                yield from _matches(history, query, start, from_seat + 1 if start.row.seq == from_seq else 1)
            except Damage as damage:
                _note(findings, _left_out(log, start, damage))


def until_later(period: Period, seconds: int) -> Period:
    """A round that was dealt in the period may have been recorded after it."""
    return (
        Period(period.start, later(period.end, seconds))
        if period.end and seconds and period.end < "8"
        else period
    )


def _span(history: History, query: Query) -> range:
    may_be_late = query.period.end and (query.table is None or query.table in history.state.hand_tables)
    return entries_of_period(
        history.log, until_later(query.period, history.state.latest_by if may_be_late else 0)
    )


def _starts(history: History, query: Query, from_seq: int | None, newest: bool) -> Iterator[Start | Finding]:
    log, span = history.log, _span(history, query)
    if from_seq is not None and newest:
        span = range(span.start, min(span.stop, from_seq + 1))
    elif from_seq is not None:
        span = range(max(span.start, from_seq), span.stop)
    if query.player is not None and not is_proved(log, query):
        return round_starts.by_player(log, query.player, span, newest)
    if query.table is not None:
        return round_starts.by_number(history, query.table, span, newest)
    return round_starts.by_reading(log, round_starts.ranges_with_rounds(history, span), newest)


def _matches(history: History, query: Query, start: Start, first_seat: int) -> Iterator[Match]:
    log = history.log
    started = proved_start(log, start)
    seats = [
        seat
        for seat, stake in enumerate(started.seats, 1)
        if seat >= first_seat and query.player in (None, stake.player)
    ]
    if (
        not seats
        or not query.period.holds(started.dealt_at)
        or query.table not in (None, table_of(started.round))
        or (query.among is not None and table_of(started.round) not in query.among)
    ):
        return
    if query.number is not None:
        number = started.by_hand.number if started.by_hand else None
        if number is None or not table_numbers.fits(query.number, number):
            return
    if query.window and not query.window.holds(log.calendar, started.dealt_at):
        return
    last = _end_of(log, started.round)
    has_sequels = started.by_hand and started.round in history.index.sequels
    if last is None:
        history.require_open(started.round)
    elif (query.hand or query.outcome) and not has_sequels:
        is_its_own = _sieve(round=started.round)(last.text) and b'"result":' in last.text
        may_match = _sieve(category=query.hand, outcome=query.outcome)(last.text)
        if is_its_own and not may_match and log.is_signed(last):
            return
    ended = last and _proved_end(log, started, last)
    paid = paid_at_once(ended) if ended and started.by_hand else None
    if has_sequels:
        replayed = replay_alone(history, started.round)
        ended, paid = replayed.ended, sound_standing(replayed).paid
    for seat in seats:
        settled = ended.result.seats[seat - 1] if ended else None
        category, outcome = (settled.hand.category, settled.outcome) if settled else (None, "open")
        if query.hand in (None, category) and query.outcome in (None, outcome):
            records = map(history.change, history.adjustment_ids(started.round, seat))
            adjustments = adjustments_among(records)
            rules, origin = log.rules(started.rules), log.verifier.name
            yield Match(
                rules,
                started,
                ended,
                seat,
                settled,
                adjustments,
                origin,
                paid=paid[seat - 1] if paid else None,
            )


def _end_of(log: Log, round_id: str) -> Row | None:
    return next(log.rows("subject = ? AND +kind IN ('round.settled', 'round.voided')", [round_id]), None)


def _proved_end(log: Log, started: RoundStarted, row: Row) -> RoundEnded:
    ended = log.proved(row)
    if isinstance(ended, RoundEnded) and (ended.round, len(ended.result.seats)) == (
        started.round,
        len(started.seats),
    ):
        return ended
    message = Hinted(f"The round at entry {started.seq} does not fit together. ", Hint.VERIFY)
    raise Damage("misplaced_entry", message)


def _left_out(log: Log, start: Start, damage: Damage) -> Finding:
    name = start.round or str(loosely(start.row.text).get("round", ""))[:60] or None
    last = _end_of(log, name) if name and log.is_signed(start.row) else None
    return Finding(damage.code, (last or start.row).seq, name, message_of(damage))


def _note(findings: list[Finding], finding: Finding) -> None:
    if len(findings) >= MAX_DAMAGED:
        raise Damage(finding.code, finding.message)
    findings.append(finding)


def has_played(log: Log, player: str) -> bool:
    """A no is proved as far as a search for the player alone would be."""
    return any(True for _ in search(log, Query(player=player), []))


def similar_players(logs: Iterable[Log], player: str) -> list[str]:
    """A few references that hold this one in any letter case, the shortest first."""
    similar, wanted = set[str](), player.strip().casefold()
    for log in logs if wanted else ():
        # From one reference to the next, so that the cost does not grow with their rounds.
        name, following = "", "SELECT min(player) FROM players WHERE player > ?"
        while name := log.db.execute(following, [name]).fetchone()[0]:
            if wanted in str(name).casefold():
                similar.add(str(name))
    return sorted(similar, key=lambda name: (len(name), name))[:_SUGGESTED]


def _read_cursor(cursor: str) -> tuple[int, int]:
    match = _CURSOR.fullmatch(cursor)
    if not match:
        raise Refusal("bad_cursor", f"{cursor[:40]!r} is not a cursor. Use the one from the page before.")
    return int(match[1]), int(match[2])


def _sieve(holding: bytes = b"", **facts: str | None) -> Callable[[bytes], bool]:
    """An entry has one spelling, so most can be passed over without being decoded."""
    needed = [canonical_json({key: value})[1:-1] for key, value in facts.items() if value]
    needed += [holding] if holding else []
    return lambda text: all(map(text.__contains__, needed))
