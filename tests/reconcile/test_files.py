"""Files as people save them give the clean result, or a message that names the cause."""

import csv
import io
import zipfile
from datetime import datetime

import pytest

from housebook.engine.errors import Refusal
from housebook.engine.notation import write_cards
from housebook.reconcile import check
from support.rule_files import rules_of
from support.sheets import HEADER, ROWS, as_csv, as_xlsx, assert_as_clean, checked, codes

CLEAN = [HEADER, *ROWS]
NUMBERS = [HEADER, *([name, float(ante), *rest, float(net)] for name, ante, *rest, net in ROWS)]
EUROS = rules_of("currency: EUR\nante: {min: 5, max: 500}")


def refusal(content, **reading):
    with pytest.raises(Refusal) as raised:
        checked(content, **reading)
    return f"{raised.value.code} {raised.value.message}"


def rezipped(content, change):
    source, file = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            if (part := change(source.read(name)) if "sheet1" in name else source.read(name)) is not None:
                target.writestr(name, part)
    return file.getvalue()


SAVED = {
    "plain": as_csv(CLEAN),
    "tabs": as_csv(CLEAN, "\t", "utf-16"),
    "bars": as_csv(CLEAN, "|", lineterminator="\r"),
    "quoted": as_csv(CLEAN, ";", "utf-8-sig", quoting=csv.QUOTE_ALL),
    "sep line": b"sep=^\r\n" + as_csv(CLEAN, "^"),
    "padded": as_csv([[f" {cell} " for cell in row] for row in CLEAN]),
    "titles": as_csv([["Table 4; night shift, net"], [], ["Date", "2026-03-01"], *CLEAN], ";"),
    "empty rows": as_csv([[], HEADER, [""] * 6, *ROWS[:2], [], ["---"] * 6, *ROWS[2:], []]),
    "empty columns": as_csv([["", *row, "", ""] for row in CLEAN]),
    "reordered": as_csv([[name.upper() for name in HEADER[::-1]], *(row[::-1] for row in ROWS)]),
    "other headings": as_csv(
        [["Round #", "Ante ($)", "Player's hand", "Dealer_Cards", "Decisión", "Net USD"], *ROWS]
    ),
    "player's name too": as_csv(
        [["Player", *HEADER[:2], "Player hand", *HEADER[3:]], *(["p1", *r] for r in ROWS)]
    ),
    "totals": as_csv([*CLEAN, ["Total", "279.75", "", "", "", "2296.75"], ["Page 1 of 1"]]),
    "unlabelled totals": as_csv([*CLEAN, ["", "", "", "", "", "2296.75"]]),
    "joined files": as_csv([HEADER, *ROWS[:2], HEADER[::-1], *(row[::-1] for row in ROWS[2:])]),
    "kept as text": as_csv([HEADER, *([f'="{name}"', *rest, f"'{net}"] for name, *rest, net in ROWS)]),
    "note of two lines": as_csv([["note", *HEADER], *(["late,\nagain", *row] for row in ROWS)]),
    "workbook": as_xlsx(Rounds=NUMBERS),
    "workbook of text": as_xlsx(Rounds=CLEAN),
    "several sheets": as_xlsx(
        Cover=[["Table", "Net"], [4, 12]], A=NUMBERS[:3], Blank=[], B=[HEADER, *NUMBERS[3:]]
    ),
    "wrong size": rezipped(as_xlsx(Rounds=NUMBERS), lambda xml: xml.replace(b'"A1:F5"', b'"A1:A1"')),
    "binary noise": rezipped(
        as_xlsx(Rounds=NUMBERS), lambda xml: xml.replace(b">9.25<", b">9.2499999999998<")
    ),
    "formula": rezipped(as_xlsx(Rounds=NUMBERS), lambda xml: xml.replace(b"<v>50<", b"<f>B2*5</f><v>50<")),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_gives_the_clean_result_however_it_was_saved(way):
    assert_as_clean(checked(SAVED[way]))


def localised(language, decisions, minus="-", suits="cdhs"):
    def amount(text):
        return text.replace(".", ",").replace("-", minus) + "\u00a0€"

    def hand(text):
        return write_cards(text.split(), language).translate(str.maketrans("cdhs", suits))

    said = dict(zip(("bet", "fold"), decisions.split("/"), strict=True))
    return [HEADER, *([r, amount(a), hand(p), hand(d), said[c], amount(n)] for r, a, p, d, c, n in ROWS)]


@pytest.mark.parametrize("unicode", [None, "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    ("language", "decisions", "code_page"),
    [
        ("en", "Call/FOLD", "cp1252"),
        ("de", "setzen/passen", "cp1252"),
        ("es", "apostó/retirarse", "cp1252"),
        ("uk", "зробити ставку/спасувати", "cp1251"),
        ("en", "Бет/пас", "cp1251"),
    ],
)
def test_each_language_is_read_in_its_code_page_and_in_unicode(language, decisions, code_page, unicode):
    content = as_csv(localised(language, decisions), ";", unicode or code_page)
    assert_as_clean(checked(content, EUROS, language=language))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("suits", ["cdhs", "♣♦♥♠"])
def test_symbols_are_not_taken_for_another_code_page(encoding, suits):
    assert_as_clean(checked(as_csv(localised("en", "bet/fold", "−", suits), ";", encoding), EUROS))


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    assert codes(checked(SAVED["empty rows"])) == [("F8", "underpaid"), ("F9", "overpaid")]
    assert codes(checked(SAVED["note of two lines"])) == [("G4", "underpaid"), ("G5", "overpaid")]
    assert [(f.sheet, f.row) for f in checked(SAVED["several sheets"]).findings] == [("B", 2), ("B", 3)]


def test_whatever_is_passed_over_is_named():
    assert checked(SAVED["several sheets"]).notes == [
        "Sheet 'Cover' was passed over: it has no header of rounds.",
        "Sheet 'Blank' was passed over: it has no header of rounds.",
    ]
    assert checked(SAVED["player's name too"]).notes == ["Columns not read: 'Player'."]
    (note,) = checked([*CLEAN, ["Summe", "", "", "", "", "5"]]).notes
    assert note == "Passed over as totals: row 6. It gives 5.00, and the nets above make 2296.75."


def test_columns_of_other_names_can_be_mapped():
    rows = [["Game", *HEADER[1:5], "Result", "net"], *([*row, "0"] for row in ROWS)]
    assert_as_clean(checked(rows, columns={"round": "game", "NET": "Result"}))
    assert "no column for round. Its other headings are 'Game', 'Result'" in refusal(rows)
    assert "no column for 'Seat no'" in refusal(CLEAN, columns={"seat": "Seat no"})
    assert "There is no column 'profit'" in refusal(CLEAN, columns={"profit": "net"})


@pytest.mark.parametrize(
    "row",
    [
        ["R9"],
        ["Round 9"],
        ["", "", "", "", "", "77"],
        ["R9", "10", "", "", "", "50"],
        ["Total", *ROWS[0][1:4], "", "50"],
        [";".join(ROWS[0])],
        ["# R9", *ROWS[0][1:4], "stay", "50"],
        ["R9", "", ROWS[0][2]],
        ["", "", "Js Jh Qd Qc As"],
    ],
    ids=str,
)
def test_part_of_a_round_is_never_passed_over_as_a_remark_or_total(row):
    report = checked([HEADER, ROWS[0], row])
    assert ({finding.row for finding in report.findings}, report.rows, report.checked) == ({3}, 2, 1)


def test_rounds_above_the_header_or_on_a_sheet_without_one_are_findings():
    assert codes(checked([ROWS[0], HEADER, ROWS[1]])) == [(1, "bad_row")]
    assert codes(checked(as_xlsx(A=NUMBERS[:2], B=NUMBERS[2:]))) == [(1, "bad_header")]
    assert checked(as_xlsx(A=NUMBERS[:2], B=NUMBERS[2:]), sheet="a").ok


def test_an_unquoted_decimal_comma_is_not_read_as_a_whole_amount():
    lines = [",".join(row) for row in ([*HEADER, "meter"], [*ROWS[1], ""], [*ROWS[0][:5], "50,75", ""])]
    assert codes(checked("\n".join(lines).encode())) == [(3, "bad_row")]


@pytest.mark.parametrize("last", ["", 'size 5"'])
def test_a_stray_quote_does_not_swallow_the_rows_below(last):
    rows = [[*HEADER, "note"], [*ROWS[0], '"late'], [*ROWS[1], ""], [*ROWS[2], ""], [*ROWS[3], last]]
    assert_as_clean(checked("\n".join(map(",".join, rows)).encode()))


def test_a_formula_with_no_saved_value_is_named_and_not_taken_for_an_empty_cell():
    rows = [[*HEADER, "jackpot"], [*NUMBERS[1], "=1*1"], [f"=Other!{column}1" for column in "ABCDEF"]]
    report = checked(as_xlsx(Rounds=rows))
    assert [finding.cell for finding in report.findings] == ["G2", "A3", "B3", "F3", "E3", "C3", "D3"]
    assert all("no saved value" in finding.message for finding in report.findings)


@pytest.mark.parametrize(
    ("number_format", "found"),
    [
        ("#,##0.00 [$€-407]", [("F2", "wrong_currency")]),
        ('#,##0.00\\ "EUR"', [("F2", "wrong_currency")]),
        ('_("$"* #,##0.00_);[Red]\\(#,##0.00\\)', []),
        ("[$-409]#,##0", []),
        ("d-mmm", [("F2", "bad_amount")]),
    ],
)
def test_a_cells_format_counts_as_what_it_shows(number_format, found):
    def change(book):
        book["Rounds"]["F2"].number_format = number_format
        book["Rounds"]["H2"].number_format = number_format  # an empty cell

    assert codes(checked(as_xlsx(change, Rounds=NUMBERS[:2]))) == found


def timed(*times):
    return [[*HEADER, "time"], *([f"R{n}", *ROWS[2][1:], time] for n, time in enumerate(times))]


@pytest.mark.parametrize(
    ("times", "reading"),
    [
        (["2026-02-01 22:05:00"], {}),
        (["01.02.2026 22:05:00"], {}),
        (["1/2/26 22:05:00", "13/2/26"], {}),
        (["02/01/2026 22:05:00", "02/13/2026"], {}),
        (["02/01/2026 22:05:00"], {"dates": "month-first"}),
        (["46054.9201388889"], {}),
        ([datetime.fromisoformat("2026-02-01 22:05")], {}),
    ],
)
def test_a_date_is_read_where_its_order_is_known(times, reading):
    report = checked(as_xlsx(Rounds=timed(*times)), **reading)
    assert {finding.code for finding in report.findings} == {"underpaid"}
    assert report.findings[0].time == "2026-02-01 22:05:00"


@pytest.mark.parametrize(
    ("times", "reading", "code"),
    [
        (["01/02/2026"], {}, "ambiguous_date"),
        (["01/02/2026", "13/02/2026", "02/13/2026"], {}, "ambiguous_date"),
        (["13/02/2026"], {"dates": "month-first"}, "bad_time"),
        (["2026-02-30"], {}, "bad_time"),
        (["25:61"], {}, "bad_time"),
        (["soon"], {}, "bad_time"),
    ],
)
def test_a_doubtful_date_is_refused_with_its_cell_and_the_payout_still_checked(times, reading, code):
    report = checked(timed(*times), **reading)
    assert {found for found in codes(report) if found[0][1] == "2"} == {("G2", code), ("F2", "underpaid")}
    assert all(finding.message for finding in report.findings)


WORKBOOK = as_xlsx(Rounds=NUMBERS, More=[HEADER])
REFUSED = {
    "no_rounds rounds: It is empty": b"",
    "no round below it": as_csv([HEADER, ["Total", "", "", "", "", "0"]]),
    "There is no header": as_csv(ROWS),
    "Columns F and G are both net": as_csv([[*HEADER, "NET"], *ROWS]),
    "neither text nor": bytes(range(256)) * 9,
    "It is JSON": b'[{"round": 1, "ante": 10}]',
    "not an xlsx, xls or ods workbook": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    "not a zip file": WORKBOOK[:-99],
    "It is damaged": rezipped(WORKBOOK, lambda xml: xml[:-200]),
    "a sheet is missing": rezipped(WORKBOOK, lambda xml: None),
    "It unpacks to 9 MiB": rezipped(WORKBOOK, lambda xml: xml + b" " * (9 << 20)),
    "more than 1,048,576 rows": b"\n" * 2_100_000 + b"a",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_file_with_nothing_to_check_is_refused_and_never_passes(cause):
    assert cause in refusal(REFUSED[cause])


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_ROWS"])
def test_a_file_past_a_limit_is_refused(limit, monkeypatch):
    monkeypatch.setattr(check, limit, 3)
    assert refusal(CLEAN).startswith("file_too_large")


def test_a_sheet_that_is_not_there_is_refused():
    assert "Its sheets are 'Rounds', 'More'" in refusal(WORKBOOK, sheet="March")
