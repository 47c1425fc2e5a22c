"""What `comply` answers. It is plain data, so it can cross from one process to another."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from housebook.audit.chain.gaps import Gap
from housebook.audit.log.entries import AnyRules
from housebook.audit.log.findings import Finding
from housebook.audit.log.times import Period
from housebook.audit.verification.verdict import Verdict
from housebook.compliance.profile import Profile, Requirement
from housebook.engine.hints import Hint, Hinted
from housebook.engine.money import Currency
from housebook.games.description import MAIN

Status = Literal["pass", "warn", "fail", "manual"]
ReturnStatus = Literal["within", "high", "low", "too_few"]

STATUSES: tuple[Status, ...] = ("fail", "warn", "manual", "pass")  # the gravest first

MAX_DETAILS = 20  # of one kind; any more are counted


class CheckResult(Struct, frozen=True):
    status: Status
    evidence: str
    details: list[str] = []
    measured: bool = True  # False if there was nothing, or too little, to look at
    next_step: str = ""  # for a warning or a failure


def not_measured(evidence: str, details: Sequence[str] = ()) -> CheckResult:
    """A check that looked at nothing has not passed."""
    return CheckResult("warn", evidence, list(details), measured=False)


def on_unverified_log(result: CheckResult) -> CheckResult:
    if result.status != "pass":
        return result
    evidence = Hinted("The log does not verify, so this cannot be relied on. ", result.evidence)
    return CheckResult("warn", evidence, result.details, next_step="Check again once the log verifies.")


class Check(Struct, frozen=True):
    requirement: Requirement
    answer: CheckResult


class SignOff(Struct, frozen=True):
    """A person's word that a manual check was done, with what it asked for when they gave it."""

    profile: str
    shipped: bool
    requirement: str
    title: str
    clause: str
    how: str
    period: Period
    by: str
    time: str
    note: str


class TrailPoint(NamedTuple):
    """Sums over the rounds so far. `paid` and `expected` are the players' net."""

    rounds: float
    wagered: float
    paid: float
    expected: float
    variance: float


class Return(Struct, frozen=True, kw_only=True):
    """One group of wagers. Amounts are in the currency's smallest unit, and include returned stakes."""

    rules_hash: str
    rules_name: str
    currency: Currency
    wager: str  # MAIN, or a side bet's name
    wager_label: str
    table: str | None
    stakes: tuple[int, int] | None  # the least and the greatest that were played in this band
    rounds: int
    wagered: int
    returned: int
    expected: float
    band: tuple[float, float]
    standard_deviation: float
    p_value: float  # of this group alone
    status: ReturnStatus
    grave: bool  # past the level for `fail`, even without its furthest round
    furthest_round: str | None
    one_round_explains: bool
    trail: list[TrailPoint]  # only for a whole rules version
    theoretical: float | None = None  # per unit wagered: best play, the least stake, the meter at its reset

    @property
    def whole(self) -> bool:
        return self.table is None and self.stakes is None

    @property
    def title(self) -> str:
        return f"{self.rules_name} ({self.rules_hash[:8]}), {self.wager_label}"

    @property
    def part(self) -> str:
        if self.stakes is None:
            return f"table {self.table}" if self.table else "all play"
        amounts = " to ".join(map(self.currency.text, sorted(set(self.stakes))))
        return f"{'Ante' if self.wager == MAIN else 'stake'} {amounts}"


class Compliance(Struct, frozen=True, kw_only=True):
    profile: Profile
    verdict: Verdict
    operator: str | None  # like the key and the head, None if the log is too damaged to say
    key: str | None
    head: str | None
    timezone: str
    period: Period
    made: str
    version: str
    rounds: int  # that ended in the period
    rules: dict[str, AnyRules]  # those in force in the period, by hash
    checks: list[Check]
    returns: list[Return]
    gaps: list[Gap] = []  # in the period
    verdicts: list[Verdict] = []  # if a chain was checked: of each log, oldest first. `verdict` sums them
    sign_offs: list[SignOff] = []  # from the register of checks

    @property
    def ok(self) -> bool:
        return not self.count("fail")

    def count(self, status: Status) -> int:
        return sum(check.answer.status == status for check in self.checks)


def some(lines: list[str]) -> list[str]:
    more = len(lines) - MAX_DETAILS
    return lines if more <= 0 else [*lines[:MAX_DETAILS], f"And {more:,} more."]


def finding_lines(findings: Sequence[Finding]) -> list[str]:
    def line(finding: Finding) -> str:
        entry = None if finding.seq is None else f"Entry {finding.seq}"
        place = ", ".join(filter(None, [entry, finding.round]))
        return Hinted(f"{place}: " if place else "", finding.message, Hint.FINDING_CODE, code=finding.code)

    return some(list(map(line, findings)))


def gravest(*statuses: Status) -> Status:
    return min(statuses, key=STATUSES.index, default="pass")
