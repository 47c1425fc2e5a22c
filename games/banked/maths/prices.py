"""What each way to end is paid at one Ante. Each wager is priced by the engine's own payout."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from housebook.analysis.study import one_more
from housebook.engine.pays import ACE_KING, LeastHand, least_strength, least_strengths
from housebook.engine.ranking import Ranking
from housebook.games.banked.payouts import dealer_qualifies, pay_showdown
from housebook.games.banked.rules import BankedRules, PayKey

# How the seat's hand compares, against a dealer who qualifies and then against one who does not.
# With no dealer, every showdown counts as the first.
OUTCOMES = ("win", "tie", "lose", "no_game win", "no_game tie", "no_game lose")
NO_GAME = 3  # where those begin
_HIGHEST = 1 << 30  # a strength above every hand


@cache
def least_hand_names(ranking: Ranking) -> dict[int, LeastHand]:
    """By strength, lowest first. All hands from one to the next are paid alike."""
    hands = [hand for hand in (*least_strengths(ranking), ACE_KING) if hand != "five_of_a_kind"]
    return dict(sorted({least_strength(hand, ranking): hand for hand in hands}.items()))


@cache
def least_hands(ranking: Ranking) -> tuple[int, ...]:
    return tuple(least_hand_names(ranking))


class Price(NamedTuple):
    won: int  # before the cap
    lost: int

    def net(self, cap: int | None) -> int:
        return (self.won if cap is None else min(self.won, cap)) - self.lost

    def gain(self, more: "Price", cap: int | None) -> int:
        """How far the net rises if `more` is added."""
        return Price(self.won + more.won, self.lost + more.lost).net(cap) - self.net(cap)


def wager_price(rules: BankedRules, name: str, antes: int, ante: int, hand: int, outcome: int) -> Price:
    """For rules without a cap. It is nothing where that least hand and that one of OUTCOMES cannot meet."""
    seat = hand + 1  # which leaves room for a lower hand that reaches the same
    dealers: list[int | None] = [None] * (outcome == 0)
    if rules.cards.dealer:
        compared = ((seat - 1, 0), (seat,), (seat + 1, _HIGHEST))[outcome % NO_GAME]
        dealers = [dealer for dealer in compared if dealer_qualifies(rules, dealer) == (outcome < NO_GAME)]
    nets = [it.net for dealer in dealers[:1] for it in pay_showdown(rules, {name: antes}, ante, seat, dealer)]
    return Price(sum(net for net in nets if net > 0), -sum(net for net in nets if net < 0))


def raised_by_one(
    rules: BankedRules, ante: int, name: str, key: PayKey, raised: Iterable[LeastHand]
) -> Callable[[int, int, int], Price]:
    """What a wager's price grows by, before any cap, if these lines of a paytable each pay one more."""
    before = replace(rules, max_payout=None)
    lines = before.wagers[name].paytables[key]
    richer = replace(before.wagers[name], **{key: lines | {line: one_more(lines[line]) for line in raised}})
    after = replace(before, wagers=before.wagers | {name: richer})

    @cache
    def growth(antes: int, hand: int, outcome: int) -> Price:
        old, new = (wager_price(it, name, antes, ante, hand, outcome) for it in (before, after))
        return Price(new.won - old.won, new.lost - old.lost)

    return growth


class Prices:
    def __init__(self, rules: BankedRules, ante: int) -> None:
        self.uncapped, self._ante = replace(rules, max_payout=None), ante
        self._tables: dict[tuple[str, int], tuple[tuple[int, ...], ...]] = {}

    def of(self, stakes: dict[str, int]) -> list[list[Price]]:
        """Of these wagers together, by least hand and outcome."""
        tables, ways = [self._table(*stake) for stake in stakes.items()], len(OUTCOMES)
        nothing = [0] * ways * len(least_hands(self.uncapped.ranking))
        won, lost = (map(sum, zip(nothing, *(it[side] for it in tables), strict=True)) for side in (0, 1))
        prices = list(map(Price, won, lost))
        return [prices[start : start + ways] for start in range(0, len(prices), ways)]

    def _table(self, name: str, antes: int) -> tuple[tuple[int, ...], ...]:
        if (name, antes) not in self._tables:
            prices = (
                wager_price(self.uncapped, name, antes, self._ante, hand, outcome)
                for hand in least_hands(self.uncapped.ranking)
                for outcome in range(len(OUTCOMES))
            )
            self._tables[name, antes] = tuple(zip(*prices, strict=True))
        return self._tables[name, antes]
