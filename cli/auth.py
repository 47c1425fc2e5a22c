"""Who a command acts as. Every command signs in here, to a log's own files or to a service."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from housebook.cli import options
from housebook.engine.errors import Refusal
from housebook.engine.hints import Hint

if TYPE_CHECKING:
    from housebook.audit.controls.state import State
    from housebook.floor.credentials import Credentials
    from housebook.server.operations.remote import RemoteService

Command = Callable[..., None]

key_file = click.option(
    "--key-file",
    type=options.FILE,
    envvar="HOUSEBOOK_KEY_FILE",
    show_envvar=True,
    help="The log's private key. By default NAME.key, beside NAME.db.",
)
_HOW = "The password is asked for, or comes from HOUSEBOOK_PASSWORD. Or set HOUSEBOOK_TOKEN."
user = click.option("--user", metavar="NAME", help=f"Who is acting. {_HOW} A test log needs neither.")
reader = click.option("--user", metavar="NAME", help=f"With --url, who is asking. {_HOW}")


def reason(*, required: bool) -> Callable[[Command], Command]:
    from housebook.floor.inputs import REASON_NOTICE

    return click.option("--reason", required=required, metavar="TEXT", help=f"Why. {REASON_NOTICE}")


def _secret(variable: str, prompt: str, *, confirm: bool = False) -> str:
    if secret := os.environ.get(variable):
        return secret
    try:
        return str(click.prompt(prompt, hide_input=True, confirmation_prompt=confirm, err=True))
    except click.Abort:
        raise Refusal("password_needed", f"No password was typed. Type one, or set {variable}.") from None


def _password(name: str) -> str:
    return _secret("HOUSEBOOK_PASSWORD", f"Password for {name}")


def new_password(name: str) -> str:
    return _secret("HOUSEBOOK_NEW_PASSWORD", f"New password for {name}", confirm=True)


def sign_in(name: str | None, credentials: "Credentials", state: "State") -> str:
    from housebook.audit.log.entries import TESTER

    if name is not None:
        return credentials.sign_in(state, name, _password(name))
    if token := os.environ.get("HOUSEBOOK_TOKEN"):
        return credentials.token_user(state, token)
    if state.is_test:
        return TESTER
    raise Refusal("sign_in_needed", Hint.SIGN_IN.value)


def sign_in_to(service: "RemoteService", name: str | None) -> None:
    """With neither a name nor a token, only the service of a test log on this machine will answer."""
    if name is not None:
        service.sign_in(name, _password(name))
    elif token := os.environ.get("HOUSEBOOK_TOKEN"):
        service.client.use_token(token)
    elif not service.is_local:
        raise Refusal("sign_in_needed", Hint.SIGN_IN.value)
