"""The side bets of a study, as facts and tables."""

from collections.abc import Mapping
from fractions import Fraction

from housebook.analysis.study import SideBetStudy
from housebook.engine.money import Currency, Ratio, percentage
from housebook.engine.ranking import Category
from housebook.engine.rules import MILLION, Jackpot, OddsBet, Prize
from housebook.language.figures import Cell, Quantity, amount, chance, decimal, percent, whole
from housebook.language.sections import Fact, Section, figure_section
from housebook.language.words import ENGLISH


def side_bet_section(currency: Currency, bet: SideBetStudy) -> Section:
    rewards: Mapping[Category, Ratio | Prize]
    if isinstance(bet.terms, OddsBet):
        rewards, facts, note = bet.terms.pays, _at_odds(currency, bet), bet.note
    else:
        rewards, facts = bet.terms.prizes, _jackpot(currency, bet, bet.terms)
        note = "The table is for one seat, with the meter at its reset. The stake is spent, win or lose."
    odds = bet.least

    def row(name: str, paid: str, hands: int, net: int) -> tuple[Cell, ...]:
        share = Fraction(hands, odds.hands)
        return name, paid, whole(hands), *chance(share), percent(share * (net + odds.stake) / odds.stake)

    rows = [
        row(
            ENGLISH.category(line.category),
            ENGLISH.reward(currency, rewards[line.category]),
            line.hands,
            line.net,
        )
        for line in odds.lines
        if line.category in rewards
    ]
    losing = sum(line.hands for line in odds.lines if line.category not in rewards)
    return figure_section(
        bet.name,
        f"The {bet.label}",
        [*facts, Fact("Standard deviation", decimal(odds.standard_deviation, ".4f"), "stakes a round")],
        ("Hand", "Pays", "Combinations", "Probability", "One in", "Return"),
        (*rows, row("Any other", "loses", losing, -odds.stake)),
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
        Fact("Return at the reset", percent(bet.least.returned), at_reset),
    ]
    if meter := bet.meter:
        facts.append(Fact("Long-run return", percent(meter.long_run_return), "or more, per unit staked"))
        if meter.break_even is None:
            facts.append(Fact("Break-even meter", "none: no prize grows with the meter"))
        else:
            basis = f"{currency.code}, from which the bet returns its stake"
            facts.append(Fact("Break-even meter", amount(currency, meter.break_even), basis))
    return facts
