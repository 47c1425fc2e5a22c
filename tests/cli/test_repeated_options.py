"""A second log, anchor, profile or filter is never dropped in silence. Other options can be overridden."""

import click
import pytest

from housebook.cli.main import main
from support.casino import played
from support.commands import run, run_json


def commands(group=main, path=()):
    ctx = click.Context(group)
    for name in group.list_commands(ctx):
        command = group.get_command(ctx, name)
        yield (*path, name), command
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


def test_every_command_that_reads_one_log_refuses_two():
    tried = [
        path
        for path, command in commands()
        if any(option.opts == ["--db"] and not option.multiple for option in command.params)
    ]
    assert len(tried) > 30
    for path in tried:
        assert "--db was given 2 times" in run(*path, "--db", "1", "--db", "2", status=2).stderr, path


@pytest.mark.parametrize(
    "line",
    [
        *(f"comply {flag}" for flag in ("--key", "--profile", "--from", "--to", "--day")),
        *(f"rounds find {flag}" for flag in ("--player", "--table", "--weekday", "--hand", "--outcome")),
        *(f"{command} --table" for command in ("report", "rules show", "rules diff", "change rollback")),
        *(f"{command} --policy" for command in ("verify", "comply", "dispute check", "dispute checker")),
        *("serve --witnesses", "replay --origin", "rounds find --number", "check list --kind"),
        *("reconcile --record", "reconcile --sheet-table"),
        "digest --against",
        "reconcile --sheet",
        "rng test --from",
    ],
)
def test_a_second_anchor_profile_or_filter_is_refused(line):
    *command, flag = line.split()
    assert f"{flag} was given 2 times" in run(*command, flag, "1", flag, "2", status=2).stderr


def test_a_script_can_override_its_own_default(tmp_path):
    log = tmp_path / "a.db"
    defaults = ["--db", log, "--rules", "oasis", "--rounds", 5, "--table", "main", "--seed", "a"]
    run("play", *defaults, "--rules", "caribbean-stud", "--rounds", 2, "--table", "vip", "--seed", "b")
    found = run_json("rounds", "find", "--db", log, "--last", 1, "--last", 9)
    assert [match["round"] for match in found] == ["vip-2", "vip-1"]


def test_one_log_under_two_names_is_no_repeat(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("table", "list", "--db", played(tmp_path / "a.db", rounds=1), "--db", "./a.db")


@pytest.mark.parametrize("command", ["report performance", "rounds find", "replay main-1", "table list"])
def test_a_second_log_is_refused_however_it_is_spelled(tmp_path, command):
    first, second = played(tmp_path / "a.db", rounds=1), played(tmp_path / "b.db", rounds=1)
    said = run(*command.split(), f"--db={first}", "--db", second, status=2).stderr
    assert ("--db was given" if command == "table list" else "logs of two casinos") in said
    run(*command.split(), "--db", first, "--db", first, env={"HOUSEBOOK_DB": str(second)})


def test_a_value_that_looks_like_an_option_is_no_repeat(tmp_path):
    log = played(tmp_path / "a.db", rounds=1)
    run("table", "suspend", "main", "--reason", "--db", "--db", log, "--json", "--json")
