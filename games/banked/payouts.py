"""What a seat's wagers are paid. Side bets are in `engine.side_bets`."""

from msgspec.structs import replace

from housebook.engine.money import winnings
from housebook.engine.pays import Pay, pay_for
from housebook.engine.round import Wager, paid
from housebook.games.banked.rules import BankedRules, PayKey, WagerTerms

BONUS = ".bonus"  # after a wager's name. A bonus is a win by itself, with no stake of its own

# What applies if the key is absent, or the hand reaches none of its lines.
OTHERWISE: dict[PayKey, Pay] = {
    "win": "push",
    "tie": "push",
    "lose": "lost",
    "no_game": "push",
    "pays": "lost",
    "bonus": "push",
}


def dealer_qualifies(rules: BankedRules, dealer: int) -> bool:
    return dealer >= rules.qualifying_strength


def key_that_applies(rules: BankedRules, terms: WagerTerms, seat: int, dealer: int | None) -> PayKey:
    """`seat` and `dealer` are the strengths of their hands."""
    if terms.pays is not None or dealer is None:
        return "pays"
    if terms.no_game is not None and not dealer_qualifies(rules, dealer):
        return "no_game"
    return "win" if seat > dealer else "tie" if seat == dealer else "lose"


def pay_under(rules: BankedRules, terms: WagerTerms, key: PayKey, seat: int) -> Pay:
    return pay_for(getattr(terms, key) or {}, rules.ranking, seat, OTHERWISE[key])


def pay_showdown(
    rules: BankedRules, stakes: dict[str, int], ante: int, seat: int, dealer: int | None
) -> list[Wager]:
    """The wagers of a seat that did not fold. `stakes` are in Antes."""
    wagers = []
    for name, antes in stakes.items():
        terms, stake = rules.wagers[name], antes * ante
        key = key_that_applies(rules, terms, seat, dealer)
        wagers.append(paid(name, stake, pay_under(rules, terms, key, seat)))
        if terms.bonus and not isinstance(odds := pay_under(rules, terms, "bonus", seat), str):
            won, dropped = winnings(stake, odds)
            wagers.append(Wager(name + BONUS, 0, won, odds, dropped=dropped))
    return wagers if rules.max_payout is None else _capped(wagers, rules.max_payout)


def _capped(wagers: list[Wager], cap: int) -> list[Wager]:
    """What the wins exceed the cap by comes off the largest first, and of equal ones, the earlier."""
    excess = sum(wager.net for wager in wagers if wager.net > 0) - cap
    for at, wager in sorted(enumerate(wagers), key=lambda pair: -pair[1].net):
        if excess <= 0:
            break
        withheld = min(excess, wager.net)
        wagers[at] = replace(wager, net=wager.net - withheld, withheld=withheld)
        excess -= withheld
    return wagers
