"""The heads that are offered to witnesses: the log's own, and the last of each log before it."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from housebook.audit.chain.earlier_logs import EarlierLog, EarlierLogs
from housebook.audit.log import cosigned_heads, times
from housebook.audit.log.cosigned_heads import CosignedHead
from housebook.audit.log.entries import LogClosed
from housebook.audit.log.notes import Signature, Verifier, join_note
from housebook.audit.log.policy import Policy
from housebook.audit.log.reader import Log, read
from housebook.engine.errors import Refusal

MAX_HANDOVERS = 16  # rollovers in a row that are confirmed at once


@dataclass(eq=False)
class Offer:
    """One committed head, and what the witnesses have made of it."""

    signed: CosignedHead  # by the log alone
    key: Verifier
    log: Path | None  # where its proofs come from. None if it is an earlier log that was not found
    successors: tuple[Path, ...] = ()  # of a handover: later logs, which keep its cosignatures too
    final_after: float | None = None  # a cosignature of this time or later needs no renewal
    cosignatures: dict[str, Signature] = field(default_factory=dict)
    due: dict[str, float] = field(default_factory=dict)  # by witness that was asked: when to ask again

    def is_due(self, witness: str) -> bool:
        return self.due.get(witness, 0) <= time.monotonic()

    def prove(self, old: int) -> list[bytes]:
        origin, size, _ = self.signed.head
        if old in (0, size):
            return []
        if self.log is None:
            message = f"it is behind on {origin}, which cannot be found. Put that log beside this one"
            raise Refusal("log_missing", message)
        return read(self.log, lambda log: self._proof_in(log, old))

    def _proof_in(self, log: Log, old: int) -> list[bytes]:
        """A wrong proof would look like a fork, so a damaged or replaced file must not give one."""
        _, size, root = self.signed.head
        if log.root_at(size) != root or log.root_at(old) is None:
            raise Refusal("not_signed", f"no proof can be read from {self.log}. Verify that log")
        return log.consistency_proof(old, size)

    def keep(self) -> None:
        note = join_note(self.signed.text, [*self.signed.signatures, *self.cosignatures.values()])
        current, *earlier = dict.fromkeys(filter(None, [*self.successors, self.log]))
        cosigned_heads.keep(current, [note])
        for path in earlier:
            with suppress(OSError):  # an archive may be read-only
                cosigned_heads.keep(path, [note])


def handovers(path: Path, policy: Policy) -> Iterator[Offer]:
    """The head at which each earlier log was left, newest first, back to one that is settled for good.

    A closed log's is cosigned once. After a restore the old log could still grow, so that goes on.
    """
    created, later = read(path, lambda log: log.created), path
    found = EarlierLogs(path).back_from(created)
    for _ in range(MAX_HANDOVERS):
        if not (follows := created.follows):
            return
        earlier, signed = next(found, None), CosignedHead.parse(follows.head)
        key = Verifier.parse(follows.verifier_key)
        offer = Offer(signed, key, earlier.path if earlier else None, (path, later))
        if _was_closed(earlier) if earlier else follows.gap == "none":
            offer.final_after = times.milliseconds(created.time) // 1000
            if _confirmed_at(offer, policy) >= offer.final_after:
                return
        yield offer
        if not earlier:
            return
        created, later = earlier.created, earlier.path


def _was_closed(earlier: EarlierLog) -> bool:
    return isinstance(earlier.read(lambda log: log.entry(earlier.head.size - 1)), LogClosed)


def _confirmed_at(offer: Offer, policy: Policy) -> int:
    kept = [it for path in offer.successors for it in cosigned_heads.load_if_sound(path)]
    checked = [policy.check(it.note, time.time()) for it in kept if it.head == offer.signed.head]
    return max((witnessed.quorum_time or 0 for witnessed in checked), default=0)
