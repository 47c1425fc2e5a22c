"""Workbooks as spreadsheets save them. scripts/save_with_libreoffice.py made files/libreoffice.*."""

import io
import zipfile
from pathlib import Path
from random import Random

import pytest

from housebook.engine.errors import Refusal
from support.sheets import FLUSH, HEADER, NOTHING, THREES, TWO_PAIR, as_xlsx, checked, codes

KINDS = ["xlsx", "xls", "ods"]
WON = [1, 10, TWO_PAIR, THREES, "bet", 50]
PUSH = [2, 10, TWO_PAIR, "Jc Jd 4h 4s 9c", "bet", 0]


def saved(kind):
    return (Path(__file__).parent / "files" / f"libreoffice.{kind}").read_bytes()


def replaced(content, *changes):
    source, file = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    parts = {name: source.read(name) for name in source.namelist()}
    for old, new in changes:
        assert any(old in part for part in parts.values()), old
        parts = {name: part.replace(old, new) for name, part in parts.items()}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as target:
        for name, part in parts.items():
            target.writestr(name, part)
    return file.getvalue()


def merged(rows, *ranges):
    return checked(as_xlsx(lambda book: [book["A"].merge_cells(cells) for cells in ranges], A=rows))


@pytest.mark.parametrize("kind", KINDS)
def test_merged_cells_dates_and_formulas_are_read_as_libreoffice_saves_them(kind):
    report = checked(saved(kind), sheet="night")
    assert [(found.cell, found.code, found.time, found.expected) for found in report.findings] == [
        ("I7", "underpaid", "2026-03-15 21:05:00", 275000),
        ("I8", "overpaid", "2026-03-15 21:07:00", 725),
    ]
    assert (report.rounds, report.checked, report.recorded) == (4, 4, 229675)
    assert report.notes[:2] == [
        "Passed over as totals: row 9 of 'Night'.",
        "Passed over as a remark: row 10 of 'Night', 'Checked by the pit'.",
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_an_error_is_no_empty_cell_and_a_formats_currency_is_checked(kind):
    report = checked(saved(kind), sheet="Spoilt")
    assert codes(report) == [("G2", "bad_amount"), ("F3", "wrong_currency"), ("F4", "wrong_currency")]
    assert report.checked == 1


def test_a_merged_cell_stands_for_every_seat_that_it_covers():
    second = [None, None, FLUSH, None, None, 110]
    report = merged([HEADER, WON, second], "A2:A3", "B2:B3", "D2:D3", "E2:E3")
    assert (report.ok, report.rounds, report.checked) == (True, 1, 2)


def test_a_seat_that_takes_two_rows_is_no_duplicate():
    rows = [[*HEADER, "note"], [*WON, "late"], [*[None] * 6, "again"]]
    report = merged(rows, *(f"{column}2:{column}3" for column in "ABCDEF"))
    assert (report.ok, report.rows) == (True, 1)


def test_a_heading_merged_across_columns_is_not_there_twice():
    assert merged([HEADER, WON], "F1:G1", "F2:G2").ok


def test_a_formulas_zero_is_a_value_where_its_column_was_calculated():
    book = as_xlsx(A=[HEADER, WON, PUSH])
    formulas = (b"<v>50<", b"<f>B2*5</f><v>50<"), (b"<v>0<", b"<f>B3*0</f><v>0<")
    assert checked(replaced(book, *formulas)).ok
    uncalculated = replaced(book, *formulas, (b"<v>50<", b"<v>0<"))
    assert codes(checked(uncalculated)) == [("F2", "missing_value"), ("F3", "missing_value")]
    assert codes(checked(replaced(uncalculated, (b' fullCalcOnLoad="1"', b"")))) == [("F2", "underpaid")]


@pytest.mark.parametrize(
    "formula", [b"<f>B2*5</f>", b"<f>B2*5</f><v></v>", b'<f t="shared" si="0"/>', b"<f/><v/>"]
)
def test_a_formula_with_no_value_is_found_however_it_is_spelled(formula):
    book = as_xlsx(A=[[*HEADER, "jackpot"], [*WON, 77]])
    assert codes(checked(replaced(book, (b"<v>77</v>", formula), (b' fullCalcOnLoad="1"', b"")))) == [
        ("G2", "missing_value")
    ]


def test_an_ods_formula_with_no_value_is_unreadable():
    content = (Path(__file__).parent / "files" / "sheet.ods").read_bytes()
    value = b'office:value-type="float" office:value="50"><text:p>50</text:p>'
    (finding,) = checked(replaced(content, (value, b'table:formula="of:=[.B2]*5">'))).findings
    assert finding.cell == "F2" and "no saved value" in finding.message


def test_ids_too_long_for_a_binary_fraction_keep_every_digit():
    book = as_xlsx(A=[HEADER, [71, *WON[1:]], [72, 10, FLUSH, NOTHING, "bet", 9]])
    long = replaced(book, (b"<v>71<", b"<v>260304000000000071<"), (b"<v>72<", b"<v>260304000000000072<"))
    assert [(found.round, found.code) for found in checked(long).findings] == [
        ("260304000000000072", "underpaid")
    ]


@pytest.mark.parametrize("column", [90, 2**14])
def test_a_stray_cell_in_a_far_corner_changes_nothing(column):
    report = checked(as_xlsx(lambda book: book["A"].cell(2**20, column, "stray"), A=[HEADER, WON]))
    assert (report.ok, report.checked) == (True, 1)


def test_a_round_far_below_the_others_keeps_its_place_and_its_merged_cells():
    def far_below(book):
        for column, cell in enumerate(["2", "10", "As Ks 8s 4s 2s", "2c 5h 7d 9c Qh", "bet", "11"], 2):
            book["A"].cell(900_000, column, cell)
        book["A"].cell(899_999, 2, "2").parent.merge_cells("B899999:B900000")
        book["A"].cell(2, 200, "stray")

    report = checked(as_xlsx(far_below, A=[[None, *HEADER], [None, *WON]]))
    assert ("G900000", "2", "overpaid") in [(it.cell, it.round, it.code) for it in report.findings]


def test_an_ods_cell_repeated_over_the_whole_sheet_is_refused():
    content = (Path(__file__).parent / "files" / "sheet.ods").read_bytes()
    cell = (
        b'<table:table-cell table:number-columns-repeated="80" office:value-type="float" office:value="1"/>'
    )
    row = b'<table:table-row table:number-rows-repeated="1000000">%s</table:table-row></table:table>' % cell
    with pytest.raises(Refusal, match="too much memory"):
        checked(replaced(content, (b"</table:table>", row)))


def test_a_merge_over_the_whole_sheet_costs_only_its_rows():
    merge = b'</sheetData><mergeCells><mergeCell ref="G2:XFD1048576"/></mergeCells>'
    assert checked(replaced(as_xlsx(A=[HEADER, [*WON, "note"]]), (b"</sheetData>", merge))).ok


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_workbook_is_read_or_refused(kind):
    random, content, refused = Random(0), saved(kind), 0
    for _ in range(4):
        at = random.randrange(8, len(content))
        try:
            checked(content[:at] + random.randbytes(40) + content[at + random.choice((40, 4000)) :])
        except Refusal:
            refused += 1
    assert refused


def test_a_file_in_the_current_folder_is_never_imported(tmp_path, monkeypatch):
    (tmp_path / "msgspec.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    assert checked(as_xlsx(A=[HEADER, WON])).ok
