"""`housebook reconcile`."""

from pathlib import Path
from typing import get_args

import click

from housebook.audit.log.files import write_whole
from housebook.cli import options
from housebook.cli.options import hinting
from housebook.cli.output import emit, progress, say
from housebook.engine.errors import Refusal
from housebook.engine.notation import Language
from housebook.present.disputes import reconciliation
from housebook.present.spreadsheet import csv_bytes
from housebook.reconcile import check
from housebook.reconcile.dates import DateOrder
from housebook.reconcile.report import ImportOptions, mapped_columns
from housebook.rules import loader

_HINTS = {
    "ambiguous_amount": "Say which with --decimal-mark point or comma.",
    "ambiguous_date": "Say which with --dates day-first or month-first.",
    "bad_card": "Choose it with --lang.",
    "bad_header": "Map a heading with --column, as in --column net=Result.",
    "exchange_ambiguous": "Say how many in a column called exchanged.",
    "meter_needed": "Give it in a column called meter.",
    "wrong_currency": "If the table plays in that currency, give --rules that are in it.",
}
_MARKS = {"point": ".", "comma": ","}


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--rules", "source", required=True, metavar="RULES", help="A shipped name or a path.")
@options.language("The notation of the cards. uk writes them as en does.")
@click.option(
    "--column", "mapped", multiple=True, metavar="NAME=HEADING", help="The sheet's own heading for a column."
)
@click.option("--sheet", metavar="NAME", help="Check only this sheet of a workbook.")
@click.option("--decimal-mark", type=click.Choice(list(_MARKS)), help="How to read an amount like 1,250.")
@click.option("--dates", type=click.Choice(get_args(DateOrder)), help="How to read a date like 01/02/2026.")
@click.option("--reverse-signs", is_flag=True, help="The nets are the house's: a player's win is negative.")
@click.option("-o", "--output", type=options.FILE, help="Also write the findings to this CSV file.")
@options.as_json
@click.pass_context
def reconcile(
    ctx: click.Context,
    file: Path,
    source: str,
    language: Language,
    mapped: tuple[str, ...],
    sheet: str | None,
    decimal_mark: str | None,
    dates: DateOrder | None,
    reverse_signs: bool,
    output: Path | None,
    as_json: bool,
) -> None:
    """Settle each row of a spreadsheet under our rules, and list what was mispaid or impossible.

    FILE is CSV, xlsx, xls or ods.

    A row is one seat. Its columns are round, ante, player (the hand), decision and net (the player's), with
    dealer and board where the game has them. Decisions are in order, as in "check raise:2" or "4x", or are
    given as a stake for each wager. Optional columns are date, time, table, seat, currency, a stake for
    each side bet, meter, after_exchange and exchanged.

    Exit status: 0 all paid correctly, 1 a round is wrong, 2 the only trouble is input that cannot be read.

    \b
    Example:
      housebook reconcile --rules caribbean-stud live-table.xlsx
      housebook reconcile --rules ultimate-texas-holdem night.ods
      housebook reconcile --rules vip.yaml --lang de --column net=Ergebnis tisch.csv
    """
    options.check_ending(output, ".csv")
    rules = loader.load(source).rules
    columns = mapped_columns(mapped)
    if output and output.exists() and file.exists() and output.samefile(file):
        raise Refusal("file_exists", f"{output} is the file to check. Choose another name for the findings.")
    reading = ImportOptions(language, columns, sheet, _MARKS.get(decimal_mark or ""), dates, reverse_signs)
    with click.open_file(file, "rb") as opened, progress("Reconciling"), hinting(**_HINTS):
        report = check.reconcile(rules, opened, str(file), reading)
    reply = reconciliation.report_json(report, _HINTS)
    if output:
        write_whole(output, csv_bytes(reconciliation.csv_rows(reply)))
    if as_json:
        emit(reply)
    else:
        for line in (*reconciliation.finding_lines(reply), *reply["notes"]):
            say(line)
        *totals, verdict = reconciliation.summary_lines(reply)
        for line in [""] * bool(reply["findings"] or reply["notes"]) + totals:
            say(line)
        say(verdict, colour="green" if reply["ok"] else "red")
    ctx.exit(0 if report.ok else 1 if report.found_wrong else 2)
