"""Go through a file: find each sheet's header, and account for every row below it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import IO

from housebook.engine.errors import Refusal, at_place
from housebook.engine.rules import Rules
from housebook.games.table import game_of
from housebook.reconcile import dates, non_data_rows
from housebook.reconcile.amounts import read_amount
from housebook.reconcile.cells import MAX_ROWS, Cell, Place, Row, Sheet, too_many_rows
from housebook.reconcile.columns import Columns, Layout
from housebook.reconcile.delimited import read_delimited
from housebook.reconcile.details import is_misdeal
from housebook.reconcile.gathering import Gathering
from housebook.reconcile.payouts import Payouts
from housebook.reconcile.report import UNREADABLE, Finding, ImportOptions, Report
from housebook.reconcile.rounds import HOURS_APART, Rounds
from housebook.reconcile.row_reader import Fault
from housebook.reconcile.seats import Seat
from housebook.reconcile.workbooks.reader import COMPOUND_FILE, ZIP, read_workbook

MAX_FILE_BYTES = 128 * 2**20
MAX_UNREADABLE = 100_000  # cells; a row of two bytes can have five, and each finding is kept


def reconcile(
    rules: Rules,
    file: IO[bytes],
    name: str,
    options: ImportOptions | None = None,
    gathering: Gathering | None = None,
) -> Report:
    """Check a CSV, xlsx, xls or ods file, whichever its bytes are. `name` is only for messages.

    A file that cannot be read, or holds no round, is refused. A bad row is a finding.
    With `gathering`, the file is read as one to record.
    """
    options = options or ImportOptions()
    if not (game := game_of(rules)).settles_hands:
        raise Refusal(
            "not_caribbean", f"{rules.name} is {game.noun}. Only rounds against the house can be reconciled."
        )
    if options.decimal_mark not in (None, ".", ","):
        raise Refusal("bad_setting", "The decimal mark is a point or a comma.")
    columns = Columns(rules, options.columns, to_record=bool(gathering))
    check = _Check(Report(name, rules), options, columns, gathering)
    try:
        for sheet in _sheets(file.read(MAX_FILE_BYTES + 1), options.sheet, columns):
            check.sheet(sheet)
        return check.finish()
    except Refusal as refusal:
        raise at_place(name, refusal) from None


def _sheets(content: bytes, chosen: str | None, columns: Columns) -> list[Sheet]:
    if len(content) > MAX_FILE_BYTES:
        raise Refusal("file_too_large", f"It is over the limit of {MAX_FILE_BYTES >> 20} MiB. Split it.")
    if not content.strip():
        raise Refusal("no_rounds", "It is empty. Nothing was checked.")
    if content.startswith((ZIP, COMPOUND_FILE)):
        return read_workbook(content, chosen, columns.rules.currency.code)
    if chosen is not None:
        raise Refusal("no_such_sheet", "It is not a workbook, so it has no sheets to choose from.")
    return [read_delimited(content, columns)]


class _Check:
    def __init__(
        self, report: Report, options: ImportOptions, columns: Columns, gathering: Gathering | None
    ) -> None:
        self._report, self._options, self._columns, self._gathering = report, options, columns, gathering
        self._dates = dates.Dates(options.dates)
        self._rounds = Rounds(report.rules, options.language, self._dates)
        self._payouts = Payouts(report)
        self._open_dates: list[Finding] = []  # findings, unless the file settles its order of dates
        self._unread_date: str | None = None  # the note on the first
        self._sheets: dict[str | None, int] = {}  # in their order
        self._headless: list[non_data_rows.NoHeader] = []
        self._rows_read = self._unreadable = self._left_out = 0
        self._sums = [0, 0]  # the nets written on this sheet, and since its last row of totals
        self._sums_known = True  # unless a net could not be read
        self._width = 0  # of the first row of rounds under the header
        self._above: Sequence[Cell] = ()  # the last row of rounds

    def sheet(self, sheet: Sheet) -> None:
        report = self._report
        self._sheets[sheet.name] = len(self._sheets)
        header = non_data_rows.find_header(sheet, self._columns)
        if isinstance(header, non_data_rows.NoHeader):
            self._headless.append(header)
            if header.has_rounds:
                report.findings.append(header.finding)
            else:
                report.notes.append(f"Sheet {sheet.name!r} was passed over: it has no header of rounds.")
            return
        layout = header.layout
        report.rows += len(header.strays)
        report.findings += header.strays
        if layout.unused:
            report.notes.append(f"Columns not read: {', '.join(map(repr, layout.unused))}.")
        self._sums, self._sums_known, self._width = [0, 0], True, 0
        self._dates.last_day = None
        for row in sheet.rows:
            self._rows_read += 1
            if self._rows_read > MAX_ROWS:
                raise too_many_rows()
            place = Place(sheet.name, row.number)
            if self._is_round(layout, row):
                if not _continues_the_row_above(layout, row):
                    self._row(place, layout, row.cells)
            elif not self._columns.fault(again := self._columns.layout(row.as_headings)):
                layout, self._width = again, 0  # as on each page of a printout, or in joined files
            elif not self._passed_over(place, layout, row.own):
                self._row(place, layout, row.cells)

    def _is_round(self, layout: Layout, row: Row) -> bool:
        return self._columns.decisions.are_in(layout.cell(row.cells, "decision")) or (
            non_data_rows.has_a_hand(self._columns, layout, row.cells, self._options.language)
            or is_misdeal(layout.cell(row.cells, "misdeal"))
        )

    def _passed_over(self, place: Place, layout: Layout, cells: Sequence[Cell]) -> bool:
        """Whether a row with no decision or hand is totals or a remark, and not a round with gaps."""
        if non_data_rows.is_ruled_line(cells):
            return True
        if remark := non_data_rows.remark_in(self._columns, layout, cells, self._above):
            self._report.notes.append(f"Passed over as a remark: {place}, {remark[:60]!r}.")
            return True
        currency, total = self._report.rules.currency, None
        with suppress(Refusal):
            total = read_amount(layout.cell(cells, "net"), currency, self._options.decimal_mark)
            total = -total if self._options.reverse_signs else total
        if not non_data_rows.says_total(cells) and (layout.cell(cells, "round") or total not in self._sums):
            return False
        note = f"Passed over as totals: {place}."
        if self._sums_known and total is not None and total not in self._sums:
            note += (
                f" It gives {currency.text(total)}, and the nets above make {currency.text(self._sums[0])}."
            )
        self._report.notes.append(note)
        self._sums[1] = 0
        return True

    def _row(self, place: Place, layout: Layout, cells: Sequence[Cell]) -> None:
        report, gathering = self._report, self._gathering
        seat, self._above = Seat(self._columns, self._options, layout, place, cells, self._dates), cells
        finding = seat.finding
        self._width = self._width or len(cells)
        is_too_wide = place.sheet is None and (
            any(cells[layout.width :]) or len(cells) > max(layout.width, self._width)
        )
        if gathering and not is_too_wide and not gathering.wants(seat):
            self._sums = [total + (seat.net or 0) for total in self._sums]
            self._left_out += 1
            return
        report.rows += 1
        if is_too_wide:
            seat.net = None  # an unquoted 10,50 would be read as 10
            self._sums_known = False
            message = (
                f"The row has {len(cells)} cells, and the header has {layout.width}. "
                "Put quotes around any cell that holds the separator."
            )
            report.findings.append(finding(Fault("bad_row", message)))
            return
        self._sums = [total + (seat.net or 0) for total in self._sums]
        self._sums_known &= seat.net is not None
        if first := self._rounds.copy_of(seat):
            message = f"The row repeats {first}, and is left out of the totals."
            report.findings.append(finding(Fault("duplicate_round", message, "round")))
            return
        if seat.when.is_open:
            self._open_dates.append(finding(Fault("ambiguous_date", "", seat.when.column)))
        if seat.when.unread and not (self._unread_date or seat.faults):
            where = f"{place}, {seat.when.unread[:40]!r}"
            self._unread_date = f"A date that cannot be read is shown as written: first in {where}."
        joined = self._rounds.join(seat)
        result = seat.settle(joined.dealer, joined.board)
        if gathering:
            gathering.add(seat, joined.round)
        if faults := [*seat.faults, joined.clash] if joined.clash else seat.faults:
            report.findings += map(finding, faults)
            self._count_unreadable(faults)
        if seat.misdeal:
            self._payouts.add_misdeal(seat)
        else:
            self._payouts.add(seat, joined.round, result)

    def _count_unreadable(self, faults: list[Fault]) -> None:
        self._unreadable += sum(fault.code in UNREADABLE for fault in faults)
        if self._unreadable > MAX_UNREADABLE:
            first = next(finding for finding in self._report.findings if finding.code in UNREADABLE)
            raise Refusal(
                first.code,
                f"More than {MAX_UNREADABLE:,} cells cannot be read. "
                f"The first is in {Place(first.sheet, first.row)}: {first.message}",
            )

    def finish(self) -> Report:
        report = self._report
        if len(self._headless) == len(self._sheets) or not (report.rows or report.findings or self._left_out):
            raise self._nothing_to_check()
        if gathering := self._gathering:
            gathering.order = self._dates.order
            report.notes += gathering.about_other_tables(report.rows + self._left_out)
        self._payouts.finish()
        if not self._dates.order:
            report.findings += self._open_dates
        for finding in report.findings:
            try:
                finding.time = finding.time and dates.choose(finding.time, self._dates.order)
            except Refusal as refusal:
                finding.message = finding.message or refusal.message
        report.findings.sort(key=lambda finding: (self._sheets[finding.sheet], finding.row))
        report.rounds, report.notes = len(self._rounds), list(dict.fromkeys(report.notes))
        if self._unread_date:
            report.notes.append(self._unread_date)
        if reused := self._rounds.reused:
            report.notes.append(
                f"An id that comes again {HOURS_APART} hours or more apart is taken as another round: "
                f"{len(reused):,} in all, first in {reused[0]}."
            )
        return report

    def _nothing_to_check(self) -> Refusal:
        if len(self._headless) < len(self._sheets):
            return Refusal("no_rounds", "It has a header, and no round below it. Nothing was checked.")
        nearest = max(self._headless, key=lambda sheet: sheet.columns).finding
        where = "" if nearest.sheet is None else f"Sheet {nearest.sheet!r}: "
        return Refusal(nearest.code, where + nearest.message)


def _continues_the_row_above(layout: Layout, row: Row) -> bool:
    """Whether every cell that is read is merged with one above, as where a seat takes two rows."""
    return row.unmerged is not None and not any(layout.cell(row.own, column) for column in layout.places)
