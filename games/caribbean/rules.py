"""The rules of a Caribbean game as a log stores them, and whether they can be played."""

from collections.abc import Iterator
from typing import Literal

from housebook.engine.money import MAX_UNITS
from housebook.engine.pays import most_won
from housebook.engine.playable import (
    MAX_MULTIPLE,
    Fault,
    amount_faults,
    categories_from,
    deck_faults,
    odds_faults,
    range_faults,
)
from housebook.engine.ranking import Category
from housebook.engine.rules import CardCounts, Dealing, Paytable, Record, Rules, SideBets
from housebook.engine.side_bet_faults import side_bet_faults

MAIN_WAGERS = ("ante", "bet", "exchange")
_DEALT = CardCounts(seat=5, dealer=5, upcard=1)


class Exchange(Record, frozen=True):
    fees: dict[str, int]  # by the number of cards, as text since it is a JSON key; in Antes
    forces_bet: tuple[int, ...]

    @property
    def sizes(self) -> list[int]:
        return sorted(map(int, self.fees))


class CaribbeanRules(Rules, frozen=True, tag="caribbean"):
    paytable: Paytable
    bet_multiple: int
    dealer_qualifies: Literal["ace_king", "pair"]
    exchange: Exchange | None
    max_payout: int | None
    side_bets: SideBets
    dealt: Dealing = None


def winning_categories(rules: CaribbeanRules) -> list[Category]:
    """The hands that can beat a dealer who qualified, so the paytable must pay them."""
    return categories_from("high_card" if rules.dealer_qualifies == "ace_king" else "pair", rules.deck)


def caribbean_faults(rules: CaribbeanRules) -> Iterator[Fault]:
    yield from range_faults(("bet_multiple",), rules.bet_multiple, 1, MAX_MULTIPLE)
    if rules.max_payout is not None and not 0 < rules.max_payout <= MAX_UNITS:
        yield Fault(("max_payout",), "max_payout must be an amount above zero, or none")
    pays = rules.paytable.pays
    for category in winning_categories(rules):
        if category not in pays:
            why = ", which this deck can make" if category == "five_of_a_kind" else ""
            yield Fault(("paytable",), f"the paytable has no pay for {category}{why}")
    yield from odds_faults(("paytable", "pays"), pays)
    fees = rules.exchange.fees.values() if rules.exchange else ()
    antes = max(rules.bet_multiple * max(1, most_won(pays)), *fees, 1)
    yield from amount_faults(("ante", "max"), rules.ante.max * antes, rules.currency)
    if rules.exchange:
        yield from _exchange(rules, rules.exchange)
    else:
        yield from deck_faults(rules, 5, 5, "")
    yield from side_bet_faults(rules, rules.side_bets, _DEALT, MAIN_WAGERS)


def _exchange(rules: CaribbeanRules, exchange: Exchange) -> Iterator[Fault]:
    if not exchange.fees or not set(exchange.fees) <= set("12345"):
        yield Fault(("exchange", "fees"), "exchange.fees needs a fee for one or more of 1 to 5 cards")
        return
    for cards, fee in exchange.fees.items():
        yield from range_faults(("exchange", "fees", cards), fee, 0, MAX_MULTIPLE)
    for forced in exchange.forces_bet:
        if forced not in exchange.sizes:
            yield Fault(
                ("exchange", "forces_bet"), f"forces_bet names {forced} cards, which have no fee in fees"
            )
    yield from deck_faults(rules, 5 + exchange.sizes[-1], 5, f" that all exchange {exchange.sizes[-1]}")
