"""Settling one dispute should cost the same, however long the log. Playing the long one takes minutes."""

import sys
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from figures import Figure, fastest, show
from logs import FIRST_DAY, log_of

from housebook.audit.disputes import dispute_file, search
from housebook.audit.disputes.replay import replay
from housebook.audit.log.reader import Log, read
from housebook.present.disputes.found import match_json
from housebook.present.disputes.replay_reply import story_json
from housebook.present.disputes.search_query import read_query

SHORT, LONG = 10_000, 1_000_000


def find(day: str, log: Log) -> str:
    query = read_query(log.calendar, player="p1", day=day, hand="two pair", outcome="won")
    found = [match_json(match, log.calendar, log.created.mode) for match in search.search(log, query, [])]
    return str(found[0]["round"])


def replay_and_export(round_id: str, log: Log) -> None:
    replayed = replay(log, round_id)
    if not (story_json(replayed, log.created)["verified"] and dispute_file.export(log, replayed)):
        raise RuntimeError(f"{round_id} was not verified against the signed head")


def middle_day(path: Path) -> str:
    first, last = date.fromisoformat(FIRST_DAY), read(path, lambda log: log.entry(log.head.size - 1).time)
    return str(first + timedelta(days=(date.fromisoformat(last[:10]) - first).days // 2))


def measure(long: int = LONG) -> Iterator[Figure]:
    """Each job opens the log afresh, as a command does."""
    jobs = []
    for path in (log_of(SHORT), log_of(long)):
        finding = partial(read, path, partial(find, middle_day(path)))
        jobs += [finding, partial(read, path, partial(replay_and_export, finding()))]
    find_short, rest_short, find_long, rest_long = fastest(*jobs, repeats=9)
    for work, in_short, in_long in (
        ("Find, replay and export one round", find_short + rest_short, find_long + rest_long),
        ("Replay and export alone", rest_short, rest_long),
    ):
        yield Figure(
            f"{work}, in {long:,} rounds",
            f"The same in {SHORT:,}",
            in_long / in_short,
            "lower",
            must=2,
            detail=f"{in_long * 1000:.1f} ms against {in_short * 1000:.1f} ms",
        )


if __name__ == "__main__":
    show(measure(*map(int, sys.argv[1:2])))
