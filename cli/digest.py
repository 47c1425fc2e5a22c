"""`housebook digest`."""

from pathlib import Path

import click

from housebook.audit.log.files import write_whole
from housebook.cli import options
from housebook.cli.office import Office
from housebook.cli.office_options import command
from housebook.cli.output import emit, say, say_lines
from housebook.compliance.digest import compare, load, take
from housebook.engine.errors import Refusal
from housebook.present.compliance import digest as shown
from housebook.server.operations import installation


@click.command()
@command(optional=True)
@click.option("--against", type=options.FILE, help="An earlier digest. Any difference gives exit status 1.")
@click.option("-o", "--output", type=options.FILE, help="Keep this digest in a file, to compare with later.")
def digest(office: Office, against: Path | None, output: Path | None) -> None:
    """Checksum the installed code and data files, and with --db, the rules in force at each table.

    With --url, the code is the service's.

    \b
    Example:
      housebook digest --db casino.db -o approved.json
      housebook digest --db casino.db --against approved.json
    """
    earlier = load(against) if against else None
    if against and output and output.exists() and output.samefile(against):
        raise Refusal("file_exists", f"{output} is the digest to compare with. Give -o another name.")
    now = office.run(installation.take_digest) if office.has_log else take()
    differences = compare(earlier, now) if earlier else []
    if output:
        write_whole(output, shown.as_file(now))
    if office.as_json:
        emit(shown.as_json(now, earlier, differences))
    else:
        say_lines(shown.lines(now))
        for line in shown.comparison_lines(now, earlier, differences) if earlier else ():
            say(line, colour="red" if differences else None)
    if differences:
        raise click.exceptions.Exit(1)
