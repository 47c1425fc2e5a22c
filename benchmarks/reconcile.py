"""`reconcile` takes time in proportion to its rows. A workbook and recording cost a little more."""

import csv
import io
import json
import os
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from click.testing import CliRunner
from figures import Figure, fastest, show
from msgspec.structs import replace
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from housebook.analysis.rng.samples import deals
from housebook.audit.log.entries import TESTER
from housebook.cli.main import main
from housebook.engine.rules import Rules
from housebook.floor.create import create_log
from housebook.floor.floor import Floor
from housebook.games.rounds import settle_hand
from housebook.reconcile.check import reconcile
from housebook.rules.loader import load

SMALL, LARGE = 10_000, 100_000
HEADER = ["round", "seat", "time", "ante", "player", "dealer", "decision", "net"]

Rows = list[list[str | float]]


def _rows(rules: Rules) -> Rows:
    """Two seats to a round, and one row in 100 paid a dollar short."""
    rows: Rows = []
    began = datetime.now(UTC) - timedelta(days=2)
    for round_id, cards in deals(rules.deck, "benchmark", LARGE // 2, 15):
        for seat, hand in (1, cards[:5]), (2, cards[5:10]):
            number = len(rows)
            ante, fold = 500 + 25 * (number % 400), number % 3 == 0
            net = settle_hand(rules, ante, hand, cards[10:], fold=fold).seats[0].net
            net -= 100 * (number % 100 == 0)
            time = f"{began + timedelta(seconds=number // 2):%Y-%m-%d %H:%M:%S}"
            hands = " ".join(hand), " ".join(cards[10:])
            rows.append([round_id, seat, time, ante / 100, *hands, "fold" if fold else "bet", net / 100])
    return rows


def _csv(rows: Rows) -> bytes:
    text = io.StringIO(newline="")
    csv.writer(text).writerows([HEADER, *rows])
    return text.getvalue().encode()


def _xlsx(rows: Rows, number_format: str = "General") -> bytes:
    book, file = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    sheet.append(HEADER)
    for *cells, net in rows:
        last = WriteOnlyCell(sheet, net)
        last.number_format = number_format
        sheet.append([*cells, last])
    book.save(file)
    return file.getvalue()


def _check(rules: Rules, content: bytes, rows: int) -> None:
    report = reconcile(rules, io.BytesIO(content), "rounds")
    if (report.checked, len(report.findings), report.underpaid) != (rows, rows // 100, rows):
        raise RuntimeError("reconcile did not find what was planted")


def _cpu_seconds(*jobs: Callable[[], None], repeats: int = 3) -> list[float]:
    """Each job's least CPU time, with that of the process which reads a workbook."""
    times = [float("inf")] * len(jobs)
    for _ in range(repeats):
        for index, job in enumerate(jobs):
            began = sum(os.times()[:4])
            job()
            times[index] = min(times[index], sum(os.times()[:4]) - began)
    return times


def _command(rows: int, *options: str) -> None:
    reply = json.loads(CliRunner().invoke(main, ["reconcile", *options, "--json"]).stdout)
    new = reply["recording"]["new"] if "--record" in options else rows // 2
    if (reply["checked"], len(reply["findings"]), new) != (rows, rows // 100, rows // 2):
        raise RuntimeError("reconcile did not find what was planted, or did not record every round")


def _record(rules: Rules, file: Path, rows: int) -> None:
    with TemporaryDirectory() as folder:
        log, ms = Path(folder) / "casino.db", int(1000 * (datetime.now(UTC).timestamp() - 3 * 86_400))
        create_log(log, clock=lambda: ms)
        with Floor(log, clock=lambda: ms) as floor:
            floor.office.set_rules(TESTER, "pit", replace(rules, dealt="by_hand"), ())
        _command(rows, str(file), "--record", "pit", "--db", str(log))


def _recording(rules: Rules, rows: Rows) -> Figure:
    """Both by the command. Recording includes its own reconciliation, and every commit is durable."""
    with TemporaryDirectory() as folder:
        (file := Path(folder) / "rounds.csv").write_bytes(_csv(rows))
        check = partial(_command, len(rows), str(file), "--rules", rules.name)
        floor, ours = fastest(check, partial(_record, rules, file, len(rows)), repeats=1)
    detail = f"{ours:.2f} s and {floor:.2f} s"
    return Figure(
        f"`reconcile --record`, {len(rows):,} rows",
        "reconciling them",
        ours / floor,
        "lower",
        3,
        None,
        detail,
    )


def measure() -> Iterator[Figure]:
    rules = load("caribbean-stud").rules
    rows = _rows(rules)
    yield _recording(rules, rows)
    large = {}
    for kind, save in ("CSV", _csv), ("xlsx", _xlsx):
        jobs = [partial(_check, rules, save(rows[:count]), count) for count in (SMALL, LARGE)]
        seconds = fastest(*jobs, repeats=1)
        large[kind] = jobs[1]
        yield Figure(
            f"`reconcile`, a row of {LARGE:,} in {kind}",
            f"a row of {SMALL:,}",
            (seconds[1] / LARGE) / (seconds[0] / SMALL),
            "lower",
            1.5,
            detail=f"{seconds[1]:.2f} s and {seconds[0]:.2f} s",
        )
    large["xlsx with a currency format"] = partial(_check, rules, _xlsx(rows, '"$"#,##0.00'), LARGE)
    floor, *others = _cpu_seconds(*large.values(), repeats=2)
    for kind, ours in zip(list(large)[1:], others, strict=True):
        detail = f"{ours:.2f} s and {floor:.2f} s of CPU"
        yield Figure(
            f"`reconcile`, {LARGE:,} rows of {kind}", "CSV", ours / floor, "lower", 1.5, None, detail
        )


if __name__ == "__main__":
    show(measure())
