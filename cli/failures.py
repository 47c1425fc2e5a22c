"""Whatever stops a command, as one message and an exit status."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click
import structlog

from housebook.cli.log_setup import configure_logging
from housebook.engine.errors import Damage, Refusal
from housebook.language.text import printable

WANTS_JSON = "housebook.json"  # set in click's context by the --json option


@contextmanager
def plain_failures(ctx: click.Context) -> Iterator[None]:
    try:
        configure_logging("warning")
        yield
    except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
        raise
    except (click.Abort, KeyboardInterrupt, EOFError):
        _fail(ctx, "interrupted", "Stopped before the command had finished.")
    except Refusal as refusal:
        _fail(ctx, refusal.code, refusal.message, status=1 if isinstance(refusal, Damage) else 2)
    except OSError as error:
        _fail(ctx, "file_error", f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except UnicodeError as error:
        _fail(ctx, "bad_text", f"Some of the input is not valid text: {error}")
    except sqlite3.Error as error:
        _fail(
            ctx, "database_error", f"SQLite could not go on: {error}. Check the log with `housebook verify`."
        )
    except Exception as error:
        structlog.get_logger().debug("fault", exc_info=True)
        _fail(ctx, "fault", f"A fault in Housebook: {error!r}. HOUSEBOOK_LOG_LEVEL=debug shows where.")


def _fail(ctx: click.Context, code: str, message: str, status: int = 2) -> None:
    with suppress(OSError):  # if even this cannot be written, the status is all that is left
        if ctx.meta.get(WANTS_JSON):
            from housebook.cli.output import emit

            emit({"error": {"code": code, "message": message}}, err=True)
        else:
            click.echo(f"Error: {printable(message, lines=True)}", err=True)
    ctx.exit(status)
