"""`housebook key` and `housebook checkpoint`: what to hand over early, so that a log can be held to it."""

from pathlib import Path

import click

from housebook.audit.controls.snapshots import checked_head
from housebook.audit.log.notes import Verifier
from housebook.audit.log.reader import Log, read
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

    reply = key_json(read(db, signed_key))
    if as_json:
        emit(reply)
    else:
        click.echo(reply["key"])


@click.command()
@options.db
@options.as_json
def checkpoint(db: Path, as_json: bool) -> None:
    """Print the log's signed head. Keep it elsewhere, for `verify --checkpoint`.

    \b
    Example:
      housebook checkpoint --db casino.db > monday.checkpoint
    """
    head = checkpoint_json(*read(db, checked_head))
    if as_json:
        emit(head)
    else:
        click.echo(head["checkpoint"].encode(), nl=False)  # as bytes, since a note is UTF-8 in any locale
