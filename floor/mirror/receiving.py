"""Taking one log's excerpts into its copy. Nothing is replayed before it is proved to be signed."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NoReturn

from housebook.audit.controls.snapshots import StoredSnapshot
from housebook.audit.log import cosigned_heads, merkle, times
from housebook.audit.log.cosigned_heads import CosignedHead
from housebook.audit.log.findings import Finding
from housebook.audit.log.notes import Head, Verifier, open_checkpoint
from housebook.audit.verification.increments import check_end
from housebook.audit.verification.verdict import MAX_FINDINGS
from housebook.engine.errors import Refusal
from housebook.floor.mirror.copy import Copy
from housebook.floor.mirror.excerpts import Excerpt
from housebook.floor.mirror.proofs import StopEvidence, Stopped


class Increment(NamedTuple):
    """What one commit added to a copy."""

    entries: int
    rounds: int
    warnings: list[Finding]


class _Target(NamedTuple):
    """The signed head at which the next commit is made, with what came beside it."""

    head: Head
    note: str
    sealed: dict[int, bytes]


class Receiver:
    def __init__(self, copy: Copy, earlier: Sequence[Path]) -> None:
        self.copy, self._earlier = copy, earlier
        self._target: _Target | None = None
        self._peaks: list[bytes] = []  # of the tree before the excerpt in hand
        self._rounds, self._warnings = 0, list[Finding]()
        self._cosigned, self._unsealed = list[str](), set[int]()

    @property
    def end(self) -> int | None:
        """Where the next excerpt must end at the latest, so that a busy service cannot put off a commit."""
        return self._target.head.size if self._target else None

    def stop(
        self,
        excerpt: Excerpt,
        *findings: Finding,
        proved: bool = True,
        signer: Verifier | None = None,
        other_head: str | None = None,
    ) -> NoReturn:
        copy, cover = self.copy, excerpt.cover
        pending = self._target.note if self._target and self._target.note != cover.head else None
        raise Stopped(
            StopEvidence(
                findings=list(findings),
                proved=proved,
                time=times.now(),
                log=str(copy.path),
                key=str(copy.key),
                copy_head=copy.note,
                pending_head=pending,
                cosigned_head=other_head,
                service_key=str(signer or copy.key),
                service_head=cover.head,
                start=cover.start,
                peaks=self._peaks if cover.start and not signer else [],
                start_root=cover.start_root,
                start_proof=cover.start_proof,
                entries=[text.decode(errors="replace") for text in excerpt.texts()],
                proof=cover.proof,
            )
        )

    def take(self, excerpt: Excerpt) -> Increment | None:
        """None while the copy has yet to reach a signed head."""
        copy, cover, texts = self.copy, excerpt.cover, excerpt.texts()
        self._peaks, leaves = copy.frontier.peaks, list(map(merkle.leaf_hash, texts))
        head = self._proved_head(excerpt, leaves)
        if not texts:
            if head.size > copy.size or self._target:
                raise Refusal("bad_reply", f"The service sent none of the entries from {copy.size} on.")
            self._hold_to_cosigned(excerpt)
            return Increment(0, 0, [])
        target = self._target = self._target or _Target(head, cover.head, cover.sealed)
        if copy.size + len(texts) > target.head.size:
            raise Refusal("bad_reply", "The service sent more entries than were asked for.")
        part = copy.add(texts, leaves, self._sound_snapshot(excerpt), self._earlier)
        if part.findings:
            self.stop(excerpt, *part.findings)
        self._rounds += part.rounds
        self._warnings += part.warnings[: MAX_FINDINGS - len(self._warnings)]
        return self._commit(excerpt, target) if copy.size == target.head.size else None

    def _proved_head(self, excerpt: Excerpt, leaves: list[bytes]) -> Head:
        """The service's head, once it is known to extend both the copy and these entries."""
        copy, cover = self.copy, excerpt.cover
        try:
            head = open_checkpoint(cover.head, copy.key)
        except Refusal as refusal:
            message = f"The service's signed head is not valid: {refusal}."
            self.stop(excerpt, Finding("bad_signature", None, None, message), proved=False)
        if head.size <= copy.size and copy.log.root_at(head.size) != head.root:
            self._fork(excerpt, head.size)
        if head.size < copy.size:
            self.stop(excerpt, shortfall(head, copy.size, has_successor=cover.has_successor))
        tree = merkle.Frontier(copy.size, self._peaks)
        tree.extend(leaves)
        proof = cover.proof if leaves else cover.start_proof
        if not merkle.is_consistent(tree.size, tree.root(), head.size, head.root, proof):
            self._not_covered(excerpt, head)
        return head

    def _not_covered(self, excerpt: Excerpt, head: Head) -> NoReturn:
        copy, cover = self.copy, excerpt.cover
        theirs, is_other = cover.start_root or b"", cover.start_root != copy.frontier.root()
        if is_other and merkle.is_consistent(copy.size, theirs, head.size, head.root, cover.start_proof):
            self._fork(excerpt, copy.size)
        message = (
            f"What the service sent from entry {copy.size} on is not what its head of {head.size} entries "
            "covers. Its log was altered, or the reply was, on the way."
        )
        self.stop(excerpt, Finding("not_signed", copy.size, None, message), proved=False)

    def _fork(self, excerpt: Excerpt, size: int, other_head: str | None = None) -> NoReturn:
        message = f"The log's key has signed two histories, whose first {size} entries differ."
        self.stop(excerpt, Finding("two_histories", None, None, message), other_head=other_head)

    def _hold_to_cosigned(self, excerpt: Excerpt) -> None:
        """The key signed these heads too, and before the service's own.

        One between the copy and the service's head waits for a later reply.
        """
        cover = excerpt.cover
        own = Head.in_note(cover.head)
        for note in cover.cosigned:
            try:
                head = open_checkpoint(note, self.copy.key)
            except Refusal:
                continue
            if head.size <= self.copy.size and self.copy.log.root_at(head.size) != head.root:
                self._fork(excerpt, head.size, note)
            if head.size > own.size:
                finding = shortfall(own, head.size, has_successor=cover.has_successor, by_witnesses=True)
                self.stop(excerpt, finding, other_head=note)

    def _sound_snapshot(self, excerpt: Excerpt) -> StoredSnapshot | None:
        stored, end = excerpt.cover.snapshot, self.copy.size + len(excerpt.cover.lengths)
        try:
            return stored if stored and stored.size == end and stored.open(self.copy.key) else None
        except Refusal as refusal:
            message = f"The snapshot after {end} entries is not valid: {refusal}."
            self.stop(excerpt, Finding("bad_snapshot", None, None, message), proved=False)

    def _commit(self, excerpt: Excerpt, target: _Target) -> Increment:
        copy = self.copy
        if copy.frontier.root() != target.head.root:  # the service changed its history between two replies
            self._fork(excerpt, copy.size)
        self._hold_to_cosigned(excerpt)
        if findings := check_end(copy.state):
            self.stop(excerpt, *findings)
        added = Increment(copy.size - copy.kept, self._rounds, self._warnings)
        for shift in sorted(set(copy.commit(target.note, target.sealed)) - self._unsealed):
            message = f"No sealed key of shift {shift} was sent, so a restore could not reveal that key."
            added.warnings.append(Finding("sealed_key_missing", None, None, message))
            self._unsealed.add(shift)
        self._target, self._rounds, self._warnings = None, 0, []
        return added

    def keep_cosigned(self, notes: list[str]) -> None:
        """Those of heads that the copy extends or follows, so that it can be held to a witness policy."""
        if notes == self._cosigned:
            return
        heads, log = [], self.copy.log
        for note in notes:
            with suppress(Refusal):
                heads.append(CosignedHead.parse(note))
        follows = log.created.follows
        handover = [it for it in heads if follows and follows.head.startswith(it.text)]
        cosigned_heads.keep(self.copy.path, [it.note for it in cosigned_heads.of_log(log, heads) + handover])
        self._cosigned = notes


def shortfall(head: Head, size: int, *, has_successor: bool, by_witnesses: bool = False) -> Finding:
    """The log once had `size` entries, and the casino says that it ends at `head`, before that."""
    known = "which the casino signed for its witnesses" if by_witnesses else "which the copy holds"
    lost = f"Entries {head.size} to {size - 1} of {head.origin}, {known},"
    if has_successor:
        return Finding("tail_dropped", head.size, None, f"{lost} were not carried over to its successor.")
    return Finding("tail_cut", head.size, None, f"{lost} are gone from the service's log.")
