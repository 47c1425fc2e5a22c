"""How a wager came to its net, for the kinds of wager that games share."""

from decimal import Decimal

from housebook.engine.money import Currency
from housebook.engine.round import MeterMove, Outcome, Result, Wager
from housebook.engine.rules import MILLION, Jackpot
from housebook.engine.side_bets import JACKPOT
from housebook.language.words import Words


def won_at_odds(words: Words, currency: Currency, wager: Wager, odds: str) -> str:
    _ = words.gettext
    parts = [
        _("wins {amount} at {odds}.", amount=words.money(currency, wager.net + wager.withheld), odds=odds)
    ]
    if wager.dropped:
        fraction, unit = "{}/{}".format(*wager.dropped), words.money(currency, 1)
        parts.append(_("Rounding down dropped {fraction} of {unit}.", fraction=fraction, unit=unit))
    if wager.withheld:
        cap, withheld = words.money(currency, wager.net), words.money(currency, wager.withheld)
        parts.append(
            _("The cap limits this to {cap}, so {withheld} is withheld.", cap=cap, withheld=withheld)
        )
    return " ".join(parts)


def jackpot_fate(
    words: Words, currency: Currency, jackpot: Jackpot, result: Result, wager: Wager, outcome: Outcome
) -> str:
    _ = words.gettext
    prize = jackpot.prizes.get(wager.category) if wager.category else None
    if prize is None:
        return _("stake returned.") if outcome == "void" else _("stake lost.")
    amount = words.money(currency, wager.net + (0 if outcome == "void" else wager.stake))
    whole = {category for category, paid in jackpot.prizes.items() if paid.share_millionths == MILLION}
    takers = sum(
        bet.name == JACKPOT and bet.category in whole for seat in result.seats for bet in seat.wagers
    )
    if prize.amount:
        won = _("wins the fixed prize of {amount}.", amount=amount)
    elif prize.share_millionths < MILLION:
        percent = words.number(str(Decimal(prize.share_millionths) * 100 / MILLION))
        won = _("wins {percent}% of the meter, which is {amount}.", percent=percent, amount=amount)
    elif takers == 1:
        won = _("wins the whole meter, which is {amount}.", amount=amount)
    else:
        won = _(
            "wins 1/{count} of the meter, shared equally, which is {amount}.", count=takers, amount=amount
        )
    return won if outcome == "void" else f"{won} {_('The stake is spent, win or lose.')}"


def meter_balance(words: Words, currency: Currency, move: MeterMove) -> str:
    """The jackpot's books for one round. Its prizes are those of every seat together."""
    return words.gettext(
        "Meter {name}: {before} + contributions {contributions} + house money {house} "
        "- prizes {prizes} = {after}.",
        name=move.name,
        before=words.money(currency, move.before.amount),
        contributions=words.money(currency, move.contributions),
        house=words.money(currency, move.house),
        prizes=words.money(currency, move.prizes),
        after=words.money(currency, move.after.amount),
    )
