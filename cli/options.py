"""Options that many commands share, and refusals that point to an option."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from housebook import games
from housebook.audit.log.files import require_folder
from housebook.cli.failures import WANTS_JSON
from housebook.engine.errors import Refusal, at_place
from housebook.engine.notation import LANGUAGES
from housebook.engine.round import SideBet
from housebook.engine.rules import Rules
from housebook.games.table import narrator_of
from housebook.language.words import Words

FILE = click.Path(dir_okay=False, path_type=Path)


def _remember_json(ctx: click.Context, _: click.Parameter, wanted: bool) -> bool:
    ctx.meta[WANTS_JSON] = wanted
    return wanted


as_json = click.option(
    "--json", "as_json", is_flag=True, callback=_remember_json, help="Print one JSON object per result."
)
db = click.option("--db", type=FILE, envvar="HOUSEBOOK_DB", show_envvar=True, required=True, help="The log.")
start = click.option(
    "--from", "start", metavar="TIME", help="The start. A bare date is the start of that gaming day."
)
end = click.option("--to", "end", metavar="TIME", help="The end. A bare date includes that gaming day.")
day = click.option("--day", metavar="DATE", help="One gaming day: a date, today or yesterday.")
last = click.option("--last", type=click.IntRange(1, 10**12), metavar="N", help="Only the latest N.")
checkpoints = click.option(
    "--checkpoint",
    "checkpoint_files",
    type=FILE,
    multiple=True,
    help="A signed head, kept elsewhere. Repeatable.",
)
side_bet = click.option(
    "--side-bet",
    "side_bet_texts",
    multiple=True,
    metavar="NAME=AMOUNT",
    help="A side bet that the rules offer, such as jackpot=1. Repeatable.",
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
        raise at_place(place, refusal) from None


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
    offered = {name: name for name in games.side_bets(rules)}
    offered_by_label = {narrator_of(rules).wager(Words(), name).split()[0].lower(): name for name in offered}
    stakes: dict[SideBet, int] = {}
    for text in texts:
        written, equals, amount = text.partition("=")
        name = (offered_by_label | offered).get(written.strip().lower().replace("-", "_"))
        if name is None:
            raise Refusal(
                "side_bet_not_offered",
                f"{rules.name} has no side bet called {written!r}. It offers {', '.join(offered) or 'none'}.",
            )
        if not equals or name in stakes:
            raise Refusal("bad_side_bet", f"Give each side bet once, with its stake: --side-bet {name}=1")
        stakes[name] = rules.currency.units(amount)
    return stakes


def check_outputs(outputs: Sequence[Path | None], inputs: Sequence[Path | None]) -> None:
    """For use before work that can be long."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise Refusal("same_output", f"{path} is named twice. Give each output a file of its own.")
        require_folder(path)
        taken.add(path.resolve())
