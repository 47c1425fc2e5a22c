"""`housebook replay`."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from housebook.audit.controls.history import History
from housebook.audit.disputes.owed import add_later_adjustments
from housebook.audit.disputes.replay import Replay
from housebook.audit.disputes.replay import replay as replay_round
from housebook.audit.log.entries import read_round_id
from housebook.audit.log.reader import Log, read
from housebook.cli import options
from housebook.cli.output import emit, say
from housebook.language.sections import Line
from housebook.present.disputes.story import story_json

_COLOURS = {"pass": "green", "warn": "yellow", "fail": "red"}


later_option = click.option(
    "--later", type=options.FILE, multiple=True, help="A log after a rollover, for its adjustments too."
)


def replay_typed(log: Log, rounds: Sequence[str], later: Sequence[Path] = ()) -> tuple[list[Replay], bool]:
    """The replays, and whether a log that was not given could hold more adjustments to them."""
    history = History(log)
    replays = [replay_round(log, read_round_id(typed), history) for typed in rounds]

    def follow(after: Log) -> tuple[str, str | None]:
        if after is not log:
            add_later_adjustments(after, log.created.origin, replays)
        return str(after.verifier), History(after).state.successor_key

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
    replies = [story_json(replayed, created) for replayed in replays]
    for number, reply in enumerate(replies):
        if as_json:
            emit(reply)
            continue
        if number:
            say()
        tell(Line(**line) for line in reply["story"])
    if incomplete:
        warn_of_later_logs()
    if any(reply["findings"] for reply in replies):
        raise click.exceptions.Exit(1)
