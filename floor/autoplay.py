"""Automatic players, for test logs. They go through the same dealing and controls as people do."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from housebook.analysis.strategies import Strategy, strategy
from housebook.engine import game
from housebook.engine.errors import Refusal
from housebook.engine.money import Currency
from housebook.engine.round import Stake
from housebook.floor.dealing import Deal
from housebook.floor.floor import Floor

_SEATS_PER_COMMIT = 1000


class Totals:
    """The rounds that ended in a sitting, and the players' net in each currency."""

    def __init__(self) -> None:
        self.rounds = 0
        self.first: str | None = None
        self.last: str | None = None
        self.nets: Counter[Currency] = Counter()

    def add(self, round_id: str, currency: Currency, net: int) -> None:
        self.rounds += 1
        self.first, self.last = self.first or round_id, round_id
        self.nets[currency] += net


def require_test_log(floor: Floor) -> None:
    if not floor.state.is_test:
        raise Refusal("live_log", "A live log refuses automatic players. Use a test log for --rounds.")


def play(
    floor: Floor,
    by: str,
    table: str,
    stakes: tuple[Stake, ...],
    rounds: int,
    strategy_name: str = "basic",
    progress: Callable[[int, int], None] | None = None,
) -> tuple[Totals, str | None]:
    """Play `rounds` new rounds. A round left open at the table is finished first, and its id returned."""
    require_test_log(floor)
    players = _Players(floor, by, strategy_name)
    resumed = floor.tables.open_round(by, table)
    if resumed:
        floor.journal.transact(lambda: players.finish(floor.dealing.deal_of(resumed)))
    totals = Totals()

    def one_round() -> None:
        deal = players.finish(floor.dealing.start(by, table, stakes))
        net = sum([seat.net for seat in deal.result.seats]) if deal.result else 0
        totals.add(deal.round.started.round, deal.rules.currency, net)

    def batch(count: int) -> None:
        for _ in range(count):
            floor.journal.transact(one_round)

    while totals.rounds < rounds:
        floor.journal.transact(partial(batch, min(_SEATS_PER_COMMIT // len(stakes), rounds - totals.rounds)))
        if progress:
            progress(totals.rounds, rounds)
    return totals, resumed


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
            cards = game.hands(rules, round.play, deal.deck)[seat - 1]
            self._dealing.decide(
                self._by, started.round, self._strategies[key](round.play, cards, started.upcard)
            )
        return deal
