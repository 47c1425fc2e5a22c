"""A segment is the part of a log between two snapshots: the unit of work in verifying, and its result."""

from typing import Self

from msgspec import Struct

from housebook.audit.controls.snapshots import Snapshot, StoredSnapshot
from housebook.audit.controls.state import State
from housebook.audit.log.entries import AdjustmentProposed, Carried, ComplaintOpened, LogCarried, RoundStarted
from housebook.audit.log.findings import Finding
from housebook.audit.log.notes import Verifier
from housebook.audit.verification.recorded import LateSequel


class Handover(Struct):
    """What a rollover takes from a log at one of its heads."""

    carried: Carried
    left_open: tuple[RoundStarted, ...]
    shifts: dict[int, str]  # the commitment of each key that was not yet revealed
    last_rounds: dict[str, int]

    @classmethod
    def of(cls, state: State) -> Self:
        shifts = {number: shift.commitment for number, shift in state.shifts.items()}
        return cls(state.carried(), state.left_open(), shifts, dict(state.rounds))


class CrossLogQuery(Struct):
    """What checkpoints and other logs need to know of a log, and what they can tell about it."""

    roots: set[int] = set()  # the sizes at which the tree's root is wanted
    handovers: set[int] = set()  # those of them at which a later log took over
    shift_keys: set[str] = set()  # revealed by a later log, and used only where they meet a commitment

    def within(self, start: int, end: int) -> "CrossLogQuery":
        roots = {size for size in self.roots if start < size <= end}
        return CrossLogQuery(roots, self.handovers & roots, self.shift_keys)


class Segment(Struct):
    verifier: Verifier | None
    start: StoredSnapshot | None  # None at entry 0
    expected: StoredSnapshot | None  # from which the next segment starts; None in the last segment
    log_size: int  # a running writer's later entries are no part of this verification
    query: CrossLogQuery

    @property
    def first(self) -> int:
        return self.start.size if self.start else 0

    @property
    def end(self) -> int:
        """The first seq that is not part of it."""
        return self.expected.size if self.expected else self.log_size

    def open(self, stored: StoredSnapshot | None) -> Snapshot:
        return (stored and self.verifier and stored.open(self.verifier)) or Snapshot()


class SegmentResult(Struct):
    entries: int = 0
    rounds: int = 0
    recorded_rounds: int = 0
    voids: int = 0
    shifts: int = 0
    findings: list[Finding] = []
    unlisted: int = 0
    warnings: list[Finding] = []
    roots: dict[int, bytes] = {}
    handovers: dict[int, Handover] = {}
    carried: LogCarried | None = None
    adjustments: dict[int, AdjustmentProposed] = {}  # to earlier logs' rounds, by the seq of their approval
    sequels: list[LateSequel] = []
    complaints: list[ComplaintOpened] = []  # about earlier logs' rounds
    newer: int | None = None  # the first entry that a later version may have written
    joins: bool = True  # whether the next segment starts from the hashes that these entries lead to
    reached: Snapshot | None = None  # at the log's end, or where the next snapshot is not to be believed
