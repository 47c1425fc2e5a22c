"""Who a command acts as. Every command signs in here, to a log's own files or to a service."""

import os
import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import click

from housebook.cli import options
from housebook.engine.errors import Refusal
from housebook.engine.hints import Hint

if TYPE_CHECKING:
    from housebook.audit.controls.state import State
    from housebook.floor.credentials import Credentials, SignIn
    from housebook.floor.floor import Floor
    from housebook.server.operations.remote import RemoteService

T = TypeVar("T")
Command = Callable[..., None]

key_file = click.option(
    "--key-file",
    type=options.FILE,
    envvar="HOUSEBOOK_KEY_FILE",
    show_envvar=True,
    help="The log's private key. By default NAME.key, beside NAME.db.",
)
_HOW = (
    "The password and any code are asked for, or come from HOUSEBOOK_PASSWORD and HOUSEBOOK_CODE. "
    "Or set HOUSEBOOK_TOKEN."
)
user = click.option("--user", metavar="NAME", help=f"Who is acting. {_HOW} A test log needs neither.")
reader = click.option("--user", metavar="NAME", help=f"With --url, who is asking. {_HOW}")


def reason(*, required: bool) -> Callable[[Command], Command]:
    from housebook.floor.inputs import REASON_NOTICE

    return click.option("--reason", required=required, metavar="TEXT", help=f"Why. {REASON_NOTICE}")


def _has_terminal() -> bool:
    try:
        os.close(os.open("/dev/tty", os.O_RDWR | os.O_NOCTTY))
    except OSError:
        return bool(sys.stdin and sys.stdin.isatty())
    return True


def _piped(prompt: str, confirm: bool) -> str:
    """With no terminal nothing is echoed, though getpass would warn that it may be."""

    def line(asked: str) -> str:
        click.echo(f"{asked}: ", err=True)
        for text in sys.stdin or ():
            if secret := text.removesuffix("\n"):
                return secret
        raise click.Abort

    while True:
        secret = line(prompt)
        if not confirm or line("Repeat for confirmation") == secret:
            return secret
        click.echo("Error: The two entered values do not match.", err=True)


def _secret(variable: str, prompt: str, *, confirm: bool = False) -> str:
    if secret := os.environ.get(variable):
        return secret
    try:
        if not _has_terminal():
            return _piped(prompt, confirm)
        return str(click.prompt(prompt, hide_input=True, confirmation_prompt=confirm, err=True))
    except click.Abort:
        raise Refusal("password_needed", f"No password was typed. Type one, or set {variable}.") from None


def password(name: str) -> str:
    return _secret("HOUSEBOOK_PASSWORD", f"Password for {name}")


def new_password(name: str) -> str:
    return _secret("HOUSEBOOK_NEW_PASSWORD", f"New password for {name}", confirm=True)


def _with_code(name: str, attempt: Callable[[str | None], T]) -> T:
    """A code is asked for only once the password has shown that one is needed."""
    try:
        return attempt(os.environ.get("HOUSEBOOK_CODE"))
    except Refusal as refusal:
        if refusal.code != "code_needed":
            raise
    return attempt(typed_code("HOUSEBOOK_CODE", f"Code for {name}"))


def typed_code(variable: str, prompt: str) -> str:
    try:
        return _secret(variable, prompt)
    except Refusal:
        raise Refusal("code_needed", f"No code was typed. Type one, or set {variable}.") from None


def sign_in(name: str | None, credentials: "Credentials", state: "State", may_enrol: bool = False) -> str:
    from housebook.audit.log.entries import TESTER
    from housebook.floor import sign_in as signing
    from housebook.floor.journal import system_clock

    if name is not None:
        given = signing.Attempt(name, password(name), may_enrol=may_enrol)
        return _with_code(
            name, lambda code: signing.sign_in(credentials, state, given._replace(code=code), system_clock())
        )
    if token := os.environ.get("HOUSEBOOK_TOKEN"):
        by = credentials.token_user(state, token, now_ms := system_clock())
        credentials.save_last_uses(now_ms)
        return by
    if state.is_test:
        return TESTER
    raise Refusal("sign_in_needed", Hint.SIGN_IN.value)


def sign_in_as_writer(floor: "Floor", how: "SignIn") -> str:
    """The writer logs the sign-in at once, or the lock-out."""
    try:
        return how(floor.staff.credentials, floor.state)
    finally:
        floor.staff.log_attempts()


def sign_in_to(service: "RemoteService", name: str | None) -> None:
    """With neither a name nor a token, only the service of a test log on this machine will answer."""
    if name is not None:
        _with_code(name, partial(service.sign_in, name, password(name)))
    elif token := os.environ.get("HOUSEBOOK_TOKEN"):
        service.client.use_token(token)
    elif not service.is_local:
        raise Refusal("sign_in_needed", Hint.SIGN_IN.value)
