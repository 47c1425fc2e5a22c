"""`housebook verify`."""

from pathlib import Path

import click

from housebook.audit.anchors import read_checkpoint, read_key
from housebook.audit.verification.verify import verify as verify_log
from housebook.cli import options
from housebook.cli.output import emit, progress, say
from housebook.present.verdict import verdict_json, verdict_lines


@click.command()
@click.option(
    "--db",
    "paths",
    type=options.FILE,
    envvar="HOUSEBOOK_DB",
    show_envvar=True,
    required=True,
    multiple=True,
    help="A log. Repeat it for many.",
)
@click.option("--key", "key_file", type=options.FILE, help="A verifier key, obtained elsewhere.")
@click.option(
    "--checkpoint",
    "checkpoint_files",
    type=options.FILE,
    multiple=True,
    help="A signed head, kept elsewhere.",
)
@options.as_json
@click.pass_context
def verify(
    ctx: click.Context,
    paths: tuple[Path, ...],
    key_file: Path | None,
    checkpoint_files: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Check a whole log: its signature, its file, every control, and every card and payout.

    \b
    Example:
      housebook verify --db casino.db --key casino.pub --checkpoint monday.checkpoint
    """
    key = read_key(key_file) if key_file else None
    checkpoints = [read_checkpoint(file) for file in checkpoint_files]
    with progress("Verifying") as report:
        verdicts = [verify_log(path, key, checkpoints, report) for path in paths]
    for verdict in verdicts:
        if as_json:
            emit(verdict_json(verdict))
        else:
            heading, *details = verdict_lines(verdict)
            say(heading, colour="green" if verdict.ok else "red", bold=True)
            for line in details:
                say(line)
    ctx.exit(0 if all(verdict.ok for verdict in verdicts) else 1)
