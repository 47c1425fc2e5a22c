"""`housebook replay`."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from housebook.audit.entries import LogClosed
from housebook.audit.history import History
from housebook.audit.log import Log, read
from housebook.audit.owed import add_later_adjustments
from housebook.audit.replay import Replay
from housebook.audit.replay import replay as replay_round
from housebook.cli import options
from housebook.cli.output import emit, say
from housebook.present.disputes.story import Line, story_json, story_lines

_COLOURS = {"pass": "green", "warn": "yellow", "fail": "red"}


later_option = click.option(
    "--later", type=options.FILE, multiple=True, help="A log after a rollover, for its adjustments too."
)


def replay_typed(log: Log, rounds: Sequence[str], later: Sequence[Path] = ()) -> tuple[list[Replay], bool]:
    """The replays, and whether a log that was not given could hold more adjustments to them."""
    history = History(log)
    # Table names are in lower case, so `MAIN-7` can mean only one round.
    replays = [replay_round(log, typed.strip().lower(), history) for typed in rounds]

    def follow(after: Log) -> tuple[str, str | None]:
        if after is not log:
            add_later_adjustments(after, log.created.origin, replays)
        return str(after.verifier), next((entry.successor_key for entry in after.events(LogClosed)), None)

    successors = dict([follow(log), *(read(path, follow) for path in later)])
    return replays, any(key and key not in successors for key in successors.values())


def warn_of_later_logs() -> None:
    """Otherwise a player could be paid twice for one mistake."""
    warning = "This log was rolled over. To see adjustments made since, give each log after it with --later."
    say(warning, colour="yellow", err=True)


def tell(lines: Iterable[Line]) -> None:
    for line in lines:
        say(line.text, colour=_COLOURS.get(line.tone), bold=line.tone == "heading")


@click.command()
@options.db
@click.argument("rounds", metavar="ROUND...", nargs=-1, required=True)
@later_option
@options.as_json
def replay(db: Path, rounds: tuple[str, ...], later: tuple[Path, ...], as_json: bool) -> None:
    """Work a round out again from its seed, rules and decisions, and tell its story.

    Where the record differs, both are shown, with what the player is owed, and the exit status is 1.
    This shows every seat's cards. For a player, use `housebook dispute statement`.

    \b
    Example:
      housebook replay --db casino.db main-7
    """
    created, (replays, incomplete) = read(db, lambda log: (log.created, replay_typed(log, rounds, later)))
    for number, replayed in enumerate(replays):
        if as_json:
            emit(story_json(replayed, created))
            continue
        if number:
            say()
        tell(story_lines(replayed, created))
    if incomplete:
        warn_of_later_logs()
    if any(replayed.findings for replayed in replays):
        raise click.exceptions.Exit(1)
