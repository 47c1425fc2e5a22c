"""Passwords in a process with no terminal, as under cron."""

import os
import subprocess
import sys

import pytest

ASK = "from housebook.cli import auth; print(auth.new_password('admin'))"


@pytest.mark.parametrize(
    ("piped", "printed"), [("one \none \n", "one \n"), ("one\ntwo\nthree\nthree", "three\n"), ("one\n", "")]
)
def test_a_piped_password_is_read_with_no_warning_and_no_echo(piped, printed):
    env = {name: value for name, value in os.environ.items() if not name.startswith("HOUSEBOOK_")}
    done = subprocess.run(
        [sys.executable, "-c", ASK],
        input=piped,
        env=env,
        text=True,
        capture_output=True,
        start_new_session=True,
    )
    assert done.stdout == printed and "Warning" not in done.stderr and "one" not in done.stderr.split()
    assert ("No password was typed" in done.stderr) == (not printed)
