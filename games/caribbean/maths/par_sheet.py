"""The parts of a PAR sheet that speak of Caribbean poker itself."""

from fractions import Fraction

from housebook.analysis.side_bets import hand_counts
from housebook.engine.ranking import Category
from housebook.games.caribbean.maths.parameters import Parameters, Tally
from housebook.games.caribbean.maths.tally import exchanges
from housebook.games.caribbean.narrator import CaribbeanNarrator
from housebook.games.caribbean.payouts import winning_bet
from housebook.games.caribbean.rules import CaribbeanRules, winning_categories
from housebook.language.figures import Cell, amount, chance, decimal, whole
from housebook.language.narrator import deck_fact
from housebook.language.sections import Fact, Section, figure_section
from housebook.language.words import ENGLISH

_STRATEGIES = {
    "best": "The seat bets wherever that loses less than folding, given its own cards and the upcard.",
    "basic": "The seat bets with A-K-J-8-3 or better, and otherwise folds.",
    "always-bet": "The seat bets with every hand, and never exchanges.",
}


_EXCHANGES = {
    "best": " It exchanges the cards that promise most after the fee, and then allows for its discards.",
    "basic": " Against an upcard of 2 to 5 it first exchanges a weaker hand whole, and makes any forced Bet.",
}


def par_facts(rules: CaribbeanRules) -> list[Fact]:
    bet, *others = (term.fact for term in CaribbeanNarrator().terms(ENGLISH, rules) if term.fact)
    return [bet, deck_fact(rules.deck), *others]


def play_text(params: Parameters, strategy: str) -> str:
    return _STRATEGIES[strategy] + (_EXCHANGES[strategy] if exchanges(params, strategy) else "")


def method_text(params: Parameters, tally: Tally) -> str:
    if tally.margin is None:
        return (
            f"Exact. All {params.deals:,} deals of a hand, an upcard and the dealer's four hidden cards "
            "are counted, in whole numbers."
        )
    return (
        "An estimate. Every first decision and every draw is counted. What the discards change in the "
        f"dealer's hand is sampled, {tally.samples:,} times."
    )


def paytable_section(rules: CaribbeanRules, ante: int) -> Section:
    counts, winners = hand_counts(rules.deck), winning_categories(rules)
    hands, bet = sum(counts.values()), ante * rules.bet_multiple

    def pays(category: Category) -> tuple[Cell, Cell]:
        if category not in winners:
            return "cannot win", ""
        won = winning_bet(rules, bet, category).net
        return ENGLISH.odds(rules.paytable.pays[category]), amount(rules.currency, won)

    return figure_section(
        "paytable",
        "Paytable and hands dealt",
        [Fact("Paytable", rules.paytable.name)],
        ("Hand", "Bet pays", f"Bet wins, {rules.currency.code}", "Combinations", "Probability", "One in"),
        tuple(
            (ENGLISH.category(category), *pays(category), whole(count), *chance(Fraction(count, hands)))
            for category, count in counts.items()
        ),
        ("All hands", "", "", whole(hands), decimal(1, ".9f"), ""),
        "Combinations are of the first five cards. What the Bet wins is at the Ante analysed, after any "
        "rounding and cap."
        + (" The only high card that can win is Ace-King." if "high_card" in winners else ""),
    )
