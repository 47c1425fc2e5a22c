"""Spreadsheets of each game against the house, as text and as workbooks."""

import io
import re
import subprocess
import zipfile
from functools import cache, partial
from pathlib import Path
from random import Random
from types import SimpleNamespace
from unittest.mock import patch

from housebook.present.disputes import reconciliation
from housebook.present.replies import encode_reply
from housebook.present.spreadsheet import csv_bytes
from housebook.reconcile.workbooks import reader, worker
from housebook.rules import loader
from support import banked, sheets
from support.every_kind import EVERYTHING
from support.fuzzing.base import Target, grouped
from support.fuzzing.mutations import Mutator

MORE_COLUMNS = ["time", "table", "seat", "after_exchange", "exchanged", "five_plus_one", "jackpot", "meter"]
EXCHANGE = [sheets.TWO_PAIR, sheets.THREES, "exchange, bet"]
ROWS = [
    [*sheets.HEADER, *MORE_COLUMNS],
    *([*row, "13/02/2026 22:05", "main", "1"] for row in sheets.ROWS),
    ["R5", 10, *EXCHANGE, 9.5, 46000.5, "vip", 1, "Js Jh 4d 4c 4s", 1, 1, 1, 10**5],
    ["R5", 10, "As Ks Qs Ts 8s", "", "fold", -10, "2026-03-01", "vip", 2, "", "", 2, 1, 10**5],
    ["Total", "", "", "", "", "=SUM(F2:F7)"],
]

_PARTS = b"\n--part--\n"
_ODS = Path(__file__).parents[2] / "reconcile" / "files" / "sheet.ods"
# A place or a count so large that calamine may end its process for want of memory.
_FAR = re.compile(rb'(?i)(?:\b(?:r|c|ref)|count|repeated|spanned)\s*=\s*["\'][^"\']*(?:[0-9]{4}|[a-z]{3}|&)')


@cache
def _rules(game):
    return (
        loader.load_text(EVERYTHING, "everything.yaml") if game == "everything" else loader.load(game)
    ).rules


def check_rows(game, data):
    report = sheets.checked(data, _rules(game))
    assert report.checked <= report.rows and report.rounds <= report.rows
    assert report.recorded - report.expected == report.overpaid - report.underpaid
    assert not report.ok or report.checked == report.rows > 0
    assert all(finding.message for finding in report.findings)
    reply = reconciliation.report_json(report, {})
    encode_reply(reply), csv_bytes(reconciliation.csv_rows(reply))
    list(reconciliation.finding_lines(reply)), list(reconciliation.summary_lines(reply))


def check_workbook(game, parts, data):
    """The input is a workbook's parts, unpacked, since a changed byte of a zip file only spoils its CRC."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as book:
        for name, content in zip(parts(), data.split(_PARTS), strict=False):
            book.writestr(name, content)
    with patch.object(
        reader, "subprocess", subprocess if _FAR.search(data) else SimpleNamespace(run=_in_process)
    ):
        check_rows(game, file.getvalue())


def _in_process(_command, *, input, **_):
    """The worker, where the fuzzer sees what it covers. Its caps would outlast it, so it sets none."""
    streams = SimpleNamespace(
        stdin=SimpleNamespace(buffer=io.BytesIO(input)), stdout=SimpleNamespace(buffer=io.BytesIO())
    )
    with patch.object(worker, "sys", streams), patch.object(worker.resource, "setrlimit"):
        worker.main()
    return SimpleNamespace(returncode=0, stdout=streams.stdout.buffer.getvalue())


def _dealt(game, without=()):
    return sheets.table(list(banked.dealt_rows(_rules(game), Random(game), 2))[:6], without)


def row_seeds(game):
    if game == "everything":
        return [
            sheets.as_csv(ROWS),
            sheets.as_csv([["March"], *ROWS], ";"),
            sheets.as_csv(ROWS, "\t", "utf-16"),
        ]
    return [sheets.as_csv(_dealt(game)), sheets.as_csv(_dealt(game, ["decision"]))]


def _unpacked(content):
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        return {name: book.read(name) for name in book.namelist() if "theme" not in name}


@cache
def _dressed():
    def dress(book):
        book["March"]["G6"].number_format, book["March"]["B6"].number_format = "d/m/yy", "[$$-409]0.00"
        book["March"].merge_cells("A6:A7")

    return _unpacked(sheets.as_xlsx(dress, March=ROWS))


@cache
def _banked():
    return _unpacked(sheets.as_xlsx(March=_dealt("ultimate-texas-holdem")))


@cache
def _ods():
    return _unpacked(_ODS.read_bytes())


def _workbook(game, parts):
    return Target(partial(check_workbook, game, parts), lambda: [_PARTS.join(parts().values())], Mutator.xml)


ROWS_OF_GAMES = grouped(
    **{
        game: Target(partial(check_rows, game), partial(row_seeds, game), Mutator.csv)
        for game in ("everything", *banked.SHIPPED)
    }
)
WORKBOOK = grouped(
    xlsx=_workbook("everything", _dressed),
    banked=_workbook("ultimate-texas-holdem", _banked),
    ods=_workbook("caribbean-stud", _ods),
)
