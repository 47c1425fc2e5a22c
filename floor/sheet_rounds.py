"""A spreadsheet made ready to record: reconciled under its table's rules, and its rows joined into rounds."""

import io
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import IO, NamedTuple

import msgspec

from housebook import games
from housebook.audit.disputes import table_numbers
from housebook.audit.log.times import Calendar
from housebook.engine.cards import UNKNOWN
from housebook.engine.errors import Refusal, at_place
from housebook.engine.money import Currency
from housebook.engine.rules import Rules, rules_hash
from housebook.engine.side_bets import JACKPOT
from housebook.floor.recorded_rounds import ANONYMOUS, RecordedRound, RecordedSeat
from housebook.floor.sheet_recording import BATCH_ROUNDS, RecordOptions, RulesSince, SheetRound
from housebook.reconcile import dates
from housebook.reconcile.cells import Place
from housebook.reconcile.check import MAX_FILE_BYTES, reconcile
from housebook.reconcile.gathering import Gathering, Selection
from housebook.reconcile.report import ImportOptions, Report
from housebook.reconcile.seats import SeatRow

_MISPAID = ("overpaid", "underpaid")
_MAY_STAND = (*_MISPAID, "irregular")

_text = lru_cache(4096)(Currency.text)  # amounts come again and again


class ReadSheet(NamedTuple):
    report: Report
    batches: list[bytes]  # each a list of `SheetRound`, as JSON. They are in the order dealt
    jackpot_rounds: int
    obstacles: int  # findings that keep the file from being recorded


class _Dealt(NamedTuple):
    time: str | None
    rows: list[SeatRow]
    rules: Rules


def read_sheet(
    file: IO[bytes],
    name: str,
    periods: Sequence[RulesSince],
    calendar: Calendar,
    import_options: ImportOptions,
    options: RecordOptions,
) -> ReadSheet:
    """Each round is settled under the rules of when it was dealt. That takes a pass for each set of them."""
    content, table = file.read(MAX_FILE_BYTES + 1), options.sheet_table or options.table

    def read(rules: Rules, selection: Selection) -> tuple[Report, list[_Dealt]]:
        gathering = Gathering(selection)
        report = reconcile(rules, io.BytesIO(content), name, import_options, gathering)
        return report, list(_timed(gathering, report, calendar))

    first = periods[-1].rules
    report, dealt = read(first, Selection(table))
    starts, others = [period.since for period in periods], list[tuple[Rules, set[Place]]]()
    for one in dealt if len(periods) > 1 else ():
        rules = periods[max(0, bisect_right(starts, one.time) - 1)].rules if one.time else first
        if rules != first:
            if not (places := next((places for known, places in others if known == rules), None)):
                others.append((rules, places := set()))
            places.update(row.place for row in one.rows)
    if others:
        if any(rules.currency != first.currency for rules, _ in others):
            message = "The table had another currency when some of its rounds were dealt."
            raise at_place(name, Refusal("wrong_currency", f"{message} Record those one by one."))
        report, dealt = read(first, Selection(table, without=set().union(*(it for _, it in others))))
        for rules, places in others:
            part, more = read(rules, Selection(table, only=places))
            report.add(part)
            dealt += more
            report.notes.append(
                f"Rounds that were dealt under earlier rules are settled by those: {len(more):,} by "
                f"{rules.name} ({rules_hash(rules)[:12]})."
            )
    return _made_ready(report, dealt, calendar, options)


def _timed(gathering: Gathering, report: Report, calendar: Calendar) -> Iterator[_Dealt]:
    """A round was dealt at the earliest time that its rows give."""
    rounds, midnights = list(gathering.rounds.values()), 0
    is_doubtful = any(finding.code == "ambiguous_date" for finding in report.findings)
    for rows in rounds:
        time = None
        try:
            written = {row.dated for row in rows if row.dated}
            typed = [dates.in_full(text, gathering.order) for text in written]
            if rows[0].has_times and not typed:
                raise Refusal("missing_value", "The round has no time.")
            time = min(map(calendar.moment, typed), default=None)
            midnights += bool(typed) and typed[0].endswith(" 00:00:00")
        except Refusal as refusal:
            if not (is_doubtful and refusal.code == "ambiguous_date"):
                code = refusal.code.replace("ambiguous_time", "bad_time")
                report.findings.append(rows[0].finding(code, str(refusal.message)))
        yield _Dealt(time, rows, report.rules)
    if midnights == len(rounds) > 0:  # which is how a workbook holds a bare date
        message = "Every round is dated at midnight, so the sheet has no times of day. Add a time column."
        report.findings.append(rounds[0][0].finding("bad_time", message))
    if undated := sum(not rows[0].has_times for rows in rounds):
        report.notes.append(f"Rounds with no date or time column are recorded as dealt now: {undated:,}.")


def _made_ready(report: Report, dealt: list[_Dealt], calendar: Calendar, options: RecordOptions) -> ReadSheet:
    ready: dict[object, SheetRound] = {}
    irregular = set[tuple[str | None, int]]()
    mispaid = {(finding.sheet, finding.row) for finding in report.findings if finding.code in _MISPAID}
    for one in sorted(dealt, key=lambda one: (one.time or "9", len(one.rows[0].round), one.rows[0].round)):
        first = one.rows[0]
        try:
            made = _sheet_round(one, calendar, options.daily_numbers)
        except Refusal as refusal:
            report.findings.append(first.finding(refusal.code, refusal.message))
            continue
        if mispaid and any(row.place in mispaid for row in one.rows):
            made = msgspec.structs.replace(made, is_mispaid=True)
        if (earlier := ready.setdefault(str(made.round.number).casefold(), made)) is not made:
            sheet = f" of {earlier.sheet!r}" * (earlier.sheet is not None)
            message = f"Another round has this number, in row {earlier.rows[0]}{sheet}."
            report.findings.append(first.finding("number_repeated", message))
        if made.round.irregular:
            irregular.update(row.place for row in one.rows)
    for finding in report.findings:
        if finding.code.endswith("_outside_limits") and (finding.sheet, finding.row) in irregular:
            finding.code = "irregular"
            finding.message += " It has a reason, and stands as an irregularity."
    obstacles = sum(finding.code not in _MAY_STAND for finding in report.findings)
    rounds = [] if obstacles else list(ready.values())
    batches = [
        msgspec.json.encode(rounds[at : at + BATCH_ROUNDS]) for at in range(0, len(rounds), BATCH_ROUNDS)
    ]
    jackpots = sum(any(JACKPOT in row.side_bets for row in one.rows) for one in dealt)
    return ReadSheet(report, batches, jackpots, obstacles)


def _sheet_round(dealt: _Dealt, calendar: Calendar, is_daily: bool) -> SheetRound:
    time, rows, rules = dealt
    first, text = rows[0], partial(_text, rules.currency)
    misdeal, croupier, irregular, written = first.misdeal, first.croupier, first.irregular, first.round
    dealer, board = first.dealer, first.board
    if len(rows) > 1:
        boxes = [row.box for row in rows if row.box]
        if len(set(boxes)) < len(boxes):
            raise Refusal("duplicate_round", "Two rows of the round have the same box.")
        rows = sorted(rows, key=lambda row: (row.box or 100, row.seat or ""))
        if len({row.misdeal for row in rows}) > 1:
            raise Refusal(
                "bad_row", "The round's rows do not agree on a misdeal. A new deal needs its own id."
            )
        if len(croupiers := {row.croupier for row in rows if row.croupier}) > 1:
            raise Refusal(
                "bad_row", f"The round's rows name the croupiers {' and '.join(sorted(croupiers))}."
            )
        croupier = min(croupiers, default=None)
        for row in rows:
            irregular, written = irregular or row.irregular, min(written, row.round)
            dealer, board = max(dealer, row.dealer, key=len), max(board, row.board, key=len)
    if board and not misdeal:
        board += (UNKNOWN,) * (games.board_size(rules) - len(board))
    seats = [
        RecordedSeat(
            row.player or ANONYMOUS,
            text(row.ante),
            " ".join(row.cards) or None,
            row.decisions,
            {name: text(stake) for name, stake in row.side_bets.items()},
            " ".join(row.after) or None,
            None if row.net is None else text(row.net),
            row.box,
        )
        for row in rows
    ]
    plain = table_numbers.plain(written)
    number, others = plain, [written] * (written != plain)
    if time:
        daily = table_numbers.daily(calendar.gaming_day(time), plain)
        number, others = (daily, [plain, *others]) if is_daily else (plain, [*others, daily])
    elif is_daily and not first.has_times:
        raise Refusal("missing_value", "Numbers that start again each day need a date and a time.")
    given = RecordedRound(
        tuple(seats),
        " ".join(dealer) or None,
        " ".join(board) or None,
        time,
        number,
        croupier,
        irregular,
        misdeal,  # type: ignore[arg-type]  # checked as the batch is decoded
    )
    return SheetRound(given, tuple(others), first.place.sheet, tuple([row.place.row for row in rows]))
