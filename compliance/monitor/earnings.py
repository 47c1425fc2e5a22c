"""What each table has won, beside what its rules should earn and the band that luck allows."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from typing import Literal

from msgspec import Struct

from housebook.audit.chain.gaps import Gap
from housebook.compliance.monitor.alerts import judge_groups
from housebook.compliance.monitor.running import DAYS, RunningTotals, TableDay, WagerSums
from housebook.compliance.monitor.totals import Group, Totals
from housebook.compliance.profile import with_default_limits
from housebook.compliance.result import Return
from housebook.engine.money import Currency
from housebook.engine.rules import Rules
from housebook.games.description import MAIN, wager_label
from housebook.games.returns import TheoreticalReturn
from housebook.games.table import game_of

MONITOR = with_default_limits("return_monitor")

Theory = Mapping[str, list[TheoreticalReturn]]  # by the rules' hash, as far as it is known


class Earnings(Struct):
    """Amounts are in the currency's smallest unit."""

    rounds: int = 0
    wagered: int = 0
    win: int = 0
    adjustments: int = 0
    # What the rules should earn. The two differ where a cap makes the edge depend on the Ante.
    least: float = 0
    most: float = 0
    estimated: bool = False
    unknown: Literal["not yet known", "not analysed"] | None = None  # then there is no such figure

    def add(self, other: "Earnings") -> None:
        self.rounds += other.rounds
        self.wagered += other.wagered
        self.win += other.win
        self.adjustments += other.adjustments
        self.least += other.least
        self.most += other.most
        self.estimated |= other.estimated
        self.unknown = self.unknown if self.unknown == "not analysed" else other.unknown or self.unknown


class Account(Struct):
    """Of one table, or of them all, in one currency."""

    currency: Currency
    days: list[Earnings]  # the last is today
    whole: Earnings


class Overview(Struct):
    time: str  # up to which every entry is counted
    days: list[date]
    totals: list[Account]
    tables: dict[str, list[Account]]
    returns: dict[str, list[Return]]  # by table
    unjudged: dict[str, list[str]]  # likewise: the wagers that have no band, and why
    unknown_edges: dict[str, Rules]
    gaps: list[Gap]
    damage: str | None


def overview(totals: RunningTotals, theory: Theory, gaps: list[Gap], now: str) -> Overview:
    days = [totals.first_day + timedelta(days=count) for count in range(DAYS)]
    counted = [it for it in totals.days.values() if it.day <= days[-1]]  # a clock can step back
    accounts: defaultdict[str, dict[Currency, Account]] = defaultdict(dict)
    for it in sorted(counted, key=lambda it: (it.currency.code, it.currency.decimals)):
        earnings = _earnings(it, theory)
        for held in (accounts[""], accounts[it.table]):
            if it.currency not in held:
                held[it.currency] = Account(it.currency, [Earnings() for _ in days], Earnings())
            held[it.currency].days[(it.day - days[0]).days].add(earnings)
            held[it.currency].whole.add(earnings)
    listed = {table: list(held.values()) for table, held in accounts.items()}
    returns, unjudged = _returns(counted, totals.rules)
    unknown = {digest: rules for digest, rules in totals.rules.items() if digest not in theory}
    return Overview(now, days, listed.pop("", []), listed, returns, unjudged, unknown, gaps, totals.damage)


def _earnings(day: TableDay, theory: Theory) -> Earnings:
    found = Earnings(day.rounds, day.wagered, day.win, day.adjustments)
    for digest, wagers in day.wagers.items():
        for name, sums in wagers.items():
            found.add(_should_earn(name, sums, theory.get(digest)))
    return found


def _should_earn(wager: str, sums: WagerSums, theory: list[TheoreticalReturn] | None) -> Earnings:
    if wager != MAIN and sums.wagered == sums.staked:  # exact for each stake, and the meter as it stood
        return Earnings(least=-sums.expected, most=-sums.expected)
    if theory is None:
        return Earnings(unknown="not yet known")
    known = [it for it in theory if it.wager == wager]
    wins = [sums.staked * (1 - it.per_wagered) for it in known if it.per_wagered is not None]
    if not wins:
        return Earnings(unknown="not analysed")
    return Earnings(least=min(wins), most=max(wins), estimated=any(it.estimated for it in known))


def _returns(
    days: Iterable[TableDay], rules: dict[str, Rules]
) -> tuple[dict[str, list[Return]], dict[str, list[str]]]:
    groups: defaultdict[Group, Totals] = defaultdict(Totals)
    why_not: dict[Group, str] = {}
    for day in days:
        for digest, wagers in day.wagers.items():
            for name, sums in wagers.items():
                sums.add_to(groups[group := Group(digest, name, day.table)])
                if name != MAIN and sums.wagered != sums.staked:
                    why_not[group] = "some seats that made it folded cards that nobody saw"
                elif not sums.rounds:
                    is_pot = game_of(rules[digest]).pays_whole_pot
                    why_not[group] = "the whole pot is paid out" if is_pot else "the game is not analysed"
    returns, unjudged = defaultdict[str, list[Return]](list), defaultdict[str, list[str]](list)
    judged = {group: it for group, it in groups.items() if group not in why_not}
    for row in judge_groups(judged, rules, *MONITOR.chances(), MONITOR.limits["least_rounds"]):
        returns[row.table or ""].append(row)
    for group, why in why_not.items():
        held = rules[group.rules]
        unjudged[group.table].append(
            f"The {wager_label(held, group.wager)} of {held.name} has no band: {why}."
        )
    return dict(returns), dict(unjudged)
