"""Why a game's side bets cannot be played."""

import re
from collections.abc import Container, Iterator

from housebook.engine.money import MAX_UNITS
from housebook.engine.pay_faults import line_faults
from housebook.engine.pays import most_won
from housebook.engine.playable import Fault, KeyPath, amount_faults, limits_faults
from housebook.engine.ranking import RANKINGS, Category, Ranking
from housebook.engine.rules import MILLION, CardCounts, Deck, Jackpot, OddsBet, Prize, Rules, SideBets
from housebook.engine.side_bets import FIVE_PLUS_ONE, JACKPOT, USUAL_CARDS, SideBetOffer, offers

MAX_SIDE_BETS = 8

METER_NAME = "[a-z][a-z0-9_-]{0,31}"
SIDE_BET_NAME = "[a-z0-9][a-z0-9_-]{0,31}"
_MAIN_GAME = "main"  # what reports call the wagers that are no side bet
_PLAIN_DECK = Deck(1, 0, ())


def side_bet_faults(
    rules: Rules, side_bets: SideBets, dealt: CardCounts, taken: Container[str]
) -> Iterator[Fault]:
    """`dealt` is how many cards the game deals to each holder, and `taken` has its other wagers' names."""
    offered = offers(side_bets)
    if len(offered) > MAX_SIDE_BETS:
        yield Fault(("side_bets",), f"there are {len(offered)} side bets, and the limit is {MAX_SIDE_BETS}")
    for name in side_bets.others:
        if not re.fullmatch(SIDE_BET_NAME, name):
            yield Fault(
                ("side_bets", name), "a side bet's name is a-z or 0-9, then up to 31 of a-z, 0-9, _ and -"
            )
        elif name in (_MAIN_GAME, FIVE_PLUS_ONE, JACKPOT):
            yield Fault(("side_bets", name), f"the name {name} has another meaning. Choose another")
    for name, offer in offered.items():
        path = ("side_bets", name)
        if name in taken:
            yield Fault(path, f"{name} is the name of a wager, so a side bet needs another")
        yield from _cards(rules, path, offer, dealt)
        if isinstance(offer.terms, Jackpot):
            yield from _jackpot(rules, path, offer.terms)
        else:
            yield from _odds_bet(rules, path, offer.terms)


def _cards(rules: Rules, path: KeyPath, offer: SideBetOffer, dealt: CardCounts) -> Iterator[Fault]:
    name, counts, place = path[1], offer.counts, (*path, "cards")
    if name == FIVE_PLUS_ONE and not (dealt.upcard and counts == USUAL_CARDS[name]):
        what = "the five cards first dealt and the upcard of Caribbean poker"
        yield Fault(path, f"{name} counts {what}. For other cards, give the bet another name")
        return
    if offer.terms.cards is None and not (dealt.upcard and name in USUAL_CARDS):
        example = f"{{seat: {dealt.seat}{f', board: {dealt.board}' if dealt.board else ''}}}"
        # A jackpot's usual five cards are stored as none, so they may have been given.
        what = "must say which of this game's" if name == JACKPOT else "is missing. Say which"
        yield Fault(place, f"{'.'.join(place)} {what} cards count, such as {example}")
        return
    beyond = [
        (holder, getattr(counts, holder), getattr(dealt, holder))
        for holder in CardCounts.__struct_fields__
        if not 0 <= getattr(counts, holder) <= getattr(dealt, holder)
    ]
    for holder, count, most in beyond:
        yield Fault(
            (*place, holder), f"{'.'.join(place)}.{holder} is {count}, but this game deals {most or 'none'}"
        )
    if beyond:
        return
    if counts.upcard and counts.dealer == dealt.dealer:
        yield Fault((*place, "upcard"), f"{name} counts the upcard twice: it is the dealer's last card")
    elif offer.ranking == "three_card" and offer.cards != 3:
        cure = ". For five to seven, add `ranking: five_card`" if offer.cards >= 5 else ""
        yield Fault(place, f"{name} counts {offer.cards} cards, and the three_card ranking takes 3{cure}")
    elif offer.ranking == "five_card" and not 5 <= offer.cards <= 7:
        cure = ". For three, add `ranking: three_card`" if offer.cards == 3 else ""
        yield Fault(place, f"{name} counts {offer.cards} cards, and the five_card ranking takes 5 to 7{cure}")
    if offer.ranking == "three_card" and rules.deck != _PLAIN_DECK:
        yield Fault((*path, "ranking"), "the three_card ranking needs one deck, with no wild cards")


def _no_gap(path: KeyPath, paid: Container[str], ranking: Ranking, deck: Deck) -> Iterator[Fault]:
    """Where hands are paid by exact category, a gap would make a better hand lose."""
    lowest = None
    for category in RANKINGS[ranking]:
        if category in paid:
            lowest = lowest or category
        elif lowest and (category != "five_of_a_kind" or deck.allows_five_of_a_kind):
            yield Fault(path, f"{path[1]} pays {lowest} but has no pay for {category}")
    if lowest is None:
        yield Fault(path, f"{'.'.join(path)} pays no hand")


def _odds_bet(rules: Rules, path: KeyPath, bet: OddsBet) -> Iterator[Fault]:
    pays = (*path, "pays")
    yield from limits_faults((*path, "stake"), bet.stake, rules.currency)
    yield from line_faults(pays, bet.pays, bet.ranking)
    if path[1] == FIVE_PLUS_ONE:
        yield from _no_gap(pays, bet.pays, bet.ranking, rules.deck)
    elif all(isinstance(pay, str) for pay in bet.pays.values()):
        yield Fault(pays, f"{'.'.join(pays)} pays no hand")
    yield from amount_faults((*path, "stake"), bet.stake.max * max(1, most_won(bet.pays)), rules.currency)


def _jackpot(rules: Rules, path: KeyPath, jackpot: Jackpot) -> Iterator[Fault]:
    if not re.fullmatch(METER_NAME, jackpot.meter):
        yield Fault((*path, "meter"), "a meter's name is a-z, then up to 31 of a-z, 0-9, _ and -")
    for key, amount in (("stake", jackpot.stake), ("reset", jackpot.reset)):
        if not 0 < amount <= MAX_UNITS:
            yield Fault((*path, key), f"the jackpot's {key} must be an amount above zero")
    if not 0 <= jackpot.contribution_millionths <= MILLION:
        yield Fault(
            (*path, "contribution"), "the jackpot's contribution must be from 0% to 100% of the stake"
        )
    elif not 0 <= jackpot.reserve_millionths <= MILLION - jackpot.contribution_millionths:
        yield Fault((*path, "reserve"), "the contribution and the reserve are more than the whole stake")
    yield from _no_gap((*path, "prizes"), jackpot.prizes, jackpot.ranking, rules.deck)
    for key, hands in (("prizes", jackpot.prizes), ("envy", jackpot.envy)):
        for category in [category for category in hands if category not in RANKINGS[jackpot.ranking]]:
            yield Fault((*path, key, category), f"{category} is no hand in the {jackpot.ranking} ranking")
    for category, prize in jackpot.prizes.items():
        if message := _prize(rules, jackpot, category, prize):
            yield Fault((*path, "prizes", category), message)
    for category, amount in jackpot.envy.items():
        if not 0 < amount <= MAX_UNITS:
            yield Fault((*path, "envy", category), f"the envy for {category} must be an amount above zero")


def _prize(rules: Rules, jackpot: Jackpot, category: Category, prize: Prize) -> str | None:
    if min(prize.amount, prize.share_millionths) != 0 or prize.amount == prize.share_millionths:
        return f"the prize for {category} must be an amount or a share, above zero"
    if prize.for_one and prize.amount != prize.for_one * jackpot.stake:
        return f"the prize for {category} is not {prize.for_one} times the stake"
    if prize.share_millionths > MILLION:
        return f"the prize for {category} is more than 100% of the meter"
    if prize.amount > jackpot.reset:
        fixed, reset = rules.currency.text(prize.amount), rules.currency.text(jackpot.reset)
        return f"the prize for {category} ({fixed}) is more than the meter's reset ({reset})"
    return None
