"""Spreadsheets of rounds dealt elsewhere."""

import csv
import io

from openpyxl import Workbook

from housebook.reconcile.check import reconcile
from housebook.reconcile.report import ImportOptions
from support.casino import as_rules

HEADER = ["round", "ante", "player", "dealer", "decision", "net"]
TWO_PAIR, THREES = "Js Jh 4d 4c 9s", "3s 3h Kd 8c 2d"
FLUSH, NOTHING = "As Ks 8s 4s 2s", "2c 5h 7d 9c Qh"
# Worked out from the standard paytable. R3 is due 2750.00, and R4 is due 7.25.
ROWS = [
    ["R1", "10.00", TWO_PAIR, THREES, "bet", "50.00"],
    ["R2", "12.50", NOTHING, THREES, "fold", "-12.50"],
    ["R3", "250.00", FLUSH, THREES, "bet", "2250.00"],
    ["R4", "7.25", TWO_PAIR, NOTHING, "bet", "9.25"],
]


def table(rows, without=()):
    """Of rows that are dicts: their header, and then their cells."""
    header = [column for column in rows[0] if column not in without]
    return [header, *([row[column] for column in header] for row in rows)]


def as_csv(rows, separator=",", encoding="utf-8", **dialect):
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=separator, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def as_xlsx(change=None, **sheets):
    book, file = Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(book)
    book.save(file)
    return file.getvalue()


def checked(content, rules="caribbean-stud", **reading):
    """`content` is a file's bytes, or rows for a CSV file."""
    file = io.BytesIO(content if isinstance(content, bytes) else as_csv(content))
    return reconcile(as_rules(rules), file, "rounds", ImportOptions(**reading))


def codes(report):
    return [(finding.cell or finding.row, finding.code) for finding in report.findings]


def assert_as_clean(report):
    """The result of ROWS, however they were saved."""
    found = [(finding.round, finding.code, finding.expected, finding.recorded) for finding in report.findings]
    assert found == [("R3", "underpaid", 275000, 225000), ("R4", "overpaid", 725, 925)]
    assert (report.rounds, report.checked, report.overpaid, report.underpaid) == (4, 4, 200, 50000)
