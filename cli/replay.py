"""`housebook replay`."""

from pathlib import Path

import click

from housebook.cli import chain_options
from housebook.cli.office import Office
from housebook.cli.office_options import command
from housebook.cli.output import emit, say, say_toned
from housebook.language.sections import Line
from housebook.server.operations.disputes import replay_rounds
from housebook.server.operations.scope import Scope


@click.command()
@command(chain=True)
@click.argument("rounds", metavar="ROUND...", nargs=-1, required=True)
@chain_options.later
@chain_options.whole
@chain_options.origin
def replay(
    office: Office, rounds: tuple[str, ...], later: tuple[Path, ...], chain: bool, origin: str | None
) -> None:
    """Work a round out again from its seed, rules and decisions, and tell its story.

    Where the record differs, both are shown, with what the player is owed, and the exit status is 1.
    This shows every seat's cards. For a player, use `housebook dispute statement`.
    If several logs of a chain have a round of that id, each is told.

    \b
    Example:
      housebook replay --db casino.db main-7
    """
    fitting = office.run(replay_rounds, Scope(chain, origin), list(rounds), list(later))
    replies = [reply for fits in fitting for reply in fits]
    for fits in fitting:
        if len(fits) > 1:
            said = (
                f"{len(fits)} logs have a round {fits[0]['round']}. Each follows. Choose one with --origin."
            )
            say(said, colour="yellow", err=office.as_json)
    for number, reply in enumerate(replies):
        if office.as_json:
            emit(reply)
            continue
        if number:
            say()
        say_toned(Line(**line) for line in reply["story"])
    if not (chain or origin or len(office.paths) > 1):
        chain_options.warn_of_later_logs(replies[0]["gaps"])
    if any(reply["findings"] for reply in replies):
        raise click.exceptions.Exit(1)
