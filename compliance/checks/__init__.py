"""The automatic checks. Each is a function from a case and a profile's demand to an answer."""

from collections.abc import Callable

from housebook.compliance.checks import chance, record, rules
from housebook.compliance.checks.case import Case
from housebook.compliance.profile import Demand
from housebook.compliance.result import Answer

CHECKS: dict[str, Callable[[Case, Demand], Answer]] = {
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
}
