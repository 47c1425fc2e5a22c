"""How commands show things: results on standard output, progress on standard error."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import click
import msgspec

from housebook.present.text import printable


def emit(result: object, *, err: bool = False) -> None:
    """One result as one line of JSON. It is ASCII, so no character in it can break the line."""
    click.echo(json.dumps(msgspec.to_builtins(result)), err=err)


def say(line: str = "", *, colour: str | None = None, bold: bool = False, err: bool = False) -> None:
    """One line for a person. Control characters in it are spelled out."""
    text = printable(line)
    click.echo(click.style(text, fg=colour, bold=bold or None) if colour or bold else text, err=err)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], *, right: Sequence[str] = ()) -> None:
    """Rows under headings. The columns named in `right` are figures. No cell is ever cut short."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        grid.add_column(Text(heading), justify="right" if heading in right else "left", overflow="fold")
    for row in rows:
        grid.add_row(*(Text("" if cell is None else printable(str(cell))) for cell in row))
    console = Console()
    (console if console.is_terminal else Console(width=1000)).print(grid)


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
            ([", ".join(cell) if isinstance(cell, list) else cell for cell in row] for row in rows),
        )
    else:
        say(if_empty)
