"""Options that many commands share, and refusals that point to an option."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from housebook.cli.running import WANTS_JSON
from housebook.engine import game
from housebook.engine.errors import Refusal
from housebook.engine.notation import LANGUAGES
from housebook.engine.round import SideBet
from housebook.engine.rules import Rules

FILE = click.Path(dir_okay=False, path_type=Path)


def _remember_json(ctx: click.Context, _: click.Parameter, wanted: bool) -> bool:
    ctx.meta[WANTS_JSON] = wanted
    return wanted


as_json = click.option(
    "--json", "as_json", is_flag=True, callback=_remember_json, help="Print one JSON object per result."
)
db = click.option("--db", type=FILE, envvar="HOUSEBOOK_DB", show_envvar=True, required=True, help="The log.")
optional_db = click.option("--db", type=FILE, envvar="HOUSEBOOK_DB", show_envvar=True, help="The log.")
start = click.option(
    "--from", "start", metavar="TIME", help="The start. A bare date is the start of that gaming day."
)
end = click.option("--to", "end", metavar="TIME", help="The end. A bare date includes that gaming day.")
day = click.option("--day", metavar="DATE", help="One gaming day: a date, today or yesterday.")
checkpoints = click.option(
    "--checkpoint",
    "checkpoint_files",
    type=FILE,
    multiple=True,
    help="A signed head, kept elsewhere. Repeatable.",
)
side_bet = click.option(
    "--side-bet", "side_bet_texts", multiple=True, metavar="NAME=AMOUNT", help="five_plus_one or jackpot."
)


def check_ending(output: Path | None, ending: str) -> None:
    """A file is opened by its ending, so one that promises another format would reach its reader broken."""
    if output and output.suffix.lower() in (".pdf", ".xlsx", ".xls", ".ods", ".docx", ".doc"):
        hint = " For a PDF, print the page from a browser." * (ending == ".html")
        message = f"{output} would be no {output.suffix[1:].upper()} file. End its name with {ending}.{hint}"
        raise Refusal("bad_format", message)


def language(purpose: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    choices = click.Choice(LANGUAGES, case_sensitive=False)
    return click.option("--lang", "language", type=choices, default="en", show_default=True, help=purpose)


hand_language = language("The language of the cards and of the answer. uk writes cards as en does.")


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Begin any refusal with the place in the input that caused it."""
    try:
        yield
    except Refusal as refusal:
        raise Refusal(refusal.code, f"{place}: {refusal.message}") from None


@contextmanager
def hinting(**hints: str) -> Iterator[None]:
    """End a refusal with the option that answers it. The keywords are refusal codes."""
    try:
        yield
    except Refusal as refusal:
        if refusal.code not in hints:
            raise
        raise Refusal(refusal.code, f"{refusal.message} {hints[refusal.code]}") from None


def side_bets(rules: Rules, texts: Sequence[str]) -> dict[SideBet, int]:
    """Read each `--side-bet NAME=AMOUNT`."""
    offered = {str(name): name for name in game.side_bet_limits(rules)}
    stakes: dict[SideBet, int] = {}
    for text in texts:
        written, equals, amount = text.partition("=")
        name = offered.get(written.strip().lower().replace("-", "_").replace("5+1", "five_plus_one"))
        if name is None:
            raise Refusal(
                "side_bet_not_offered",
                f"{rules.name} has no side bet called {written!r}. It offers {', '.join(offered) or 'none'}.",
            )
        if not equals or name in stakes:
            raise Refusal("bad_side_bet", f"Give each side bet once, with its stake: --side-bet {name}=1")
        stakes[name] = rules.currency.units(amount)
    return stakes
