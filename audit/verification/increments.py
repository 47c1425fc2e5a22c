"""Verifying a log as it grows: what `verify` would find in the entries that were just added.

The checks are those of a segment and of a chain. This adds what `verify` gets from seeing a whole file.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import get_args

from msgspec.structs import replace
from sqlite_utils import Database

from housebook.audit.controls import snapshots
from housebook.audit.controls.snapshots import Snapshot, StoredSnapshot
from housebook.audit.controls.standing import Sequel
from housebook.audit.controls.state import State
from housebook.audit.log import entries as kinds
from housebook.audit.log import layout
from housebook.audit.log.access import path_of
from housebook.audit.log.findings import Finding
from housebook.audit.log.notes import Verifier
from housebook.audit.log.reader import Log, read
from housebook.audit.log.versions import newer_format
from housebook.audit.verification.chains import check_chains
from housebook.audit.verification.headers import head_in
from housebook.audit.verification.log_result import LogResult
from housebook.audit.verification.recorded import LateSequel, to_earlier_log
from housebook.audit.verification.segment_checks import check_segment
from housebook.audit.verification.segments import CrossLogQuery, Handover, Segment, SegmentResult
from housebook.audit.verification.storage import Storage
from housebook.audit.verification.verdict import MAX_FINDINGS, Verdict
from housebook.engine.shuffle import commitment, round_seed

# What a segment collects about earlier logs, for the checks between logs. Both results give it one name.
_REFERENCES = sorted(
    {*SegmentResult.__struct_fields__} & {*LogResult.__struct_fields__} - {"carried", "roots", "handovers"}
)


def check_increment(
    log: Log, key: Verifier, start: Snapshot, snapshot: StoredSnapshot | None
) -> SegmentResult:
    """From `start` to the log's head, where `snapshot` is, if there is one. `start.state` moves on."""
    db, end, secret = log.db, log.head.size, set(start.state.shifts)
    segment = Segment(key, StoredSnapshot(start.size, b"", ""), snapshot, end, CrossLogQuery())
    part = check_segment(db, segment, start)
    if part.newer is not None:
        raise newer_format(part.newer)
    part.findings += _repeated_requests(db, start.size)
    for shift in sorted(secret - start.state.shifts.keys()) if not part.findings else ():
        revealed = Storage(db, end).look_up(layout.shift_subject(shift), "shift.revealed")
        if isinstance(revealed, kinds.ShiftRevealed):
            part.findings += _seeds_not_from(db, shift, revealed.key, start.size)
    return part


def check_end(state: State) -> list[Finding]:
    """At a signed head."""
    message = "The log ends before its settlement."
    return [Finding("round_not_settled", None, state.to_settle, message)] if state.to_settle else []


def _repeated_requests(db: Database, first: int) -> list[Finding]:
    query = """SELECT seq FROM entries AS new NOT INDEXED WHERE seq >= ? AND request IS NOT NULL
        AND EXISTS (SELECT 1 FROM entries WHERE request = new.request AND +seq < new.seq) LIMIT 20"""
    message = "An earlier entry has this request id."
    return [Finding("request_repeated", seq, None, message) for (seq,) in db.execute(query, [first])]


def _seeds_not_from(db: Database, shift: int, key: str, end: int) -> list[Finding]:
    """Rounds that were replayed while their shift's key was secret. Each seed met its commitment then."""
    query = """SELECT seq, subject, json_extract(entry, '$.commitment') FROM entries NOT INDEXED
        WHERE seq > (SELECT min(seq) FROM entries WHERE subject = ? AND +kind = 'shift.started') AND seq < ?
        AND kind = 'round.started' AND json_extract(entry, '$.shift') = ?"""
    findings, secret = list[Finding](), bytes.fromhex(key)
    for seq, round_id, committed in db.execute(query, [layout.shift_subject(shift), end, shift]):
        if commitment(round_seed(secret, round_id)) != committed and len(findings) < MAX_FINDINGS:
            message = f"The seed committed to does not come from the key of shift {shift}."
            findings.append(Finding("seed_not_from_shift", seq, round_id, message))
    return findings


def check_against_earlier(
    path: Path, log: Log, state: State, part: SegmentResult, earlier: Sequence[Path]
) -> Verdict:
    """`part` has just led to `state`. The earlier logs were verified before, and are not replayed again."""
    references = {name: getattr(part, name) for name in _REFERENCES}
    looks_back = part.carried is not None or any(references.values())
    if not (log.created.follows and (looks_back or part.shifts)):
        return Verdict(log=str(path))
    own = replace(_result(path, log, state, with_sequels=False), **references)
    if part.sequels:  # each is judged after the earlier ones of its round
        own.sequels = _sequels(log)
    lost = head_in(log.created.follows.lost_head)

    def summed_up(before: Path, old: Log) -> LogResult:
        result = _result(before, old, snapshots.current(old).state, with_sequels=bool(part.sequels))
        if lost and (root := old.root_at(lost.size)):
            result.roots[lost.size] = root
        if part.carried and old.created.origin == own.verdict.follows:
            for finding in _left_secret(old, part.carried.shift_keys, result):
                own.find(finding.code, f"In {before}: {finding.message}", finding.seq, finding.round)
        return result

    results = [read(before, lambda old: summed_up(path_of(old.db), old)) for before in earlier]
    check_chains([*results, own])
    findings = [finding for result in (own, *results) for finding in result.verdict.findings]
    warnings = own.verdict.warnings if looks_back else []
    return Verdict(log=str(path), findings=list(dict.fromkeys(findings)), warnings=warnings)


def _left_secret(old: Log, keys: Mapping[str, str], result: LogResult) -> Iterator[Finding]:
    for shift, committed in result.handovers[old.head.size].shifts.items():
        if (key := keys.get(str(shift))) and commitment(bytes.fromhex(key)) == committed:
            yield from _seeds_not_from(old.db, shift, key, old.head.size)


def _result(path: Path, log: Log, state: State, *, with_sequels: bool) -> LogResult:
    head, created = log.head, log.created
    follows = created.follows.origin if created.follows else None
    return LogResult(
        path,
        Verdict(log=str(path), origin=created.origin, follows=follows, entries=head.size),
        signed=True,
        created=created,
        carried=log.carried,
        successor_key=state.successor_key,
        shift_commitments=state.shift_commitments,
        roots={head.size: head.root},
        handovers={head.size: Handover.of(state)},
        sequels=_sequels(log) if with_sequels and log.carried else [],
    )


def _sequels(log: Log) -> list[LateSequel]:
    """All of this log's entries about recorded rounds of earlier logs."""
    proposed, found = State(changes=dict(log.carried.carried.changes) if log.carried else {}), []
    for entry in log.events(*get_args(Sequel)):
        if isinstance(entry, kinds.RoundProposal):
            proposed.changes[entry.change] = kinds.Change(entry)
        if sequel := to_earlier_log(proposed, entry):
            found.append(sequel)
    return found
