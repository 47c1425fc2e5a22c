"""`housebook user` and `housebook token`."""

from pathlib import Path
from typing import get_args

import click

from housebook.audit.controls import snapshots
from housebook.audit.controls.authority import check_role
from housebook.audit.controls.state import State, refuse
from housebook.audit.log.entries import Role
from housebook.audit.log.reader import read
from housebook.cli import auth, options
from housebook.cli.auth import WriteOptions
from housebook.cli.output import listing, say
from housebook.present.office.staff import (
    NewTokenReply,
    RevokedTokenReply,
    UserReply,
    tokens_json,
    user_json,
    users_json,
)

_tables = click.option(
    "--table",
    "tables",
    multiple=True,
    metavar="TABLE",
    help="A table that a dealer deals at. May be repeated.",
)


def _state(db: Path) -> State:
    return read(db, lambda log: snapshots.current(log).state)


def _done(write: WriteOptions, reply: UserReply, line: str, reason: str | None = None) -> None:
    write.done(reply, line, reason)
    for warning in () if write.as_json else reply["warnings"]:
        say(f"Warning: {warning}", colour="yellow", err=True)


@click.group()
def user() -> None:
    """Add, list and disable users. Changing them needs an admin.

    \b
    Example:
      housebook user add manager1 --role manager --db casino.db --user admin
    """


@user.command()
@auth.writes
@click.argument("name")
@click.option(
    "--role", required=True, type=click.Choice(get_args(Role), case_sensitive=False), help="Their one role."
)
@_tables
@click.option("--no-password", is_flag=True, help="They act only through a token, as a game server does.")
def add(write: WriteOptions, name: str, role: Role, tables: tuple[str, ...], no_password: bool) -> None:
    """Add a user. Their password is asked for, or comes from HOUSEBOOK_NEW_PASSWORD.

    \b
    Example:
      housebook user add manager1 --role manager --db casino.db --user admin
      housebook user add game-server --role dealer --table main --no-password --db casino.db --user admin
    """
    with write.signed_in() as (floor, by):
        check_role(floor.state, by, ("admin",), refuse)  # before a password is typed in vain
        password = None if no_password else auth.new_password(name)
        name = floor.staff.add(by, name, role, password, tables, request_id=write.request_id)
        hint = " They have no table yet: see `housebook user assign`." * (role == "dealer" and not tables)
        _done(write, user_json(floor.state, name), f"Added {name}, with the role {role}.{hint}")


@user.command()
@auth.writes
@click.argument("name")
@_tables
def assign(write: WriteOptions, name: str, tables: tuple[str, ...]) -> None:
    """Replace the list of tables that a dealer deals at.

    \b
    Example:
      housebook user assign game-server --table main --table vip --db casino.db --user admin
    """
    with write.signed_in() as (floor, by):
        found = user_json(floor.state, floor.staff.assign(by, name, tables, request_id=write.request_id))
    _done(write, found, f"{found['user']} deals at {', '.join(found['tables']) or 'no table'}.")


@user.command()
@auth.writes
@click.argument("name")
@auth.reason(required=False)
def disable(write: WriteOptions, name: str, reason: str | None) -> None:
    """Disable a user and their tokens, for good. The name is never used again.

    \b
    Example:
      housebook user disable manager1 --reason "Left the company" --db casino.db --user admin
    """
    with write.signed_in() as (floor, by):
        name = floor.staff.disable(by, name, reason, request_id=write.request_id)
        _done(write, user_json(floor.state, name), f"Disabled {name}, and their tokens.", reason)


@user.command()
@auth.writes
@click.argument("name")
def password(write: WriteOptions, name: str) -> None:
    """Set a password: your own, or as an admin, anyone's. It is asked for, or is HOUSEBOOK_NEW_PASSWORD.

    \b
    Example:
      housebook user password manager1 --db casino.db --user manager1
    """
    with write.signed_in() as (floor, by):
        name = floor.staff.set_password(by, name, auth.new_password(name), request_id=write.request_id)
        write.done(user_json(floor.state, name), f"{name} has a new password.")


@user.command("list")
@options.db
@options.as_json
def list_users(db: Path, as_json: bool) -> None:
    """List the users, with their roles.

    \b
    Example:
      housebook user list --db casino.db
    """
    listing(users_json(_state(db)), ("user", "role", "status", "tables"), as_json, "There are no users.")


@click.group()
def token() -> None:
    """Create, list and revoke tokens. A token acts as its user, in HOUSEBOOK_TOKEN or over HTTP.

    \b
    Example:
      housebook token create game-server --db casino.db --user admin
    """


@token.command()
@auth.writes
@click.argument("name", required=False)
def create(write: WriteOptions, name: str | None) -> None:
    """Print a new token for the user NAME, or for yourself. It is shown only this once. It needs an admin.

    \b
    Example:
      housebook token create game-server --db casino.db --user admin > game-server.token
    """
    with write.signed_in() as (floor, by):
        token_id, secret = floor.staff.create_token(by, name or by, request_id=write.request_id)
        owner = floor.state.tokens[token_id]
    write.done(NewTokenReply(token=secret, id=token_id, user=owner), secret)
    if not write.as_json:
        click.echo(f"That is the token {token_id}, for {owner}. It cannot be shown again.", err=True)


@token.command()
@auth.writes
@click.argument("token_id", metavar="ID")
def revoke(write: WriteOptions, token_id: str) -> None:
    """Stop a token from working. Give its id, or the whole token.

    \b
    Example:
      housebook token revoke 3f9a1c0b7d2e --db casino.db --user admin
    """
    with write.signed_in() as (floor, by):
        token_id = floor.staff.revoke_token(by, token_id, request_id=write.request_id)
    write.done(RevokedTokenReply(id=token_id, status="revoked"), f"Revoked the token {token_id}.")


@token.command("list")
@options.db
@options.as_json
def list_tokens(db: Path, as_json: bool) -> None:
    """List the ids of the tokens that work.

    \b
    Example:
      housebook token list --db casino.db
    """
    listing(list(tokens_json(_state(db))), ("id", "user", "role"), as_json, "No token works.")
