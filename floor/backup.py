"""A verified copy of a log. It only reads the log, so it works while the service is running."""

import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from housebook.audit.controls import snapshots
from housebook.audit.controls.authority import check_role
from housebook.audit.controls.state import refuse
from housebook.audit.log import cosigned_heads
from housebook.audit.log.access import beside, read_file, writer_is_running
from housebook.audit.log.files import staged
from housebook.audit.log.findings import Finding
from housebook.audit.log.notes import Verifier
from housebook.audit.log.reader import read
from housebook.audit.log.times import stamp_ms
from housebook.audit.verification.verdict import Verdict
from housebook.audit.verification.verify import Progress, verify
from housebook.engine.errors import Damage, Refusal
from housebook.floor.credentials import Credentials, SignIn
from housebook.floor.keys import PrivateFiles
from housebook.floor.new_log import claiming
from housebook.floor.succession import later_users, successor_named

_WRITE_ERRORS = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_FSYNC")
ROOM_FOR_PLAY_BYTES = 16 * 2**20  # which a backup leaves free on a running log's own disk
_ABANDONED_SECONDS = 24 * 3600


class KeptBackup(NamedTuple):
    name: str
    time: str
    size: int


def backup(
    path: Path, to: Path, key_file: Path | None, sign_in: SignIn, progress: Progress | None = None
) -> Verdict:
    origin, state = read(path, lambda log: (log.verifier.name, snapshots.current(log).state))
    files = PrivateFiles.of(path, key_file)
    credentials, users = later_users(path, key_file, origin) or (
        Credentials(files.credentials, origin),
        state,
    )
    check_role(users, sign_in(credentials, users), ("admin",), refuse)
    verdict = verified_copy(path, to, progress)
    # A nightly job that still names a closed log would otherwise look healthy for ever.
    closed_for = state.successor_key and Verifier.parse(state.successor_key).name
    if successor := successor_named(path, files, origin) or closed_for:
        message = (
            f"{path} was rolled over, so this copy has no later round. Back up its successor, {successor}."
        )
        verdict.warnings.append(Finding("rolled_over", None, None, message))
    return verdict


def backup_name(folder: Path, log: Path) -> Path:
    """For a backup that nobody named. The folder is made if need be, and only its owner may read it."""
    with writing(folder):
        folder.mkdir(mode=0o700, exist_ok=True)
    with suppress(OSError):  # a name is never used again, so nothing else clears what a kill left
        for draft in folder.glob(".*.part*"):
            if draft.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                draft.unlink()
    now = datetime.now(UTC)
    return folder / f"{log.stem}-{now:%Y%m%dT%H%M%S}.{now.microsecond // 1000:03}Z.db"


def backups_in(folder: Path) -> list[KeptBackup]:
    """The newest first."""
    kept = []
    for file in folder.glob("[!.]*.db"):
        with suppress(FileNotFoundError):  # retention has just removed it
            status = file.stat()
            kept.append(KeptBackup(file.name, stamp_ms(status.st_mtime_ns // 10**6), status.st_size))
    return sorted(kept, key=lambda backup: (backup.time, backup.name), reverse=True)


def _require_room(path: Path, to: Path) -> None:
    """A copy that filled the log's own disk, even for a moment, would stop the tables."""
    if to.parent.stat().st_dev == path.stat().st_dev and writer_is_running(path):
        needed = ROOM_FOR_PLAY_BYTES + sum(
            it.stat().st_size for it in (path, beside(path, "-wal")) if it.exists()
        )
        if (free := shutil.disk_usage(to.parent).free) < needed:
            raise Refusal(
                "write_failed",
                f"{to} was not written: the log's own disk has {free:,} bytes free, and a copy that leaves "
                f"room for play needs {needed:,}. Free some space, or back up to another disk.",
            )


@contextmanager
def writing(to: Path) -> Iterator[None]:
    """A disk's failure, as a refusal that names the backup."""
    try:
        yield
    except OSError as error:
        raise Refusal("write_failed", f"{to} could not be written: {error.strerror or error}.") from None


def verified_copy(path: Path, to: Path, progress: Progress | None = None) -> Verdict:
    """The copy takes its name only if it verifies, and extends the head that the log had beforehand."""
    key, head = read(path, lambda log: (log.verifier, log.note))
    cosigned = cosigned_heads.load_if_sound(path)  # first, so that none is ahead of the copy
    with writing(to), claiming(to), staged(to, replace=False) as draft:
        _require_room(path, to)

        def copy(db: Database) -> None:
            # Copying the file itself would miss whatever is still in its -wal.
            draft.write_bytes(b"")
            db.conn.execute("COMMIT")
            try:
                db.conn.execute("VACUUM INTO ?", [str(draft.resolve())])
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname not in _WRITE_ERRORS:
                    raise
                raise Refusal("write_failed", f"{to} could not be written: {error}.") from None

        read_file(path, copy)
        verdict = verify(draft, key, [head], progress)
        if not verdict.ok:
            first = verdict.findings[0].message
            raise Damage(
                "backup_failed", f"The copy does not verify, so it was not kept. {first} Verify {path}."
            )
        cosigned_heads.save(to, cosigned)
    verdict.log = str(to)
    return verdict
