"""An option that takes one value never drops another in silence."""

import click
import pytest

from housebook.cli.main import main
from support.casino import played
from support.commands import run


def commands(group=main, path=()):
    ctx = click.Context(group)
    for name in group.list_commands(ctx):
        command = group.get_command(ctx, name)
        yield (*path, name), command
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


def test_every_option_of_every_command_that_takes_one_value_refuses_two():
    tried = [
        (path, option.opts[0])
        for path, command in commands()
        for option in command.params
        if isinstance(option, click.Option) and not (option.multiple or option.is_flag)
    ]
    assert len(tried) > 200
    for path, flag in tried:
        assert "was given 2 times" in run(*path, flag, "1", flag, "2", status=2).stderr, (path, flag)


@pytest.mark.parametrize("command", ["report performance", "rounds find", "replay main-1", "table list"])
def test_a_second_log_is_refused_however_it_is_spelled(tmp_path, command):
    first, second = played(tmp_path / "a.db", rounds=1), played(tmp_path / "b.db", rounds=1)
    assert "--db was given" in run(*command.split(), f"--db={first}", "--db", second, status=2).stderr
    run(*command.split(), "--db", first, "--db", first, env={"HOUSEBOOK_DB": str(second)})


def test_a_value_that_looks_like_an_option_is_no_repeat(tmp_path):
    log = played(tmp_path / "a.db", rounds=1)
    run("table", "suspend", "main", "--reason", "--db", "--db", log, "--json", "--json")
