"""Each group's return set against its band, allowing for how many groups are tested at once."""

from collections.abc import Iterable

from housebook.compliance.monitor.luck import Luck
from housebook.compliance.monitor.totals import Group, Monitor, Totals
from housebook.compliance.result import Return, ReturnStatus, TrailPoint
from housebook.engine.rules import Rules
from housebook.games.description import MAIN, wager_label


def judge(monitor: Monitor, warn_chance: float, fail_chance: float, least_rounds: int) -> list[Return]:
    """Honest play raises any alert at all with at most `warn_chance`, and a grave one with `fail_chance`."""
    return judge_groups(monitor.groups(), monitor.rules, warn_chance, fail_chance, least_rounds)


def judge_groups(
    played: dict[Group, Totals],
    rules: dict[str, Rules],
    warn_chance: float,
    fail_chance: float,
    least_rounds: int,
) -> list[Return]:
    # A group in which every stake was withdrawn has no return.
    groups = {group: totals for group, totals in played.items() if totals.wagered}
    warn_each = warn_chance / _distinct((g, t) for g, t in groups.items() if t.rounds >= least_rounds)
    fail_each = fail_chance / _distinct(groups.items())
    versions = {digest: place for place, digest in enumerate(rules)}
    order = sorted(groups, key=lambda g: (versions[g.rules], g.wager != MAIN, g.wager, g.band, g.table))
    return [_judged(rules[g.rules], g, groups[g], warn_each, fail_each, least_rounds) for g in order]


def _distinct(groups: Iterable[tuple[Group, Totals]]) -> int:
    """A version that was played at one table, or for one stake, is one test and not three."""
    return len({(g.rules, g.wager, t.seats, t.wagered, t.paid) for g, t in groups}) or 1


def _judged(
    rules: Rules, group: Group, totals: Totals, warn_chance: float, fail_chance: float, least: int
) -> Return:
    luck, difference = Luck(totals.jumps), totals.paid - totals.expected
    low, high = luck.band(warn_chance)
    side = 1 if difference > 0 else -1
    furthest, furthest_round = totals.extremes[side]
    # One royal flush is luck, however early it comes. One wrong payout is for the replay to find.
    rest = side * max(0.0, abs(difference) - furthest)
    grave = not low <= rest <= high and luck.p_value(rest) < fail_chance

    status: ReturnStatus = "high" if difference > high else "low" if difference < low else "within"
    if totals.rounds < least and not grave:
        status = "too_few"
    expected = totals.wagered + totals.expected
    whole = not (group.table or group.band)
    return Return(
        rules_hash=group.rules,
        rules_name=rules.name,
        currency=rules.currency,
        wager=group.wager,
        wager_label=wager_label(rules, group.wager),
        table=group.table or None,
        stakes=totals.stakes if group.band else None,
        rounds=totals.rounds,
        wagered=totals.wagered,
        returned=totals.wagered + totals.paid,
        expected=expected,
        band=(max(0.0, expected + low), expected + high),
        standard_deviation=luck.standard_deviation,
        p_value=luck.p_value(difference),
        status=status,
        grave=grave,
        furthest_round=furthest_round or None,
        one_round_explains=status in ("high", "low") and low <= rest <= high,
        trail=[TrailPoint(*point) for point in [*totals.trail.tolist(), totals.end.tolist()]]
        if whole
        else [],
    )
