"""The side bets of a study, as facts and tables."""

from fractions import Fraction

from housebook.analysis.study import SideBetStudy
from housebook.engine.money import Currency, percentage
from housebook.engine.pays import LeastHand, least_strength, pay_for
from housebook.engine.rules import MILLION, Jackpot, OddsBet
from housebook.engine.side_bets import FIVE_PLUS_ONE
from housebook.language.figures import Cell, Quantity, amount, chance, decimal, percent, whole
from housebook.language.sections import Fact, Section, figure_section
from housebook.language.side_bets import envy_lines, labelled
from housebook.language.words import ENGLISH


def side_bet_section(currency: Currency, bet: SideBetStudy) -> Section:
    odds, terms = bet.least, bet.terms
    rewards: dict[LeastHand, str] = {}
    if isinstance(terms, OddsBet):
        facts, note = _at_odds(currency, bet), bet.note
        for line in odds.lines:
            pay = pay_for(terms.pays, terms.ranking, least_strength(line.hand, terms.ranking), "lost")
            if pay != "lost":
                rewards[line.hand] = ENGLISH.pay(pay)
    else:
        rewards = {hand: ENGLISH.reward(currency, prize) for hand, prize in terms.prizes.items()}
        facts = _jackpot(currency, bet, terms)
        note = "The table is for one seat, with the meter at its reset. The stake is spent, win or lose."
        note = f"{bet.note} {note}".strip()
        if terms.envy:
            note += " The standard deviation leaves out envy."
        if bet.meter and bet.meter.shared:
            note += " Seats that hold one hand share the meter. Only the long-run return allows for that."

    def row(name: str, paid: str, hands: int, net: int) -> tuple[Cell, ...]:
        share = Fraction(hands, odds.hands)
        return name, paid, whole(hands), *chance(share), percent(share * (net + odds.stake) / odds.stake)

    rows = [
        row(ENGLISH.category(line.hand), rewards[line.hand], line.hands, line.net)
        for line in odds.lines
        if line.hand in rewards
    ]
    losing = sum(line.hands for line in odds.lines if line.hand not in rewards)
    rows.append(row("Any other", "loses", losing, -odds.stake))
    if odds.envy:
        rows.append(("Envy", "", "", "", "", percent(odds.envy / odds.stake)))
    named = isinstance(terms, OddsBet) and bet.name != FIVE_PLUS_ONE  # by the operator
    return figure_section(
        f"side_bet_{bet.name}" if named else bet.name,
        f"Side bet: {labelled(ENGLISH, terms.label, bet.name)}" if named else f"The {bet.label}",
        [*facts, Fact("Standard deviation", decimal(odds.standard_deviation, ".4f"), "stakes a round")],
        ("Hand", "Pays", "Combinations", "Probability", "One in", "Return"),
        rows,
        ("All hands", "", whole(odds.hands), decimal(1, ".9f"), "", percent(odds.returned)),
        note,
    )


def _at_odds(currency: Currency, bet: SideBetStudy) -> list[Fact]:
    least, greatest = bet.least, bet.greatest
    facts = [
        Fact(
            "Return",
            percent(odds.returned),
            f"per unit staked, exact, at a stake of {currency.labelled(odds.stake)}",
        )
        for odds in ([least] if least.returned == greatest.returned else [least, greatest])
    ]
    most = amount(currency, max(line.net for line in greatest.lines))
    return [
        *facts,
        Fact("Largest payout", most, f"{currency.code} at a stake of {currency.text(greatest.stake)}"),
    ]


def _jackpot(currency: Currency, bet: SideBetStudy, terms: Jackpot) -> list[Fact]:
    contribution = Quantity(
        percentage(terms.contribution_millionths), terms.contribution_millionths / MILLION
    )
    at_reset = f"per unit staked, exact, with the meter at {currency.labelled(terms.reset)}"
    facts = [
        Fact("Stake", amount(currency, terms.stake), currency.code),
        Fact("Contribution", contribution, "of each stake goes to the meter"),
    ]
    if reserve := terms.reserve_millionths:
        share = Quantity(percentage(reserve), reserve / MILLION)
        facts.append(Fact("Reserve", share, "of each stake is kept for the meter after the next reset"))
    if terms.envy:
        facts.append(Fact("Envy", "; ".join(envy_lines(ENGLISH, currency, terms))))
    if bet.meter and (terms.envy or bet.meter.shared):
        basis = "make the bet, in the figures below"
        facts.append(Fact("Seats", whole(bet.meter.seats), basis))
    facts.append(Fact("Return at the reset", percent(bet.least.returned), at_reset))
    if meter := bet.meter:
        facts.append(Fact("Long-run return", percent(meter.long_run_return), "or more, per unit staked"))
        if meter.break_even is None:
            facts.append(Fact("Break-even meter", "none: no prize grows with the meter"))
        else:
            basis = f"{currency.code}, from which the bet returns its stake"
            facts.append(Fact("Break-even meter", amount(currency, meter.break_even), basis))
    return facts
