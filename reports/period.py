"""The entries of a period, read without a gap.

An index says where to begin looking, and nothing more. Every entry is proved against the signed head,
so a row that was deleted, or hidden by altering its look-up columns, cannot go unnoticed.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress

import msgspec

from housebook.audit.controls import snapshots
from housebook.audit.controls.snapshots import Snapshot
from housebook.audit.log import layout
from housebook.audit.log.entries import AnyEntry
from housebook.audit.log.findings import Finding, in_log
from housebook.audit.log.periods import entries_of_period
from housebook.audit.log.reader import Log, Row
from housebook.audit.log.times import Period
from housebook.engine.errors import Damage, Refusal
from housebook.engine.hints import Hint, Hinted

MAX_FINDINGS = 20

_decode: Callable[[bytes], AnyEntry] = msgspec.json.Decoder(AnyEntry).decode

_MISSING = "missing"
_UNPROVED = "not proved by the signed head, and left out"
_UNREADABLE = "signed but unreadable, and left out"
_MISFILED = "counted here, but filed under altered look-up columns, which can mislead SQL and searches"


class VerifiedLog(Log):
    """For a view in which `verify` has just proved every entry. Proving each again would double the cost."""

    def proved(self, row: Row) -> AnyEntry:
        return _decode(row.text)


class DamageReport:
    """The damage met on the way: the first few findings, with each run of neighbouring entries as one."""

    def __init__(self) -> None:
        self._damage: list[Finding] = []
        self._run: tuple[str, int, int] | None = None
        self._more = False
        self.origin: str | None = None  # of the log that is being read, if there are several

    def add(self, code: str, message: str, seq: int | None = None, round: str | None = None) -> None:
        self._run = None
        if len(self._damage) < MAX_FINDINGS:
            finding = Finding(code, seq, round, message)
            self._damage.append(in_log(self.origin, finding) if self.origin else finding)
        else:
            self._more = True

    def turn_to(self, origin: str | None) -> None:
        self.origin, self._run = origin, None

    def add_entries(self, code: str, state: str, first: int, last: int) -> None:
        if self._run and self._run[0] == code and self._run[2] == first - 1 and not self._more:
            first = self._run[1]
            self._damage.pop()
        which = f"Entry {first} is" if first == last else f"Entries {first} to {last} are"
        self.add(code, f"{which} {state}.", first)
        self._run = code, first, last

    def require_none(self, consequence: str, but: Collection[str] = ()) -> None:
        """For a reader whose answer means nothing if a round is left out."""
        for finding in self.found():
            if finding.code not in but:
                place = "" if finding.seq is None else f" at entry {finding.seq}"
                raise Damage(
                    finding.code,
                    Hinted(f"The log is damaged ({finding.code}{place}), so {consequence}. ", Hint.VERIFY),
                )

    def found(self) -> list[Finding]:
        more = (
            [Finding("more_damage", None, None, "There is more damage than is listed here.")]
            if self._more
            else []
        )
        return self._damage + more


class PeriodEntries:
    """Entries from `first` up to `end`. It starts at a signed snapshot, which says how things stood."""

    def __init__(
        self, log: Log, period: Period, damage_report: DamageReport, span: range | None = None
    ) -> None:
        self._log, self._damage = log, damage_report
        self._check_file()
        span = entries_of_period(log, period) if span is None else span
        self.end, snapshot = span.stop, self._snapshot_before(span.start)
        self.first, self.state = snapshot.size, snapshot.state

    def _check_file(self) -> None:
        log = self._log
        size = Log(log.db).head.size  # the file's own, since `log` may be read at an earlier one
        for difference in layout.schema_differences(log.db):
            self._damage.add("schema_changed", f"In the log's file, {difference}.")
        low, high = (
            log.db.execute(f"SELECT {end}(seq) FROM entries").fetchone()[0] for end in ("min", "max")
        )
        if (low, high) != (0, size - 1):
            message = f"The signed head covers entries 0 to {size - 1}, but the file has {low} to {high}."
            self._damage.add("root_mismatch", message)

    def _snapshot_before(self, seq: int) -> Snapshot:
        log = self._log
        for stored in snapshots.stored(log.db, "DESC", seq):
            with suppress(Refusal):  # it is only a cache: an earlier one will do, or none
                snapshot = stored.open(log.verifier)
                if snapshot and snapshot.frontier.root() == log.root_at(snapshot.size):
                    return snapshot
        return Snapshot()

    def __iter__(self) -> Iterator[AnyEntry]:
        if isinstance(self._log, VerifiedLog):  # nothing can be hidden, and no reader needs the decisions
            return self._log.select(
                "seq >= ? AND seq < ? AND +kind <> 'round.decided'", [self.first, self.end]
            )
        return self._proved()

    def _proved(self) -> Iterator[AnyEntry]:
        query = (
            "SELECT seq, coalesce(CAST(entry AS BLOB), x''), kind, subject, time, request "
            "FROM entries WHERE seq >= ? AND seq < ? ORDER BY seq"
        )
        due, note = self.first, self._damage.add_entries
        for row in self._log.db.execute(query, [self.first, self.end]):
            seq = row[0]
            if seq < due:
                raise Damage("file_damaged", f"The file gives entry {seq} twice, or out of order.")
            if seq > due:
                note("entry_missing", _MISSING, due, seq - 1)
            due = seq + 1
            try:
                entry = self._log.proved(Row(seq, row[1]))
            except Damage as damage:
                note(damage.code, _UNPROVED if damage.code == "not_signed" else _UNREADABLE, seq, seq)
                continue
            if layout.columns(entry) != row[2:]:
                note("index_mismatch", _MISFILED, seq, seq)
            yield entry
        if due < self.end:
            note("entry_missing", _MISSING, due, self.end - 1)
