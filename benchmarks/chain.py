"""Finding a player's day should cost about the same in a chain of ten logs as in one."""

import sys
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from itertools import count
from pathlib import Path

from figures import Figure, fastest, run, show
from logs import FIRST_DAY, ROUNDS_A_DAY, scratch

from housebook.audit.chain.reader import Chain, Logs, read_chain
from housebook.audit.disputes import chain_search
from housebook.audit.log.entries import TESTER
from housebook.audit.log.times import milliseconds
from housebook.engine.round import Stake
from housebook.floor import autoplay
from housebook.floor.create import create_log
from housebook.floor.floor import Floor
from housebook.floor.rollover import rollover
from housebook.present.disputes.found import match_json
from housebook.present.disputes.search_query import read_query
from housebook.rules.loader import load

LOGS, PLAYERS = 10, 20


def casino(name: str, rounds_a_day: int, rolls_over: bool) -> tuple[Path, ...]:
    """Ten days of the same play, in one log or in one for each day."""
    rules, folder = load("caribbean-stud").rules, scratch() / name
    folder.mkdir()
    paths, start = [folder / "0.db"], milliseconds(f"{FIRST_DAY}T00:00:00.000Z")
    create_log(paths[0], clock=lambda: start)
    for day in range(LOGS):
        clock = count(start + day * 86_400_000, 10).__next__
        if day and rolls_over:
            paths.append(folder / f"{day}.db")
            rollover(paths[-2], paths[-1], sign_in=lambda *_: TESTER, recover=None, clock=clock)
        with Floor(paths[-1], clock=clock) as floor:
            if not day:
                floor.office.set_rules(TESTER, "main", rules, ())
            for player in range(PLAYERS):
                stakes = (Stake(f"p{player}", rules.ante.min),)
                autoplay.play(floor, TESTER, "main", stakes, rounds_a_day // PLAYERS)
    return tuple(paths)


def find(day: str, expected: int, chain: Chain) -> None:
    query = read_query(chain.calendar, player="p1", day=day)
    found = [match_json(match, chain.calendar, "test") for match in chain_search.matches(chain, query, [])]
    if len(found) != expected or chain_search.gaps_of(chain, query):
        raise RuntimeError(f"{len(found)} rounds were found, and not {expected}")


def measure(rounds_a_day: int = ROUNDS_A_DAY) -> Iterator[Figure]:
    """The day is the second, so that eight later logs must be asked for adjustments."""
    day = str(date.fromisoformat(FIRST_DAY) + timedelta(days=1))
    one, ten = casino("one", rounds_a_day, False), casino("ten", rounds_a_day, True)
    job = partial(find, day, rounds_a_day // PLAYERS)
    served = [partial(read_chain, Logs.of(paths[-1], whole=True), job) for paths in (one, ten)]
    typed = [
        partial(run, "rounds", "find", "--player", "p1", "--day", day, *(f"--db={path}" for path in paths))
        for paths in (one, ten)
    ]
    for how, jobs in (("as the service does", served), ("by the command", typed)):
        in_one, in_ten = fastest(*jobs, repeats=7)
        yield Figure(
            f"Find a player's day in {LOGS} logs, {how}",
            "The same rounds in one log",
            in_ten / in_one,
            "lower",
            must=2,
            detail=f"{in_ten * 1000:.1f} ms against {in_one * 1000:.1f} ms",
        )


if __name__ == "__main__":
    show(measure(400) if sys.argv[1:] == ["--quick"] else measure())
