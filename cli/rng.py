"""`housebook rng`."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import click
from click.core import ParameterSource

from housebook.audit.log.files import staged_output
from housebook.cli import chain_options, options
from housebook.cli.office import Office
from housebook.cli.office_options import command
from housebook.cli.output import emit, progress, say, say_lines, table
from housebook.engine.errors import Refusal
from housebook.engine.rules import Deck

_COUNT = click.IntRange(1, 10**15)
_rounds = click.option(
    "--rounds", type=_COUNT, metavar="N", default=100_000, show_default=True, help="Shuffles."
)
_seed = click.option("--seed", metavar="TEXT", help="Repeat a run. Without it, the seed is new and is shown.")
_rules = click.option("--rules", "source", metavar="RULES", help="Use this game's deck, not one plain deck.")


@click.group()
def rng() -> None:
    """Test the shuffle, or dump its output for a lab.

    \b
    Example:
      housebook rng test
    """


@rng.command()
@command(chain=True, optional=True, environment=False)  # a variable left set must not change what is tested
@_rounds
@_seed
@_rules
@click.option(
    "--level",
    type=click.Choice(["99", "95"]),
    default="99",
    show_default=True,
    help="Confidence, in percent.",
)
@chain_options.whole
@click.option("--from", "start", metavar="TIME", help="With --db: rounds that ended at or after this time.")
@click.option("--to", "end", metavar="TIME", help="With --db: rounds that ended up to this time.")
@click.option("--table", "name", metavar="T", help="With --db: only this table, which may be dealt by hand.")
def test(
    office: Office,
    rounds: int,
    seed: str | None,
    source: str | None,
    level: str,
    chain: bool,
    start: str | None,
    end: str | None,
    name: str | None,
) -> None:
    """Put dealt cards to statistical tests, judged together.

    With --db or --url it tests the rounds of that log, and otherwise new shuffles. Cards that were dealt
    by hand are tested one table at a time, with --table.

    Exit status: 0 passed, 1 failed, 2 too small a sample.

    \b
    Example:
      housebook rng test --seed lab --level 95
      housebook rng test --db casino.db
      housebook rng test --db casino.db --table pit --from 2026-03 --to 2026-03
    """
    from housebook.analysis.rng import samples
    from housebook.present.maths import rng as shown
    from housebook.server.operations.scope import Scope
    from housebook.server.operations.shuffle import ShuffleReply, judge_shuffle

    ctx, significance = click.get_current_context(), (100 - int(level)) / 100
    if office.has_log:
        _refuse_beside(ctx, "--db" if office.paths else "--url", "rounds", "seed", "source")
        with office.progress("Testing"):
            chosen = None if name is None else name.strip().lower()
            reply = office.run(judge_shuffle, Scope(chain), start, end, significance, chosen)
        if not office.as_json:
            chain_options.tell_gaps(reply.gaps, alone=reply.alone)
    elif start or end or chain or name is not None:
        raise click.UsageError("--from, --to, --table and --chain choose rounds of a log. Name it with --db.")
    else:
        seed = samples.fresh_seed() if seed is None else seed
        with progress("Testing") as advance:
            reply = ShuffleReply.of(samples.sample(_deck(source), seed, rounds, advance), significance)
    status = reply.verdict["status"]
    if office.as_json:
        emit({"gaps": reply.gaps, "recorded": False} | reply.verdict | {"seed": seed, "notes": reply.notes})
    else:
        table(shown.HEADINGS, reply.rows, right=["p-value"])
        say()
        say_lines(reply.notes)
        say(reply.summary, colour="green" if status == "pass" else "red")
        if seed is not None:
            say(f"Seed: {seed}")
    ctx.exit({"pass": 0, "fail": 1, "too_small": 2}[status])


@rng.command()
@_rounds
@_seed
@_rules
@click.option("--cards", type=_COUNT, metavar="N", help="Only the top N cards of each shuffle.")
@click.option("--numbers", is_flag=True, help="Write 2c as 0, 2d as 1 ... As as 51, and a joker as 52.")
@click.option("--bytes", "length", type=_COUNT, metavar="N", help="Write N raw bytes instead of cards.")
@click.option("-o", "--output", type=options.FILE, help="Write to this file, not to standard output.")
@options.as_json
@click.pass_context
def dump(
    ctx: click.Context,
    rounds: int,
    seed: str | None,
    source: str | None,
    cards: int | None,
    numbers: bool,
    length: int | None,
    output: Path | None,
    as_json: bool,
) -> None:
    """Stream shuffled decks, one to a line, or the raw bytes behind them.

    \b
    Example:
      housebook rng dump --rounds 1000000 --numbers -o decks.txt
      housebook rng dump --bytes 100000000 -o raw.bin
    """
    from housebook.analysis.rng import samples
    from housebook.analysis.rng.deals import FACES

    deck = _deck(source)
    if cards and cards > len(deck.cards):
        raise Refusal("too_many_cards", f"--cards is {cards}, and the deck holds only {len(deck.cards)}.")
    if length:
        _refuse_beside(ctx, "--bytes", "rounds", "cards", "numbers", "as_json")
        if output is None and sys.stdout.isatty():
            raise click.UsageError("Raw bytes would garble a terminal. Use -o FILE, or a pipe.")
    if seed is None:
        seed = samples.fresh_seed()
        say(f"Seed: {seed}", err=True)

    def lines(seed: str) -> Iterator[bytes]:
        for round_id, dealt in samples.deals(deck, seed, rounds, cards):
            values = [FACES[card] for card in dealt] if numbers else dealt
            line = json.dumps({"round": round_id, "cards": values}) if as_json else " ".join(map(str, values))
            yield f"{line}\n".encode()

    if length:
        _stream(samples.raw_bytes(deck, seed, length), length // (2 * len(deck.cards)) + 1, output)
    else:
        _stream(lines(seed), rounds, output)


def _stream(pieces: Iterable[bytes], total: int, output: Path | None) -> None:
    with ExitStack() as stack:
        if output:
            output = stack.enter_context(staged_output(output))
        file = stack.enter_context(output.open("wb")) if output else sys.stdout.buffer
        advance = None if file.isatty() else stack.enter_context(progress("Dumping", total))
        for done, piece in enumerate(pieces, 1):
            file.write(piece)
            if advance and done % 1000 == 0:
                advance(done, total)
        file.flush()


def _deck(source: str | None) -> Deck:
    from housebook.analysis.rng.samples import ONE_DECK
    from housebook.rules import loader

    return ONE_DECK if source is None else loader.load(source).rules.deck


def _refuse_beside(ctx: click.Context, option: str, *others: str) -> None:
    for parameter in ctx.command.params:
        if parameter.name in others and ctx.get_parameter_source(parameter.name) != ParameterSource.DEFAULT:
            raise click.UsageError(f"{parameter.opts[0]} has no meaning beside {option}.")
