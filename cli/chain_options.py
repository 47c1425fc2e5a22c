"""The options of a command that reads a chain of logs, and how it says what is missing from one."""

from collections.abc import Sequence

import click

from housebook.audit.chain.gaps import Gap
from housebook.cli.output import emit, say

whole = click.option(
    "--chain",
    is_flag=True,
    help="Find the casino's other logs, from before and after a rollover, and read them too.",
)
origin = click.option(
    "--origin", metavar="ORIGIN", help="Answer for this log of the chain, which is found if need be."
)


def tell_gaps(gaps: Sequence[Gap], alone: bool, as_json: bool, *, err: bool = False) -> None:
    """Before the answer. For a log that was asked for alone it goes to stderr, so the output is as ever."""
    if gaps and as_json:
        emit({"gaps": gaps}, err=True)
    elif gaps:
        for gap in gaps:
            say(gap.message if alone else f"INCOMPLETE: {gap.message}", colour="yellow", err=alone or err)
        if alone and any(gap.kind == "log_missing" for gap in gaps):
            say("To read every log of the casino, add --chain.", colour="yellow", err=True)
