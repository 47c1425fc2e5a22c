"""Hands ranked and compared outside any round, as the JSON of `hand rank` and `hand compare`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from housebook.engine.cards import Cards
from housebook.engine.errors import Refusal
from housebook.engine.money import Currency, split
from housebook.engine.notation import check_deck
from housebook.engine.ranking import Ranking, best_five, category_of, ranks_of, strength_in
from housebook.engine.rules import Deck
from housebook.language.comparison import sharing, verdict
from housebook.language.words import Words

MAX_HANDS = 100  # compared at once; the largest deck deals 86


class Table(NamedTuple):
    """What the hands have in common."""

    deck: Deck
    ranking: Ranking = "five_card"
    board: Cards = ()

    @property
    def hand_sizes(self) -> tuple[int, int]:
        """The least and the most cards that a hand has of its own."""
        least, most = (3, 3) if self.ranking == "three_card" else (5, 7)
        return max(2, least - len(self.board)), most - len(self.board)


def rank_json(words: Words, table: Table, cards: Cards) -> dict[str, Any]:
    deck, ranking, board = table
    check_deck(deck, [cards, board], words.language)
    value = strength_in(ranking, cards + board, deck.wild_ranks)
    return {
        "cards": cards,
        "board": board,
        "category": category_of(value),
        "name": words.category(category_of(value)),
        "description": words.hand(value),
        "best": best_five(cards + board, deck.wild_ranks, ranking),
        "ranks": ranks_of(value),
        "strength": value,
    }


def compare(
    words: Words, table: Table, hands: Sequence[Cards], currency: Currency, pot: int | None
) -> tuple[dict[str, Any], list[str]]:
    """The comparison of hands dealt from one deck: as JSON, and its explanation line by line."""
    if not 0 < len(hands) <= MAX_HANDS:
        raise Refusal("hand_count", f"Compare {MAX_HANDS} hands at most, not {len(hands)}.")
    if pot is not None and pot < 0:
        raise Refusal("bad_amount", f"A pot cannot be {currency.text(pot)}.")
    check_deck(table.deck, [*hands, table.board], words.language)
    ranked = [rank_json(words, table, cards) for cards in hands]
    strengths = [hand["strength"] for hand in ranked]
    winners = [number for number, value in enumerate(strengths, 1) if value == max(strengths)]
    lines = verdict(words, strengths)
    if pot is None:
        shares = []
    else:
        won = dict(zip(winners, split(pot, len(winners)), strict=True))
        shares = [currency.text(won.get(number, 0)) for number in range(1, len(hands) + 1)]
        lines.append(sharing(words, currency, list(won.values())))
    return {"winners": winners, "shares": shares, "explanation": " ".join(lines), "hands": ranked}, lines
