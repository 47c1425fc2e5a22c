"""`housebook serve`: the HTTP API and the console."""

from pathlib import Path

import click

from housebook.cli import auth, options
from housebook.cli.failures import configure_logging
from housebook.cli.output import emit, say


@click.command()
@options.db
@auth.key_file
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port."
)
@click.option(
    "--witnesses", type=options.FILE, metavar="POLICY", help="Get each new head cosigned by these witnesses."
)
@options.as_json
def serve(
    db: Path, key_file: Path | None, host: str, port: int, witnesses: Path | None, as_json: bool
) -> None:
    """Run the HTTP API and the back-office console, until Ctrl-C or SIGTERM.

    While it runs, it is the log's only writer. Commands that only read still work.

    \b
    Example:
      housebook serve --db casino.db --port 8000
    """
    from housebook.server import serving

    def ready(url: str, warnings: list[str]) -> None:
        if as_json:
            emit({"url": url, "warnings": warnings})
            return
        say(f"Listening on {url}")
        for warning in warnings:
            say(warning, colour="yellow", err=True)

    configure_logging("info")
    serving.serve(db, key_file, host, port, ready=ready, witnesses=witnesses)
