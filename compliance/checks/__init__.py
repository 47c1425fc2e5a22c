"""The automatic checks. Each is a function from a context and a profile's requirement to an answer."""

from collections.abc import Callable

from housebook.compliance.checks import access, chance, record, rules
from housebook.compliance.checks.context import CheckContext
from housebook.compliance.profile import Requirement
from housebook.compliance.result import CheckResult

CHECKS: dict[str, Callable[[CheckContext, Requirement], CheckResult]] = {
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
