"""The result of `comply` as a reply."""

from typing import Annotated, Any, Literal, TypedDict

from msgspec import Meta

from housebook.audit.chain.gaps import Gap
from housebook.audit.log.times import Period
from housebook.audit.log.zones import ZONES_VERSION
from housebook.audit.verification.verdict import Verdict
from housebook.compliance.profile import Mark
from housebook.compliance.result import STATUSES, Check, Compliance, Return, ReturnStatus, SignOff, Status
from housebook.present.replies import AmountText


class ProfileReply(TypedDict):
    name: str
    title: str
    shipped: bool


PeriodReply = TypedDict("PeriodReply", {"from": str | None, "to": str | None})


class SignOffReply(TypedDict):
    profile: str
    requirement: str
    title: str
    clause: str
    how: Annotated[str, Meta(description="What the profile asked a person to do.")]
    period: PeriodReply
    covers_period: Annotated[bool, Meta(description="False if it is for only a part of what was checked.")]
    by: str
    time: str
    note: str


class CheckReply(TypedDict):
    id: str
    status: Status
    evidence: str
    details: list[str]
    measured: Annotated[bool, Meta(description="False if there was nothing, or too little, to look at.")]
    next_step: str | None
    title: str
    clause: str
    mark: Mark
    asks: str | None
    note: str | None
    limits: dict[str, Any]
    own_limits: list[str]
    sign_offs: Annotated[
        list[SignOffReply], Meta(description="Of a manual check. Its status stays `manual`.")
    ]


class ReturnReply(TypedDict):
    rules_hash: str
    rules_name: str
    game: Annotated[str, Meta(description="`main`, or the name of a side bet.")]
    table: str | None
    stakes: list[AmountText] | None
    title: str
    part: str
    currency: str
    rounds: int
    wagered: AmountText
    returned: AmountText
    basis: Literal["wagered"]
    actual_return: float
    theoretical_return: float | None
    expected_return: float
    band: list[float]
    standard_deviation: float
    p_value: float
    status: ReturnStatus
    grave: bool
    furthest_round: str | None
    one_round_explains: bool


class ComplianceReply(TypedDict):
    gaps: Annotated[list[Gap], Meta(description="What is missing from the period.")]
    ok: bool
    profile: ProfileReply
    operator: str | None
    version: str
    made: str
    timezone: str
    tzdata: str
    period: PeriodReply
    rounds: int
    counts: dict[Status, int]
    checks: list[CheckReply]
    returns: list[ReturnReply]
    verify: Verdict
    logs: Annotated[
        list[Verdict], Meta(description="Of each log of a chain, oldest first. `verify` sums them.")
    ]


def compliance_json(result: Compliance) -> ComplianceReply:
    profile = result.profile
    return {
        "gaps": result.gaps,
        "ok": result.ok,
        "profile": {"name": profile.name, "title": profile.title, "shipped": profile.shipped},
        "operator": result.operator,
        "version": result.version,
        "made": result.made,
        "timezone": result.timezone,
        "tzdata": ZONES_VERSION,
        "period": {"from": result.period.start, "to": result.period.end},
        "rounds": result.rounds,
        "counts": {status: result.count(status) for status in STATUSES},
        "checks": [_check_json(check, result) for check in result.checks],
        "returns": [_return_json(row) for row in result.returns],
        "verify": result.verdict,
        "logs": result.verdicts,
    }


def _check_json(check: Check, result: Compliance) -> CheckReply:
    requirement, answer = check.requirement, check.answer
    return {
        "id": requirement.id,
        "status": answer.status,
        "evidence": answer.evidence,
        "details": answer.details,
        "measured": answer.measured,
        "next_step": answer.next_step or None,
        "title": requirement.title,
        "clause": requirement.clause,
        "mark": requirement.mark,
        "asks": requirement.asks,
        "note": requirement.note,
        "limits": requirement.limits,
        "own_limits": requirement.own_limits,
        "sign_offs": [
            sign_off_json(it, result.period, result.made)
            for it in result.sign_offs
            if it.requirement == requirement.id and requirement.how
        ],
    }


def sign_off_json(signed: SignOff, checked: Period, made: str) -> SignOffReply:
    """A check reaches no further than when it was `made`."""
    return {
        "profile": signed.profile,
        "requirement": signed.requirement,
        "title": signed.title,
        "clause": signed.clause,
        "how": signed.how,
        "period": {"from": signed.period.start, "to": signed.period.end},
        "covers_period": signed.period.covers(Period(checked.start, min(checked.end or made, made))),
        "by": signed.by,
        "time": signed.time,
        "note": signed.note,
    }


def _return_json(row: Return) -> ReturnReply:
    text = row.currency.text
    return {
        "rules_hash": row.rules_hash,
        "rules_name": row.rules_name,
        "game": row.wager,
        "table": row.table,
        "stakes": list(map(text, row.stakes)) if row.stakes else None,
        "title": row.title,
        "part": row.part,
        "currency": row.currency.code,
        "rounds": row.rounds,
        "wagered": text(row.wagered),
        "returned": text(row.returned),
        "basis": "wagered",
        "actual_return": row.returned / row.wagered,
        "theoretical_return": row.theoretical,
        "expected_return": row.expected / row.wagered,
        "band": [limit / row.wagered for limit in row.band],
        "standard_deviation": row.standard_deviation / row.wagered,
        "p_value": row.p_value,
        "status": row.status,
        "grave": row.grave,
        "furthest_round": row.furthest_round,
        "one_round_explains": row.one_round_explains,
    }
