"""Run a command as a user would, inside the test's process."""

import json

from click.testing import CliRunner

from housebook.cli.main import main


def run(*args, status=0, input=None, env=None):
    result = CliRunner().invoke(
        main, [str(arg) for arg in args], input=input, env=env, catch_exceptions=False
    )
    assert "A fault in Housebook" not in result.stderr, result.stderr
    assert result.exit_code == status, result.output
    return result


def run_json(*args, **options):
    """Every result of the command."""
    return [json.loads(line) for line in run(*args, "--json", **options).stdout.splitlines()]


def one_json(*args, **options):
    (result,) = run_json(*args, **options)
    return result
