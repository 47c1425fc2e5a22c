"""`housebook replay`."""

from collections.abc import Iterable
from pathlib import Path

import click

from housebook.audit.entries import LogCreated
from housebook.audit.history import History
from housebook.audit.log import Log, read
from housebook.audit.replay import Replay
from housebook.audit.replay import replay as replay_round
from housebook.cli import options
from housebook.cli.output import emit, say
from housebook.present.story import Line, story_json, story_lines

_COLOURS = {"pass": "green", "warn": "yellow", "fail": "red"}


def round_id(typed: str) -> str:
    """Table names are in lower case, so `MAIN-7` can mean only one round."""
    return typed.strip().lower()


def tell(lines: Iterable[Line]) -> None:
    for line in lines:
        say(line.text, colour=_COLOURS.get(line.tone), bold=line.tone == "heading")


@click.command()
@options.db
@click.argument("rounds", metavar="ROUND...", nargs=-1, required=True)
@options.as_json
def replay(db: Path, rounds: tuple[str, ...], as_json: bool) -> None:
    """Work a round out again from its seed, rules and decisions, and tell its story.

    Where the record differs, both are shown, with what the player is owed, and the exit status is 1.
    This shows every seat's cards. For a player, use `housebook dispute statement`.

    \b
    Example:
      housebook replay --db casino.db main-7
    """

    def job(log: Log) -> tuple[LogCreated, list[Replay]]:
        history = History(log)
        return log.created, [replay_round(log, round_id(typed), history) for typed in rounds]

    created, replays = read(db, job)
    for number, replayed in enumerate(replays):
        if as_json:
            emit(story_json(replayed, created))
            continue
        if number:
            say()
        tell(story_lines(replayed, created))
    if any(replayed.findings for replayed in replays):
        raise click.exceptions.Exit(1)
