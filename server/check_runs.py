"""The checks that were run since the service started. A later, weaker one never hides a failure."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, Self, TypeVar

from housebook.audit.log.anchors import checkpoint_from, key_from
from housebook.audit.log.times import Period
from housebook.audit.verification.verdict import Verdict
from housebook.audit.verification.witnessing import Witnessing
from housebook.compliance.result import Compliance

T = TypeVar("T", bound=Verdict | Compliance)

_WHOLE_LOG = Period()


class Scope(NamedTuple):
    """What a run was held to."""

    anchors: frozenset[str]
    profile: str | None = None
    period: Period = _WHOLE_LOG

    @classmethod
    def of(
        cls,
        key: str | None,
        checkpoints: Sequence[str],
        policy: str | None = None,
        max_lag: int | None = None,
    ) -> Self:
        keys = [] if key is None else [str(key_from(key))]
        witnesses = [str(witnessing)] if (witnessing := Witnessing.of(policy, max_lag)) else []
        return cls(frozenset([*keys, *witnesses, *map(checkpoint_from, checkpoints)]))

    def covers(self, other: "Scope") -> bool:
        (start, end), (other_start, other_end) = self.period.bounds, other.period.bounds
        as_long = start <= other_start and other_end <= end
        return self.anchors >= other.anchors and self.profile == other.profile and as_long


@dataclass(frozen=True)
class CheckRun(Generic[T]):
    """The result of a check, who ran it and when it began."""

    result: T
    by: str
    time: str
    scope: Scope


class CheckRuns(Generic[T]):
    """The latest run, and each failure until a run that was held to as much has passed."""

    def __init__(self) -> None:
        self.latest: CheckRun[T] | None = None
        self.failures: list[CheckRun[T]] = []  # the newest first

    def add(self, run: CheckRun[T]) -> None:
        self.latest = run
        if run.result.ok:
            self.failures = [it for it in self.failures if not run.scope.covers(it.scope)]
        else:
            self.failures = [run, *(it for it in self.failures if it.scope != run.scope)]

    @property
    def earlier_failures(self) -> list[CheckRun[T]]:
        return [run for run in self.failures if run is not self.latest]
