"""Whether rules can be played to the end of every round. Asked before they are used, never during."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from housebook.engine.cards import MOST_DECKS, MOST_JOKERS, RANKS
from housebook.engine.money import MOST_UNITS, Currency, Ratio
from housebook.engine.ranking import CATEGORIES, Category
from housebook.engine.rules import (
    MILLION,
    SEMANTICS,
    CaribbeanRules,
    Deck,
    Exchange,
    FivePlusOne,
    Jackpot,
    Limits,
    Rules,
    ShowdownRules,
    fewest_seats,
)

MOST_SEATS = 7
MOST_MULTIPLE = 100
MOST_ODDS = 1_000_000
MOST_SECONDS = 86_400

Path = tuple[str, ...]


class Fault(NamedTuple):
    path: Path  # the keys that lead to the value at fault
    message: str


def faults(rules: Rules) -> list[Fault]:
    """Every reason why these rules cannot be played."""
    if rules.semantics != SEMANTICS:
        return [Fault(("semantics",), f"this version plays semantics {SEMANTICS}, not {rules.semantics}")]
    if not (0 <= rules.currency.decimals <= 8 and re.fullmatch("[A-Z]{3}", rules.currency.code)):
        return [Fault(("currency",), "a currency is three capital letters, with 0 to 8 decimals")]
    game = _showdown(rules) if isinstance(rules, ShowdownRules) else _caribbean(rules)
    return [*_table(rules), *game]


def winning_categories(rules: CaribbeanRules) -> list[Category]:
    """The hands that can beat a dealer who qualified, so the paytable must pay them."""
    return _upwards_from("high_card" if rules.dealer_qualifies == "ace_king" else "pair", rules.deck)


def _upwards_from(lowest: Category, deck: Deck) -> list[Category]:
    higher = CATEGORIES[CATEGORIES.index(lowest) :]
    return [category for category in higher if category != "five_of_a_kind" or deck.allows_five_of_a_kind]


def _within(path: Path, value: int, least: int, most: int) -> Iterator[Fault]:
    if not least <= value <= most:
        yield Fault(path, f"{'.'.join(path)} must be from {least} to {most}, not {value}")


def _limits(path: Path, limits: Limits, currency: Currency) -> Iterator[Fault]:
    if limits.min <= 0:
        yield Fault((*path, "min"), f"{'.'.join(path)}.min must be above zero")
    if limits.max < limits.min:
        least, most = currency.text(limits.min), currency.text(limits.max)
        yield Fault(path, f"{'.'.join(path)}.min ({least}) is above its max ({most})")


def _largest(path: Path, amount: int, currency: Currency) -> Iterator[Fault]:
    if amount > MOST_UNITS:
        limit = currency.labelled(MOST_UNITS)
        yield Fault(path, f"{'.'.join(path)} lets one wager reach more than the limit of {limit}")


def _table(rules: Rules) -> Iterator[Fault]:
    yield from _within(("seats",), rules.seats, fewest_seats(rules), MOST_SEATS)
    yield from _limits(("ante",), rules.ante, rules.currency)
    yield from _within(("deck", "decks"), rules.deck.decks, 1, MOST_DECKS)
    yield from _within(("deck", "jokers"), rules.deck.jokers, 0, MOST_JOKERS)
    if list(rules.deck.wild_ranks) != [rank for rank in RANKS if rank in rules.deck.wild_ranks]:
        yield Fault(("deck", "wild_ranks"), "wild ranks are named once each, lowest first, from 2 to A")
    if rules.timeout:
        yield from _within(("timeout", "seconds"), rules.timeout.seconds, 1, MOST_SECONDS)
        stay = "call" if isinstance(rules, ShowdownRules) else "bet"
        if rules.timeout.action not in ("fold", stay):
            yield Fault(("timeout", "action"), f"in this game a timeout can only fold or {stay}")


def _enough_cards(rules: Rules, each: int, dealer: int, when: str) -> Iterator[Fault]:
    size = 52 * rules.deck.decks + rules.deck.jokers
    if (needed := rules.seats * each + dealer) > size:
        yield Fault(
            ("seats",),
            f"the deck can run out: {rules.seats} seats{when} need {needed} cards, and it has {size}. "
            f"It serves {(size - dealer) // each} seats at most",
        )


def _showdown(rules: ShowdownRules) -> Iterator[Fault]:
    yield from _within(("call_multiple",), rules.call_multiple, 1, MOST_MULTIPLE)
    yield from _largest(
        ("ante", "max"), rules.ante.max * (1 + rules.call_multiple) * rules.seats, rules.currency
    )
    yield from _within(("cards",), rules.cards, 5, 7)
    if rules.cards > 0:
        yield from _enough_cards(rules, rules.cards, 0, "")


def _caribbean(rules: CaribbeanRules) -> Iterator[Fault]:
    yield from _within(("bet_multiple",), rules.bet_multiple, 1, MOST_MULTIPLE)
    if rules.max_payout is not None and not 0 < rules.max_payout <= MOST_UNITS:
        yield Fault(("max_payout",), "max_payout must be an amount above zero, or none")
    pays = rules.paytable.pays
    for category in winning_categories(rules):
        if category not in pays:
            why = ", which this deck can make" if category == "five_of_a_kind" else ""
            yield Fault(("paytable",), f"the paytable has no pay for {category}{why}")
    yield from _odds(("paytable", "pays"), pays)
    fees = rules.exchange.fees.values() if rules.exchange else ()
    antes = max(rules.bet_multiple * _top_odds(pays), *fees, 1)
    yield from _largest(("ante", "max"), rules.ante.max * antes, rules.currency)
    if rules.exchange:
        yield from _exchange(rules, rules.exchange)
    else:
        yield from _enough_cards(rules, 5, 5, "")
    if rules.side_bets.five_plus_one:
        yield from _five_plus_one(rules, rules.side_bets.five_plus_one)
    if rules.side_bets.jackpot:
        yield from _jackpot(rules, rules.side_bets.jackpot)


def _odds(path: Path, pays: Mapping[Category, Ratio]) -> Iterator[Fault]:
    for category, odds in pays.items():
        if not all(0 < term <= MOST_ODDS for term in odds):
            yield Fault(
                (*path, category), f"both terms of the odds for {category} must be from 1 to {MOST_ODDS}"
            )


def _top_odds(pays: Mapping[Category, Ratio]) -> int:
    """The most that one unit can win, rounded up."""
    return max([1, *(-(-won // staked) for won, staked in pays.values() if staked > 0)])


def _exchange(rules: CaribbeanRules, exchange: Exchange) -> Iterator[Fault]:
    if not exchange.fees or not set(exchange.fees) <= set("12345"):
        yield Fault(("exchange", "fees"), "exchange.fees needs a fee for one or more of 1 to 5 cards")
        return
    for cards, fee in exchange.fees.items():
        yield from _within(("exchange", "fees", cards), fee, 0, MOST_MULTIPLE)
    for forced in exchange.forces_bet:
        if forced not in exchange.sizes:
            yield Fault(
                ("exchange", "forces_bet"), f"forces_bet names {forced} cards, which have no fee in fees"
            )
    yield from _enough_cards(rules, 5 + exchange.sizes[-1], 5, f" that all exchange {exchange.sizes[-1]}")


def _no_gap(path: Path, paid: set[Category], deck: Deck) -> Iterator[Fault]:
    """A side bet that pays one hand must pay every higher one, or a better hand would lose."""
    if not paid:
        yield Fault(path, f"{'.'.join(path)} pays no hand")
        return
    lowest = min(paid, key=CATEGORIES.index)
    for category in _upwards_from(lowest, deck):
        if category not in paid:
            yield Fault(path, f"{path[1]} pays {lowest} but has no pay for {category}")


def _five_plus_one(rules: CaribbeanRules, bet: FivePlusOne) -> Iterator[Fault]:
    path = ("side_bets", "five_plus_one")
    yield from _limits((*path, "stake"), bet.stake, rules.currency)
    yield from _odds((*path, "pays"), bet.pays)
    yield from _no_gap((*path, "pays"), set(bet.pays), rules.deck)
    yield from _largest((*path, "stake"), bet.stake.max * _top_odds(bet.pays), rules.currency)


def _jackpot(rules: CaribbeanRules, jackpot: Jackpot) -> Iterator[Fault]:
    path = ("side_bets", "jackpot")
    if not re.fullmatch("[a-z][a-z0-9_-]{0,31}", jackpot.meter):
        yield Fault((*path, "meter"), "a meter's name is a-z, then up to 31 of a-z, 0-9, _ and -")
    for key, amount in (("stake", jackpot.stake), ("reset", jackpot.reset)):
        if not 0 < amount <= MOST_UNITS:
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
