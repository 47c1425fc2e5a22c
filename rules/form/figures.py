"""What the form shows beside each pay, and the edge before and after. It is worked out in the background."""

import time
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from msgspec.structs import replace

from housebook import games
from housebook.analysis.background import attempt
from housebook.analysis.edge import Progress
from housebook.analysis.side_bets import jackpot_counts, jackpot_odds, least_hand_counts
from housebook.analysis.study import HandWorth
from housebook.engine.pays import least_strengths, line_reached
from housebook.engine.ranking import Ranking
from housebook.engine.rules import MILLION, Jackpot, Prize, Rules, rules_hash
from housebook.games.table import maths_of
from housebook.rules.costs import Comparison, compare_rules
from housebook.rules.differences import differences
from housebook.settings.problems import Keys

_WAIT_SECONDS = 0.6  # before the answer is the progress instead

Tables = Mapping[Keys, Sequence[str]]  # the lines that have a pay, by their table's keys


class LineFigures(NamedTuple):
    comes: Fraction  # the chance of a hand that reaches this line and no higher one
    paid: Fraction | None  # the chance that the line is paid, where the dealer or a fold has a say
    cost: Fraction  # of paying one more, as a share of the Ante or of the side bet's stake
    step: str = ""  # what one more is, if it is not in the odds


class Figures(NamedTuple):
    comparison: Comparison
    lines: dict[Keys, LineFigures]


def figures(before: Rules, after: Rules, tables: Tables, asker: str) -> Figures:
    """Raises `NotYetKnown` while the work goes on. Whatever `asker` wanted earlier is given up."""

    def work(progress: Progress) -> Figures:
        progress(0, 1)
        compared = compare_rules(before, after, quick=True, progress=progress)
        return Figures(compared, dict(line_figures(after, tables, progress)))

    # Typing a name must not start the work again.
    key = asker, rules_hash(before), rules_hash(_unnamed(after)), repr(tables)
    compared, lines = attempt(key, work, time.monotonic() + _WAIT_SECONDS, asker)
    named = compared.after._replace(rules=after)
    return Figures(compared._replace(changes=differences(before, after), after=named), lines)


def _unnamed(rules: Rules) -> Rules:
    return replace(rules, name="", description="")


def line_figures(
    rules: Rules, tables: Tables, progress: Progress | None
) -> Iterator[tuple[Keys, LineFigures]]:
    """At the least Ante, with best play."""
    maths = maths_of(rules)
    by_table = maths.hand_worths(rules, rules.ante.min, progress) if maths else {}
    for keys, (ranking, worths) in by_table.items():
        for line, hands in _by_line(tables.get(keys, ()), ranking, worths).items():
            sums = (
                sum((getattr(it, part) for it in hands), Fraction()) for part in ("comes", "paid", "cost")
            )
            yield (*keys, line), LineFigures(next(sums), next(sums), next(sums))
    for name, offer in games.side_bets(rules).items():
        if isinstance(offer.terms, Jackpot):
            yield from _jackpot(rules, ("side_bets", name), offer.terms)
            continue
        counts = least_hand_counts(rules.deck, offer.cards, offer.ranking)
        least, keys = least_strengths(offer.ranking), ("side_bets", name, "pays")
        worths = [HandWorth(least[hand], Fraction(it, sum(counts.values()))) for hand, it in counts.items()]
        for line, hands in _by_line(tables.get(keys, ()), offer.ranking, worths).items():
            comes = sum((hand.comes for hand in hands), Fraction())
            yield (*keys, line), LineFigures(comes, None, comes)


def _by_line(lines: Sequence[str], ranking: Ranking, worths: list[HandWorth]) -> dict[str, list[HandWorth]]:
    found: dict[str, list[HandWorth]] = {line: [] for line in lines if line in least_strengths(ranking)}
    for worth in worths:
        if line := line_reached(dict.fromkeys(found, "push"), ranking, worth.strength):
            found[line].append(worth)
    return found


def _jackpot(rules: Rules, keys: Keys, bet: Jackpot) -> Iterator[tuple[Keys, LineFigures]]:
    """With the meter at its reset, and a full table."""
    counts, unit = jackpot_counts(rules.deck, bet), 10**rules.currency.decimals
    money = rules.currency.labelled(unit)

    def figures_of(hand: str, richer: Jackpot, step: str) -> LineFigures:
        was, now = (jackpot_odds(rules.deck, it, seats=rules.seats).returned for it in (bet, richer))
        hands = sum(count for category, count in counts.items() if category == hand)
        return LineFigures(Fraction(hands, sum(counts.values())), None, abs(now - was), step)

    for hand, prize in bet.prizes.items():
        if share := prize.share_millionths:
            point = MILLION // 100  # no prize is above the whole meter, so there it is one less
            other = Prize(share_millionths=share + (point if share + point <= MILLION else -point))
            step = "1% of the meter"
        else:
            other = Prize(amount=prize.amount + (bet.stake if prize.for_one else unit))
            step = "" if prize.for_one else money
        yield (*keys, "prizes", hand), figures_of(hand, replace(bet, prizes=bet.prizes | {hand: other}), step)
    for hand, amount in bet.envy.items():
        yield (
            (*keys, "envy", hand),
            figures_of(hand, replace(bet, envy=bet.envy | {hand: amount + unit}), money),
        )
