"""The options that say where a command works and as whom, gathered into its `Office`."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from housebook.cli import auth, options
from housebook.cli.office import Office


class _LogFile(click.Path):
    def split_envvar_value(self, rv: str) -> list[str]:
        """HOUSEBOOK_DB names one log, even with a colon in its path."""
        return [rv]


def _target(
    db: Path | Sequence[Path] | None, url: str | None, optional: bool
) -> tuple[list[Path], str | None]:
    """What is typed wins over the environment. Otherwise both is refused, since they may be two casinos."""
    ctx = click.get_current_context()
    paths = [db] if isinstance(db, Path) else list(db or ())
    if paths and url is not None:
        db_typed, url_typed = (
            ctx.get_parameter_source(it) is ParameterSource.COMMANDLINE for it in ("db", "url")
        )
        if db_typed and url_typed:
            raise click.UsageError("Give --db or --url, not both.")
        if not (db_typed or url_typed):
            raise click.UsageError("HOUSEBOOK_DB and HOUSEBOOK_URL are both set. Choose with --db or --url.")
        return (paths, None) if db_typed else ([], url)
    if not (paths or url is not None or optional):
        raise click.UsageError("Missing option '--db'. For a service on another machine, give --url.")
    return paths, url


def command(
    *,
    chain: bool = False,
    key_file: bool = False,
    request_id: bool = False,
    optional: bool = False,
    environment: bool = True,
    follows: bool = True,
) -> Callable[[auth.Command], auth.Command]:
    """Give a command those options. Its first argument is then an `Office`.

    With `chain`, --db may be repeated. With `optional`, there may be neither a log nor a service.
    Without `environment`, only what is typed names one.
    One with a request id `follows` live rollovers to the newest log.
    """
    shared = [
        click.option(
            "--db",
            type=_LogFile(dir_okay=False, path_type=Path),
            envvar="HOUSEBOOK_DB" if environment else None,
            show_envvar=environment,
            multiple=chain,
            help="A log. Repeat it for a chain of rollovers, in any order." if chain else "The log.",
        ),
        click.option(
            "--url",
            metavar="URL",
            envvar="HOUSEBOOK_URL" if environment else None,
            show_envvar=environment,
            help="In place of --db, the address of a running service.",
        ),
        *([auth.user, auth.key_file] if key_file else [auth.reader]),
        *[click.option("--request-id", metavar="ID", help="Your own id, so that a retry acts only once.")]
        * request_id,
        options.as_json,
    ]

    def decorate(function: auth.Command) -> auth.Command:
        @wraps(function)
        def gathered(db: Any, url: str | None, user: str | None, as_json: bool, **values: Any) -> None:
            office = Office(
                *_target(db, url, optional),
                user=user,
                key_file=values.pop("key_file") if key_file else None,
                request_id=values.pop("request_id") if request_id else None,
                as_json=as_json,
            )
            if request_id and follows and office.paths:
                office.follow_rollovers()
            elif office.paths and not (key_file or chain or as_json):
                office.warn_if_closed()
            with office.cleanup:
                function(office, **values)

        # click lists options in the reverse of this order, and the command's own should come first.
        own = vars(gathered).pop("__click_params__", [])
        for option in reversed(shared):
            option(gathered)
        vars(gathered)["__click_params__"] += own
        return gathered

    return decorate


reads = command()
writes = command(key_file=True, request_id=True)
