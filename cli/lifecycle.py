"""`housebook init`, `backup`, `rollover` and `upgrade`: a log's beginning, its copies and its successor."""

from contextlib import nullcontext
from pathlib import Path
from typing import cast

import click

from housebook.audit.log import cosigned_heads
from housebook.cli import auth, options
from housebook.cli.office import Office
from housebook.cli.office_options import command
from housebook.cli.output import emit, progress, say, say_lines, warn
from housebook.engine.errors import Refusal
from housebook.floor import create
from housebook.floor.backup import verified_copy, writing
from housebook.floor.keys import PrivateFiles
from housebook.floor.live_rollover import HOLD_SECONDS, MAX_HOLD_SECONDS
from housebook.floor.new_log import require_free_name
from housebook.floor.succession import is_in_use
from housebook.present.office.rollover import rollover_lines
from housebook.server.operations import custody, installation


@click.command()
@options.db
@click.option("--operator", required=True, metavar="NAME", help="The casino's name, as reports show it.")
@click.option("--timezone", required=True, metavar="ZONE", help="Such as Europe/Malta.")
@click.option("--admin", required=True, metavar="USER", help="The first admin, who adds the other users.")
@click.option(
    "--day-starts", default="00:00", show_default=True, metavar="HH:MM", help="When a gaming day starts."
)
@auth.key_file
@options.as_json
def init(
    db: Path, operator: str, timezone: str, admin: str, day_starts: str, key_file: Path | None, as_json: bool
) -> None:
    """Create a live log, its private key and its first admin. It never overwrites a file.

    The admin's password is asked for, or comes from HOUSEBOOK_NEW_PASSWORD.

    \b
    Example:
      housebook init --db casino.db --operator "Harbour Casino" \\
        --timezone Europe/Malta --day-starts 06:00 --admin admin
    """
    verifier = create.create_log(
        db,
        key_file,
        mode="live",
        operator=operator,
        timezone=timezone,
        day_starts=day_starts,
        admin=admin,
        password=auth.new_password,
    )
    key = PrivateFiles.of(db, key_file).key
    if as_json:
        emit({"log": str(db), "origin": verifier.name, "key": str(verifier), "key_file": str(key)})
        return
    say(f"Created the live log {db}, with the origin {verifier.name}.")
    say(f"Its private key is {key}. Keep that file's folder on another disk, and out of any restore.")
    say("Next: add two managers with `housebook user add`, and give auditors the output of `housebook key`.")


@click.command()
@command(key_file=True)
@click.option(
    "-o",
    "--output",
    type=options.FILE,
    help="The copy. It must not exist yet. Without it, a running service keeps one in its backup folder.",
)
def backup(office: Office, output: Path | None) -> None:
    """Copy a log, and keep the copy only if it verifies. It works while the service is running.

    The copy holds no private key and no password. It needs an admin. With --url, it is written on this
    machine. A log that was rolled over is still copied, with a warning that names its successor.

    \b
    Example:
      housebook backup --db casino.db -o casino-2026-03-01.db --user admin
    """
    if output:
        require_free_name(output)  # before a long download
    elif office.paths:
        office.follow_rollovers()  # the service copies the log that it holds
    with writing(output) if output else nullcontext(), office.progress("Verifying the copy"):
        made = office.run(custody.copy_log, to=output) if output else office.run(custody.keep_backup)
    if isinstance(made, tuple):
        received, notes = made
        cosigned_heads.keep(received.path, notes)
        with progress("Verifying what was received") as advance:
            made = verified_copy(received.path, cast(Path, output), advance)
    if office.as_json:
        emit(made)
        return
    where = "" if output else " on the service's machine"
    say(f"Wrote {made.log}{where}, and verified it. It has {made.entries:,} entries.")
    warn(*(warning.message for warning in made.warnings if warning.code == "rolled_over"), err=True)


@click.command()
@command(key_file=True, request_id=True, follows=False)
@click.option(
    "--to",
    type=options.FILE,
    help="The new log. It must not exist yet. A running service can choose the name, and with --url it must.",
)
@click.option(
    "--new-key-file", type=options.FILE, help="Where the new key goes. By default beside the old one."
)
@click.option(
    "--wait",
    type=click.FloatRange(0, MAX_HOLD_SECONDS),
    default=HOLD_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="How long a running service may hold new rounds while the open ones finish.",
)
def rollover(office: Office, to: Path | None, new_key_file: Path | None, wait: float) -> None:
    """Start a new log, with a new key, that carries over rules, tables, users and meters.

    Use it to change the key, to archive a year, after a restore, or when the key is lost. It needs an
    admin. If the password file is lost too, it sets a new password for that admin, and logs that nobody
    signed in.

    A running service goes on in the new log without stopping, and so do its round numbers. If a round is
    still open after --wait, nothing changes, and its table is named.

    \b
    Example:
      housebook rollover --db casino.db --to casino-2027.db --user admin
    """
    user = office.user
    # With no service, the log that is named is meant: it may be a backup, or its successor may be lost.
    if office.paths and is_in_use(office.paths[0], office.key_file):
        office.follow_rollovers()

    def recover(admins: list[str], missing: Path) -> tuple[str, str]:
        if user is None and len(admins) != 1:
            raise Refusal(
                "admin_needed", f"Name an admin with --user: {', '.join(admins) or 'there is none'}."
            )
        say(f"There is no password file at {missing}. If it is elsewhere, stop and use --key-file.", err=True)
        return user or admins[0], auth.new_password(user or admins[0])

    facts = office.run(custody.roll_over, to, new_key_file, wait, office.request_id, recover=recover)
    facts["log"] = str(to or facts["log"])  # as it was typed
    if office.as_json:
        emit(facts)
    else:
        say_lines(rollover_lines(facts))


@click.command()
@command(key_file=True)
def upgrade(office: Office) -> None:
    """Give a log the newest layout of tables and views. No entry changes. It needs an admin.

    Only a feature that says so needs this. Afterwards, versions that lack the layout refuse the log
    as newer than they know, so upgrade Housebook for auditors first.

    \b
    Example:
      housebook upgrade --db casino.db --user admin
    """
    before, layout = office.run(installation.upgrade_layout)
    done = f"now has layout {layout}" if layout > before else f"already has the newest layout, {layout}"
    log = office.log_name
    office.done({"log": log, "layout": layout, "upgraded": layout > before}, f"{log} {done}.")
