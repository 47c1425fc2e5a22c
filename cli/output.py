"""How commands show things: results on standard output, progress on standard error."""

import json
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from textwrap import wrap
from typing import TYPE_CHECKING, Any

import click

from housebook.language.text import printable
from housebook.present.replies import as_plain

if TYPE_CHECKING:
    from housebook.audit.log.times import Calendar
    from housebook.language.sections import Line

_TONE_COLOURS = {"pass": "green", "warn": "yellow", "fail": "red"}


def emit(result: object, *, err: bool = False) -> None:
    """One result as one line of JSON. It is ASCII, so no character in it can break the line."""
    click.echo(json.dumps(as_plain(result)), err=err)


def say(line: str = "", *, colour: str | None = None, bold: bool = False, err: bool = False) -> None:
    """One line for a person. Control characters in it are spelled out."""
    text = printable(line)
    click.echo(click.style(text, fg=colour, bold=bold or None) if colour or bold else text, err=err)


def say_lines(lines: Iterable[str]) -> None:
    for line in lines:
        say(line)


def say_toned(lines: Iterable["Line"]) -> None:
    for line in lines:
        say(line.text, colour=_TONE_COLOURS.get(line.tone), bold=line.tone == "heading")


def warn(*warnings: str, err: bool = False) -> None:
    for warning in warnings:
        say(f"Warning: {warning}", colour="yellow", err=err)


def say_wrapped(text: str, width: int, label: str = "", hanging: int = 0) -> None:
    """Lines after the first are indented past `label`, and by `hanging` more."""
    indent = " " * (len(label) + hanging)
    for line in wrap(
        text,
        width,
        initial_indent=label,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    ):
        say(line)


def terminal_width() -> int | None:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], *, right: Sequence[str] = ()) -> None:
    """Rows under headings. The columns named in `right` are figures."""
    held = list(rows)
    streamed_table(headings, lambda: held, right, ruled=True)


def streamed_table(
    headings: Sequence[str],
    rows: Callable[[], Iterable[Sequence[object]]],
    right: Sequence[str],
    *,
    ruled: bool,
) -> None:
    """For more rows than memory should hold. `rows` is called twice."""
    from housebook.language.sections import Column
    from housebook.present.text_table import TableStyle, table_lines

    def cells() -> Iterator[list[str]]:
        return (["" if cell is None else printable(str(cell)) for cell in row] for row in rows())

    columns = [Column(heading, heading, "number" if heading in right else "text") for heading in headings]
    style = TableStyle("   ", "─" * ruled, "───")
    for number, line in enumerate(table_lines(columns, cells, style, terminal_width() if ruled else None)):
        say(line, bold=not number)


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and nothing elsewhere. Yields a function that takes `done` and `total`."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(value) if isinstance(value, list) else value


def listing(
    results: Sequence[Mapping[str, object]], keys: Sequence[str], as_json: bool, if_empty: str
) -> None:
    """Each result as JSON, or some of their keys as a table."""
    if as_json:
        for result in results:
            emit(result)
    elif results:
        rows = ([result[key] for key in keys] for result in results)
        table(
            [key.replace("_", " ").capitalize() for key in keys],
            (list(map(_cell, row)) for row in rows),
        )
    else:
        say(if_empty)


def localised(results: Sequence[Mapping[str, Any]], calendar: "Calendar", *keys: str) -> list[dict[str, Any]]:
    """The same results for a person, with the times under `keys` on the operator's clock."""
    return [
        dict(result) | {key: calendar.shown(result[key]) for key in keys if result[key]} for result in results
    ]
