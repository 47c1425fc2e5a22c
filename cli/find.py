"""`housebook rounds find`."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import click

from housebook.audit.log.files import staged_output
from housebook.cli import chain_options, options
from housebook.cli.office import Office
from housebook.cli.office_options import command
from housebook.cli.output import emit, say, streamed_table
from housebook.present import spreadsheet
from housebook.present.disputes import found
from housebook.present.disputes.search_query import OUTCOMES
from housebook.present.replies import as_plain
from housebook.server.operations.scope import Scope
from housebook.server.operations.search import SearchSummary, find_every_round

Rows = Callable[[], Iterator[found.MatchReply]]


@click.command()
@command(chain=True)
@chain_options.whole
@chain_options.origin
@click.option("--player", help="The player's reference, exactly as it was logged.")
@click.option("--table", help="The table's name.")
@click.option("--number", help="A table's own number for a round that it dealt by hand.")
@click.option("--from", "start", metavar="TIME", help="Rounds that started at this time or later.")
@click.option("--to", "end", metavar="TIME", help="Rounds that started before it. A bare date is included.")
@click.option("--day", metavar="DATE", help="A gaming day: 2026-03-01, today, yesterday or a weekday.")
@click.option("--weekday", metavar="DAY", help="Every such gaming day, such as tuesday.")
@click.option("--hand", metavar="CATEGORY", help='The hand after any exchange, such as flush or "two pair".')
@click.option("--outcome", help=f"One of {', '.join(OUTCOMES)}.")
@click.option("--last", type=click.IntRange(1, 10**12), metavar="N", help="Only the latest N, newest first.")
@click.option("--csv", type=options.FILE, help="Write the matches to this file, for a spreadsheet.")
def find(
    office: Office, chain: bool, origin: str | None, last: int | None, csv: Path | None, **facts: str | None
) -> None:
    """List the seats that fit what a player remembers. Times are in the operator's time zone.

    Results are as recorded under the signed head. `housebook replay` says whether they are right.

    \b
    Example:
      housebook rounds find --db casino.db --player p1 --day tuesday --hand flush
      housebook rounds find --db casino.db --weekday tuesday --from 18:00 --to 02:00
      housebook rounds find --db casino.db --chain --table pit --number 4711
    """
    options.check_ending(csv, ".csv")
    searched, spool = office.run(find_every_round, Scope(chain, origin), facts, last)
    as_json, gaps = office.as_json, [] if searched.alone else searched.gaps

    def rows() -> Iterator[found.MatchReply]:
        with spool.path.open(encoding="ascii") as lines:
            yield from map(json.loads, lines)

    chain_options.tell_gaps(searched.gaps, alone=searched.alone, as_json=as_json)
    if csv:
        with staged_output(csv) as draft, draft.open("w", encoding=spreadsheet.ENCODING, newline="") as file:
            spreadsheet.write_csv(file, found.csv_rows(gaps, rows(), searched.findings, searched.proved))
    if as_json:
        # Each line is an answer by itself, so each says what is missing.
        opening = json.dumps({"gaps": as_plain(gaps)})[:-1] + ", " if gaps else "{"
        with spool.path.open(encoding="ascii") as file:
            while lines := file.readlines(2**20):
                click.echo("".join(opening + line[1:] for line in lines), nl=False)
    else:
        _show(searched, rows, csv)
    for finding in searched.findings:
        if as_json:
            emit({"finding": finding}, err=True)
        else:
            say(
                f"{finding.round or 'Any round there'} is left out, and might match. {finding.message}",
                colour="red",
                err=True,
            )
    if not searched.proved and as_json:
        emit({"unproved": found.UNPROVED}, err=True)
    elif not searched.proved:
        say(f"Unproved: {found.UNPROVED}", colour="yellow", err=True)
    if searched.findings:
        raise click.exceptions.Exit(1)


def _show(searched: SearchSummary, rows: Rows, csv: Path | None) -> None:
    calendar = searched.created.calendar
    if searched.created.mode == "test":
        say("TEST LOG: these rounds were not played for real money.", colour="yellow")
    if searched.times:
        say(searched.times)
    for log in searched.logs:
        say(found.log_line(log, calendar))

    def cells(row: found.MatchReply) -> list[str]:
        return [found.short_origin(row["origin"])] * (not searched.alone) + found.table_row(row, calendar)

    if searched.seats and not csv:
        streamed_table(
            ("Log",) * (not searched.alone) + found.TABLE_HEADINGS,
            lambda: map(cells, rows()),
            ("Seat", "Net"),
            ruled=False,
        )
    seats = {0: "No seat matches", 1: "1 seat matches"}.get(searched.seats, f"{searched.seats} seats match")
    say(f"{seats}. Wrote {csv}." if csv else f"{seats}.")
    if searched.similar is not None:
        hint = f" Did you mean {' or '.join(map(repr, searched.similar))}?" if searched.similar else ""
        say(
            f"No player in {'this log' if searched.alone else 'these logs'} has exactly that reference.{hint}"
        )
