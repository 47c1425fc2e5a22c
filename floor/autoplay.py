"""Automatic players, for test logs. They go through the same dealing and controls as people do."""

from collections.abc import Callable
from functools import partial

from msgspec import Struct

from housebook import games
from housebook.analysis.strategies import Strategy
from housebook.audit.log.entries import Mode
from housebook.engine.errors import Refusal
from housebook.engine.round import Stake
from housebook.floor.dealing import Deal
from housebook.floor.floor import Floor
from housebook.games.table import strategy

_SEATS_PER_COMMIT = 1000


class PlaySummary(Struct):
    """The rounds played at one go, all under one set of rules, and the players' net."""

    rounds: int = 0
    net: int = 0
    first: str | None = None
    last: str | None = None
    resumed: str | None = None  # a round that was found open, and finished first; it is not counted

    def add(self, round_id: str, net: int) -> None:
        self.rounds += 1
        self.net += net
        self.first, self.last = self.first or round_id, round_id


def require_test_log(mode: Mode) -> None:
    if mode != "test":
        raise Refusal("live_log", "A live log refuses automatic players. Use a test log for --rounds.")


def play(
    floor: Floor,
    by: str,
    table: str,
    stakes: tuple[Stake, ...],
    rounds: int,
    strategy_name: str = "basic",
    progress: Callable[[int, int], None] | None = None,
    rules_hash: str | None = None,
) -> PlaySummary:
    """Play `rounds` new rounds. With `rules_hash`, it is refused if other rules come into force."""
    require_test_log("test" if floor.state.is_test else "live")
    players = _Players(floor, by, strategy_name)
    summary = PlaySummary(resumed=floor.tables.open_round(by, table))
    if resumed := summary.resumed:
        floor.journal.transact(lambda: players.finish(floor.dealing.deal_of(resumed)))

    def one_round() -> None:
        deal = players.finish(floor.dealing.start(by, table, stakes, seen_rules=rules_hash))
        net = sum([seat.net for seat in deal.result.seats]) if deal.result else 0
        summary.add(deal.round.started.round, net)

    def batch(count: int) -> None:
        for _ in range(count):
            floor.journal.transact(one_round)

    while summary.rounds < rounds:
        floor.journal.transact(partial(batch, min(_SEATS_PER_COMMIT // len(stakes), rounds - summary.rounds)))
        if progress:
            progress(summary.rounds, rounds)
    return summary


class _Players:
    def __init__(self, floor: Floor, by: str, strategy_name: str) -> None:
        self._dealing, self._by, self._name = floor.dealing, by, strategy_name
        self._strategies: dict[tuple[str, int], Strategy] = {}

    def finish(self, deal: Deal) -> Deal:
        round, rules = deal.round, deal.rules
        started = round.started
        while (seat := round.play.turn) is not None:
            key = started.rules, started.seats[seat - 1].ante
            if key not in self._strategies:
                self._strategies[key] = strategy(self._name, rules, key[1])
            plan = games.plan(rules, round.play)
            cards, face_up = plan.hand(seat, deal.deck), tuple(plan.face_up(deal.deck).values())
            self._dealing.decide(self._by, started.round, self._strategies[key](round.play, cards, face_up))
        return deal
