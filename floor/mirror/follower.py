"""Following a casino from log to log, and deciding which keys to believe."""

from collections.abc import Callable, Generator, Iterator, Sequence
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from housebook.audit.log import merkle
from housebook.audit.log.encoding import decode, decode_all, is_newer, loosely
from housebook.audit.log.entries import LogCarried, LogCreated
from housebook.audit.log.findings import Finding
from housebook.audit.log.notes import Verifier, open_checkpoint, origin_of_key
from housebook.audit.log.reader import read
from housebook.audit.log.versions import newer_format
from housebook.audit.verification.headers import head_in
from housebook.audit.verification.verify import verify
from housebook.engine.errors import Damage, Refusal
from housebook.floor.keys import PrivateFiles
from housebook.floor.mirror import places, proofs
from housebook.floor.mirror.copy import drafted, opened
from housebook.floor.mirror.excerpts import Excerpt
from housebook.floor.mirror.proofs import StopEvidence, Stopped
from housebook.floor.mirror.receiving import Increment, Receiver, shortfall
from housebook.floor.succession import merge_wal

Progress = Callable[[int, int], None]  # entries checked, of how many


class Source(Protocol):
    def excerpt(self, origin: str | None, start: int, end: int | None, wait: bool) -> Excerpt:
        """With `wait`, the copy is up to date, and the answer may be put off until there is more."""


class MirrorStatus(Struct, kw_only=True):
    """A copy, after a commit or at a finding. It is the command's reply."""

    ok: bool = True
    log: str
    origin: str
    entries: int
    root: str | None = None  # of the copy's signed head, in hex
    new_entries: int = 0
    new_rounds: int = 0
    findings: list[Finding] = []
    warnings: list[Finding] = []
    proof: str | None = None  # the file that shows the findings
    stopped_at: str | None = None  # when they were proved. Each later run then stops too


def follow(
    first: Path,
    keys: Sequence[Verifier],
    source: Source,
    *,
    once: bool,
    progress: Progress = lambda done, total: None,
) -> Generator[MirrorStatus, None, None]:
    """A status when each log is first up to date, and after each later commit. One that is not ok is last."""
    if evidence := proofs.load(first):
        yield _stopped(evidence, proofs.file_of(first))
        return
    try:
        yield from _Follower(first, keys, source, progress).statuses(once)
    except Stopped as stopped:
        yield _stopped(stopped.evidence, proofs.keep(first, stopped.evidence))


def _stopped(evidence: StopEvidence, file: Path) -> MirrorStatus:
    head = head_in(evidence.copy_head)
    return MirrorStatus(
        ok=False,
        log=evidence.log,
        origin=origin_of_key(evidence.key),
        entries=head.size if head else 0,
        root=head.root.hex() if head else None,
        findings=evidence.findings,
        proof=str(file),
        stopped_at=evidence.time if evidence.proved else None,
    )


class _Follower:
    def __init__(self, first: Path, keys: Sequence[Verifier], source: Source, progress: Progress) -> None:
        self._first, self._keys, self._source, self._progress = first, keys, source, progress
        self._copies = places.copies(first)
        self._logs: list[str] = []  # as the service last named them

    def statuses(self, once: bool) -> Iterator[MirrorStatus]:
        if self._copies:
            self._require_own_copies()
            added = Increment(0, 0, [])
        else:
            added = self._begin(1, *self._first_log())
        while True:
            *earlier, path = self._copies.values()
            with opened(path) as copy:
                receiver = Receiver(copy, earlier)
                yield _status(receiver, _sum(added, self._catch_up(receiver)))
                while self._logs[-1] == receiver.copy.key.name:
                    if once:
                        return
                    if (added := self._catch_up(receiver, wait=True)).entries:
                        yield _status(receiver, added)
                added = self._begin(max(self._copies) + 1, *self._successor(receiver))

    def _require_own_copies(self) -> None:
        """An unmarked log may be a backup to start from. It is marked once the service has answered."""
        for path in self._copies.values():
            merge_wal(path)  # which a kill left
            own = read(path, lambda log: log.verifier)
            self._require_as_given(own, f"{path} has")
            if places.is_copy(path):
                continue
            if PrivateFiles.of(path).key.exists():
                message = f"{path} has its private key beside it, so it is no copy. Choose another name."
                raise Refusal("file_exists", message)
            if not (verdict := verify(path, progress=self._progress)).ok:
                raise Damage(
                    verdict.findings[0].code, f"{path} does not verify. {verdict.findings[0].message}"
                )
            if own not in self._keys:
                raise Damage("wrong_key", f"{path} has the key {own}, which was not given.")

    def _require_as_given(self, key: Verifier, whose: str) -> None:
        for given in self._keys:
            if given.name == key.name and given != key:
                raise Damage("wrong_key", f"{whose} the key {key}, not the one given, {given}.")

    def _require_all_known(self, logs: Sequence[str]) -> None:
        for key in self._keys:
            if key.name not in logs:
                raise Damage("wrong_key", f"The key {key} belongs to none of the service's logs.")

    def _first_log(self) -> tuple[Verifier, Excerpt]:
        """The oldest whose key was given."""
        logs = self._source.excerpt(None, 0, 1, False).cover.logs
        self._require_all_known(logs)
        key = min(self._keys, key=lambda key: logs.index(key.name))
        excerpt = self._fetch(key.name, 0)
        self._require_as_given(_beginning(excerpt)[0], "The service's log has")
        return key, excerpt

    def _fetch(self, origin: str, start: int, end: int | None = None, wait: bool = False) -> Excerpt:
        """The service answers with the start of its own log if it has none of that origin."""
        cover = (excerpt := self._source.excerpt(origin, start, end, wait)).cover
        if (cover.origin, cover.start) != ((origin, start) if origin in cover.logs else (cover.logs[-1], 0)):
            raise Refusal("bad_reply", "The service sent other entries than were asked for.")
        return excerpt

    def _begin(self, number: int, key: Verifier, excerpt: Excerpt) -> Increment:
        path = places.numbered(self._first, number)
        with drafted(path, key) as copy:
            receiver = Receiver(copy, list(self._copies.values()))
            added = receiver.take(excerpt) or self._to_a_head(receiver)[0]
        self._copies[number] = path
        return added

    def _catch_up(self, receiver: Receiver, wait: bool = False) -> Increment:
        """To the head that the service has now. A log that has a successor is taken to its end."""
        added, last = self._to_a_head(receiver, wait)
        self._logs, head = last.cover.logs, head_in(last.cover.head)
        if self._logs[-1] != receiver.copy.key.name and head and head.size > receiver.copy.size:
            return _sum(added, self._catch_up(receiver))
        receiver.keep_cosigned(last.cover.cosigned)
        return added

    def _to_a_head(self, receiver: Receiver, wait: bool = False) -> tuple[Increment, Excerpt]:
        copy = receiver.copy
        while True:
            excerpt = self._fetch(copy.key.name, copy.size, receiver.end, wait and not receiver.end)
            if excerpt.cover.origin != copy.key.name:
                self._disowned(receiver, excerpt)
            self._require_all_known(excerpt.cover.logs)
            if copy.kept:
                places.mark(copy.path)
            if added := receiver.take(excerpt):
                return added, excerpt
            self._progress(copy.size, receiver.end or copy.size)

    def _disowned(self, receiver: Receiver, excerpt: Excerpt) -> None:
        """The service's chain lacks the copy's log."""
        copy, (key, _) = receiver.copy, _beginning(excerpt)
        if not set(copy.state.earlier_logs) & set(excerpt.cover.logs):
            message = f"The service has the log {key.name}, of another casino than {copy.path}. Check --url."
            raise Damage("wrong_key", message)
        message = f"The casino has gone on in {key.name}, which does not follow {copy.key.name}."
        receiver.stop(excerpt, Finding("log_dropped", None, None, message), signer=key)

    def _successor(self, receiver: Receiver) -> tuple[Verifier, Excerpt]:
        copy = receiver.copy
        named, later = copy.state.successor_key, self._logs[self._logs.index(copy.key.name) + 1 :]
        # Nothing signs the list of logs, so its order must not count against the casino.
        origin = origin_of_key(named) if named and origin_of_key(named) in later else later[0]
        excerpt = self._fetch(origin, 0)
        key, created = _beginning(excerpt)
        follows = created.follows
        if follows and follows.origin != copy.key.name and copy.key.name in _earlier_logs(excerpt):
            raise Refusal("bad_reply", f"The service's list of logs leaves out {follows.origin}.")
        head = head_in(follows.head if follows else None)
        finding = None
        if named not in (None, str(key)):
            message = f"{copy.path} names the key {named} as its successor, but the service has {key}."
            finding = Finding("wrong_successor", None, None, message)
        elif not (follows and head) or follows.verifier_key != str(copy.key):
            message = f"The service's next log, {key.name}, does not follow {copy.key.name} under its key."
            finding = Finding("log_dropped", None, None, message)
        elif head.size > copy.size or copy.log.root_at(head.size) != head.root:
            message = f"{key.name} follows a head of {head.size} entries that {copy.path} never had."
            finding = Finding("two_histories", None, None, message)
        elif head.size < copy.size:
            finding = shortfall(head, copy.size, has_successor=True)
        if finding:
            receiver.stop(excerpt, finding, signer=key)
        self._require_as_given(key, "The service's next log has")
        if named is None and key not in self._keys:
            raise Damage(
                "successor_not_named",
                f"The casino has gone on in a new log, which starts where {copy.path} ends. The old log was "
                f"never closed, so nothing vouches for the new key, whose fingerprint is {key.fingerprint}. "
                "Get that key from the casino, and add it with --key.",
            )
        return key, excerpt


def _beginning(excerpt: Excerpt) -> tuple[Verifier, LogCreated]:
    """Entry 0 and the key that it names, which has signed it. Nothing says yet whose key that is."""
    cover, texts, tree = excerpt.cover, excerpt.texts(), merkle.Frontier()
    tree.extend(list(map(merkle.leaf_hash, texts)))
    try:
        key = Verifier.parse(str(loosely(texts[0] if texts else b"").get("verifier_key")))
        head = open_checkpoint(cover.head, key)
        if not merkle.is_consistent(tree.size, tree.root(), head.size, head.root, cover.proof):
            raise Refusal("not_signed", "its entries are not those that its head covers")
        if not isinstance(created := decode(texts[0]), LogCreated) or key.name != cover.origin:
            raise Refusal("bad_first_entry", "entry 0 does not create it")
    except Refusal as refusal:
        if refusal.code == "unreadable_entry" and is_newer(texts[0]):
            raise newer_format(0) from None
        raise Damage(refusal.code, f"The start of {cover.origin} is not sound: {refusal}.") from None
    return key, created


def _earlier_logs(excerpt: Excerpt) -> tuple[str, ...]:
    """As the start of a successor names them."""
    second = decode_all(excerpt.texts()[1:2])
    return second[0].carried.earlier_logs if second and isinstance(second[0], LogCarried) else ()


def _sum(one: Increment, other: Increment) -> Increment:
    return Increment(one.entries + other.entries, one.rounds + other.rounds, one.warnings + other.warnings)


def _status(receiver: Receiver, added: Increment) -> MirrorStatus:
    copy = receiver.copy
    return MirrorStatus(
        log=str(copy.path),
        origin=copy.key.name,
        entries=copy.kept,
        root=copy.frontier.root().hex(),
        new_entries=added.entries,
        new_rounds=added.rounds,
        warnings=added.warnings,
    )
