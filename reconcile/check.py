"""Go through a file: find each sheet's header, and account for every row below it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import IO

from housebook.engine.errors import Refusal, at_place
from housebook.engine.round import Result
from housebook.engine.rules import Rules
from housebook.games.table import game_of
from housebook.reconcile import dates, non_data_rows
from housebook.reconcile.amounts import read_amount
from housebook.reconcile.cells import MAX_ROWS, Cell, Sheet, letters, too_many_rows
from housebook.reconcile.columns import Headings, Layout, decisions_in
from housebook.reconcile.delimited import read_delimited
from housebook.reconcile.report import UNREADABLE, Finding, ImportOptions, Report
from housebook.reconcile.rounds import HOURS_APART, Place, Rounds
from housebook.reconcile.seats import Fault, Seat

MAX_FILE_BYTES = 128 * 2**20
MAX_UNREADABLE = 100_000  # cells; a row of two bytes can have five, and each finding is kept


def reconcile(
    rules: Rules,
    file: IO[bytes],
    name: str,
    options: ImportOptions | None = None,
) -> Report:
    """Check a CSV or xlsx file, whichever its bytes are. `name` is only for messages.

    A file that cannot be read, or holds no round, is refused. A bad row is a finding.
    """
    options = options or ImportOptions()
    if not (game := game_of(rules)).settles_hands:
        raise Refusal(
            "not_caribbean", f"{rules.name} is {game.noun}. Only rounds against a dealer can be reconciled."
        )
    if options.decimal_mark not in (None, ".", ","):
        raise Refusal("bad_setting", "The decimal mark is a point or a comma.")
    headings = Headings(options.columns)
    check = _Check(Report(name, rules), options, headings)
    try:
        for sheet in _sheets(file.read(MAX_FILE_BYTES + 1), options.sheet, headings):
            check.sheet(sheet)
        return check.finish()
    except Refusal as refusal:
        raise at_place(name, refusal) from None


def _sheets(content: bytes, chosen: str | None, headings: Headings) -> list[Sheet]:
    if len(content) > MAX_FILE_BYTES:
        raise Refusal("file_too_large", f"It is over the limit of {MAX_FILE_BYTES >> 20} MiB. Split it.")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise Refusal(
            "not_a_spreadsheet",
            "It is an old .xls workbook, or has a password. Save it as plain xlsx or CSV.",
        )
    if not content.strip():
        raise Refusal("no_rounds", "It is empty. Nothing was checked.")
    if not content.startswith(b"PK\x03\x04"):
        if chosen is not None:
            raise Refusal("no_such_sheet", "It is not a workbook, so it has no sheets to choose from.")
        return [read_delimited(content, headings.recognised)]
    from housebook.reconcile.workbook import read_workbook

    sheets = read_workbook(content)
    wanted = [sheet for sheet in sheets if chosen is None or str(sheet.name).casefold() == chosen.casefold()]
    if not wanted:
        names = ", ".join(repr(sheet.name) for sheet in sheets[:20])
        raise Refusal("no_such_sheet", f"It has no sheet {chosen!r}. Its sheets are {names}.")
    return wanted


class _Check:
    def __init__(self, report: Report, options: ImportOptions, headings: Headings) -> None:
        self._report, self._options, self._headings = report, options, headings
        self._dates = dates.Dates(options.dates)
        self._rounds = Rounds(report.rules, options.language, self._dates)
        self._open_dates: list[Finding] = []  # findings, unless the file settles its order of dates
        self._sheets: dict[str | None, int] = {}  # in their order
        self._headless: list[non_data_rows.NoHeader] = []
        self._rows_read = self._unreadable = 0
        self._reversed = 0  # mispaid rows that record minus what is due
        self._sums = [0, 0]  # the nets written on this sheet, and since its last row of totals
        self._sums_known = True  # unless a net could not be read
        self._width = 0  # of the first row of rounds under the header

    def sheet(self, sheet: Sheet) -> None:
        report = self._report
        self._sheets[sheet.name] = len(self._sheets)
        header = non_data_rows.find_header(sheet, self._headings)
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
        for number, cells in sheet.rows:
            self._rows_read += 1
            if self._rows_read > MAX_ROWS:
                raise too_many_rows()
            place = Place(sheet.name, number)
            if decisions_in(layout.cell(cells, "decision")):
                self._row(place, layout, cells)
            elif not self._headings.fault(again := self._headings.layout(cells)):
                layout, self._width = again, 0  # as on each page of a printout, or in joined files
            elif not self._passed_over(place, layout, cells):
                self._row(place, layout, cells)

    def _passed_over(self, place: Place, layout: Layout, cells: Sequence[Cell]) -> bool:
        """Whether a row with no decision is one of totals or a remark, and not a round with gaps."""
        if non_data_rows.is_ruled_line(cells):
            return True
        if non_data_rows.has_a_hand(layout, cells, self._options.language):
            return False
        if remark := non_data_rows.remark_in(cells):
            self._report.notes.append(f"Passed over as a remark: {place}, {remark[:60]!r}.")
            return True
        currency, total = self._report.rules.currency, None
        with suppress(Refusal):
            total = read_amount(layout.cell(cells, "net"), currency, self._options.decimal_mark)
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
        report = self._report
        report.rows += 1
        seat = Seat(report.rules, self._options, layout, cells)

        def finding(fault: Fault) -> Finding:
            at = layout.places.get(fault.column or "")
            cell = None if at is None else f"{letters(at)}{place.row}"
            labels = seat.round, seat.table, seat.seat, seat.time
            return Finding(fault.code, fault.message, place.sheet, place.row, cell, *labels, seat.net)

        self._width = self._width or len(cells)
        if place.sheet is None and (
            any(cells[layout.width :]) or len(cells) > max(layout.width, self._width)
        ):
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
        if first := self._rounds.copy_of(place, seat):
            message = f"The row repeats {first}, and is left out of the totals."
            report.findings.append(finding(Fault("duplicate_round", message, "round")))
            return
        try:
            if seat.time and self._dates.is_open(seat.time):
                self._open_dates.append(finding(Fault("ambiguous_date", "", seat.time_column)))
        except Refusal as refusal:
            seat.faults.append(Fault(refusal.code, refusal.message, seat.time_column))
        dealer, clashes = self._rounds.join(place, seat)
        result = seat.settle(dealer)
        report.findings += map(finding, seat.faults + clashes)
        if seat.faults:
            self._count_unreadable(seat.faults)
        if result and seat.net is not None and (fault := self._compare(result, seat.net)):
            mispaid = finding(fault)
            mispaid.expected, mispaid.result = result.seats[0].net, None if seat.dealer_unknown else result
            report.findings.append(mispaid)

    def _count_unreadable(self, faults: list[Fault]) -> None:
        self._unreadable += sum(fault.code in UNREADABLE for fault in faults)
        if self._unreadable > MAX_UNREADABLE:
            first = next(finding for finding in self._report.findings if finding.code in UNREADABLE)
            raise Refusal(
                first.code,
                f"More than {MAX_UNREADABLE:,} cells cannot be read. "
                f"The first is in {Place(first.sheet, first.row)}: {first.message}",
            )

    def _compare(self, result: Result, recorded: int) -> Fault | None:
        report, due = self._report, result.seats[0].net
        report.checked += 1
        report.expected += due
        report.recorded += recorded
        if recorded == due:
            return None
        report.overpaid += max(recorded - due, 0)
        report.underpaid += max(due - recorded, 0)
        self._reversed += recorded == -due
        code, currency = "overpaid" if recorded > due else "underpaid", report.rules.currency
        message = (
            f"{code.capitalize()} by {currency.labelled(abs(recorded - due))}: the net is recorded as "
            f"{currency.text(recorded)}, and the rules give {currency.text(due)}."
        )
        return Fault(code, message, "net")

    def finish(self) -> Report:
        report = self._report
        if len(self._headless) == len(self._sheets) or not (report.rows or report.findings):
            raise self._nothing_to_check()
        if not self._dates.order:
            report.findings += self._open_dates
        for finding in report.findings:
            try:
                finding.time = finding.time and dates.choose(finding.time, self._dates.order)
            except Refusal as refusal:
                finding.message = finding.message or refusal.message
        report.findings.sort(key=lambda finding: (self._sheets[finding.sheet], finding.row))
        report.rounds, report.notes = len(self._rounds), list(dict.fromkeys(report.notes))
        if reused := self._rounds.reused:
            report.notes.append(
                f"An id that comes again {HOURS_APART} hours or more apart is taken as another round: "
                f"{len(reused):,} in all, first in {reused[0]}."
            )
        if self._reversed > max(2, report.checked / 2):
            report.notes.append(
                "Most rows record minus what is due. The net is the player's, not the house's."
            )
        return report

    def _nothing_to_check(self) -> Refusal:
        if len(self._headless) < len(self._sheets):
            return Refusal("no_rounds", "It has a header, and no round below it. Nothing was checked.")
        nearest = max(self._headless, key=lambda sheet: sheet.columns).finding
        where = "" if nearest.sheet is None else f"Sheet {nearest.sheet!r}: "
        return Refusal(nearest.code, where + nearest.message)
