"""A day's report in a small log and in a large one, and memory at ten times the rounds."""

from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from figures import Figure, fastest, memory, run, show
from logs import FIRST_DAY, ROUNDS_A_DAY, log_of

from housebook.present.reports import render
from housebook.reports import build

SMALL, LARGE = 10_000, 100_000
DAYS = 5  # a day's cost depends on how far it lies past a snapshot, so several are timed together


def daily_reports(log: Path, first: int) -> None:
    for number in range(first, first + DAYS):
        day = date.fromisoformat(FIRST_DAY) + timedelta(days=number)
        made = build(log, "performance", day=day.isoformat())
        if not made.ok or made.no_activity:
            raise RuntimeError(f"The report of {day} is damaged or empty, so its time means nothing.")
        render(made, "json")


def measure() -> Iterator[Figure]:
    small, large = log_of(SMALL), log_of(LARGE)
    daily_reports(small, 0)  # the theoretical return is cached from here on
    last_days = LARGE // ROUNDS_A_DAY - DAYS
    few, many = fastest(lambda: daily_reports(small, 0), lambda: daily_reports(large, last_days))
    yield Figure(
        f"Report of a day of {ROUNDS_A_DAY:,} rounds, in a log of {LARGE:,}",
        f"The same in a log of {SMALL:,}",
        many / few,
        "lower",
        must=2,
        aim=1.3,
        detail=f"{many / DAYS * 1000:.0f} ms against {few / DAYS * 1000:.0f} ms",
    )
    yield memory(
        "`report performance`", *(run("report", "performance", "--db", log) for log in (small, large))
    )


if __name__ == "__main__":
    show(measure())
