"""The entry point. A command's module is imported only when it runs, so that `--help` starts quickly."""

import importlib
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from housebook.cli.repeated_options import refuse_repeated_options

# name: (module in this package, function, the line in `housebook --help`)
COMMANDS = {
    "demo": ("demo", "demo", "See it all work: rules, play, replay and a forgery caught."),
    "rules": ("rules", "rules", "List, write, check and compare house rules."),
    "analyze": ("analyze", "analyze", "Work out the house edge of a game, and its PAR sheet."),
    "hand": ("hand", "hand", "Rank and compare poker hands."),
    "settle": ("settle", "settle", "Work out what one hand against the house pays."),
    "play": ("play", "play", "Deal rounds into a log, automatically or at the terminal."),
    "replay": ("replay", "replay", "Work a round out again from its seed, and tell its story."),
    "verify": ("verify", "verify", "Check a whole log: signature, controls and every payout."),
    "mirror": ("mirror", "mirror", "Keep a copy of a service's log, and replay each entry as it comes."),
    "key": ("anchors", "key", "Print a log's verifier key."),
    "checkpoint": ("anchors", "checkpoint", "Print a log's signed head."),
    "init": ("lifecycle", "init", "Create a live log and its first admin."),
    "user": ("users", "user", "Add, list and disable users."),
    "second-factor": ("second_factor", "second_factor", "Enrol, reset and require codes from a phone."),
    "token": ("users", "token", "Create, list and revoke tokens."),
    "change": ("changes", "change", "Propose and approve rule changes."),
    "meter": ("meters", "meter", "List jackpot meters, and open, correct or move one."),
    "table": ("tables", "table", "List, suspend, resume and close tables."),
    "rounds": ("rounds", "rounds", "Find, void and adjust rounds."),
    "complaint": ("complaints", "complaint", "Open, decide and list players' complaints."),
    "dispute": ("dispute", "dispute", "Write a player's statement, and export or check evidence."),
    "reconcile": ("reconcile", "reconcile", "Check a spreadsheet of rounds dealt elsewhere."),
    "comply": ("comply", "comply", "Check a log against a jurisdiction's profile."),
    "check": ("checks", "check", "List and fetch kept checks, and sign off a manual one."),
    "report": ("report", "report", "Make a report for a regulator."),
    "digest": ("digest", "digest", "Checksum the installed code and the rules in force."),
    "rng": ("rng", "rng", "Test the shuffle, or dump its output for a lab."),
    "backup": ("lifecycle", "backup", "Copy a log, and verify the copy."),
    "rollover": ("lifecycle", "rollover", "Start a new log, with a new key, that follows this one."),
    "upgrade": ("lifecycle", "upgrade", "Give a log the newest layout of tables and views."),
    "serve": ("serve", "serve", "Run the HTTP API and the back-office console."),
}


@contextmanager
def _if_output_fails() -> Iterator[None]:
    """A closed pipe or a full disk. Python and click would exit with 1, which is the status of a finding."""
    try:
        yield
    except OSError:
        sys.stdout = sys.stderr = io.StringIO()  # or Python would flush them, and fail, on its way out
        sys.exit(2)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, function, _ = COMMANDS[cmd_name]
        command: click.Command = getattr(importlib.import_module(f"housebook.cli.{module}"), function)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            refuse_repeated_options(command, ctx, rest)
        return name, command, rest

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, line) for name, (_, _, line) in COMMANDS.items()])

    def main(self, *args: Any, **named: Any) -> Any:
        with _if_output_fails():  # while click shows a usage error
            return super().main(*args, **named)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _if_output_fails():  # during --help or --version
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        from housebook.cli.failures import plain_failures

        with _if_output_fails(), plain_failures(ctx):
            return super().invoke(ctx)


@click.group(cls=_Commands, name="housebook", context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="housebook")
def main() -> None:
    """House rules in YAML, a seeded poker engine, and a log that anyone can replay.

    Exit status: 0 all is well, 1 a check found something, 2 the command could not do its job.

    \b
    Example:
      housebook demo
    """
