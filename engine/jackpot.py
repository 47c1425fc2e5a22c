"""The progressive jackpot: what one round pays from a meter, and what it leaves there."""

from collections.abc import Mapping

from housebook.engine.ranking import RANKINGS, Category
from housebook.engine.round import Meter, MeterMove, Wager
from housebook.engine.rules import MILLION, Jackpot

JACKPOT = "jackpot"  # the name of that side bet, in every game


def settle_jackpot(
    rules: Jackpot, meter: Meter | None, hands: Mapping[int, Category | None], void: bool
) -> tuple[dict[int, Wager], MeterMove]:
    """Settle the seats that bet on the jackpot. `meter` is None until it has a balance.

    A hand is None in a round that was voided before its cards could be seen.
    """
    # First, what goes on the meter: the house's seed if it is new, and a share of each stake.
    before = meter or Meter(0, 0)
    house = 0 if meter else rules.reset
    spent = 0 if void else rules.stake
    staked = len(hands) * spent
    contributions, millionths = divmod(before.millionths + staked * rules.contribution_millionths, MILLION)
    reserved, reserve_millionths = divmod(
        before.reserve_millionths + staked * rules.reserve_millionths, MILLION
    )
    amount, reserve, released = before.amount + house + contributions, before.reserve + reserved, 0

    # Then the prizes, each from what is left: lower hands first, and those that take it all last.
    winners = {seat: hand for seat, hand in hands.items() if hand and hand in rules.prizes}
    prizes = dict.fromkeys(hands, 0)
    take_all = []
    for seat in sorted(winners, key=lambda seat: (RANKINGS[rules.ranking].index(winners[seat]), seat)):
        prize = rules.prizes[winners[seat]]
        if prize.share_millionths == MILLION:
            take_all.append(seat)
            continue
        prizes[seat] = prize.amount or amount * prize.share_millionths // MILLION
        shortfall = max(0, prizes[seat] - amount)  # a fixed prize is paid in full, whatever the meter
        house += shortfall
        amount += shortfall - prizes[seat]
    if take_all:
        share, undivided = divmod(amount, len(take_all))
        prizes.update(dict.fromkeys(take_all, share))
        house += rules.reset
        amount, released, reserve = undivided + rules.reset + reserve, reserve, 0

    # Last, the envy, which the house pays and the meter never sees.
    envied = {
        seat: rules.envy[hand]
        for seat, hand in (winners if void else hands).items()
        if hand and hand in rules.envy
    }
    for_all, wagers = sum(envied.values()), {}
    for seat, hand in hands.items():
        envy = for_all - envied.get(seat, 0)
        wagers[seat] = Wager(JACKPOT, rules.stake, prizes[seat] + envy - spent, category=hand, envy=envy)
    return wagers, MeterMove(
        rules.meter,
        before,
        contributions,
        house,
        sum(prizes.values()),
        Meter(amount, millionths, reserve, reserve_millionths),
        new=not meter,
        reserved=reserved,
        released=released,
    )


def prize_of(wager: Wager, void: bool) -> int:
    """What a jackpot bet took from the meter. A void does not spend the stake."""
    return wager.net - wager.envy + (0 if void else wager.stake)


def most_added(rules: Jackpot, bets: int) -> int:
    """The most by which a round with this many bets can raise a meter and its reserve together."""
    return bets * rules.stake + rules.reset
