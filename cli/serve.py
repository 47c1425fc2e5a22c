"""`housebook serve`: the HTTP API and the console."""

from pathlib import Path

import click

from housebook.cli import auth, options
from housebook.cli.log_setup import configure_logging
from housebook.cli.output import emit, say
from housebook.server.nightly.settings import DEFAULT_BACKUPS_KEPT, nightly_settings

_FOLDER = click.Path(file_okay=False, path_type=Path)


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
@click.option(
    "--nightly",
    "at",
    metavar="HH:MM",
    help="At this time on the casino's clock, back up, verify, check each --profile and report.",
)
@click.option("--backup-dir", type=_FOLDER, help="Where backups go. By default `backups`, beside the log.")
@click.option(
    "--keep-backups",
    type=click.IntRange(1, 10**6),
    metavar="N",
    help=f"Remove nightly backups beyond the newest N. The default is {DEFAULT_BACKUPS_KEPT}.",
)
@click.option(
    "--profile", "specs", multiple=True, metavar="P", help="A profile to check each night. Repeatable."
)
@click.option("--reports-dir", type=_FOLDER, help="Where each day's reports go. By default, beside the log.")
@options.as_json
def serve(
    db: Path,
    key_file: Path | None,
    host: str,
    port: int,
    witnesses: Path | None,
    at: str | None,
    backup_dir: Path | None,
    keep_backups: int | None,
    specs: tuple[str, ...],
    reports_dir: Path | None,
    as_json: bool,
) -> None:
    """Run the HTTP API and the back-office console, until Ctrl-C or SIGTERM.

    While it runs, it is the log's only writer. Commands on the same log go through it.

    \b
    Example:
      housebook serve --db casino.db --port 8000
      housebook serve --db casino.db --nightly 06:30 --backup-dir /mnt/backups --profile malta
    """
    from housebook.server import serving

    def ready(url: str, warnings: list[str]) -> None:
        if as_json:
            emit({"url": url, "warnings": warnings})
            return
        say(f"Listening on {url}")
        for warning in warnings:
            say(warning, colour="yellow", err=True)

    if at is None and (keep_backups or specs or reports_dir):
        raise click.UsageError("--keep-backups, --profile and --reports-dir need --nightly.")
    nightly = None if at is None else nightly_settings(at, keep_backups, specs, reports_dir)
    configure_logging("info")
    serving.serve(
        db,
        key_file,
        host,
        port,
        ready=ready,
        witnesses=witnesses,
        backups=backup_dir and backup_dir.absolute(),
        nightly=nightly,
    )
