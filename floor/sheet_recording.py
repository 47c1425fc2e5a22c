"""Recording a spreadsheet's rounds, a batch at a time. The table's own numbers say which are in the log."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct

from housebook.audit.controls.authority import RECORDERS, check_role
from housebook.audit.controls.recorded import table_when_dealt
from housebook.audit.controls.state import refuse
from housebook.audit.log.entries import AnyRules, PrizeProposed, Time
from housebook.audit.log.times import milliseconds
from housebook.engine.errors import Refusal
from housebook.floor.dealing import apply_due_changes
from housebook.floor.floor import Floor
from housebook.floor.recorded_rounds import RecordedRound
from housebook.floor.recording import IRREGULAR_ADVICE, Recording
from housebook.floor.round_differences import LoggedRound, differences, logged_round

BATCH_ROUNDS = 50  # in one commit, for which the other tables wait

_SAME_ROUND_MS = 6 * 3_600_000  # further apart, one number is that of two days' rounds


class RecordOptions(Struct, frozen=True):
    table: str
    sheet_table: str | None = None  # the sheet's own name for it
    daily_numbers: bool = False  # the table's numbers start again each gaming day
    skip_differing: bool = False
    dry_run: bool = False


class RulesSince(NamedTuple):
    since: str
    rules: AnyRules


class SheetRound(Struct, frozen=True, gc=False, array_like=True):
    round: RecordedRound
    other_numbers: tuple[str, ...]  # under which it may have been recorded
    sheet: str | None
    rows: tuple[int, ...]  # by seat
    is_mispaid: bool = False


class Obstacle(Struct, frozen=True):
    code: str
    message: str
    sheet: str | None
    row: int
    number: str


class Outcome(Struct):
    """Counts are of rounds."""

    new: int = 0  # recorded, or fit to be
    already: int = 0
    differing: int = 0
    first: str | None = None  # of those recorded
    last: str | None = None
    prizes: list[tuple[str, str]] = []  # each proposal, and its round
    obstacles: list[Obstacle] = []

    def add(self, later: "Outcome") -> None:
        self.new += later.new
        self.already += later.already
        self.differing += later.differing
        self.first, self.last = self.first or later.first, later.last or self.last
        self.prizes += later.prizes
        self.obstacles += later.obstacles


_decode = msgspec.json.Decoder(list[SheetRound]).decode


def rules_of_table(floor: Floor, by: str, table: str) -> list[RulesSince]:
    """Those under which a round can still be recorded, oldest first."""
    journal = floor.journal

    def work() -> list[RulesSince]:
        state = journal.state
        check_role(state, by, RECORDERS, refuse, table)
        apply_due_changes(journal)
        if not (periods := state.hand_tables.get(table)):
            table_when_dealt(state, table, journal.now, journal.now)  # which says why not
        return [RulesSince(it.since, state.rules[it.table.tenure.rules]) for it in periods or ()]

    return journal.transact(work)


def take_batch(floor: Floor, by: str, table: str, batch: msgspec.Raw, *, write: bool) -> Outcome:
    """In one commit. Without `write` it only says what would happen."""
    journal, recording = floor.journal, floor.recording
    try:
        rounds = _decode(batch)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Refusal("invalid_request", f"The rounds cannot be read: {error}.") from None
    if len(rounds) > BATCH_ROUNDS or not all(
        it.round.number and 0 < len(it.rows) == len(it.round.seats) and len(it.other_numbers) < 4
        for it in rounds
    ):
        raise Refusal("invalid_request", f"A batch has up to {BATCH_ROUNDS} rounds, with numbers and rows.")
    if not all(_is_stamp(it.round.dealt_at) for it in rounds if it.round.dealt_at is not None):
        raise Refusal("invalid_request", "A batch gives each time like 2026-03-01T22:05:09.120Z.")

    def work() -> Outcome:
        check_role(journal.state, by, RECORDERS, refuse, table)
        outcome = Outcome()
        new = list(_not_in_the_log(floor, table, rounds, outcome))
        if not write:
            for one in new:
                try:
                    _rehearse(recording, table, one)
                    outcome.new += 1
                except Refusal as refusal:
                    outcome.obstacles.append(_refused(one, refusal))
            return outcome
        proposed = journal.state.adjustments_made
        for one, made in zip(new, recording.record_many(by, table, [it.round for it in new]), strict=True):
            if isinstance(made, Refusal):
                outcome.obstacles.append(_refused(one, made))
            else:
                outcome.new, outcome.first, outcome.last = outcome.new + 1, outcome.first or made, made
        for number in range(proposed + 1, journal.state.adjustments_made + 1):
            if isinstance(prize := journal.state.changes[f"A{number}"].proposal, PrizeProposed):
                outcome.prizes.append((prize.change, prize.round))
        return outcome

    return journal.transact(work)


def _is_stamp(time: str) -> bool:
    try:
        milliseconds(msgspec.convert(time, Time))
    except ValueError:
        return False
    return True


def _not_in_the_log(
    floor: Floor, table: str, rounds: Sequence[SheetRound], outcome: Outcome
) -> Iterator[SheetRound]:
    """The others are counted in `outcome`, with what differs."""
    numbers = [number for it in rounds for number in (str(it.round.number), *it.other_numbers)]
    found = floor.recording.numbers.look_up(table, numbers, logged_round)
    for one in rounds:
        logged = found.get(str(one.round.number)) or next(
            (it for number in one.other_numbers if (it := found.get(number)) and _is_near(one.round, it)),
            None,
        )
        if logged is None:
            yield one
            continue
        state = floor.state
        rules = state.rules.get(logged.started.rules) or state.rules[state.tables[table].tenure.rules]
        differing = differences(one.round, logged, rules.currency, floor.calendar)
        outcome.already += not differing
        outcome.differing += bool(differing)
        code = "differs_from_log" if _is_near(one.round, logged) else "number_recorded"
        for seat, what in differing:
            message = f"The round is recorded as {logged.name}, and differs: {what}."
            outcome.obstacles.append(_obstacle(one, code, message, seat))


def _rehearse(recording: Recording, table: str, one: SheetRound) -> None:
    """Refuse what writing it would. Reconciling has judged a plain round by all but its table's state."""
    given = one.round
    then, _, _ = recording.admit(table, given)
    if not given.dealt_at:  # it is dated now, but an earlier log may have it
        recording.numbers.require_new(table, str(given.number), None)
    is_plain = not (given.misdeal or given.irregular or one.is_mispaid) and not any(
        seat.side_bets or seat.after_exchange or not seat.cards for seat in given.seats
    )
    if then.status != "open" or then.ante or not is_plain:
        recording.check(table, given)


def _is_near(given: RecordedRound, logged: LoggedRound) -> bool:
    then = milliseconds(logged.started.dealt_at)
    return not given.dealt_at or abs(milliseconds(given.dealt_at) - then) < _SAME_ROUND_MS


def _refused(one: SheetRound, refusal: Refusal) -> Obstacle:
    """At the row of the seat that it begins with, or else at the first."""
    message = refusal.message.removesuffix(IRREGULAR_ADVICE)
    seat = next((at for at in range(len(one.rows)) if message.startswith(f"Seat {at + 1}")), 0)
    return _obstacle(one, refusal.code, message, seat)


def _obstacle(one: SheetRound, code: str, message: str, seat: int = 0) -> Obstacle:
    return Obstacle(code, str(message), one.sheet, one.rows[seat], str(one.round.number))
