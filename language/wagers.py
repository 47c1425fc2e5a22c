"""What became of a wager that won at odds, and the books of a meter."""

from housebook.engine.money import Currency
from housebook.engine.round import MeterMove, Wager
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


def meter_balance(words: Words, currency: Currency, move: MeterMove) -> str:
    """The jackpot's books for one round. Its prizes are those of every seat together."""
    _ = words.gettext
    amounts = {
        "before": move.before.amount,
        "contributions": move.contributions,
        "house": move.house,
        "prizes": move.prizes,
        "released": move.released,
        "after": move.after.amount,
    }
    texts = {key: words.money(currency, units) for key, units in amounts.items()}
    if move.released:
        return _(
            "Meter {name}: {before} + contributions {contributions} + house money {house} "
            "+ reserve {released} - prizes {prizes} = {after}.",
            name=move.name,
            **texts,
        )
    return _(
        "Meter {name}: {before} + contributions {contributions} + house money {house} "
        "- prizes {prizes} = {after}.",
        name=move.name,
        **texts,
    )
