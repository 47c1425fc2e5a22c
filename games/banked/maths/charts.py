"""Best play, summed up for a person: the first decision in full, and every street by the hand so far."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, groupby

from housebook.engine.cards import RANKS, SUITS, Cards
from housebook.engine.ranking import category_of, ranks_of, strength_in
from housebook.games.banked.maths.par_sheet import wager_name
from housebook.games.banked.maths.parameters import Tally, choices_of
from housebook.games.banked.maths.prices import least_hand_names, least_hands
from housebook.games.banked.rules import BankedRules
from housebook.games.banked.streets import Choice, Position
from housebook.language.figures import Cell, percent
from housebook.language.plurals import counted
from housebook.language.sections import Fact, Section, figure_section

_RANGES_LISTED = 60  # of three-card holdings; a longer list is no summary
_DECK = [rank + suit for suit in SUITS for rank in RANKS]  # in the order of the solver's kinds


def play_charts(rules: BankedRules, positions: list[Position], tally: Tally, deals: int) -> list[Section]:
    charts = []
    if tally.first_choices:
        choices = choices_of(positions[0], "best")
        holdings = combinations(_DECK, rules.cards.seat)
        first = {cards: choices[place] for cards, place in zip(holdings, tally.first_choices, strict=True)}
        charts = [_grid(first)] if rules.cards.seat == 2 else list(_ranges(rules, first))
    by_street: defaultdict[int, defaultdict[int, Counter[Choice]]] = defaultdict(lambda: defaultdict(Counter))
    for number, lines in tally.decisions.items():
        position = positions[number]
        for hand, counts in zip(least_hands(rules.ranking), lines, strict=True):
            if any(counts):
                taken = dict(zip(choices_of(position, "best"), counts, strict=True))
                by_street[position.index][hand].update(taken)
    return charts + [_street(rules, index, by_street[index], deals) for index in sorted(by_street)]


def _text(choice: Choice) -> str:
    action, multiple = choice
    return f"Raise {multiple}" if multiple else action.capitalize()


def _grid(first: dict[Cards, Choice]) -> Section:
    codes = {choice: f"{choice[0][0].upper()}{choice[1] or ''}" for choice in sorted(set(first.values()))}
    by_cards, ranks = {frozenset(cards): choice for cards, choice in first.items()}, RANKS[::-1]
    rows = [
        (
            row,
            *(
                codes[by_cards[frozenset((f"{row}c", column + "dc"[j > i]))]]
                for j, column in enumerate(ranks)
            ),
        )
        for i, row in enumerate(ranks)
    ]
    key = "; ".join(f"{code}: {_text(choice).lower()}" for choice, code in codes.items())
    note = f"Suited cards are above the diagonal of pairs, and unsuited ones below it. {key}."
    return figure_section(
        "first_decision", "Best play: the first decision", [], ("Cards", *ranks), rows, (), note
    )


def _ranges(rules: BankedRules, first: dict[Cards, Choice]) -> Iterator[Section]:
    """Runs of holdings, from the highest down. The five-card ranking has those of one suit apart."""
    chosen: defaultdict[tuple[bool, int], set[Choice]] = defaultdict(set)
    for cards, choice in first.items():
        suited = rules.ranking == "five_card" and len({card[1] for card in cards}) == 1
        chosen[suited, strength_in(rules.ranking, cards)].add(choice)

    def name(strength: int) -> str:
        ranks, category = "-".join(ranks_of(strength)), category_of(strength)
        return f"{ranks} suited" if category.endswith("flush") else ranks

    def decision(holding: tuple[bool, int]) -> tuple[bool, str]:
        texts = [_text(choice) for choice in sorted(chosen[holding])]
        return holding[0], " or ".join(texts).capitalize() + ", by its suits" * (len(texts) > 1)

    ranges: defaultdict[str, list[str]] = defaultdict(list)
    for (suited, text), run in groupby(sorted(chosen, key=lambda it: (it[0], -it[1])), decision):
        strengths = [strength for _, strength in run]
        ends = dict.fromkeys((name(strengths[0]), name(strengths[-1])))
        ranges[text].append("suited " * suited + " to ".join(ends))
    if len(ranges) > 1:
        longest = max(reversed(ranges), key=lambda text: len(", ".join(ranges[text])) * (text.isalpha()))
        ranges[longest] = ["any other"]
    if sum(map(len, ranges.values())) <= _RANGES_LISTED:
        facts = [Fact(text, ", ".join(runs)) for text, runs in ranges.items()]
        facts.sort(key=lambda fact: fact.value == "any other")
        note = "Each range runs down the ranking of hands."
        if rules.ranking == "five_card":
            note += " It has three cards of one suit only where it says so."
        yield figure_section("first_decision", "Best play: the first decision", facts, note=note)


def _street(rules: BankedRules, index: int, by_hand: dict[int, Counter[Choice]], deals: int) -> Section:
    street, names = rules.streets[index], least_hand_names(rules.ranking)
    choices = list(next(iter(by_hand.values())))

    def row(name: str, hands: list[int]) -> tuple[Cell, ...]:
        taken = sum((by_hand[hand] for hand in hands), Counter())
        shares = (percent(Fraction(taken[it], taken.total()), 2) if taken[it] else "" for it in choices)
        return name, percent(Fraction(taken.total(), deals)), *shares

    rows, ordered = [], sorted(by_hand, reverse=True)
    for category, same in groupby(ordered, category_of):
        runs = [list(run) for _, run in groupby(same, lambda hand: set(+by_hand[hand]))]
        for run in runs:
            ends = dict.fromkeys(names[hand] for hand in (run[0], run[-1]))
            name = "_to_".join(ends).replace("_to_pair_of", "_to") if len(runs) > 1 else category
            rows.append(row(name.replace("_", " ").capitalize(), run))
    face_up = f", with {counted(street.board, 'board card')}" if street.board else ""
    return figure_section(
        f"street_{index + 1}",
        f"Best play on street {index + 1} ({wager_name(rules, street.wager)}){face_up}",
        [],
        ("Hand so far", "Of all rounds", *map(_text, choices)),
        rows,
        row("All hands", ordered),
        "The hand counts the board. In a split row, the choice turns on draws, kickers or earlier stakes."
        * any(len(+counts) > 1 for counts in by_hand.values()),
    )
