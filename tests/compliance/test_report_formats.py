"""All five formats say the same, and other people's text stays text in each."""

import csv
import io
import json
from decimal import Decimal
from html import unescape

import pytest
from msgspec.structs import replace
from openpyxl import load_workbook

from housebook.engine.round import Stake
from housebook.floor.create import create_log
from housebook.floor.floor import Floor
from housebook.present.reports import MEDIA_TYPES, as_json, render
from housebook.reports import NAMES, build, build_all
from support.casino import as_rules, played
from support.commands import one_json, run
from support.reports import busy_casino


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return busy_casino(tmp_path_factory.mktemp("busy"), rounds=3)


def book_of(made):
    return load_workbook(io.BytesIO(render(made, "xlsx")))


def csv_of(made):
    return list(csv.reader(io.StringIO(render(made, "csv").decode("utf-8-sig"), newline="")))


def words_in(made, format):
    if format == "xlsx":
        return " ".join(str(value) for sheet in book_of(made) for row in sheet.values for value in row)
    return " ".join(unescape(render(made, format).decode()).split())


@pytest.mark.parametrize("format", ["txt", "csv", "xlsx", "html"])
def test_every_report_has_its_heading(log, format):
    for made in build_all(log, day="2026-03-28", table="main", now="2026-04-01T08:00:00.000Z"):
        text = words_in(made, format)
        for fact in (
            as_json(made)["title"],
            "Harbour Casino",
            f"Housebook {made.version}",
            "from 2026-03-28 06:00:00 CET until 2026-03-29 06:00:00 CEST",
            "2026-04-01 10:00:00 CEST",
            "table main",
        ):
            assert fact in text
        assert "TEST LOG" not in text


@pytest.mark.parametrize("format", ["txt", "csv", "xlsx", "html"])
def test_an_empty_report_says_no_activity_and_a_test_log_is_marked(tmp_path, format):
    for made in build_all(played(tmp_path / "t.db", rounds=1), day="2026-05-01"):
        text = words_in(made, format)
        assert "No Activity" in text
        assert "TEST LOG" in text
        assert (as_json(made)["no_activity"], as_json(made)["log"]["mode"]) == (True, "test")


def test_every_format_has_the_same_totals_and_xlsx_has_them_as_numbers(log):
    made = build(log, "performance")
    totals = as_json(made)["sections"]["days"]["totals"]
    assert [total["currency"] for total in totals] == ["JPY", "USD"]
    sheet = book_of(made)["By gaming day"]
    for total, cells in zip(totals, list(sheet.rows)[-2:], strict=True):
        texts = ["Total", *map(str, total.values())]
        assert texts in csv_of(made)
        assert " ".join(texts) in words_in(made, "txt")
        assert f">{total['wagered']}<" in render(made, "html").decode()
        assert {cell.data_type for cell in cells[2:]} == {"n"}
        assert [Decimal(str(cell.value)) for cell in cells[2:]] == list(map(Decimal, texts[2:]))
        assert cells[3].number_format == {"JPY": "#,##0", "USD": "#,##0.00"}[total["currency"]]


@pytest.mark.parametrize(
    ("units", "kind"),
    [(7, "n"), (10**15 - 1, "n"), (-987_654_321_098_765, "n"), (10**15 + 1, "s"), (10**18 + 1, "s")],
)
def test_a_workbook_loses_no_unit_of_any_amount(log, units, kind):
    made = build(log, "voids")
    made = replace(
        made, figures=replace(made.figures, voids=[replace(made.figures.voids[0], returned=units)])
    )
    cell = book_of(made)["Void rounds"]["I3"]
    assert (cell.data_type, Decimal(str(cell.value)) * 100) == (kind, units)


def test_pages_are_numbered_in_print(log):
    made = build(log, "jackpots")
    assert 'counter(page) " of " counter(pages)' in render(made, "html").decode()
    for sheet in book_of(made):
        assert sheet.oddFooter.right.text == "Page &P of &N"
        assert (sheet.page_setup.orientation, sheet.sheet_properties.pageSetUpPr.fitToPage) == (
            "landscape",
            True,
        )
    assert book_of(made)["Wins"].print_title_rows == "$1:$2"


def test_users_text_stays_text(tmp_path):
    path, formula = tmp_path / "t.db", '=HYPERLINK("x")'
    operator, players = (
        'A&P "</style><b>',
        ["#N/A", "<script>x</script>", "\x1b[2J\u202e", "_x0041_\uffff", "-1+1"],
    )
    create_log(path, operator=operator)
    with Floor(path) as floor:
        floor.office.set_rules("tester", "main", as_rules("caribbean-stud"), ())
        for player in players:
            floor.tables.void(
                "tester", floor.tables.start("tester", "main", [Stake(player, 500)]).round, formula
            )
    made = build(path, "voids")

    sheet = book_of(made)["Void rounds"]
    assert {(cell.value, cell.data_type) for cell in sheet["F"][2:7]} == {(formula, "s")}
    assert [cell.value for cell in sheet["G"][2:7]] == [
        *players[:2],
        r"\x1b[2J\u202e",
        r"_x005F_x0041_\uffff",
        "-1+1",
    ]
    assert {cell.data_type for cell in sheet["G"][2:7]} == {"s"}
    assert sheet.oddHeader.right.text.startswith("A&&P")
    cells = {cell for row in csv_of(made) for cell in row}
    assert {f"'{formula}", "'-1+1"} <= cells
    page = render(made, "html").decode()
    assert unescape(page).count(formula) == len(players)
    assert formula not in page
    assert (page.count("</style>"), "<script>" in page, "<b>" in page) == (1, False, False)
    for format in ("txt", "csv", "html", "json"):
        assert not {"\x1b", "\u202e"} & set(render(made, format).decode())
    assert [
        void["players"][0] for void in json.loads(render(made, "json"))["sections"]["voids"]["rows"]
    ] == players


@pytest.mark.parametrize("name", NAMES)
def test_a_narrow_terminal_cuts_no_amount_short(log, name):
    made = build(log, name)
    narrow = render(made, "txt", width=100).decode()
    for section in as_json(made)["sections"].values():
        for total in section["totals"]:
            assert {str(value) for value in total.values() if not isinstance(value, float)} <= set(
                narrow.split()
            )
    assert max(map(len, narrow.splitlines())) <= 100


def test_the_file_name_picks_the_format_unless_one_is_given(log, tmp_path):
    starts = {"txt": b"Voids", "json": b"{", "csv": b"\xef\xbb\xbfTitle", "xlsx": b"PK", "html": b"<!doctype"}
    assert set(starts) == set(MEDIA_TYPES)
    for format, start in starts.items():
        run("report", "voids", "--db", log, "-o", tmp_path / f"r.{format.upper()}")
        assert (tmp_path / f"r.{format.upper()}").read_bytes().lstrip().startswith(start)
    written = one_json("report", "voids", "--db", log, "-o", tmp_path / "r.dat", "--format", "csv")
    assert written == {
        "gaps": [],
        "ok": True,
        "findings": [],
        "no_activity": False,
        "file": str(tmp_path / "r.dat"),
    }
    assert (tmp_path / "r.dat").read_bytes().startswith(starts["csv"])
    assert run("report", "voids", "--db", log, "--format", "csv").stdout_bytes.startswith(starts["csv"])


def test_an_output_that_cannot_be_made_is_refused(log, tmp_path):
    asked = "report", "voids", "--db", log
    assert "print the .html page" in run(*asked, "-o", tmp_path / "r.pdf", status=2).stderr
    assert "--json or --format" in run(*asked, "--json", "--format", "csv", status=2).stderr
    assert "is a log" in run(*asked, "-o", log, "--format", "csv", status=2).stderr
