"""One round replayed on its own, from the log or from a dispute file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from msgspec import Struct

from housebook.audit.controls import rounds
from housebook.audit.controls.history import History
from housebook.audit.controls.proposals import ChangeRecord
from housebook.audit.controls.results import recompute_result, recorded_meter
from housebook.audit.controls.state import OnViolation
from housebook.audit.log.encoding import decode
from housebook.audit.log.entries import (
    AnyEntry,
    RoundDecided,
    RoundEnded,
    RoundSettled,
    RoundStarted,
    RoundVoided,
    ShiftRevealed,
    ShiftStarted,
    Tenure,
)
from housebook.audit.log.findings import Finding
from housebook.audit.log.layout import shift_subject
from housebook.audit.log.reader import Log
from housebook.audit.log.records import ROUND_ROWS
from housebook.engine.errors import Damage, Refusal, message_of
from housebook.engine.hints import Hint, Hinted
from housebook.engine.round import Result, RoundState
from housebook.engine.rules import Rules
from housebook.engine.shuffle import commitment


class Replay(Struct, kw_only=True):
    rules: Rules
    started: RoundStarted
    decisions: list[RoundDecided]
    ended: RoundEnded | None  # what was recorded; None while the round is open
    play: RoundState | None
    result: Result | None  # what the engine gives; None if the round is open or cannot be worked out
    findings: list[Finding]
    seed_from_shift: bool  # whether the seed was also checked against its revealed shift key
    tenure: Tenure | None = None  # the approval behind the rules; only a log can tell
    adjustments: list[ChangeRecord] = []

    @property
    def verified(self) -> bool:
        return self.result is not None and not self.findings


def replay_entries(
    rules: Rules, started: RoundStarted, later: Sequence[AnyEntry], shift_key: bytes | None = None
) -> Replay:
    """Run the same controls and engine as `verify`, on one round's entries in their order."""
    findings: list[Finding] = []

    def flag_for(entry: AnyEntry) -> OnViolation:
        return lambda code, message: findings.append(Finding(code, entry.seq, started.round, message))

    round = rounds.begin(rules, started, flag_for(started))
    decisions, ended, result = [], None, None
    for entry in later:
        flag = flag_for(entry)
        if (
            ended
            or not isinstance(entry, (RoundDecided, RoundSettled, RoundVoided))
            or entry.round != started.round
        ):
            flag("misplaced_entry", "This entry is no part of the round, or comes after its end.")
        elif isinstance(entry, RoundDecided):
            decisions.append(entry)
            if round:
                rounds.advance(rules, round, entry, flag)
        else:
            ended = entry
            if round:
                rounds.check_end(round, entry, flag)
                result = recompute_result(rules, round, entry, recorded_meter(entry), shift_key, flag)
    if round and round.play.turn is None and not ended:
        flag_for(started)("round_not_settled", "Every seat has decided, but the settlement is missing.")
    return Replay(
        rules=rules,
        started=started,
        decisions=decisions,
        ended=ended,
        play=round.play if round else None,
        result=result,
        findings=findings,
        seed_from_shift=shift_key is not None and result is not None,
    )


def replay(log: Log, round_id: str, history: History | None = None) -> Replay:
    """A round of the log. Entries that were altered are still replayed, so that both sides can be shown."""
    history = history or History(log)
    replayed = replay_alone(history, round_id)
    with _as_finding(replayed.findings, round_id):
        replayed.adjustments = history.adjustments(round_id)
    return replayed


def replay_alone(history: History, round_id: str) -> Replay:
    """Without its adjustments."""
    log, findings = history.log, list[Finding]()
    entries = _entries(log, round_id, findings)
    started = entries[0] if entries else None
    if not isinstance(started, RoundStarted) or started.round != round_id:
        if not entries and not findings:
            history.require_round(round_id)
        raise Damage("entry_missing", Hinted(f"The start of {round_id} cannot be read. ", Hint.VERIFY))
    shift_key = None
    with _as_finding(findings, round_id):
        shift_key = _shift_key(log, started.shift)
    replayed = replay_entries(log.rules(started.rules), started, entries[1:], shift_key)
    with _as_finding(replayed.findings, round_id):
        if not replayed.ended and not replayed.findings:
            history.require_open(round_id, entries[-1].seq)
        if shift_key is None and not findings and started.shift not in history.state.shifts:
            message = f"The entry that revealed the key of shift {started.shift} is missing. "
            raise Damage("entry_missing", Hinted(message, Hint.VERIFY))
        tenure = history.tenure_of(started)
        if tenure and (tenure.rules, tenure.change) == (started.rules, started.change):
            replayed.tenure = tenure
        else:
            message = "These rules were not in force."
            findings.append(Finding("unapproved_rules", started.seq, round_id, message))
    replayed.findings[:0] = findings
    return replayed


@contextmanager
def _as_finding(findings: list[Finding], round_id: str) -> Iterator[None]:
    """Damage elsewhere in the log leaves the story to be told, but not as verified."""
    try:
        yield
    except Damage as damage:
        if (finding := Finding(damage.code, None, round_id, message_of(damage))) not in findings:
            findings.append(finding)


def _entries(log: Log, round_id: str, findings: list[Finding]) -> list[AnyEntry]:
    entries = []
    for row in log.rows(ROUND_ROWS, [round_id]):
        try:
            entries.append(log.proved(row))
        except Damage as damage:
            findings.append(Finding(damage.code, row.seq, round_id, message_of(damage)))
            with suppress(Refusal):
                entries.append(decode(row.text))
    return entries


def _shift_key(log: Log, shift: int) -> bytes | None:
    entries = log.about(shift_subject(shift))
    committed = [entry.commitment for entry in entries if isinstance(entry, ShiftStarted)]
    keys = [bytes.fromhex(entry.key) for entry in entries if isinstance(entry, ShiftRevealed)]
    if len(committed) != 1 or any(commitment(key) != committed[0] for key in keys):
        raise Damage(
            "shift_key_mismatch", f"The key of shift {shift} was not committed to, or not as revealed."
        )
    return keys[0] if keys else None
