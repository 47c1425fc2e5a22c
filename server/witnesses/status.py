"""What the service knows of its witnesses. Coverage is read from the kept heads, so it is never a promise."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from housebook.audit.log import times
from housebook.audit.log.cosigned_heads import CosignedHead
from housebook.audit.log.notes import Verifier
from housebook.audit.log.policy import Policy
from housebook.audit.log.reader import Log
from housebook.engine.errors import Refusal
from housebook.floor.logging import logger
from housebook.present.witnesses import WitnessState, WitnessStatus

_ALARMS = ("witness_ahead", "witness_differs", "two_histories")


class Coverage(NamedTuple):
    key: Verifier
    signed: CosignedHead  # the log's own head
    witnessed_entries: int
    uncovered_since: float | None  # the time of the first entry beyond those
    by_witness: dict[str, tuple[int, int]]  # the size and time of its largest head
    misfit: str | None  # a head that was cosigned, and that the log does not extend


def coverage_of(log: Log, kept: Sequence[CosignedHead], policy: Policy) -> Coverage:
    size, misfit = log.head.size, None
    covered = size if policy.quorum is None else 0
    by_witness: dict[str, tuple[int, int]] = {}
    for it in kept:
        if not it.is_signed_by(log.verifier):
            continue
        if log.root_at(it.head.size) != it.head.root:
            misfit = (
                f"This log does not extend its own cosigned head of {it.head.size:,} entries, "
                "so no head is being sent."
            )
            continue
        witnessed = policy.check(it.note, time.time())
        covered = max(covered, it.head.size if witnessed.has_quorum else 0)
        for name, at in witnessed.times.items():
            by_witness.setdefault(name, (it.head.size, at))
    since = times.milliseconds(log.entry(covered).time) / 1000 if covered < size else None
    return Coverage(log.verifier, CosignedHead.parse(log.note), covered, since, by_witness, misfit)


class Troubles:
    """What last went wrong, by witness and origin. The service's own troubles have no witness."""

    def __init__(self) -> None:
        self.faults: dict[tuple[str, str], Refusal] = {}  # replaced whole, so that any thread may walk it

    def of(self, witness: str, origin: str) -> Refusal | None:
        return self.faults.get((witness, origin))

    def report(self, witness: str, about: str, fault: Refusal | None, key: Verifier | None = None) -> None:
        """Each change is logged once. Only a good cosignature ends an alarm."""
        before = self.of(witness, about)
        if fault is None:
            if before:
                self.faults = {at: it for at, it in self.faults.items() if at != (witness, about)}
                logger().info("witnessing_recovered", witness=witness, about=about)
            return
        if before and before.code in _ALARMS and fault.code not in _ALARMS:
            return
        self.faults = self.faults | {(witness, about): fault}
        if not before or before.code != fault.code:
            facts = {"witness": witness, "code": fault.code, "message": fault.message}
            facts |= {"key": str(key)} if key else {}
            if fault.code in _ALARMS:
                logger().error("witness_alarm", **facts)
            else:
                logger().warning("witnessing_failed", **facts)

    @contextmanager
    def noting(self, work: str) -> Iterator[None]:
        """The work is tried again at the next tick, whatever stopped it."""
        try:
            yield
        except Exception as error:
            self.report("", work, Refusal("witnessing_failed", f"Failed in {work} heads: {error}"))
        else:
            self.report("", work, None)


def status_of(policy: Policy, coverage: Coverage, troubles: Troubles) -> WitnessStatus:
    origin, faults = coverage.key.name, troubles.faults
    alarms, problems, not_told = [], [], []
    for (witness, about), fault in faults.items():
        sentence = f"Witness {witness}, on {about}: {fault}." if witness else fault.message
        if fault.code in _ALARMS:
            alarms.append(sentence)
        elif fault.code == "log_unknown" and about == origin:
            not_told.append(witness)
        else:
            problems.append(sentence)
    witnesses = []
    for name in (witness.name for witness in policy.witnesses):
        size, at = coverage.by_witness.get(name, (0, 0))
        problem = faults.get((name, origin))
        shown = times.stamp_ms(1000 * at) if at else None
        witnesses.append(WitnessState(name, size, shown, problem.message if problem else None))
    since = coverage.uncovered_since
    return WitnessStatus(
        key=str(coverage.key),
        entries=coverage.signed.head.size,
        witnessed_entries=coverage.witnessed_entries,
        behind_seconds=0 if since is None else round(abs(time.time() - since), 3),
        witnesses=witnesses,
        not_told=not_told,
        alarms=alarms,
        problems=problems,
    )
