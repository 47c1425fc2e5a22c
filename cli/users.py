"""`housebook user` and `housebook token`."""

from typing import get_args

import click

from housebook.audit.log.entries import Role
from housebook.cli import auth
from housebook.cli.office import Office
from housebook.cli.office_options import command, reads, writes
from housebook.cli.output import listing, warn
from housebook.present.office.staff import (
    UserReply,
)
from housebook.server.operations import about, users

_tables = click.option(
    "--table",
    "tables",
    multiple=True,
    metavar="TABLE",
    help="A table that a dealer deals at. May be repeated.",
)


def _done(office: Office, reply: UserReply, line: str, reason: str | None = None) -> None:
    office.done(reply, line, reason)
    if not office.as_json:
        warn(*reply["warnings"], err=True)


@click.group()
def user() -> None:
    """Add, list and disable users. Changing them needs an admin.

    \b
    Example:
      housebook user add manager1 --role manager --db casino.db --user admin
    """


@user.command()
@writes
@click.argument("name")
@click.option(
    "--role", required=True, type=click.Choice(get_args(Role), case_sensitive=False), help="Their one role."
)
@_tables
@click.option("--no-password", is_flag=True, help="They act only through a token, as a game server does.")
def add(office: Office, name: str, role: Role, tables: tuple[str, ...], no_password: bool) -> None:
    """Add a user. Their password is asked for, or comes from HOUSEBOOK_NEW_PASSWORD.

    \b
    Example:
      housebook user add manager1 --role manager --db casino.db --user admin
      housebook user add game-server --role dealer --table main --no-password --db casino.db --user admin
    """
    if not no_password:
        office.run(about.require_role, users.add_user.roles)  # before a password is typed in vain
    password = None if no_password else auth.new_password(name)
    added = office.run(users.add_user, name, role, password, list(tables), office.request_id)
    hint = " They have no table yet: see `housebook user assign`." * (role == "dealer" and not tables)
    _done(office, added, f"Added {added['user']}, with the role {role}.{hint}")


@user.command()
@writes
@click.argument("name")
@_tables
def assign(office: Office, name: str, tables: tuple[str, ...]) -> None:
    """Replace the list of tables that a dealer deals at.

    \b
    Example:
      housebook user assign game-server --table main --table vip --db casino.db --user admin
    """
    found = office.run(users.assign_tables, name, list(tables), office.request_id)
    _done(office, found, f"{found['user']} deals at {', '.join(found['tables']) or 'no table'}.")


@user.command()
@writes
@click.argument("name")
@auth.reason(required=False)
def disable(office: Office, name: str, reason: str | None) -> None:
    """Disable a user and their tokens, for good. The name is never used again.

    \b
    Example:
      housebook user disable manager1 --reason "Left the company" --db casino.db --user admin
    """
    found = office.run(users.disable_user, name, reason, office.request_id)
    _done(office, found, f"Disabled {found['user']}, and their tokens.", reason)


@user.command()
@writes
@click.argument("name")
def password(office: Office, name: str) -> None:
    """Set a password: your own, or as an admin, anyone's. It is asked for, or is HOUSEBOOK_NEW_PASSWORD.

    \b
    Example:
      housebook user password manager1 --db casino.db --user manager1
    """
    office.run(about.require_role, users.set_password.roles)  # one's own password is asked for first
    found = office.run(users.set_password, name, auth.new_password(name), office.request_id)
    office.done(found, f"{found['user']} has a new password.")


@user.command("list")
@reads
def list_users(office: Office) -> None:
    """List the users, with their roles.

    \b
    Example:
      housebook user list --db casino.db
    """
    found = office.run(users.list_users)
    listing(
        found, ("user", "role", "status", "tables", "second_factor"), office.as_json, "There are no users."
    )


@click.group()
def token() -> None:
    """Create, list and revoke tokens. A token acts as its user, in HOUSEBOOK_TOKEN or over HTTP.

    \b
    Example:
      housebook token create game-server --db casino.db --user admin
    """


@token.command()
@writes
@click.argument("name", required=False)
@click.option("--label", metavar="TEXT", help="What it is for. It stays in the log.")
@click.option("--expires", metavar="WHEN", help="A time, or the last gaming day that it works on.")
def create(office: Office, name: str | None, label: str | None, expires: str | None) -> None:
    """Print a new token for the user NAME, or for yourself. It is shown only this once. It needs an admin.

    \b
    Example:
      housebook token create game-server --db casino.db --user admin > game-server.token
    """
    made = office.run(users.create_token, name or None, label, expires, office.request_id)
    office.done(made, made["token"])
    if not office.as_json:
        until = f", until {office.calendar.shown(made['expires'])}" if made["expires"] else ""
        click.echo(
            f"That is the token {made['id']}, for {made['user']}{until}. It cannot be shown again.", err=True
        )


@token.command()
@writes
@click.argument("token_id", metavar="ID")
def revoke(office: Office, token_id: str) -> None:
    """Stop a token from working. Give its id, or the whole token.

    \b
    Example:
      housebook token revoke 3f9a1c0b7d2e --db casino.db --user admin
    """
    revoked = office.run(users.revoke_token, token_id, office.request_id)
    office.done(revoked, f"Revoked the token {revoked['id']}.")


@token.command("list")
@command(key_file=True)
def list_tokens(office: Office) -> None:
    """List the tokens that are not revoked.

    Times of last use are kept beside the key. Read from there, they may be ten minutes behind.

    \b
    Example:
      housebook token list --db casino.db
    """
    if office.paths and not office.as_json:
        office.warn_if_closed()
    found = office.run(users.list_tokens)
    for it in () if office.as_json else found:
        it["expires"] = office.calendar.shown(it["expires"]) if it["expires"] else "never"
        it["last_used"] = office.calendar.shown(it["last_used"]) if it["last_used"] else "not on record"
    keys = ("id", "user", "role", "label", "status", "expires", "last_used")
    listing(found, keys, office.as_json, "No token works.")
