"""click keeps the last value of an option that is given twice. Here that is refused, in every command."""

from copy import copy

import click


def refuse_repeated_options(command: click.Command, parent: click.Context, args: list[str]) -> None:
    """`args` are those after the command's name. Giving one value twice loses nothing, so it may stay."""
    single = {
        option.name: option
        for option in command.params
        if isinstance(option, click.Option) and not (option.multiple or option.is_flag or option.count)
    }
    gathering = copy(command)
    gathering.params = [copy(param) for param in command.params]
    for param in gathering.params:
        param.multiple = param.multiple or param.name in single
    # Whatever else is wrong with the line is left for the real parse to report.
    ctx = click.Context(gathering, parent, command.name, resilient_parsing=True)
    values, rest, _ = gathering.make_parser(ctx).parse_args(list(args))
    for name, option in single.items():
        given = values.get(name or "")
        if isinstance(given, list) and len(set(given)) > 1:
            flag = max(option.opts, key=len)
            message = f"{flag} was given {len(given)} times, but this command takes only one. Give it once."
            raise click.UsageError(message, ctx)
    if isinstance(command, click.Group) and rest and (inner := command.get_command(ctx, rest[0])):
        refuse_repeated_options(inner, ctx, rest[1:])
