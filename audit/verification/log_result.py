"""One log's verdict, with what the checks between logs need to know of it."""

from pathlib import Path

from msgspec import Struct

from housebook.audit.log.entries import AdjustmentProposed, ComplaintOpened, Follows, LogCarried, LogCreated
from housebook.audit.log.findings import Finding
from housebook.audit.log.notes import origin_of_key
from housebook.audit.verification.recorded import LateSequel
from housebook.audit.verification.segments import Handover
from housebook.audit.verification.verdict import Verdict


class LogResult(Struct):
    path: Path
    verdict: Verdict
    signed: bool = False  # whether the entries are exactly those signed; if not, believe nothing below
    created: LogCreated | None = None
    carried: LogCarried | None = None
    successor_key: str | None = None
    shift_commitments: set[str] = set()
    roots: dict[int, bytes] = {}
    handovers: dict[int, Handover] = {}
    adjustments: dict[int, AdjustmentProposed] = {}  # to earlier logs, by the seq of the approval
    waiting: list[AdjustmentProposed] = []
    sequels: list[LateSequel] = []
    complaints: list[ComplaintOpened] = []  # about earlier logs' rounds

    @property
    def follows(self) -> Follows | None:
        return self.created.follows if self.created else None

    @property
    def earlier_logs(self) -> tuple[str, ...]:
        return self.carried.carried.earlier_logs if self.carried else ()

    @property
    def successor(self) -> str | None:
        return self.successor_key and origin_of_key(self.successor_key)

    def find(self, code: str, message: str, seq: int | None = None, round_id: str | None = None) -> None:
        self.verdict.findings.append(Finding(code, seq, round_id, message))
        self.verdict.ok = False

    def warn(self, code: str, message: str, seq: int | None = None, round_id: str | None = None) -> None:
        self.verdict.warnings.append(Finding(code, seq, round_id, message))
