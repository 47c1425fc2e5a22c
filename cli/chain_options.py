"""The options of a command that reads a chain of logs, and how it says what is missing from one."""

from collections.abc import Sequence

import click

from housebook.audit.chain.gaps import Gap
from housebook.cli import options
from housebook.cli.output import emit, say

_FOUND_BY_CHAIN = (
    "If a log was moved, list its folder in earlier-logs.txt, beside the newest log. --chain then finds it."
)

whole = click.option(
    "--chain",
    is_flag=True,
    help="Find the casino's other logs, from before and after a rollover, and read them too.",
)
origin = click.option(
    "--origin", metavar="ORIGIN", help="Answer for this log of the chain, which is found if need be."
)
later = click.option(
    "--later", type=options.FILE, multiple=True, help="A log after a rollover, for its adjustments too."
)


def tell_gaps(gaps: Sequence[Gap], *, alone: bool = False, as_json: bool = False, err: bool = False) -> None:
    """Call it before the answer. For a log that was read `alone`, it writes to standard error."""
    if gaps and as_json:
        emit({"gaps": gaps}, err=True)
    elif gaps:
        for gap in gaps:
            say(gap.message if alone else f"INCOMPLETE: {gap.message}", colour="yellow", err=alone or err)
        if any(gap.kind == "log_missing" for gap in gaps):
            advice = "To read every log of the casino, add --chain." if alone else _FOUND_BY_CHAIN
            say(advice, colour="yellow", err=True)


def warn_of_later_logs(gaps: Sequence[Gap]) -> None:
    """Otherwise a player could be paid twice for one mistake."""
    if any(gap.kind == "log_missing" and gap.start for gap in gaps):
        warning = (
            "This log was rolled over. To see adjustments made since, give each log after it with --later, "
            "or add --chain to have them found."
        )
        say(warning, colour="yellow", err=True)
