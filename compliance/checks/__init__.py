"""The automatic checks. Each is a function from a context and a profile's requirement to an answer."""

from collections.abc import Callable
from typing import NamedTuple

from housebook.compliance.checks import access, by_hand, chance, complaints, record, rules
from housebook.compliance.checks.context import CheckContext
from housebook.compliance.period_stats import PeriodStats
from housebook.compliance.profile import Requirement
from housebook.compliance.result import CheckResult

Judge = Callable[[CheckContext, Requirement], CheckResult]

CHECKS: dict[str, Judge] = {
    "integrity": record.integrity,
    "live_log": record.live_log,
    "approved_rules": rules.approved_rules,
    "least_return": rules.least_return,
    "shuffle": chance.shuffle,
    "return_monitor": chance.return_monitor,
    "jackpot": record.jackpot,
    "open_rounds": record.open_rounds,
    "voids": record.voids,
    "shift_restarts": record.shift_restarts,
    "releases": access.releases,
    "sign_ins": access.sign_ins,
}


class Unlisted(NamedTuple):
    """A check that no profile lists. It runs under each, if the period has something for it."""

    title: str
    judge: Judge
    applies: Callable[[PeriodStats], object]


UNLISTED = {
    "irregular_rounds": Unlisted(
        "Irregular rounds dealt by hand", by_hand.irregular_rounds, lambda it: it.recorded
    ),
    "mispayments": Unlisted(
        "Mispayments at tables dealt by hand", by_hand.mispayments, lambda it: it.surveillance.active
    ),
    "overdue_complaints": Unlisted(
        "Complaints answered in time", complaints.overdue_complaints, lambda it: it.complaints.active
    ),
}
