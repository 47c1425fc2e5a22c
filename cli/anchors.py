"""`housebook key` and `housebook checkpoint`: what to hand over early, so that a log can be held to it."""

from pathlib import Path

import click

from housebook.audit.log import Log, read
from housebook.audit.notes import Verifier
from housebook.cli import options
from housebook.cli.output import emit
from housebook.present.anchors import checkpoint_json, key_json


@click.command()
@options.db
@options.as_json
def key(db: Path, as_json: bool) -> None:
    """Print the log's verifier key. It is public: give it to auditors, for `verify --key`.

    \b
    Example:
      housebook key --db casino.db > casino.pub
    """

    def signed_key(log: Log) -> Verifier:
        log.entry(0)  # a key that signed nothing is not the log's
        return log.verifier

    verifier = read(db, signed_key)
    if as_json:
        emit(key_json(verifier))
    else:
        click.echo(str(verifier))


@click.command()
@options.db
@options.as_json
def checkpoint(db: Path, as_json: bool) -> None:
    """Print the log's signed head. Keep it elsewhere, for `verify --checkpoint`.

    \b
    Example:
      housebook checkpoint --db casino.db > monday.checkpoint
    """
    head = read(db, checkpoint_json)
    if as_json:
        emit(head)
    else:
        click.echo(head["checkpoint"].encode(), nl=False)  # as bytes, since a note is UTF-8 in any locale
