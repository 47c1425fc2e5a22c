"""LibreOffice opens each report, and reads in it the same figures and totals as a program does."""

import csv
import shutil
import subprocess
from decimal import Decimal

import pytest
from openpyxl import load_workbook

from housebook.present.reports import as_json, render
from housebook.present.reports.document import document_of
from housebook.reports import NAMES, build_all
from support.reports import busy_casino

pytestmark = pytest.mark.slow

# Commas, double quotes, UTF-8, each cell's value and not its look, and every sheet to a file of its own.
AS_CSV = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1"


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """Each report, and a folder of what LibreOffice read in its workbook and its CSV file."""
    soffice = shutil.which("soffice")
    assert soffice, "this test needs LibreOffice's `soffice` on the PATH"
    folder = tmp_path_factory.mktemp("office")
    reports = {made.name: made for made in build_all(busy_casino(folder))}

    def convert(ending, target, *options):
        files = [folder / f"{name}.{ending}" for name in reports]
        for file, made in zip(files, reports.values(), strict=True):
            file.write_bytes(render(made, ending))
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        command = [
            soffice,
            profile,
            "--headless",
            *options,
            "--convert-to",
            target,
            "--outdir",
            folder / ending,
        ]
        subprocess.run([*command, *files], check=True, capture_output=True, timeout=600)

    convert("xlsx", AS_CSV)
    convert("csv", "xlsx", "--infilter=Text - txt - csv (StarCalc):44,34,76,1,,1033")
    return reports, folder


def sheet_of_workbook(folder, name, section):
    with (folder / "xlsx" / f"{name}-{section.title}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[2:]


def part_of_csv(folder, name, section):
    rows = list(load_workbook(folder / "csv" / f"{name}.xlsx").active.values)
    headings = tuple(column.heading for column in section.columns)
    starts = (n for n, row in enumerate(rows[:-1]) if row[0] == section.title)
    first = next(n for n in starts if rows[n + 1][: len(headings)] == headings) + 2
    return rows[first : first + len(section.rows) + len(section.totals)]


@pytest.mark.parametrize("read", [sheet_of_workbook, part_of_csv])
@pytest.mark.parametrize("name", NAMES)
def test_every_figure_and_total_is_the_one_in_the_json(opened, name, read):
    reports, folder = opened
    stated, compared = as_json(reports[name])["sections"], 0
    for section in document_of(reports[name]).sections:
        wanted = [*stated[section.key]["rows"], *stated[section.key]["totals"]]
        for row, cells in zip(wanted, read(folder, name, section) if section.rows else (), strict=True):
            for column, cell in zip(section.columns, cells, strict=False):
                if column.kind in ("money", "count") and row.get(column.key) is not None:
                    assert Decimal(str(cell).replace(",", "")) == Decimal(row[column.key]), column.key
                    compared += 1
    assert compared
