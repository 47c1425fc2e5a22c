"""The parts of a PAR sheet that speak of a banked game itself."""

from fractions import Fraction

from housebook.analysis.side_bets import least_hand_counts
from housebook.engine.pays import ANY_HAND, LeastHand, PayLines, least_strength, line_reached, pay_for
from housebook.engine.ranking import RANKINGS
from housebook.games.banked.payouts import OTHERWISE
from housebook.games.banked.rules import BankedRules, PayKey
from housebook.games.banked.terms import is_plain, terms
from housebook.language.figures import chance, decimal, whole
from housebook.language.sections import Fact, Section, figure_section
from housebook.language.side_bets import labelled
from housebook.language.words import ENGLISH

_BEST = (
    "On each street the seat takes the choice with the best expected net, given its own cards and the "
    "board so far. Of two that are equally good, it takes the one with less at stake."
)
PLAY = {
    "best": _BEST,
    "basic": f"In a banked game, `basic` is the same as `best`. {_BEST}",
    "always-bet": "The seat makes the least raise wherever it may, and lets every wager ride.",
}


def par_facts(rules: BankedRules) -> list[Fact]:
    return [term.fact for term in terms(ENGLISH, rules) if term.fact]


def method_text(rules: BankedRules, deals: int) -> str:
    dealt = ["the seat's cards"] + ["the board"] * bool(rules.cards.board)
    dealt += ["the dealer's cards"] * bool(rules.cards.dealer)
    cards = " and ".join(filter(None, (", ".join(dealt[:-1]), dealt[-1])))
    return f"Exact. All {deals:,} deals of {cards} are counted, in whole numbers."


def wager_name(rules: BankedRules, name: str) -> str:
    return labelled(ENGLISH, rules.wagers[name].label, name)


def _pay_name(rules: BankedRules, name: str, key: PayKey) -> str:
    return wager_name(rules, name) + ("" if key == "pays" else f", {key.replace('_', ' ')}")


def line_name(rules: BankedRules, name: str, key: PayKey, hand: LeastHand) -> str:
    plain = is_plain(rules.wagers[name].paytables[key])
    return f"{_pay_name(rules, name, key)}: {'any hand' if plain else ENGLISH.category(hand).lower()}"


def paytable_section(rules: BankedRules) -> Section:
    """A row for every category and every line within one, and a column for each distinct paytable."""
    ranking, facts = rules.ranking, []
    tables: list[tuple[PayLines, PayKey, str]] = []
    for name in rules.wager_order:
        for key, lines in rules.wagers[name].paytables.items():
            if is_plain(lines):
                facts.append(Fact(_pay_name(rules, name, key), ENGLISH.pay(lines[ANY_HAND])))
            else:
                tables.append((lines, key, _pay_name(rules, name, key)))
    rows = [*RANKINGS[ranking], *(hand for lines, _, _ in tables for hand in lines)]
    named: PayLines = dict.fromkeys(rows, "push")
    cards, counts = rules.cards.seat + rules.cards.board, dict[LeastHand, int]()
    for hand, hands in least_hand_counts(rules.deck, cards, ranking).items():
        row = line_reached(named, ranking, least_strength(hand, ranking)) or ANY_HAND
        counts[row] = counts.get(row, 0) + hands

    columns: dict[tuple[str, ...], list[str]] = {}
    for lines, key, heading in tables:
        pays = [pay_for(lines, ranking, least_strength(hand, ranking), OTHERWISE[key]) for hand in counts]
        texts = ("" if key == "bonus" and pay == "push" else ENGLISH.pay(pay) for pay in pays)
        columns.setdefault(tuple(texts), []).append(heading)
    every = sum(counts.values())
    return figure_section(
        "paytable",
        "Paytables and hands dealt",
        facts,
        ("Hand", *map("; ".join, columns.values()), "Combinations", "Probability", "One in"),
        [
            (
                ENGLISH.category(hand),
                *(pays[row] for pays in columns),
                whole(hands),
                *chance(Fraction(hands, every)),
            )
            for row, (hand, hands) in enumerate(counts.items())
        ],
        ("All hands", *("" for _ in columns), whole(every), decimal(1, ".9f"), ""),
        f"Combinations are of the {cards} cards that make the seat's hand, whether or not it folds. "
        "A row holds the hands up to the one above it.",
    )
