"""How much CPU time and memory `housebook analyze` needs for a banked game.

Each analysis is the whole command in a new process, start-up included. The unit is the CPU time that treys
takes to rank all 2,598,960 hands. A first analysis starts with an empty cache.
"""

import json
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from analysis_speed import UNIT, rank_every_hand
from figures import Figure, run, show

from housebook.games.banked.faults import MAX_STREETS, MAX_WAGERS

_HANDS = ("straight_flush", "four_of_a_kind", "flush", "straight", "two_pair", "pair_of_tens", "king_high")
_BLIND = {"royal_flush": 400, "straight_flush": 60, "four_of_a_kind": 9, "flush": "7 to 5", "straight": 1}
_ANOTHER = {"extends": "ultimate-texas-holdem", "wagers": {"blind": {"win": _BLIND}}}


def _hardest(seat: int, board: int, street_board: int, raises: list[list[int]]) -> dict[str, Any]:
    """As many wagers, streets and ways as are allowed, and odds that round and that overflow 64 bits.

    The cap binds at every Ante, so each row of its cost is a game of its own.
    """
    table = {hand: f"{999_983 // 11**place + 1} to 7" for place, hand in enumerate(_HANDS)}
    pays = dict.fromkeys(("win", "tie", "lose", "no_game", "bonus"), table)
    raises = raises + [[1]] * (MAX_STREETS - len(raises))
    return {
        "game": "banked",
        "ante": {"min": "5.01", "max": "9999.99"},
        "max_payout": "100000000",
        "cards": {"seat": seat, "dealer": seat, "board": board},
        "dealer_qualifies": "pair",
        "wagers": {f"w{n}": pays | ({} if n < MAX_STREETS else {"stake": 1}) for n in range(MAX_WAGERS)},
        "streets": [
            {"board": street_board, "wager": f"w{n}", "raise": multiples, "otherwise": "fold"}
            for n, multiples in enumerate(raises)
        ],
    }


def _analyses(folder: Path) -> Iterator[Figure]:
    began = time.process_time()
    rank_every_hand()
    unit, most_memory = time.process_time() - began, 0.0

    def written(name: str, description: dict[str, Any]) -> Path:
        (file := folder / f"{name}.yaml").write_text(json.dumps({"name": name, **description}))
        return file

    long, short = _hardest(2, 5, 4, [[1, 2]] * 4), _hardest(3, 2, 2, [[1, 2]] * 6)
    for work, cache, rules, must, aim in (
        ("First analysis of `ultimate-texas-holdem`", "holdem", "ultimate-texas-holdem", 60, 15),
        ("Another hold'em paytable after it", "holdem", written("another", _ANOTHER), 10, 3),
        ("First analysis of `three-card-poker`", "three", "three-card-poker", 5, None),
        ("First analysis of `let-it-ride`", "ride", "let-it-ride", 5, None),
        ("First analysis of `mississippi-stud`", "stud", "mississippi-stud", 5, None),
        ("A game at every limit, with two board cards", "short", written("short", short), 5, None),
        ("A game at every limit, with five board cards", "long", written("long", long), 150, None),
    ):
        before = os.times()
        _, peak, output = run("analyze", rules, "--json", cache=folder / cache)
        seconds = sum(os.times()[2:4]) - sum(before[2:4])
        if not json.loads(output)["exact"]:
            raise RuntimeError(f"{rules} was not analysed exactly")
        most_memory = max(most_memory, peak)
        detail = f"{seconds:.2f} s and {unit:.2f} s of CPU; {peak:.0f} MB"
        yield Figure(work, UNIT, seconds / unit, "lower", must, aim, detail)
    cached = sum(file.stat().st_size for file in folder.glob("*/*")) / 1e6
    for work, size, must in (("Most memory of these", most_memory, 3), ("Their caches together", cached, 2)):
        yield Figure(work, "1 GB", size / 1000, "lower", must, None, f"{size:.0f} MB")


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _analyses(Path(folder))


if __name__ == "__main__":
    show(measure())
