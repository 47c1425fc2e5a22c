"""Who a command acts as: the options, the sign-in, and the open floor that every write needs."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click

from housebook.audit.controls.state import State
from housebook.audit.log.entries import TESTER
from housebook.cli import options
from housebook.cli.output import emit, say
from housebook.engine.errors import Refusal
from housebook.floor.credentials import Credentials
from housebook.floor.floor import Floor
from housebook.floor.inputs import REASON_NOTICE

Command = Callable[..., None]

key_file = click.option(
    "--key-file",
    type=options.FILE,
    envvar="HOUSEBOOK_KEY_FILE",
    show_envvar=True,
    help="The log's private key. By default NAME.key, beside NAME.db.",
)
user = click.option(
    "--user",
    metavar="NAME",
    help="Who is acting. The password is asked for, or comes from HOUSEBOOK_PASSWORD. "
    "Or set HOUSEBOOK_TOKEN. A test log needs neither.",
)


def reason(*, required: bool) -> Callable[[Command], Command]:
    return click.option("--reason", required=required, metavar="TEXT", help=f"Why. {REASON_NOTICE}")


def _secret(variable: str, prompt: str, *, confirm: bool = False) -> str:
    if secret := os.environ.get(variable):
        return secret
    try:
        return str(click.prompt(prompt, hide_input=True, confirmation_prompt=confirm, err=True))
    except click.Abort:
        raise Refusal("password_needed", f"No password was typed. Type one, or set {variable}.") from None


def new_password(name: str) -> str:
    return _secret("HOUSEBOOK_NEW_PASSWORD", f"New password for {name}", confirm=True)


def sign_in(name: str | None, credentials: Credentials, state: State) -> str:
    if name is not None:
        return credentials.sign_in(state, name, _secret("HOUSEBOOK_PASSWORD", f"Password for {name}"))
    if token := os.environ.get("HOUSEBOOK_TOKEN"):
        return credentials.token_user(state, token)
    if state.is_test:
        return TESTER
    raise Refusal(
        "sign_in_needed", "This is a live log. Say who you are with --user, or set HOUSEBOOK_TOKEN."
    )


class WriteOptions(NamedTuple):
    """One write from the command line."""

    db: Path
    key_file: Path | None
    user: str | None
    request_id: str | None
    as_json: bool

    @contextmanager
    def signed_in(self, seed: str | None = None) -> Iterator[tuple[Floor, str]]:
        with Floor(self.db, self.key_file, seed=seed) as floor:
            yield floor, sign_in(self.user, floor.staff.credentials, floor.state)

    @property
    def is_at_terminal(self) -> bool:
        """A person can be asked. A script cannot."""
        return sys.stdin.isatty() and not self.as_json

    def confirm(self, question: str) -> None:
        if self.is_at_terminal and not click.confirm(question, err=True):
            raise Refusal("not_confirmed", "Nothing was changed.")

    def done(self, result: object, line: str, reason: str | None = None) -> None:
        if self.as_json:
            emit(result)
            return
        say(line)
        if reason:
            say(f"Your reason is in the log. {REASON_NOTICE}", err=True)


def writes(command: Command) -> Command:
    """Give a command the options of a write, gathered into its first argument, a `WriteOptions`."""

    @wraps(command)
    def gathered(**values: Any) -> None:
        command(WriteOptions(*(values.pop(field) for field in WriteOptions._fields)), **values)

    request_id = click.option(
        "--request-id", metavar="ID", help="Your own id, so that a retry acts only once."
    )
    # click lists options in the reverse of this order, and the command's own should come first.
    own = vars(gathered).pop("__click_params__", [])
    for option in (options.as_json, request_id, key_file, user, options.db):
        option(gathered)
    vars(gathered)["__click_params__"] += own
    return gathered
