"""Holding verified logs to a witness policy. docs/witnesses.md says which forgery each check answers."""

import json
import time
from collections.abc import Iterable, Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, Self

from housebook.audit.log import cosigned_heads, times
from housebook.audit.log.cosigned_heads import CosignedHead
from housebook.audit.log.encoding import loosely
from housebook.audit.log.entries import Follows
from housebook.audit.log.notes import Verifier
from housebook.audit.log.policy import Policy, policy_from
from housebook.audit.log.reader import Log, read, replaced_while_read
from housebook.audit.verification.headers import head_in
from housebook.audit.verification.log_result import LogResult
from housebook.engine.errors import Damage, Refusal

DEFAULT_LAG_SECONDS = 3600
LAG_RANGE = 0, 10**9
# The service has a restored log's last head cosigned again several times within this.
HANDOVER_SECONDS = 120


class Witnessing(NamedTuple):
    """What a log is held to."""

    policy: Policy
    max_lag: int = DEFAULT_LAG_SECONDS

    @classmethod
    def of(cls, policy: str | None, max_lag: int | None = None) -> Self | None:
        """From a policy's text, if one was given."""
        if policy is not None:
            return cls(policy_from(policy), DEFAULT_LAG_SECONDS if max_lag is None else max_lag)
        if max_lag is not None:
            raise Refusal("bad_value", "A lag means nothing without a witness policy.")
        return None

    def __str__(self) -> str:
        """The same for two that ask the same, whatever their comments and URLs."""
        policy = self.policy
        witnesses = sorted((witness.name, str(witness.key)) for witness in policy.witnesses)
        asked = sorted(map(str, policy.logs)), witnesses, policy.groups, policy.quorum
        return f"policy {sha256(json.dumps(asked).encode()).hexdigest()}, with a lag of {self.max_lag}"


class WitnessCheck:
    """Made before the logs are read, so that no cosigned head is ahead of a log that is in use."""

    def __init__(self, witnessing: Witnessing, paths: Iterable[Path], checkpoints: Sequence[str]) -> None:
        self.policy, self.max_lag = witnessing
        self.began = time.time()
        self.beside: dict[Path, list[CosignedHead]] = {}
        self.unreadable: dict[Path, Damage] = {}
        for path in paths:
            try:
                self.beside[path] = cosigned_heads.load(path)
            except Damage as damage:
                self.beside[path], self.unreadable[path] = [], damage
        given = [CosignedHead.parse(note) for note in checkpoints if head_in(note)]
        self.heads = [*given, *(kept for heads in self.beside.values() for kept in heads)]

    def check(self, results: Sequence[LogResult]) -> None:
        """Adds to each verdict. A log that is not as it was signed has failed already."""
        for result in results:
            result.verdict.witnessed_entries = 0
        signed = [result for result in results if result.signed and result.created]
        longest = {it.verdict.origin: it for it in sorted(signed, key=lambda it: it.verdict.entries)}
        for result in signed:
            try:
                quorum_time = read(result.path, partial(self._check_log, result, result.verdict.ok))
            except Damage as damage:
                result.find(damage.code, damage.message)
                continue
            if result.follows and quorum_time is not None:
                self._check_handover(result, result.follows, longest.get(result.follows.origin), quorum_time)

    def _check_log(self, result: LogResult, was_sound: bool, log: Log) -> int | None:
        """Returns when the quorum cosigned the furthest head that has one."""
        verdict = result.verdict
        if (log.root_at(verdict.entries) or b"").hex() != verdict.root:
            if was_sound:
                raise replaced_while_read(result.path)
            return None  # its stored tree is damaged, which is among its findings
        if not self.policy.accepts(log.verifier):
            result.find("log_not_in_policy", f"No `log` line of the policy has its key, {log.verifier}.")
        elif self.policy.logs:
            verdict.key_checked, verdict.anchored = True, verdict.anchored or was_sound
        if damage := self.unreadable.get(result.path):
            result.warn(damage.code, damage.message)
        self._check_fit(result, log)
        if self.policy.quorum is None:
            verdict.witnessed_entries = verdict.entries
            result.warn("no_witness_asked", "The policy says `quorum none`, so no witness vouches for this.")
            return None
        heads = cosigned_heads.of_log(log, self.heads)
        size, quorum_time = self._furthest(result, heads)
        size = min(size, verdict.entries)
        if quorum_time is None:
            why = "is cosigned by the policy's quorum" if heads else "is cosigned"
            where = cosigned_heads.file_of(result.path)
            result.find("no_quorum", f"No head of this log {why}. Cosigned heads are kept in {where}.")
            return None
        verdict.witnessed_entries, verdict.witnessed_at = size, times.stamp_ms(1000 * quorum_time)
        self._check_uncovered_rounds(result, log, size)
        # Only a cosigned closing entry ends a log. The key's holder can close one that was cut back.
        has_ended = result.successor_key and size == verdict.entries
        if quorum_time < self.began - self.max_lag and not has_ended:
            message = (
                f"The quorum last cosigned at {verdict.witnessed_at}. A tail added since would not show."
            )
            result.warn("witnessed_long_ago", message)
        return quorum_time

    def _check_fit(self, result: LogResult, log: Log) -> None:
        """Any head that the log's key signed is evidence against it, whoever else signed."""
        size = log.head.size  # a log in use may have grown since it was verified
        for kept in self.beside[result.path]:
            if not kept.is_signed_by(log.verifier):
                continue
            if kept.head.size > size:
                message = f"A cosigned head covers {kept.head.size} entries, but the log ends after {size}."
                result.find("tail_cut", message, size)
            elif log.root_at(kept.head.size) != kept.head.root:
                message = f"The first {kept.head.size} entries are not those of a head that was cosigned."
                result.find("two_histories", message)
            else:
                continue
            result.verdict.anchored = False
            return

    def _furthest(self, result: LogResult, heads: Iterable[CosignedHead]) -> tuple[int, int | None]:
        """The size and time of the largest head with a quorum, whose cosignatures may be in several notes."""
        by_text: dict[tuple[int, str], dict[str, int]] = {}
        rejected: dict[str, str] = {}
        for kept in heads:
            witnessed = self.policy.check(kept.note, time.time())
            known = by_text.setdefault((kept.head.size, kept.text), {})
            known |= {name: max(at, known.get(name, 0)) for name, at in witnessed.times.items()}
            rejected |= witnessed.rejected
        for name, why in rejected.items():
            result.warn("bad_cosignature", f"The witness {name} was not counted on one head: {why}.")
        met = [(size, at) for (size, _), known in by_text.items() if (at := self.policy.quorum_time(known))]
        return max(met) if met else (0, None)

    def _check_uncovered_rounds(self, result: LogResult, log: Log, covered: int) -> None:
        """The key's holder writes the times, so a round dated ahead is no better than an old one."""
        earliest = times.stamp_ms(max(0, round(1000 * (self.began - self.max_lag))))
        latest = times.stamp_ms(round(1000 * (time.time() + self.max_lag)))
        ends = "seq >= ? AND seq < ? AND +kind IN ('round.settled', 'round.voided')"
        for row in log.rows(ends, [covered, result.verdict.entries]):
            entry = loosely(row.text)
            if not earliest <= (ended := str(entry.get("time"))) <= latest:
                message = (
                    f"The quorum covers only {covered} entries, and this round ended at {ended}, which is "
                    f"more than {self.max_lag:,} seconds from now. It may be part of a second history."
                )
                result.find("not_witnessed", message, row.seq, str(entry.get("round")))
                return

    def _check_handover(
        self, result: LogResult, follows: Follows, earlier: LogResult | None, quorum_time: int
    ) -> None:
        """A witness knows nothing of rollovers, and cosigns a successor whatever that left behind.

        But it cosigns only the largest head that it has seen of each log. So a cosignature on the head that
        was carried over, made after the rollover, shows that it knows of no tail beyond that head.
        """
        named, key = head_in(follows.head), Verifier.parse(follows.verifier_key)
        if not (named and result.created):
            return
        _, confirmed = self._furthest(result, (kept for kept in self.heads if kept.head == named))
        is_closed = earlier and earlier.successor_key and earlier.verdict.entries == named.size
        is_restore = not is_closed if earlier else follows.gap != "none"
        since = 0.0 if is_closed else times.milliseconds(result.created.time) // 1000
        if is_restore:  # the successor may have been made, or dated, before the tail was written
            since = max(since, quorum_time - max(self.max_lag, HANDOVER_SECONDS))
        if confirmed is not None and confirmed >= since:
            return
        message = (
            f"This log takes over from {follows.origin} after {named.size} entries, but the quorum has not "
            "confirmed that that log ends there. Entries that the witnesses saw may have been dropped."
        )
        is_asked = earlier or key in self.policy.logs or (is_restore and self.policy.accepts(key))
        (result.find if is_asked else result.warn)("handover_not_witnessed", message, 0)
