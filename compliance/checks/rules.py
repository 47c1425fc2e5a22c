"""Checks on the rules that were in force: who agreed to them, and what they return in theory."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from housebook import games
from housebook.analysis.edge import NEAR_BEST_ALLOWANCE
from housebook.analysis.side_bets import least_odds_return, long_run_returns
from housebook.audit.log.entries import Tenure
from housebook.compliance.checks.context import CheckContext
from housebook.compliance.credentials import shared_approvals
from housebook.compliance.profile import Requirement
from housebook.compliance.result import CheckResult, Status, gravest, not_measured, some
from housebook.engine.rules import Jackpot, Rules
from housebook.games.description import wager_label
from housebook.games.returns import house_edge
from housebook.games.table import game_of, maths_of
from housebook.language.plurals import counted

_APPROVAL_FINDINGS = ("unapproved_rules", "own_proposal", "change_overdue", "change_too_early")
_BASES = {"wagered": "per unit wagered", "ante": "per Ante"}
_FIRST_PASSWORDS = "The log cannot show whether an admin kept the password that a user was first given."


def approved_rules(context: CheckContext, requirement: Requirement) -> CheckResult:
    approved = {
        (event.table, event.tenure.rules, event.tenure.change)
        for event in context.table_events
        if _four_eyes(event.tenure)
    }
    faults = [
        f"Table {table} played {counted(rounds, 'round')} of {context.named(digest)} without approval."
        for (table, digest, change), rounds in context.stats.rounds.items()
        if (table, digest, change) not in approved
    ]
    details = []
    for event in context.tenures:
        tenure = event.tenure
        held = (
            f"Table {event.table}: {context.named(tenure.rules)} from "
            f"{context.log.calendar.shown(tenure.since)}"
        )
        if _four_eyes(tenure):
            people = f"{tenure.proposed_by} proposed and {tenure.approved_by} approved"
            details.append(f"{held}, by {tenure.change}, which {people}.")
        else:
            faults.append(f"{held}, which no second person approved.")
    if listed := [digest.lower() for digest in requirement.limits.get("hashes", ())]:
        faults += [
            f"{context.rules(digest).name}, with the hash {digest}, is not among the profile's hashes."
            for digest in context.rules_hashes
            if digest not in listed
        ]
    if faults := faults + context.found(*_APPROVAL_FINDINGS):
        return CheckResult("fail", "Rules were in force that had not been approved.", [*faults, *details])
    if doubts := _one_person(context):
        evidence = f"One person could have both proposed and approved {counted(len(doubts), 'change')}."
        return CheckResult("warn", evidence, [*some(doubts), *details])
    if not context.rules_hashes:
        return not_measured(
            "Nothing to judge: no rules were in force in the period, and no round was played."
        )
    evidence = (
        f"{counted(len(context.rules_hashes), 'rules version')} and "
        f"{counted(context.stats.rounds.total(), 'round')}: "
        "all under rules that one person proposed and another approved."
        + " The profile lists their hashes."
        * bool(listed)
    )
    return CheckResult("pass", evidence, [*details, _FIRST_PASSWORDS])


def _one_person(context: CheckContext) -> list[str]:
    """Of the approvals that the period's rules rest on, and any other that was given in it."""
    relied_on = {event.tenure.change for event in context.tenures}
    relied_on |= {change for _, _, change in context.stats.rounds}
    return [
        f"{approval.change} was proposed by {proposer} and approved by {approval.by}, while "
        f"{' and '.join(holders)} had made a token, set the password or reset the second factor for each."
        for approval, proposer, holders in shared_approvals(map(context.counted, context.verified))
        if approval.change in relied_on or context.period.holds(approval.time)
    ]


def _four_eyes(tenure: Tenure) -> bool:
    return bool(tenure.approved_by) and tenure.approved_by != tenure.proposed_by


class _Theory(NamedTuple):
    """The true return lies between `low` and `high`."""

    low: Fraction
    high: Fraction
    told: str
    side_bet: bool = False


def least_return(context: CheckContext, requirement: Requirement) -> CheckResult:
    basis = requirement.limits["basis"]
    minimum = requirement.share("minimum") if "minimum" in requirement.limits else None
    theories = [
        (digest, theory)
        for digest in context.rules_hashes
        for theory in _theories(context.rules(digest), basis, minimum)
    ]
    statuses: list[Status] = ["pass"]
    doubts, details, side_bet_short = [], [], False
    for digest, theory in theories:
        line = f"{context.named(digest)}, {theory.told}."
        if minimum is None or theory.low >= minimum:
            details.append(line)
        else:
            under = theory.high < minimum
            statuses.append(
                requirement.limits["side_bets"] if theory.side_bet else "fail" if under else "warn"
            )
            doubts.append(f"{line} That {'is' if under else 'may be'} under the minimum.")
            side_bet_short |= theory.side_bet
    if not context.rules_hashes:
        return not_measured("Nothing to judge: no rules were in force in the period.")
    lows = {digest: theory.low for digest, theory in theories if not theory.side_bet}
    sentences = []
    if lows:
        sentences.append(
            "Against the best play, the lowest return of a game is "
            f"{_percent(min(lows.values()))} {_BASES[basis]}."
        )
    if unanalysed := [digest for digest in context.rules_hashes if digest not in lows]:
        statuses.append("warn")
        doubts += [f"{context.named(digest)}, main game: not analysed." for digest in unanalysed]
        sentences.append(f"The return of {counted(len(unanalysed), 'rules version')} is not analysed.")
    evidence = " ".join(sentences)
    if minimum is None:
        evidence += " The profile sets no minimum: compare it with your licence."
        return CheckResult(gravest("manual", *statuses), evidence, [*doubts, *details])
    evidence += f" The minimum is {requirement.limits['minimum']}."
    if side_bet_short:
        evidence += " A side bet, taken alone, is not shown to reach it."
        evidence += " Ask the regulator whether it is judged alone." * (
            requirement.limits["side_bets"] == "warn"
        )
    return CheckResult(gravest(*statuses), evidence, [*doubts, *details])


def _theories(rules: Rules, basis: str, minimum: Fraction | None) -> Iterator[_Theory]:
    """There is none for the main game of rules that are not analysed."""
    if (game := game_of(rules)).pays_whole_pot:
        yield _Theory(Fraction(1), Fraction(1), f"{game.noun}: 100%, since the whole pot is paid out")
    elif maths := maths_of(rules):
        yield min(
            (_main_game(rules, ante, basis, minimum) for ante in maths.worst_antes(rules)),
            key=lambda it: it.low,
        )
    for name, offer in games.side_bets(rules).items():
        label = wager_label(rules, name)
        if isinstance(offer.terms, Jackpot):
            least = min(long_run_returns(rules.deck, offer.terms, rules.seats))
            told = f"{label}: at least {_percent(least)} per unit staked in the long run"
            yield _Theory(least, max(least, Fraction(1)), told, side_bet=True)
        else:
            least = least_odds_return(rules.deck, offer.terms, offer.cards)
            yield _Theory(least, least, f"{label}: {_percent(least)} per unit staked (exact)", side_bet=True)


def _main_game(rules: Rules, ante: int, basis: str, minimum: Fraction | None) -> _Theory:
    for quick in (True, False):  # the long estimate is worth its time only near the minimum
        edge = house_edge(rules, ante, quick=quick)
        returns = {"wagered": edge.return_per_unit_wagered, "ante": edge.return_per_ante}
        margin = Fraction(edge.margin or 0)
        if margin and basis == "wagered":
            margin /= edge.wagered
        low, high = returns[basis] - margin, returns[basis] + margin
        high += Fraction(NEAR_BEST_ALLOWANCE) * edge.near_best
        if minimum is None or not low < minimum <= high:
            break
    figures = " and ".join(f"{_percent(returns[name])} {words}" for name, words in _BASES.items())
    kind = f"an estimate, ±{float(margin):.3%} {_BASES[basis]} at 99%" if margin else "exact"
    return _Theory(low, high, f"main game at an Ante of {rules.currency.labelled(ante)}: {figures} ({kind})")


def _percent(share: Fraction) -> str:
    return f"{float(share):.2%}"
