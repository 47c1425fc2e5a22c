"""Why one hand beats another, and how a pot is shared."""

from collections.abc import Sequence

from housebook.engine.money import Currency
from housebook.engine.ranking import Category, category_of, ranking_of, ranks_of
from housebook.language.words import N_, Words

_GROUP = N_("The rank of the set decides: {higher} beat {lower}.")
_PAIR = N_("The pair decides: {higher} beat {lower}.")
_HIGHER_PAIR = N_("The higher pair decides: {higher} beat {lower}.")
_LOWER_PAIR = N_("The higher pairs are equal, so the lower pair decides: {higher} beat {lower}.")
_PAIR_OF_FULL_HOUSE = N_("The three of a kind is the same, so the pair decides: {higher} beat {lower}.")
_KICKER = N_("The kicker decides: {higher} beats {lower}.")
_SECOND_KICKER = N_("The second kicker decides: {higher} beats {lower}.")
_THIRD_KICKER = N_("The third kicker decides: {higher} beats {lower}.")
_FROM_THE_TOP = (
    N_("The highest card decides: {higher} beats {lower}."),
    N_("The second highest card decides: {higher} beats {lower}."),
    N_("The third highest card decides: {higher} beats {lower}."),
    N_("The fourth highest card decides: {higher} beats {lower}."),
    N_("The fifth highest card decides: {higher} beats {lower}."),
)
# What decides, by the place among the five cards where two hands of a category first differ.
_DECIDER: dict[Category, dict[int, str]] = {
    "five_of_a_kind": {0: _GROUP},
    "four_of_a_kind": {0: _GROUP, 4: _KICKER},
    "full_house": {0: _GROUP, 3: _PAIR_OF_FULL_HOUSE},
    "three_of_a_kind": {0: _GROUP, 3: _KICKER, 4: _SECOND_KICKER},
    "two_pair": {0: _HIGHER_PAIR, 2: _LOWER_PAIR, 4: _KICKER},
    "pair": {0: _PAIR, 2: _KICKER, 3: _SECOND_KICKER, 4: _THIRD_KICKER},
}


def why(words: Words, one: int, other: int) -> str:
    """What decides between two strengths, given in either order."""
    if one == other and ranking_of(one) == "three_card":
        return words.gettext("The three cards are equal in rank. A suit never breaks a tie.")
    if one == other:
        return words.gettext(
            "The best five cards are equal in rank. Neither a suit nor a sixth card breaks a tie."
        )
    higher, lower = max(one, other), min(one, other)
    category = category_of(higher)
    if category != category_of(lower):
        return words.gettext(
            "The category decides: {higher} beats {lower}.",
            higher=words.category(category),
            lower=words.category(category_of(lower)),
        )
    ours, theirs = ranks_of(higher), ranks_of(lower)
    place = next(place for place in range(5) if ours[place] != theirs[place])
    message = _DECIDER[category][place] if category in _DECIDER else _FROM_THE_TOP[place]
    name = words.ranks if category in _DECIDER and ours.count(ours[place]) > 1 else words.rank
    return words.gettext(message, higher=name(ours[place]), lower=name(theirs[place]))


def verdict(words: Words, strengths: Sequence[int]) -> list[str]:
    """Who wins among hands numbered from 1, and why each of the others does not."""
    best = max(strengths)
    winners = [str(number) for number, strength in enumerate(strengths, 1) if strength == best]
    if len(winners) == 1:
        lines = [words.gettext("Hand {number} wins: {hand}.", number=winners[0], hand=words.hand(best))]
    else:
        tie = words.gettext(
            "Hands {numbers} and {last} tie: {hand}.",
            numbers=", ".join(winners[:-1]),
            last=winners[-1],
            hand=words.hand(best),
        )
        lines = [f"{tie} {why(words, best, best)}"]
    for number, strength in enumerate(strengths, 1):
        if strength < best:
            beaten = words.gettext("Hand {number} loses: {hand}.", number=number, hand=words.hand(strength))
            lines.append(f"{beaten} {why(words, best, strength)}")
    return lines


def sharing(words: Words, currency: Currency, shares: Sequence[int]) -> str:
    """How a pot is shared. `shares` are the winners' alone. A currency without a code goes unnamed."""
    pot, share = (words.money(currency, units).strip() for units in (sum(shares), min(shares)))
    if len(shares) == 1:
        return words.gettext("The winner takes the whole pot of {pot}.", pot=pot)
    text = words.gettext(
        "The pot of {pot} is split {count} ways: {share} each.", pot=pot, count=len(shares), share=share
    )
    if odd := sum(shares) % len(shares):
        text += " " + words.gettext(
            "The {odd} left over goes to the winners in seat order, {unit} each.",
            odd=words.money(currency, odd).strip(),
            unit=words.money(currency, 1).strip(),
        )
    return text
