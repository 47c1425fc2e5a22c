"""`housebook reconcile`."""

from pathlib import Path
from typing import IO, TYPE_CHECKING, get_args

import click

from housebook.audit.log.files import write_whole
from housebook.cli import options
from housebook.cli.office import Office
from housebook.cli.office_options import command
from housebook.cli.options import hinting
from housebook.cli.output import emit, progress, say, say_lines
from housebook.engine.errors import Refusal
from housebook.engine.notation import Language
from housebook.present.disputes import reconciliation, sheet_recording
from housebook.present.spreadsheet import csv_bytes
from housebook.reconcile import check
from housebook.reconcile.dates import DateOrder
from housebook.reconcile.report import DECIMAL_MARKS, ImportOptions, Report, mapped_columns
from housebook.rules import loader

if TYPE_CHECKING:
    from msgspec import Raw

    from housebook.floor.sheet_recording import Outcome, RecordOptions


@click.command()
@command(key_file=True, optional=True)
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--rules", "source", metavar="RULES", help="A shipped name or a path. Not with --record.")
@click.option("--record", "table", metavar="T", help="Record the rounds in the log, at this table.")
@click.option("--sheet-table", metavar="NAME", help="With --record: the table's name in the sheet.")
@click.option("--daily-numbers", is_flag=True, help="With --record: round ids start again each gaming day.")
@click.option(
    "--skip-differing", is_flag=True, help="With --record: go on past rounds that differ in the log."
)
@click.option("--dry-run", is_flag=True, help="With --record: check everything, and write nothing.")
@options.language("The notation of the cards. uk writes them as en does.")
@click.option(
    "--column", "mapped", multiple=True, metavar="NAME=HEADING", help="The sheet's own heading for a column."
)
@click.option("--sheet", metavar="NAME", help="Check only this sheet of a workbook.")
@click.option(
    "--decimal-mark", type=click.Choice(list(DECIMAL_MARKS)), help="How to read an amount like 1,250."
)
@click.option("--dates", type=click.Choice(get_args(DateOrder)), help="How to read a date like 01/02/2026.")
@click.option("--reverse-signs", is_flag=True, help="The nets are the house's: a player's win is negative.")
@click.option("-o", "--output", type=options.FILE, help="Also write the findings to this CSV file.")
def reconcile(
    office: Office,
    file: Path,
    source: str | None,
    table: str | None,
    sheet_table: str | None,
    daily_numbers: bool,
    skip_differing: bool,
    dry_run: bool,
    language: Language,
    mapped: tuple[str, ...],
    sheet: str | None,
    decimal_mark: str | None,
    dates: DateOrder | None,
    reverse_signs: bool,
    output: Path | None,
) -> None:
    """Settle each row of a spreadsheet under our rules, and list what was mispaid or impossible.

    FILE is CSV, xlsx, xls or ods.

    A row is one seat. Its columns are round, ante, player (the hand), decision and net (the player's), with
    dealer and board where the game has them. Decisions are in order, as in "check raise:2" or "4x", or are
    given as a stake for each wager. Optional columns are date, time, table, seat, currency, a stake for
    each side bet, meter, after_exchange and exchanged.

    Exit status: 0 all paid correctly, 1 a round is wrong, 2 the only trouble is input that cannot be read.

    With --record, the rules are those of that table, which is dealt by hand. The columns box, croupier,
    player id, misdeal and irregular are read too. The whole file is checked first, and any finding but a
    mispayment stops it, with status 2. A repeat records only what is not yet in the log.

    \b
    Example:
      housebook reconcile --rules caribbean-stud live-table.xlsx
      housebook reconcile --rules ultimate-texas-holdem night.ods
      housebook reconcile --rules vip.yaml --lang de --column net=Ergebnis tisch.csv
      housebook reconcile --record pit --db casino.db --user manager1 night.xlsx
    """
    options.check_ending(output, ".csv")
    if (source is None) == (table is None):
        raise click.UsageError(
            "Give either --rules, to check the file, or --record, to record it at a table."
        )
    if table is None and (sheet_table or daily_numbers or skip_differing or dry_run):
        raise click.UsageError(
            "--sheet-table, --daily-numbers, --skip-differing and --dry-run need --record."
        )
    if table is not None and not office.has_log:
        raise click.UsageError("--record needs a log. Name it with --db, or its service with --url.")
    rules = None if source is None else loader.load(source).rules
    hints = reconciliation.hints_by_code({}, recording=rules is None)
    columns = mapped_columns(mapped)
    if output and output.exists() and file.exists() and output.samefile(file):
        raise Refusal("file_exists", f"{output} is the file to check. Choose another name for the findings.")
    import_options = ImportOptions(
        language, columns, sheet, DECIMAL_MARKS.get(decimal_mark or ""), dates, reverse_signs
    )
    with click.open_file(file, "rb") as opened, hinting(**hints):
        if rules:
            with progress("Reconciling"):
                report, recorded = check.reconcile(rules, opened, str(file), import_options), None
        else:
            from housebook.floor.sheet_recording import RecordOptions

            record_options = RecordOptions(
                str(table).strip().lower(), sheet_table, daily_numbers, skip_differing, dry_run
            )
            report, recorded = _record(office, opened, str(file), import_options, record_options)
    reply = reconciliation.report_json(report, hints)
    is_refused = recorded is not None and recorded["status"] in ("refused", "stopped")
    if output:
        write_whole(output, csv_bytes(reconciliation.csv_rows(reply)))
    if office.as_json:
        emit({**reply, "recording": recorded} if recorded else reply)
    else:
        say_lines([*reconciliation.finding_lines(reply), *reply["notes"]])
        *totals, verdict = reconciliation.summary_lines(reply)
        if reply["findings"] or reply["notes"]:
            say()
        say_lines(totals)
        say(verdict, colour="green" if reply["ok"] else "red")
        if recorded:
            *told, verdict = sheet_recording.lines(recorded)
            say_lines(told)
            say(verdict, colour="red" if is_refused else "green")
    click.get_current_context().exit(0 if report.ok else 1 if report.found_wrong and not is_refused else 2)


def _record(
    office: Office, file: IO[bytes], name: str, import_options: ImportOptions, record_options: "RecordOptions"
) -> tuple[Report, sheet_recording.RecordingReply]:
    from housebook.floor.sheet_rounds import read_sheet
    from housebook.server.operations import local, sheets

    async def send(table: str, batches: "list[Raw]", write: bool) -> "Outcome":
        return office.run(sheets.take_rounds, table, batches, write)

    if office.paths:
        office.follow_rollovers()
    periods = office.run(sheets.rules_for_recording, record_options.table)
    with progress("Reconciling"):
        sheet = read_sheet(file, name, periods, office.calendar, import_options, record_options)
    with progress("Recording") as advance:
        return sheet.report, local.finish(sheets.record_sheet(sheet, record_options, send, advance))
