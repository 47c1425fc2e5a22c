"""Checks on the rules that were in force: who agreed to them, and what they return in theory."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from housebook.analysis import side_bets
from housebook.analysis.edge import tally
from housebook.analysis.quick import NEAR_BEST_ALLOWANCE
from housebook.analysis.terms import banked, terms_of
from housebook.audit.entries import Tenure
from housebook.compliance.checks.case import Case, count
from housebook.compliance.profile import Demand
from housebook.compliance.result import Answer, Status, gravest
from housebook.engine.money import Ratio, winnings
from housebook.engine.ranking import Category
from housebook.engine.rules import CaribbeanRules, Limits, Rules

_APPROVAL_FINDINGS = ("unapproved_rules", "own_proposal", "change_overdue", "change_too_early")
_STAKES_TRIED = 200  # from the least up, for the one that loses most to rounding
_BASES = {"wagered": "per unit wagered", "ante": "per Ante"}


def approved_rules(case: Case, demand: Demand) -> Answer:
    approved = {
        (event.table, event.tenure.rules, event.tenure.change)
        for event in case.history.events
        if _four_eyes(event.tenure)
    }
    faults = [
        f"Table {table} played {count(rounds, 'round')} of {case.named(digest)} without approval."
        for (table, digest, change), rounds in case.play.rounds.items()
        if (table, digest, change) not in approved
    ]
    details = []
    for event in case.tenures:
        tenure = event.tenure
        held = f"Table {event.table}: {case.named(tenure.rules)} from {case.log.calendar.shown(tenure.since)}"
        if _four_eyes(tenure):
            people = f"{tenure.proposed_by} proposed and {tenure.approved_by} approved"
            details.append(f"{held}, by {tenure.change}, which {people}.")
        else:
            faults.append(f"{held}, which no second person approved.")
    if listed := [digest.lower() for digest in demand.limits.get("hashes", ())]:
        faults += [
            f"{case.log.rules(digest).name}, with the hash {digest}, is not among the profile's hashes."
            for digest in case.rules_hashes
            if digest not in listed
        ]
    if faults := faults + case.found(*_APPROVAL_FINDINGS):
        return Answer("fail", "Rules were in force that had not been approved.", [*faults, *details])
    if not case.rules_hashes:
        return Answer("pass", "No rules were in force in the period, and no round was played.")
    evidence = (
        f"{count(len(case.rules_hashes), 'rules version')} and {count(case.play.rounds.total(), 'round')}: "
        "all under rules that one person proposed and another approved."
        + " The profile lists their hashes."
        * bool(listed)
    )
    return Answer("pass", evidence, details)


def _four_eyes(tenure: Tenure) -> bool:
    return bool(tenure.approved_by) and tenure.approved_by != tenure.proposed_by


class _Theory(NamedTuple):
    """The true return lies between `low` and `high`."""

    low: Fraction
    high: Fraction
    told: str
    side_bet: bool = False


def least_return(case: Case, demand: Demand) -> Answer:
    basis = demand.limits["basis"]
    minimum = demand.share("minimum") if "minimum" in demand.limits else None
    theories = [
        (digest, theory)
        for digest in case.rules_hashes
        for theory in _theories(case.log.rules(digest), basis, minimum)
    ]
    statuses: list[Status] = ["pass"]
    doubts, details, side_bet_short = [], [], False
    for digest, theory in theories:
        line = f"{case.named(digest)}, {theory.told}."
        if minimum is None or theory.low >= minimum:
            details.append(line)
        else:
            under = theory.high < minimum
            statuses.append(demand.limits["side_bets"] if theory.side_bet else "fail" if under else "warn")
            doubts.append(f"{line} That {'is' if under else 'may be'} under the minimum.")
            side_bet_short |= theory.side_bet
    if not theories:
        return Answer("pass", "No rules were in force in the period.")
    lowest = min(theory.low for _, theory in theories if not theory.side_bet)
    evidence = f"Against the best play, the lowest return of a game is {_percent(lowest)} {_BASES[basis]}."
    if minimum is None:
        return Answer(
            "manual", f"{evidence} The profile sets no minimum: compare it with your licence.", details
        )
    evidence += f" The minimum is {demand.limits['minimum']}."
    if side_bet_short:
        evidence += " A side bet, taken alone, is not shown to reach it."
        evidence += " Ask the regulator whether it is judged alone." * (demand.limits["side_bets"] == "warn")
    return Answer(gravest(*statuses), evidence, [*doubts, *details])


def _theories(rules: Rules, basis: str, minimum: Fraction | None) -> Iterator[_Theory]:
    if not isinstance(rules, CaribbeanRules):
        yield _Theory(Fraction(1), Fraction(1), "a showdown: 100%, since the whole pot is paid out")
        return
    antes = _worst_stakes(rules, rules.ante, rules.paytable.pays, rules.bet_multiple)
    games = [_main_game(rules, ante, basis, minimum) for ante in antes]
    yield min(games, key=lambda game: game.low)
    if bet := rules.side_bets.five_plus_one:
        stakes = _worst_stakes(rules, bet.stake, bet.pays, 1)
        least = min(side_bets.five_plus_one(rules.deck, bet, stake).returned for stake in stakes)
        yield _Theory(least, least, f"5+1 bet: {_percent(least)} per unit staked (exact)", side_bet=True)
    if jackpot := rules.side_bets.jackpot:
        least = side_bets.least_long_run_return(rules.deck, jackpot)
        told = f"jackpot bet: at least {_percent(least)} per unit staked in the long run"
        yield _Theory(least, max(least, Fraction(1)), told, side_bet=True)


def _worst_stakes(
    rules: CaribbeanRules, limits: Limits, pays: dict[Category, Ratio], times: int
) -> list[int]:
    """A cap costs most at the greatest stake, and rounding at one of the least."""
    hands = side_bets.hand_counts(rules.deck)

    def worth(stake: int) -> Fraction:
        return Fraction(
            sum(hands.get(hand, 0) * winnings(stake * times, pays[hand])[0] for hand in pays), stake
        )

    low_stakes = range(limits.min, min(limits.max + 1, limits.min + _STAKES_TRIED))
    return sorted({min(low_stakes, key=worth), limits.max})


def _main_game(rules: CaribbeanRules, ante: int, basis: str, minimum: Fraction | None) -> _Theory:
    terms = terms_of(banked(rules), ante)
    for quick in (True, False):  # the long estimate is worth its time only near the minimum
        result = tally(terms, "best", quick=quick)
        per = {"wagered": result.wagered(terms), "ante": Fraction(1)}
        returns = {name: 1 + result.net(terms) / amount for name, amount in per.items()}
        margin = Fraction(result.margin or 0) / per[basis]
        low, high = returns[basis] - margin, returns[basis] + margin
        high += Fraction(NEAR_BEST_ALLOWANCE) * bool(terms.fees)
        if minimum is None or not low < minimum <= high:
            break
    figures = " and ".join(f"{_percent(returns[name])} {words}" for name, words in _BASES.items())
    kind = f"an estimate, ±{float(margin):.3%} {_BASES[basis]} at 99%" if margin else "exact"
    return _Theory(low, high, f"main game at an Ante of {rules.currency.labelled(ante)}: {figures} ({kind})")


def _percent(share: Fraction) -> str:
    return f"{float(share):.2%}"
