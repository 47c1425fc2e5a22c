"""The PAR sheet (probability and accounting report) of a game, as a printable page and as CSV.

Neither holds a time, so the same rules always give the same sheet.
"""

from collections.abc import Iterator, Sequence
from importlib.metadata import version

from housebook.analysis.study import Study
from housebook.engine.rules import rules_hash
from housebook.language.figures import Cell, Quantity, percent
from housebook.present import pages
from housebook.present.maths import analysis
from housebook.present.spreadsheet import csv_bytes


def page_of(result: Study) -> str:
    from housebook.present.maths.par_sheet_plots import plots  # only a page needs matplotlib

    places = 4 if result.edge.exact else 2
    return pages.render(
        "par_sheet.html",
        rules=result.rules,
        hash=rules_hash(result.rules),
        many_digits=result.deals >= 10**15,
        exact=result.edge.exact,
        headline={
            "House edge, per Ante": percent(result.edge.value, places),
            "Return per Ante": percent(result.edge.return_per_ante, places),
            "Return per unit wagered": percent(result.edge.return_per_unit_wagered, places),
            "Standard deviation, Antes": f"{result.standard_deviation:.{places}f}",
        },
        warnings=analysis.warnings(result),
        sections=analysis.sections(result),
        plots=plots(result),
        version=version("housebook"),
    )


def csv_of(result: Study) -> bytes:
    """The page's facts and tables, one under another, with every number in full."""
    rows = list(_rows(result))
    width = max(map(len, rows))
    return csv_bytes([*map(_in_full, row), *[""] * (width - len(row))] for row in rows)


def _rows(result: Study) -> Iterator[Sequence[Cell]]:
    yield "PAR sheet", result.rules.name, f"Housebook {version('housebook')}"
    yield "Note", "Shares are numbers from 0 to 1. Spreadsheets round counts of more than 15 digits."
    yield from (("Warning", warning) for warning in analysis.warnings(result))
    for section in analysis.sections(result):
        yield from ((), (section.title,), *section.facts)
        yield from filter(None, (section.headings, *section.values([*section.rows, *section.totals])))
        if section.note:
            yield "Note", section.note


def _in_full(cell: Cell) -> object:
    return cell.value if isinstance(cell, Quantity) else cell
