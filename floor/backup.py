"""A verified copy of a log. It only reads the log, so it works while the service is running."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from sqlite_utils import Database

from housebook.audit.controls import snapshots
from housebook.audit.controls.authority import check_role
from housebook.audit.controls.state import refuse
from housebook.audit.log import cosigned_heads
from housebook.audit.log.access import read_file
from housebook.audit.log.files import staged
from housebook.audit.log.reader import read
from housebook.audit.verification.verdict import Verdict
from housebook.audit.verification.verify import Progress, verify
from housebook.engine.errors import Damage, Refusal
from housebook.floor.credentials import Credentials, SignIn
from housebook.floor.keys import PrivateFiles
from housebook.floor.new_log import claiming

_WRITE_ERRORS = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_FSYNC")


def backup(
    path: Path, to: Path, key_file: Path | None, sign_in: SignIn, progress: Progress | None = None
) -> Verdict:
    origin, state = read(path, lambda log: (log.verifier.name, snapshots.current(log).state))
    credentials = Credentials(PrivateFiles.of(path, key_file).credentials, origin)
    check_role(state, sign_in(credentials, state), ("admin",), refuse)
    return verified_copy(path, to, progress)


def backup_name(folder: Path, log: Path) -> Path:
    """For a backup that nobody named. The folder is made if need be, and only its owner may read it."""
    with _writing(folder):
        folder.mkdir(mode=0o700, exist_ok=True)
    now = datetime.now(UTC)
    return folder / f"{log.stem}-{now:%Y%m%dT%H%M%S}.{now.microsecond // 1000:03}Z.db"


@contextmanager
def _writing(to: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal("write_failed", f"{to} could not be written: {error.strerror or error}.") from None


def verified_copy(path: Path, to: Path, progress: Progress | None = None) -> Verdict:
    """The copy takes its name only if it verifies, and extends the head that the log had beforehand."""
    key, head = read(path, lambda log: (log.verifier, log.note))
    cosigned = cosigned_heads.load_if_sound(path)  # first, so that none is ahead of the copy
    with _writing(to), claiming(to), staged(to, replace=False) as draft:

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
