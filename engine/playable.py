"""Checks that rules can be played to the end of every round. Each game builds its own from these."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from housebook.engine.cards import MAX_DECKS, MAX_JOKERS, RANKS
from housebook.engine.money import MAX_UNITS, Currency, Ratio
from housebook.engine.ranking import CATEGORIES, Category
from housebook.engine.rules import MILLION, Deck, Jackpot, Limits, OddsBet, Rules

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
            yield Fault(
                ("timeout", "action"), f"in this game a timeout can only {' or '.join(timeout_actions)}"
            )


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


def top_odds(pays: Mapping[Category, Ratio]) -> int:
    """The most that one unit can win, rounded up."""
    return max([1, *(-(-won // staked) for won, staked in pays.values() if staked > 0)])


def _no_gap(path: KeyPath, paid: set[Category], deck: Deck) -> Iterator[Fault]:
    """A side bet that pays one hand must pay every higher one, or a better hand would lose."""
    if not paid:
        yield Fault(path, f"{'.'.join(path)} pays no hand")
        return
    lowest = min(paid, key=CATEGORIES.index)
    for category in categories_from(lowest, deck):
        if category not in paid:
            yield Fault(path, f"{path[1]} pays {lowest} but has no pay for {category}")


def side_bet_faults(rules: Rules, name: str, terms: OddsBet | Jackpot) -> Iterator[Fault]:
    path = ("side_bets", name)
    return _jackpot(rules, path, terms) if isinstance(terms, Jackpot) else _odds_bet(rules, path, terms)


def _odds_bet(rules: Rules, path: KeyPath, bet: OddsBet) -> Iterator[Fault]:
    yield from limits_faults((*path, "stake"), bet.stake, rules.currency)
    yield from odds_faults((*path, "pays"), bet.pays)
    yield from _no_gap((*path, "pays"), set(bet.pays), rules.deck)
    yield from amount_faults((*path, "stake"), bet.stake.max * top_odds(bet.pays), rules.currency)


def _jackpot(rules: Rules, path: KeyPath, jackpot: Jackpot) -> Iterator[Fault]:
    if not re.fullmatch("[a-z][a-z0-9_-]{0,31}", jackpot.meter):
        yield Fault((*path, "meter"), "a meter's name is a-z, then up to 31 of a-z, 0-9, _ and -")
    for key, amount in (("stake", jackpot.stake), ("reset", jackpot.reset)):
        if not 0 < amount <= MAX_UNITS:
            yield Fault((*path, key), f"the jackpot's {key} must be an amount above zero")
    if not 0 <= jackpot.contribution_millionths <= MILLION:
        yield Fault(
            (*path, "contribution"), "the jackpot's contribution must be from 0% to 100% of the stake"
        )
    yield from _no_gap((*path, "prizes"), set(jackpot.prizes), rules.deck)
    for category, prize in jackpot.prizes.items():
        place = (*path, "prizes", category)
        if min(prize.amount, prize.share_millionths) != 0 or prize.amount == prize.share_millionths:
            yield Fault(place, f"the prize for {category} must be an amount or a share, above zero")
        elif prize.share_millionths > MILLION:
            yield Fault(place, f"the prize for {category} is more than 100% of the meter")
        elif prize.amount > jackpot.reset:
            fixed, reset = rules.currency.text(prize.amount), rules.currency.text(jackpot.reset)
            yield Fault(place, f"the prize for {category} ({fixed}) is more than the meter's reset ({reset})")
