"""Rewrite tests/reconcile/files/libreoffice.*: one workbook, as LibreOffice saves it in each format."""

import shutil
import subprocess
from datetime import date, time
from pathlib import Path
from tempfile import TemporaryDirectory

from openpyxl import Workbook

FILES = Path(__file__).parents[1] / "tests" / "reconcile" / "files"
TWO_PAIR, THREES, FLUSH, NOTHING = "Js Jh 4d 4c 9s", "3s 3h Kd 8c 2d", "As Ks 8s 4s 2s", "2c 5h 7d 9c Qh"

NIGHT = [
    [],
    ["", "Table 4, night shift"],
    ["", "Date", "Time", "Round", "Ante", "Cards", "", "Decision", "Net"],
    ["", "", "", "", "", "Player", "Dealer"],
    ["", date(2026, 3, 14), time(21, 5), 1, 10, TWO_PAIR, THREES, "bet", "=E5*5"],
    ["", "", time(21, 7), 2, 12.5, NOTHING, THREES, "fold", "=-E6"],
    ["", date(2026, 3, 15), time(21, 5), 1, 250, FLUSH, THREES, "bet", 2250],
    ["", "", time(21, 7), 2, 7.25, TWO_PAIR, NOTHING, "bet", 9.25],
    ["", "Total", "", "", "", "", "", "", "=SUM(I5:I8)"],
    ["", "Checked by the pit"],
]
MERGED = "B2:I2 B3:B4 C3:C4 D3:D4 E3:E4 F3:G3 H3:H4 I3:I4 B5:B6 B7:B8 B9:H9 B10:I10"
SPOILT = [
    ["round", "ante", "player", "dealer", "decision", "net", "jackpot"],
    [1, 10, TWO_PAIR, THREES, "bet", 49, "=1/0"],
    [2, 10, TWO_PAIR, THREES, "bet", 50],
    [3, 10, TWO_PAIR, THREES, "bet", 50],
    [4, 10, TWO_PAIR, "Jc Jd 4h 4s 9c", "bet", "=B5*0", '=IF(A5=4,"",1)'],
]


def main() -> None:
    book = Workbook()
    night, spoilt = book.create_sheet("Night"), book.create_sheet("Spoilt")
    for sheet, rows in (night, NIGHT), (spoilt, SPOILT):
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
    for cells in MERGED.split():
        night.merge_cells(cells)
    for (cell,) in night["I5:I9"]:
        cell.number_format = "[$$-409]#,##0.00;[Red]-[$$-409]#,##0.00"
    spoilt["F3"].number_format, spoilt["F4"].number_format = "#,##0.00 [$€-407]", '0.00 "GBP"'
    with TemporaryDirectory() as folder:
        book.save(source := Path(folder, "libreoffice.xlsx"))
        for kind in "xlsx", "xls", "ods":
            profile = f"-env:UserInstallation={Path(folder, 'profile').as_uri()}"
            saving = ["--headless", "--convert-to", kind, "--outdir", f"{folder}/saved", str(source)]
            subprocess.run(["soffice", profile, *saving], check=True)
            shutil.copy(Path(folder, "saved", f"libreoffice.{kind}"), FILES)


if __name__ == "__main__":
    main()
