"""What can be played in the description of a banked game, but may not be meant."""

from collections.abc import Iterator

from housebook.engine.pays import least_strengths
from housebook.games.banked.payouts import pay_showdown
from housebook.games.banked.rules import BankedRules
from housebook.settings.rule_format import RuleWarning


def banked_warnings(rules: BankedRules) -> Iterator[RuleWarning]:
    reached = {position.index for position in rules.opening.walk()}
    for index, street in enumerate(rules.streets):
        if index not in reached:
            message = (
                f"no seat ever decides on street {index + 1}: by then it has placed {street.wager}, or folded"
            )
            yield RuleWarning(("streets", str(index + 1)), (), message)
    for name, terms in rules.wagers.items():
        keys = ("wagers", name)
        if terms.no_game is not None and rules.dealer_qualifies is None:
            message = (
                f"wagers.{name}.no_game never applies: without dealer_qualifies, the dealer always qualifies"
            )
            yield RuleWarning((*keys, "no_game"), (("dealer_qualifies",),), message)
        if all(isinstance(pay, str) for lines in terms.paytables.values() for pay in lines.values()):
            yield RuleWarning(keys, (), f"the wager {name} can never win: none of its pays has odds")
    if rules.dealer_qualifies and all(terms.no_game is None for terms in rules.wagers.values()):
        yield RuleWarning(
            ("dealer_qualifies",), (), "dealer_qualifies changes no pay: no wager has `no_game`"
        )
    if rules.max_payout is not None and _cap_bites(rules):
        cap, ante = rules.currency.labelled(rules.max_payout), rules.currency.text(rules.ante.max)
        message = (
            f"the cap (max_payout) of {cap} bites: at an Ante of {ante}, some hands are not paid in full"
        )
        yield RuleWarning(("max_payout",), (("ante", "max"),), message)


def _cap_bites(rules: BankedRules) -> bool:
    """Tried for each least hand against a dealer who has nothing, is just below it, ties, and beats it."""
    hands = [
        strength for hand, strength in least_strengths(rules.ranking).items() if hand != "five_of_a_kind"
    ]
    return any(
        wager.withheld
        for end in rules.opening.showdowns()
        for seat in hands
        for dealer in ((hands[-1], seat - 1, seat, hands[0]) if rules.cards.dealer else (None,))
        for wager in pay_showdown(rules, end.stakes, rules.ante.max, seat, dealer)
    )
