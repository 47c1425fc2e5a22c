"""`housebook report`."""

import sys
from pathlib import Path

import click

from housebook.audit.log.files import write_whole
from housebook.cli import chain_options, options
from housebook.cli.office import Office
from housebook.cli.office_options import command
from housebook.cli.output import emit, say, terminal_width
from housebook.engine.errors import Refusal
from housebook.present.reports import MEDIA_TYPES
from housebook.reports import NAMES
from housebook.server.operations.reports import ReportRequest, make_report
from housebook.server.operations.scope import Scope


@click.command()
@command(chain=True)
@click.argument("name", type=click.Choice(NAMES, case_sensitive=False))
@chain_options.whole
@chain_options.origin
@options.start
@options.end
@options.day
@click.option("--table", metavar="T", help="Only this table.")
@click.option(
    "-o", "--output", type=options.FILE, help="Write a file, in the format that its name ends with."
)
@click.option(
    "--format",
    "chosen",
    type=click.Choice(list(MEDIA_TYPES), case_sensitive=False),
    help="The format, whatever the file's name. html is a page to print.",
)
def report(
    office: Office,
    name: str,
    chain: bool,
    origin: str | None,
    start: str | None,
    end: str | None,
    day: str | None,
    table: str | None,
    output: Path | None,
    chosen: str | None,
) -> None:
    """Make a report for a regulator. A damaged log still gets one, which says so, and exit status 1.

    \b
      performance   rounds, wagered, won and voided, with each paytable's return
      changes       rule changes: who, when, why, and the values before and after
      events        significant events
      jackpots      each meter's account, and every win
      voids         void rounds and adjustments
      surveillance  mispayments and misdeals, by table and by croupier
      complaints    each complaint, its decision, and whether it was closed in time

    \b
    Example:
      housebook report performance --db casino.db --day yesterday -o day.xlsx
      housebook report jackpots --db 2025.db --db 2026.db --from 2025-07-01 --to 2026-06-30
    """
    as_json = office.as_json
    format, width = _format(output, chosen, as_json), None if output else terminal_width()
    with office.progress("Making the report"):
        made = office.run(
            make_report, Scope(chain, origin), ReportRequest(name, format, start, end, day, table, width)
        )
    if output is None:
        click.echo(made.content, nl=False)
    else:
        write_whole(output, made.content)
        if as_json:
            about = {"findings": made.findings, "no_activity": made.no_activity, "file": str(output)}
            emit({"gaps": made.gaps, "ok": not made.findings, **about})
        else:
            chain_options.tell_gaps(made.gaps, alone=made.alone, err=True)
            say(f"Wrote {output}.", err=True)
    if made.findings:
        if not as_json:
            first = made.findings[0].message
            say(f"The log is damaged, and the report says so. {first}", colour="red", err=True)
        raise click.exceptions.Exit(1)


def _format(output: Path | None, chosen: str | None, as_json: bool) -> str:
    if output:
        ending = output.suffix.lower().removeprefix(".")
        format = chosen or ("html" if ending == "htm" else ending)
        if format not in MEDIA_TYPES:
            endings = ", ".join(f".{known}" for known in MEDIA_TYPES)
            hint = " For a PDF, print the .html page from a browser." if ending == "pdf" else ""
            raise Refusal(
                "bad_format", f"End the name {output.name} with one of {endings}, or give --format.{hint}"
            )
        return format
    if as_json and chosen not in (None, "json"):
        raise Refusal("bad_format", f"Give --json or --format {chosen}, or else name a file with -o.")
    if chosen == "xlsx" and sys.stdout.isatty():
        raise Refusal("bad_format", "A workbook cannot be shown in a terminal. Name a file: -o report.xlsx")
    return chosen or ("json" if as_json else "txt")
