"""Side bets that any game can offer: one paid at odds, and the progressive jackpot."""

from collections.abc import Mapping
from typing import NamedTuple

from housebook.engine.money import winnings
from housebook.engine.ranking import CATEGORIES, Category
from housebook.engine.round import Meter, MeterMove, Wager
from housebook.engine.rules import MILLION, Jackpot, Limits, OddsBet

JACKPOT = "jackpot"  # the name of that side bet, in every game


class SideBetOffer(NamedTuple):
    terms: OddsBet | Jackpot
    cards: int  # how many cards it is judged on; no decision changes them
    shares_cards: bool = False  # whether one of those counts for every seat

    @property
    def limits(self) -> Limits:
        stake = self.terms.stake
        return stake if isinstance(stake, Limits) else Limits(stake, stake)


def settle_odds_bet(name: str, bet: OddsBet, stake: int, category: Category, void: bool) -> Wager:
    if odds := bet.pays.get(category):
        won, dropped = winnings(stake, odds)
        return Wager(name, stake, won, odds, dropped=dropped, category=category)
    return Wager(name, stake, 0 if void else -stake, category=category)


def settle_jackpot(
    rules: Jackpot, meter: Meter | None, hands: Mapping[int, Category], void: bool
) -> tuple[dict[int, Wager], MeterMove]:
    """Settle the seats that bet on the jackpot. `meter` is None until a first round has moved it."""
    # First, what goes on the meter: the house's seed if it is new, and a share of each stake.
    before = meter or Meter(0, 0)
    house = 0 if meter else rules.reset
    spent = 0 if void else rules.stake
    contributions, millionths = divmod(
        before.millionths + len(hands) * spent * rules.contribution_millionths, MILLION
    )
    amount = before.amount + house + contributions

    # Then the prizes, each from what is left. Those that take the whole meter share it last.
    prizes = dict.fromkeys(hands, 0)
    take_all = []
    for seat in sorted(hands, key=lambda seat: (CATEGORIES.index(hands[seat]), seat)):  # lower hands first
        prize = rules.prizes.get(hands[seat])
        if prize and prize.share_millionths == MILLION:
            take_all.append(seat)
        elif prize:
            prizes[seat] = prize.amount or amount * prize.share_millionths // MILLION
            shortfall = max(0, prizes[seat] - amount)  # a fixed prize is paid in full, whatever the meter
            house += shortfall
            amount += shortfall - prizes[seat]
    if take_all:
        share, undivided = divmod(amount, len(take_all))
        prizes.update(dict.fromkeys(take_all, share))
        house += rules.reset
        amount = undivided + rules.reset

    wagers = {seat: Wager(JACKPOT, rules.stake, prizes[seat] - spent, category=hands[seat]) for seat in hands}
    after = Meter(amount, millionths)
    return wagers, MeterMove(
        rules.meter, before, contributions, house, sum(prizes.values()), after, new=not meter
    )
