"""`reconcile` takes time in proportion to its rows."""

import csv
import io
from collections.abc import Iterator
from functools import partial

from figures import Figure, fastest, show
from openpyxl import Workbook, load_workbook

from housebook.analysis.rng.samples import deals
from housebook.engine.rules import Rules
from housebook.games.rounds import settle_hand
from housebook.reconcile.check import reconcile
from housebook.rules.loader import load

SMALL, LARGE = 10_000, 100_000
HEADER = ["round", "seat", "time", "ante", "player", "dealer", "decision", "net"]

Rows = list[list[str | float]]


def _rows(rules: Rules) -> Rows:
    """Two seats to a round, and one row in 100 paid a dollar short."""
    rows: Rows = []
    for round_id, cards in deals(rules.deck, "benchmark", LARGE // 2, 15):
        for seat, hand in (1, cards[:5]), (2, cards[5:10]):
            number = len(rows)
            ante, fold = 500 + 25 * (number % 400), number % 3 == 0
            net = settle_hand(rules, ante, hand, cards[10:], fold=fold).seats[0].net
            net -= 100 * (number % 100 == 0)
            time = f"2026-03-{1 + number // 3600:02} 22:{number // 60 % 60:02}:{number % 60:02}"
            hands = " ".join(hand), " ".join(cards[10:])
            rows.append([round_id, seat, time, ante / 100, *hands, "fold" if fold else "bet", net / 100])
    return rows


def _csv(rows: Rows) -> bytes:
    text = io.StringIO(newline="")
    csv.writer(text).writerows([HEADER, *rows])
    return text.getvalue().encode()


def _xlsx(rows: Rows) -> bytes:
    book, file = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    for row in [HEADER, *rows]:
        sheet.append(row)
    book.save(file)
    return file.getvalue()


def _check(rules: Rules, content: bytes, rows: int) -> None:
    report = reconcile(rules, io.BytesIO(content), "rounds")
    if (report.checked, len(report.findings), report.underpaid) != (rows, rows // 100, rows):
        raise RuntimeError("reconcile did not find what was planted")


def _only_read(content: bytes) -> None:
    for _ in load_workbook(io.BytesIO(content), read_only=True).worksheets[0].values:
        pass


def measure() -> Iterator[Figure]:
    rules = load("caribbean-stud").rules
    rows = _rows(rules)
    for kind, save in ("CSV", _csv), ("xlsx", _xlsx):
        jobs = [partial(_check, rules, save(rows[:count]), count) for count in (SMALL, LARGE)]
        small, large = fastest(*jobs, repeats=1)
        yield Figure(
            f"`reconcile`, a row of {LARGE:,} in {kind}",
            f"a row of {SMALL:,}",
            (large / LARGE) / (small / SMALL),
            "lower",
            1.5,
            detail=f"{large:.2f} s and {small:.2f} s",
        )
    content = _xlsx(rows[:SMALL])
    ours, floor = fastest(partial(_check, rules, content, SMALL), partial(_only_read, content), repeats=2)
    detail = f"{ours:.2f} s and {floor:.2f} s"
    yield Figure(
        f"`reconcile`, {SMALL:,} rows of xlsx",
        "openpyxl reading them",
        ours / floor,
        "lower",
        None,
        None,
        detail,
    )


if __name__ == "__main__":
    show(measure())
