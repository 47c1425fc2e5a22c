"""Checks that rules can be played to the end of every round. Each game builds its own from these."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from housebook.engine.cards import MAX_DECKS, MAX_JOKERS, RANKS
from housebook.engine.money import MAX_UNITS, Currency, Ratio
from housebook.engine.ranking import CATEGORIES, Category
from housebook.engine.rules import Deck, Limits, Rules

MAX_SEATS = 7
MAX_MULTIPLE = 100
MAX_ODDS = 1_000_000
MAX_SECONDS = 86_400

KeyPath = tuple[str, ...]


class Fault(NamedTuple):
    path: KeyPath  # the keys that lead to the value at fault
    message: str


def categories_from(lowest: Category, deck: Deck) -> list[Category]:
    higher = CATEGORIES[CATEGORIES.index(lowest) :]
    return [category for category in higher if category != "five_of_a_kind" or deck.allows_five_of_a_kind]


def range_faults(path: KeyPath, value: int, least: int, most: int) -> Iterator[Fault]:
    if not least <= value <= most:
        yield Fault(path, f"{'.'.join(path)} must be from {least} to {most}, not {value}")


def limits_faults(path: KeyPath, limits: Limits, currency: Currency) -> Iterator[Fault]:
    if limits.min <= 0:
        yield Fault((*path, "min"), f"{'.'.join(path)}.min must be above zero")
    if limits.max < limits.min:
        least, most = currency.text(limits.min), currency.text(limits.max)
        yield Fault(path, f"{'.'.join(path)}.min ({least}) is above its max ({most})")


def amount_faults(path: KeyPath, amount: int, currency: Currency) -> Iterator[Fault]:
    if amount > MAX_UNITS:
        limit = currency.labelled(MAX_UNITS)
        yield Fault(path, f"{'.'.join(path)} lets one wager reach more than the limit of {limit}")


def table_faults(rules: Rules, min_seats: int, timeout_actions: Sequence[str]) -> Iterator[Fault]:
    """Of the fields that every game has."""
    yield from range_faults(("seats",), rules.seats, min_seats, MAX_SEATS)
    yield from limits_faults(("ante",), rules.ante, rules.currency)
    yield from range_faults(("deck", "decks"), rules.deck.decks, 1, MAX_DECKS)
    yield from range_faults(("deck", "jokers"), rules.deck.jokers, 0, MAX_JOKERS)
    if list(rules.deck.wild_ranks) != [rank for rank in RANKS if rank in rules.deck.wild_ranks]:
        yield Fault(("deck", "wild_ranks"), "wild ranks are named once each, lowest first, from 2 to A")
    if rules.timeout:
        yield from range_faults(("timeout", "seconds"), rules.timeout.seconds, 1, MAX_SECONDS)
        if rules.timeout.action not in timeout_actions:
            allowed = " or ".join(f"`{action}`" for action in timeout_actions)
            yield Fault(("timeout", "action"), f"timeout.action must be {allowed} in this game, or left out")


def deck_faults(rules: Rules, each: int, dealer: int, when: str) -> Iterator[Fault]:
    size = 52 * rules.deck.decks + rules.deck.jokers
    if (needed := rules.seats * each + dealer) > size:
        yield Fault(
            ("seats",),
            f"the deck can run out: {rules.seats} seats{when} need {needed} cards, and it has {size}. "
            f"It serves {(size - dealer) // each} seats at most",
        )


def odds_faults(path: KeyPath, pays: Mapping[Category, Ratio]) -> Iterator[Fault]:
    for category, odds in pays.items():
        if not all(0 < term <= MAX_ODDS for term in odds):
            yield Fault(
                (*path, category), f"both terms of the odds for {category} must be from 1 to {MAX_ODDS}"
            )
