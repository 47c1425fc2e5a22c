"""The side bets of a study, as facts and tables."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from housebook.analysis import side_bets
from housebook.analysis.study import Study
from housebook.engine.ranking import Category
from housebook.engine.rules import MILLION, FivePlusOne, Jackpot
from housebook.present.maths.analysis_tables import (
    WORDS,
    Cell,
    Fact,
    Figure,
    Section,
    amount,
    chance,
    decimal,
    hand_name,
    percent,
    whole,
)
from housebook.rules.spellings import percentage


def _side_bet(
    key: str, title: str, odds: side_bets.Odds, facts: list[Fact], pays: Callable[[Category], str], note: str
) -> Section:
    def row(name: str, paid: str, hands: int, net: int) -> tuple[Cell, ...]:
        share = Fraction(hands, odds.hands)
        return name, paid, whole(hands), *chance(share), percent(share * (net + odds.stake) / odds.stake)

    rows = [
        row(hand_name(line.category), pays(line.category), line.hands, line.net)
        for line in odds.lines
        if pays(line.category)
    ]
    rows.append(
        row(
            "Any other",
            "loses",
            sum(line.hands for line in odds.lines if not pays(line.category)),
            -odds.stake,
        )
    )
    return Section(
        key,
        title,
        [*facts, Fact("Standard deviation", decimal(odds.standard_deviation, ".4f"), "stakes a round")],
        ("Hand", "Pays", "Combinations", "Probability", "One in", "Return"),
        tuple(rows),
        ("All hands", "", whole(odds.hands), decimal(1, ".9f"), "", percent(odds.returned)),
        note,
    )


def _five_plus_one(study: Study, bet: FivePlusOne) -> Section:
    currency = study.rules.currency
    least, greatest = (
        side_bets.five_plus_one(study.rules.deck, bet, stake) for stake in (bet.stake.min, bet.stake.max)
    )
    facts = [
        Fact(
            "Return",
            percent(odds.returned),
            f"per unit staked, exact, at a stake of {currency.labelled(odds.stake)}",
        )
        for odds in ([least] if least.returned == greatest.returned else [least, greatest])
    ]
    most = amount(currency, max(line.net for line in greatest.lines))
    facts.append(
        Fact("Largest payout", most, f"{currency.code} at a stake of {currency.text(bet.stake.max)}")
    )
    return _side_bet(
        "five_plus_one",
        "The 5+1 bet",
        least,
        facts,
        lambda category: WORDS.odds(bet.pays[category]) if category in bet.pays else "",
        "It is judged on the best five of the first five cards and the upcard.",
    )


def _jackpot(study: Study, bet: Jackpot) -> Section:
    currency, deck = study.rules.currency, study.rules.deck
    odds, even = side_bets.jackpot(deck, bet), side_bets.break_even_meter(deck, bet)
    contribution = Figure(percentage(bet.contribution_millionths), bet.contribution_millionths / MILLION)

    def pays(category: Category) -> str:
        if not (prize := bet.prizes.get(category)):
            return ""
        return (
            currency.labelled(prize.amount)
            if prize.amount
            else f"{percentage(prize.share_millionths)} of the meter"
        )

    facts = [
        Fact("Stake", amount(currency, bet.stake), currency.code),
        Fact("Contribution", contribution, "of each stake goes to the meter"),
        Fact(
            "Return at the reset",
            percent(odds.returned),
            f"per unit staked, exact, with the meter at {currency.labelled(bet.reset)}",
        ),
        Fact(
            "Long-run return", percent(side_bets.least_long_run_return(deck, bet)), "or more, per unit staked"
        ),
        Fact("Break-even meter", "none: no prize grows with the meter")
        if even is None
        else Fact(
            "Break-even meter",
            amount(currency, even),
            f"{currency.code}, from which the bet returns its stake",
        ),
    ]
    note = "The table is for one seat, with the meter at its reset. The stake is spent, win or lose."
    return _side_bet("jackpot", "The jackpot bet", odds, facts, pays, note)


def side_bet_sections(study: Study) -> Iterator[Section]:
    offered = study.rules.side_bets
    if offered.five_plus_one:
        yield _five_plus_one(study, offered.five_plus_one)
    if offered.jackpot:
        yield _jackpot(study, offered.jackpot)
