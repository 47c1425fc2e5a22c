"""One round replayed on its own, from the log or from a dispute file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from msgspec import Struct
from msgspec.structs import replace

from housebook.audit.chain.gaps import Gap
from housebook.audit.controls import rounds
from housebook.audit.controls.history import History
from housebook.audit.controls.office_index import round_key
from housebook.audit.controls.payments import held_back
from housebook.audit.controls.proposals import ChangeRecord
from housebook.audit.controls.results import recompute_result, recorded_meter
from housebook.audit.controls.standing import Standing, sequels_of
from housebook.audit.controls.state import OnViolation
from housebook.audit.disputes.complaints import ComplaintRecord, of_round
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
    table_of,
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
from housebook.games.by_hand import deck_of, known_upcard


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
    complaints: list[ComplaintRecord] = []
    gaps: list[Gap] = []  # in the chain of logs, where an adjustment or a namesake could be
    carried_over: bool = True  # False if a restore lost it, and the casino went on without it
    standing: Standing | None = None  # of a recorded round. `ended` and `result` then have any correction

    @property
    def upcard(self) -> str | None:
        if self.standing and self.standing.corrections:
            return known_upcard(self.rules, len(self.started.seats), deck_of(self.standing.result))
        return self.started.upcard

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
    decisions, ended, result, standing = [], None, None, None
    for entry in later:
        flag = flag_for(entry)
        if standing:
            standing.follow(entry, flag)
        elif (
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
                if result and started.by_hand:
                    standing = Standing.of(rules, started, round.play, entry, result)
    if standing and ended:
        if any(held_back(ended.result)) and not standing.prize:
            flag_for(ended)("entry_missing", "The entry that puts the jackpot prize to a manager is missing.")
        if standing.corrections:
            ended, result = replace(ended, result=standing.result), standing.result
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
        standing=standing,
    )


def replay(log: Log, round_id: str, history: History | None = None) -> Replay:
    """A round of the log. Entries that were altered are still replayed, so that both sides can be shown."""
    history = history or History(log)
    replayed = replay_alone(history, round_id)
    with as_finding(replayed.findings, round_id):
        replayed.adjustments = history.adjustments(round_id)
        replayed.complaints = of_round(history, round_id)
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
    with as_finding(findings, round_id):
        if started.by_hand:
            entries += sequels(history, round_id)
        else:
            shift_key = _shift_key(log, started.shift)
    replayed = replay_entries(log.rules(started.rules), started, entries[1:], shift_key)
    with as_finding(replayed.findings, round_id):
        if not replayed.ended and not replayed.findings:
            history.require_open(round_id, entries[-1].seq)
        if (
            shift_key is None
            and not (findings or started.by_hand)
            and started.shift not in history.state.shifts
        ):
            message = f"The entry that revealed the key of shift {started.shift} is missing. "
            raise Damage("entry_missing", Hinted(message, Hint.VERIFY))
        tenure = _tenure(history, started)
        if tenure and (tenure.rules, tenure.change) == (started.rules, started.change):
            replayed.tenure = tenure
        else:
            message = "These rules were not in force."
            findings.append(Finding("unapproved_rules", started.seq, round_id, message))
    replayed.findings[:0] = findings
    return replayed


def sequels(history: History, round_id: str, origin: str | None = None) -> list[AnyEntry]:
    """Of a recorded round. The signed state lists those that change its account, so none of them can hide."""
    log, found = history.log, dict[int, AnyEntry]()
    found |= {it.seq: it for it in sequels_of(round_id, log.about, origin)}
    found |= {seq: log.entry(seq) for seq in history.index.sequels.get(round_key(round_id, origin), ())}
    return [found[seq] for seq in sorted(found)]


def follow_in_later_log(replayed: Replay, entries: Sequence[AnyEntry]) -> None:
    """Bring a recorded round up to date with its `sequels` in a log that follows its own."""
    if (standing := replayed.standing) and replayed.ended:
        for entry in entries:
            standing.follow(
                entry,
                lambda *fault: replayed.findings.append(
                    Finding(fault[0], None, standing.started.round, fault[1])
                ),
            )
        if standing.corrections:
            replayed.ended, replayed.result = replace(replayed.ended, result=standing.result), standing.result


def _tenure(history: History, started: RoundStarted) -> Tenure | None:
    """A late round has the rules of when it was dealt, which may be before its log began."""
    tenure, dealt_at, table = history.tenure_of(started), started.dealt_at, table_of(started.round)
    if tenure is None or tenure.since <= dealt_at or dealt_at == started.time:
        return tenure
    periods = history.log.carried.carried.hand_tables.get(table, ()) if history.log.carried else ()
    carried = (it.table.tenure for it in reversed(periods) if it.since <= dealt_at)
    return history.of_table(table).tenure_at(dealt_at) or next(carried, None)


@contextmanager
def as_finding(findings: list[Finding], round_id: str) -> Iterator[None]:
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
