"""`housebook second-factor`."""

import os
import sys
from pathlib import Path
from typing import Literal, get_args

import click

from housebook.audit.log.entries import Role
from housebook.cli import auth, options
from housebook.cli.office import Office
from housebook.cli.office_options import command, reads, writes
from housebook.cli.output import emit, listing, say
from housebook.floor.floor import Floor
from housebook.floor.succession import newest
from housebook.present.office.second_factor import InvitationReply, in_groups
from housebook.server.operations import second_factor as operations

_role = click.argument("role", type=click.Choice(get_args(Role), case_sensitive=False), metavar="ROLE")


@click.group("second-factor")
def second_factor() -> None:
    """Enrol, reset and require a second factor: a code from an authenticator app, beside the password.

    \b
    Example:
      housebook second-factor enrol --db casino.db --user manager1
    """


@second_factor.command()
@command(key_file=True)
def enrol(office: Office) -> None:
    """Set up your own second factor, or move it to another phone. It prints ten new recovery codes.

    It shows a key and its QR code, and asks for the code that your app then gives. A script can give its
    own key in HOUSEBOOK_NEW_SECRET, and the code in HOUSEBOOK_NEW_CODE.

    \b
    Example:
      housebook second-factor enrol --db casino.db --user manager1
    """
    if office.paths:
        office.follow_rollovers()
    own = os.environ.get("HOUSEBOOK_NEW_SECRET") or None
    invited = office.run(operations.begin_enrolment, own)
    if not own:
        _show(invited, office.as_json)
    code = auth.typed_code("HOUSEBOOK_NEW_CODE", "Code from the new key")
    made = office.run(operations.enrol, invited["secret"], code)
    if office.as_json:
        emit(made)
        return
    say(f"{made['user']} has a second factor. Each of these recovery codes works once, in place of a code.")
    say("Keep them away from the phone. They cannot be shown again.")
    for recovery in made["recovery_codes"]:
        say(f"  {recovery}")


def _show(invited: InvitationReply, as_json: bool) -> None:
    if as_json:
        emit(invited)
        return
    if sys.stdout.isatty():
        import segno

        segno.make_qr(invited["uri"]).terminal(compact=True)
    say(f"Add this key to an authenticator app: {in_groups(invited['secret'])}")


@second_factor.command()
@writes
@click.argument("name")
@auth.reason(required=True)
def reset(office: Office, name: str, reason: str) -> None:
    """Take away the second factor of a user who has lost it. It needs an admin, and is logged.

    \b
    Example:
      housebook second-factor reset manager1 --reason "Lost phone" --db casino.db --user admin
    """
    found = office.run(operations.reset_factor, name, reason, office.request_id)
    line = f"{found['user']} has no second factor now. Have them enrol again, and change their password."
    office.done(found, line, reason)


@second_factor.command()
@writes
@_role
@click.option(
    "--tokens",
    type=click.Choice(["keep", "revoke"]),
    help="What becomes of the role's tokens, which ask for no code. Needed if it has any.",
)
def require(office: Office, role: Role, tokens: Literal["keep", "revoke"] | None) -> None:
    """Require a second factor of a role. Its users can then do nothing but enrol, until they have.

    \b
    Example:
      housebook second-factor require manager --db casino.db --user admin
    """
    found = office.run(operations.require_factor, role, True, tokens, office.request_id)
    waiting = f" Not enrolled yet: {', '.join(found['not_enrolled'])}." * bool(found["not_enrolled"])
    office.done(found, f"The role {role} requires a second factor.{waiting}")


@second_factor.command()
@writes
@_role
def waive(office: Office, role: Role) -> None:
    """Stop requiring a second factor of a role. Whoever has one is still asked for its code.

    \b
    Example:
      housebook second-factor waive manager --db casino.db --user admin
    """
    found = office.run(operations.require_factor, role, False, None, office.request_id)
    office.done(found, f"The role {role} no longer requires a second factor.")


@second_factor.command("list")
@reads
def list_roles(office: Office) -> None:
    """For each role: whether it requires a second factor, who has one, and which tokens need none.

    \b
    Example:
      housebook second-factor list --db casino.db
    """
    keys = ("role", "required", "enrolled", "not_enrolled", "tokens")
    listing(office.run(operations.list_requirements), keys, office.as_json, "")


@second_factor.command()
@options.db
@auth.key_file
@click.option("--user", required=True, metavar="NAME", help="The only admin. Their password is asked for.")
@auth.reason(required=True)
@options.as_json
def recover(db: Path, key_file: Path | None, user: str, reason: str, as_json: bool) -> None:
    """Take away the only admin's second factor, when the phone and the recovery codes are both lost.

    It needs the log's private key and that admin's password, and the service must be stopped. The log
    records that nobody signed in. If there is another admin, they must reset it instead.

    \b
    Example:
      housebook second-factor recover --reason "Lost phone" --db casino.db --user admin
    """
    password, reached = auth.password(user), newest(db, key_file)
    with Floor(reached.log, reached.key_file) as floor:
        name = floor.staff.recover_only_admin(user, password, reason)
    if as_json:
        emit({"user": name, "second_factor": False})
    else:
        say(f"{name} has no second factor now. Enrol again at once, with `housebook second-factor enrol`.")
