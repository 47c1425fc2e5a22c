"""click keeps the last value of an option that is given twice, which lets a script override its own default.

That is refused only for logs, anchors, profiles and filters, where the answer would seem to cover both.
"""

import os
from copy import copy

import click

_LOGS_AND_ANCHORS = {
    "--db",
    "--url",
    "--origin",
    "--key",
    "--policy",
    "--witnesses",
    "--against",
    "--profile",
}
_FILTERS = {
    *("--table", "--player", "--number", "--from", "--to", "--day", "--weekday", "--hand", "--outcome"),
    *("--kind", "--sheet", "--sheet-table", "--record"),
}
# In these commands the same flag names something else.
_NOT_FILTERS = {
    ("adjust", "--origin"),
    ("play", "--table"),
    ("settle", "--player"),
    ("new", "--from"),
    ("move", "--to"),
    ("rollover", "--to"),
}


def refuse_repeated_options(command: click.Command, parent: click.Context, args: list[str]) -> None:
    """`args` are those after the command's name. Giving one value twice loses nothing, so it may stay."""
    single = {
        option.name: (flag, option)
        for option in command.params
        for flag in (_LOGS_AND_ANCHORS | _FILTERS).intersection(option.opts)
        if not option.multiple and (command.name, flag) not in _NOT_FILTERS
    }
    gathering = copy(command)
    gathering.params = [copy(param) for param in command.params]
    for param in gathering.params:
        param.multiple = param.multiple or param.name in single
    # Whatever else is wrong with the line is left for the real parse to report.
    ctx = click.Context(gathering, parent, command.name, resilient_parsing=True)
    values, rest, _ = gathering.make_parser(ctx).parse_args(list(args))
    for name, (flag, option) in single.items():
        given = values.get(name or "")
        meaning = os.path.realpath if isinstance(option.type, click.Path) else str
        if isinstance(given, list) and len(set(map(meaning, given))) > 1:
            message = f"{flag} was given {len(given)} times, but this command takes only one. Give it once."
            raise click.UsageError(message, ctx)
    if isinstance(command, click.Group) and rest and (inner := command.get_command(ctx, rest[0])):
        refuse_repeated_options(inner, ctx, rest[1:])
