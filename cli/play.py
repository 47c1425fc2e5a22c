"""`housebook play`."""

from functools import partial
from pathlib import Path

import click

from housebook.analysis.strategies import NAMES
from housebook.audit.controls.history import History, rules_in_force
from housebook.audit.controls.rounds import opening_play
from housebook.audit.log.reader import read
from housebook.cli import auth, options
from housebook.cli.output import emit, progress, say
from housebook.cli.terminal_table import TerminalTable
from housebook.engine.round import Stake
from housebook.engine.rules import Rules, rules_hash
from housebook.floor import autoplay, inputs
from housebook.floor.create import create_log
from housebook.floor.floor import Floor
from housebook.floor.shifts import seeded_key
from housebook.games.rounds import min_seats
from housebook.language.plurals import counted
from housebook.rules import loader


@click.command()
@options.db
@click.option(
    "--rules", "spec", metavar="RULES", help="A shipped name or a path. By default the table's own."
)
@click.option("--rounds", type=click.IntRange(1), help="Play this many automatically. Without it, you play.")
@click.option("--seats", type=click.IntRange(1, 7), help="By default the fewest that the rules allow.")
@click.option("--ante", metavar="AMOUNT", help="By default the least that the table takes.")
@options.side_bet
@click.option("--player", "players", multiple=True, metavar="REF", help="A player's reference, one per seat.")
@click.option("--seed", metavar="TEXT", help="Deal the same cards every time. Only a test log allows it.")
@click.option(
    "--strategy",
    type=click.Choice(NAMES, case_sensitive=False),
    help="With --rounds. In a banked game basic is best, which is worked out first.  [default: basic]",
)
@click.option("--table", default="main", show_default=True, help="The table's name.")
@auth.user
@auth.key_file
@options.as_json
def play(
    db: Path,
    spec: str | None,
    rounds: int | None,
    seats: int | None,
    ante: str | None,
    side_bet_texts: tuple[str, ...],
    players: tuple[str, ...],
    seed: str | None,
    strategy: str | None,
    table: str,
    user: str | None,
    key_file: Path | None,
    as_json: bool,
) -> None:
    """Deal rounds into a log, and create a test log if there is none.

    A round that was left open at the table is finished first. A live log plays only its approved
    rules, with a person deciding and a dealer signed in. It is the log's writer while it runs, so it is
    refused while a service holds the log.

    \b
    Example:
      housebook play --db test.db --rules caribbean-exchange --rounds 1000 --seed demo
      housebook play --db test.db --rules oasis --table oasis --ante 10
    """
    if strategy and not rounds:
        raise click.UsageError("--strategy is for automatic play. Add --rounds.")
    if spec is None and not db.exists():
        raise click.UsageError(f"There is no log at {db}. To create a test log, give --rules.")
    inputs.table_name(table)
    loaded = None if spec is None else loader.load(spec)
    rules = loaded.rules if loaded else rules_in_force(db, table).rules
    least = _least_ante(db, table, rules)
    stakes = _stakes(rules, least, seats, ante, side_bet_texts, players)
    mode = read(db, lambda log: log.created.mode) if db.exists() else "test"
    seeded_key(seed, mode)
    if rounds:
        autoplay.require_test_log(mode)
    if not db.exists():
        create_log(db, key_file)
    with Floor(db, key_file, seed=seed) as floor:
        by = auth.sign_in_as_writer(floor, partial(auth.sign_in, user))
        if loaded:
            floor.office.set_rules(by, table, rules, loaded.sources)
        if rounds:
            with progress("Playing", rounds) as advance:
                name = strategy or "basic"
                summary = autoplay.play(floor, by, table, stakes, rounds, name, advance, rules_hash(rules))
        else:
            summary = TerminalTable(floor, by, table, err=as_json).play(stakes, rules_hash(rules))
    _report(summary, rules, db, mode, as_json)


def _least_ante(db: Path, table: str, rules: Rules) -> int:
    held = read(db, lambda log: History(log).table(table)) if db.exists() else None
    return (held.ante if held and held.ante and held.tenure.rules == rules_hash(rules) else rules.ante).min


def _stakes(
    rules: Rules,
    least: int,
    seats: int | None,
    ante: str | None,
    side_bets: tuple[str, ...],
    players: tuple[str, ...],
) -> tuple[Stake, ...]:
    """Checked now, so that a mistake creates no log."""
    if players and seats not in (None, len(players)):
        raise click.UsageError(f"Give --player once for each of the {seats} seats.")
    names = players or [f"p{seat}" for seat in range(1, (seats or min_seats(rules)) + 1)]
    units = least if ante is None else rules.currency.units(ante)
    stakes = tuple(Stake(name, units, options.side_bets(rules, side_bets)) for name in names)
    opening_play(rules, inputs.checked(stakes, tuple[Stake, ...]), "")
    return stakes


def _report(summary: autoplay.PlaySummary, rules: Rules, db: Path, mode: str, as_json: bool) -> None:
    if as_json:
        emit(
            {
                "rounds": summary.rounds,
                "net": rules.currency.text(summary.net),
                "currency": rules.currency.code,
                "first": summary.first,
                "last": summary.last,
                "resumed": summary.resumed,
                "rules_hash": rules_hash(rules),
                "mode": mode,
            }
        )
        return
    if summary.resumed:
        say(f"Finished {summary.resumed}, which had been left open. It is not counted below.")
    span = summary.first if summary.rounds == 1 else f"{summary.first} to {summary.last}"
    count = counted(summary.rounds, "round") + (f" ({span})" if summary.rounds else "")
    say(f"Played {count} of {rules.name} into the {mode} log {db}.")
    say(f"Net for the players: {rules.currency.labelled(summary.net)}.")
