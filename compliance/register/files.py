"""The register on disk: each record a signed note that names the one before, and a signed head for the last.

The head is kept beside the log's key too, so removing the newest records, or the whole folder, shows.
"""

import fcntl
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from housebook.audit.log.files import staged
from housebook.audit.log.notes import MAX_NOTE_BYTES, Signer, Verifier, split_note
from housebook.compliance.register.records import AnyRecord, from_json, to_json
from housebook.engine.errors import Damage, Refusal
from housebook.engine.hints import Hint, Hinted

# Neither can be taken for a checkpoint, which the same key signs.
_RECORD, _HEAD = "housebook/check-record/1\n", "housebook/check-head/1\n"
_NOTE = "note"
_COPY = "copy"  # an empty file that marks a backup of the register
_NOTE_NAME = re.compile(rf"(\d{{6,9}})\.{_NOTE}")

Verifiers = Callable[[], Iterable[Verifier]]  # the keys of the casino's logs, the newest first


class RegisterHead(NamedTuple):
    id: int = 0
    digest: str = ""


class Contents(NamedTuple):
    records: list[AnyRecord]  # those that are as they were signed, the oldest first
    head: RegisterHead  # which the next record follows
    head_is_missing: bool
    damage: list[str]


def folder_name(first_origin: str) -> str:
    """One for a casino, whatever its logs and their backups are called."""
    return f"checks-{sha256(first_origin.encode()).hexdigest()[:12]}"


def signed(record: AnyRecord, signer: Signer) -> bytes:
    return signer.sign(f"{_RECORD}{to_json(record)}\n").encode()


def digest_of(content: bytes) -> str:
    return sha256(content).hexdigest()


class RegisterFiles:
    def __init__(self, folder: Path, key_folder: Path | None, verifiers: Verifiers) -> None:
        self.folder, self._verifiers = folder, verifiers
        self._heads = [folder / "head", *([key_folder / f"{folder.name}.head"] if key_folder else [])]

    def path(self, id: int, ending: str) -> Path:
        return self.folder / f"{id:06}.{ending}"

    def head_notes(self) -> list[bytes]:
        return [_read(path) for path in self._heads if os.access(path, os.R_OK)]

    def signed_head(self) -> RegisterHead | None:
        """The latest of the copies that a key of the casino has signed."""
        texts = filter(None, map(self._opened, self.head_notes()))
        return max(
            (from_json(it[len(_HEAD) :], RegisterHead) for it in texts if it.startswith(_HEAD)), default=None
        )

    def read(self, known: RegisterHead, *, hash_files: bool) -> Contents:
        """From the newest back, since a sound record vouches for the one before, whichever key signed it."""
        found = self.signed_head()
        head, ids = max(found or RegisterHead(), known), self._ids()
        records, damage, vouched = list[AnyRecord](), list[str](), {head.id: head.digest}
        last = above = max([head.id, *ids])
        for id in sorted(ids, reverse=True):
            damage += _missing(id + 1, above)
            above, note = id - 1, _read(self.path(id, _NOTE))
            is_sound = digest_of(note) == vouched[id] if vouched.get(id) else self._opened(note)
            if not is_sound or (record := _record(note)) is None or record.id != id:
                damage.append(f"Record {id} is not as it was signed.")
                continue
            records.append(record)
            vouched[id] = digest_of(note)
            vouched.setdefault(id - 1, record.previous)
            damage += self._damaged_files(record, hash_files)
            damage += [_head_missing(id - 1)] * record.head_was_missing
        damage += _missing(1, above)
        head_is_missing = bool(ids) and found is None and not known.id
        damage = [*reversed(damage), *[_head_missing(last)] * head_is_missing]
        return Contents(records[::-1], RegisterHead(last, vouched.get(last, "")), head_is_missing, damage)

    def _ids(self) -> set[int]:
        names = [path.name for path in self.folder.iterdir()] if self.folder.is_dir() else []
        return {int(match[1]) for name in names if (match := _NOTE_NAME.fullmatch(name))}

    def _opened(self, note: bytes) -> str | None:
        for verifier in self._verifiers() if note else ():
            with suppress(Refusal):
                return verifier.open(note.decode(errors="replace"))
        return None

    def _damaged_files(self, record: AnyRecord, hash_files: bool) -> Iterator[str]:
        for ending in record.files:
            try:
                if hash_files or not self.path(record.id, ending).is_file():
                    self.content(record, ending)
            except Damage as damage:
                yield damage.message

    def content(self, record: AnyRecord, ending: str) -> bytes:
        path = self.path(record.id, ending)
        with suppress(FileNotFoundError):
            if digest_of(content := path.read_bytes()) == record.files[ending]:
                return content
        raise Damage("check_altered", f"The file {path.name} of check {record.id} is missing or altered.")

    def holds(self, record: AnyRecord) -> bool:
        return _record(_read(self.path(record.id, _NOTE))) == record

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Against another process. A folder that cannot be made is no error until it is written to."""
        with ExitStack() as held:
            with suppress(OSError):
                self.folder.mkdir(exist_ok=True)
                descriptor = os.open(self.folder, os.O_RDONLY)
                held.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield

    def write(self, id: int, note: bytes, files: Mapping[str, bytes], signer: Signer) -> None:
        """In an order that a kill may interrupt anywhere: a signed record beyond the head is taken."""
        self.folder.mkdir(exist_ok=True)
        if id == 1:
            self._write_head(RegisterHead(), signer)
        for ending, content in {**files, _NOTE: note}.items():
            _write(self.path(id, ending), content)
        with suppress(OSError):  # the record stands, and the next one moves the head on
            self._write_head(RegisterHead(id, digest_of(note)), signer)

    def _write_head(self, head: RegisterHead, signer: Signer) -> None:
        for path in self._heads:
            _write(path, signer.sign(f"{_HEAD}{to_json(head)}\n").encode())

    def copy_to(self, parent: Path, records: Sequence[AnyRecord]) -> None:
        """Add to a copy what it lacks. One that disagrees with the register is evidence, and stays."""
        copy = RegisterFiles(parent / self.folder.name, None, self._verifiers)
        if not records or copy.folder.resolve() == self.folder.resolve():
            return
        held = copy._ids()
        shared = [record for record in records if record.id in held]
        if max(held, default=0) > records[-1].id or (shared and not copy.holds(shared[-1])):
            raise Damage(
                "check_altered",
                f"{copy.folder} holds checks that {self.folder} does not. One of the two was changed. "
                "Find out which, and then move the copy away.",
            )
        copy.folder.mkdir(exist_ok=True)
        (copy.folder / _COPY).touch()
        for record in records:
            if record.id not in held:
                for ending in (*record.files, _NOTE):
                    with suppress(FileNotFoundError):  # the register's own damage says so
                        _write(copy.path(record.id, ending), self.path(record.id, ending).read_bytes())
        if head := _read(self._heads[0]):
            _write(copy._heads[0], head)

    def require_original(self) -> None:
        """A record beside a backup would be one that the casino's own register lacks."""
        if (self.folder / _COPY).exists() or (not self.folder.is_dir() and self.signed_head()):
            message = (
                f"The casino's own register of checks is not at {self.folder}, so nothing can be kept there. "
                "After a restore, start the service once. "
            )
            raise Refusal("register_elsewhere", Hinted(message, Hint.CHECK_A_COPY))

    def adopt(self) -> None:
        """Where a service runs, a register that was restored from its backup is the casino's own."""
        with suppress(OSError):
            (self.folder / _COPY).unlink()


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_NOTE_BYTES)
    except FileNotFoundError:
        return b""


def _write(path: Path, content: bytes) -> None:
    with staged(path, replace=True) as draft:
        draft.write_bytes(content)


def _record(note: bytes) -> AnyRecord | None:
    with suppress(Refusal, ValueError, RecursionError):
        text = split_note(note.decode())[0]
        if text.startswith(_RECORD):
            record: AnyRecord = from_json(text[len(_RECORD) :], AnyRecord)
            return record
    return None


def _missing(first: int, last: int) -> list[str]:
    if first > last:
        return []
    return [f"Record {first} is missing." if first == last else f"Records {first} to {last} are missing."]


def _head_missing(last: int) -> str:
    return f"No signed head was found after record {last}, so later ones may have been removed."
