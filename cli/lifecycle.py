"""`housebook init`, `backup`, `rollover` and `upgrade`: a log's beginning, its copies and its successor."""

from functools import partial
from pathlib import Path

import click

from housebook.cli import auth, options
from housebook.cli.office import Office, command
from housebook.cli.output import emit, progress, say
from housebook.engine.errors import Refusal
from housebook.floor import create
from housebook.floor.backup import backup as make_backup
from housebook.floor.keys import PrivateFiles
from housebook.floor.rollover import rollover as roll_over
from housebook.present.office.rollover import rollover_json, rollover_lines
from housebook.server.operations import installation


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
@options.db
@click.option("-o", "--output", required=True, type=options.FILE, help="The copy. It must not exist yet.")
@auth.user
@auth.key_file
@options.as_json
def backup(db: Path, output: Path, user: str | None, key_file: Path | None, as_json: bool) -> None:
    """Copy a log, and keep the copy only if it verifies. It works while the service is running.

    The copy holds no private key and no password. It needs an admin.

    \b
    Example:
      housebook backup --db casino.db -o casino-2026-03-01.db --user admin
    """
    with progress("Verifying the copy") as advance:
        verdict = make_backup(db, output, key_file, partial(auth.sign_in, user), advance)
    if as_json:
        emit(verdict)
    else:
        say(f"Wrote {output}, and verified it. It has {verdict.entries:,} entries.")


@click.command()
@options.db
@click.option("--to", required=True, type=options.FILE, help="The new log. It must not exist yet.")
@auth.user
@auth.key_file
@click.option(
    "--new-key-file", type=options.FILE, help="Where the new key goes. By default beside the old one."
)
@options.as_json
def rollover(
    db: Path, to: Path, user: str | None, key_file: Path | None, new_key_file: Path | None, as_json: bool
) -> None:
    """Start a new log, with a new key, that carries over rules, tables, users and meters.

    Use it to change the key, to archive a year, after a restore, or when the key is lost. It needs an
    admin. If the password file is lost too, it sets a new password for that admin, and logs that nobody
    signed in.

    \b
    Example:
      housebook rollover --db casino.db --to casino-2027.db --user admin
    """

    def recover(admins: list[str], missing: Path) -> tuple[str, str]:
        if user is None and len(admins) != 1:
            raise Refusal(
                "admin_needed", f"Name an admin with --user: {', '.join(admins) or 'there is none'}."
            )
        say(f"There is no password file at {missing}. If it is elsewhere, stop and use --key-file.", err=True)
        return user or admins[0], auth.new_password(user or admins[0])

    done = roll_over(
        db,
        to,
        key_file=key_file,
        new_key_file=new_key_file,
        sign_in=partial(auth.sign_in, user),
        recover=recover,
    )
    facts = rollover_json(done.created, done.follows, done.carried, to, done.key_file)
    if as_json:
        emit(facts)
    else:
        for line in rollover_lines(facts):
            say(line)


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
