"""`housebook analyze`."""

from contextlib import ExitStack
from itertools import compress
from pathlib import Path

import click

from housebook.analysis import strategies
from housebook.analysis.edge import DEFAULT_SEED
from housebook.analysis.study import Study
from housebook.audit.log.files import staged_output
from housebook.cli import options
from housebook.cli.options import naming
from housebook.cli.output import emit, progress, say, say_wrapped, table, warn
from housebook.engine.errors import Refusal
from housebook.games.returns import study
from housebook.present.maths import analysis, par_sheet
from housebook.present.maths.analysis_json import study_json
from housebook.rules import loader

# Left to the PAR sheet, so that the rest fits a terminal of 80 columns
_SHEET_SECTIONS = ("paytable", "volatility")
_SHEET_COLUMNS = ("Deals", "One in")


@click.command()
@click.argument("spec", metavar="RULES")
@click.option(
    "--strategy",
    type=click.Choice(strategies.NAMES, case_sensitive=False),
    default="best",
    show_default=True,
    help="How the seat plays.",
)
@click.option(
    "--ante", metavar="AMOUNT", help="A cap or rounding makes the edge depend on it.  [default: the least]"
)
@click.option(
    "--seed", default=DEFAULT_SEED, show_default=True, help="An estimate with the same seed is the same."
)
@click.option(
    "--seats", type=click.IntRange(1), help="How many make the jackpot bet, for its envy.  [default: all]"
)
@click.option("--page", type=options.FILE, help="Also write the PAR sheet, as a printable HTML page.")
@click.option("--csv", type=options.FILE, help="Also write the PAR sheet, as CSV.")
@options.as_json
def analyze(
    spec: str,
    strategy: str,
    ante: str | None,
    seed: str,
    seats: int | None,
    page: Path | None,
    csv: Path | None,
    as_json: bool,
) -> None:
    """Work out the house edge of a Caribbean or banked game, its returns and its volatility.

    RULES is the name of a shipped variant, or the path of a YAML file. The figures are exact unless the
    seat exchanges cards. Then they are estimates, and the edge comes with its 99% interval.

    \b
    Example:
      housebook analyze caribbean-stud
      housebook analyze three-card-poker
      housebook analyze caribbean-stud-progressive --ante 100 --page par.html --csv par.csv
    """
    rules = loader.load(spec).rules
    with naming("--ante"):
        units = None if ante is None else rules.currency.units(ante)
    options.check_ending(page, ".html")
    options.check_ending(csv, ".csv")
    _check_sheet_names([path for path in (page, csv) if path])
    options.check_outputs([page, csv], [Path(spec)])
    with progress("Working out the house edge") as advance:
        result = study(rules, units, strategy, seed=seed, seats=seats, progress=advance)
    with ExitStack() as both_or_neither:
        if page:
            draft = both_or_neither.enter_context(staged_output(page))
            draft.write_text(par_sheet.page_of(result), encoding="utf-8")
        if csv:
            both_or_neither.enter_context(staged_output(csv)).write_bytes(par_sheet.csv_of(result))
    if as_json:
        emit(study_json(result))
        return
    _show(result)
    for path in filter(None, (page, csv)):
        say(f"Wrote the PAR sheet to {path}.")


def _check_sheet_names(paths: list[Path]) -> None:
    for path in paths:
        if path.suffix.lower() in (".yaml", ".yml"):
            raise Refusal(
                "file_exists", f"{path} is the name of a rule file. Choose another for the PAR sheet."
            )
        if path.exists() and not path.is_file():
            raise Refusal("not_a_file", f"{path} is not an ordinary file. Name one for the PAR sheet.")


def _show(result: Study) -> None:
    for section in analysis.sections(result):
        if section.key in _SHEET_SECTIONS:
            continue
        say(section.title, bold=True)
        for fact in section.facts:
            say_wrapped(str(fact), 80, f"  {fact.name:25}")
        if section.rows:
            shown = [heading not in _SHEET_COLUMNS for heading in section.headings]
            headings = list(compress(section.headings, shown))
            rows = (list(compress(row, shown)) for row in section.values([*section.rows, *section.totals]))
            table(headings, rows, right=headings[1:])
        say_wrapped(section.note, 80, "  ")
        say()
    warn(*analysis.warnings(result))
