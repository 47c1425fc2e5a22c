"""`housebook rounds find`."""

import json
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import click

from housebook.audit.disputes.search import Query, has_played, is_proved, search, similar_players
from housebook.audit.log.files import staged_output
from housebook.audit.log.findings import Finding
from housebook.audit.log.reader import Log, read
from housebook.audit.log.times import Calendar
from housebook.cli import options
from housebook.cli.output import emit, say, streamed_table
from housebook.present import spreadsheet
from housebook.present.disputes import found
from housebook.present.disputes.typed_times import times_line

Rows = Callable[[], Iterator[found.MatchReply]]


class _Searched(NamedTuple):
    calendar: Calendar
    mode: str
    seats: int
    findings: list[Finding]
    times: str | None  # what the typed times were taken to mean
    similar: list[str] | None  # None unless the player is unknown
    proved: bool


@click.command()
@options.db
@click.option("--player", help="The player's reference, exactly as it was logged.")
@click.option("--table", help="The table's name.")
@click.option("--from", "start", metavar="TIME", help="Rounds that started at this time or later.")
@click.option("--to", "end", metavar="TIME", help="Rounds that started before it. A bare date is included.")
@click.option("--day", metavar="DATE", help="A gaming day: 2026-03-01, today, yesterday or a weekday.")
@click.option("--weekday", metavar="DAY", help="Every such gaming day, such as tuesday.")
@click.option("--hand", metavar="CATEGORY", help='The hand after any exchange, such as flush or "two pair".')
@click.option("--outcome", help=f"One of {', '.join(found.OUTCOMES)}.")
@click.option("--last", type=click.IntRange(1, 10**12), metavar="N", help="Only the latest N, newest first.")
@click.option("--csv", type=options.FILE, help="Write the matches to this file, for a spreadsheet.")
@options.as_json
def find(db: Path, last: int | None, csv: Path | None, as_json: bool, **facts: str | None) -> None:
    """List the seats that fit what a player remembers. Times are in the operator's time zone.

    Results are as recorded under the signed head. `housebook replay` says whether they are right.

    \b
    Example:
      housebook rounds find --db casino.db --player p1 --day tuesday --hand flush
      housebook rounds find --db casino.db --weekday tuesday --from 18:00 --to 02:00
    """
    options.check_ending(csv, ".csv")
    # Matches wait in a file, since the job may run again and there may be millions of them.
    with TemporaryFile("w+", encoding="ascii") as spool:

        def job(log: Log) -> _Searched:
            spool.seek(0)
            spool.truncate()
            query, findings, count = found.read_query(log.calendar, **facts), list[Finding](), 0
            for match in islice(search(log, query, findings, newest_first=last is not None), last):
                print(json.dumps(found.match_json(match, log.calendar, log.created.mode)), file=spool)
                count += 1
            similar, proved = None, is_proved(log, query)
            if query.player is not None and not count and not findings and not has_played(log, query.player):
                similar = similar_players(log, query.player)
                proved = is_proved(log, Query(player=query.player))
            times = times_line(log.calendar, query.period, query.window)
            return _Searched(log.calendar, log.created.mode, count, findings, times, similar, proved)

        def rows() -> Iterator[found.MatchReply]:
            spool.seek(0)
            return map(json.loads, spool)

        searched = read(db, job)
        if csv:
            with (
                staged_output(csv) as draft,
                draft.open("w", encoding=spreadsheet.ENCODING, newline="") as file,
            ):
                spreadsheet.write_csv(file, chain([found.CSV_HEADINGS], map(found.csv_row, rows())))
        if as_json:
            spool.seek(0)
            while lines := spool.read(2**20):
                click.echo(lines, nl=False)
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


def _show(searched: _Searched, rows: Rows, csv: Path | None) -> None:
    if searched.mode == "test":
        say("TEST LOG: these rounds were not played for real money.", colour="yellow")
    if searched.times:
        say(searched.times)
    if searched.seats and not csv:
        streamed_table(
            found.TABLE_HEADINGS,
            lambda: (found.table_row(row, searched.calendar) for row in rows()),
            ("Seat", "Net"),
            ruled=False,
        )
    seats = {0: "No seat matches", 1: "1 seat matches"}.get(searched.seats, f"{searched.seats} seats match")
    say(f"{seats}. Wrote {csv}." if csv else f"{seats}.")
    if searched.similar is not None:
        hint = f" Did you mean {' or '.join(map(repr, searched.similar))}?" if searched.similar else ""
        say(f"No player in this log has exactly that reference.{hint}")
