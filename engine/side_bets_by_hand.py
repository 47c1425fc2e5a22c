"""Side bets of one seat that was dealt elsewhere, where no log knows the limits or the meter."""

from msgspec.structs import replace

from housebook.engine.errors import Refusal
from housebook.engine.money import MAX_UNITS, Currency
from housebook.engine.round import Result
from housebook.engine.rules import Limits, SideBets
from housebook.engine.side_bets import JACKPOT


def without_limits(side_bets: SideBets) -> SideBets:
    """The jackpot's stake stays fixed, since no rule says what another one would win."""
    wide, five_plus_one = Limits(1, MAX_UNITS), side_bets.five_plus_one
    return replace(
        side_bets,
        five_plus_one=five_plus_one and replace(five_plus_one, stake=wide),
        others={name: replace(bet, stake=wide) for name, bet in side_bets.others.items()},
    )


def with_meter_as_shown(name: str, currency: Currency, side_bets: SideBets, meter: int) -> SideBets:
    """The amount shown already holds this round's contribution, so none is added."""
    if side_bets.jackpot is None:
        raise Refusal("side_bet_not_offered", f"{name} has no jackpot, and so no meter.")
    if meter < 0:
        raise Refusal("bad_amount", f"A meter cannot show {currency.text(meter)}.")
    jackpot = replace(side_bets.jackpot, contribution_millionths=0, reserve_millionths=0)
    return replace(side_bets, jackpot=jackpot)


def refuse_share_of_meter(side_bets: SideBets, result: Result) -> None:
    for wager in result.seats[0].wagers:
        if wager.name == JACKPOT and wager.category and side_bets.jackpot:
            prize = side_bets.jackpot.prizes.get(wager.category)
            if prize and prize.share_millionths:
                raise Refusal(
                    "meter_needed",
                    f"The jackpot pays a {wager.category.replace('_', ' ')} from the meter, "
                    "and the amount on the meter was not given.",
                )
