"""`housebook key` and `housebook checkpoint`: what to hand over early, so that a log can be held to it."""

import click

from housebook.cli import chain_options
from housebook.cli.office import Office
from housebook.cli.office_options import reads
from housebook.cli.output import emit
from housebook.server.operations import anchors


@click.command()
@chain_options.origin
@reads
def key(office: Office, origin: str | None) -> None:
    """Print the log's verifier key. It is public: give it to auditors, for `verify --key`.

    \b
    Example:
      housebook key --db casino.db > casino.pub
    """
    reply = office.run(anchors.verifier_key, origin)
    if office.as_json:
        emit(reply)
    else:
        click.echo(reply["key"])


@click.command()
@click.option("--witnessed", is_flag=True, help="The latest head that has cosignatures, with them.")
@reads
def checkpoint(office: Office, witnessed: bool) -> None:
    """Print the log's signed head. Keep it elsewhere, for `verify --checkpoint`.

    \b
    Example:
      housebook checkpoint --db casino.db > monday.checkpoint
    """
    head = office.run(anchors.signed_head, witnessed)
    if office.as_json:
        emit(head)
    else:
        click.echo(head["checkpoint"].encode(), nl=False)  # as bytes, since a note is UTF-8 in any locale
