"""Options that many commands share."""

from collections.abc import Sequence
from pathlib import Path

import click

from housebook.cli.running import WANTS_JSON
from housebook.engine import game
from housebook.engine.errors import Refusal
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
side_bet = click.option(
    "--side-bet", "side_bet_texts", multiple=True, metavar="NAME=AMOUNT", help="five_plus_one or jackpot."
)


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
