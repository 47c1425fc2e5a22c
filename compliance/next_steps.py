"""What to do about a check that warned or failed, where the check itself says nothing more exact."""

from housebook.compliance.result import CheckResult

_NOT_MEASURED = "Check that the period and the log are the ones meant, and check again once there is play."
_TOO_FEW = "Check a longer period. Until then, this check is no evidence either way."
_CHECK_NEW_PLAY = "Luck does not repeat, so check the days after this period by themselves."
_STOP = "This is not luck. Suspend the tables concerned, and keep the evidence pack."

# For a warning, and for a failure.
_STEPS = {
    "integrity": (
        "Find out why from whoever runs the service, and check any part of the period in another log.",
        "Stop play, keep a copy of the log as it is, and compare it with the last backup and checkpoint.",
    ),
    "live_log": ("", "Check the live log instead."),
    "approved_rules": (
        "Ask the two people named whether each acted. Then revoke those tokens, and have each set their own "
        "password.",
        "Suspend those tables until two managers have proposed and approved their rules.",
    ),
    "least_return": (
        "Have the rules or the side bet named here judged by your regulator or a lab.",
        "Suspend the tables with those rules, and propose rules that return more.",
    ),
    "shuffle": (_CHECK_NEW_PLAY, _STOP),
    "return_monitor": (f"Replay the furthest round, and look at who played. {_CHECK_NEW_PLAY}", _STOP),
    "jackpot": (
        "Open a table on that meter, or move its balance to a meter that is in play.",
        "Suspend the tables on that meter, and replay the rounds named.",
    ),
    "open_rounds": ("Finish or void each round. If an earlier log left it open, adjust each seat.",) * 2,
    "voids": ("Ask whoever ordered the voids why, and record the answer.",) * 2,
    "irregular_rounds": ("Ask the pit why each round was let stand, and record the answer.",) * 2,
    "mispayments": ("Settle each by adjustment. The surveillance report says who dealt it.",) * 2,
    "overdue_complaints": ("Decide each that is not closed, and record why it took so long.",) * 2,
    "releases": (
        "Confirm that each release was approved, and list its digest in the profile.",
        "Find out who installed that code, and compare the installed files with `housebook digest`.",
    ),
    "sign_ins": ("Ask each user named whether it was them. If not, set a new password.",) * 2,
    "shift_restarts": ("Ask whoever runs the service why it was restarted, and record the answer.",) * 2,
}


def next_step(id: str, result: CheckResult) -> str:
    if result.status not in ("warn", "fail"):
        return ""
    if not result.measured:
        return _TOO_FEW if id in ("shuffle", "return_monitor") else _NOT_MEASURED
    return _STEPS[id][result.status == "fail"]
