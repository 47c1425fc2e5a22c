"""One seat's result in words and as JSON. Seats count from 1.

Nothing here names another player's cards, or the dealer's in a void round, so it can go to the player.
"""

from decimal import Decimal
from typing import Any

from housebook.engine.money import Currency
from housebook.engine.round import Hand, MeterMove, Outcome, Result, SeatResult, Wager
from housebook.engine.rules import MILLION, CaribbeanRules, Jackpot, Rules
from housebook.present.games.comparison import sharing, why
from housebook.present.games.words import Words


def seat_json(words: Words, rules: Rules, result: Result, seat: int) -> dict[str, Any]:
    """The keys of `settle`. Only `explanation` depends on the language."""
    settled = result.seats[seat - 1]
    return {
        "outcome": settled.outcome,
        "net": rules.currency.text(settled.net),
        "explanation": " ".join(explain(words, rules, result, seat)),
        "wagers": [wager_json(rules.currency, wager) for wager in settled.wagers],
    }


def wager_json(currency: Currency, wager: Wager) -> dict[str, Any]:
    return {
        "name": wager.name,
        "stake": currency.text(wager.stake),
        "odds": Words().odds(wager.odds) if wager.odds else None,
        "withheld": currency.text(wager.withheld),
        "dropped": "{}/{}".format(*wager.dropped) if wager.dropped else None,
        "net": currency.text(wager.net),
    }


def explain(words: Words, rules: Rules, result: Result, seat: int) -> list[str]:
    """What happened and why, then a line for each wager, then the net."""
    settled = result.seats[seat - 1]
    return [
        *reasons(words, rules, result, seat),
        *(arithmetic(words, rules, result, seat, wager) for wager in settled.wagers),
        words.gettext("Net for the player: {net}.", net=words.money(rules.currency, settled.net)),
    ]


def reasons(words: Words, rules: Rules, result: Result, seat: int) -> list[str]:
    """Why the seat had its outcome. In Caribbean poker the first line is the dealer's call."""
    settled = result.seats[seat - 1]
    if settled.outcome == "void":
        return [words.gettext("The round is void. Every stake and fee is returned.")]
    if isinstance(rules, CaribbeanRules) and result.dealer:
        return _against_dealer(words, rules, settled, result.dealer)
    held = words.gettext("Player's hand: {hand}.", hand=words.hand(settled.hand.strength))
    return [held, _at_showdown(words, result, settled)]


def _against_dealer(words: Words, rules: CaribbeanRules, settled: SeatResult, dealer: Hand) -> list[str]:
    _ = words.gettext
    if settled.outcome == "fold":
        reason = _("The player folded, so the hands are not compared.")
    elif settled.outcome != "no_game":
        reason = why(words, settled.hand.strength, dealer.strength)
    elif rules.dealer_qualifies == "ace_king":
        reason = _("The dealer needs Ace-King or better to qualify, so the hands are not compared.")
    else:
        reason = _("The dealer needs a pair or better to qualify, so the hands are not compared.")
    return [
        f"{words.call(settled.outcome, settled.hand)}.",
        _("Player's hand: {hand}.", hand=words.hand(settled.hand.strength)),
        _("Dealer's hand: {hand}.", hand=words.hand(dealer.strength)),
        reason,
    ]


def _at_showdown(words: Words, result: Result, settled: SeatResult) -> str:
    _ = words.gettext
    outcomes = [seat.outcome for seat in result.seats]
    if settled.outcome == "fold":
        return _("The player folded, and has no claim on the pot.")
    if settled.outcome == "lose":
        lost = _("Another player held a higher hand.")
        return lost if settled.shown else f"{lost} {_('This one was mucked unseen.')}"
    if outcomes.count("win") > 1:
        return _("It tied for the best hand at the showdown.")
    if "lose" in outcomes:
        return _("It was the best hand at the showdown.")
    return _("Every other player folded, so it won without being shown.")


def arithmetic(words: Words, rules: Rules, result: Result, seat: int, wager: Wager) -> str:
    """How one of the seat's wagers came to its net."""
    _, currency = words.gettext, rules.currency
    if wager.name == "pot":
        shares = [won.net for other in result.seats for won in other.wagers if won.name == "pot"]
        received = _("The player receives {amount}.", amount=words.money(currency, wager.net))
        return f"{sharing(words, currency, shares)} {received}"
    outcome = result.seats[seat - 1].outcome
    label = f"{words.wager(wager.name)} {words.money(currency, wager.stake)}"
    if wager.category:
        label += f" ({words.category(wager.category)})"
    if wager.name == "jackpot" and isinstance(rules, CaribbeanRules) and rules.side_bets.jackpot:
        fate = _jackpot(words, currency, rules.side_bets.jackpot, result, wager, outcome)
    elif wager.odds:
        fate = _at_odds(words, currency, wager, words.odds(wager.odds))
    elif wager.name == "exchange" and outcome != "void":
        fate = _("spent, win or lose.")
    elif wager.net == 0:
        fate = _("stake returned.")
    else:
        fate = _("stake lost.") if isinstance(rules, CaribbeanRules) else _("put into the pot.")
    return f"{label}: {fate}"


def _at_odds(words: Words, currency: Currency, wager: Wager, odds: str) -> str:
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


def _jackpot(
    words: Words, currency: Currency, jackpot: Jackpot, result: Result, wager: Wager, outcome: Outcome
) -> str:
    _ = words.gettext
    prize = jackpot.prizes.get(wager.category) if wager.category else None
    if prize is None:
        return _("stake returned.") if outcome == "void" else _("stake lost.")
    amount = words.money(currency, wager.net + (0 if outcome == "void" else wager.stake))
    whole = {category for category, paid in jackpot.prizes.items() if paid.share_millionths == MILLION}
    takers = sum(
        bet.name == "jackpot" and bet.category in whole for seat in result.seats for bet in seat.wagers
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
