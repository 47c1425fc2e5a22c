"""Running totals for each rules version, and within it for each table and each band of stakes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from housebook import games
from housebook.analysis.groups import Floats
from housebook.analysis.wagers import Wagers, side_bet_wagers
from housebook.audit.log.entries import RoundEnded, RoundSettled, RoundStarted, table_of
from housebook.compliance.monitor.luck import Jumps
from housebook.engine.rules import Rules
from housebook.games.description import MAIN
from housebook.games.table import maths_of

MAX_TRAIL_POINTS = 400

_MAX_WAITING = 4096  # rounds, so that numpy gets them in batches
_BAND_STARTS = np.array([first * 10**power for power in range(16) for first in (1, 2, 5)])


Round = tuple[RoundStarted, RoundEnded, str | None]  # with its log, where several are read


class Group(NamedTuple):
    """With neither a table nor a band, all the play of one wager under one rules version."""

    rules: str
    wager: str  # MAIN, or a side bet's name
    table: str = ""
    band: int = 0  # its lowest stake


class Totals:
    def __init__(self) -> None:
        self.rounds = self.seats = self.wagered = self.paid = 0
        self.expected = 0.0
        self.stakes: tuple[int, int] | None = None
        self.jumps = Jumps()
        self.extremes = {1: (0.0, ""), -1: (0.0, "")}  # the round furthest above, and below, its mean
        # Running sums of rounds, wagered, paid, expected and variance, at every `_stride` rounds.
        self.trail: Floats = np.zeros((0, 5))
        self.end: Floats = np.zeros(5)
        self._stride = 1

    def add(self, wagers: Wagers, rounds: Sequence[Round]) -> None:
        firsts, expected, jumps, chances = wagers.by_round()
        wagered, paid = np.add.reduceat(wagers.wagered, firsts), np.add.reduceat(wagers.paid, firsts)
        self.rounds += len(firsts)
        self.seats += len(wagers.rounds)
        self.wagered += sum(wagered.tolist())
        self.paid += sum(paid.tolist())
        self.expected += float(expected.sum())
        stakes = int(wagers.stakes.min()), int(wagers.stakes.max()), *(self.stakes or ())
        self.stakes = min(stakes), max(stakes)
        self.jumps.add(jumps, chances)
        for side, (furthest, _) in self.extremes.items():
            distances = side * (paid - expected)
            if distances[place := distances.argmax()] > furthest:
                started, _, origin = rounds[wagers.rounds[firsts[place]]]
                name = f"{started.round} of {origin}" if origin else started.round
                self.extremes[side] = float(distances[place]), name
        variance = (chances * jumps**2).sum(1)
        self._extend_trail(np.column_stack([np.ones(len(firsts)), wagered, paid, expected, variance]))

    def _extend_trail(self, rounds: Floats) -> None:
        sums = self.end + rounds.cumsum(0)
        self.end = sums[-1].copy()
        while self.rounds > self._stride * MAX_TRAIL_POINTS:
            self._stride *= 2
        points = np.concatenate([self.trail, sums])
        self.trail = points[points[:, 0] % self._stride == 0]


class Monitor:
    """Its memory grows with the number of groups, and not with the rounds."""

    def __init__(self) -> None:
        self.rules: dict[str, Rules] = {}
        self.origin: str | None = None  # of the rounds that are being added, where several logs are read
        self._groups: defaultdict[Group, Totals] = defaultdict(Totals)
        self._waiting: defaultdict[str, list[Round]] = defaultdict(list)  # by rules version
        self._room = _MAX_WAITING
        self.unseen: set[tuple[str, str]] = set()  # side bets, by rules, some of whose cards nobody saw

    def add(self, rules: Rules, started: RoundStarted, ended: RoundEnded) -> None:
        """Voids are left out, since they win the house nothing, and so is a main game with no mathematics."""
        if type(ended) is RoundSettled and (maths_of(rules) or any(it.side_bets for it in started.seats)):
            self.rules[started.rules] = rules
            self._waiting[started.rules].append((started, ended, self.origin))
            self._room -= 1
            if not self._room:
                self._work_out(max(self._waiting, key=lambda digest: len(self._waiting[digest])))

    def groups(self) -> dict[Group, Totals]:
        for digest in list(self._waiting):
            self._work_out(digest)
        return {
            group: it for group, it in self._groups.items() if (group.rules, group.wager) not in self.unseen
        }

    def _work_out(self, digest: str) -> None:
        rules, rounds = self.rules[digest], self._waiting.pop(digest)
        self._room += len(rounds)
        tables: dict[str, int] = {}
        table_numbers = np.array([tables.setdefault(table_of(s.round), len(tables)) for s, *_ in rounds])
        names = list(tables)
        judged = dict(wagers_of(rules, rounds))
        if rules.by_hand:
            made = {name for started, *_ in rounds for stake in started.seats for name in stake.side_bets}
            self.unseen |= {(digest, name) for name in made - judged.keys()}
        for wager, wagers in judged.items():
            self._groups[Group(digest, wager)].add(wagers, rounds)
            at = table_numbers[wagers.rounds]
            for table in np.unique(at).tolist():
                self._groups[Group(digest, wager, table=names[table])].add(wagers.only(at == table), rounds)
            bands = _BAND_STARTS[np.searchsorted(_BAND_STARTS, wagers.stakes, "right") - 1]
            for band in np.unique(bands).tolist():
                self._groups[Group(digest, wager, band=band)].add(wagers.only(bands == band), rounds)


def wagers_of(rules: Rules, rounds: Sequence[Round]) -> Iterator[tuple[str, Wagers]]:
    settled = [(started.seats, ended.result) for started, ended, *_ in rounds]
    if maths := maths_of(rules):
        yield MAIN, maths.wagers(rules, settled)
    for name, offer in games.side_bets(rules).items():
        if wagers := side_bet_wagers(rules.deck, name, offer, settled):
            yield name, wagers
