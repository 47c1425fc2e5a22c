"""`housebook replay`."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from housebook.audit.chain.gaps import Gap
from housebook.cli import chain_options, options
from housebook.cli.office import Office, command
from housebook.cli.output import emit, say
from housebook.language.sections import Line
from housebook.server.operations.history import Scope, replay_rounds

_COLOURS = {"pass": "green", "warn": "yellow", "fail": "red"}


later_option = click.option(
    "--later", type=options.FILE, multiple=True, help="A log after a rollover, for its adjustments too."
)


def warn_of_later_logs(gaps: Sequence[Gap]) -> None:
    """Otherwise a player could be paid twice for one mistake."""
    if any(gap.kind == "log_missing" and gap.start for gap in gaps):
        warning = (
            "This log was rolled over. To see adjustments made since, give each log after it with --later, "
            "or add --chain to have them found."
        )
        say(warning, colour="yellow", err=True)


def tell(lines: Iterable[Line]) -> None:
    for line in lines:
        say(line.text, colour=_COLOURS.get(line.tone), bold=line.tone == "heading")


@click.command()
@command(chain=True)
@click.argument("rounds", metavar="ROUND...", nargs=-1, required=True)
@later_option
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
        tell(Line(**line) for line in reply["story"])
    if not (chain or origin or len(office.paths) > 1):
        warn_of_later_logs(replies[0]["gaps"])
    if any(reply["findings"] for reply in replies):
        raise click.exceptions.Exit(1)
